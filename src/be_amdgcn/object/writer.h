// What the ELF writer and the assembly writer share.
#pragma once
#include "be_amdgcn/object/descriptor.h"
#include "be_amdgcn/object/object.h"

enum { AMD_KERNEL_ALIGNMENT = 256 };

// A function whose branches all reach, encoded except for its references.
typedef struct AmdCode {
  AmdFunction function;
  uint32_t *offsets; // of each instruction and of the end, in bytes
  uint32_t *words;
} AmdCode;

AmdCode amd_assemble(Compilation *compilation, Arena *arena, AmdChip chip,
                     const AmdFunction *function);

static inline uint32_t amd_code_size(const AmdCode *code) {
  return code->offsets[code->function.inst_count];
}

// The instruction prefetcher reads past the last function, so .text is aligned and then padded.
typedef struct AmdPadding {
  uint32_t alignment, word, count;
} AmdPadding;

AmdPadding amd_text_padding(AmdChip chip);

typedef enum AmdDataSection { AMD_RODATA, AMD_DATA, AMD_BSS } AmdDataSection;

static inline AmdDataSection amd_variable_section(const AmdVariable *variable) {
  if (variable->reference_count) return AMD_DATA;
  return variable->read_only ? AMD_RODATA : variable->data ? AMD_DATA : AMD_BSS;
}

// The registers that a kernel is given: those it uses, and those that the dispatcher fills.
typedef struct AmdRegisterCounts {
  uint32_t accum_offset, vgprs, sgprs; // vgprs includes the accumulation registers
} AmdRegisterCounts;

AmdRegisterCounts amd_register_counts(AmdChip chip, const AmdKernel *kernel);

// Leaves `entry` zero.
AmdDescriptor amd_descriptor(AmdChip chip, const AmdKernel *kernel, uint32_t code_size);

// Appends the metadata as MessagePack or as YAML.
void amd_write_metadata(const AmdProgram *program, bool yaml, Text *out);

// Appends the section of sites.h, given the address of each function and variable.
void amd_write_sites(Compilation *compilation, const AmdProgram *program, const AmdCode *codes,
                     const uint64_t *functions, const uint64_t *variables, Text *out);
