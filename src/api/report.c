// Writing the report. Every line that came from the source carries `data-at="file:line"`, which is
// all that the page's script needs to link the three columns.
#include "api/report.h"

#include <stdio.h>

#include "ir/text.h"

// Later stages are left out past this, so that a browser can still open the page.
enum { STAGES_LIMIT = 24 << 20 };

static const char page_head[] =
    "<!doctype html>\n<meta charset=utf-8>\n<title>Heddle report</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 14px system-ui, sans-serif }\n"
    "body { margin: 0; height: 100vh; display: flex; flex-direction: column }\n"
    "header { padding: .6em 1em; max-height: 30vh; overflow: auto; flex: none }\n"
    "h1 { font-size: 1.2em; margin: 0 0 .3em } h2 { font-size: 1em; margin: .4em .7em }\n"
    "th, td { padding: .1em 1.5em .1em 0; text-align: right } tr > :first-child { text-align: left "
    "}\n"
    "main { display: flex; flex: 1; min-height: 0; border-top: 1px solid #8886 }\n"
    "section { flex: 1; min-width: 0; display: flex; flex-direction: column; border-right: 1px "
    "solid #8886 }\n"
    "select { max-width: 75% } .code { overflow: auto; flex: 1; font: 12px/1.45 ui-monospace, "
    "monospace }\n"
    ".code p { margin: 0; padding: 0 .8em; white-space: pre; tab-size: 2; min-height: 1.45em }\n"
    "p[data-at] { cursor: pointer } p.lit { background: #fc05; min-width: max-content }\n"
    "#source p::before { content: attr(data-line); display: inline-block; width: 3em; opacity: .5 "
    "}\n"
    "</style>\n";

static const char page_script[] =
    "<script>\n"
    "const choice = document.querySelector('select'), stages = document.querySelector('#stages');\n"
    "let chosen;\n"
    "function light(from) {\n"
    "  for (const column of document.querySelectorAll('.code')) {\n"
    "    for (const line of column.querySelectorAll('.lit')) line.classList.remove('lit');\n"
    "    const lines = column.querySelectorAll(`[data-at=\"${chosen}\"]`);\n"
    "    for (const line of lines) line.classList.add('lit');\n"
    "    if (!column.contains(from)) lines[0]?.scrollIntoView({block: 'center'});\n"
    "  }\n"
    "}\n"
    "choice.onchange = () => {\n"
    "  const stage = document.querySelectorAll('template')[choice.selectedIndex];\n"
    "  if (stage) stages.replaceChildren(stage.content.cloneNode(true));\n"
    "  light(null);\n"
    "};\n"
    "onclick = event => {\n"
    "  if (event.target.dataset.at) location.hash = chosen = event.target.dataset.at, "
    "light(event.target);\n"
    "};\n"
    "chosen = /\\d+:\\d+/.exec(location.hash)?.[0];\n"
    "choice.selectedIndex = choice.length - 1;\n"
    "choice.onchange();\n"
    "</script>\n";

static void put_escaped(Text *out, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '<' || text[i] == '>' || text[i] == '&' || text[i] == '"')
      text_format(out, "&#%d;", text[i]);
    else if (text[i] != '\r')
      text_char(out, text[i]);
  }
}

static void put_name(Text *out, const char *name) { put_escaped(out, name, strlen(name)); }

typedef struct Place {
  uint32_t file, line; // line 0 is nowhere
} Place;

static Place place_of(Report *report, const char *path, uint32_t line) {
  uint32_t file = 0;
  while (path && file < report->paths.count && strcmp(report->paths.items[file], path) != 0) file++;
  if (path && file == report->paths.count)
    VEC_PUSH(&report->compilation->arena, report->paths, path);
  return (Place){file, path ? line : 0};
}

// Returns the start of the next line.
static const char *put_line(Text *out, const char *text, Place place, bool numbered) {
  size_t length = strcspn(text, "\n");
  text_put(out, "<p");
  if (place.line) text_format(out, " data-at=%u:%u", place.file, place.line);
  if (numbered) text_format(out, " data-line=%u", place.line);
  text_char(out, '>');
  put_escaped(out, text, length);
  text_put(out, "</p>");
  return text + length + (text[length] == '\n');
}

static const char *put_located(Report *report, const char *text, Loc loc) {
  SourcePosition position = source_position(report->compilation, loc);
  return put_line(&report->stages, text, place_of(report, position.path, position.line), false);
}

