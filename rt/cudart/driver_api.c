// The driver API, in terms of the runtime's, so that it works on every device.
#include <elf.h>
#include <stdio.h>

#include "base/bits.h"
#include "rt/cudart/runtime.h"
#include "rt/include/cuda.h"

struct CUmod_st {
  Context *context;
  DeviceModule *handle;
  CUfunction kernels;
  _Alignas(16) char image[];
};

struct CUfunc_st {
  Kernel kernel;
  CUfunction next;
  char name[];
};

// The results have the same values, but the driver's do not become the runtime's last error.
#define AS(...)                                                                                    \
  {                                                                                                \
    cudaError_t last = cudart_exchange_error(cudaSuccess), error = (__VA_ARGS__);                  \
    cudart_exchange_error(last);                                                                   \
    return (CUresult)error;                                                                        \
  }
#define POINTER(address) ((void *)(uintptr_t)(address))

// ---- Devices and contexts ----

static cudaError_t describe_error(CUresult error, const char **text, bool as_name) {
  // clang-format off
#define NAME(name) {CUDA_ERROR_##name, "CUDA_ERROR_" #name},
  static const struct { CUresult error; const char *name; } names[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS"}, NAME(INVALID_VALUE) NAME(OUT_OF_MEMORY) NAME(NOT_INITIALIZED)
    NAME(NO_DEVICE) NAME(INVALID_DEVICE) NAME(INVALID_IMAGE) NAME(INVALID_CONTEXT)
    NAME(NO_BINARY_FOR_GPU) NAME(UNSUPPORTED_LIMIT) NAME(INVALID_PTX) NAME(UNSUPPORTED_PTX_VERSION)
    NAME(FILE_NOT_FOUND) NAME(INVALID_HANDLE) NAME(ILLEGAL_STATE) NAME(NOT_FOUND) NAME(NOT_READY)
    NAME(ILLEGAL_ADDRESS) NAME(LAUNCH_OUT_OF_RESOURCES) NAME(LAUNCH_TIMEOUT) NAME(ASSERT)
    NAME(HARDWARE_STACK_ERROR) NAME(ILLEGAL_INSTRUCTION) NAME(MISALIGNED_ADDRESS)
    NAME(LAUNCH_FAILED) NAME(NOT_PERMITTED) NAME(NOT_SUPPORTED) NAME(UNKNOWN)
  };
  // clang-format on
  REQUIRE_VALID(text);
  *text = (as_name ? cudaGetErrorName : cudaGetErrorString)((cudaError_t)error);
  for (size_t i = 0; as_name && i < COUNT_OF(names); i++)
    if (names[i].error == error) *text = names[i].name;
  return cudaSuccess;
}

static cudaError_t get_device(CUdevice *device, int ordinal) {
  Context *context;
  REQUIRE_VALID(device);
  *device = ordinal;
  return cudart_context_at(ordinal, &context);
}

static cudaError_t get_name(char *name, int size, CUdevice device) {
  Context *context;
  REQUIRE_VALID(name && size > 0);
  TRY(cudart_context_at(device, &context));
  snprintf(name, size, "%s", context->device->name);
  return cudaSuccess;
}

static cudaError_t get_total_memory(size_t *size, CUdevice device) {
  struct cudaDeviceProp properties;
  REQUIRE_VALID(size);
  TRY(cudaGetDeviceProperties(&properties, device));
  *size = properties.totalGlobalMem;
  return cudaSuccess;
}

static cudaError_t get_capability(int *major, int *minor, CUdevice device) {
  TRY(cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device));
  return cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device);
}

static cudaError_t get_context(CUcontext *handle, CUdevice device) {
  Context *context;
  REQUIRE_VALID(handle);
  TRY(cudart_context_at(device, &context));
  *handle = (CUcontext)context;
  return cudaSuccess;
}

static cudaError_t set_context(CUcontext context) {
  cudart_leave();
  return context ? cudaSetDevice(((Context *)context)->ordinal) : cudaSuccess;
}

enum { MAX_PUSHED = 64 };
static _Thread_local CUcontext pushed[MAX_PUSHED];
static _Thread_local unsigned pushed_count;

