// Loads a code object: maps its segments, applies its relocations and decodes its code into steps.
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "rt/sim/amdgcn/pipeline.h"

enum { RELOCATION_ABS64 = 3, RELOCATION_RELATIVE64 = 13 };

static int compare_to_step(const void *address, const void *step) {
  uint64_t wanted = *(const uint64_t *)address, found = ((const Step *)step)->address;
  return (wanted > found) - (wanted < found);
}

const Step *amdsim_step_at(const SimModule *module, uint64_t address) {
  if (!module->step_count) return NULL;
  const Step *step =
      bsearch(&address, module->steps, module->step_count, sizeof *step, compare_to_step);
  return step && step->inst.form == AMD_DUAL_SECOND ? step - 1 : step;
}

static int compare_tables(const void *a, const void *b) { return memcmp(a, b, 2 * sizeof(Row)); }

const void *amdsim_keep(SimModule *module, const Row table[2]) {
  void **found = tfind(table, &module->tables, compare_tables);
  if (found) return *found;
  void *copy = aligned_alloc(64, 2 * sizeof(Row));
  if (copy && tsearch(memcpy(copy, table, 2 * sizeof(Row)), &module->tables, compare_tables))
    return copy;
  free(copy);
  module->lacked_memory = true;
  return NULL;
}

void amdsim_describe(const SimModule *module, const Step *step, char *out, size_t size) {
  // The buffer is large enough for any instruction, so the text never needs its arena.
  char buffer[512];
  Text text = {.data = buffer, .capacity = sizeof buffer};
  if (step->inst.form == AMD_DUAL_SECOND) step--;
  AmdInst pair[2] = {step->inst, step[step->inst.form == AMD_DUAL_FIRST].inst};
  amd_print(&text, module->image.chip, pair, NULL);
  snprintf(out, size, "'%s' at %#x", text_string(&text), step->address);
}

static bool invalid(SimFault *fault, const char *problem) {
  sim_fault_set(fault, SIM_INVALID_IMAGE, "invalid AMD code object: %s", problem);
  return false;
}

static bool out_of_memory(SimFault *fault) {
  sim_fault_set(fault, SIM_OUT_OF_MEMORY, "out of memory while loading a code object");
  return false;
}

static bool is_loaded(const SimModule *module, uint64_t address, uint64_t size) {
  return address <= module->size && size <= module->size - address;
}

static bool relocate(SimModule *module, const Elf64_Shdr *section, SimFault *fault) {
  const Image *image = &module->image;
  const Elf64_Rela *entry = (const Elf64_Rela *)(image->file + section->sh_offset);
  for (size_t left = section->sh_size / sizeof *entry; left--; entry++) {
    uint64_t value = (uintptr_t)module->base + entry->r_addend, symbol = ELF64_R_SYM(entry->r_info);
    if (ELF64_R_TYPE(entry->r_info) == RELOCATION_ABS64) {
      if (symbol >= image->symbol_count || !image->symbols[symbol].st_shndx)
        return invalid(fault, "it refers to an undefined symbol");
      value += image->symbols[symbol].st_value;
    } else if (ELF64_R_TYPE(entry->r_info) != RELOCATION_RELATIVE64) {
      return invalid(fault, "it has a relocation of an unsupported type");
    }
    if (!is_loaded(module, entry->r_offset, 8))
      return invalid(fault, "a relocation is out of place");
    memcpy(module->base + entry->r_offset, &value, 8);
  }
  return true;
}

