// From allocated machine IR to the instructions of the code object. After finish_lower an
// instruction is its `hw` alone, and a branch's `imm` is the block that it leads to.
#pragma once
#include "be_amdgcn/allocate/allocate.h"

// Puts in registers, spill code, moves, the frame and calls, and fills in the routine's resources.
void finish_lower(MirFunction *fn, const Allocation *allocation);

// Adds jumps, bypasses empty blocks, and tidies what allocation has left.
void finish_layout(MirFunction *fn);

// Switches the float mode where an instruction needs another than the module's.
void finish_modes(MirFunction *fn);

// RDNA: pairs vector instructions for dual issue.
void finish_pairs(MirFunction *fn);

// Waits for memory just before its results are needed, and for no more than those.
void finish_waits(MirFunction *fn);

// Pauses where the hardware does not interlock.
void finish_hazards(MirFunction *fn);

// RDNA: says which instructions depend on those just before them.
void finish_delays(MirFunction *fn);

// ---- For the files of this folder

MirInst *finish_add(MirFunction *fn, uint32_t block, MirInst *before, unsigned op, AmdReg result,
                    AmdReg a, AmdReg b);

static inline MirInst *finish_add_imm(MirFunction *fn, uint32_t block, MirInst *before, unsigned op,
                                      int32_t imm) {
  MirInst *inst = finish_add(fn, block, before, op, AMD_OFF, AMD_OFF, AMD_OFF);
  inst->hw.imm = imm;
  return inst;
}

// Makes source `index` this constant.
void finish_set_constant(AmdInst *hw, unsigned index, uint64_t bits);

typedef struct Span {
  AmdReg first;
  uint16_t count;
} Span;

// The registers that an instruction names, or implies but for EXEC and SCC. Constants are left out.
typedef struct Footprint {
  Span written[3], read[4];
} Footprint;

Footprint finish_footprint(const MirFunction *fn, const MirInst *inst);

static inline bool finish_overlap(Span a, Span b) {
  return a.first < b.first + b.count && b.first < a.first + a.count && a.count && b.count;
}
static inline bool finish_writes(const Footprint *footprint, Span span) {
  return finish_overlap(footprint->written[0], span) ||
         finish_overlap(footprint->written[1], span) || finish_overlap(footprint->written[2], span);
}
static inline bool finish_reads(const Footprint *footprint, Span span) {
  for (unsigned i = 0; i < COUNT_OF(footprint->read); i++)
    if (finish_overlap(footprint->read[i], span)) return true;
  return false;
}
