// The types of texture and surface objects.
#pragma once
#include "driver_types.h"

// Each is the device address of a __heddle_texture.
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

// clang-format off
enum cudaResourceType {
  cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear,
  cudaResourceTypePitch2D
};

enum cudaTextureAddressMode {
  cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder
};

enum cudaTextureFilterMode {
  cudaFilterModePoint, cudaFilterModeLinear
};

enum cudaTextureReadMode {
  cudaReadModeElementType, cudaReadModeNormalizedFloat
};

enum cudaSurfaceBoundaryMode {
  cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap
};
// clang-format on

struct cudaResourceDesc {
  enum cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      cudaMipmappedArray_t mipmap;
    } mipmap;
    struct {
      void *devPtr;
      struct cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void *devPtr;
      struct cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
    struct {
      int reserved[32];
    } reserved;
  } res;
  unsigned flags;
};

struct cudaResourceViewDesc; // views are not supported

struct cudaTextureDesc {
  enum cudaTextureAddressMode addressMode[3];
  enum cudaTextureFilterMode filterMode;
  enum cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  enum cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
};

// What the runtime writes and device code reads. Objects hold both, so members are only added.
struct __heddle_texture {
  char *data;
  size_t pitch[3]; // from one element, row and layer to the next
  int size[3];
  enum cudaTextureAddressMode address_mode[3];
  enum cudaChannelFormatKind kind;
  int channel_count, channel_size;
  int is_linear, scales_coordinates, scales_values;
  float border[4];
};
