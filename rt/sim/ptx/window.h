// Finds the window through which most of a warp's lanes reach memory.
#pragma once
#include "rt/sim/ptx/state.h"

typedef struct Reach {
  _Alignas(32) uint32_t low_words[LANES];
  SimWindow window;
  const uint32_t *offsets;
  uint32_t strays; // lanes that are far from the first, and must go by sim_ptx_reach
} Reach;

// Leaves the addresses' low words in `offsets`, and returns the lanes whose high word differs.
INLINED uint32_t split_addresses(const uint64_t *addresses, uint32_t high, uint32_t *offsets) {
  Octet strays = {0};
  EVERY_OCTET (i) {
    Octet a = ((const Octet *)addresses)[2 * i], b = ((const Octet *)addresses)[2 * i + 1];
    // These shuffles keep within the halves of a vector, so the lanes come as 0 1 4 5 2 3 6 7.
    Octet lows = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
    Octet highs = __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
    ((Octet *)offsets)[i] = __builtin_shufflevector(lows, lows, 0, 1, 4, 5, 2, 3, 6, 7);
    strays |= (Octet)(highs != high) & ((Octet){1, 2, 16, 32, 4, 8, 64, 128} << 8 * i);
  }
  return octet_union(&strays);
}

// The address is in the operation's first row.
INLINED void reach_together(Warp *warp, const Op *op, bool writes, Reach *reach) {
  Block *block = warp->block;
  SimWindow *window = &reach->window;
  const void *row = row_in(warp->frame, op->rows[0]);
  PtxSpace space = op->space;
  reach->offsets = row, reach->strays = 0;
  if (op->rows[0] & ROW_WIDE) {
    unsigned lane = first_lane(warp->lanes);
    uint64_t first = ((const uint64_t *)row)[lane], page = first >> 32 << 32;
    reach->offsets = reach->low_words;
    if (warp->lanes == 1U << lane)
      reach->low_words[lane] = (uint32_t)first;
    else
      reach->strays = split_addresses(row, first >> 32, reach->low_words) & warp->lanes;
    if (!space) space = page >= SHARED_WINDOW ? sim_ptx_classify(first) : PTX_GLOBAL;
    if (space == PTX_GLOBAL || space == PTX_CONST) {
      sim_open_global_window(window, &block->view, (uintptr_t)op / sizeof *op, page + op->immediate,
                             (uint32_t)first, writes);
      return;
    }
    // In the other spaces the sum must not leave its 32 bits.
    if ((first + op->immediate - (op->space ? 0 : page)) >> 32) space = PTX_GENERIC;
  }
  const SimLaunch *launch = block->run->launch;
  if (space == PTX_SHARED)
    sim_open_window(window, block->view.shared, block->view.shared_bytes, op->immediate, 0);
  else if (space == PTX_LOCAL)
    sim_open_window(window, warp->stack, warp->frame->local_top, op->immediate, warp->stack_stride);
  else
    sim_open_window(window, (char *)launch->arguments,
                    space == PTX_PARAM && !writes ? launch->kernel->parameter_bytes : 0,
                    op->immediate, 0);
}
