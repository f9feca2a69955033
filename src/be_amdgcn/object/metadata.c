// The metadata from which the runtime learns each kernel's arguments and needs. One description
// gives both the note's MessagePack and the assembler's YAML.
#include "base/bits.h"
#include "be_amdgcn/object/writer.h"

typedef struct Emitter {
  Text *out;
  bool yaml;
  unsigned depth;
  struct {
    uint32_t header, items; // a map's keys count as items
    bool is_map;
  } open[6];
} Emitter;

static void big_endian(char *at, uint32_t value, unsigned size) {
  for (unsigned i = 0; i < size; i++) at[i] = (char)(value >> 8 * (size - 1 - i));
}

static void tagged(Emitter *e, uint8_t tag, uint32_t value, unsigned size) {
  text_char(e->out, (char)tag);
  big_endian(text_extend(e->out, size), value, size);
}

static void next_item(Emitter *e) {
  uint32_t index = e->open[e->depth].items++;
  if (!e->yaml || !index) return;
  if (e->open[e->depth].is_map && index % 2)
    text_put(e->out, ": ");
  else if (e->depth == 5)
    text_put(e->out, ", ");
  else
    text_format(e->out, ",\n%*s", e->depth * 2, "");
}

static void begin(Emitter *e, bool is_map) {
  next_item(e);
  e->depth++;
  e->open[e->depth].header = e->out->length;
  e->open[e->depth].items = 0;
  e->open[e->depth].is_map = is_map;
  if (e->yaml)
    text_char(e->out, is_map ? '{' : '[');
  else
    tagged(e, is_map ? 0xdf : 0xdd, 0, 4);
}

static void end(Emitter *e) {
  bool is_map = e->open[e->depth].is_map;
  if (e->yaml)
    text_char(e->out, is_map ? '}' : ']');
  else
    big_endian(e->out->data + e->open[e->depth].header + 1, e->open[e->depth].items >> is_map, 4);
  e->depth--;
}

static void word(Emitter *e, const char *text, const char *suffix) {
  size_t length = strlen(text) + strlen(suffix);
  next_item(e);
  if (!e->yaml) tagged(e, length < 32 ? 0xa0 | length : 0xdb, length, length < 32 ? 0 : 4);
  text_put(e->out, text), text_put(e->out, suffix);
}

static void number(Emitter *e, uint32_t value) {
  next_item(e);
  if (e->yaml)
    text_unsigned(e->out, value);
  else
    tagged(e, value < 128 ? value : 0xce, value, value < 128 ? 0 : 4);
}

static void key(Emitter *e, const char *name) { word(e, name, ""); }

static void number_field(Emitter *e, const char *name, uint32_t value) {
  key(e, name), number(e, value);
}

// YAML would take a kernel called `y` or `true` for a Boolean.
static void name_field(Emitter *e, const char *field, const char *name, const char *suffix) {
  key(e, field);
  if (!e->yaml) {
    word(e, name, suffix);
    return;
  }
  word(e, "!str '", "");
  for (; *name; name++) text_append(e->out, *name == '\'' ? "''" : name, *name == '\'' ? 2 : 1);
  text_format(e->out, "%s'", suffix);
}

static void argument(Emitter *e, uint32_t offset, uint32_t size, const char *kind,
                     const char *axis) {
  begin(e, true);
  number_field(e, ".offset", offset);
  number_field(e, ".size", size);
  key(e, ".value_kind"), word(e, kind, axis);
  end(e);
}

static void arguments(Emitter *e, const AmdKernel *kernel, AmdArgumentLayout layout) {
  static const char axes[][2] = {"x", "y", "z"};
  key(e, ".args"), begin(e, false);
  for (uint32_t i = 0; i < kernel->parameter_count; i++)
    argument(e, kernel->parameters[i].offset, kernel->parameters[i].size, "by_value", "");
  if (kernel->one_warp_per_wave) argument(e, layout.block_dim, 12, "by_value", "");
  if (kernel->hidden_arguments) {
    for (unsigned i = 0; i < 3; i++)
      argument(e, layout.hidden + AMD_HIDDEN_BLOCK_COUNT + 4 * i, 4, "hidden_block_count_",
               axes[i]);
    for (unsigned i = 0; i < 3; i++)
      argument(e, layout.hidden + AMD_HIDDEN_GROUP_SIZE + 2 * i, 2, "hidden_group_size_", axes[i]);
    argument(e, layout.hidden + AMD_HIDDEN_DYNAMIC_LDS, 4, "hidden_dynamic_lds_size", "");
  }
  end(e);
}

static uint32_t workgroup_limit(AmdChip chip, const AmdKernel *kernel) {
  uint32_t bound = kernel->max_threads ? kernel->max_threads : 1024;
  if (kernel->one_warp_per_wave) bound = 2 * align_up(bound, 32);
  return MIN_OF(bound, amd_threads_per_block(chip, kernel->vgprs, kernel->agprs));
}

static void describe_kernel(Emitter *e, AmdChip chip, const AmdFunction *function) {
  const AmdKernel *kernel = function->kernel;
  AmdArgumentLayout layout = amd_argument_layout(kernel);
  AmdRegisterCounts counts = amd_register_counts(chip, kernel);
  begin(e, true);
  name_field(e, ".name", function->name, "");
  name_field(e, ".symbol", function->name, ".kd");
  arguments(e, kernel, layout);
  number_field(e, ".kernarg_segment_size", layout.size);
  number_field(e, ".kernarg_segment_align", MAX_OF(kernel->parameter_alignment, 8));
  number_field(e, ".group_segment_fixed_size", kernel->lds_bytes);
  number_field(e, ".private_segment_fixed_size", kernel->scratch_bytes);
  number_field(e, ".max_flat_workgroup_size", workgroup_limit(chip, kernel));
  number_field(e, ".wavefront_size", amd_chips[chip].lanes);
  number_field(e, ".sgpr_count", counts.sgprs + (amd_is_cdna(chip) ? AMD_RESERVED_SGPRS : 2));
  number_field(e, ".vgpr_count", counts.vgprs);
  if (amd_is_cdna(chip))
    number_field(e, ".agpr_count", kernel->agprs);
  else
    number_field(e, ".workgroup_processor_mode", 1);
  number_field(e, ".uniform_work_group_size", 1);
  if (kernel->one_warp_per_wave) number_field(e, AMD_ONE_WARP_KEY, layout.block_dim);
  key(e, ".uses_dynamic_stack"), next_item(e);
  if (e->yaml)
    text_put(e->out, kernel->dynamic_stack ? "true" : "false");
  else
    tagged(e, 0xc2 + kernel->dynamic_stack, 0, 0);
  end(e);
}

void amd_write_metadata(const AmdProgram *program, bool yaml, Text *out) {
  Emitter *e = &(Emitter){out, yaml};
  begin(e, true);
  key(e, "amdhsa.version"), begin(e, false), number(e, 1), number(e, 2), end(e);
  key(e, "amdhsa.target"), word(e, "amdgcn-amd-amdhsa--", amd_chips[program->chip].name);
  key(e, "amdhsa.kernels"), begin(e, false);
  for (uint32_t i = 0; i < program->function_count; i++)
    if (program->functions[i].kernel) describe_kernel(e, program->chip, &program->functions[i]);
  end(e);
  end(e);
}
