// Re-rolls sums of products of loads. Where some outputs have fewer products than others, as at a
// convolution's padded edge, the missing ones must be exactly those outside some affine bounds.
#include <stdlib.h>

#include "opt/raise/roller.h"

typedef struct Pair {
  int64_t at[2]; // the factors' offsets
} Pair;

typedef struct Pairs {
  Pair *items;
  int64_t count;
} Pairs;

typedef struct Products {
  Roller *roller;
  const Array *array;
  const Chain *first; // for its leaves
  Pairs *sums;        // of each element
  Pairs longest;
  const TensorAffine *range;
  TensorView *views[2];
  int64_t *bases[2]; // of each element: where its first product is, or would be
} Products;

static int compare_pairs(const void *left, const void *right) {
  const Pair *a = left, *b = right;
  unsigned side = a->at[0] == b->at[0];
  return (a->at[side] > b->at[side]) - (a->at[side] < b->at[side]);
}

static Pairs list_pairs(Roller *roller, Items items) {
  const Raiser *r = roller->raiser;
  Pairs pairs = {0};
  for (int64_t i = 0; i < items.count; i++) pairs.count += term_chain(r, items.terms[i].id)->length;
  roll_spend(roller, pairs.count);
  Pair *next = pairs.items = arena_take(roller->arena, pairs.count * sizeof(Pair));
  for (const Term *term = items.terms; term < items.terms + items.count; term++)
    for (uint32_t id = term->id; id; id = term_chain(r, id)->parent)
      *next++ = (Pair){{term->offset + term_chain(r, id)->left_distance,
                        term->second + term_chain(r, id)->right_distance}};
  qsort(pairs.items, pairs.count, sizeof(Pair), compare_pairs);
  return pairs;
}

static int64_t distance(const Products *p, int64_t k, unsigned side) {
  return p->longest.items[k].at[side] - p->longest.items[0].at[side];
}

static bool fit_range(Products *p) {
  int64_t length = p->longest.count, *offsets = ARENA_ARRAY(p->roller->arena, int64_t, length);
  p->range = roll_range(p->roller, p->array, length);
  for (unsigned side = 0; side < 2; side++) {
    const Leaf *leaf = term_leaf(p->roller->raiser, side ? p->first->right : p->first->left);
    p->views[side] = roll_new_view(p->roller, leaf->form);
    for (int64_t k = 0; k < length; k++) offsets[k] = distance(p, k, side);
    if (!roll_fit(p->roller, offsets, length, p->range, &p->views[side]->address)) return false;
  }
  return true;
}

// Guesses which product a short sum starts at, from where it is in the factor that has no padding.
static void guess_bases(Products *p, unsigned whole) {
  const int64_t *extents = p->roller->statement.extents, *steps = p->views[whole]->address.steps;
  int64_t least = INT64_MAX;
  for (int64_t i = 0; i < p->array->count; i++)
    if (p->sums[i].count == p->longest.count) least = MIN_OF(least, p->sums[i].items->at[whole]);
  for (int64_t i = 0; i < p->array->count; i++) {
    const Pair *start = p->sums[i].items;
    int64_t k = 0;
    TENSOR_EACH_AXIS (axis, tensor_affine_axes(p->range))
      if (p->sums[i].count < p->longest.count && steps[axis] > 0 && start->at[whole] > least)
        k += (start->at[whole] - least) / steps[axis] % extents[axis] * p->range->steps[axis];
    for (unsigned side = 0; side < 2; side++)
      p->bases[side][i] = start->at[side] - distance(p, k, side);
  }
}

enum { ABSENT, PRESENT, EXCLUDED };

// Marks the products that each element has. Fails if one has any other.
static bool mark_present(const Products *p, uint8_t *marks) {
  for (int64_t i = 0; i < p->array->count; i++) {
    const Pair *next = p->sums[i].items, *end = next + p->sums[i].count;
    for (int64_t k = 0; k < p->longest.count; k++) {
      *marks = next < end && next->at[0] == p->bases[0][i] + distance(p, k, 0) &&
               next->at[1] == p->bases[1][i] + distance(p, k, 1);
      next += *marks++;
    }
    if (next < end) return false;
  }
  return true;
}

// Adds the tightest bound on a * outer + b * inner, if that excludes any more absent products.
static void try_bound(const Products *p, uint8_t *marks, TensorView *view, uint32_t outer,
                      int64_t a, uint32_t inner, int64_t b) {
  const int64_t *extents = p->roller->statement.extents;
  int64_t least = INT64_MAX, greatest = INT64_MIN, length = p->longest.count;
  bool helps = false;
  if (view->bound_count == TENSOR_MAX_BOUNDS) return;
  for (unsigned pass = 0; pass < 2; pass++)
    for (int64_t i = 0; i < p->array->count; i++) {
      int64_t base = a * (i / p->array->layout->steps[outer] % extents[outer]);
      for (int64_t k = 0; k < length; k++) {
        uint8_t *mark = &marks[i * length + k];
        if (*mark != (pass ? ABSENT : PRESENT)) continue;
        int64_t position = base + b * (k / p->range->steps[inner] % extents[inner]);
        if (!pass) least = MIN_OF(least, position), greatest = MAX_OF(greatest, position);
        if (position < least || position > greatest) *mark = EXCLUDED, helps = true;
      }
    }
  if (!helps) return;
  TensorBound *bound = &view->bounds[view->bound_count++];
  bound->position.base = -least;
  bound->position.steps[outer] = a;
  bound->position.steps[inner] = b;
  bound->size = greatest - least + 1;
}

