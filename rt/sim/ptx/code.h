// PTX decoded for running. An instruction becomes one or more operations, each over a whole warp.
#pragma once
#include <pthread.h>

#include "base/bits.h"
#include "base/map.h"
#include "ptx/ptx.h"
#include "rt/sim/engine.h"
#include "rt/sim/transfer.h"

// Generic addresses of what is not in global memory. No host address is this high.
#define SHARED_WINDOW UINT64_C(0x1000100000000)
#define LOCAL_WINDOW UINT64_C(0x1000200000000)
#define PARAM_WINDOW UINT64_C(0x1000300000000)
#define FUNCTION_WINDOW UINT64_C(0x1000400000000)
enum { FUNCTION_STRIDE = 16 };

// An operand: one value for each lane, side by side. It is the address of a constant's row, or the
// offset of a register's in its frame, plus flags. A predicate is 0 or all ones in 32 bits. Values
// under 32 bits take 32, and the spare bits mean nothing.
typedef uintptr_t Row;
enum { ROW_IN_FRAME = 1, ROW_WIDE = 2, ROW_FLAGS = 3 };

typedef struct Op Op;
typedef struct Warp Warp;

// Computes the given lanes; all 32 cost about as much as a few.
typedef void RowKernel(void *d, const void *a, const void *b, const void *c, uint32_t lanes);

// Computes one lane from up to four sources.
typedef uint64_t LaneFunction(const Op *op, const uint64_t *sources);

typedef void Action(Warp *warp, const Op *op);

// Returns true if the running lanes go on to the next operation; otherwise it has parked them.
typedef bool Control(Warp *warp, const Op *op);

// Ends a warp collective for `lanes`, which are among the `present` ones that take part.
typedef void Collective(Warp *warp, const Op *op, uint32_t lanes, uint32_t present);

// Branches and jumps go forward by `immediate` operations. Only a latch goes back.
// A store is an action that may write global memory.
typedef enum OpKind {
  OP_ROWS,
  OP_ACTION,
  OP_STORE,
  OP_CONTROL,
  OP_BRANCH,
  OP_JUMP,
  OP_LATCH
} OpKind;

struct Op {
  uint8_t kind;              // OpKind
  uint8_t weight;            // 1 for the first operation of an instruction
  uint8_t type, source_type; // PtxType
  uint8_t mode;              // the PtxModifier that chooses among the opcode's forms
  uint8_t rounding;          // SimRounding
  uint8_t space;             // PtxSpace; PTX_PARAM means a kernel's parameters
  uint8_t size, count;       // of elements in memory; or `count` sources
  uint8_t few;               // so many lanes are best given to the row kernel one by one
  bool fleeting;             // its result is dead at the end of its block
  bool boundary;             // no fleeting result is live before it
  bool keeps_runs;
  uint8_t runs; // then which of the warp's describes its addresses
  bool flush, saturate;
  bool negated; // of a branch's predicate
  bool second;  // computes the instruction's other result: the carry, or the q of p|q
  bool writes;  // to memory
  bool strong;  // an atomic or volatile access
  bool polls;   // and its result is used, so a loop around it may be waiting for another thread
  union {
    RowKernel *kernel;
    Action *action;
    Control *control;
  };
  const Row *rows; // results first
  union {
    struct {
      int64_t immediate;
      union {
        LaneFunction *lane_function;
        Collective *collective;
        SimTransfer *transfer;
        const void *detail;
      };
    };
    // A row kernel's rows again, ready for use: a source is at `offset + (registers & in_frame)`.
    struct {
      uintptr_t offsets[3];
      uint32_t result_offset;
      int8_t in_frame[3];
    };
  };
  const PtxInstruction *source;
};

// A parameter, argument or result: a row, or else bytes of each lane's local frame.
typedef struct Slot {
  Row row;
  uint32_t offset, size;
} Slot;

typedef struct Signature {
  Slot *results, *arguments;
  uint32_t result_count, argument_count;
} Signature;

typedef struct Function {
  const PtxFunction *source;
  const Op *ops;
  Signature signature;
  uint32_t register_bytes; // for a warp
  uint32_t local_bytes, local_alignment;
} Function;

// Functions are decoded for each kernel that reaches them, as shared addresses differ.
typedef struct Kernel {
  SimKernel public;
  SimModule *module;
  const PtxFunction *source;
  Function **functions; // by index in the module; null if not reached
  uint32_t *offsets;    // of each shared, local and parameter variable, by index in the module
  VEC(const PtxVariable *) shared_variables;
  uint32_t dynamic_shared_offset;
} Kernel;

struct SimModule {
  SimMachine *machine;
  pthread_mutex_t lock; // held while decoding
  Compilation compilation;
  const SourceFile *file;
  PtxModule *ptx;
  void **addresses; // of each global and constant variable
  Kernel **kernels; // by function index, once decoded
  Map constants;    // from a value to its row
  Map row_kernels;  // from a mnemonic to its entry among the row kernels
  uint32_t constant_bytes;
  _Atomic uint64_t launches;
};

// kernel.c; within compilation_run
Kernel *sim_ptx_decode_kernel(SimModule *module, const PtxFunction *source);

// block.c
bool sim_ptx_launch(SimModule *module, const SimLaunch *launch, SimStatistics *statistics,
                    SimFault *fault);
