// Lowering: from the typed tree of everything that a unit's roots reach, to an IR module.
#pragma once
#include "ir/ir.h"
#include "sema/unit.h"

// A kernel or device variable that host code uses, by the name that the host compiler gave it.
typedef struct LowerRequest {
  const char *name;
  bool optional; // it may be no device entity at all
  uint32_t line; // of its definition, to choose among overloaded templates; 0 if unknown
} LowerRequest;

typedef struct LowerOptions {
  bool flush_denormals;    // -ftz
  bool approximate_divide; // -prec-div=false
  bool fast_divide;        // --use_fast_math
  bool approximate_sqrt;   // -prec-sqrt=false
  bool relocatable;        // -rdc: device functions are exported, and may be undefined

  const LowerRequest *requests; // each is exported under exactly its name
  uint32_t request_count;

  Decl *const *entities; // from sema_named_entity: exported too
  Atom *entity_symbols;  // receives their names
  uint32_t entity_count;
} LowerOptions;

// Errors are diagnostics, after which the module must not be used.
IrModule *lower_unit(Sema *sema, DeclList roots, const LowerOptions *options);