static cudaError_t push_context(CUcontext context) {
  REQUIRE_VALID(context && pushed_count < MAX_PUSHED);
  pushed[pushed_count++] = (CUcontext)cudart_current();
  return set_context(context);
}

static cudaError_t pop_context(CUcontext *context) {
  REQUIRE(cudart_current(), cudaErrorDeviceUninitialized);
  if (context) *context = (CUcontext)cudart_current();
  return set_context(pushed_count ? pushed[--pushed_count] : NULL);
}

static cudaError_t create_context(CUcontext *context, CUdevice device) {
  TRY(get_context(context, device));
  return push_context(*context);
}

static cudaError_t reset_device(CUdevice device) {
  CUcontext current = (CUcontext)cudart_current();
  TRY(cudaSetDevice(device));
  TRY(cudaDeviceReset());
  return set_context(current);
}

// ---- Memory ----

static cudaError_t describe_pointer(unsigned count, const CUpointer_attribute *attributes,
                                    void **values, void *address) {
  ENTER(context);
  MemoryRange range = context->device->ops->find_memory(context->device, address);
  bool known = range.kind != MEMORY_UNKNOWN;
  for (unsigned i = 0; i < count; i++) {
    void **pointer = values[i];
    int *number = values[i];
    switch (attributes[i]) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: *pointer = known ? context : NULL; break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *number = MIN_OF(range.kind, MEMORY_DEVICE); break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *pointer = known ? address : NULL; break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      *pointer = range.kind == MEMORY_DEVICE ? 0 : address;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: *number = range.kind == MEMORY_MANAGED; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *number = context->ordinal; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *pointer = range.base; break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)values[i] = range.size; break;
    default: return cudaErrorNotSupported;
    }
  }
  return cudaSuccess;
}

static struct cudaPitchedPtr side_of(CUmemorytype type, const void *host, CUdeviceptr device,
                                     CUarray array, size_t pitch) {
  if (type == CU_MEMORYTYPE_ARRAY && array) return ((cudaArray_t)array)->memory;
  return (struct cudaPitchedPtr){type == CU_MEMORYTYPE_HOST ? (void *)host : POINTER(device),
                                 pitch};
}

static cudaError_t copy_plane(const CUDA_MEMCPY2D *plane, CUstream stream, bool wait) {
  REQUIRE_VALID(plane);
  struct cudaMemcpy3DParms copy = {
      .srcPos = {plane->srcXInBytes, plane->srcY},
      .srcPtr = side_of(plane->srcMemoryType, plane->srcHost, plane->srcDevice, plane->srcArray,
                        plane->srcPitch),
      .dstPos = {plane->dstXInBytes, plane->dstY},
      .dstPtr = side_of(plane->dstMemoryType, plane->dstHost, plane->dstDevice, plane->dstArray,
                        plane->dstPitch),
      .extent = {plane->WidthInBytes, plane->Height, 1},
      .kind = cudaMemcpyDefault};
  return wait ? cudaMemcpy3D(&copy) : cudaMemcpy3DAsync(&copy, stream);
}

// Fills one element a byte at a time, and then doubles what is filled.
static cudaError_t fill_elements(char *to, unsigned value, size_t size, size_t count,
                                 CUstream stream) {
  REQUIRE_VALID(count <= SIZE_MAX / size);
  for (size_t i = 0; count && i < size; i++)
    TRY(cudaMemsetAsync(to + i, value >> 8 * i, 1, stream));
  for (size_t done = size, total = size * count; done < total; done *= 2)
    TRY(cudaMemcpyAsync(to + done, to, MIN_OF(done, total - done), cudaMemcpyDefault, stream));
  return cudaSuccess;
}

// ---- Textures ----