// Rows that adjoin in memory are still one axis. Which taps each output has tells them apart.
static void split_outputs(const Products *p, const uint8_t *marks) {
  Roller *roller = p->roller;
  int64_t length = p->longest.count;
  TENSOR_EACH_AXIS (inner, tensor_affine_axes(p->range)) {
    Array taps = roll_new_array(roller, p->array->count, IR_I64, *p->array->layout);
    for (int64_t i = 0; i < taps.count; i++) {
      int64_t first = INT32_MAX, last = 0;
      for (int64_t k = 0; k < length; k++) {
        int64_t tap = k / p->range->steps[inner] % roller->statement.extents[inner];
        if (marks[i * length + k]) first = MIN_OF(first, tap), last = MAX_OF(last, tap);
      }
      taps.terms[i] = (Term){.offset = first << 32 | last};
    }
    roll_compress(roller, &taps);
  }
}

static bool fit_bounds(const Products *p, uint8_t *marks, TensorView *view) {
  if (memchr(marks, ABSENT, p->array->count * p->longest.count)) split_outputs(p, marks);
  size_t count = p->array->count * p->longest.count;
  // Windows come first, and then triangles.
  for (unsigned triangles = 0; triangles < 2; triangles++)
    TENSOR_EACH_AXIS (outer, tensor_affine_axes(p->array->layout))
      TENSOR_EACH_AXIS (inner, tensor_affine_axes(p->range)) {
        int64_t a = view->address.steps[outer], b = view->address.steps[inner];
        if (!a || !b || !memchr(marks, ABSENT, count)) continue;
        int64_t unit = tensor_common_unit(a, b);
        try_bound(p, marks, view, outer, triangles ? 1 : a / unit, inner,
                  triangles ? -1 : b / unit);
      }
  return !memchr(marks, ABSENT, count);
}

static bool fit_bases(Products *p) {
  for (unsigned side = 0; side < 2; side++)
    if (!roll_fit(p->roller, p->bases[side], p->array->count, p->array->layout,
                  &p->views[side]->address))
      return false;
  return true;
}

static bool fit_sums(Products *p, const Items *items) {
  Roller *roller = p->roller;
  p->sums = ARENA_ARRAY(roller->arena, Pairs, p->array->count);
  for (int64_t i = 0; i < p->array->count; i++) {
    p->sums[i] = list_pairs(roller, items[i]);
    if (p->sums[i].count > p->longest.count) p->longest = p->sums[i];
  }
  roll_spend(roller, p->array->count * p->longest.count / 4);
  uint8_t *marks = arena_take(roller->arena, p->array->count * p->longest.count);
  for (unsigned whole = 0; whole < 2; whole++) {
    if (!fit_range(p)) return false;
    guess_bases(p, whole);
    if (!mark_present(p, marks) || !fit_bases(p) || !fit_bounds(p, marks, p->views[!whole]))
      continue;
    // Padding is multiplied where the kernel skipped the product.
    if (p->views[!whole]->bound_count && ir_is_float(p->array->type))
      roller->raiser->program->needs_finite = true;
    return true;
  }
  return roll_fail(roller, "the sums of this store differ in a way that no bounds describe");
}

// Every element is one chain, and the same one, so only its start needs fitting.
static bool fit_one_chain(Products *p, const Items *items) {
  Term origin = {items->terms->id};
  p->longest = list_pairs(p->roller, (Items){&origin, 1});
  for (int64_t i = 0; i < p->array->count; i++) {
    p->bases[0][i] = items[i].terms->offset + p->longest.items->at[0];
    p->bases[1][i] = items[i].terms->second + p->longest.items->at[1];
  }
  return fit_range(p) && fit_bases(p);
}

TensorRef roll_products(Roller *roller, const Array *array, const Items *items) {
  Products p = {roller, array, term_chain(roller->raiser, items->terms->id)};
  bool is_one_chain = true;
  for (const Items *each = items; each < items + array->count; each++)
    for (int64_t k = 0; k < each->count; k++) {
      const Chain *chain = term_chain(roller->raiser, each->terms[k].id);
      if (chain->left != p.first->left || chain->right != p.first->right)
        return roll_fail(roller, "the elements of this store multiply different buffers");
      is_one_chain &= !k && chain == p.first;
    }
  for (unsigned side = 0; side < 2; side++)
    p.bases[side] = ARENA_ARRAY(roller->arena, int64_t, array->count);
  if (!(is_one_chain ? fit_one_chain : fit_sums)(&p, items)) return 0;
  TensorRef left = roll_leaf(roller, p.first->left, p.views[0]);
  return roll_contraction(roller, array->type, left, roll_leaf(roller, p.first->right, p.views[1]),
                          p.range);
}
