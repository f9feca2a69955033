// The file may be anything, so every offset and count in it is checked before use.
#include "rt/sim/amdgcn/image.h"

#include "base/bits.h"
#include "be_amdgcn/object/descriptor.h"

enum { OSABI_HSA = 64, ABI_VERSION_4 = 2, NOTE_METADATA = 32, MAX_KERNARG_BYTES = 1 << 20 };

typedef struct Reader {
  Image *image;
  Arena arena;
  size_t file_size;
  const uint8_t *at, *end; // in the metadata
  SimFault *fault;
  jmp_buf escape;
} Reader;

static void require(Reader *r, bool condition, const char *problem) {
  if (condition) return;
  sim_fault_set(r->fault, SIM_INVALID_IMAGE, "invalid AMD code object: %s", problem);
  longjmp(r->escape, 1);
}

static const void *file_range(Reader *r, uint64_t offset, uint64_t size, unsigned alignment) {
  require(r, offset <= r->file_size && size <= r->file_size - offset && offset % alignment == 0,
          "it is cut short, or a table is out of place");
  return r->image->file + offset;
}

// ---- MessagePack

typedef enum ItemKind { NUMBER, STRING, ARRAY, MAP } ItemKind;

typedef struct Item {
  ItemKind kind;
  uint64_t value; // or length
  const char *text;
} Item;

static const uint8_t *take(Reader *r, uint64_t size) {
  require(r, size <= (size_t)(r->end - r->at), "its metadata is cut short");
  return (r->at += size) - size;
}

static uint64_t big_endian(Reader *r, unsigned size) {
  uint64_t value = 0;
  for (const uint8_t *byte = take(r, size); size--; byte++) value = value << 8 | *byte;
  return value;
}

static Item next_item(Reader *r) {
  unsigned tag = *take(r, 1);
  Item item = {NUMBER, tag == 0xc3 ? 1 : tag < 0x80 ? tag : 0};
  if (tag >= 0x80 && tag < 0xa0)
    item = (Item){tag < 0x90 ? MAP : ARRAY, tag & 15};
  else if (tag >= 0xa0 && tag < 0xc0)
    item = (Item){STRING, tag & 31};
  else if (tag >= 0xcc && tag <= 0xd3)
    item.value = big_endian(r, 1 << (tag & 3));
  else if (tag >= 0xd9 && tag <= 0xdb)
    item = (Item){STRING, big_endian(r, 1 << (tag - 0xd9))};
  else if (tag >= 0xdc && tag <= 0xdf)
    item = (Item){tag & 2 ? MAP : ARRAY, big_endian(r, 2 << (tag & 1))};
  else
    require(r, tag <= 0xc3 || tag >= 0xe0, "its metadata holds a value of an unknown type");
  if (item.kind == STRING) item.text = (const char *)take(r, item.value);
  return item;
}

static Item expect(Reader *r, ItemKind kind) {
  Item item = next_item(r);
  require(r, item.kind == kind && item.value <= INT32_MAX, "its metadata holds a wrong value");
  return item;
}

static void skip_value(Reader *r) {
  for (uint64_t left = 1; left; left--) {
    Item item = next_item(r);
    if (item.kind >= ARRAY) left += item.value << (item.kind == MAP);
  }
}

static bool is(Item item, const char *text) {
  return item.value == strlen(text) && !memcmp(item.text, text, item.value);
}

static uint32_t number(Reader *r) { return (uint32_t)expect(r, NUMBER).value; }

static const char *string(Reader *r) {
  Item item = expect(r, STRING);
  return arena_string(&r->arena, item.text, item.value);
}

// ---- Metadata

static void read_arguments(Reader *r, ImageKernel *kernel) {
  static const char hidden[COUNT_OF(kernel->hidden)][24] = {
      "hidden_block_count_x", "hidden_block_count_y",   "hidden_block_count_z",
      "hidden_group_size_x",  "hidden_group_size_y",    "hidden_group_size_z",
      "hidden_grid_dims",     "hidden_dynamic_lds_size"};
  VEC(SimParameter) parameters = {0};
  for (uint64_t count = expect(r, ARRAY).value; count--;) {
    SimParameter parameter = {0};
    const char *kind = "";
    for (uint64_t fields = expect(r, MAP).value; fields--;) {
      Item key = expect(r, STRING);
      if (is(key, ".offset"))
        parameter.offset = number(r);
      else if (is(key, ".size"))
        parameter.size = number(r);
      else if (is(key, ".value_kind"))
        kind = string(r);
      else
        skip_value(r);
    }
    for (unsigned i = 0; i < COUNT_OF(hidden); i++)
      if (!strcmp(kind, hidden[i])) kernel->hidden[i] = parameter;
    if (strncmp(kind, "hidden_", 7) != 0) VEC_PUSH(&r->arena, parameters, parameter);
  }
  kernel->public.parameters = parameters.items;
  kernel->public.parameter_count = parameters.count;
}