static struct cudaChannelFormatDesc channels_of(CUarray_format format, unsigned count) {
  int bits = format >= CU_AD_FORMAT_HALF          ? (int)format
             : format >= CU_AD_FORMAT_SIGNED_INT8 ? 8 << format % 8
                                                  : 4 << format;
  return cudaCreateChannelDesc(bits, bits * (count > 1), bits * (count > 2), bits * (count > 3),
                               format >= CU_AD_FORMAT_HALF ? cudaChannelFormatKindFloat
                               : format >= CU_AD_FORMAT_SIGNED_INT8
                                   ? cudaChannelFormatKindSigned
                                   : cudaChannelFormatKindUnsigned);
}

static cudaError_t create_array(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  REQUIRE_VALID(shape);
  struct cudaChannelFormatDesc format = channels_of(shape->Format, shape->NumChannels);
  return cudaMallocArray((cudaArray_t *)array, &format, shape->Width, shape->Height, 0);
}

static cudaError_t create_texture(CUtexObject *object, const CUDA_RESOURCE_DESC *from,
                                  const CUDA_TEXTURE_DESC *settings) {
  REQUIRE_VALID(from && settings);
  struct cudaResourceDesc resource = {(enum cudaResourceType)from->resType};
  struct cudaChannelFormatDesc format;
  if (from->resType >= CU_RESOURCE_TYPE_LINEAR) { // which is the start of a pitched one
    const __typeof__(from->res.pitch2D) *rows = &from->res.pitch2D;
    format = channels_of(rows->format, rows->numChannels);
    resource.res.pitch2D = (__typeof__(resource.res.pitch2D)){
        POINTER(rows->devPtr), format, rows->width, rows->height, rows->pitchInBytes};
  } else {
    resource.res.array.array = (cudaArray_t)from->res.array.hArray;
    TRY(cudaGetChannelDesc(&format, resource.res.array.array));
  }
  struct cudaTextureDesc sampling = {
      .filterMode = (enum cudaTextureFilterMode)settings->filterMode,
      .readMode = !(settings->flags & CU_TRSF_READ_AS_INTEGER) && format.x < 32,
      .sRGB = !!(settings->flags & CU_TRSF_SRGB),
      .normalizedCoords = !!(settings->flags & CU_TRSF_NORMALIZED_COORDINATES)};
  memcpy(sampling.addressMode, settings->addressMode, sizeof sampling.addressMode);
  memcpy(sampling.borderColor, settings->borderColor, sizeof sampling.borderColor);
  return cudaCreateTextureObject(object, &resource, &sampling, NULL);
}

// ---- Modules ----

// An image does not come with its size. An ELF file ends with its section headers.
static size_t image_size(const char *image) {
  if (strncmp(image, ELFMAG, SELFMAG) != 0) return strlen(image);
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  return MAX_OF(header.e_shoff + (size_t)header.e_shnum * header.e_shentsize,
                header.e_phoff + (size_t)header.e_phnum * header.e_phentsize);
}

static cudaError_t load(CUmodule *loaded, const void *image, size_t size) {
  ENTER(context);
  REQUIRE_VALID(loaded);
  CUmodule module = calloc(1, sizeof *module + size + 1);
  REQUIRE(module, cudaErrorMemoryAllocation);
  module->context = context;
  cudaError_t error =
      ON_DEVICE(context, load, memcpy(module->image, image, size), size, &module->handle);
  if (error)
    free(module);
  else
    *loaded = module;
  return error;
}

static bool is_bundle(const char *image) {
  return strncmp(image, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC)) == 0;
}

// `size` is SIZE_MAX if it is not known.
static cudaError_t load_bundle(CUmodule *loaded, const char *bundle, size_t size) {
  ENTER(context);
  Bundle head;
  REQUIRE(size >= sizeof head, cudaErrorInvalidKernelImage);
  memcpy(&head, bundle, sizeof head);
  REQUIRE(head.version == BUNDLE_VERSION && head.count <= BUNDLE_MAX_IMAGES &&
              sizeof head + head.count * sizeof(BundleEntry) <= size,
          cudaErrorInvalidKernelImage);
  BundleEntry entries[BUNDLE_MAX_IMAGES];
  memcpy(entries, bundle + sizeof head, head.count * sizeof *entries);
  union {
    UnitImages images;
    char room[sizeof(UnitImages) + BUNDLE_MAX_IMAGES * sizeof(UnitImage)];
  } held = {{head.count}};
  for (uint32_t i = 0; i < head.count; i++) {
    const BundleEntry *entry = &entries[i];
    REQUIRE(entry->offset <= size && entry->size <= size - entry->offset &&
                memchr(entry->target, 0, sizeof entry->target) &&
                memchr(entry->architecture, 0, sizeof entry->architecture),
            cudaErrorInvalidKernelImage);
    held.images.list[i] =
        (UnitImage){entry->target, entry->architecture, bundle + entry->offset, entry->size};
  }
  const UnitImage *image = cudart_choose_image(context, &held.images);
  REQUIRE(image, cudaErrorNoKernelImageForDevice);
  return load(loaded, image->data, image->size);
}

