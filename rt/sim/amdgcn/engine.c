// Launches: does what the runtime and the command processor do with a kernel's descriptor, then
// gives a block's waves turns until they have all ended.
#include <stdlib.h>

#include "rt/sim/amdgcn/pipeline.h"
#include "rt/sim/grid.h"

// Registers start as this, so that code which counts on an input it did not ask for goes wrong.
enum { JUNK = 0xcd };
enum { PACKET_BYTES = 64, JUMPS_PER_TURN = 1024, WATCHED_ROUNDS = 64 };

static unsigned bits(uint32_t word, unsigned low, unsigned width) {
  return word >> low & low_bits(width);
}

static void destroy_block(void *slot, SimStatistics *total) {
  Block *block = slot;
  Dispatch *dispatch = block->dispatch;
  total->instructions += block->instructions;
  for (Unit unit = 0; unit < UNIT_COUNT; unit++) dispatch->busy[unit] += block->busy[unit];
  dispatch->block_cycles += block->cycles;
  dispatch->longest_block = MAX_OF(dispatch->longest_block, block->longest);
  for (unsigned i = 0; i < dispatch->wave_count; i++) free(block->waves[i].own_stretch);
  sim_races_destroy(block->view.races);
  free(block);
}

static void number_items(Wave *wave) {
  const Dispatch *dispatch = wave->block->dispatch;
  const uint32_t *group = dispatch->group;
  unsigned lanes = wave->halves * LANES, first = wave->number * lanes;
  unsigned dimensions = 1 + bits(dispatch->descriptor.rsrc2, AMD_RSRC2_ITEM_DIMENSIONS, 2);
  unsigned x = first % group[0], y = first / group[0] % group[1], z = first / group[0] / group[1];
  memset(wave->item_indices, JUNK, sizeof wave->item_indices);
  for (unsigned lane = 0; lane < lanes && z < group[2]; lane++) {
    wave->item_indices[lane / LANES][lane % LANES] =
        (x | y << 10 | z << 20) & low_bits(10 * dimensions);
    if (++x == group[0] && (x = 0, ++y == group[1])) y = 0, z++;
  }
}

static void *create_block(void *context) {
  Dispatch *dispatch = context;
  unsigned lanes = amd_chips[dispatch->module->image.chip].lanes;
  size_t rows = STAGE_ROWS + dispatch->module->rows, count = dispatch->wave_count;
  size_t waves_at = align_up(sizeof(Block), 64),
         rows_at = align_up(waves_at + count * sizeof(Wave), 64);
  size_t lds_at = rows_at + count * rows * lanes * 4,
         scratch_at = align_up(lds_at + dispatch->lds_bytes, 64);
  char *memory =
      aligned_alloc(64, align_up(scratch_at + count * lanes * dispatch->scratch_stride, 64));
  if (!memory) return NULL;
  Block *block = (Block *)memory;
  *block = (Block){dispatch, .waves = (Wave *)(memory + waves_at),
                   .view = {dispatch->module->machine, memory + lds_at, dispatch->lds_bytes,
                            dispatch->kernel->one_warp_per_wave ? 1 : lanes / LANES}};
  for (unsigned i = 0; i < count; i++) {
    Row *first = (Row *)(memory + rows_at) + i * rows * (lanes / LANES) + STAGE_ROWS;
    block->waves[i] =
        (Wave){{first, first + rows},
               lanes / LANES,
               dispatch->module->image.chip,
               .block = block,
               .number = i,
               .scratch = memory + scratch_at + (size_t)i * lanes * dispatch->scratch_stride};
    number_items(&block->waves[i]);
  }
  if (!block->view.machine->checking || amdsim_start_checking(block)) return block;
  free(block);
  return NULL;
}

// Those that are the same for every wave.
static void prepare_scalar_inputs(Dispatch *dispatch) {
  const AmdDescriptor *descriptor = &dispatch->descriptor;
  const struct {
    unsigned dwords;
    uint64_t value;
  } user[] = {[AMD_PROPERTY_SCRATCH_BUFFER] = {4, PRIVATE_APERTURE},
              [AMD_PROPERTY_DISPATCH] = {2, (uintptr_t)dispatch->packet},
              [AMD_PROPERTY_QUEUE] = {2, 0},
              [AMD_PROPERTY_KERNARG] = {2, (uintptr_t)dispatch->arguments},
              [AMD_PROPERTY_DISPATCH_ID] = {2, 0},
              [AMD_PROPERTY_FLAT_SCRATCH] = {2, PRIVATE_APERTURE},
              [AMD_PROPERTY_SCRATCH_SIZE] = {1, dispatch->scratch_bytes}};
  memset(dispatch->inputs, JUNK, sizeof dispatch->inputs);
  for (unsigned i = 0, next = 0; i < COUNT_OF(user); i++) {
    if (!(descriptor->properties >> i & 1)) continue;
    memcpy(&dispatch->inputs[next], &user[i].value, 4 * MIN_OF(user[i].dwords, 2));
    next += user[i].dwords;
  }
}

