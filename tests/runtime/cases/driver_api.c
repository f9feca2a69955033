// Loads the image named on the command line, and runs its kernel through the driver API.
#include <cuda.h>
#include <stdio.h>
#include <string.h>

#define OK(call)                                                                                   \
  if ((call) != CUDA_SUCCESS) return printf("FAIL: %s\n", #call)

int main(int count, char **words) {
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr data, offset;
  const char *name;
  int values[5], scale = 3, seven = 7;
  OK(cuInit(count - 2));
  OK(cuDeviceGet(&device, 0));
  OK(cuCtxCreate(&context, NULL, 0, device));
  OK(cuModuleLoad(&module, words[1]));
  OK(cuGetErrorName(cuModuleGetFunction(&kernel, module, "absent"), &name));
  OK(cuModuleGetFunction(&kernel, module, "affine"));
  OK(cuModuleGetGlobal(&offset, NULL, module, "offset"));
  OK(cuMemcpyHtoD(offset, &seven, sizeof seven));
  OK(cuMemAlloc(&data, sizeof values));
  OK(cuMemsetD32(data, 1000, 5));
  OK(cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, NULL, (void *[]){&data, &scale}, NULL));
  OK(cuMemcpyDtoH(values, data, sizeof values));
  OK(cuModuleUnload(module));
  OK(cuCtxDestroy(context));
  printf("%s %d %d\n", name, values[3], values[4]);
  return 0;
}