static cudaError_t load_data(CUmodule *loaded, const void *image) {
  REQUIRE_VALID(image);
  return is_bundle(image) ? load_bundle(loaded, image, SIZE_MAX)
                          : load(loaded, image, image_size(image));
}

static cudaError_t load_file(CUmodule *loaded, const char *path) {
  FILE *file = path ? fopen(path, "rbe") : NULL;
  REQUIRE(file, cudaErrorFileNotFound);
  long size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
  char *image = size > 0 && size < INT32_MAX ? calloc(size + 1, 1) : NULL;
  rewind(file);
  bool is_read = image && fread(image, size, 1, file) == 1;
  fclose(file);
  cudaError_t error = !is_read           ? cudaErrorInvalidKernelImage
                      : is_bundle(image) ? load_bundle(loaded, image, size)
                                         : load(loaded, image, size);
  free(image);
  return error;
}

// The options only tune NVIDIA's compiler, or ask for its log, which is then empty.
static cudaError_t load_with_options(CUmodule *loaded, const void *image, unsigned count,
                                     const CUjit_option *options, void **values) {
  for (unsigned i = 0; i < count; i++)
    if ((options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER) &&
        values[i])
      *(char *)values[i] = 0;
  return load_data(loaded, image);
}

static cudaError_t unload(CUmodule module) {
  REQUIRE(module, cudaErrorInvalidResourceHandle);
  module->context->device->ops->unload(module->context->device, module->handle);
  for (CUfunction kernel = module->kernels, next; kernel; kernel = next) {
    next = kernel->next;
    free(kernel);
  }
  free(module);
  return cudaSuccess;
}

static cudaError_t find_kernel(CUfunction *found, CUmodule module, const char *name) {
  REQUIRE_VALID(found && module && name);
  DeviceKernel *handle = NULL;
  TRY(ON_DEVICE(module->context, find_kernel, module->handle, name, &handle));
  size_t size = strlen(name) + 1;
  CUfunction kernel = *found = malloc(sizeof *kernel + size);
  REQUIRE(kernel, cudaErrorMemoryAllocation);
  kernel->kernel = (Kernel){memcpy(kernel->name, name, size), module->context->device->architecture,
                            NULL, handle};
  kernel->next = __atomic_exchange_n(&module->kernels, kernel, __ATOMIC_ACQ_REL);
  return cudaSuccess;
}

static cudaError_t find_variable(CUdeviceptr *address, size_t *size, CUmodule module,
                                 const char *name) {
  REQUIRE_VALID(module && name);
  MemoryRange range = {0};
  TRY(ON_DEVICE(module->context, find_variable, module->handle, name, &range));
  if (address) *address = (uintptr_t)range.base;
  if (size) *size = range.size;
  return cudaSuccess;
}

static cudaError_t get_kernel_attribute(int *value, KernelAttribute attribute, CUfunction kernel) {
  REQUIRE_VALID(value && kernel);
  FORWARD(kernel_attribute, kernel->kernel.handle, attribute, value);
}

static cudaError_t set_kernel_attribute(CUfunction kernel, KernelAttribute attribute, int value) {
  REQUIRE_VALID(kernel);
  FORWARD(set_kernel_attribute, kernel->kernel.handle, attribute, value);
}

