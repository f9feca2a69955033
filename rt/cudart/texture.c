// Texture and surface objects: a description in device memory, for heddle/textures.h to read.
#include "base/bits.h"
#include "rt/cudart/runtime.h"

typedef struct __heddle_texture Texture;

// What an object points to. Device code reads only the first member.
typedef struct Object {
  Texture texture;
  struct cudaResourceDesc resource;
  struct cudaTextureDesc sampling;
} Object;

static cudaError_t describe_memory(Texture *texture, const struct cudaResourceDesc *resource) {
  struct cudaArray view = {0};
  switch (resource->resType) {
  case cudaResourceTypeArray:
    REQUIRE(resource->res.array.array, cudaErrorInvalidResourceHandle);
    view = *resource->res.array.array;
    break;
  case cudaResourceTypeLinear:
    view.format = resource->res.linear.desc;
    view.memory =
        (struct cudaPitchedPtr){resource->res.linear.devPtr, resource->res.linear.sizeInBytes};
    break;
  case cudaResourceTypePitch2D:
    view.format = resource->res.pitch2D.desc;
    view.memory =
        (struct cudaPitchedPtr){resource->res.pitch2D.devPtr, resource->res.pitch2D.pitchInBytes};
    view.extent = (struct cudaExtent){resource->res.pitch2D.width, resource->res.pitch2D.height};
    break;
  default: return cudaErrorNotSupported;
  }
  struct cudaChannelFormatDesc format = view.format;
  int bits = format.x, count = 1 + !!format.y + !!format.z + !!format.w;
  REQUIRE((bits == 32 || bits == 16 || (bits == 8 && format.f != cudaChannelFormatKindFloat)) &&
              bits * count == bits + format.y + format.z + format.w && count != 3 &&
              format.f < cudaChannelFormatKindNone,
          cudaErrorInvalidChannelDescriptor);
  size_t element = (size_t)bits / 8 * count, height = MAX_OF(view.extent.height, 1);
  size_t width = view.extent.width ? view.extent.width : view.memory.pitch / element;
  REQUIRE_VALID(view.memory.ptr && width <= INT32_MAX / 2 && height <= INT32_MAX / 2 &&
                width * element <= view.memory.pitch);
  *texture = (Texture){view.memory.ptr,
                       {element, view.memory.pitch, view.memory.pitch * height},
                       {(int)width, (int)height, (int)MAX_OF(view.extent.depth, 1)},
                       .kind = format.f,
                       .channel_count = count,
                       .channel_size = bits / 8};
  return cudaSuccess;
}

static cudaError_t upload(unsigned long long *object, const Object *contents) {
  void *block = NULL;
  TRY(cudaMalloc(&block, sizeof *contents));
  cudaError_t error = cudaMemcpy(block, contents, sizeof *contents, cudaMemcpyHostToDevice);
  if (!error) error = cudaStreamSynchronize(NULL); // any stream may use it next
  if (error) cudaFree(block);
  *object = error ? 0 : (uintptr_t)block;
  return error;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view) {
  Texture texture;
  REQUIRE_VALID(object && resource && sampling);
  REQUIRE(!view && !sampling->sRGB, cudaErrorNotSupported);
  TRY(describe_memory(&texture, resource));
  bool is_real = texture.kind == cudaChannelFormatKindFloat;
  bool is_sampled = resource->resType != cudaResourceTypeLinear;
  texture.scales_values = sampling->readMode == cudaReadModeNormalizedFloat && !is_real;
  bool is_cube = resource->resType == cudaResourceTypeArray &&
                 resource->res.array.array->flags & cudaArrayCubemap;
  texture.scales_coordinates = is_sampled && (sampling->normalizedCoords || is_cube);
  texture.is_linear = is_sampled && sampling->filterMode == cudaFilterModeLinear;
  REQUIRE(!is_cube || !texture.is_linear || !sampling->seamlessCubemap, cudaErrorNotSupported);
  REQUIRE(!texture.scales_values || texture.channel_size < 4, cudaErrorInvalidNormSetting);
  REQUIRE(!texture.is_linear || is_real || texture.scales_values, cudaErrorInvalidFilterSetting);
  for (int i = 0; i < 3; i++) {
    enum cudaTextureAddressMode mode = sampling->addressMode[i];
    bool repeats = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
    texture.address_mode[i] = repeats && !texture.scales_coordinates ? cudaAddressModeClamp : mode;
  }
  memcpy(texture.border, sampling->borderColor, sizeof texture.border);
  return upload(object, &(Object){texture, *resource, *sampling});
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                    const struct cudaResourceDesc *resource) {
  Texture surface;
  REQUIRE_VALID(object && resource && resource->resType == cudaResourceTypeArray);
  TRY(describe_memory(&surface, resource));
  return upload(object, &(Object){surface, *resource});
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return cudaFree((void *)object);
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return cudaFree((void *)object);
}

#define DOWNLOAD(to, object, member)                                                               \
  cudaMemcpy(to, (char *)(object) + offsetof(Object, member), sizeof *(to), cudaMemcpyDeviceToHost)

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t object) {
  return DOWNLOAD(resource, object, resource);
}
cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampling,
                                            cudaTextureObject_t object) {
  return DOWNLOAD(sampling, object, sampling);
}
cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t object) {
  return DOWNLOAD(resource, object, resource);
}
