// Re-rolls sums, maxima and minima. Each is flattened into a multiset, which is sorted by shape and
// then by address; a run of one shape becomes a reduction, whichever threads added it up.
#include <stdlib.h>

#include "opt/raise/roller.h"

typedef struct Item {
  Term term;
  uint64_t shape;
  double position;
} Item;

typedef struct Pending {
  Term term;
  uint32_t peak; // at which it is wanted, or 0
} Pending;

typedef struct Flattener {
  Roller *roller;
  Arena *arena;
  IrType type;
  IrOp combiner;
  VEC(Pending) stack;
  VEC(Item) items;
  bool rescales;
} Flattener;

static int compare_items(const void *left, const void *right) {
  const Item *a = left, *b = right;
  if (a->shape != b->shape) return a->shape < b->shape ? -1 : 1;
  if (a->position != b->position) return a->position < b->position ? -1 : 1;
  return memcmp(&a->term, &b->term, sizeof a->term);
}

static bool is_sum(IrOp combiner) { return combiner == IR_FADD || combiner == IR_ADD; }

static void open_node(Flattener *f, const Node *node, uint32_t peak) {
  Arena *arena = f->arena;
  if (node->operation.op == NODE_RESCALE) {
    f->rescales = true;
    VEC_PUSH(arena, f->stack, {node->args[0], peak ? peak : node->peak});
    return;
  }
  Term first = node->operation.op == IR_FMA ? symbolic_binary(f->roller->raiser, IR_FMUL, f->type,
                                                              node->args[0], node->args[1])
                                            : node->args[0];
  VEC_PUSH(arena, f->stack, {first, peak});
  VEC_PUSH(arena, f->stack, {node->args[node->arg_count - 1], peak});
}

// Chains stay whole.
static void flatten(Flattener *f, Term whole) {
  Raiser *r = f->roller->raiser;
  f->items.count = 0;
  VEC_PUSH(f->arena, f->stack, {whole});
  while (f->stack.count) {
    Pending next = VEC_POP(f->stack);
    const Node *node = term_node(r, next.term);
    uint32_t elements;
    if (node && symbolic_combiner(r, next.term, f->type, &elements) == f->combiner) {
      if (--f->roller->terms_left < 0) roll_spend(f->roller, 0);
      open_node(f, node, next.peak);
    } else if (!is_sum(f->combiner) || !term_is_zero(next.term)) {
      Term term = next.peak ? symbolic_at_peak(r, next.term, (Term){next.peak}) : next.term;
      VEC_PUSH(f->arena, f->items, {term, symbolic_shape(r, term), symbolic_position(r, term)});
    }
  }
  if (f->items.count) qsort(f->items.items, f->items.count, sizeof(Item), compare_items);
  if (is_sum(f->combiner)) return;
  uint32_t kept = 1;
  for (uint32_t i = 1; i < f->items.count; i++)
    if (!term_same(f->items.items[i].term, f->items.items[kept - 1].term))
      f->items.items[kept++] = f->items.items[i];
  f->items.count = kept;
}

bool roll_has_run(Roller *roller, Term term, IrType type, IrOp combiner) {
  enum { SHORTEST_RUN = 3 };
  Arena scratch = {.heap = roller->arena->heap};
  Flattener f = {roller, &scratch, type, combiner};
  flatten(&f, term);
  const Item *items = f.items.items;
  bool found = f.rescales;
  // Terms made of the same data are no run. They may be the parts of a compensated sum.
  for (uint32_t i = 1, run = 1; i < f.items.count && !found; i++) {
    run = items[i].shape != items[i - 1].shape ? 1
                                               : run + (items[i].position != items[i - 1].position);
    found = run == SHORTEST_RUN;
  }
  arena_clear(&scratch);
  return found;
}

static bool is_product(const Raiser *r, Term term) {
  const Node *node = term_node(r, term);
  return node && (node->operation.op == IR_FMUL || node->operation.op == IR_MUL) &&
         !node->operation.rounding;
}

static TensorRef roll_run(Roller *roller, const Array *array, const Items *items, IrOp combiner) {
  Raiser *r = roller->raiser;
  int64_t length = items->count;
  bool chains = is_sum(combiner), products = chains, even = true;
  for (const Items *each = items; each < items + array->count; each++) {
    even &= each->count == length;
    for (int64_t k = 0; k < each->count; k++) {
      chains &= term_kind(each->terms[k]) == TERM_CHAIN;
      products = products && is_product(r, each->terms[k]);
    }
  }
  if (chains) return roll_products(roller, array, items);
  if (!even)
    return roll_fail(roller, "the elements of this store combine different numbers of terms");
  const TensorAffine *range = roll_range(roller, array, length);
  TensorRef operands[2] = {0};
  for (unsigned side = 0; side < (products ? 2 : 1) && (!side || operands[0]); side++) {
    Array body = roll_new_array(roller, array->count * length, array->type, *range);
    TENSOR_EACH_AXIS (axis, tensor_affine_axes(array->layout))
      body.layout->steps[axis] = array->layout->steps[axis] * length;
    for (int64_t i = 0; i < body.count; i++) {
      Term term = items[i / length].terms[i % length];
      body.terms[i] = products ? term_node(r, term)->args[side] : term;
    }
    operands[side] = roll_array(roller, body);
  }
  if (products) return roll_contraction(roller, array->type, operands[0], operands[1], range);
  if (!operands[0] || length == 1) return operands[0];
  return roll_add_value(roller, (TensorValue){TENSOR_REDUCE, array->type,
                                              .reduced = tensor_affine_axes(range),
                                              .operation.op = combiner, .args = {operands[0]}});
}

