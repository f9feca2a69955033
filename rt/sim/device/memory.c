// The simulated device's allocations, copies and fills.
#include <unistd.h>

#include "rt/sim/device/simulator.h"

static size_t total_memory(void) { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

static cudaError_t memory_info(Device *device, size_t *available, size_t *total) {
  SimMemory *memory = &((Simulator *)device)->machine->memory;
  *total = total_memory();
  pthread_rwlock_rdlock(&memory->lock);
  *available = *total - MIN_OF(memory->allocated_bytes, *total);
  pthread_rwlock_unlock(&memory->lock);
  return cudaSuccess;
}

static const SimRegionKind region_kinds[] = {[MEMORY_PINNED] = SIM_REGION_PINNED,
                                             [MEMORY_DEVICE] = SIM_REGION_DEVICE,
                                             [MEMORY_MANAGED] = SIM_REGION_MANAGED};

static cudaError_t allocate(Device *device, MemoryKind kind, size_t size, void **block) {
  USABLE(sim, device);
  if (size > total_memory()) return cudaErrorMemoryAllocation;
  *block = sim_memory_allocate(&sim->machine->memory, size, region_kinds[kind]);
  return *block ? cudaSuccess : cudaErrorMemoryAllocation;
}

static bool release_region(Simulator *sim, MemoryKind kind, void *base, bool owned) {
  SimMemory *memory = &sim->machine->memory;
  SimRegion region;
  pthread_rwlock_wrlock(&sim->running);
  bool released = sim_memory_find(memory, (uintptr_t)base, &region) &&
                  region.kind == region_kinds[kind] && region.owned == owned &&
                  sim_memory_release(memory, base);
  pthread_rwlock_unlock(&sim->running);
  return released;
}

static cudaError_t release(Device *device, MemoryKind kind, void *block) {
  USABLE(sim, device);
  return release_region(sim, kind, block, true) ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t pin(Device *device, void *host, size_t size) {
  USABLE(sim, device);
  return sim_memory_register(&sim->machine->memory, host, size, SIM_REGION_PINNED)
             ? cudaSuccess
             : cudaErrorHostMemoryAlreadyRegistered;
}

static cudaError_t unpin(Device *device, void *host) {
  USABLE(sim, device);
  return release_region(sim, MEMORY_PINNED, host, false) ? cudaSuccess
                                                         : cudaErrorHostMemoryNotRegistered;
}

static MemoryRange find_memory(Device *device, const void *address) {
  SimRegion region;
  if (!sim_memory_find(&((Simulator *)device)->machine->memory, (uintptr_t)address, &region) ||
      (uintptr_t)address - region.base >= region.size)
    return (MemoryRange){MEMORY_UNKNOWN};
  return (MemoryRange){region.kind == SIM_REGION_PINNED    ? MEMORY_PINNED
                       : region.kind == SIM_REGION_MANAGED ? MEMORY_MANAGED
                                                           : MEMORY_DEVICE,
                       (void *)region.base, region.size};
}

// Whether the rows lie within one allocation, or may be taken for the host's.
static bool holds_rows(Device *device, const void *start, size_t pitch, size_t width, size_t height,
                       bool on_device) {
  MemoryRange range = find_memory(device, start);
  if (range.kind == MEMORY_UNKNOWN) return !on_device;
  size_t room = range.size - (size_t)((const char *)start - (const char *)range.base);
  return width <= room && (height == 1 || height - 1 <= (room - width) / pitch);
}

static cudaError_t copy(Device *device, const DeviceCopy *rows, cudaStream_t stream, bool wait) {
  (void)wait;
  Simulator *sim = (Simulator *)device;
  cudaError_t error = simulator_check_stream(sim, stream);
  if (error) return error;
  size_t width = rows->width, height = rows->height;
  if (!holds_rows(device, rows->to, rows->to_pitch, width, height, rows->to_device) ||
      !holds_rows(device, rows->from, rows->from_pitch, width, height, rows->from_device))
    return cudaErrorInvalidValue;
  for (size_t y = 0; y < height; y++) {
    char *to = (char *)rows->to + y * rows->to_pitch;
    const char *from = (const char *)rows->from + y * rows->from_pitch;
    memmove(to, from, width);
    sim_memory_note_write(&sim->machine->memory, to, from, width);
  }
  return cudaSuccess;
}

static cudaError_t fill(Device *device, const DeviceFill *rows, cudaStream_t stream) {
  Simulator *sim = (Simulator *)device;
  cudaError_t error = simulator_check_stream(sim, stream);
  if (error) return error;
  if (!holds_rows(device, rows->to, rows->pitch, rows->width, rows->height, true))
    return cudaErrorInvalidValue;
  for (size_t y = 0; y < rows->height; y++) {
    char *to = memset((char *)rows->to + y * rows->pitch, rows->value, rows->width);
    sim_memory_note_write(&sim->machine->memory, to, NULL, rows->width);
  }
  return cudaSuccess;
}

void simulator_add_memory(DeviceOps *operations) {
  operations->memory_info = memory_info;
  operations->allocate = allocate;
  operations->release = release;
  operations->pin = pin;
  operations->unpin = unpin;
  operations->find_memory = find_memory;
  operations->copy = copy;
  operations->fill = fill;
}
