// Allocating and freeing memory of every kind, arrays included.
#include "base/bits.h"
#include "rt/cudart/runtime.h"

enum { PITCH_ALIGNMENT = 512 };

static cudaError_t allocate(MemoryKind kind, void **block, size_t size) {
  ENTER(context);
  REQUIRE_VALID(block);
  *block = NULL;
  return size ? cudart_report(ON_DEVICE(context, allocate, kind, size, block)) : cudaSuccess;
}

cudaError_t cudaMalloc(void **block, size_t size) { return allocate(MEMORY_DEVICE, block, size); }

cudaError_t cudaMallocManaged(void **block, size_t size, unsigned flags) {
  REQUIRE_VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
  return allocate(MEMORY_MANAGED, block, size);
}

cudaError_t cudaMallocHost(void **block, size_t size) { return cudaHostAlloc(block, size, 0); }

cudaError_t cudaHostAlloc(void **block, size_t size, unsigned flags) {
  REQUIRE_VALID(flags < 2 * cudaHostAllocWriteCombined);
  return allocate(MEMORY_PINNED, block, size);
}

static cudaError_t allocate_rows(void **block, size_t pitch, size_t height, size_t depth) {
  size_t size;
  bool overflows =
      __builtin_mul_overflow(pitch, height, &size) || __builtin_mul_overflow(size, depth, &size);
  REQUIRE(!overflows, cudaErrorMemoryAllocation);
  return cudaMalloc(block, size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *block, struct cudaExtent extent) {
  REQUIRE_VALID(block);
  size_t pitch = align_up(extent.width, PITCH_ALIGNMENT);
  REQUIRE(pitch >= extent.width, cudaErrorMemoryAllocation);
  *block = (struct cudaPitchedPtr){NULL, pitch, extent.width, extent.height};
  return allocate_rows(&block->ptr, pitch, extent.height, extent.depth);
}

cudaError_t cudaMallocPitch(void **block, size_t *pitch, size_t width, size_t height) {
  struct cudaPitchedPtr rows = {0};
  REQUIRE_VALID(block && pitch);
  TRY(cudaMalloc3D(&rows, (struct cudaExtent){width, height, 1}));
  *block = rows.ptr;
  *pitch = rows.pitch;
  return cudaSuccess;
}

cudaError_t cudaFree(void *block) {
  ENTER(context);
  if (!block) return cudaSuccess;
  Allocation *allocation = cudart_find_allocation(block);
  if (allocation) {
    cudart_set_allocated(allocation, false);
    return cudart_drop_allocation(allocation);
  }
  MemoryKind kind = context->device->ops->find_memory(context->device, block).kind;
  return cudart_report(
      ON_DEVICE(context, release, kind == MEMORY_MANAGED ? kind : MEMORY_DEVICE, block));
}

cudaError_t cudaFreeHost(void *block) {
  if (!block) return cudaSuccess;
  FORWARD(release, MEMORY_PINNED, block);
}

cudaError_t cudaHostRegister(void *block, size_t size, unsigned flags) {
  REQUIRE_VALID(block && size && flags < 2 * cudaHostRegisterReadOnly);
  FORWARD(pin, block, size);
}

cudaError_t cudaHostUnregister(void *block) { FORWARD(unpin, block); }

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  size_t unwanted;
  FORWARD(memory_info, available ? available : &unwanted, total ? total : &unwanted);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *address) {
  ENTER(context);
  REQUIRE_VALID(attributes);
  MemoryKind kind = context->device->ops->find_memory(context->device, address).kind;
  *attributes = (struct cudaPointerAttributes){
      .type = (enum cudaMemoryType)kind,
      .device = kind == MEMORY_UNKNOWN ? cudaInvalidDeviceId : context->ordinal,
      .devicePointer = kind == MEMORY_UNKNOWN ? NULL : (void *)address,
      .hostPointer = kind == MEMORY_DEVICE ? NULL : (void *)address};
  return cudaSuccess;
}

static cudaError_t require_kind(const void *address, MemoryKind kind, MemoryKind or_kind) {
  ENTER(context);
  MemoryKind found = context->device->ops->find_memory(context->device, address).kind;
  REQUIRE_VALID(found == kind || found == or_kind);
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
  REQUIRE_VALID(device && !flags);
  TRY(require_kind(host, MEMORY_PINNED, MEMORY_MANAGED));
  *device = host;
  return cudaSuccess;
}

// ---- Hints about managed memory. They cannot change a result, and are checked only. ----

cudaError_t cudaMemPrefetchAsync(const void *block, size_t size, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  (void)size, (void)stream;
  REQUIRE_VALID(location.type != cudaMemLocationTypeInvalid && !flags);
  return require_kind(block, MEMORY_MANAGED, MEMORY_UNKNOWN);
}

cudaError_t cudaMemAdvise(const void *block, size_t size, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location) {
  (void)size, (void)location;
  REQUIRE_VALID(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
  return require_kind(block, MEMORY_MANAGED, MEMORY_UNKNOWN);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *block, size_t size,
                                     unsigned flags) {
  (void)stream, (void)size;
  REQUIRE_VALID(is_power_of_two(flags) && flags <= cudaMemAttachSingle);
  return require_kind(block, MEMORY_MANAGED, MEMORY_UNKNOWN);
}

// ---- Arrays ----

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
  REQUIRE_VALID(array && format && extent.width && extent.width <= UINT32_MAX);
  int bits = format->x + format->y + format->z + format->w;
  REQUIRE(bits >= 8 && bits <= 128 && is_power_of_two(bits) &&
              format->f < cudaChannelFormatKindNone,
          cudaErrorInvalidChannelDescriptor);
  struct cudaArray made = {*format, extent, flags, bits / 8};
  size_t pitch = extent.width * made.element_size;
  made.memory = (struct cudaPitchedPtr){NULL, pitch, pitch, MAX_OF(extent.height, 1)};
  TRY(allocate_rows(&made.memory.ptr, pitch, made.memory.ysize, MAX_OF(extent.depth, 1)));
  *array = malloc(sizeof made);
  if (!*array) cudaFree(made.memory.ptr);
  REQUIRE(*array, cudaErrorMemoryAllocation);
  **array = made;
  return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  TRY(cudaFree(array ? array->memory.ptr : NULL));
  free(array);
  return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array) {
  REQUIRE(array, cudaErrorInvalidResourceHandle);
  if (format) *format = array->format;
  if (extent) *extent = array->extent;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array) {
  return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}