static bool map_segments(SimModule *module, SimFault *fault) {
  const Image *image = &module->image;
  const Elf64_Phdr *end = image->segments + image->segment_count;
  for (const Elf64_Phdr *s = image->segments; s < end; s++)
    if (s->p_type == PT_LOAD)
      module->size = MAX_OF(module->size, align_up(s->p_vaddr + s->p_memsz, 64));
  module->base = sim_memory_allocate(&module->machine->memory, module->size + sizeof(AmdMailbox),
                                     SIM_REGION_VARIABLE);
  if (!module->base) return out_of_memory(fault);
  for (const Elf64_Phdr *s = image->segments; s < end; s++)
    if (s->p_type == PT_LOAD)
      memcpy(module->base + s->p_vaddr, image->file + s->p_offset, s->p_filesz);
  for (size_t i = 0; i < image->symbol_count; i++)
    if (image->symbols[i].st_shndx != SHN_ABS &&
        !is_loaded(module, image->symbols[i].st_value, image->symbols[i].st_size))
      return invalid(fault, "a symbol lies outside the segments");
  for (size_t i = 0; i < image->section_count; i++)
    if (image->sections[i].sh_type == SHT_RELA && !relocate(module, &image->sections[i], fault))
      return false;

  module->host_calls =
      (HostCalls){(AmdMailbox *)(module->base + module->size), &module->machine->heap,
                  &module->machine->memory, &module->host_call_error};
  const Elf64_Sym *pointer = image_symbol(image, AMD_MAILBOX_SYMBOL);
  if (pointer && is_loaded(module, pointer->st_value, 8))
    memcpy(module->base + pointer->st_value, &module->host_calls.mailbox, 8);
  return true;
}

static Source plan_source(AmdChip chip, const AmdInst *inst, unsigned index) {
  AmdReg reg = inst->src[index];
  Source source = constant_source(0);
  source.dwords = amd_src_dwords(chip, inst, index);
  if (amd_is_vector_register(reg)) {
    source.index = reg - AMD_V0, source.is_vector = true, source.is_constant = false;
  } else if (reg == AMD_LITERAL || amd_is_inline_constant(reg)) {
    source.constant = amd_constant_bits(amd_ops[inst->op].src[index], reg, inst->literal);
  } else if (reg >= AMD_SHARED_BASE && reg <= AMD_PRIVATE_LIMIT) {
    source.constant =
        (reg < AMD_PRIVATE_BASE ? SHARED_APERTURE : PRIVATE_APERTURE) | (reg & 1 ? 0 : UINT32_MAX);
    if (source.dwords == 1) source.constant = (uint32_t)source.constant;
  } else if (reg != AMD_OFF && reg != AMD_NULL) {
    source = scalar_source(reg, source.dwords);
  }
  return source;
}

static const Step *unsupported(Wave *wave, const Step *step) {
  return amdsim_fault(wave, step, 0, SIM_ILLEGAL_INSTRUCTION,
                      "the simulator cannot run this instruction");
}

static const Step *past_the_end(Wave *wave, const Step *step) {
  return amdsim_fault(wave, step - 1, 0, SIM_INVALID_PC, "execution ran off the end of the code");
}

static void plan(SimModule *module, Step *step) {
  AmdChip chip = module->image.chip;
  const AmdInst *inst = &step->inst;
  const AmdOpInfo *info = &amd_ops[inst->op];
  step->extra = constant_source(0);
  step->result_dwords = amd_dst_dwords(chip, inst, 0);
  step->result_row = inst->dst[0] - AMD_V0;
  if (amd_is_vector_register(inst->dst[0]))
    module->rows = MAX_OF(module->rows, inst->dst[0] + step->result_dwords - AMD_V0 + 0u);
  for (unsigned i = 0; i < 4; i++) {
    Source *source = &step->sources[i];
    *source = plan_source(chip, inst, i);
    if (source->is_vector) module->rows = MAX_OF(module->rows, source->index + source->dwords + 0u);
  }
  if (info->flags & AMD_MATRIX)
    step->run = amdsim_matrix;
  else if (info->flags & AMD_CROSS_LANE || inst->op == AMD_V_SWAP_B32)
    amdsim_plan_cross_lane(step);
  else if (info->format == AMD_SMEM || info->format >= AMD_DS)
    amdsim_plan_memory(module, step);
  else if (info->format < AMD_SMEM)
    amdsim_plan_scalar(step);
  if (!step->run && !amdsim_plan_control(chip, step)) {
    amdsim_plan_vector(module, step);
    if (!step->run) step->run = unsupported;
  }
  amdsim_plan_waits(chip, step);
  amdsim_plan_timing(chip, step);
}

static bool bad_step(const SimModule *module, const Step *step, const char *problem,
                     SimFault *fault) {
  char text[256];
  amdsim_describe(module, step, text, sizeof text);
  sim_fault_set(fault, SIM_INVALID_IMAGE, "invalid AMD code object: %s: %s", text, problem);
  return false;
}

