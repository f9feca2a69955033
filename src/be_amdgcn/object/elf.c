// Writes a program as a linked ELF shared object, which is what an HSA loader takes.
#include <elf.h>

#include "base/bits.h"
#include "be_amdgcn/object/writer.h"

enum { OSABI_HSA = 64, ABI_VERSION_5 = 3, NOTE_METADATA = 32, RELOCATION_RELATIVE64 = 13 };
enum { PAGE = 4096, SEGMENT_COUNT = 5, DYNAMIC_ENTRIES = 9 };

// In file order. Each loaded segment is a run of them.
typedef enum SectionId {
  NO_SECTION,
  NOTE,
  DYNSYM,
  HASH,
  DYNSTR,
  RELA,
  RODATA,
  TEXT,
  DYNAMIC,
  DATA,
  BSS,
  SYMTAB,
  STRTAB,
  SHSTRTAB,
  SITES, // only with line information
  SECTION_COUNT
} SectionId;

static const struct {
  char name[16];
  uint8_t type, flags, link, entry_size;
  uint16_t alignment;
} section_kinds[SECTION_COUNT] = {
    [NOTE] = {".note", SHT_NOTE, SHF_ALLOC, 0, 0, 4},
    [DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, DYNSTR, sizeof(Elf64_Sym), 8},
    [HASH] = {".hash", SHT_HASH, SHF_ALLOC, DYNSYM, 4, 4},
    [DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 0, 0, 1},
    [RELA] = {".rela.dyn", SHT_RELA, SHF_ALLOC, DYNSYM, sizeof(Elf64_Rela), 8},
    [RODATA] = {".rodata", SHT_PROGBITS, SHF_ALLOC, 0, 0, sizeof(AmdDescriptor)},
    [TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0, AMD_KERNEL_ALIGNMENT},
    [DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, DYNSTR, sizeof(Elf64_Dyn), 8},
    [DATA] = {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 0, 0, 8},
    [BSS] = {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 0, 0, 8},
    [SYMTAB] = {".symtab", SHT_SYMTAB, 0, STRTAB, sizeof(Elf64_Sym), 8},
    [STRTAB] = {".strtab", SHT_STRTAB, 0, 0, 0, 1},
    [SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 0, 0, 1},
    [SITES] = {".heddle.sites", SHT_PROGBITS, 0, 0, 0, 8},
};

typedef struct Place {
  SectionId section;
  uint64_t offset;
} Place;

typedef struct Writer {
  Arena arena;
  const AmdProgram *program;
  SectionId section_count;
  Elf64_Shdr headers[SECTION_COUNT];
  Text contents[SECTION_COUNT];
  AmdCode *codes;
  Place *functions, *descriptors, *variables;
} Writer;

// Adds bytes to a section; zeros if `data` is null.
static Place add(Writer *w, SectionId id, const void *data, uint64_t size, uint64_t alignment) {
  Elf64_Shdr *header = &w->headers[id];
  Place place = {id, align_up(header->sh_size, alignment)};
  header->sh_addralign = MAX_OF(header->sh_addralign, alignment);
  header->sh_size = place.offset + size;
  if (id == BSS) return place;
  size_t added = header->sh_size - w->contents[id].length;
  memset(text_extend(&w->contents[id], added), 0, added);
  if (data) memcpy(w->contents[id].data + place.offset, data, size);
  return place;
}

static uint64_t address(const Writer *w, Place place) {
  return w->headers[place.section].sh_addr + place.offset;
}

static uint64_t resolve(const Writer *w, AmdAddress target) {
  return address(w, (target.is_function ? w->functions : w->variables)[target.index]) +
         target.addend;
}

static void patch(Writer *w, Place place, uint64_t offset, const void *data, size_t size) {
  memcpy(w->contents[place.section].data + place.offset + offset, data, size);
}

static void pad_text(Writer *w, uint32_t alignment, uint32_t word) {
  while (w->headers[TEXT].sh_size % alignment) add(w, TEXT, &word, 4, 4);
}

