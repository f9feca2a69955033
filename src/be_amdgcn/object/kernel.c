// A kernel's contract with the dispatcher: its first registers, its arguments and its descriptor.
#include "base/bits.h"
#include "be_amdgcn/object/writer.h"

static AmdReg take(uint8_t *next, bool wanted, unsigned count) {
  if (!wanted) return AMD_OFF;
  *next += count;
  return *next - count;
}

AmdEntryRegisters amd_entry_registers(AmdChip chip, unsigned inputs) {
  AmdEntryRegisters entry;
  uint8_t next = 0;
  bool own_scratch = chip == AMD_GFX90A && inputs & AMD_INPUT_SCRATCH;
  entry.dispatch = take(&next, inputs & AMD_INPUT_DISPATCH, 2);
  entry.kernarg = take(&next, inputs & AMD_INPUT_KERNARG, 2);
  entry.scratch_base = take(&next, own_scratch, 2);
  // gfx1100 initialises SGPRs wrongly unless it is asked for at least 16.
  if (chip == AMD_GFX1100) next = 16 - __builtin_popcount(inputs / AMD_INPUT_GROUP_X & 7);
  entry.user_sgprs = next;
  for (unsigned i = 0; i < 3; i++) {
    bool wanted = inputs & AMD_INPUT_GROUP_X << i;
    entry.group[i] =
        chip == AMD_GFX1201 && wanted ? AMD_TTMP0 + (i ? 7 : 9) : take(&next, wanted, 1);
  }
  entry.scratch_offset = take(&next, own_scratch, 1);
  entry.sgprs = next;
  return entry;
}

AmdArgumentLayout amd_argument_layout(const AmdKernel *kernel) {
  AmdArgumentLayout layout = {0};
  if (kernel->parameter_count) {
    const AmdParameter *last = &kernel->parameters[kernel->parameter_count - 1];
    layout.size = align_up(last->offset + last->size, 4);
  }
  if (kernel->one_warp_per_wave) layout.block_dim = layout.size, layout.size += 12;
  layout.hidden = align_up(layout.size, 8);
  if (kernel->hidden_arguments) layout.size = layout.hidden + AMD_HIDDEN_BYTES;
  return layout;
}

unsigned amd_waves_per_simd(AmdChip chip, unsigned vgprs, unsigned agprs) {
  const AmdChipInfo *info = &amd_chips[chip];
  unsigned given = align_up(align_up(MAX_OF(vgprs, 1), 4) + agprs, info->vgpr_granule);
  return MIN_OF(info->vgpr_file / given, info->waves_per_simd);
}

unsigned amd_threads_per_block(AmdChip chip, unsigned vgprs, unsigned agprs) {
  return MIN_OF(1024, 4 * amd_waves_per_simd(chip, vgprs, agprs) * amd_chips[chip].lanes);
}

AmdRegisterCounts amd_register_counts(AmdChip chip, const AmdKernel *kernel) {
  uint32_t vgprs = MAX_OF(kernel->vgprs, 1), accum_offset = align_up(vgprs, 4);
  return (AmdRegisterCounts){
      accum_offset, kernel->agprs ? accum_offset + kernel->agprs : vgprs,
      MAX_OF(kernel->sgprs, amd_entry_registers(chip, kernel->inputs).sgprs)};
}

static uint32_t bit(bool set, unsigned position) { return (uint32_t)set << position; }

// IEEE mode stays off, so that minimum and maximum drop a signalling NaN as they do in PTX.
AmdDescriptor amd_descriptor(AmdChip chip, const AmdKernel *kernel, uint32_t code_size) {
  AmdRegisterCounts counts = amd_register_counts(chip, kernel);
  AmdEntryRegisters entry = amd_entry_registers(chip, kernel->inputs);
  unsigned inputs = kernel->inputs;
  bool cdna = amd_is_cdna(chip), has_modes = chip != AMD_GFX1201;
  uint32_t item_dimensions = inputs & AMD_INPUT_ITEM_Z ? 2 : !!(inputs & AMD_INPUT_ITEM_Y);
  uint32_t prefetch_lines = MIN_OF((code_size + 127) / 128, chip == AMD_GFX1100 ? 63 : 255);
  return (AmdDescriptor){
      .lds_bytes = kernel->lds_bytes,
      .scratch_bytes = kernel->scratch_bytes,
      .kernarg_bytes = amd_argument_layout(kernel).size,
      .rsrc1 = (counts.vgprs - 1) / 8 << AMD_RSRC1_VGPR_BLOCKS |
               (cdna ? (counts.sgprs + AMD_RESERVED_SGPRS - 1) / 8 : 0) << AMD_RSRC1_SGPR_BLOCKS |
               (kernel->flush_denormals ? 0 : 3) << AMD_RSRC1_DENORMALS_32 |
               3 << AMD_RSRC1_DENORMALS_16_64 | bit(has_modes, AMD_RSRC1_DX10_CLAMP) |
               bit(!cdna, AMD_RSRC1_WGP_MODE) | bit(!cdna, AMD_RSRC1_MEMORY_ORDERED) |
               bit(!cdna, AMD_RSRC1_FORWARD_PROGRESS),
      .rsrc2 = bit(inputs & AMD_INPUT_SCRATCH, AMD_RSRC2_SCRATCH) |
               entry.user_sgprs << AMD_RSRC2_USER_SGPRS |
               (inputs / AMD_INPUT_GROUP_X & 7) << AMD_RSRC2_GROUP_X |
               item_dimensions << AMD_RSRC2_ITEM_DIMENSIONS,
      .rsrc3 = cdna ? (counts.accum_offset / 4 - 1) << AMD_RSRC3_ACCUM_OFFSET
                    : prefetch_lines << AMD_RSRC3_PREFETCH,
      .properties = bit(entry.dispatch != AMD_OFF, AMD_PROPERTY_DISPATCH) |
                    bit(entry.kernarg != AMD_OFF, AMD_PROPERTY_KERNARG) |
                    bit(entry.scratch_base != AMD_OFF, AMD_PROPERTY_FLAT_SCRATCH) |
                    bit(!cdna, AMD_PROPERTY_WAVE32) |
                    bit(kernel->dynamic_stack, AMD_PROPERTY_DYNAMIC_STACK),
  };
}
