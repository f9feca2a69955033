// What the raiser's parts share: terms, the objects that they point into, and one attempt's state.
#pragma once
#include "opt/raise/raise.h"

// ---- Terms ----

// A value during symbolic execution. Equal terms have equal bits. Offsets are kept out of the
// interned part, so that all the threads' loads and dot products share a few records.
typedef struct Term {
  uint32_t id;    // an index and a TermKind
  int32_t second; // of a chain: the offset of its first right factor
  int64_t offset;
} Term;

typedef enum TermKind {
  TERM_NUMBER,    // a Form plus `offset`; with form 0, a constant's bits, sign-extended but for i1
  TERM_LEAF,      // a Leaf, loaded from `offset`
  TERM_CHAIN,     // a Chain whose first left factor is at `offset`
  TERM_NODE,      // a Node
  TERM_UNDEFINED, // uninitialised
} TermKind;

enum { TERM_KIND_BITS = 3, MAX_SYMBOLS = 6 };

static inline TermKind term_kind(Term term) { return term.id & low_bits(TERM_KIND_BITS); }
static inline bool term_same(Term a, Term b) {
  return a.id == b.id && a.offset == b.offset && a.second == b.second;
}
static inline bool term_is_zero(Term term) { return !term.id && !term.offset; }
static inline Term term_constant(IrType type, uint64_t bits) {
  return (Term){.offset = type == IR_I1 ? (int64_t)(bits & 1) : sign_extend(bits, ir_bits(type))};
}

typedef struct Object Object;

// An object's address, if any, plus a multiple of each digit of the block's index.
typedef struct Form {
  Object *object;
  int64_t steps[MAX_SYMBOLS];
  int64_t least, greatest; // of the multiples' sum
} Form;

// An element of global memory as it was before the launch, or a conversion or multiple of one.
typedef struct Leaf {
  Term factor;     // for a multiple: a scalar argument
  uint32_t form;   // of the address
  uint32_t parent; // the leaf that `operation` applies to, or 0
  IrOperation operation;
  IrType type;
} Leaf;

// A sum of products of two leaves: its parent's, and one more at the given distances from the
// first. Chains form a trie, in which `next` remembers the last step taken.
typedef struct Chain {
  uint32_t parent, left, right, length;
  int64_t left_distance, right_distance;
  int64_t next_left, next_right;
  uint32_t next;
} Chain;

// Operations of nodes, besides the IR's.
enum {
  NODE_FUNCTION = IR_OP_COUNT, // `mode` is a TensorFunction
  NODE_PACK,                   // (low half, high half)
  NODE_RESCALE,                // (sum, peak): the sum of exp(x - old peak) terms, at the new peak
};

typedef struct Node {
  Term args[3];
  IrOperation operation;
  uint8_t type, arg_count, arg_types[3], unused;
  // The rest follows from the above.
  uint64_t shape;    // alike for terms that differ only in offsets, constants and lengths of sums
  double position;   // orders terms of one shape as their addresses do
  uint32_t peak;     // the maximum m, if this is a sum of multiples of exp(x - m)
  uint32_t elements; // how many terms it combines by its own operation
} Node;

// Interned records, which never move.
typedef struct Pool {
  VEC(char *) pages;
  uint32_t count, slot_count;
  uint32_t *slots;
} Pool;

enum { POOL_PAGE = 1024 };

#define POOL_ITEM(pool, T, id)                                                                     \
  ((T *)(pool).pages.items[((id) >> TERM_KIND_BITS) / POOL_PAGE] +                                 \
   ((id) >> TERM_KIND_BITS) % POOL_PAGE)

// ---- Memory ----

typedef enum ObjectKind {
  OBJECT_BUFFER,
  OBJECT_ARGUMENTS,
  OBJECT_TABLE, // a read-only variable
  OBJECT_SHARED,
  OBJECT_LOCAL,
} ObjectKind;

typedef struct Access {
  int64_t offset;
  uint32_t form, thread;
  Loc loc;
  IrType type;
  bool is_atomic;
} Access;

typedef struct Write {
  Access access;
  Term value;
} Write;

typedef struct Cell Cell;

struct Object {
  ObjectKind kind;
  uint32_t buffer; // in the program
  uint64_t size;
  const uint8_t *data;
  bool logs_every_read, was_lost;
  bool is_written, has_lost_reads; // from here on, one attempt's
  VEC(Access) reads;
  Cell *cells;
};

// ---- Attempts ----

// One digit of a block's index in one dimension.
typedef struct Symbol {
  uint32_t dimension;
  int64_t place, extent;
} Symbol;

// The blocks that one symbolic block stands for.
typedef struct Box {
  int64_t origin[3];
  uint32_t symbol_count;
  Symbol symbols[MAX_SYMBOLS];
} Box;