static void settle_arguments(Reader *r, ImageKernel *kernel) {
  SimKernel *public = &kernel->public;
  uint32_t end = kernel->one_warp_per_wave ? kernel->block_dim_offset + 12 : 0;
  if (kernel->one_warp_per_wave) {
    require(r, public->parameter_count, "a kernel lacks its block size argument");
    public->parameter_count--;
    public->max_threads = public->max_threads / 64 * 32;
  }
  for (uint32_t i = 0; i < public->parameter_count; i++) {
    uint32_t after = public->parameters[i].offset + public->parameters[i].size;
    public->parameter_bytes = MAX_OF(public->parameter_bytes, after);
  }
  for (unsigned i = 0; i < COUNT_OF(kernel->hidden); i++)
    end = MAX_OF(end, kernel->hidden[i].offset + kernel->hidden[i].size);
  require(r,
          MAX_OF(end, public->parameter_bytes) <= kernel->kernarg_bytes &&
              kernel->kernarg_bytes <= MAX_KERNARG_BYTES,
          "a kernel's arguments do not fit its argument segment");
}

static void read_kernel(Reader *r) {
  ImageKernel kernel = {0};
  for (uint64_t fields = expect(r, MAP).value; fields--;) {
    Item key = expect(r, STRING);
    if (is(key, ".name"))
      kernel.public.name = string(r);
    else if (is(key, ".symbol"))
      kernel.symbol = string(r);
    else if (is(key, ".args"))
      read_arguments(r, &kernel);
    else if (is(key, ".kernarg_segment_size"))
      kernel.kernarg_bytes = number(r);
    else if (is(key, ".group_segment_fixed_size"))
      kernel.public.shared_bytes = number(r);
    else if (is(key, ".private_segment_fixed_size"))
      kernel.public.local_bytes = number(r);
    else if (is(key, ".vgpr_count"))
      kernel.public.registers = number(r);
    else if (is(key, ".max_flat_workgroup_size"))
      kernel.public.max_threads = number(r);
    else if (is(key, AMD_ONE_WARP_KEY))
      kernel.one_warp_per_wave = true, kernel.block_dim_offset = number(r);
    else
      skip_value(r);
  }
  require(r, kernel.public.name && kernel.symbol, "a kernel has no name");
  require(r, kernel.public.max_threads <= 1024, "a kernel's workgroup limit is over 1024");
  settle_arguments(r, &kernel);
  VEC_PUSH(&r->arena, r->image->kernels, kernel);
}

static void read_notes(Reader *r, const Elf64_Phdr *segment) {
  for (uint64_t at = segment->p_offset; at < segment->p_offset + segment->p_filesz;) {
    const Elf64_Nhdr *note = file_range(r, at, sizeof *note, 4);
    at += sizeof *note + align_up(note->n_namesz, 4);
    r->at = file_range(r, at, note->n_descsz, 1), r->end = r->at + note->n_descsz;
    at += align_up(note->n_descsz, 4);
    if (note->n_type != NOTE_METADATA) continue;
    for (uint64_t fields = expect(r, MAP).value; fields--;) {
      if (!is(expect(r, STRING), "amdhsa.kernels"))
        skip_value(r);
      else
        for (uint64_t count = expect(r, ARRAY).value; count--;) read_kernel(r);
    }
  }
}

// ---- ELF

static void read_symbols(Reader *r, const Elf64_Shdr *table) {
  Image *image = r->image;
  require(r, table->sh_link < image->section_count, "its symbols have no names");
  const Elf64_Shdr *names = &image->sections[table->sh_link];
  image->names = file_range(r, names->sh_offset, names->sh_size, 1);
  require(r, names->sh_size && !image->names[names->sh_size - 1], "a symbol's name has no end");
  image->symbols = file_range(r, table->sh_offset, table->sh_size, 8);
  image->symbol_count = table->sh_size / sizeof(Elf64_Sym);
  for (size_t i = 0; i < image->symbol_count; i++)
    require(r, image->symbols[i].st_name < names->sh_size, "a symbol's name is out of place");
}

