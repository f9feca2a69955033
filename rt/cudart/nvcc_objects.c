// The calls that nvcc's generated code makes, so that its objects link beside Heddle's and share
// one runtime. Their fat binaries go to NVIDIA's driver unread, so they need a real GPU.
#include "rt/cudart/runtime.h"

// As in NVIDIA's fatbinary_section.h.
typedef struct FatBinaryWrapper {
  int magic, version;
  const void *data;
} FatBinaryWrapper;

static const char fat_target[] = "nvcc";
static const union {
  uint32_t words[2];
  UnitSignature signature;
} unknown = {{0, UNIT_SIGNATURE_END}};

bool cudart_is_fat_binary(const UnitImage *image) { return image->target == fat_target; }

#pragma GCC visibility push(default)
Unit **__cudaRegisterFatBinary(const FatBinaryWrapper *wrapper);
void __cudaRegisterFunction(Unit **unit, const void *stub, const char *unused, const char *name);
void __cudaRegisterVar(Unit **unit, const void *shadow, const char *unused, const char *name);
void __cudaRegisterFatBinaryEnd(Unit **unit);
void __cudaUnregisterFatBinary(Unit **unit);
char __cudaInitModule(Unit **unit);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
                                       cudaStream_t *stream);
cudaError_t __cudaGetKernel(const void **kernel, const void *stub);
cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_size, cudaStream_t stream);
#pragma GCC visibility pop

Unit **__cudaRegisterFatBinary(const FatBinaryWrapper *wrapper) {
  UnitImages *images = cudart_or_exit(malloc(sizeof *images + sizeof(UnitImage)));
  images->count = 1;
  images->list[0] = (UnitImage){fat_target, "sm_10", wrapper->data}; // the driver chooses within it
  Unit **unit = cudart_or_exit(malloc(sizeof *unit));
  *unit = cudart_or_exit(malloc(sizeof **unit));
  **unit = (Unit){UNIT_VERSION, 0, images};
  return unit;
}

static void add_symbol(Unit **unit, UnitSymbol symbol) {
  size_t count = (*unit)->symbol_count++;
  *unit = cudart_or_exit(realloc(*unit, sizeof **unit + (count + 1) * sizeof symbol));
  (*unit)->symbols[count] = symbol;
}

// These two are passed further arguments, which say nothing that the image does not.
void __cudaRegisterFunction(Unit **unit, const void *stub, const char *unused, const char *name) {
  (void)unused;
  add_symbol(unit, (UnitSymbol){stub, name, &unknown.signature});
}

void __cudaRegisterVar(Unit **unit, const void *shadow, const char *unused, const char *name) {
  (void)unused;
  add_symbol(unit, (UnitSymbol){shadow, name});
}

void __cudaRegisterFatBinaryEnd(Unit **unit) { __heddle_register(*unit); }

void __cudaUnregisterFatBinary(Unit **unit) {
  __heddle_unregister(*unit);
  free((void *)(*unit)->images);
  free(*unit);
  free(unit);
}

// It readies managed variables, and an object that has any does not link.
char __cudaInitModule(Unit **unit) { return *unit != NULL; }

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
                                       cudaStream_t *stream) {
  cudaLaunchConfig_t config;
  if (!cudart_pop_configuration(&config)) return cudaErrorMissingConfiguration;
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared_size = config.dynamicSmemBytes;
  *stream = config.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_size, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_size, stream);
}
