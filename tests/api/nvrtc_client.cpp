// A program written for NVRTC and the driver API.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>

#define OK(call)                                                                                   \
  if (call) return std::printf("FAIL: %s\n", #call)

int main() {
  const char *source = "#include <step.h>\n"
                       "template <class T> __global__ void add(T *p) { *p += STEP * SCALE; }\n";
  const char *header = "#define STEP 7\n", *name = "step.h", *lowered;
  const char *options[] = {"--gpu-architecture=compute_80", "-D", "SCALE=6", "--std c++17",
                           "--extra-device-vectorization"};
  nvrtcProgram program;
  size_t size;
  OK(nvrtcCreateProgram(&program, source, "add.cu", 1, &header, &name));
  OK(nvrtcAddNameExpression(program, "add<long>"));
  OK(nvrtcCompileProgram(program, 1, options) != NVRTC_ERROR_COMPILATION);
  OK(nvrtcGetProgramLogSize(program, &size));
  std::string log(size, 0);
  OK(nvrtcGetProgramLog(program, &log[0]));
  OK(log.find("SCALE") == log.npos);
  OK(nvrtcCompileProgram(program, 5, options));
  OK(nvrtcGetLoweredName(program, "add<long>", &lowered));
  OK(nvrtcGetPTXSize(program, &size));
  std::string image(size, 0);
  OK(nvrtcGetPTX(program, &image[0]));

  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr cell;
  void *arguments[] = {&cell};
  OK(cuInit(0) || cuCtxCreate(&context, 0, 0) || cuModuleLoadData(&module, image.data()));
  OK(cuModuleGetFunction(&kernel, module, lowered));
  OK(cuMemAllocManaged(&cell, sizeof(long), CU_MEM_ATTACH_GLOBAL));
  *(long *)cell = 100;
  OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) || cuCtxSynchronize());
  std::printf("%s %ld\n", lowered, *(long *)cell);
  return nvrtcDestroyProgram(&program);
}
