// Lowering's insides. Every scalar is one IR value, a 128-bit one being a pair of i64; classes and
// arrays live in memory. A scalar local whose address is never needed goes straight into SSA form.
#pragma once
#include "ir/build.h"
#include "ir/ssa.h"
#include "sema/constant/constant.h"
#include "sema/lower/lower.h"

enum { IR_PAIR = IR_I64 | 1 << 8 };

typedef struct PendingBody {
  IrFunction *fn;
  Decl *function;
  Subobject self; // of a constructor or destructor
  Loc used_at;
} PendingBody;

typedef struct Unit {
  Sema *sema;
  IrModule *module;
  const LowerOptions *options;
  Arena scratch;  // cleared after each function
  Map symbols;    // IrFunctions and IrVariables, by what they come from
  Map operations; // parsed heddle_op attributes, by Decl
  VEC(PendingBody) pending;
} Unit;

// Where a glvalue is, or an object is to be made.
typedef struct Place {
  IrRef address; // in any address space; 0 for an SSA variable
  uint32_t align;
  uint32_t variable;
  uint8_t bit_offset, bit_width; // of a bit-field
  bool is_volatile;
  bool overlaps;  // its tail padding may be another object's
  Subobject base; // set if it is a base-class subobject
  IrRef fixed;    // the value of an SSA variable that never changes
} Place;

typedef struct Local {
  Place place; // a reference is always an SSA variable, which holds its address
  bool is_written, is_addressed;
} Local;

// Objects to destroy, innermost first. The list is persistent, so a position in it is a pointer.
typedef struct Cleanup Cleanup;
struct Cleanup {
  const Cleanup *outer;
  Place place;
  const Type *type;
  uint32_t guard;   // an SSA variable that says whether the object was made; 0 if it surely was
  bool is_extended; // outlives its full-expression
};

typedef struct Exit {
  IrBlockId block;
  const Cleanup *cleanups;
} Exit;

typedef struct PendingGoto {
  Exit from;
  const Stmt *label;
} PendingGoto;

// What the nodes that stand for something else mean at present.
typedef struct Surroundings {
  IrRef self, aggregate, old_value, operand;
  Place element;
} Surroundings;

typedef struct Lowerer {
  Unit *unit;
  Sema *sema;
  IrFunction *fn;
  IrBuilder b;
  IrSsa ssa;
  uint32_t variable_count;
  bool is_reachable;

  Decl *function;
  Local *locals;
  Place result;                // of a function that returns a class
  const Decl *result_variable; // the local that is built there
  bool has_labels;             // so a jump might pass over a local's initialisation
  Surroundings around;
  Map bound, labels; // by Expr and by Stmt

  const Cleanup *cleanups;
  IrBlockId fork; // where the outermost conditional under way began, or IR_NO_BLOCK
  Exit on_break, on_continue, on_return; // only a destructor has the last
  VEC(PendingGoto) gotos;
} Lowerer;

static inline bool lower_in_memory(const Type *type) {
  return type->kind == TYPE_CLASS || type->kind == TYPE_ARRAY;
}
static inline bool lower_is_method_pointer(const Type *type) {
  return type->kind == TYPE_MEMBER_POINTER && type->target->kind == TYPE_FUNCTION;
}
static inline bool lower_is_own(const Lowerer *l, const Decl *variable) {
  return decl_is_automatic(variable) && variable->parent == l->function;
}

// ---- emit.c: types, instructions and blocks ----

IrType lower_type(Sema *sema, const Type *type); // of a scalar, vector, reference or void
void lower_begin(Lowerer *l, Unit *unit, IrFunction *fn);
void lower_end(Lowerer *l);

// Folds if it can.
IrRef lower_op(Lowerer *l, IrOperation operation, IrType type, uint32_t count, const IrRef *args);
#define LOWER_OP(l, operation, type, ...)                                                          \
  lower_op(l, operation, type, sizeof((IrRef[]){__VA_ARGS__}) / sizeof(IrRef),                     \
           (IrRef[]){__VA_ARGS__})