static cudaError_t occupancy(int *blocks, CUfunction kernel, int threads, size_t shared_size) {
  ENTER(context);
  REQUIRE_VALID(kernel);
  return cudart_occupancy(context, kernel->kernel.handle, threads, shared_size, blocks);
}

static cudaError_t choose_block_size(int *grid, int *block, CUfunction kernel,
                                     CUoccupancyB2DSize size_for, size_t shared_size, int limit) {
  ENTER(context);
  int most = 0, best = 0, blocks = 0;
  REQUIRE_VALID(grid && block);
  TRY(get_kernel_attribute(&most, KERNEL_MAX_THREADS, kernel));
  *grid = *block = 0;
  for (int threads = limit > 0 ? MIN_OF(limit, most) : most; threads > 0;
       threads = (threads - 1) / 32 * 32) {
    TRY(occupancy(&blocks, kernel, threads, size_for ? size_for(threads) : shared_size));
    if (blocks * threads <= best) continue;
    best = blocks * threads;
    *block = threads;
    *grid = blocks * cudart_attribute(context, cudaDevAttrMultiProcessorCount);
  }
  return cudaSuccess;
}

static cudaError_t launch(CUfunction kernel, const cudaLaunchConfig_t *config, void **arguments,
                          bool cooperative) {
  Work work;
  REQUIRE(kernel, cudaErrorInvalidResourceHandle);
  REQUIRE_VALID(!cudart_describe_launch(&work, &kernel->kernel, config->gridDim, config->blockDim,
                                        arguments, config->dynamicSmemBytes));
  work.launch.cooperative = cooperative;
  return cudart_submit(&work, config->stream);
}

#define CONFIG                                                                                     \
  &(cudaLaunchConfig_t) { {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, s }

// ---- The calls ----

// clang-format off
CUresult cuInit(unsigned flags) AS(flags ? cudaErrorInvalidValue : cudaGetDeviceCount(&(int){0}))
CUresult cuDriverGetVersion(int *version) AS(cudaDriverGetVersion(version))
CUresult cuGetErrorName(CUresult e, const char **text) AS(describe_error(e, text, true))
CUresult cuGetErrorString(CUresult e, const char **text) AS(describe_error(e, text, false))

CUresult cuDeviceGetCount(int *count) AS(cudaGetDeviceCount(count))
CUresult cuDeviceGet(CUdevice *device, int ordinal) AS(get_device(device, ordinal))
CUresult cuDeviceGetName(char *name, int size, CUdevice device) AS(get_name(name, size, device))
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
  AS(cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device))
CUresult cuDeviceTotalMem(size_t *size, CUdevice device) AS(get_total_memory(size, device))
CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
  AS(get_capability(major, minor, device))
CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer)
  AS(cudaDeviceCanAccessPeer(can, device, peer))

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice d) AS(get_context(context, d))
CUresult cuDevicePrimaryCtxRelease(CUdevice device) AS(get_device(&device, device))
CUresult cuDevicePrimaryCtxReset(CUdevice device) AS(reset_device(device))
CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *more, unsigned flags, CUdevice device)
  AS((more && (more->numExecAffinityParams || more->cigParams)) || flags > cudaDeviceMask
         ? cudaErrorNotSupported : create_context(context, device))
CUresult cuCtxDestroy(CUcontext context)
  AS(context == (CUcontext)cudart_current() ? pop_context(NULL) : cudaSuccess)
CUresult cuCtxSetCurrent(CUcontext context) AS(set_context(context))
CUresult cuCtxGetCurrent(CUcontext *context)
  AS(context ? *context = (CUcontext)cudart_current(), cudaSuccess : cudaErrorInvalidValue)
CUresult cuCtxPushCurrent(CUcontext context) AS(push_context(context))
CUresult cuCtxPopCurrent(CUcontext *context) AS(pop_context(context))
CUresult cuCtxGetDevice(CUdevice *device) AS(cudaGetDevice(device))
CUresult cuCtxSynchronize(void) AS(cudaDeviceSynchronize())
CUresult cuCtxGetLimit(size_t *value, CUlimit l) AS(cudaDeviceGetLimit(value, (enum cudaLimit)l))
CUresult cuCtxSetLimit(CUlimit l, size_t value) AS(cudaDeviceSetLimit((enum cudaLimit)l, value))
CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
  AS(cudaDeviceGetStreamPriorityRange(least, greatest))

