// The tensor IR: what a launch computes, in index notation. docs/raising.md shows its text.
//
// A statement has numbered axes, and each value ranges over a set of them. Operands are broadcast
// along the axes that they lack. Held densely, a value is row-major in the order of its axes.
#pragma once
#include "ir/ir.h"

enum { TENSOR_MAX_AXES = 24, TENSOR_MAX_BOUNDS = 4 };

typedef uint32_t TensorAxes; // a bit for each
typedef uint32_t TensorRef;  // a value of the statement; 0 is none

#define EACH_BIT(bit, mask)                                                                        \
  for (uint32_t bit##_left = (mask), bit; bit##_left && (bit = __builtin_ctz(bit##_left), 1);      \
       bit##_left &= bit##_left - 1)
#define TENSOR_EACH_AXIS(axis, axes) EACH_BIT (axis, axes)

// base + the sum of each axis's index times its step.
typedef struct TensorAffine {
  int64_t base, steps[TENSOR_MAX_AXES];
} TensorAffine;

// Holds where 0 <= position < size.
typedef struct TensorBound {
  TensorAffine position;
  int64_t size;
} TensorBound;

// A strided region. An element outside a bound is padding: it reads as zero, and touches no memory.
typedef struct TensorView {
  uint32_t buffer;
  TensorAffine address; // in bytes
  uint32_t bound_count;
  TensorBound bounds[TENSOR_MAX_BOUNDS];
} TensorView;

typedef enum TensorKind {
  TENSOR_LOAD = 1, // `view`
  TENSOR_CONSTANT, // `view`, of `data`
  TENSOR_MAP,      // `operation`, as in the scalar IR, on each element
  TENSOR_FUNCTION, // `function` on each element
  TENSOR_REDUCE,   // args[0] combined by `operation` over `reduced`
  // The sum over `reduced` of args[0] * args[1]. The operands have one type, which may be narrower
  // than the result's; integers are then signed.
  TENSOR_CONTRACT,
  TENSOR_CONVOLVE, // the same, where args[0] is a load through `windows`
} TensorKind;

#define TENSOR_FUNCTIONS(X) X(EXP, exp) X(LOG, log) X(TANH, tanh) X(SIN, sin) X(COS, cos)
typedef enum TensorFunction {
#define X(id, name) TENSOR_##id,
  TENSOR_FUNCTIONS(X)
#undef X
      TENSOR_FUNCTION_COUNT
} TensorFunction;
extern const char *const tensor_function_names[TENSOR_FUNCTION_COUNT];

// Two axes of a load that walk one dimension of an image, whose index is
// output * stride + tap * dilation - padding.
typedef struct TensorWindow {
  uint32_t output, tap;
  int64_t stride, dilation, padding;
  int64_t size, step; // of the image's dimension; the step is in bytes
} TensorWindow;

typedef struct TensorValue {
  TensorKind kind;
  IrType type; // a scalar
  TensorAxes axes, reduced;
  IrOperation operation;
  TensorFunction function;
  TensorRef args[3]; // earlier values
  TensorView *view;
  const void *data;
  VEC(TensorWindow) windows;
} TensorValue;

// Stores the last value through `target`, broadcast along `axes`.
typedef struct TensorStatement {
  uint32_t axis_count;
  int64_t extents[TENSOR_MAX_AXES];
  VEC(TensorValue) values; // items[0] is unused
  TensorView target;
  TensorAxes axes;
} TensorStatement;

typedef enum TensorBufferKind {
  TENSOR_ARGUMENTS, // the launch's argument bytes, from which scalars are read
  TENSOR_POINTER,   // what the pointer at `offset` of those bytes points to
  TENSOR_VARIABLE,  // the module's variable `name`
} TensorBufferKind;

typedef struct TensorBuffer {
  TensorBufferKind kind;
  const char *name;
  uint32_t offset;
  uint32_t alignment; // that the kernel's accesses need
} TensorBuffer;

// Every load sees memory as it was before the launch, and no two stores overlap. Distinct buffers
// must not overlap where either is written.
typedef struct TensorProgram {
  const char *kernel;
  VEC(TensorBuffer) buffers;
  VEC(TensorStatement *) statements;
  bool needs_finite; // equals the kernel only if all its inputs and outputs are finite
} TensorProgram;

// ---- Shapes (tensor.c) ----

int64_t tensor_common_unit(int64_t a, int64_t b); // their greatest common divisor
int64_t tensor_size(const TensorStatement *statement, TensorAxes axes);
TensorAxes tensor_affine_axes(const TensorAffine *affine);
TensorAxes tensor_view_axes(const TensorView *view);

// The steps of a dense value, in units of `element`.
TensorAffine tensor_dense(const TensorStatement *statement, TensorAxes axes, int64_t element);

// The dense layout, in bytes, in which the three groups of axes follow one another.
TensorAffine tensor_grouped(const TensorStatement *statement, const TensorAxes groups[3],
                            IrType type);

typedef struct TensorSpan {
  int64_t first, end;
} TensorSpan;

// The bytes between the least and the greatest that a view touches.
TensorSpan tensor_span(const TensorStatement *statement, const TensorView *view, IrType type);

// A contraction's axes, by the operands that have them.
typedef struct TensorRoles {
  TensorAxes batch, rows, columns, depth;
} TensorRoles;
TensorRoles tensor_roles(const TensorStatement *statement, const TensorValue *contraction);

// ---- Text (tensor_print.c) ----

void tensor_print(Text *out, const TensorProgram *program);
void tensor_print_view(Text *out, const TensorProgram *program, const TensorView *view);

// Lists which of matmul, conv, reduce, map and attention the program has, each between `quote`s.
void tensor_print_summary(Text *out, const TensorProgram *program, const char *quote);

// ---- Execution on the host (tensor_execute.c). `buffers` has an address for each buffer. ----

// c[m][n] = a[m][k] * b[k][n], all dense.
typedef struct TensorProduct {
  IrType operand, result;
  int64_t m, n, k;
  const void *a, *b;
  void *c;
} TensorProduct;

// Takes over the matrix products, to which convolutions are lowered too. `multiply` returns false
// to leave one to the host.
typedef struct TensorAccelerator {
  bool (*multiply)(void *user, const TensorProduct *product);
  void *user;
} TensorAccelerator;

// A view's elements, densely.
void *tensor_gather(Arena *arena, const TensorStatement *statement, const TensorView *view,
                    TensorAxes axes, IrType type, const void *base);

// A statement's last value, densely. `accelerator` may be null.
void *tensor_evaluate(Arena *arena, const TensorStatement *statement, void *const *buffers,
                      const TensorAccelerator *accelerator);

// Stores each statement's last value. Returns false, having stored nothing, if the program needs
// finite numbers and meets another.
bool tensor_commit(Arena *arena, const TensorProgram *program, void *const *results,
                   void *const *buffers);
