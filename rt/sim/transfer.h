// The quick way between memory and rows, for the lanes of a warp whose accesses are plainly in
// order. It leaves any others to view.h, which also serves the checker.
#pragma once
#include <string.h>

#include "base/bits.h"
#include "rt/sim/lanes.h"
#include "rt/sim/view.h"

// A stretch of memory. A lane with the 32-bit `offset` is at data + (offset + bias) % 2^32, plus
// its number times lane_stride, and may touch what lies within `bytes` of data.
typedef struct SimWindow {
  char *data;
  uint64_t bytes;
  uint32_t bias, lane_stride;
} SimWindow;

// Member by member, since a copy of the whole would wait for those stores.
INLINED void sim_open_window(SimWindow *window, char *data, uint64_t bytes, uint32_t bias,
                             uint32_t lane_stride) {
  window->data = data, window->bytes = bytes, window->bias = bias,
  window->lane_stride = lane_stride;
}

// The window for the addresses `origin + offset`, around the given one. It is empty if that is
// wild. `site` numbers the instruction, which mostly keeps to one region.
INLINED void sim_open_global_window(SimWindow *window, SimView *view, uintptr_t site,
                                    uint64_t origin, uint32_t offset, bool writes) {
  uint64_t address = origin + offset;
  uint8_t *hint = &view->hints[site % SIM_REGION_HINTS];
  const SimRegion *region = &view->regions[*hint];
  if (address - region->base >= region->reach && (region = sim_view_region(view, address)))
    *hint = region - view->regions;
  if (!region || (writes && region->kind == SIM_REGION_CONSTANT)) {
    sim_open_window(window, NULL, 0, 0, 0);
    return;
  }
  uint64_t inside = address - region->base, before = MIN_OF(inside, offset);
  uint64_t after = MIN_OF(region->reach - inside, (UINT64_C(1) << 32) - offset);
  sim_open_window(window, (char *)(address - before), before + after, before - offset, 0);
}

// Each lane moves `count` elements of `size` bytes, one for each row. Those under 4 bytes take 4 in
// their row. The inlined functions are quick only for a constant shape.
typedef struct SimShape {
  unsigned size, count, alignment;
  bool loads;
} SimShape;

INLINED bool sim_window_holds(const SimWindow *window, uint32_t place, unsigned bytes,
                              unsigned alignment) {
  return (uint64_t)place + bytes <= window->bytes &&
         !(((uintptr_t)window->data + place) & (alignment - 1));
}

#define SIM_MOVE_AS(InRow, InMemory)                                                               \
  {                                                                                                \
    typedef InMemory Loose __attribute__((aligned(1)));                                            \
    if (shape.loads)                                                                               \
      ((InRow *)row)[lane] = *(Loose *)at;                                                         \
    else                                                                                           \
      *(Loose *)at = (InMemory)((InRow *)row)[lane];                                               \
  }

INLINED void sim_move_element(SimShape shape, void *row, size_t lane, char *at) {
  if (shape.size == 8) SIM_MOVE_AS(uint64_t, uint64_t)
  if (shape.size == 4) SIM_MOVE_AS(uint32_t, uint32_t)
  if (shape.size == 2) SIM_MOVE_AS(uint32_t, uint16_t)
  if (shape.size == 1) SIM_MOVE_AS(uint32_t, uint8_t)
}

#define SIM_EACH_ELEMENT(i) _Pragma("GCC unroll 4") for (unsigned i = 0; i < shape.count; i++)

// As is usual, every eight lanes of a warp read one place, or have single elements side by side.
typedef struct SimRuns {
  uint32_t lowest;          // offset
  uint32_t starts[4], span; // from there: each, and the furthest
  uint32_t bits;            // in which the starts differ
  bool side_by_side, found;
} SimRuns;

enum { SIM_KEPT_RUNS = 4 }; // for instructions that use the same offsets again

