// Says where in the source a thread stands, and stops its block.
#include "rt/sim/ptx/state.h"

SimPlace sim_ptx_place(const Block *block, const Op *op, uint32_t thread) {
  const SimModule *module = block->run->kernel->module;
  const PtxInstruction *instruction = op->source;
  SimPlace place = {module->file->path};
  for (int i = 0; i < 3; i++) {
    place.block[i] = block->index[i];
    place.thread[i] = block->warps[thread / LANES].thread_index[i][thread % LANES];
  }
  if (!instruction) return place;
  if (instruction->source_line && instruction->source_file < module->ptx->source_files.count) {
    place.file = module->ptx->source_files.items[instruction->source_file];
    place.line = instruction->source_line;
    if (instruction->caller_line && instruction->caller_file < module->ptx->source_files.count)
      place.caller_file = module->ptx->source_files.items[instruction->caller_file];
    place.caller_line = instruction->caller_line;
    return place;
  }
  place.line = 1;
  for (const char *at = module->file->text; at < instruction->text; at++) place.line += *at == '\n';
  return place;
}

void sim_ptx_raise(Warp *warp, unsigned lane) {
  Block *block = warp->block;
  SimPlace place = sim_ptx_place(block, warp->op, warp->number * LANES + lane);
  sim_fault_locate(block->fault, block->run->kernel->public.name, &place);
  longjmp(block->escape, 1);
}
