// Copies and fills. Every form is a case of the three-dimensional one.
#include "base/bits.h"
#include "rt/cudart/runtime.h"

typedef struct cudaMemcpy3DParms Copy;

// Stands for the stream in a call that returns only when the host's memory is free again.
#define BLOCKING ((cudaStream_t)UINTPTR_MAX)

// Devices fill bytes, so an element of unlike bytes takes a fill of each byte in each row.
static cudaError_t fill_elements(Context *context, DeviceFill fill, uint32_t element, unsigned size,
                                 cudaStream_t stream) {
  if (!((element ^ fill.value * 0x01010101U) & low_bits(8 * size)))
    return cudart_report(ON_DEVICE(context, fill, &fill, stream));
  for (size_t row = 0; row < fill.height; row++)
    for (unsigned i = 0; i < size; i++) {
      DeviceFill column = {(char *)fill.to + row * fill.pitch + i, size, 1, fill.width / size,
                           element >> 8 * i};
      TRY(ON_DEVICE(context, fill, &column, stream));
    }
  return cudaSuccess;
}

cudaError_t cudart_run_transfer(Context *context, const Work *work, cudaStream_t stream) {
  for (size_t z = 0; z < work->depth; z++) {
    if (work->kind == WORK_FILL) {
      DeviceFill fill = work->fill;
      fill.to = (char *)fill.to + z * work->to_slice;
      TRY(fill_elements(context, fill, work->element, work->element_size, stream));
    } else {
      DeviceCopy copy = work->copy;
      copy.to = (char *)copy.to + z * work->to_slice;
      copy.from = (const char *)copy.from + z * work->from_slice;
      TRY(ON_DEVICE(context, copy, &copy, stream, work->wait));
    }
  }
  return cudaSuccess;
}

// Narrows one side of a copy to where it starts. `extent` is in bytes.
static cudaError_t locate(struct cudaPitchedPtr *side, cudaArray_const_t array, struct cudaPos at,
                          struct cudaExtent extent) {
  REQUIRE_VALID(!array != !side->ptr);
  if (array) {
    *side = array->memory;
    at.x *= array->element_size;
    REQUIRE_VALID(at.x + extent.width <= side->pitch && at.y + extent.height <= side->ysize &&
                  at.z + extent.depth <= MAX_OF(array->extent.depth, 1));
  }
  REQUIRE(extent.width <= side->pitch || extent.height * extent.depth == 1,
          cudaErrorInvalidPitchValue);
  side->ptr = (char *)side->ptr + (at.z * side->ysize + at.y) * side->pitch + at.x;
  return cudaSuccess;
}

cudaError_t cudart_describe_copy(Work *work, const Copy *copy) {
  REQUIRE_VALID(copy);
  REQUIRE(copy->kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  *work = (Work){.kind = WORK_COPY};
  work->depth = 0;
  struct cudaExtent extent = copy->extent;
  if (!extent.width || !extent.height || !extent.depth) return cudaSuccess;
  cudaArray_const_t array = copy->dstArray ? copy->dstArray : copy->srcArray;
  if (array) extent.width *= array->element_size;
  struct cudaPitchedPtr to = copy->dstPtr, from = copy->srcPtr;
  TRY(locate(&to, copy->dstArray, copy->dstPos, extent));
  TRY(locate(&from, copy->srcArray, copy->srcPos, extent));
  bool both = copy->kind == cudaMemcpyDeviceToDevice;
  work->copy = (DeviceCopy){to.ptr,
                            from.ptr,
                            to.pitch,
                            from.pitch,
                            extent.width,
                            extent.height,
                            both || copy->kind == cudaMemcpyHostToDevice,
                            both || copy->kind == cudaMemcpyDeviceToHost};
  work->depth = extent.depth;
  work->to_slice = to.pitch * to.ysize;
  work->from_slice = from.pitch * from.ysize;
  work->wait = false;
  return cudaSuccess;
}

cudaError_t cudaMemcpy3DAsync(const Copy *copy, cudaStream_t stream) {
  Work work;
  TRY(cudart_describe_copy(&work, copy));
  work.wait = stream == BLOCKING && copy->kind != cudaMemcpyDeviceToDevice;
  return cudart_submit(&work, stream == BLOCKING ? NULL : stream);
}

cudaError_t cudaMemcpy3D(const Copy *copy) { return cudaMemcpy3DAsync(copy, BLOCKING); }

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  Copy copy = {.dstPtr = {to, to_pitch},
               .srcPtr = {(void *)from, from_pitch},
               .extent = {width, height, 1},
               .kind = kind};
  return cudaMemcpy3DAsync(&copy, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, BLOCKING);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, size, kind, BLOCKING);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream) {
  Context *context;
  TRY(cudart_context_at(to_device, &context));
  TRY(cudart_context_at(from_device, &context));
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t size) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, BLOCKING);
}