IrRef lower_plain(Lowerer *l, IrOp op, IrRef left, IrRef right);
IrRef lower_test(Lowerer *l, uint8_t test, IrRef left, IrRef right); // of integers or pointers
IrRef lower_resize(Lowerer *l, IrRef value, IrType type, bool is_signed);
IrRef lower_vector(Lowerer *l, IrType type, const IrRef *lanes);
IrRef lower_splat(Lowerer *l, IrType type, IrRef lane);
IrRef lower_zero(Lowerer *l, IrType type);
IrRef lower_generic(Lowerer *l, IrRef pointer);
IrRef lower_pair(Lowerer *l, IrRef low, IrRef high);
IrRef lower_lane(Lowerer *l, IrRef vector, unsigned lane);
bool lower_constant_bits(const Lowerer *l, IrRef value, uint64_t *bits);

static inline uint32_t lower_new_variable(Lowerer *l) { return ++l->variable_count; }
static inline void lower_set(Lowerer *l, uint32_t variable, IrRef value) {
  ir_ssa_write(&l->ssa, variable, l->b.block, value);
}
static inline IrRef lower_get(Lowerer *l, uint32_t variable, IrType type) {
  return ir_ssa_read(&l->ssa, variable, type, l->b.block);
}

// The first two end the current block, so one must be entered next.
void lower_jump(Lowerer *l, IrBlockId to);
void lower_fork(Lowerer *l, IrRef condition, IrBlockId if_true, IrBlockId if_false);
bool lower_enter(Lowerer *l, IrBlockId block); // whether anything leads there
void lower_stop(Lowerer *l, IrOp op);          // trap, exit or unreachable
void lower_fall_into(Lowerer *l, IrBlockId block);
IrBlockId lower_begin_if(Lowerer *l, IrRef condition); // gives the block to fall into afterwards

// A loop whose body sees an i64 from `first` up to `end`.
typedef struct CountedLoop {
  IrBlockId head, done;
  uint32_t variable;
  IrRef index;
} CountedLoop;
CountedLoop lower_begin_loop(Lowerer *l, IrRef first, IrRef end);
void lower_end_loop(Lowerer *l, CountedLoop loop);

// ---- symbol.c ----

// `name` is 0 for the usual one. `self` matters only to a class with virtual bases.
IrFunction *lower_function(Unit *unit, Decl *function, Subobject self, Atom name, Loc loc);
IrVariable *lower_variable(Unit *unit, Decl *variable, Atom name, Loc loc);
IrVariable *lower_constant(Unit *unit, const Constant *constant, Loc loc);
IrVariable *lower_read_only(Unit *unit, const char *stem, uint64_t size, uint32_t align, Loc loc);
IrVariable *lower_string(Unit *unit, const Expr *string);
IrFunction *lower_new_function(Unit *unit, Atom name, const Decl *like); // with its parameters
uint32_t lower_storage_alignment(Sema *sema, const Decl *variable);

static inline uint64_t lower_key(const void *source, uint64_t first, uint64_t second) {
  return hash_mix(hash_mix(hash_mix(0, (uintptr_t)source), first), second) >> 1;
}

// ---- function.c, usage.c, stmt.c, asm.c ----

void lower_body(Unit *unit, const PendingBody *body);
Place lower_local_storage(Lowerer *l, const Decl *variable);
void lower_find_usage(Lowerer *l); // fills in the locals' flags, result_variable and has_labels

// For a local that has just been initialised. If it never changes, its uses then need no phis.
void lower_fix_value(Lowerer *l, const Decl *variable);
void lower_stmt(Lowerer *l, const Stmt *stmt);
void lower_list(Lowerer *l, const Stmt *list);
void lower_resolve_gotos(Lowerer *l);
void lower_return(Lowerer *l, IrRef value);
void lower_asm(Lowerer *l, const Stmt *stmt);

// ---- place.c ----

Place lower_place(Lowerer *l, const Expr *glvalue);
Place lower_pointee(Lowerer *l, const Expr *pointer);
IrRef lower_address(Lowerer *l, const Expr *glvalue); // generic
Place lower_object_at(Lowerer *l, IrRef address, const Type *type);
Place lower_temporary(Lowerer *l, const Type *type);
Place lower_part(Lowerer *l, Place whole, int64_t offset);
Place lower_element(Lowerer *l, Place first, IrRef index, bool is_signed, int64_t stride);
Place lower_field(Lowerer *l, Place object, const Decl *field);
Place lower_update(Lowerer *l, const Expr *update, IrRef *old_value);

// ---- access.c ----

