// The names and descriptions of errors.
#include "base/arena.h"
#include "rt/cudart/runtime.h"

typedef struct ErrorText {
  cudaError_t error;
  const char *name;
  const char *description; // null where the name says it all
} ErrorText;

// clang-format off
#define E(name, description) {cudaError##name, "cudaError" #name, description},
#define N(name) E(name, NULL)
static const ErrorText texts[] = {
  {cudaSuccess, "cudaSuccess", "no error"},
  E(InvalidValue, "invalid argument")
  E(MemoryAllocation, "out of memory")
  E(InitializationError, "initialization error")
  E(InvalidConfiguration, "invalid configuration argument")
  E(InvalidPitchValue, "invalid pitch argument")
  E(InvalidSymbol, "invalid device symbol")
  E(InvalidChannelDescriptor, "invalid channel descriptor")
  E(InvalidMemcpyDirection, "invalid copy direction for memcpy")
  E(InsufficientDriver, "the GPU's driver is too old")
  E(MissingConfiguration, "a kernel was called without <<<...>>>")
  E(InvalidDeviceFunction, "invalid device function")
  E(NoDevice, "no CUDA-capable device is detected")
  E(InvalidDevice, "invalid device ordinal")
  E(InvalidKernelImage, "device kernel image is invalid")
  E(DeviceUninitialized, "invalid device context")
  E(NoKernelImageForDevice, "the program holds no kernel image for this device")
  E(UnsupportedLimit, "the device has no such limit")
  E(PeerAccessUnsupported, "these devices cannot access each other")
  E(InvalidPtx, "the PTX could not be compiled")
  E(UnsupportedPtxVersion, "the PTX is newer than the driver")
  E(FileNotFound, "file not found")
  E(InvalidResourceHandle, "invalid resource handle")
  E(IllegalState, "not allowed in the present state")
  E(SymbolNotFound, "named symbol not found")
  E(NotReady, "device not ready")
  E(IllegalAddress, "an illegal memory access was encountered")
  E(LaunchOutOfResources, "too many resources requested for launch")
  E(LaunchTimeout, "the kernel did not finish and was stopped")
  E(Assert, "device-side assert triggered")
  E(HostMemoryAlreadyRegistered, "the memory is already registered")
  E(HostMemoryNotRegistered, "the memory is not registered")
  E(HardwareStackError, "a thread's stack overflowed")
  E(IllegalInstruction, "an illegal instruction was encountered")
  E(MisalignedAddress, "misaligned address")
  E(InvalidAddressSpace, "the operation does not apply to this address space")
  E(InvalidPc, "invalid program counter")
  E(LaunchFailure, "unspecified launch failure")
  E(CooperativeLaunchTooLarge, "too many blocks in cooperative launch")
  E(NotPermitted, "operation not permitted")
  E(NotSupported, "operation not supported")
  E(StreamCaptureUnsupported, "not allowed while the stream is being captured")
  E(StreamCaptureInvalidated, "an earlier error spoiled the capture")
  E(StreamCaptureMerge, "two captures cannot be joined")
  E(StreamCaptureUnmatched, "the capture began on another stream")
  E(GraphExecUpdateFailure, "the graph differs too much to be updated")
  E(Unknown, "unknown error")
  N(CudartUnloading) N(ProfilerDisabled) N(ProfilerNotInitialized) N(ProfilerAlreadyStarted)
  N(ProfilerAlreadyStopped) N(InvalidHostPointer) N(InvalidDevicePointer) N(InvalidTexture)
  N(InvalidTextureBinding) N(AddressOfConstant) N(TextureFetchFailed) N(TextureNotBound)
  N(SynchronizationError) N(InvalidFilterSetting) N(InvalidNormSetting) N(MixedDeviceExecution)
  N(NotYetImplemented) N(MemoryValueTooLarge) N(StubLibrary) N(CallRequiresNewerDriver)
  N(InvalidSurface) N(DuplicateVariableName) N(DuplicateTextureName) N(DuplicateSurfaceName)
  N(DevicesUnavailable) N(IncompatibleDriverContext) N(PriorLaunchFailure) N(LaunchMaxDepthExceeded)
  N(LaunchFileScopedTex) N(LaunchFileScopedSurf) N(SyncDepthExceeded) N(LaunchPendingCountExceeded)
  N(DeviceNotLicensed) N(SoftwareValidityNotEstablished) N(StartupFailure) N(MapBufferObjectFailed)
  N(UnmapBufferObjectFailed) N(ArrayIsMapped) N(AlreadyMapped) N(AlreadyAcquired) N(NotMapped)
  N(NotMappedAsArray) N(NotMappedAsPointer) N(ECCUncorrectable) N(DeviceAlreadyInUse)
  N(InvalidGraphicsContext) N(NvlinkUncorrectable) N(JitCompilerNotFound) N(JitCompilationDisabled)
  N(UnsupportedExecAffinity) N(UnsupportedDevSideSync) N(Contained) N(InvalidSource)
  N(SharedObjectSymbolNotFound) N(SharedObjectInitFailed) N(OperatingSystem) N(LossyQuery)
  N(LaunchIncompatibleTexturing) N(PeerAccessAlreadyEnabled) N(PeerAccessNotEnabled)
  N(SetOnActiveProcess) N(ContextIsDestroyed) N(TooManyPeers) N(TensorMemoryLeak) N(SystemNotReady)
  N(SystemDriverMismatch) N(CompatNotSupportedOnDevice) N(MpsConnectionFailed) N(MpsRpcFailure)
  N(MpsServerNotReady) N(MpsMaxClientsReached) N(MpsMaxConnectionsReached) N(MpsClientTerminated)
  N(CdpNotSupported) N(CdpVersionMismatch) N(StreamCaptureUnjoined) N(StreamCaptureIsolation)
  N(StreamCaptureImplicit) N(CapturedEvent) N(StreamCaptureWrongThread) N(Timeout) N(ExternalDevice)
  N(InvalidClusterSize) N(FunctionNotLoaded) N(InvalidResourceType) N(InvalidResourceConfiguration)
  N(ApiFailureBase)
};
// clang-format on

static const ErrorText *text_of(cudaError_t error) {
  static const ErrorText unknown = {cudaErrorUnknown, "unrecognized error code"};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (texts[i].error == error) return &texts[i];
  return &unknown;
}

const char *cudaGetErrorName(cudaError_t error) { return text_of(error)->name; }

const char *cudaGetErrorString(cudaError_t error) {
  const ErrorText *text = text_of(error);
  return text->description ? text->description : text->name;
}
