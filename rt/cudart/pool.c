// Stream-ordered memory. A pool only counts: each block is the device's own, and none is kept back.
// A graph's block is allocated with its node, since its address must be known from then on.
#include <search.h>

#include "base/bits.h"
#include "rt/cudart/runtime.h"

typedef struct CUmemPoolHandle_st {
  Context *context;
  uint64_t used, most_used, release_threshold;
  bool forbids_reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
} Pool;

struct Allocation {
  void *block;
  size_t size;
  Pool *pool;
  unsigned holders, generation;
  bool is_allocated;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *_Atomic allocations; // by address
static struct {
  Pool standard, graphs, *chosen;
  unsigned generation; // counts resets, which free every block
} devices[MAX_DEVICES];

// ---- Blocks ----

static int compare_blocks(const void *a, const void *b) {
  uintptr_t left = (uintptr_t)((const Allocation *)a)->block;
  uintptr_t right = (uintptr_t)((const Allocation *)b)->block;
  return (left > right) - (left < right);
}

static bool survives(const Allocation *allocation) {
  return allocation->generation == devices[allocation->pool->context->ordinal].generation;
}

static cudaError_t allocate(Pool *pool, size_t size, void **block, Allocation **made) {
  ENTER(context);
  REQUIRE(!pool->context || pool->context == context, cudaErrorNotSupported);
  TRY(cudaMalloc(block, size));
  Allocation *allocation = *made = malloc(sizeof *allocation), **slot = NULL;
  pthread_mutex_lock(&lock);
  if (allocation) {
    *allocation = (Allocation){*block, size, pool, 1, devices[context->ordinal].generation};
    slot = tsearch(allocation, (void **)&allocations, compare_blocks);
  }
  if (slot) {
    *slot = allocation; // over any from before a reset
    pool->context = context;
    pool->used += size;
    pool->most_used = MAX_OF(pool->most_used, pool->used);
  }
  pthread_mutex_unlock(&lock);
  if (slot) return cudaSuccess;
  free(allocation);
  cudaFree(*block);
  return cudart_report(cudaErrorMemoryAllocation);
}

cudaError_t cudart_allocate_for_graph(size_t size, void **block, Allocation **allocation) {
  ENTER(context);
  REQUIRE_VALID(size);
  return allocate(&devices[context->ordinal].graphs, size, block, allocation);
}

Allocation *cudart_find_allocation(const void *block) {
  if (!allocations) return NULL;
  pthread_mutex_lock(&lock);
  Allocation **slot = tfind(&(Allocation){(void *)block}, (void **)&allocations, compare_blocks);
  Allocation *allocation = slot && survives(*slot) ? *slot : NULL;
  if (allocation) allocation->holders++;
  pthread_mutex_unlock(&lock);
  return allocation;
}

void cudart_hold_allocation(Allocation *allocation) {
  pthread_mutex_lock(&lock);
  allocation->holders++;
  pthread_mutex_unlock(&lock);
}

void cudart_set_allocated(Allocation *allocation, bool is_allocated) {
  pthread_mutex_lock(&lock);
  allocation->is_allocated = is_allocated;
  pthread_mutex_unlock(&lock);
}

cudaError_t cudart_drop_allocation(Allocation *allocation) {
  pthread_mutex_lock(&lock);
  bool ends = !--allocation->holders && !allocation->is_allocated;
  void *block = ends && survives(allocation) ? allocation->block : NULL;
  Allocation **slot = ends ? tfind(allocation, (void **)&allocations, compare_blocks) : NULL;
  if (slot && *slot == allocation) tdelete(allocation, (void **)&allocations, compare_blocks);
  if (ends) allocation->pool->used -= allocation->size;
  pthread_mutex_unlock(&lock);
  if (ends) free(allocation);
  return block ? cudaFree(block) : cudaSuccess;
}

void cudart_forget_allocations(Context *context) {
  pthread_mutex_lock(&lock);
  devices[context->ordinal].generation++;
  devices[context->ordinal].chosen = NULL;
  pthread_mutex_unlock(&lock);
}

// What a driver is recording cannot hold an allocation of ours.
static cudaError_t is_captured(cudaStream_t stream, bool *captured) {
  ENTER(context);
  enum cudaStreamCaptureStatus status;
  TRY(cudaStreamIsCapturing(stream, &status));
  *captured = status != cudaStreamCaptureStatusNone;
  REQUIRE(!*captured || !context->device->ops->capture_begin, cudaErrorNotSupported);
  return cudaSuccess;
}

static cudaError_t submit_and_drop(WorkKind kind, Allocation *allocation, cudaStream_t stream) {
  cudaError_t error = cudart_submit(&(Work){.kind = kind, .allocation = allocation}, stream);
  TRY(cudart_drop_allocation(allocation));
  return error;
}

cudaError_t cudaMallocFromPoolAsync(void **block, size_t size, Pool *pool, cudaStream_t stream) {
  bool captured = false;
  Allocation *allocation = NULL;
  REQUIRE_VALID(pool);
  TRY(is_captured(stream, &captured));
  if (!size) return cudaMalloc(block, 0);
  TRY(captured ? cudart_allocate_for_graph(size, block, &allocation)
               : allocate(pool, size, block, &allocation));
  return submit_and_drop(WORK_ALLOCATE, allocation, stream);
}

cudaError_t cudaMallocAsync(void **block, size_t size, cudaStream_t stream) {
  ENTER(context);
  Pool *pool = NULL;
  TRY(cudaDeviceGetMemPool(&pool, context->ordinal));
  return cudaMallocFromPoolAsync(block, size, pool, stream);
}

cudaError_t cudaFreeAsync(void *block, cudaStream_t stream) {
  bool captured = false;
  TRY(is_captured(stream, &captured));
  if (!captured) {
    TRY(cudaStreamSynchronize(stream));
    return cudaFree(block);
  }
  if (!block) return cudaSuccess;
  Allocation *allocation = cudart_find_allocation(block);
  REQUIRE_VALID(allocation);
  return submit_and_drop(WORK_FREE, allocation, stream);
}

// ---- Pools ----

static cudaError_t get_pool(Pool **pool, int device, bool is_standard) {
  Context *context;
  REQUIRE_VALID(pool);
  TRY(cudart_context_at(device, &context));
  pthread_mutex_lock(&lock);
  devices[device].standard.context = context;
  *pool =
      is_standard || !devices[device].chosen ? &devices[device].standard : devices[device].chosen;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(Pool **pool, int device) {
  return get_pool(pool, device, true);
}
cudaError_t cudaDeviceGetMemPool(Pool **pool, int device) { return get_pool(pool, device, false); }

cudaError_t cudaDeviceSetMemPool(int device, Pool *pool) {
  REQUIRE_VALID(pool && pool->context->ordinal == device);
  pthread_mutex_lock(&lock);
  devices[device].chosen = pool;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(Pool **pool, const struct cudaMemPoolProps *properties) {
  Context *context;
  REQUIRE_VALID(pool && properties && properties->allocType);
  REQUIRE(properties->allocType == cudaMemAllocationTypePinned && !properties->handleTypes &&
              properties->location.type == cudaMemLocationTypeDevice,
          cudaErrorNotSupported);
  TRY(cudart_context_at(properties->location.id, &context));
  *pool = calloc(1, sizeof **pool);
  REQUIRE(*pool, cudaErrorMemoryAllocation);
  (*pool)->context = context;
  return cudaSuccess;
}

// Blocks may outlive their pool, whose counts then stay for them.
cudaError_t cudaMemPoolDestroy(Pool *pool) {
  REQUIRE_VALID(pool && pool != &devices[pool->context->ordinal].standard);
  pthread_mutex_lock(&lock);
  Pool **chosen = &devices[pool->context->ordinal].chosen;
  if (*chosen == pool) *chosen = NULL;
  if (!pool->used) free(pool);
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

// No device can reach another's memory.
cudaError_t cudaMemPoolSetAccess(Pool *pool, const struct cudaMemAccessDesc *list, size_t count) {
  REQUIRE_VALID(pool && (list || !count));
  for (size_t i = 0; i < count; i++)
    REQUIRE(!list[i].flags || list[i].location.id == pool->context->ordinal,
            cudaErrorInvalidDevice);
  return cudaSuccess;
}

static cudaError_t access_attribute(Pool *pool, enum cudaMemPoolAttr attribute, void *value,
                                    bool sets) {
  bool is_current =
      attribute == cudaMemPoolAttrReservedMemCurrent || attribute == cudaMemPoolAttrUsedMemCurrent;
  REQUIRE_VALID(pool && value && attribute > 0 && attribute <= cudaMemPoolAttrUsedMemHigh &&
                !(sets && is_current));
  uint64_t *number = attribute == cudaMemPoolAttrReleaseThreshold ? &pool->release_threshold
                     : is_current                                 ? &pool->used
                                                                  : &pool->most_used;
  pthread_mutex_lock(&lock);
  if (attribute >= cudaMemPoolAttrReleaseThreshold)
    memcpy(sets ? number : value, sets ? value : number, sizeof *number);
  else if (sets)
    pool->forbids_reuse[attribute] = !*(int *)value;
  else
    *(int *)value = !pool->forbids_reuse[attribute];
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(Pool *pool, enum cudaMemPoolAttr attribute, void *value) {
  return access_attribute(pool, attribute, value, true);
}
cudaError_t cudaMemPoolGetAttribute(Pool *pool, enum cudaMemPoolAttr attribute, void *value) {
  return access_attribute(pool, attribute, value, false);
}

cudaError_t cudaMemPoolTrimTo(Pool *pool, size_t kept) {
  (void)kept;
  REQUIRE_VALID(pool);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value) {
  Context *context;
  TRY(cudart_context_at(device, &context));
  REQUIRE_VALID(attribute <= cudaGraphMemAttrReservedMemHigh);
  bool is_high =
      attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
  return cudaMemPoolGetAttribute(
      &devices[device].graphs, is_high ? cudaMemPoolAttrUsedMemHigh : cudaMemPoolAttrUsedMemCurrent,
      value);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  Context *context;
  return cudart_report(cudart_context_at(device, &context));
}