static void set_scalar_inputs(Wave *wave) {
  const Dispatch *dispatch = wave->block->dispatch;
  const AmdDescriptor *descriptor = &dispatch->descriptor;
  memcpy(wave->s, dispatch->inputs, sizeof dispatch->inputs);
  unsigned next = bits(descriptor->rsrc2, AMD_RSRC2_USER_SGPRS, 5);
  const uint32_t *index = wave->block->index;
  unsigned wanted = bits(descriptor->rsrc2, AMD_RSRC2_GROUP_X, 3);
  for (unsigned i = 0; i < 3 && wave->chip != AMD_GFX1201; i++)
    if (wanted >> i & 1) wave->s[next++] = index[i];
  if (wave->chip == AMD_GFX1201) {
    wave->s[AMD_TTMP0 + 9] = index[0];
    if (wanted & 6) wave->s[AMD_TTMP0 + 7] = index[1] | (wanted & 4 ? index[2] << 16 : 0);
  }
  next += bits(descriptor->rsrc2, AMD_RSRC2_GROUP_INFO, 1);
  if (wave->chip == AMD_GFX90A && bits(descriptor->rsrc2, AMD_RSRC2_SCRATCH, 1))
    wave->s[next] = wave->number << 16; // the wave's offset, which memory.c looks for
}

static void start_wave(Wave *wave) {
  const Dispatch *dispatch = wave->block->dispatch;
  const uint32_t *group = dispatch->group;
  unsigned lanes = wave->halves * LANES, first = wave->number * lanes;
  unsigned active = MIN_OF(lanes, group[0] * group[1] * group[2] - first);
  set_scalar_inputs(wave);
  wave_set_scalar(wave, AMD_EXEC, 2, low_bits(active));
  for (unsigned half = 0; half < wave->halves; half++) {
    memset(wave->v[half], JUNK, MIN_OF(dispatch->vgprs, dispatch->module->rows) * sizeof(Row));
    memcpy(wave->v[half], wave->item_indices[half], sizeof(Row));
  }
  wave->mode = bits(dispatch->descriptor.rsrc1, AMD_RSRC1_ROUNDING, 8);
  wave->s[IEEE_MODE] =
      wave->chip != AMD_GFX1201 && bits(dispatch->descriptor.rsrc1, AMD_RSRC1_IEEE_MODE, 1);
  wave->next = dispatch->entry;
  wave->state = WAVE_READY;
  wave->stretch = &dispatch->stretches->start;
  wave->signalled = false;
  if (wave->block->view.machine->checking) wave->watch = (Watch){0};
}

static void start_block(void *slot, const uint32_t index[3]) {
  Block *block = slot;
  memcpy(block->index, index, sizeof block->index);
  if (block->view.races) sim_races_reset(block->view.races);
  memset(block->view.shared, 0, block->dispatch->lds_bytes);
  for (unsigned i = 0; i < block->dispatch->wave_count; i++) {
    start_wave(&block->waves[i]);
    block->waves[i].clock = block->cycles;
  }
}

// Releases the barrier if every wave has reached it or ended. Returns whether all have ended.
static bool synchronise(Block *block) {
  Wave *end = block->waves + block->dispatch->wave_count;
  uint64_t clock = 0;
  bool finished = true;
  for (Wave *wave = block->waves; wave < end; wave++) {
    if (wave->state != WAVE_FINISHED && !wave->signalled) return false;
    finished &= wave->state == WAVE_FINISHED;
    clock = MAX_OF(clock, wave->clock);
  }
  for (Wave *wave = block->waves; wave < end; wave++) {
    if (wave->state == WAVE_AT_BARRIER) wave->state = WAVE_READY, wave->clock = clock;
    wave->signalled = false;
  }
  if (block->view.races) sim_races_join_warps(block->view.races, ALL_LANES, ALL_LANES);
  if (finished)
    block->longest = MAX_OF(block->longest, clock - block->cycles), block->cycles = clock;
  return finished;
}

static bool host_call_failed(SimModule *module, SimFault *fault) {
  if (!module->host_call_error) return false;
  pthread_mutex_lock(&module->host_lock);
  *fault = module->host_calls.fault;
  pthread_mutex_unlock(&module->host_lock);
  return true;
}

