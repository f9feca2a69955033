// Re-rolling turns an array of terms, one for each point of some axes, into a tensor value.
// A function that finds no regular form returns 0 or false, and another form may then be tried.
#pragma once
#include "opt/raise/raiser.h"

typedef struct Array {
  Term *terms;
  int64_t count;
  IrType type;
  TensorAffine *layout; // dense
} Array;

typedef struct Rolled {
  Array array;
  TensorRef value;
} Rolled;

// The axes of one reduction. Reductions of equal length share them, and so share their operands.
typedef struct Range {
  TensorAffine *layout;
  int64_t length;
} Range;

// The statement's first axes are the box's symbols.
typedef struct Roller {
  Raiser *raiser;
  Arena *arena;
  TensorStatement statement;
  VEC(TensorAffine *) affines; // all there are, since splitting an axis changes them
  VEC(Range) ranges;
  Map rolled; // by the hash of an array's terms
  int64_t terms_left;
  unsigned depth, retries_left;
  const char *trouble; // the first
} Roller;

// ---- axes.c ----

TensorRef roll_fail(Roller *roller, const char *trouble);
void roll_spend(Roller *roller, int64_t terms);
TensorAffine *roll_new_affine(Roller *roller, TensorAffine affine);
Array roll_new_array(Roller *roller, int64_t count, IrType type, TensorAffine layout);

// A view whose address has the form's steps. Its affine parts follow the axes as they are split.
TensorView *roll_new_view(Roller *roller, uint32_t form);

// The layout of a new axis, or of none for a length of 1.
TensorAffine *roll_new_axis(Roller *roller, int64_t length);

// Axes for a reduction that the array's own do not include.
TensorAffine *roll_range(Roller *roller, const Array *array, int64_t length);

// Drops the axes, and digits of axes, along which the terms do not change.
void roll_compress(Roller *roller, Array *array);

// Adds to `sum` the affine function that gives these values, splitting axes into digits as needed.
bool roll_fit(Roller *roller, const int64_t *values, int64_t count, const TensorAffine *layout,
              TensorAffine *sum);

// ---- roll.c ----

TensorRef roll_array(Roller *roller, Array array);
TensorRef roll_add_value(Roller *roller, TensorValue value);
TensorRef roll_leaf(Roller *roller, uint32_t leaf, TensorView *view);
TensorRef roll_binary(Roller *roller, IrOp op, IrType type, TensorRef x, TensorRef y);
TensorRef roll_contraction(Roller *roller, IrType type, TensorRef x, TensorRef y,
                           const TensorAffine *range);

// ---- sums.c and products.c ----

// The terms of one shape that one element of an array combines.
typedef struct Items {
  Term *terms;
  int64_t count;
} Items;

// Whether a combination has a run of like terms, which a reduction could stand for.
bool roll_has_run(Roller *roller, Term term, IrType type, IrOp combiner);
TensorRef roll_combination(Roller *roller, const Array *array, IrOp combiner);

// The sums of chains: `items` has those of each element.
TensorRef roll_products(Roller *roller, const Array *array, const Items *items);
