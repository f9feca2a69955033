// Texture and surface objects, with values worked out from the programming guide's formulas.
#include <initializer_list>
#include <nvml.h>
#include <nvtx3/nvToolsExt.h>

#include "../../programs/check.h"

struct Objects {
  cudaTextureObject_t bytes, scaled, clamped, filtered, wrapped, mirrored, bordered, volume;
  cudaSurfaceObject_t surface;
};

__global__ void paint(cudaSurfaceObject_t surface) {
  int x = threadIdx.x, y = threadIdx.y;
  surf2Dwrite(float(10 * y + x), surface, x * sizeof(float), y, cudaBoundaryModeZero);
}

__global__ void look(Objects o, float *out) {
  char2 pair;
  tex1Dfetch(&pair, o.bytes, 1);
  *out++ = pair.x * 100 + pair.y;
  *out++ = tex1Dfetch<char2>(o.bytes, 2).x;
  *out++ = tex1Dfetch<float2>(o.scaled, 0).x + 4 * tex1Dfetch<float2>(o.scaled, 0).y;
  *out++ = tex2D<float>(o.clamped, 2.9f, 1);
  *out++ = tex2D<float>(o.clamped, -7, 99);
  *out++ = tex2D<float>(o.filtered, 1.75f, 1);
  *out++ = tex2D<float>(o.wrapped, 1.3f, -0.1f);
  *out++ = tex2D<float>(o.mirrored, 1.3f, -0.1f);
  *out++ = tex2D<float>(o.bordered, 4, 0.5f);
  *out++ = tex3D<float>(o.volume, 1, 1, 1.25f);
  *out++ = tex2DLayered<float>(o.volume, 1.5f, 0.5f, 9);
  *out++ = surf2Dread<float>(o.surface, 400, 1, cudaBoundaryModeClamp);
  *out++ = surf2Dread<float>(o.surface, 400, 1, cudaBoundaryModeZero);
}

texture<char2, 1, cudaReadModeNormalizedFloat> bytes, unused;
static texture<float, cudaTextureType2D> image;
surface<void, 2> canvas;

__device__ float corner(texture<float, 2> from) { return tex2D(from, 1.0f, 1.0f); }

__global__ void look_by_reference(float *out) {
  out[0] = tex1Dfetch(bytes, 0).y;
  out[1] = corner(image);
  out[2] = surf2Dread<float>(canvas, 4, 2);
}

__global__ void look_around(cudaTextureObject_t cube, cudaTextureObject_t plane, float *out) {
  for (float major : {1.0f, -1.0f}) {
    *out++ = texCubemap<float>(cube, major, 0.5f, 0.5f);
    *out++ = texCubemap<float>(cube, 0.5f, major, 0.5f);
    *out++ = texCubemap<float>(cube, 0.5f, 0.5f, major);
  }
  float4 four = tex2Dgather<float4>(plane, 2, 1);
  *out++ = four.x, *out++ = four.y, *out++ = four.z, *out++ = four.w;
}

static cudaTextureObject_t make(cudaResourceDesc resource, cudaTextureAddressMode mode,
                                cudaTextureFilterMode filter = cudaFilterModePoint,
                                cudaTextureReadMode read = cudaReadModeElementType) {
  cudaTextureDesc sampling = {{mode, mode, mode}, filter, read};
  sampling.normalizedCoords = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
  sampling.borderColor[0] = 100;
  cudaTextureObject_t object;
  CUDA_OK(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
  return object;
}

int main() {
  nvmlDevice_t device;
  char bus[32];
  unsigned megahertz = 0;
  nvtxRangePush("all");
  CUDA_OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  CHECK(!nvmlInit() && !nvmlDeviceGetHandleByPciBusId(bus, &device));
  CHECK(!nvmlDeviceGetClockInfo(device, NVML_CLOCK_MEM, &megahertz) && megahertz);

  Buffer<char2> pairs(2);
  pairs[0] = make_char2(127, -128), pairs[1] = make_char2(-3, 4);
  pairs.upload();
  cudaResourceDesc line = {cudaResourceTypeLinear}, plane = {}, box = {};
  line.res.linear = {pairs.dev, cudaCreateChannelDesc<char2>(), pairs.bytes()};
  cudaChannelFormatDesc real = cudaCreateChannelDesc<float>();
  CUDA_OK(cudaMallocArray(&plane.res.array.array, &real, 4, 3, cudaArraySurfaceLoadStore));
  CUDA_OK(cudaMalloc3DArray(&box.res.array.array, &real, make_cudaExtent(2, 2, 2)));
  float corners[8] = {0, 1, 2, 3, 40, 41, 42, 43};
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(corners, 8, 2, 2);
  copy.dstArray = box.res.array.array;
  copy.extent = make_cudaExtent(2, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  CUDA_OK(cudaMemcpy3D(&copy));

  Objects o = {make(line, cudaAddressModeClamp),
               make(line, cudaAddressModeClamp, cudaFilterModePoint, cudaReadModeNormalizedFloat),
               make(plane, cudaAddressModeClamp),
               make(plane, cudaAddressModeClamp, cudaFilterModeLinear),
               make(plane, cudaAddressModeWrap),
               make(plane, cudaAddressModeMirror),
               make(plane, cudaAddressModeBorder, cudaFilterModeLinear),
               make(box, cudaAddressModeClamp, cudaFilterModeLinear)};
  CUDA_OK(cudaCreateSurfaceObject(&o.surface, &plane));
  const float want[] = {-296, 0, -3, 12, 20, 6.25f, 21, 2, 51.5f, 31.5f, 41, 13, 0};
  Buffer<float> out(sizeof want / sizeof *want);
  paint<<<1, dim3(6, 6)>>>(o.surface);
  look<<<1, 1>>>(o, out.dev);
  out.download();
  for (int i = 0; i < out.size; i++) CHECK_EQ(i, out[i], want[i]);

  // A reference's settings count as they are at the launch.
  CUDA_OK(cudaBindTexture(nullptr, bytes, pairs.dev));
  CUDA_OK(cudaBindTexture(nullptr, unused, pairs.dev, pairs.bytes()));
  CUDA_OK(cudaBindTextureToArray(image, plane.res.array.array));
  CUDA_OK(cudaBindSurfaceToArray(canvas, plane.res.array.array));
  for (cudaTextureFilterMode filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    image.filterMode = filter;
    look_by_reference<<<1, 1>>>(out.dev);
    out.download();
    CHECK(out[0] == -1 && out[1] == (filter == cudaFilterModePoint ? 11 : 5.5f) && out[2] == 21);
  }
  CUDA_OK(cudaUnbindTexture(image));

  float faces[24];
  for (int i = 0; i < 24; i++) faces[i] = i;
  CUDA_OK(cudaMalloc3DArray(&copy.dstArray, &real, make_cudaExtent(2, 2, 6), cudaArrayCubemap));
  copy.srcPtr.ptr = faces;
  copy.extent.depth = 6;
  CUDA_OK(cudaMemcpy3D(&copy));
  box.res.array.array = copy.dstArray;
  look_around<<<1, 1>>>(make(box, cudaAddressModeClamp), o.clamped, out.dev);
  out.download();
  const float around[] = {0, 11, 17, 5, 13, 20, 11, 12, 2, 1};
  for (int i = 0; i < 10; i++) CHECK_EQ(i, out[i], around[i]);
  CUDA_OK(cudaGetTextureObjectResourceDesc(&box, o.bytes));
  CHECK(box.res.linear.devPtr == pairs.dev);
  CUDA_OK(cudaDestroyTextureObject(o.bytes));
  nvtxRangePop();
  return pass();
}