// Sets of waves.
typedef struct Round {
  uint32_t ran, repeated;
} Round;

// Gives each wave a turn.
static SimBlockState run_round(Block *block, Round *round) {
  bool polled = false;
  for (Wave *wave = block->waves; wave < block->waves + block->dispatch->wave_count; wave++) {
    if (wave->state != WAVE_READY) continue;
    wave->jumps_left = JUMPS_PER_TURN, wave->polled = false;
    amdsim_run_wave(wave);
    if (wave->state == WAVE_FAULTED || host_call_failed(block->dispatch->module, block->fault))
      return SIM_BLOCK_FAULTED;
    polled |= wave->polled && wave->state != WAVE_FINISHED;
    round->ran |= 1U << wave->number;
    if (block->view.machine->checking && amdsim_repeats(wave))
      round->repeated |= 1U << wave->number;
  }
  return synchronise(block) ? SIM_BLOCK_FINISHED : polled ? SIM_BLOCK_POLLING : SIM_BLOCK_PAUSED;
}

static SimBlockState resume_block(void *slot, SimFault *fault) {
  Block *block = slot;
  block->fault = fault;
  Round round = {0};
  uint64_t changes = block->view.changes;
  for (unsigned count = 1;; count++) {
    SimBlockState state = run_round(block, &round);
    if (state == SIM_BLOCK_FINISHED || state == SIM_BLOCK_FAULTED ||
        !block->view.machine->checking || block->view.changes != changes || count == WATCHED_ROUNDS)
      return state;
    if (round.ran && round.repeated == round.ran) {
      amdsim_describe_deadlock(&block->waves[first_lane(round.ran)]);
      return SIM_BLOCK_STUCK;
    }
  }
}

static const char *read_descriptor(Dispatch *dispatch, uint32_t dynamic_lds) {
  SimModule *module = dispatch->module;
  AmdChip chip = module->image.chip;
  const AmdChipInfo *info = &amd_chips[chip];
  AmdDescriptor *d = &dispatch->descriptor;
  const Elf64_Sym *symbol = image_symbol(&module->image, dispatch->kernel->symbol);
  if (!symbol || symbol->st_value % sizeof *d || symbol->st_value >= module->size)
    return "its descriptor is missing or misaligned";
  memcpy(d, module->base + symbol->st_value, sizeof *d);
  dispatch->entry = amdsim_step_at(module, symbol->st_value + d->entry);
  if (!dispatch->entry || dispatch->entry->address % 256) return "its entry is misplaced";
  if (bits(d->properties, AMD_PROPERTY_WAVE32, 1) != (info->lanes == 32) || d->kernarg_preload)
    return "the simulator has neither its wave size nor preloaded arguments";
  unsigned system_sgprs = __builtin_popcount(bits(d->rsrc2, AMD_RSRC2_GROUP_X, 4));
  if (chip == AMD_GFX1100 && bits(d->rsrc2, AMD_RSRC2_USER_SGPRS, 5) + system_sgprs < 16)
    return "gfx1100 must be asked to initialise at least 16 SGPRs";

  uint32_t total = 8 * (bits(d->rsrc1, AMD_RSRC1_VGPR_BLOCKS, 6) + 1);
  dispatch->vgprs = MIN_OF(total, 256), dispatch->sgprs = info->sgprs;
  if (amd_is_cdna(chip)) {
    // gfx90a reserves flat scratch only if the kernel uses it.
    unsigned reserved = chip == AMD_GFX90A && !bits(d->properties, AMD_PROPERTY_FLAT_SCRATCH, 1)
                            ? 4
                            : AMD_RESERVED_SGPRS;
    dispatch->vgprs = MIN_OF(total, 4 * (bits(d->rsrc3, AMD_RSRC3_ACCUM_OFFSET, 6) + 1));
    dispatch->agprs = MIN_OF(total - dispatch->vgprs, 256);
    dispatch->sgprs =
        MIN_OF(8 * (bits(d->rsrc1, AMD_RSRC1_SGPR_BLOCKS, 4) + 1) - reserved, info->sgprs);
  }

  uint64_t scratch = d->scratch_bytes;
  if (bits(d->properties, AMD_PROPERTY_DYNAMIC_STACK, 1)) scratch += module->machine->stack_bytes;
  if (!bits(d->rsrc2, AMD_RSRC2_SCRATCH, 1)) scratch = 0;
  if (scratch > info->scratch_bytes) return "it needs more scratch memory than a thread can have";
  if ((uint64_t)d->lds_bytes + dynamic_lds > info->lds_bytes)
    return "it needs more LDS than a block can have";
  dispatch->scratch_bytes = align_up(scratch, 4), dispatch->lds_bytes = d->lds_bytes + dynamic_lds;
  // An odd number of cache lines keeps the lanes in different sets.
  dispatch->scratch_stride = scratch ? align_up(scratch, 64) | 64 : 0;
  return NULL;
}