static void add_code_and_data(Compilation *compilation, Writer *w) {
  const AmdProgram *program = w->program;
  for (uint32_t i = 0; i < program->function_count; i++) {
    const AmdFunction *function = &program->functions[i];
    w->codes[i] = amd_assemble(compilation, &w->arena, program->chip, function);
    if (function->kernel) {
      pad_text(w, AMD_KERNEL_ALIGNMENT, amd_text_padding(AMD_GFX90A).word); // s_nop, on every chip
      w->descriptors[i] = add(w, RODATA, NULL, sizeof(AmdDescriptor), sizeof(AmdDescriptor));
    }
    w->functions[i] = add(w, TEXT, w->codes[i].words, amd_code_size(&w->codes[i]), 4);
  }
  AmdPadding padding = amd_text_padding(program->chip);
  pad_text(w, padding.alignment, padding.word);
  for (uint32_t i = 0; i < padding.count; i++) add(w, TEXT, &padding.word, 4, 4);

  static const SectionId sections[] = {[AMD_RODATA] = RODATA, [AMD_DATA] = DATA, [AMD_BSS] = BSS};
  for (uint32_t i = 0; i < program->variable_count; i++) {
    const AmdVariable *variable = &program->variables[i];
    w->variables[i] = add(w, sections[amd_variable_section(variable)], variable->data,
                          variable->size, MAX_OF(variable->alignment, 1));
    add(w, RELA, NULL, variable->reference_count * sizeof(Elf64_Rela), 8);
  }
}

static void add_note(Writer *w) {
  Text metadata = {.arena = &w->arena};
  amd_write_metadata(w->program, false, &metadata);
  add(w, NOTE, &(Elf64_Nhdr){sizeof "AMDGPU", metadata.length, NOTE_METADATA}, sizeof(Elf64_Nhdr),
      4);
  add(w, NOTE, "AMDGPU", sizeof "AMDGPU", 4);
  add(w, NOTE, metadata.data, metadata.length, 4);
  add(w, NOTE, NULL, 0, 4);
}

static uint32_t add_string(Writer *w, SectionId id, const char *string) {
  return (uint32_t)add(w, id, string, strlen(string) + 1, 1).offset;
}

// Until finish_symbols, a symbol's value is its offset in its section.
static void add_symbol(Writer *w, bool global, const char *name, int type, Place place,
                       uint64_t size) {
  Elf64_Sym symbol = {.st_name = add_string(w, STRTAB, name),
                      .st_info = ELF64_ST_INFO(global ? STB_GLOBAL : STB_LOCAL, type),
                      .st_other = global ? STV_PROTECTED : STV_DEFAULT,
                      .st_shndx = place.section,
                      .st_value = place.offset,
                      .st_size = size};
  add(w, SYMTAB, &symbol, sizeof symbol, 8);
  if (!global) return;
  symbol.st_name = add_string(w, DYNSTR, name);
  add(w, DYNSYM, &symbol, sizeof symbol, 8);
}

static void add_symbols(Writer *w, bool global) {
  const AmdProgram *program = w->program;
  for (uint32_t i = 0; i < program->function_count; i++) {
    const char *name = program->functions[i].name;
    if (global != (program->functions[i].kernel != NULL)) continue;
    add_symbol(w, global, name, STT_FUNC, w->functions[i], amd_code_size(&w->codes[i]));
    if (global)
      add_symbol(w, true, arena_format(&w->arena, "%s.kd", name), STT_OBJECT, w->descriptors[i],
                 sizeof(AmdDescriptor));
  }
  for (uint32_t i = 0; i < program->variable_count; i++) {
    const AmdVariable *variable = &program->variables[i];
    if (variable->exported == global)
      add_symbol(w, global, variable->name, STT_OBJECT, w->variables[i], variable->size);
  }
}

// One bucket, chaining every symbol: loaders walk the table, and only its length is ever read.
static void add_symbol_tables(Writer *w) {
  add(w, SYMTAB, NULL, sizeof(Elf64_Sym), 8), add(w, DYNSYM, NULL, sizeof(Elf64_Sym), 8);
  add_string(w, STRTAB, ""), add_string(w, DYNSTR, "");
  add_symbols(w, false);
  w->headers[SYMTAB].sh_info = w->headers[SYMTAB].sh_size / sizeof(Elf64_Sym);
  w->headers[DYNSYM].sh_info = 1;
  add_symbols(w, true);
  uint32_t count = w->headers[DYNSYM].sh_size / sizeof(Elf64_Sym);
  add(w, HASH, (uint32_t[]){1, count, count - 1, 0}, 16, 4);
  for (uint32_t i = 0; i + 1 < count; i++) add(w, HASH, &i, 4, 4);
}

