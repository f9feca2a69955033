// NVTX's markers and ranges. They speak only to a profiler, and here none is listening.
#pragma once
#include <stdint.h>

#include "../driver_types.h"

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };

typedef uint64_t nvtxRangeId_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
  } message;
} nvtxEventAttributes_t;

#define __HEDDLE_UNUSED __attribute__((unused))
#define __HEDDLE_NVTX(suffix, T)                                                                   \
  static __inline__ void nvtxMark##suffix(const T *event __HEDDLE_UNUSED) {}                       \
  static __inline__ int nvtxRangePush##suffix(const T *event __HEDDLE_UNUSED) {                    \
    return NVTX_NO_PUSH_POP_TRACKING;                                                              \
  }                                                                                                \
  static __inline__ nvtxRangeId_t nvtxRangeStart##suffix(const T *event __HEDDLE_UNUSED) {         \
    return 0;                                                                                      \
  }
#define __HEDDLE_NVTX_NAME(name, T)                                                                \
  static __inline__ void name(T object __HEDDLE_UNUSED, const char *text __HEDDLE_UNUSED) {}

__HEDDLE_NVTX(A, char)
__HEDDLE_NVTX(Ex, nvtxEventAttributes_t)
__HEDDLE_NVTX_NAME(nvtxNameCategoryA, uint32_t)
__HEDDLE_NVTX_NAME(nvtxNameOsThreadA, uint32_t)
__HEDDLE_NVTX_NAME(nvtxNameCudaDeviceA, int)
__HEDDLE_NVTX_NAME(nvtxNameCudaStreamA, cudaStream_t)
__HEDDLE_NVTX_NAME(nvtxNameCudaEventA, cudaEvent_t)
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range __HEDDLE_UNUSED) {}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