IrRef lower_load(Lowerer *l, Place from, const Type *type);
void lower_store(Lowerer *l, Place to, const Type *type, IrRef value);
void lower_copy(Lowerer *l, Place to, Place from, uint64_t size);
void lower_clear(Lowerer *l, Place to, uint64_t size);

// ---- value.c ----

IrRef lower_value(Lowerer *l, const Expr *expr); // a scalar prvalue, or a glvalue's address
void lower_discard(Lowerer *l, const Expr *expr);
void lower_branch(Lowerer *l, const Expr *condition, IrBlockId if_true, IrBlockId if_false);
IrRef lower_builtin(Lowerer *l, const Expr *expr, IrType type);
IrRef lower_null(Lowerer *l, const Type *type);

// The value of a scalar constant, which need not exist on the device; or 0.
IrRef lower_named_constant(Lowerer *l, Decl *variable);

// Evaluates the first operand of a comma or LET, and gives the second.
const Expr *lower_prefix(Lowerer *l, const Expr *expr);

// What is wanted of an expression that has others as its alternatives or its last part.
typedef enum Want { WANT_VALUE, WANT_LOADED, WANT_NOTHING, WANT_OBJECT } Want;
IrRef lower_conditional(Lowerer *l, const Expr *expr, Want want, const Place *object);
IrRef lower_statements(Lowerer *l, const Expr *expr, Want want, const Place *object);

// ---- arithmetic.c, wide.c ----

IrOperation lower_float_mode(const Lowerer *l, IrOperation operation, IrType type);
IrRef lower_unary(Lowerer *l, TokenKind op, const Type *type, IrRef operand);
IrRef lower_binary(Lowerer *l, TokenKind op, const Type *type, IrRef left, IrRef right);
IrRef lower_compare(Lowerer *l, const Expr *expr, IrRef left, IrRef right);
IrRef lower_truth(Lowerer *l, const Type *type, IrRef value);
IrRef lower_convert(Lowerer *l, const Type *to, const Type *from, IrRef value);

IrRef lower_wide_binary(Lowerer *l, TokenKind op, bool is_signed, IrRef left, IrRef right);
IrRef lower_wide_test(Lowerer *l, uint8_t test, IrRef left, IrRef right);
IrRef lower_wide_to_float(Lowerer *l, IrRef value, bool is_signed, IrType type);
IrRef lower_wide_from_double(Lowerer *l, IrRef value);

// ---- object.c ----

void lower_initialize(Lowerer *l, Place to, const Type *type, const Expr *initializer);
Place lower_materialize(Lowerer *l, const Expr *prvalue); // destroyed with the full-expression
Place lower_base_part(Lowerer *l, Place object, Decl *class, const Base *base); // at a known offset
void lower_destroy(Lowerer *l, Place object, const Type *type);
IrRef lower_new(Lowerer *l, const Expr *expr);
void lower_delete(Lowerer *l, const Expr *expr);
void lower_deallocate(Lowerer *l, Decl *operator_delete, IrRef block, IrRef size, uint32_t align);

void lower_push_cleanup(Lowerer *l, Place object, const Type *type, bool is_extended);
void lower_run_cleanups(Lowerer *l, const Cleanup *until); // leaves the list alone
void lower_end_scope(Lowerer *l, const Cleanup *outer);
void lower_end_full_expression(Lowerer *l, const Cleanup *outer);

// ---- call.c, operation.c, virtual.c ----

IrRef lower_call(Lowerer *l, const Expr *call, const Place *result);
void lower_construct(Lowerer *l, const Expr *construction, Place object);
IrRef lower_call_symbol(Lowerer *l, IrFunction *callee, uint32_t count, const IrRef *args);

IrRef lower_operation(Lowerer *l, const Expr *call, const Place *result);
IrRef lower_special(Lowerer *l, const Decl *variable, uint32_t member);
void lower_operation_body(Unit *unit, IrFunction *fn, Decl *function);

Place lower_to_base(Lowerer *l, Place derived, Decl *class, const Base *base);
IrRef lower_virtual_function(Lowerer *l, IrRef object, const Decl *function, bool is_deleting);
IrFunction *lower_method_target(Unit *unit, Decl *method, Loc loc); // what a member pointer holds
IrVariable *lower_vtable(Unit *unit, Subobject object, Subobject holder, Loc loc);
void lower_set_vptrs(Lowerer *l, Place place, Subobject object);