static void read_sites(Reader *r, const Elf64_Shdr *section) {
  Image *image = r->image;
  if (section->sh_size < sizeof(AmdSitesHeader) ||
      memcmp(image->file + section->sh_offset, AMD_SITES_MAGIC, sizeof AMD_SITES_MAGIC) != 0)
    return;
  const AmdSitesHeader *header = file_range(r, section->sh_offset, section->sh_size, 8);
  const char *end = (const char *)header + section->sh_size;
  uint64_t room = section->sh_size - sizeof *header;
  require(r, header->count <= room / sizeof(AmdSiteRecord) && !end[-1], "its lines are cut short");
  image->sites = (const AmdSiteRecord *)(header + 1), image->site_count = header->count;
  image->site_files = (const char *)(image->sites + image->site_count);
  for (const AmdSiteRecord *site = image->sites; site < image->sites + image->site_count; site++)
    require(r, site->file < end - image->site_files && (!site->bytes || site->alignment),
            "a record of its lines is damaged");
}

static void read_file(Reader *r) {
  Image *image = r->image;
  const Elf64_Ehdr *header = file_range(r, 0, sizeof *header, 8);
  require(r,
          !memcmp(header->e_ident, ELFMAG, SELFMAG) && header->e_machine == EM_AMDGPU &&
              header->e_type == ET_DYN && header->e_ident[EI_OSABI] == OSABI_HSA,
          "it is not a linked HSA code object");
  require(r, header->e_ident[EI_ABIVERSION] >= ABI_VERSION_4, "its version is older than 4");
  while (image->chip < AMD_CHIP_COUNT &&
         (amd_chips[image->chip].elf_flags ^ header->e_flags) & 0xff)
    image->chip++;
  require(r, image->chip < AMD_CHIP_COUNT, "it is for an unsupported GPU");
  image->segment_count = header->e_phnum, image->section_count = header->e_shnum;
  image->segments = file_range(r, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), 8);
  image->sections = file_range(r, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8);
  for (const Elf64_Shdr *s = image->sections; s < image->sections + image->section_count; s++) {
    if (s->sh_type != SHT_NOBITS)
      file_range(r, s->sh_offset, s->sh_size, s->sh_type == SHT_RELA ? 8 : 1);
    if (s->sh_type == SHT_DYNSYM) read_symbols(r, s);
    if (s->sh_type == SHT_PROGBITS && !s->sh_flags) read_sites(r, s);
  }
  for (const Elf64_Phdr *s = image->segments; s < image->segments + image->segment_count; s++) {
    file_range(r, s->p_offset, s->p_filesz, 1);
    require(r, s->p_filesz <= s->p_memsz && !((s->p_vaddr | s->p_memsz) >> 40),
            "a segment is out of place");
    if (s->p_type == PT_NOTE) read_notes(r, s);
  }
}

bool image_read(Image *image, const void *file, size_t size, SimFault *fault) {
  Reader reader = {image, {.heap = &image->heap}, size, .fault = fault};
  *image = (Image){.heap.escape = &reader.escape, .file = file};
  if (setjmp(reader.escape)) {
    if (image->heap.exhausted) sim_fault_set(fault, SIM_OUT_OF_MEMORY, "out of memory");
    return false;
  }
  read_file(&reader);
  image->heap.escape = NULL;
  return true;
}

void image_free(Image *image) { heap_free(&image->heap); }

const Elf64_Sym *image_symbol(const Image *image, const char *name) {
  for (size_t i = 1; i < image->symbol_count; i++)
    if (image->symbols[i].st_shndx && !strcmp(image->names + image->symbols[i].st_name, name))
      return &image->symbols[i];
  return NULL;
}

ImageKernel *image_kernel(const Image *image, const char *name) {
  VEC_EACH (kernel, image->kernels)
    if (!strcmp(kernel->public.name, name)) return kernel;
  return NULL;
}

bool image_shape_workgroup(const ImageKernel *kernel, const uint32_t block[3], uint32_t group[3],
                           SimFault *fault) {
  uint32_t threads = block[0] * block[1] * block[2];
  if (threads > kernel->public.max_threads) {
    sim_fault_set(fault, SIM_OUT_OF_RESOURCES,
                  "kernel %s is limited to %u threads a block%s, and was launched with %u",
                  kernel->public.name, kernel->public.max_threads,
                  kernel->one_warp_per_wave ? ", as each of its warps needs a wave of its own" : "",
                  threads);
    return false;
  }
  memcpy(group, block, 3 * sizeof *block);
  if (!kernel->one_warp_per_wave) return true;
  group[0] = 2 * align_up(threads, 32), group[1] = group[2] = 1;
  return true;
}
