// Transfers between memory and rows, compiled once for each common shape.
#include "rt/sim/transfer.h"

// For a whole warp. Does nothing unless every lane is in order.
INLINED bool transfer_scattered(const SimWindow *window, const uint32_t *offsets, SimShape shape,
                                void *const *rows) {
  if (!sim_window_holds(window, 0, shape.size * shape.count, shape.alignment)) return false;
  uint32_t last = window->bytes - shape.size * shape.count;
  _Alignas(32) uint32_t places[LANES];
  Octet wrong = {0};
  EVERY_OCTET (i) {
    Octet octet = ((Octet *)places)[i] = ((const Octet *)offsets)[i] + window->bias;
    wrong |= (Octet)(octet > last) | (octet & (shape.alignment - 1));
  }
  if (!octet_is_zero(&wrong)) return false;
  char *data = window->data;
  _Pragma("GCC unroll 4") for (size_t lane = 0; lane < LANES; lane++, data += window->lane_stride)
      SIM_EACH_ELEMENT (i)
          sim_move_element(shape, rows[i], lane, data + places[lane] + i * shape.size);
  return true;
}

INLINED uint32_t transfer(SimWindow window, const uint32_t *offsets, uint32_t lanes, SimShape shape,
                          void *const *rows) {
  if (lanes == ALL_LANES) {
    bool may_run = !window.lane_stride && (shape.count == 1 || (shape.size == 4 && shape.loads));
    SimRuns runs;
    if (may_run && sim_find_runs(offsets, shape, &runs) && sim_runs_fit(&window, &runs, shape)) {
      sim_move_runs(&window, &runs, shape, rows);
      return 0;
    }
    if (transfer_scattered(&window, offsets, shape, rows)) return 0;
  }
  for (; lanes; lanes &= lanes - 1) {
    size_t lane = first_lane(lanes);
    uint32_t place = offsets[lane] + window.bias;
    if (!sim_window_holds(&window, place, shape.size * shape.count, shape.alignment)) break;
    char *at = window.data + place + lane * window.lane_stride;
    SIM_EACH_ELEMENT (i) sim_move_element(shape, rows[i], lane, at + i * shape.size);
  }
  return lanes;
}

#define SHAPES(X) X(1, 1) X(1, 4) X(2, 1) X(2, 2) X(4, 1) X(4, 2) X(4, 3) X(4, 4) X(8, 1) X(8, 2)

#define DEFINE_TRANSFER(name, size, count, loads)                                                  \
  VECTORISED static uint32_t name(const SimWindow *window, const uint32_t *offsets,                \
                                  uint32_t lanes, void *const *rows, uint32_t alignment) {         \
    void *own[count]; /* which the stores are known not to change */                               \
    for (unsigned i = 0; i < count; i++) own[i] = rows[i];                                         \
    return transfer(*window, offsets, lanes, (SimShape){size, count, alignment, loads}, own);      \
  }
#define DEFINE_TRANSFERS(size, count)                                                              \
  DEFINE_TRANSFER(store_##count##_of_##size, size, count, false)                                   \
  DEFINE_TRANSFER(load_##count##_of_##size, size, count, true)
SHAPES(DEFINE_TRANSFERS)

SimTransfer *sim_transfer_for(SimShape shape) {
#define LIST_TRANSFERS(size, count)                                                                \
  [size][count] = {store_##count##_of_##size, load_##count##_of_##size},
  static SimTransfer *const transfers[9][5][2] = {SHAPES(LIST_TRANSFERS)};
  return shape.size <= 8 && shape.count <= 4 ? transfers[shape.size][shape.count][shape.loads]
                                             : NULL;
}