static void finish_symbols(Writer *w, SectionId table) {
  Elf64_Sym *symbols = (Elf64_Sym *)w->contents[table].data;
  for (size_t i = 0; i < w->headers[table].sh_size / sizeof *symbols; i++)
    symbols[i].st_value += w->headers[symbols[i].st_shndx].sh_addr;
}

// Segments share pages in the file but not in memory.
static void lay_out(Writer *w) {
  uint64_t offset = sizeof(Elf64_Ehdr) + SEGMENT_COUNT * sizeof(Elf64_Phdr), bias = 0;
  for (SectionId id = NOTE; id < SECTION_COUNT; id++) {
    Elf64_Shdr *header = &w->headers[id];
    if (id == TEXT || id == DYNAMIC) bias += PAGE;
    offset = align_up(offset + bias, header->sh_addralign) - bias;
    header->sh_offset = offset;
    if (header->sh_flags) header->sh_addr = offset + bias;
    offset += w->contents[id].length;
  }
}

// It comes last in the file, so it can hold the addresses of the rest.
static void add_sites(Compilation *compilation, Writer *w) {
  const AmdProgram *program = w->program;
  uint64_t *functions = ARENA_ARRAY(&w->arena, uint64_t, program->function_count);
  uint64_t *variables = ARENA_ARRAY(&w->arena, uint64_t, program->variable_count);
  for (uint32_t i = 0; i < program->function_count; i++) functions[i] = address(w, w->functions[i]);
  for (uint32_t i = 0; i < program->variable_count; i++) variables[i] = address(w, w->variables[i]);
  amd_write_sites(compilation, program, w->codes, functions, variables, &w->contents[SITES]);
  w->headers[SITES].sh_size = w->contents[SITES].length;
}

static void relocate(Writer *w) {
  const AmdProgram *program = w->program;
  for (uint32_t i = 0; i < program->function_count; i++) {
    const AmdCode *code = &w->codes[i];
    uint64_t start = address(w, w->functions[i]);
    for (uint32_t j = 0; j < code->function.reference_count; j++) {
      const AmdCodeReference *reference = &code->function.references[j];
      uint64_t distance =
          resolve(w, reference->target) - start - code->offsets[reference->getpc + 1];
      uint32_t half = (uint32_t)(distance >> (reference->high ? 32 : 0));
      patch(w, w->functions[i], code->offsets[reference->inst + 1] - 4, &half, 4);
    }
    if (!code->function.kernel) continue;
    AmdDescriptor descriptor =
        amd_descriptor(program->chip, code->function.kernel, amd_code_size(code));
    descriptor.entry = (int64_t)(start - address(w, w->descriptors[i]));
    patch(w, w->descriptors[i], 0, &descriptor, sizeof descriptor);
  }
  Elf64_Rela *next = (Elf64_Rela *)w->contents[RELA].data;
  for (uint32_t i = 0; i < program->variable_count; i++)
    for (uint32_t j = 0; j < program->variables[i].reference_count; j++) {
      const AmdDataReference *reference = &program->variables[i].references[j];
      *next++ = (Elf64_Rela){address(w, w->variables[i]) + reference->offset, RELOCATION_RELATIVE64,
                             (int64_t)resolve(w, reference->target)};
    }
  const Elf64_Shdr *h = w->headers;
  Elf64_Dyn entries[DYNAMIC_ENTRIES] = {
      {DT_SYMTAB, {h[DYNSYM].sh_addr}}, {DT_SYMENT, {sizeof(Elf64_Sym)}},
      {DT_STRTAB, {h[DYNSTR].sh_addr}}, {DT_STRSZ, {h[DYNSTR].sh_size}},
      {DT_HASH, {h[HASH].sh_addr}},     {DT_RELA, {h[RELA].sh_addr}},
      {DT_RELASZ, {h[RELA].sh_size}},   {DT_RELAENT, {sizeof(Elf64_Rela)}}};
  patch(w, (Place){DYNAMIC}, 0, entries, sizeof entries);
}