// The x of 0 * x, where x is loaded.
static const Term *zeroed_load(const Raiser *r, Term term) {
  const Term *args = is_product(r, term) ? term_node(r, term)->args : NULL;
  for (unsigned i = 0; args && i < 2; i++)
    if (term_is_zero(args[i]) && term_kind(args[!i]) == TERM_LEAF &&
        !term_leaf(r, args[!i].id)->parent)
      return &args[!i];
  return NULL;
}

static uint64_t load_key(uint32_t leaf, int64_t offset) {
  return (uint64_t)leaf << 39 | (offset & low_bits(39));
}

// A tile padded with zeros leaves products 0 * x. They may go if every such x is also a factor of a
// product that stays, since the launch can then see whether it is finite.
static void drop_padding(Roller *roller, Items *sums, int64_t count) {
  const Raiser *r = roller->raiser;
  Map unseen = {0};
  int64_t unseen_count = 0;
  for (const Items *sum = sums; sum < sums + count; sum++)
    for (int64_t k = 0; k < sum->count; k++) {
      const Term *x = zeroed_load(r, sum->terms[k]);
      uint64_t *slot = x ? map_slot(roller->arena, &unseen, load_key(x->id, x->offset)) : NULL;
      if (slot && !*slot) *slot = true, unseen_count++;
    }
  if (!unseen_count) return;
  for (const Items *sum = sums; sum < sums + count && unseen_count; sum++)
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++)
      for (uint32_t id = term_kind(*term) == TERM_CHAIN ? term->id : 0; id;
           id = term_chain(r, id)->parent) {
        const Chain *chain = term_chain(r, id);
        uint64_t keys[] = {load_key(chain->left, term->offset + chain->left_distance),
                           load_key(chain->right, term->second + chain->right_distance)};
        roll_spend(roller, 0);
        for (unsigned i = 0; i < 2; i++)
          if (map_get(&unseen, keys[i]))
            map_put(roller->arena, &unseen, keys[i], 0), unseen_count--;
      }
  if (unseen_count) return;
  r->program->needs_finite = true;
  for (Items *sum = sums; sum < sums + count; sum++) {
    int64_t kept = 0;
    for (int64_t k = 0; k < sum->count; k++)
      if (!zeroed_load(r, sum->terms[k])) sum->terms[kept++] = sum->terms[k];
    sum->count = kept;
  }
}

TensorRef roll_combination(Roller *roller, const Array *array, IrOp combiner) {
  Raiser *r = roller->raiser;
  Flattener f = {roller, roller->arena, array->type, combiner};
  Items *rest = ARENA_ARRAY(roller->arena, Items, array->count);
  Items *runs = ARENA_ARRAY(roller->arena, Items, array->count);
  for (int64_t i = 0; i < array->count; i++) {
    flatten(&f, array->terms[i]);
    rest[i] = (Items){arena_take(roller->arena, f.items.count * sizeof(Term)), f.items.count};
    for (uint32_t k = 0; k < f.items.count; k++) rest[i].terms[k] = f.items.items[k].term;
  }
  if (combiner == IR_FADD) drop_padding(roller, rest, array->count);
  for (TensorRef total = 0;;) {
    uint64_t shape = UINT64_MAX;
    bool any = false;
    for (int64_t i = 0; i < array->count; i++)
      if (rest[i].count) any = true, shape = MIN_OF(shape, symbolic_shape(r, rest[i].terms[0]));
    if (!any) return total ? total : roll_fail(roller, "a sum has no terms");
    for (int64_t i = 0; i < array->count; i++) {
      int64_t length = 0;
      while (length < rest[i].count && symbolic_shape(r, rest[i].terms[length]) == shape) length++;
      if (!length) return roll_fail(roller, "the elements of this store combine different terms");
      runs[i] = (Items){rest[i].terms, length};
      rest[i] = (Items){rest[i].terms + length, rest[i].count - length};
    }
    TensorRef part = roll_run(roller, array, runs, combiner);
    if (!part) return 0;
    total = total ? roll_binary(roller, combiner, array->type, total, part) : part;
  }
}
