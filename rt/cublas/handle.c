// Handles and transfers, NVIDIA's library, and compiling a kernel when it is first launched.
#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "heddle.h"
#include "rt/cublas/blas.h"
#include "rt/cudart/unit.h"

// ---- Kernels ----

// A kernel is registered as a unit of its own, and lives as long as the process.
typedef struct Kernel Kernel;
struct Kernel {
  char instance[128];
  const char *architecture;
  uint32_t signature[3]; // a UnitSignature of one parameter
  Kernel *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Kernel *kernels;

static HeddleResult *compile(const char *instance, const char *architecture) {
  static const char source[] = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"
                               "#include <heddle/blas_kernels.h>\n"
                               "using namespace __heddle_blas_kernels;\n";
  HeddleResult *result = heddle_compile(&(HeddleJob){
      .size = sizeof(HeddleJob),
      .target = architecture,
      .sources = &(HeddleFile){"cublas.cu", source, sizeof source - 1},
      .source_count = 1,
      .expressions = &instance,
      .expression_count = 1,
  });
  if (heddle_status(result) == HEDDLE_OK) return result;
  fputs(heddle_log(result), stderr);
  heddle_free(result);
  return NULL;
}

static Kernel *add_kernel(const char *instance, const char *architecture) {
  HeddleResult *result = compile(instance, architecture);
  if (!result) return NULL;
  size_t size;
  const void *image = heddle_output(result, &size);
  Kernel *kernel = malloc(sizeof *kernel);
  UnitImages *images = malloc(sizeof *images + sizeof(UnitImage));
  Unit *unit = malloc(sizeof *unit + sizeof(UnitSymbol));
  char *data = malloc(size + 1), *name = strdup(heddle_lowered_name(result, 0));
  if (kernel && images && unit && data && name) {
    *kernel = (Kernel){"", architecture, {1, sizeof(__heddle_blas), UNIT_SIGNATURE_END}, kernels};
    snprintf(kernel->instance, sizeof kernel->instance, "%s", instance);
    images->count = 1;
    images->list[0] = (UnitImage){architecture, architecture, memcpy(data, image, size + 1), size};
    *unit = (Unit){UNIT_VERSION, 1, images};
    unit->symbols[0] = (UnitSymbol){kernel, name, (const UnitSignature *)kernel->signature};
    __heddle_register(unit);
    kernels = kernel;
  } else {
    free(kernel), free(images), free(unit), free(data), free(name);
    kernel = NULL;
  }
  heddle_free(result);
  return kernel;
}

cublasStatus_t blas_launch(cublasHandle_t handle, const __heddle_blas *call, unsigned blocks,
                           unsigned batches, const char *pattern, ...) {
  char instance[sizeof kernels->instance];
  va_list args;
  va_start(args, pattern);
  vsnprintf(instance, sizeof instance, pattern, args);
  va_end(args);
  const char *architecture = __heddle_architecture(&(int){0});
  REQUIRE(architecture, NOT_INITIALIZED);
  pthread_mutex_lock(&lock);
  Kernel *kernel = kernels;
  while (kernel &&
         (kernel->architecture != architecture || strcmp(kernel->instance, instance) != 0))
    kernel = kernel->next;
  if (!kernel) kernel = add_kernel(instance, architecture);
  pthread_mutex_unlock(&lock);
  REQUIRE(kernel, INTERNAL_ERROR);
  REQUIRE(!cudaLaunchKernel(kernel, (dim3){blocks, batches, 1}, (dim3){__HEDDLE_BLAS_THREADS, 1, 1},
                            (void *[]){(void *)call}, 0, handle->stream),
          EXECUTION_FAILED);
  return CUBLAS_STATUS_SUCCESS;
}

// ---- Handles ----

static void *vendor;

static void load_vendor(void) {
  vendor = dlopen("libcublas.so.13", RTLD_NOW | RTLD_LOCAL);
  if (!vendor) vendor = dlopen("libcublas.so.12", RTLD_NOW | RTLD_LOCAL);
}

void *blas_vendor_function(const char *name) { return vendor ? dlsym(vendor, name) : NULL; }

cublasStatus_t cublasCreate(cublasHandle_t *made) {
  static pthread_once_t loaded = PTHREAD_ONCE_INIT;
  int is_simulated;
  const char *architecture = __heddle_architecture(&is_simulated);
  REQUIRE(made, INVALID_VALUE);
  REQUIRE(architecture, NOT_INITIALIZED);
  cublasHandle_t handle = *made = calloc(1, sizeof *handle);
  REQUIRE(handle, ALLOC_FAILED);
  if (!is_simulated && strncmp(architecture, "sm_", 3) == 0) {
    pthread_once(&loaded, load_vendor);
    __typeof__(cublasCreate) *create = blas_vendor_function("cublasCreate_v2");
    if (create && create(&handle->vendor) == CUBLAS_STATUS_SUCCESS) return CUBLAS_STATUS_SUCCESS;
    handle->vendor = NULL;
  }
  if (!cudaMalloc((void **)&handle->partials, (BLAS_MAX_PARTIALS + 1) * sizeof *handle->partials))
    return CUBLAS_STATUS_SUCCESS;
  free(handle);
  return CUBLAS_STATUS_ALLOC_FAILED;
}

static cublasStatus_t release(cublasHandle_t handle) {
  FORWARD(Destroy, _v2)
  cudaFree(handle->partials);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  cublasStatus_t status = release(handle);
  free(handle);
  return status;
}

#define SETTING(Name, version, T, member)                                                          \
  cublasStatus_t cublasSet##Name(cublasHandle_t handle, T value) {                                 \
    FORWARD(Set##Name, version, value)                                                             \
    handle->member = value;                                                                        \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }                                                                                                \
  cublasStatus_t cublasGet##Name(cublasHandle_t handle, T *value) {                                \
    FORWARD(Get##Name, version, value)                                                             \
    REQUIRE(value, INVALID_VALUE);                                                                 \
    *value = handle->member;                                                                       \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }

SETTING(Stream, _v2, cudaStream_t, stream)
SETTING(PointerMode, _v2, cublasPointerMode_t, pointer_mode)
SETTING(MathMode, , cublasMath_t, math_mode)
SETTING(AtomicsMode, , cublasAtomicsMode_t, atomics_mode)

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t size) {
  FORWARD(SetWorkspace, _v2, workspace, size)
  return CUBLAS_STATUS_SUCCESS; // our kernels need none
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
  FORWARD(GetVersion, _v2, version)
  REQUIRE(version, INVALID_VALUE);
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusName(cublasStatus_t status) {
#define NAME(name) [CUBLAS_STATUS_##name] = "CUBLAS_STATUS_" #name
  static const char *const names[] = {
      NAME(SUCCESS),       NAME(NOT_INITIALIZED), NAME(ALLOC_FAILED),     NAME(INVALID_VALUE),
      NAME(ARCH_MISMATCH), NAME(MAPPING_ERROR),   NAME(EXECUTION_FAILED), NAME(INTERNAL_ERROR),
      NAME(NOT_SUPPORTED), NAME(LICENSE_ERROR)};
  return status <= CUBLAS_STATUS_LICENSE_ERROR && names[status] ? names[status] : "<unknown>";
}

// ---- Transfers ----

// Waits if there is no stream.
static cublasStatus_t transfer(int m, int n, int size, const void *from, int from_ld, void *to,
                               int to_ld, const cudaStream_t *stream) {
  REQUIRE(m >= 0 && n >= 0 && size > 0 && from_ld > 0 && to_ld > 0, INVALID_VALUE);
  size_t to_pitch = (size_t)to_ld * size, from_pitch = (size_t)from_ld * size,
         width = (size_t)m * size;
  if (from_ld == m && to_ld == m) to_pitch = from_pitch = width *= n, n = 1;
  cudaError_t error =
      stream
          ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, n, cudaMemcpyDefault, *stream)
          : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, n, cudaMemcpyDefault);
  return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define TRANSFERS(Verb, Async, on, ...)                                                            \
  cublasStatus_t cublas##Verb##Matrix##Async(int m, int n, int size, const void *from,             \
                                             int from_ld, void *to, int to_ld, ##__VA_ARGS__) {    \
    return transfer(m, n, size, from, from_ld, to, to_ld, on);                                     \
  }                                                                                                \
  cublasStatus_t cublas##Verb##Vector##Async(int n, int size, const void *from, int from_step,     \
                                             void *to, int to_step, ##__VA_ARGS__) {               \
    return transfer(1, n, size, from, from_step, to, to_step, on);                                 \
  }

TRANSFERS(Set, , NULL)
TRANSFERS(Get, , NULL)
TRANSFERS(Set, Async, &stream, cudaStream_t stream)
TRANSFERS(Get, Async, &stream, cudaStream_t stream)
