// Writes the section that ties instructions to the source.
#include "base/map.h"
#include "be_amdgcn/object/writer.h"

typedef struct SiteWriter {
  Compilation *compilation;
  Text *out, names;
  Map files; // one more than their offsets, by the address of the path
  uint64_t count;
} SiteWriter;

static void add_record(SiteWriter *w, AmdSiteRecord record, Loc loc) {
  SourcePosition at = source_position(w->compilation, loc);
  if (at.path) {
    uint64_t *file = map_slot(w->names.arena, &w->files, (uintptr_t)at.path);
    if (!*file) {
      *file = w->names.length + 1;
      text_append(&w->names, at.path, strlen(at.path) + 1);
    }
    record.file = *file - 1, record.line = at.line;
  }
  text_append(w->out, &record, sizeof record);
  w->count++;
}

static bool may_fault_or_loop(const AmdInst *inst) {
  return amd_ops[inst->op].flags & (AMD_LOADS | AMD_STORES | AMD_BRANCHES) ||
         inst->op == AMD_S_TRAP || inst->op == AMD_S_SWAPPC_B64 || inst->op == AMD_S_SLEEP;
}

static void add_function(SiteWriter *w, const AmdCode *code, uint64_t start,
                         const uint64_t *variables) {
  const AmdFunction *function = &code->function;
  Loc latest = function->loc; // which stands for the instructions that have none
  for (uint32_t i = 0; i < function->inst_count; i++) {
    AmdOrigin origin = function->origins[i];
    AmdSiteRecord record = {start + code->offsets[i], .traits = origin.traits};
    if (origin.loc) latest = origin.loc;
    if (origin.traits || !i || (!origin.accesses && may_fault_or_loop(&function->insts[i])))
      add_record(w, record, latest);
    for (const AmdAccess *access = origin.accesses; access; access = access->next) {
      record.traits = access->traits;
      record.bytes = access->bytes, record.alignment = access->alignment;
      record.variable_size = access->variable_size;
      record.variable = access->variable_size && !(access->traits & AMD_SITE_IN_LDS)
                            ? variables[access->variable]
                            : access->variable;
      add_record(w, record, access->loc ? access->loc : latest);
    }
  }
}

void amd_write_sites(Compilation *compilation, const AmdProgram *program, const AmdCode *codes,
                     const uint64_t *functions, const uint64_t *variables, Text *out) {
  SiteWriter w = {compilation, out, {.arena = out->arena}};
  AmdSitesHeader header = {AMD_SITES_MAGIC};
  size_t start = out->length;
  text_append(out, &header, sizeof header);
  text_char(&w.names, 0);
  for (uint32_t i = 0; i < program->function_count; i++)
    add_function(&w, &codes[i], functions[i], variables);
  header.count = w.count;
  memcpy(out->data + start, &header, sizeof header);
  text_append(out, w.names.data, w.names.length);
}