INLINED bool sim_find_runs(const uint32_t *offsets, SimShape shape, SimRuns *runs) {
  uint32_t step = offsets[1] - offsets[0];
  bool side_by_side = shape.count == 1 && step == shape.size;
  if (!side_by_side && (step || !shape.loads)) return runs->found = false;
  Octet differences = {0}, rises = {0};
  if (side_by_side) rises = (Octet){0, 1, 2, 3, 4, 5, 6, 7} * shape.size;
  uint32_t lowest = UINT32_MAX, highest = 0, bits = 0;
  EVERY_OCTET (i) {
    uint32_t start = offsets[8 * i];
    differences |= (((const Octet *)offsets)[i] - rises) ^ start;
    lowest = MIN_OF(lowest, start), highest = MAX_OF(highest, start), bits |= start ^ offsets[0];
  }
  EVERY_OCTET (i) runs->starts[i] = offsets[8 * i] - lowest;
  runs->lowest = lowest, runs->span = highest - lowest, runs->bits = bits;
  runs->side_by_side = side_by_side;
  return runs->found = octet_is_zero(&differences);
}

// The window must have no stride.
INLINED bool sim_runs_fit(const SimWindow *window, const SimRuns *runs, SimShape shape) {
  uint64_t place = (uint32_t)(runs->lowest + window->bias);
  unsigned bytes = shape.size * (shape.count == 1 && runs->side_by_side ? 8 : shape.count);
  return place + runs->span + bytes <= window->bytes &&
         !((((uintptr_t)window->data + place) | runs->bits) & (shape.alignment - 1));
}

INLINED void sim_move_runs_by(const SimWindow *window, const SimRuns *runs, unsigned step,
                              SimShape shape, void *const *rows) {
  char *lowest = window->data + (uint32_t)(runs->lowest + window->bias);
  EVERY_OCTET (octet) {
    char *first = lowest + runs->starts[octet];
    SIM_EACH_ELEMENT (i) {
      char *start = first + i * shape.size;
      char *row = (char *)rows[i] + 8 * octet * MAX_OF(shape.size, 4);
      INDEPENDENT for (size_t lane = 0; lane < 8; lane++)
          sim_move_element(shape, row, lane, start + lane * step);
    }
  }
}

INLINED void sim_move_runs(const SimWindow *window, const SimRuns *runs, SimShape shape,
                           void *const *rows) {
  if (shape.count == 1 && runs->side_by_side)
    sim_move_runs_by(window, runs, shape.size, shape, rows);
  else
    sim_move_runs_by(window, runs, 0, shape, rows);
}

// Any access: returns the lanes that it has not served. A row may be `offsets` itself.
typedef uint32_t SimTransfer(const SimWindow *window, const uint32_t *offsets, uint32_t lanes,
                             void *const *rows, uint32_t alignment);

SimTransfer *sim_transfer_for(SimShape shape); // whatever its alignment; null for a rare shape

// ---- Atomic updates, of words of 2, 4 or 8 bytes

// What a lane makes of the word; the bits beyond its size are ignored.
typedef uint64_t SimCombine(const void *context, unsigned lane, uint64_t old);

INLINED uint64_t sim_read_word(const void *at, unsigned size) {
  if (size == 4) return __atomic_load_n((const uint32_t *)at, __ATOMIC_SEQ_CST);
  if (size == 8) return __atomic_load_n((const uint64_t *)at, __ATOMIC_SEQ_CST);
  return __atomic_load_n((const uint16_t *)at, __ATOMIC_SEQ_CST);
}

#define SIM_REPLACE_AS(T)                                                                          \
  (contended ? __sync_bool_compare_and_swap((T *)at, (T)old, (T)value)                             \
             : (*(T *)at = (T)value, true))

INLINED bool sim_replace_word(void *at, unsigned size, uint64_t old, uint64_t value,
                              bool contended) {
  if (size == 4) return SIM_REPLACE_AS(uint32_t);
  return size == 8 ? SIM_REPLACE_AS(uint64_t) : SIM_REPLACE_AS(uint16_t);
}

// The lanes take their turns in order, and each finds what it saw in `olds`. Neighbours on one word
// share one exchange with the host's other threads.
INLINED void sim_update(SimView *view, char *const *words, uint32_t lanes, unsigned size,
                        SimCombine *combine, const void *context, uint64_t *olds) {
  while (lanes) {
    char *at = words[first_lane(lanes)];
    bool contended = (uintptr_t)at - (uintptr_t)view->shared >= view->shared_bytes;
    uint64_t old = sim_read_word(at, size), value = old;
    uint32_t rest = lanes;
    do {
      olds[first_lane(rest)] = value;
      value = combine(context, first_lane(rest), value) & low_bits(8 * size);
      rest &= rest - 1;
    } while (rest && words[first_lane(rest)] == at);
    if (value == old || sim_replace_word(at, size, old, value, contended)) lanes = rest;
    view->changes += value != old;
  }
}