// ---- Fills ----

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
  Work work = {.kind = WORK_FILL,
               .fill = {to.ptr, to.pitch, extent.width, extent.height, (uint8_t)value},
               .depth = extent.width && extent.height ? extent.depth : 0,
               .to_slice = to.pitch * to.ysize};
  REQUIRE_VALID(!work.depth || (to.ptr && (extent.width <= to.pitch || extent.height == 1)));
  return cudart_submit(&work, stream);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent) {
  ENTER(context);
  TRY(cudaMemset3DAsync(to, value, extent, NULL));
  // The host may read its own memory as soon as this returns.
  MemoryKind kind = context->device->ops->find_memory(context->device, to.ptr).kind;
  return kind == MEMORY_DEVICE ? cudaSuccess : cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return cudaMemset3DAsync((struct cudaPitchedPtr){to, pitch}, value,
                           (struct cudaExtent){width, height, 1}, stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset3D((struct cudaPitchedPtr){to, pitch}, value,
                      (struct cudaExtent){width, height, 1});
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(to, size, value, size, 1, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
  return cudaMemset2D(to, size, value, size, 1);
}

// ---- Device variables ----

static cudaError_t find_variable(const void *symbol, MemoryRange *range) {
  ENTER(context);
  return cudart_report(cudart_find_variable(context, symbol, range));
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
  MemoryRange range = {0};
  REQUIRE_VALID(address);
  TRY(find_variable(symbol, &range));
  *address = range.base;
  return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
  MemoryRange range = {0};
  REQUIRE_VALID(size);
  TRY(find_variable(symbol, &range));
  *size = range.size;
  return cudaSuccess;
}

static cudaError_t find_part(const void *symbol, size_t offset, size_t size, void **part) {
  MemoryRange range = {0};
  TRY(find_variable(symbol, &range));
  REQUIRE_VALID(offset <= range.size && size <= range.size - offset);
  *part = (char *)range.base + offset;
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *to = NULL;
  TRY(find_part(symbol, offset, size, &to));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
          cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *from = NULL;
  TRY(find_part(symbol, offset, size, &from));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
          cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, from, size, offset, kind, BLOCKING);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, size, offset, kind, BLOCKING);
}

// ---- Arrays, with `x` and `width` in bytes ----

// A height of zero lets the width run on into later rows.
static cudaError_t find_rows(cudaArray_const_t array, size_t x, size_t y, size_t width,
                             size_t height, void **start) {
  REQUIRE(array, cudaErrorInvalidResourceHandle);
  const struct cudaPitchedPtr *rows = &array->memory;
  REQUIRE_VALID(x < rows->pitch && y < rows->ysize && height <= rows->ysize - y &&
                width <= rows->pitch * (height ? 1 : rows->ysize - y) - x);
  *start = (char *)rows->ptr + y * rows->pitch + x;
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *start = NULL;
  TRY(find_rows(to, x, y, width, height, &start));
  return cudaMemcpy2DAsync(start, to->memory.pitch, from, pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *start = NULL;
  TRY(find_rows(from, x, y, width, height, &start));
  return cudaMemcpy2DAsync(to, pitch, start, from->memory.pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, BLOCKING);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2DFromArrayAsync(to, pitch, from, x, y, width, height, kind, BLOCKING);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *start = NULL;
  TRY(find_rows(to, x, y, size, 0, &start));
  return cudaMemcpyAsync(start, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *start = NULL;
  TRY(find_rows(from, x, y, size, 0, &start));
  return cudaMemcpyAsync(to, start, size, kind, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind) {
  return cudaMemcpyToArrayAsync(to, x, y, from, size, kind, BLOCKING);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind) {
  return cudaMemcpyFromArrayAsync(to, from, x, y, size, kind, BLOCKING);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind) {
  void *start = NULL;
  TRY(find_rows(from, from_x, from_y, width, height, &start));
  return cudaMemcpy2DToArray(to, to_x, to_y, start, from->memory.pitch, width, height, kind);
}
