// What one simulator provides: it loads an image, names its kernels and variables, and runs a
// launch to its end. rt/sim/device turns any engine into a device of the runtime.
#pragma once
#include "rt/sim/fault.h"

typedef struct SimMachine SimMachine; // rt/sim/machine.h
typedef struct SimModule SimModule;   // an engine's own; opaque to everything else

typedef struct SimParameter {
  uint32_t offset, size; // within SimLaunch.arguments
} SimParameter;

// Lives as long as its module.
typedef struct SimKernel {
  const char *name;
  void *code; // the engine's own
  const SimParameter *parameters;
  uint32_t parameter_count, parameter_bytes;
  uint32_t shared_bytes;      // static, for a block
  uint32_t local_bytes;       // for a thread, without its callees
  uint32_t constant_bytes;    // of the whole module
  uint32_t registers;         // for a thread; an estimate where the image does not say
  uint32_t max_threads;       // in a block: 1024, or less by launch bounds
  uint32_t required_block[3]; // zeros if any shape will do
} SimKernel;

typedef struct SimVariable {
  void *address; // device addresses are host addresses
  size_t size;
} SimVariable;

// The caller has checked the shape and the shared size against the device's and kernel's limits.
typedef struct SimLaunch {
  const SimKernel *kernel;
  uint32_t grid[3], block[3];
  uint32_t dynamic_shared_bytes;
  const void *arguments; // kernel->parameter_bytes of them
  bool cooperative;      // every block must be able to wait for every other
} SimLaunch;

typedef struct SimStatistics {
  uint64_t instructions; // issued per warp or wave, as written in the image
  uint64_t cycles;       // a model's estimate; 0 where there is no model
  char more[128];        // further JSON members for HEDDLE_STATS
} SimStatistics;

// Launches may come from several threads at once. Nothing else may overlap a module's unloading.
typedef struct SimEngine {
  // `target` is as given to -arch. The image is copied. Returns null, with a fault, if it is bad.
  SimModule *(*load)(SimMachine *machine, const char *target, const void *image, size_t size,
                     SimFault *fault);
  void (*unload)(SimModule *module);

  const SimKernel *(*find_kernel)(SimModule *module, const char *name); // null if there is none
  bool (*find_variable)(SimModule *module, const char *name, SimVariable *variable);

  // Returns when the grid has finished, or false after its first fault.
  bool (*launch)(SimModule *module, const SimLaunch *launch, SimStatistics *statistics,
                 SimFault *fault);
} SimEngine;

extern const SimEngine sim_ptx_engine;
extern const SimEngine sim_amdgcn_engine;
