// What the optimiser and a backend know of a target, and what a backend provides.
#pragma once
#include "ir/ir.h"

typedef enum TargetFamily { TARGET_PTX, TARGET_AMDGCN, TARGET_SYSTOLIC, TARGET_OTHER } TargetFamily;

typedef struct Target Target;

// For the systolic targets.
typedef struct RaiseOptions {
  const char *launch;  // to raise ahead of time, when `assembly` is asked for
  bool prints_tensor;  // the tensor IR instead of the target's code
  bool lists_commands; // for gemmini, its commands instead of C
  bool keeps_order;    // floating-point sums are not reassociated
  bool explains, is_required;
} RaiseOptions;

typedef struct BackendOptions {
  bool assembly;          // text instead of the loadable image
  bool optimize;          // false under --device-opt=0
  bool line_info;         // -lineinfo and -G
  bool verify;            // run the backend's own checkers
  bool relocatable;       // undefined symbols are left for a linker
  uint32_t max_registers; // 0 for no limit
  RaiseOptions raising;
} BackendOptions;

// Zero where the target leaves the figure to a later tool.
typedef struct KernelResources {
  Atom name;
  uint32_t registers, scalar_registers, spilled_bytes;
  uint32_t shared_bytes, local_bytes, waves_per_simd;
} KernelResources;

typedef struct BackendOutput {
  Text image; // its arena is set by the caller
  VEC(KernelResources) kernels;
} BackendOutput;

typedef struct Backend {
  TargetFamily family;
  const char *macro;     // defined in device code, as __HEDDLE_TARGET_PTX__ is
  bool takes_inline_ptx; // `asm` that cannot be read into IR may pass through
  // Takes any valid IR, optimised or not, and may change it. Failures are diagnostics.
  void (*emit)(IrModule *module, const Target *target, const BackendOptions *options,
               BackendOutput *output);
} Backend;

struct Target {
  const char *name; // as given to -arch
  const Backend *backend;
  uint32_t cuda_arch; // __CUDA_ARCH__
  uint32_t variant;   // the backend's own; for AMD 0x90a, 0x942, 0x950, 0x1100 or 0x1201
};
