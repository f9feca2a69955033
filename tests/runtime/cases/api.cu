// The runtime calls that tests/programs/api leaves out.
#include <cstring>
#include <thread>
#include <vector>

#include "../../programs/check.h"

__device__ int counter = 5;
__global__ void add(int *data, int amount) { data[threadIdx.x] += amount; }
__global__ void bump() {
  if (__nv_atomic_load_n(&counter, __NV_ATOMIC_RELAXED))
    __nv_atomic_fetch_add(&counter, 1, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
}
__global__ void crash(int *nowhere) { *nowhere = 1; }

static void arrays_and_boxes() {
  const int w = 5, h = 4, d = 3;
  std::vector<short> box(w * h * d), back(2 * 2 * 2);
  for (int i = 0; i < w * h * d; i++) box[i] = i;
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
  CHECK(format.x == 16 && format.y == 0 && format.f == cudaChannelFormatKindSigned);
  CHECK(cudaCreateChannelDesc<float4>().f == cudaChannelFormatKindFloat);
  CUDA_OK(cudaMalloc3DArray(&array, &format, make_cudaExtent(w, h, d)));
  cudaMemcpy3DParms in = {}, out = {};
  in.srcPtr = make_cudaPitchedPtr(box.data(), w * sizeof(short), w, h);
  in.dstArray = out.srcArray = array;
  in.extent = make_cudaExtent(w, h, d);
  in.kind = cudaMemcpyHostToDevice;
  CUDA_OK(cudaMemcpy3D(&in));
  out.srcPos = make_cudaPos(3, 1, 1);
  out.dstPtr = make_cudaPitchedPtr(back.data(), 2 * sizeof(short), 2, 2);
  out.extent = make_cudaExtent(2, 2, 2);
  out.kind = cudaMemcpyDeviceToHost;
  CUDA_OK(cudaMemcpy3D(&out));
  for (int i = 0; i < 8; i++) CHECK_EQ(i, back[i], ((1 + i / 4) * h + 1 + i / 2 % 2) * w + 3 + i % 2);
  out.srcPos.x = 4;
  CHECK_EQ(0, cudaMemcpy3D(&out), cudaErrorInvalidValue);
  cudaGetLastError();
  CUDA_OK(cudaFreeArray(array));
}

static void graphs() {
  Buffer<int> data(4);
  cudaStream_t stream, side;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CUDA_OK(cudaStreamCreate(&stream));
  CUDA_OK(cudaStreamCreate(&side));
  CUDA_OK(cudaEventCreate(&fork));
  CUDA_OK(cudaEventCreate(&join));
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_OK(cudaEventRecord(fork, stream));
  CUDA_OK(cudaStreamWaitEvent(side, fork));
  for (int amount : {1, 10}) add<<<1, 4, 0, side>>>(data.dev, amount);
  CUDA_OK(cudaEventRecord(join, side));
  CUDA_OK(cudaStreamWaitEvent(stream, join));
  CUDA_OK(cudaStreamEndCapture(stream, &graph));
  data.download();
  CHECK_EQ(0, data[0], kPoison);
  CUDA_OK(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  CUDA_OK(cudaGraphDestroy(graph));
  for (int i = 0; i < 3; i++) CUDA_OK(cudaGraphLaunch(executable, stream));
  CUDA_OK(cudaStreamSynchronize(stream));
  CUDA_OK(cudaGraphExecDestroy(executable));
  data.download();
  CHECK_EQ(0, data[3], kPoison + 33);

  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_EQ(0, cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  CHECK_EQ(0, cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  cudaGetLastError();

  cudaGraphNode_t filled, added;
  int amount = 2;
  void *arguments[] = {&data.dev, &amount};
  cudaMemsetParams fill = {data.dev, 0, 0x01020304, 4, 4, 1};
  cudaKernelNodeParams launch = {(void *)add, 1, 3, 0, arguments, nullptr};
  CUDA_OK(cudaGraphCreate(&graph, 0));
  CUDA_OK(cudaGraphAddMemsetNode(&filled, graph, nullptr, 0, &fill));
  CUDA_OK(cudaGraphAddKernelNode(&added, graph, &filled, 1, &launch));
  CUDA_OK(cudaGraphInstantiate(&executable, graph));
  amount = 7;
  CUDA_OK(cudaGraphExecKernelNodeSetParams(executable, added, &launch));
  CUDA_OK(cudaGraphLaunch(executable, 0));
  data.download();
  CHECK(data[2] == 0x0102030b && data[3] == 0x01020304);
}

static int read_counter() {
  int value = 0;
  CUDA_OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  return value;
}

static void threads() {
  std::vector<std::thread> workers;
  for (int i = 0; i < 4; i++)
    workers.emplace_back([] {
      for (int n = 0; n < 20; n++) {
        Buffer<int> own(8);
        bump<<<2, 8, 0, cudaStreamPerThread>>>();
      }
      CUDA_OK(cudaStreamSynchronize(cudaStreamPerThread));
      CHECK_EQ(0, cudaSetDevice(-1), cudaErrorInvalidDevice); // and stays this thread's
    });
  for (std::thread &worker : workers) worker.join();
  CUDA_OK(cudaGetLastError());
  CHECK_EQ(0, read_counter(), 5 + 4 * 20 * 16);
}

static void refusals() {
  int *device, host[8];
  CUDA_OK(cudaMalloc(&device, 16));
  CHECK_EQ(0, cudaMemcpy(device + 2, host, 12, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  CHECK_EQ(0, cudaMemcpy(host, host + 4, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  CHECK_EQ(0, cudaFree(device + 1), cudaErrorInvalidValue);
  CHECK_EQ(0, cudaMemcpyToSymbol(host, host, 4), cudaErrorInvalidSymbol);
  CHECK_EQ(0, cudaLaunchKernel((void *)threads, 1, 1, nullptr, 0, 0), cudaErrorInvalidDeviceFunction);
  CUDA_OK(cudaFree(device));
  CHECK_EQ(0, cudaFree(device), cudaErrorInvalidValue);
  cudaGetLastError();
}

static void sticky_fault() {
  void *block;
  crash<<<1, 1>>>(nullptr);
  CUDA_OK(cudaGetLastError());
  CHECK_EQ(0, cudaThreadSynchronize(), cudaErrorIllegalAddress);
  for (int i = 0; i < 2; i++) CHECK_EQ(i, cudaGetLastError(), cudaErrorIllegalAddress);
  CHECK_EQ(0, cudaMalloc(&block, 4), cudaErrorIllegalAddress);
  CUDA_OK(cudaDeviceReset());
  bump<<<1, 1>>>();
  CHECK_EQ(0, read_counter(), 6);
}

int main() {
  cudaDeviceProp properties;
  CUDA_OK(cudaGetDeviceProperties(&properties, 0));
  CHECK(properties.clockRate > 0 && properties.totalGlobalMem > 0);
  arrays_and_boxes();
  graphs();
  threads();
  refusals();
  sticky_fault();
  return pass();
}