typedef enum Stop {
  STOP_NONE,
  STOP_REFUSED,
  STOP_IRREGULAR, // might succeed with the blocks taken another way
  STOP_CUT,       // the box must be cut in two, at `where` along `symbol`
  STOP_DIGITS,    // `symbol` must become two digits, the lower of extent `where`
  STOP_AGAIN,
} Stop;

typedef struct Raiser {
  Arena *output;
  Arena lasting, arena, rolling; // for all attempts, for this one, and for one statement
  IrFunction *kernel;
  const RaiseLaunch *launch;
  RaiseResult result;
  TensorProgram *program;
  VEC(Object *) objects;
  Map objects_by_key;
  int64_t steps_left, terms_left; // to execute, and to re-roll

  bool ran_every_block;

  Box box;
  bool is_whole_grid;
  Pool forms, leaves, chains, nodes;
  VEC(Write) writes;
  Map writes_by_address;
  Loc loc; // of what is being executed
  jmp_buf escape;
  Stop stop;
  uint32_t symbol;
  int64_t where;
} Raiser;

static inline Form *term_form(const Raiser *r, uint32_t id) {
  return POOL_ITEM(r->forms, Form, id);
}
static inline Leaf *term_leaf(const Raiser *r, uint32_t id) {
  return POOL_ITEM(r->leaves, Leaf, id);
}
static inline Chain *term_chain(const Raiser *r, uint32_t id) {
  return POOL_ITEM(r->chains, Chain, id);
}

// Null unless the term is a node.
static inline Node *term_node(const Raiser *r, Term term) {
  return term_kind(term) == TERM_NODE ? POOL_ITEM(r->nodes, Node, term.id) : NULL;
}

// ---- raise.c ----

PRINTF_LIKE(3) _Noreturn void raise_stop(Raiser *r, Stop stop, const char *format, ...);
#define REFUSE(r, ...) raise_stop(r, STOP_REFUSED, __VA_ARGS__)

// The library function that a call names, or TENSOR_FUNCTION_COUNT.
TensorFunction raise_library_function(const IrFunction *callee);

// ---- symbolic.c ----

// The id of the record whose first `key_size` bytes are the same; `record` is copied if it is new.
uint32_t symbolic_intern(Raiser *r, Pool *pool, TermKind kind, const void *record, size_t key_size,
                         size_t size);
Term symbolic_load(Raiser *r, uint32_t form, int64_t offset, IrType type);
uint64_t symbolic_shape(const Raiser *r, Term term);
double symbolic_position(const Raiser *r, Term term);

// The operation by which the term combines `elements` others in any order, or IR_NOP.
IrOp symbolic_combiner(const Raiser *r, Term term, IrType type, uint32_t *elements);

// Any pure operation on scalars. `types` are the operands'.
Term symbolic_apply(Raiser *r, IrOperation operation, IrType type, unsigned count, const Term *args,
                    const IrType *types);
Term symbolic_unary(Raiser *r, IrOp op, IrType type, Term x, IrType from);
Term symbolic_binary(Raiser *r, IrOp op, IrType type, Term x, Term y);
Term symbolic_select(Raiser *r, IrType type, Term condition, Term x, Term y);
Term symbolic_multiply_add(Raiser *r, IrType type, Term x, Term y, Term sum);

// A multiple of exp(x - m) as the same multiple of exp(x - peak).
Term symbolic_at_peak(Raiser *r, Term term, Term peak);

// Halves are integers.
Term symbolic_half(Raiser *r, Term term, IrType type, unsigned which);
Term symbolic_pack(Raiser *r, IrType half, Term low, Term high);

// Reads `count` scalars of one type as scalars of another.
void symbolic_repack(Raiser *r, const Term *from, IrType from_type, unsigned count, Term *to,
                     IrType to_type);

// ---- number.c ----

Term number_address(Raiser *r, Object *object);
Term number_block_index(Raiser *r, unsigned dimension);

// An operation on numbers of which some are not constant.
Term number_apply(Raiser *r, IrOperation operation, IrType type, const Term *args);

// Stops the attempt because a number that is not constant is used where a constant must be.
_Noreturn void number_demand(Raiser *r, Term number);

// ---- run.c ----

// Executes one symbolic block, or else every block of the grid, and fills in `writes`.
void raise_execute(Raiser *r, bool every_block);

// ---- footprint.c ----

typedef VEC(struct Footprint) Footprints;

// Adds what the attempt wrote, and what it read that the reading thread did not write.
void raise_note_footprints(Raiser *r, Footprints *footprints);

// Stops if any byte is written twice, or is read by a thread other than its writer.
void raise_check_footprints(Raiser *r, const Footprints *footprints);

// ---- roll.c and tidy.c ----

// Adds statements for `writes`, which must be sorted by address, to the program.
void raise_roll(Raiser *r);

// A copy in `arena` with the fewest axes, only the values that `result` needs, and one order for
// both.
TensorStatement *raise_tidy(Arena *arena, TensorStatement *statement, TensorRef result);

// Joins statements that continue one another, as those of a grid's boxes often do.
void raise_join_statements(TensorProgram *program);
