// The host half of a .cu file. The host compiler builds it; this module makes its source plain C++
// beforehand, and afterwards joins its assembly to the device code. docs/host-half.md explains.
#pragma once
#include "base/map.h"
#include "lex/token.h"

// Names that the rewritten source gives, and that are looked for in its assembly.
#define HOST_SIGNATURE "__heddle_signature"  // a UnitSignature, local to each stub
#define HOST_MANAGED "__heddle_managed_"     // begins the name of a __managed__ variable's shadow
#define HOST_TEMPLATE ".L__heddle_template_" // begins a mark of a device variable template's name
#define HOST_UNIT "__heddle_this_unit"

// ---- Source ----

// Appends the host compiler's preprocessed text, with CUDA's extensions rewritten.
void host_rewrite(Compilation *compilation, SourceFile *preprocessed, bool cxx20, Text *out);

// Readies the device pass's tokens. Returns whether host code may use device templates, whose
// instances only the host compiler can tell.
bool host_prepare_device_tokens(Compilation *compilation, Tokens *tokens);

// ---- Assembly ----

typedef struct HostSymbol {
  const char *name;
  uint32_t exported_at; // the offset of its `.globl` line, plus one; or 0
  bool is_weak, is_defined;
} HostSymbol;

typedef struct HostKernel {
  const char *name, *signature; // of the stub, and of its signature
  uint32_t line;
  VEC(uint32_t) parameter_sizes;
} HostKernel;

typedef struct HostAssembly {
  const char *text;
  VEC(HostSymbol) symbols;
  Map symbol_numbers; // by atom, from 1
  VEC(HostKernel) kernels;
  VEC(const char *) variable_instances; // that may be of device variable templates
} HostAssembly;

HostAssembly host_read_assembly(Compilation *compilation, const char *text);
const HostSymbol *host_find_symbol(Compilation *compilation, const HostAssembly *assembly,
                                   const char *name); // null unless it is defined there

bool host_is_template_instance(const char *name);

// Equal for the names that g++, clang and nvcc give one entity, and for a managed variable's
// shadow.
Atom host_canonical_name(Compilation *compilation, const char *name);