static bool decode(SimModule *module, const Elf64_Phdr *code, SimFault *fault) {
  AmdDecoder decoder;
  amd_decoder_init(&decoder, module->image.chip);
  const uint32_t *words = (const uint32_t *)(module->base + code->p_vaddr);
  size_t count = code->p_filesz / 4;
  module->steps = calloc(count + 1, sizeof(Step));
  if (!module->steps) return out_of_memory(fault);
  for (size_t at = 0, used; at < count; at += used) {
    AmdInst pair[2];
    Step *step = &module->steps[module->step_count];
    used = amd_decode(&decoder, words + at, count - at, pair);
    if (!used) {
      sim_fault_set(fault, SIM_INVALID_IMAGE,
                    "the simulator does not know the instruction %08x at %#zx", words[at],
                    (size_t)code->p_vaddr + at * 4);
      return false;
    }
    unsigned parts = 1 + (pair->form == AMD_DUAL_FIRST);
    for (unsigned i = 0; i < parts; i++)
      step[i] = (Step){.inst = pair[i], .address = code->p_vaddr + at * 4, .size = used * 4};
    const char *problem = amd_check(module->image.chip, pair);
    if (problem) return bad_step(module, step, problem, fault);
    module->step_count += parts;
    while (parts--) plan(module, step + parts); // the first of a pair answers for both
  }
  Step *end = &module->steps[module->step_count];
  *end = (Step){past_the_end, .ends_stretch = true, .inst = amd_inst(AMD_S_NOP, AMD_PLAIN)};
  amdsim_attach_sites(module);
  for (Step *step = end; step-- > module->steps;)
    step->next = step[1].run && !step->with_next ? step + 1 : step[1].next;
  for (Step *step = module->steps; step < module->steps + module->step_count; step++) {
    if (!(amd_ops[step->inst.op].flags & AMD_BRANCHES)) continue;
    step->target = amdsim_step_at(module, step->address + 4 + 4 * step->inst.imm);
    if (!step->target) return bad_step(module, step, "no instruction starts at its target", fault);
    module->steps[step->target - module->steps].is_target = true;
  }
  amdsim_plan_lds(module);
  return true;
}

static bool load(SimModule *module, const char *target, size_t size, SimFault *fault) {
  const Image *image = &module->image;
  if (!image_read(&module->image, module->file, size, fault)) return false;
  if (image->chip != amd_chip_named(target)) {
    sim_fault_set(fault, SIM_INVALID_IMAGE, "the code object is for %s, not %s",
                  amd_chips[image->chip].name, target);
    return false;
  }
  if (!map_segments(module, fault)) return false;
  for (const Elf64_Phdr *s = image->segments; s < image->segments + image->segment_count; s++) {
    if (s->p_type != PT_LOAD || !(s->p_flags & PF_X)) continue;
    if (module->steps || s->p_vaddr % 4 || (s->p_vaddr + s->p_filesz) >> 32)
      return invalid(fault, "its code is not one aligned segment in the first 4 GB");
    if (!decode(module, s, fault)) return false;
  }
  module->stretches = calloc(image->kernels.count + 1, sizeof *module->stretches);
  if (!module->stretches) return out_of_memory(fault);
  for (size_t i = 0; i < image->kernels.count; i++) amdsim_stretches_init(&module->stretches[i]);
  return module->lacked_memory ? out_of_memory(fault) : amdsim_check_hazards(module, fault);
}

SimModule *amdsim_load(SimMachine *machine, const char *target, const void *file, size_t size,
                       SimFault *fault) {
  SimModule *module = malloc(sizeof *module + size);
  if (!module) return out_of_memory(fault), NULL;
  *module = (SimModule){machine, .file = memcpy(module + 1, file, size), .rows = 1,
                        .host_lock = PTHREAD_MUTEX_INITIALIZER};
  if (load(module, target, size, fault)) return module;
  amdsim_unload(module);
  return NULL;
}

void amdsim_unload(SimModule *module) {
  if (module->base) sim_memory_release(&module->machine->memory, module->base);
  host_calls_forget(&module->host_calls);
  for (size_t i = 0; module->stretches && i < module->image.kernels.count; i++)
    amdsim_stretches_free(&module->stretches[i]);
  free(module->stretches);
  tdestroy(module->tables, free);
  image_free(&module->image);
  free(module->steps);
  free(module);
}
