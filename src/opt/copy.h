// Copying blocks, as threading, rotation and unrolling do. A value that has been copied may reach
// a later use from either place; one scan at the end of the pass puts in the phis for all of them.
#pragma once
#include "ir/ssa.h"
#include "opt/context.h"

typedef struct OptOriginal {
  IrRef copy;                    // the latest
  IrBlockId first_use, last_use; // for a phi's operand, the predecessor counts
  IrBlockId first, end;          // the blocks it was copied with, if it is used beyond them
} OptOriginal;

typedef struct OptCopier {
  Opt *opt;
  bool keeps_branches;    // even those on constants, so that every block and edge has its copy
  OptOriginal *originals; // by value; null until the first copy
  uint32_t value_count, block_count;
  IrSsa ssa;
  IrBlockId first, end;  // of the latest blocks copied
  IrBlockId *block_copy; // by block, for those; 0 where the copy would be unreachable
} OptCopier;

typedef enum OptEntry {
  OPT_ONE_ENTRY, // the first block's phis take their values from the entering edge
  OPT_KEEP_PHIS, // it will get more predecessors
} OptEntry;

// Surveys the function. The first copy does so, if it comes before any other change.
void opt_start_copies(OptCopier *copier);

// Copies the blocks from `first` to before `end`, which existed when the first copy was made and
// which `first` dominates, and leads the edge from `pred` to the copy of `first` instead. Edges
// back to `first`, and out of the range, go to the original blocks. Constants fold on the way.
void opt_copy_blocks(OptCopier *copier, IrBlockId first, IrBlockId end, IrBlockId pred,
                     OptEntry entry);

// What a value has become in the latest copy.
IrRef opt_copy_of(const OptCopier *copier, IrRef value);

// Returns whether anything was copied; if so, it has called opt_graph_changed.
bool opt_finish_copies(OptCopier *copier);