static void fill_packet_and_hidden_arguments(Dispatch *dispatch, const SimLaunch *launch) {
  const uint32_t *grid = launch->grid, *group = dispatch->group;
  uint64_t hidden[] = {grid[0],  grid[1],  grid[2], group[0],
                       group[1], group[2], 3,       launch->dynamic_shared_bytes};
  for (unsigned i = 0; i < COUNT_OF(hidden); i++) {
    SimParameter place = dispatch->kernel->hidden[i];
    memcpy(dispatch->arguments + place.offset, &hidden[i], MIN_OF(place.size, sizeof *hidden));
  }
  struct {
    uint16_t header, dimensions, group[4];
    uint32_t items[3], scratch_bytes, lds_bytes;
    uint64_t kernel;
    char *arguments;
  } packet = {0,
              3,
              {group[0], group[1], group[2]},
              {grid[0] * group[0], grid[1] * group[1], grid[2] * group[2]},
              dispatch->scratch_bytes,
              dispatch->lds_bytes,
              0,
              dispatch->arguments};
  memcpy(dispatch->packet, &packet, sizeof packet);
}

static bool run(Dispatch *dispatch, const SimLaunch *launch, SimStatistics *statistics,
                SimFault *fault) {
  static const SimBlockRunner runner = {create_block, start_block, resume_block, destroy_block};
  const ImageKernel *kernel = dispatch->kernel;
  const uint32_t *group = dispatch->group;
  if (kernel->public.parameter_bytes)
    memcpy(dispatch->arguments, launch->arguments, kernel->public.parameter_bytes);
  memcpy(dispatch->block, launch->block, sizeof dispatch->block);
  if (!image_shape_workgroup(kernel, launch->block, dispatch->group, fault)) return false;
  if (kernel->one_warp_per_wave)
    memcpy(dispatch->arguments + kernel->block_dim_offset, launch->block, sizeof launch->block);
  const char *problem = read_descriptor(dispatch, launch->dynamic_shared_bytes);
  if (problem) {
    sim_fault_set(fault, SIM_OUT_OF_RESOURCES, "cannot launch kernel %s: %s", kernel->public.name,
                  problem);
    return false;
  }
  unsigned lanes = amd_chips[dispatch->module->image.chip].lanes;
  dispatch->wave_count = (group[0] * group[1] * group[2] + lanes - 1) / lanes;
  fill_packet_and_hidden_arguments(dispatch, launch);
  prepare_scalar_inputs(dispatch);
  if (!sim_grid_run(dispatch->module->machine, launch, &runner, dispatch, statistics, fault))
    return false;
  statistics->cycles =
      amdsim_cycles(dispatch, (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2]);
  return true;
}

static bool launch_kernel(SimModule *module, const SimLaunch *launch, SimStatistics *statistics,
                          SimFault *fault) {
  Dispatch dispatch = {module, (const ImageKernel *)launch->kernel};
  dispatch.stretches = &module->stretches[dispatch.kernel - module->image.kernels.items];
  SimMemory *memory = &module->machine->memory;
  // Compilers round their scalar loads of arguments up, within a cache line.
  dispatch.packet = sim_memory_allocate(
      memory, PACKET_BYTES + align_up(dispatch.kernel->kernarg_bytes, 64), SIM_REGION_CONSTANT);
  if (!dispatch.packet) {
    sim_fault_set(fault, SIM_OUT_OF_MEMORY, "out of memory for a kernel's arguments");
    return false;
  }
  dispatch.arguments = dispatch.packet + PACKET_BYTES;
  bool succeeded = run(&dispatch, launch, statistics, fault);
  sim_memory_release(memory, dispatch.packet);
  return succeeded;
}

static const SimKernel *find_kernel(SimModule *module, const char *name) {
  const ImageKernel *kernel = image_kernel(&module->image, name);
  return kernel ? &kernel->public : NULL;
}

static bool find_variable(SimModule *module, const char *name, SimVariable *variable) {
  const Elf64_Sym *symbol = image_symbol(&module->image, name);
  if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || symbol->st_shndx == SHN_ABS)
    return false;
  *variable = (SimVariable){module->base + symbol->st_value, symbol->st_size};
  return true;
}

const SimEngine sim_amdgcn_engine = {amdsim_load, amdsim_unload, find_kernel, find_variable,
                                     launch_kernel};