CUresult cuMemGetInfo(size_t *available, size_t *total) AS(cudaMemGetInfo(available, total))
CUresult cuMemAlloc(CUdeviceptr *block, size_t size) AS(cudaMalloc((void **)block, size))
CUresult cuMemAllocPitch(CUdeviceptr *block, size_t *pitch, size_t width, size_t height,
                         unsigned element_size)
  AS(element_size ? cudaMallocPitch((void **)block, pitch, width, height) : cudaErrorInvalidValue)
CUresult cuMemAllocManaged(CUdeviceptr *block, size_t size, unsigned flags)
  AS(cudaMallocManaged((void **)block, size, flags))
CUresult cuMemAllocHost(void **block, size_t size) AS(cudaMallocHost(block, size))
CUresult cuMemHostAlloc(void **block, size_t n, unsigned flags) AS(cudaHostAlloc(block, n, flags))
CUresult cuMemHostGetDevicePointer(CUdeviceptr *device, void *host, unsigned flags)
  AS(cudaHostGetDevicePointer((void **)device, host, flags))
CUresult cuMemHostRegister(void *at, size_t n, unsigned flags) AS(cudaHostRegister(at, n, flags))
CUresult cuMemHostUnregister(void *block) AS(cudaHostUnregister(block))
CUresult cuMemFree(CUdeviceptr block) AS(cudaFree(POINTER(block)))
CUresult cuMemFreeHost(void *block) AS(cudaFreeHost(block))
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
  AS(describe_pointer(count, attributes, values, POINTER(address)))

#define COPY(name, To, From, kind)                                                                 \
  CUresult name(To to, From from, size_t size)                                                     \
    AS(cudaMemcpy(POINTER(to), POINTER(from), size, kind))                                         \
  CUresult name##Async(To to, From from, size_t size, CUstream s)                                  \
    AS(cudaMemcpyAsync(POINTER(to), POINTER(from), size, kind, s))
COPY(cuMemcpy, CUdeviceptr, CUdeviceptr, cudaMemcpyDefault)
COPY(cuMemcpyHtoD, CUdeviceptr, const void *, cudaMemcpyHostToDevice)
COPY(cuMemcpyDtoH, void *, CUdeviceptr, cudaMemcpyDeviceToHost)
COPY(cuMemcpyDtoD, CUdeviceptr, CUdeviceptr, cudaMemcpyDeviceToDevice)
CUresult cuMemcpy2D(const CUDA_MEMCPY2D *plane) AS(copy_plane(plane, NULL, true))
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *plane) AS(copy_plane(plane, NULL, true))
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *plane, CUstream s) AS(copy_plane(plane, s, false))
CUresult cuMemsetD8(CUdeviceptr to, unsigned char v, size_t n) AS(cudaMemset(POINTER(to), v, n))
CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count)
  AS(fill_elements(POINTER(to), value, 2, count, NULL))
CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count)
  AS(fill_elements(POINTER(to), value, 4, count, NULL))
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream s)
  AS(cudaMemsetAsync(POINTER(to), value, count, s))
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream s)
  AS(fill_elements(POINTER(to), value, 4, count, s))
CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream s)
  AS(cudaMemset2DAsync(POINTER(to), pitch, value, width, height, s))

CUresult cuArrayCreate(CUarray *a, const CUDA_ARRAY_DESCRIPTOR *shape) AS(create_array(a, shape))
CUresult cuArrayDestroy(CUarray array) AS(cudaFreeArray((cudaArray_t)array))
CUresult cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view)
  AS(view ? cudaErrorNotSupported : create_texture(object, resource, sampling))
CUresult cuTexObjectDestroy(CUtexObject object) AS(cudaDestroyTextureObject(object))

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) AS(load_data(module, image))
CUresult cuModuleLoad(CUmodule *module, const char *path) AS(load_file(module, path))
CUresult cuModuleLoadData(CUmodule *module, const void *image) AS(load_data(module, image))
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values)
  AS(load_with_options(module, image, count, options, values))
