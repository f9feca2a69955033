// The constant evaluator's insides. Objects are bytes in the target's layout, so that a finished
// one is already a static initialiser.
#pragma once
#include <setjmp.h>

#include "base/bits.h"
#include "ir/type.h"
#include "sema/constant/constant.h"

// A scalar. An integer is extended by its type, and a float is its bits. A pointer to a member
// function has a Pointer in its low half and the adjustment in its high half.
typedef unsigned __int128 Value;
typedef __int128 SignedValue;

// An object's number above an offset into it. Object 0 is nothing: the pointer is a plain integer.
typedef uint64_t Pointer;
enum { POINTER_OFFSET_BITS = 40, OBJECT_IS_LASTING = 1 << 23 };

static inline uint32_t pointer_object(Pointer p) { return (uint32_t)(p >> POINTER_OFFSET_BITS); }
static inline uint64_t pointer_offset(Pointer p) { return p & low_bits(POINTER_OFFSET_BITS); }
static inline Pointer pointer_to(const Constant *object) {
  return (Pointer)(object->id | OBJECT_IS_LASTING) << POINTER_OFFSET_BITS;
}

typedef struct Location {
  Pointer pointer;
  const Decl *bit_field; // if so, `pointer` is to the object that has it
} Location;

typedef struct StackObject {
  uint32_t start, size;
} StackObject;

struct ConstantState {
  VEC(Constant *) lasting;
  Map by_source;          // lasting objects, by the Decl or Expr that they come from
  VEC(StackObject) stack; // the objects of the evaluations under way; the first is a dummy
  VEC(uint8_t) bytes;
  VEC(uint8_t) marks;
  bool has_run_out; // of steps, in some evaluation
};

typedef struct Binding Binding;
struct Binding {
  const Expr *bound;
  Value value;
  const Binding *outer;
};

// What the nodes that stand for something else mean at present.
typedef struct Surroundings {
  Pointer self, aggregate, element;
  Value old_value, operand;
  const Binding *bindings;
} Surroundings;

typedef struct Frame Frame;
struct Frame {
  Decl *function;
  Loc call_loc;
  Frame *caller;
  Pointer locals; // an array of Pointers by local_index, which are null until declared
  Pointer result; // where a class result goes
  Value returned;
};

typedef struct Evaluator {
  Sema *sema;
  ConstantState *state;
  Frame *frame;
  Surroundings around;
  const Constant *target; // the variable under initialisation
  bool is_required;       // a failure is an error
  bool is_lenient;        // any function may be called, and integers wrap
  uint32_t steps, depth;
  Loc loc;
  jmp_buf escape;
} Evaluator;

static inline bool evaluator_in_memory(const Type *type) {
  return type->kind == TYPE_CLASS || type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR;
}

// constant.c. `format` may use `subject` once.
_Noreturn void evaluator_fail(Evaluator *e, const char *format, const void *subject);
void evaluator_step(Evaluator *e, uint64_t count);
Constant *evaluator_lasting(Evaluator *e, ConstantKind kind, const void *source);
void evaluator_give_storage(Evaluator *e, Constant *object, const Type *type);
Constant *evaluator_variable(Evaluator *e, Decl *variable);

// memory.c
Pointer evaluator_allocate(Evaluator *e, uint64_t size);
void evaluator_release(ConstantState *state, uint32_t object_count);
Pointer evaluator_advance(Evaluator *e, Pointer pointer, SignedValue bytes);
Value evaluator_load(Evaluator *e, Location from, const Type *type);
void evaluator_store(Evaluator *e, Location to, const Type *type, Value value);
void evaluator_copy(Evaluator *e, Pointer to, Pointer from, uint64_t size);
void evaluator_zero(Evaluator *e, Pointer to, const Type *type);
Location evaluator_field(Evaluator *e, Pointer object, const Decl *field);

// arithmetic.c
IrType evaluator_ir_type(const Type *type); // of an arithmetic or enumeration type; else IR_VOID
Value evaluator_wrap(const Type *type, Value value);
Value evaluator_unary(Evaluator *e, const Expr *expr, Value operand);
Value evaluator_binary(Evaluator *e, const Expr *expr, Value left, Value right);
bool evaluator_compare(Evaluator *e, const Expr *expr, Value left, Value right);
bool evaluator_truth(const Type *type, Value value);
Value evaluator_convert(const Type *to, const Type *from, Value value);
Value evaluator_operation(Evaluator *e, const Expr *call);

// expr.c
Value evaluator_value(Evaluator *e, const Expr *expr);
Location evaluator_location(Evaluator *e, const Expr *expr);
void evaluator_discard(Evaluator *e, const Expr *expr);
void evaluator_initialize(Evaluator *e, Location to, const Type *type, const Expr *initializer);

// call.c. A class result goes to `result`.
Value evaluator_call(Evaluator *e, const Expr *call, Pointer result);
void evaluator_construct(Evaluator *e, const Expr *construction, Pointer object);
Pointer evaluator_local(Evaluator *e, const Decl *variable); // null unless it is the frame's