void report_stage(Report *report, const IrFunction *fn, const char *when) {
  Compilation *compilation = report->compilation;
  report->choices.arena = report->stages.arena = &compilation->arena;
  if (report->stages.length > STAGES_LIMIT) {
    report->omitted++;
    return;
  }
  text_put(&report->choices, "<option>");
  put_name(&report->choices, atom_text(compilation, fn->name));
  text_format(&report->choices, ", %s", when);
  Arena scratch = compilation_scratch(compilation);
  Text printed = {&scratch};
  ir_print_function(&printed, fn, false);
  text_put(&report->stages, "<template>");
  const char *line = put_located(report, text_string(&printed), fn->loc);
  IR_EACH_BLOCK (block, fn) {
    line = put_located(report, line, 0);
    IR_EACH_INST (ref, fn, block) line = put_located(report, line, ir_inst(fn, ref)->loc);
  }
  put_located(report, line, 0);
  text_put(&report->stages, "</template>\n");
  arena_clear(&scratch);
}

// Both PTX and AMD's assembly name their files with .file, and place what follows with .loc.
static void put_assembly(Report *report, const char *assembly, Text *out) {
  Arena *arena = &report->compilation->arena;
  Map paths = {0};
  Place place = {0};
  while (*assembly) {
    char start[64] = {0};
    const char *word = assembly + strspn(assembly, " \t"), *end = word + strcspn(word, "\n");
    memcpy(start, word, MIN_OF((size_t)(end - word), sizeof start - 1));
    unsigned file, line;
    int path_start = 0;
    if (sscanf(start, ".file %u \"%n", &file, &path_start) == 1 && path_start &&
        word + path_start < end) {
      map_put_pointer(
          arena, &paths, file,
          arena_string(arena, word + path_start, (size_t)(end - word - path_start - 1)));
    } else if (sscanf(start, ".loc %u %u", &file, &line) == 2) {
      place = place_of(report, map_get_pointer(&paths, file), line);
    } else {
      if (*assembly == '.' || *assembly == '}') place.line = 0;
      put_line(out, assembly, word == assembly ? (Place){0} : place, false);
    }
    assembly = end + (*end == '\n');
  }
}

static void put_sources(Report *report, Text *out) {
  for (uint32_t number = 0; number < report->paths.count; number++)
    VEC_EACH (file, report->compilation->sources.files) {
      if (strcmp((*file)->path, report->paths.items[number]) != 0) continue;
      text_put(out, "<h2>");
      put_name(out, (*file)->path);
      text_put(out, "</h2>");
      const char *text = (*file)->text;
      for (uint32_t line = 1; *text; line++)
        text = put_line(out, text, (Place){number, line}, true);
      break;
    }
}

static void put_resources(const Report *report, const BackendOutput *output, Text *out) {
  text_put(out, "<table><tr><th>Kernel<th>Registers<th>Scalar registers<th>Waves a SIMD"
                "<th>Spilled bytes<th>Shared bytes<th>Local bytes\n");
  VEC_EACH (kernel, output->kernels) {
    text_put(out, "<tr><td>");
    put_name(out, atom_text(report->compilation, kernel->name));
    if (kernel->registers)
      text_format(out, "<td>%u<td>%u<td>%u<td>%u", kernel->registers, kernel->scalar_registers,
                  kernel->waves_per_simd, kernel->spilled_bytes);
    else
      text_put(out, "<td colspan=4>decided by the target's assembler");
    text_format(out, "<td>%u<td>%u\n", kernel->shared_bytes, kernel->local_bytes);
  }
  text_put(out, "</table>");
}

void report_write(Report *report, const char *target, const BackendOutput *output, Text *page) {
  Arena *arena = &report->compilation->arena;
  Text code = {arena};
  put_assembly(report, arena_string(arena, output->image.data, output->image.length), &code);
  text_put(page, page_head);
  text_put(page, "<header><h1>Compiled for ");
  put_name(page, target);
  text_put(page, "</h1>");
  put_resources(report, output, page);
  if (report->omitted)
    text_format(page, "The last %u stages are left out for their size.", report->omitted);
  text_put(page, "</header>\n<main><section><h2>Source: click a line in any column</h2><div "
                 "class=code id=source>");
  put_sources(report, page);
  text_put(page, "</div></section>\n<section><h2><label>IR of <select>");
  text_append(page, report->choices.data, report->choices.length);
  text_put(page, "</select></label></h2><div class=code "
                 "id=stages></div></section>\n<section><h2>Final code</h2><div class=code>");
  text_append(page, code.data, code.length);
  text_put(page, "</div></section></main>\n");
  text_append(page, report->stages.data, report->stages.length);
  text_put(page, page_script);
}