static Elf64_Phdr segment(const Writer *w, uint32_t type, uint32_t flags, SectionId first,
                          SectionId last) {
  const Elf64_Shdr *from = &w->headers[first], *to = &w->headers[last];
  return (Elf64_Phdr){.p_type = type,
                      .p_flags = flags,
                      .p_offset = from->sh_offset,
                      .p_vaddr = from->sh_addr,
                      .p_paddr = from->sh_addr,
                      .p_filesz = to->sh_offset + w->contents[last].length - from->sh_offset,
                      .p_memsz = to->sh_addr + to->sh_size - from->sh_addr,
                      .p_align = type == PT_LOAD ? PAGE : from->sh_addralign};
}

static void write_file(const Writer *w, Text *out) {
  uint64_t headers_offset = align_up(w->headers[SITES].sh_offset + w->headers[SITES].sh_size, 8);
  Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                   EV_CURRENT, OSABI_HSA, ABI_VERSION_5},
                       .e_type = ET_DYN,
                       .e_machine = EM_AMDGPU,
                       .e_version = EV_CURRENT,
                       .e_phoff = sizeof header,
                       .e_shoff = headers_offset,
                       .e_flags = amd_chips[w->program->chip].elf_flags,
                       .e_ehsize = sizeof header,
                       .e_phentsize = sizeof(Elf64_Phdr),
                       .e_phnum = SEGMENT_COUNT,
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = w->section_count,
                       .e_shstrndx = SHSTRTAB};
  Elf64_Phdr segments[SEGMENT_COUNT] = {
      segment(w, PT_LOAD, PF_R, NO_SECTION, RODATA), segment(w, PT_LOAD, PF_R | PF_X, TEXT, TEXT),
      segment(w, PT_LOAD, PF_R | PF_W, DYNAMIC, BSS),
      segment(w, PT_DYNAMIC, PF_R | PF_W, DYNAMIC, DYNAMIC), segment(w, PT_NOTE, PF_R, NOTE, NOTE)};
  char *file = memset(text_extend(out, headers_offset), 0, headers_offset);
  memcpy(file, &header, sizeof header);
  memcpy(file + sizeof header, segments, sizeof segments);
  for (SectionId id = NOTE; id < SECTION_COUNT; id++)
    if (w->contents[id].length)
      memcpy(file + w->headers[id].sh_offset, w->contents[id].data, w->contents[id].length);
  text_append(out, w->headers, w->section_count * sizeof *w->headers);
}

void amd_write_object(Compilation *compilation, const AmdProgram *program, Text *out) {
  Writer *w = &(Writer){compilation_scratch(compilation), program};
  bool has_sites = program->function_count;
  for (uint32_t i = 0; i < program->function_count; i++)
    has_sites &= program->functions[i].origins != NULL;
  w->section_count = has_sites ? SECTION_COUNT : SITES;
  w->codes = ARENA_ARRAY(&w->arena, AmdCode, program->function_count);
  w->functions = ARENA_ARRAY(&w->arena, Place, program->function_count);
  w->descriptors = ARENA_ARRAY(&w->arena, Place, program->function_count);
  w->variables = ARENA_ARRAY(&w->arena, Place, program->variable_count);
  for (SectionId id = 0; id < SECTION_COUNT; id++) {
    w->contents[id].arena = &w->arena;
    w->headers[id] = (Elf64_Shdr){.sh_type = section_kinds[id].type,
                                  .sh_flags = section_kinds[id].flags,
                                  .sh_link = section_kinds[id].link,
                                  .sh_addralign = section_kinds[id].alignment,
                                  .sh_entsize = section_kinds[id].entry_size};
  }
  for (SectionId id = 0; id < w->section_count; id++)
    w->headers[id].sh_name = add_string(w, SHSTRTAB, section_kinds[id].name);
  add_note(w);
  add_code_and_data(compilation, w);
  add_symbol_tables(w);
  add(w, DYNAMIC, NULL, DYNAMIC_ENTRIES * sizeof(Elf64_Dyn), 8);
  lay_out(w);
  if (has_sites) add_sites(compilation, w);
  finish_symbols(w, SYMTAB), finish_symbols(w, DYNSYM);
  relocate(w);
  write_file(w, out);
  arena_clear(&w->arena);
}
