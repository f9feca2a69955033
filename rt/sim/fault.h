// Why a simulator refused an image or stopped a launch.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The values are those of cudaError_t.
typedef enum SimError {
  SIM_OK = 0,
  SIM_OUT_OF_MEMORY = 2,
  SIM_INVALID_IMAGE = 200,
  SIM_INVALID_PTX = 218,
  SIM_ILLEGAL_ADDRESS = 700,
  SIM_OUT_OF_RESOURCES = 701,
  SIM_DEADLOCK = 702, // cudaErrorLaunchTimeout
  SIM_ASSERT = 710,
  SIM_STACK_OVERFLOW = 714, // cudaErrorHardwareStackError
  SIM_ILLEGAL_INSTRUCTION = 715,
  SIM_MISALIGNED_ADDRESS = 716,
  SIM_INVALID_ADDRESS_SPACE = 717,
  SIM_INVALID_PC = 718,
  SIM_LAUNCH_FAILURE = 719, // a trap, or a finding of the checker with no kind of its own
} SimError;

typedef struct SimFault {
  SimError error;
  char message[1024]; // for the user, with no last newline; empty if all has been said
} SimFault;

// Where a thread stands.
typedef struct SimPlace {
  const char *file; // the source file if the image says, or else the image; may be null
  uint32_t line;
  uint32_t block[3], thread[3];
  const char *caller_file; // for inlined code, the outermost call; or null
  uint32_t caller_line;
} SimPlace;

__attribute__((format(printf, 3, 4))) void sim_fault_set(SimFault *fault, SimError error,
                                                         const char *format, ...);

// Makes the message "file:line: error: MESSAGE\n  in kernel K, block (x,y,z), thread (x,y,z)".
void sim_fault_locate(SimFault *fault, const char *kernel, const SimPlace *place);

// Reports that every simulator words alike.
#define SIM_ENDLESS_LOOP "this loop waits for something that no thread will do"
void sim_fault_divergent_barrier(SimFault *fault, const SimPlace *other);