CUresult cuModuleUnload(CUmodule module) AS(unload(module))
CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
  AS(find_kernel(kernel, module, name))
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
  AS(find_variable(address, size, module, name))
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel)
  AS(get_kernel_attribute(value, (KernelAttribute)attribute, kernel))
CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value)
  AS(set_kernel_attribute(kernel, (KernelAttribute)attribute, value))
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction kernel, int threads,
                                                     size_t shared)
  AS(occupancy(blocks, kernel, threads, shared))
CUresult cuOccupancyMaxPotentialBlockSize(int *grid, int *block, CUfunction kernel,
                                          CUoccupancyB2DSize size_for, size_t shared, int limit)
  AS(choose_block_size(grid, block, kernel, size_for, shared, limit))
CUresult cuLaunchKernel(CUfunction kernel, __HEDDLE_SHAPE, unsigned shared, CUstream s,
                        void **arguments, void **extra)
  AS(extra && *extra ? cudaErrorNotSupported : launch(kernel, CONFIG, arguments, false))
CUresult cuLaunchCooperativeKernel(CUfunction kernel, __HEDDLE_SHAPE, unsigned shared, CUstream s,
                                   void **arguments)
  AS(launch(kernel, CONFIG, arguments, true))
CUresult cuLaunchHostFunc(CUstream s, CUhostFn f, void *user) AS(cudaLaunchHostFunc(s, f, user))

CUresult cuStreamCreate(CUstream *s, unsigned flags) AS(cudaStreamCreateWithFlags(s, flags))
CUresult cuStreamCreateWithPriority(CUstream *s, unsigned flags, int priority)
  AS(cudaStreamCreateWithPriority(s, flags, priority))
CUresult cuStreamDestroy(CUstream s) AS(cudaStreamDestroy(s))
CUresult cuStreamQuery(CUstream s) AS(cudaStreamQuery(s))
CUresult cuStreamSynchronize(CUstream s) AS(cudaStreamSynchronize(s))
CUresult cuStreamWaitEvent(CUstream s, CUevent e, unsigned f) AS(cudaStreamWaitEvent(s, e, f))
CUresult cuStreamGetFlags(CUstream s, unsigned *flags) AS(cudaStreamGetFlags(s, flags))
CUresult cuStreamGetPriority(CUstream s, int *priority) AS(cudaStreamGetPriority(s, priority))
CUresult cuStreamBeginCapture(CUstream s, CUstreamCaptureMode mode)
  AS(cudaStreamBeginCapture(s, (enum cudaStreamCaptureMode)mode))
CUresult cuStreamIsCapturing(CUstream s, CUstreamCaptureStatus *status)
  AS(cudaStreamIsCapturing(s, (enum cudaStreamCaptureStatus *)status))
CUresult cuStreamEndCapture(CUstream s, CUgraph *graph) AS(cudaStreamEndCapture(s, graph))
CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph g, unsigned long long flags)
  AS(cudaGraphInstantiate(executable, g, flags))
CUresult cuGraphLaunch(CUgraphExec executable, CUstream s) AS(cudaGraphLaunch(executable, s))
CUresult cuGraphDestroy(CUgraph graph) AS(cudaGraphDestroy(graph))
CUresult cuGraphExecDestroy(CUgraphExec executable) AS(cudaGraphExecDestroy(executable))
CUresult cuEventCreate(CUevent *event, unsigned flags) AS(cudaEventCreateWithFlags(event, flags))
CUresult cuEventDestroy(CUevent event) AS(cudaEventDestroy(event))
CUresult cuEventRecord(CUevent event, CUstream s) AS(cudaEventRecord(event, s))
CUresult cuEventQuery(CUevent event) AS(cudaEventQuery(event))
CUresult cuEventSynchronize(CUevent event) AS(cudaEventSynchronize(event))
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
  AS(cudaEventElapsedTime(milliseconds, start, end))
    // clang-format on
