// Texture and surface references, which CUDA 12 removed. One is a __constant__ variable that holds
// an object. Programs may have a `texture` of their own, so src/host/references.c qualifies the
// name only where it means this one.
#pragma once
#include "../texture_types.h"

namespace __heddle_references {

template <class T, int Shape = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct texture : textureReference {
#ifndef __CUDA_ARCH__
  texture(int isNormalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
          cudaTextureAddressMode address = cudaAddressModeClamp) {
    textureReference settings = {
        isNormalized, filter, {address, address, address}, cudaCreateChannelDesc<T>(), 0, Mode, 0};
    textureReference::operator=(settings);
  }
#endif
};

template <class T, int Shape = cudaSurfaceType1D> struct surface : surfaceReference {
  __host__ __device__ operator cudaSurfaceObject_t() const { return __object; }
};

} // namespace __heddle_references

#ifndef __CUDA_ARCH__
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *block, const cudaChannelFormatDesc &format,
                                   size_t size = UINT_MAX) {
  return cudaBindTexture(offset, &reference, block, &format, size);
}
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *block, size_t size = UINT_MAX) {
  return cudaBindTexture(offset, reference, block, reference.channelDesc, size);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *block, const cudaChannelFormatDesc &format,
                                     size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, block, &format, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *block, size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, reference, block, reference.channelDesc, width, height, pitch);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &reference, cudaArray_const_t array,
                                          const cudaChannelFormatDesc & = cudaChannelFormatDesc()) {
  return cudaBindTextureToArray(&reference, array, 0);
}
inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &reference, cudaArray_const_t array,
                                          const cudaChannelFormatDesc & = cudaChannelFormatDesc()) {
  return cudaBindSurfaceToArray(&reference, array, 0);
}
inline cudaError_t cudaUnbindTexture(const textureReference &reference) {
  return cudaUnbindTexture(&reference);
}
#endif
