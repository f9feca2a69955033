// Texture and surface references. Binding one makes an object, and stores it in the device's copy
// of the reference.
#include "base/bits.h"
#include "rt/cudart/runtime.h"

typedef struct textureReference Reference;

typedef struct Binding Binding;
struct Binding {
  const void *reference;
  Context *context;
  bool is_surface;
  struct cudaResourceDesc resource;
  Reference settings; // that the object was made with
  unsigned long long object;
  Binding *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Binding *_Atomic bindings;

static cudaError_t make_object(Binding *binding) {
  if (binding->is_surface) return cudaCreateSurfaceObject(&binding->object, &binding->resource);
  const Reference *settings = memcpy(&binding->settings, binding->reference, sizeof *settings);
  struct cudaTextureDesc sampling = {.filterMode = settings->filterMode,
                                     .readMode = settings->__read_mode,
                                     .sRGB = settings->sRGB,
                                     .normalizedCoords = settings->normalized};
  memcpy(sampling.addressMode, settings->addressMode, sizeof sampling.addressMode);
  return cudaCreateTextureObject(&binding->object, &binding->resource, &sampling, NULL);
}

static cudaError_t apply(Binding *binding) {
  unsigned long long old = binding->object;
  size_t offset = binding->is_surface ? offsetof(struct surfaceReference, __object)
                                      : offsetof(Reference, __object);
  binding->object = 0;
  TRY(cudaDeviceSynchronize()); // kernels may be reading the old one
  TRY(cudaDestroyTextureObject(old));
  TRY(make_object(binding));
  TRY(cudaMemcpyToSymbol(binding->reference, &binding->object, sizeof binding->object, offset,
                         cudaMemcpyHostToDevice));
  return cudaStreamSynchronize(NULL);
}

static cudaError_t bind(const void *reference, bool is_surface, struct cudaResourceDesc resource) {
  ENTER(context);
  REQUIRE(reference, cudaErrorInvalidTexture);
  pthread_mutex_lock(&lock);
  Binding *binding = bindings;
  while (binding && (binding->reference != reference || binding->context != context))
    binding = binding->next;
  if (!binding && (binding = malloc(sizeof *binding))) {
    *binding = (Binding){reference, context, is_surface, .next = bindings};
    bindings = binding;
  }
  if (binding) binding->resource = resource;
  cudaError_t error = binding ? apply(binding) : cudaErrorMemoryAllocation;
  pthread_mutex_unlock(&lock);
  return cudart_report(error);
}

cudaError_t cudart_refresh_references(Context *context) {
  if (!bindings) return cudaSuccess;
  cudaError_t error = cudaSuccess;
  pthread_mutex_lock(&lock);
  for (Binding *binding = bindings; binding && !error; binding = binding->next)
    if (binding->context == context && binding->object && !binding->is_surface &&
        memcmp(&binding->settings, binding->reference, offsetof(Reference, __read_mode)) != 0)
      error = apply(binding);
  pthread_mutex_unlock(&lock);
  return error;
}

// The device's memory is gone already if `reference` is null, which stands for all.
static cudaError_t unbind(Context *context, const void *reference) {
  cudaError_t error = cudaSuccess;
  pthread_mutex_lock(&lock);
  for (Binding *binding = bindings; binding; binding = binding->next) {
    if (binding->context != context || (reference && binding->reference != reference)) continue;
    if (reference) error = cudaDestroyTextureObject(binding->object);
    binding->object = 0;
  }
  pthread_mutex_unlock(&lock);
  return error;
}

void cudart_forget_references(Context *context) { unbind(context, NULL); }

cudaError_t cudaUnbindTexture(const Reference *reference) {
  ENTER(context);
  REQUIRE(reference, cudaErrorInvalidTexture);
  return unbind(context, reference);
}

// Any address can be sampled, so there is never an offset.
cudaError_t cudaBindTexture(size_t *offset, const Reference *reference, const void *block,
                            const struct cudaChannelFormatDesc *format, size_t size) {
  ENTER(context);
  REQUIRE_VALID(format);
  if (offset) *offset = 0;
  MemoryRange range = context->device->ops->find_memory(context->device, block);
  if (range.size) size = MIN_OF(size, (size_t)((char *)range.base + range.size - (char *)block));
  return bind(reference, false,
              (struct cudaResourceDesc){cudaResourceTypeLinear,
                                        .res.linear = {(void *)block, *format, size}});
}

cudaError_t cudaBindTexture2D(size_t *offset, const Reference *reference, const void *block,
                              const struct cudaChannelFormatDesc *format, size_t width,
                              size_t height, size_t pitch) {
  REQUIRE_VALID(format);
  if (offset) *offset = 0;
  return bind(
      reference, false,
      (struct cudaResourceDesc){cudaResourceTypePitch2D,
                                .res.pitch2D = {(void *)block, *format, width, height, pitch}});
}

// An array has a format of its own.
cudaError_t cudaBindTextureToArray(const Reference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format) {
  (void)format;
  return bind(reference, false, (struct cudaResourceDesc){.res.array = {(cudaArray_t)array}});
}

cudaError_t cudaBindSurfaceToArray(const struct surfaceReference *reference,
                                   cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format) {
  (void)format;
  return bind(reference, true, (struct cudaResourceDesc){.res.array = {(cudaArray_t)array}});
}
