// HSA code objects (version 5): a program of finished instructions becomes a loadable ELF file, or
// assembly text that gives the same instructions.
#pragma once
#include "base/compilation.h"
#include "be_amdgcn/isa/isa.h"
#include "be_amdgcn/object/sites.h"

// What a wave asks to find in registers when it starts.
typedef enum AmdInput {
  AMD_INPUT_DISPATCH = 1 << 0, // the address of the dispatch packet
  AMD_INPUT_KERNARG = 1 << 1,
  AMD_INPUT_SCRATCH = 1 << 2, // needed for any use of private memory
  AMD_INPUT_GROUP_X = 1 << 3,
  AMD_INPUT_GROUP_Y = 1 << 4,
  AMD_INPUT_GROUP_Z = 1 << 5,
  AMD_INPUT_ITEM_Y = 1 << 6, // v0 holds x, and these at bits 10 and 20
  AMD_INPUT_ITEM_Z = 1 << 7,
} AmdInput;

// Where the inputs arrive; AMD_OFF for those not asked for.
typedef struct AmdEntryRegisters {
  AmdReg dispatch, kernarg;
  // gfx90a: the kernel must set AMD_FLAT_SCRATCH to this pair plus this offset. Others need
  // nothing.
  AmdReg scratch_base, scratch_offset;
  AmdReg group[3];           // gfx1201: ttmp9, then the low and high halves of ttmp7
  uint8_t user_sgprs, sgprs; // how many the dispatcher fills, without and with the system's
} AmdEntryRegisters;

AmdEntryRegisters amd_entry_registers(AmdChip chip, unsigned inputs);

// Offsets in the hidden arguments, which the runtime fills.
enum {
  AMD_HIDDEN_BLOCK_COUNT = 0,   // three of 32 bits: gridDim
  AMD_HIDDEN_GROUP_SIZE = 12,   // three of 16 bits: blockDim
  AMD_HIDDEN_DYNAMIC_LDS = 120, // 32 bits: its size. It starts at AmdKernel.lds_bytes.
  AMD_HIDDEN_BYTES = 256,
};

typedef struct AmdParameter {
  uint32_t offset, size;
} AmdParameter;

typedef struct AmdKernel {
  const AmdParameter *parameters; // in rising order
  uint32_t parameter_count, parameter_alignment;
  bool hidden_arguments;
  // CDNA: a block of n threads is launched as (64 * ceil(n / 32), 1, 1), so n is at most 512.
  // The kernel turns off lanes 32 to 63 and those past n itself; its blockDim is an extra argument.
  bool one_warp_per_wave;
  bool dynamic_stack;   // recursion or indirect calls: the runtime adds its stack size to scratch
  bool flush_denormals; // of f32
  unsigned inputs;      // AmdInput
  uint32_t max_threads; // in a block, as the source counts them; 0 for no bound
  // With callees. sgprs counts from s0 and leaves out VCC and the like.
  uint32_t vgprs, agprs, sgprs, lds_bytes, scratch_bytes;
} AmdKernel;

// Where the arguments that follow the parameters lie.
typedef struct AmdArgumentLayout {
  uint32_t block_dim; // three of 32 bits, if one_warp_per_wave
  uint32_t hidden, size;
} AmdArgumentLayout;

AmdArgumentLayout amd_argument_layout(const AmdKernel *kernel);

// How many waves of the kernel fit one SIMD, going by their vector registers.
unsigned amd_waves_per_simd(AmdChip chip, unsigned vgprs, unsigned agprs);

// The largest block that a kernel with so many registers can be launched with: 1024 threads need at
// most 128 on CDNA, and 192 on RDNA, where a block may use all four SIMDs of a workgroup processor.
unsigned amd_threads_per_block(AmdChip chip, unsigned vgprs, unsigned agprs);

typedef struct AmdAddress {
  bool is_function;
  uint32_t index; // in AmdProgram.functions or .variables
  int64_t addend;
} AmdAddress;

// Sets an instruction's literal to one half of `target` less what an s_getpc_b64 returned.
typedef struct AmdCodeReference {
  uint32_t inst, getpc; // indices in the function
  bool high;
  AmdAddress target;
} AmdCodeReference;

// One access of the source; see AmdSiteRecord.
typedef struct AmdAccess {
  struct AmdAccess *next;
  Loc loc;
  uint8_t traits, bytes, alignment;
  uint32_t variable; // its index, or its address in LDS
  uint64_t variable_size;
} AmdAccess;

// Where an instruction comes from.
typedef struct AmdOrigin {
  Loc loc;
  uint8_t traits; // AmdSiteTrait
  const AmdAccess *accesses;
} AmdOrigin;

// The `imm` of an AMD_BRANCHES instruction is here the index of its target. Any distance will do:
// the writer chains s_branch instructions where 16 bits do not reach.
typedef struct AmdFunction {
  const char *name;
  Loc loc;
  const AmdKernel *kernel; // null for a device function
  const AmdInst *insts;
  const AmdCodeReference *references;
  uint32_t inst_count, reference_count;
  const AmdOrigin *origins; // of each instruction; null without line information
} AmdFunction;

// Sets 8 bytes of a variable to an address, at load time.
typedef struct AmdDataReference {
  uint64_t offset;
  AmdAddress target;
} AmdDataReference;

typedef struct AmdVariable {
  const char *name;
  uint64_t size;
  uint32_t alignment;
  bool exported;                      // the host can look it up
  bool read_only;                     // for the host too, so not `__constant__`
  const void *data;                   // `size` bytes, or null for zeros
  const AmdDataReference *references; // in rising order
  uint32_t reference_count;
} AmdVariable;

// Names are unique.
typedef struct AmdProgram {
  AmdChip chip;
  const AmdFunction *functions;
  const AmdVariable *variables;
  uint32_t function_count, variable_count;
} AmdProgram;

// Both append to `out`. An instruction that fails amd_check is an internal error that shows it.
void amd_write_object(Compilation *compilation, const AmdProgram *program, Text *out);
void amd_write_assembly(Compilation *compilation, const AmdProgram *program, Text *out);
