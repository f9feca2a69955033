// heddle-opt: reads IR text or PTX, runs passes over it, and prints, compiles or executes the
// result.
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/target.h"
#include "ir/eval.h"
#include "ir/text.h"
#include "opt/pass.h"
#include "ptx/lower/lower.h"

static const char usage[] =
    "usage: heddle-opt [options] FILE...\n"
    "Reads IR text, or PTX from a .ptx file, and links the files. '-' is standard input.\n"
    "  --passes=A,B,...     run these passes\n"
    "  -O                   run the whole optimiser\n"
    "  --minimal            run only what --device-opt=0 does\n"
    "  --arch=TARGET        tune for this target, and read inline PTX as it would\n"
    "  --emit=ir|asm|image  what to write (ir); the last two need --arch\n"
    "  --run=NAME[,ARG...]  execute a function as one thread, and print its result\n"
    "  --print-after=A|all  print each function that a pass changes\n"
    "  --stop-at=N          skip the Nth run of a pass and all later ones\n"
    "  --locations          print source positions\n"
    "  --list-passes\n"
    "  -o FILE\n";

typedef struct Request {
  char **inputs;
  const char *passes, *arch, *emit, *output;
  char *run;
  bool pipeline, locations;
  OptOptions optimiser;
} Request;

static SourceFile *read_file(Compilation *compilation, const char *path) {
  FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
  Text text = {.arena = &compilation->arena};
  char block[1 << 16];
  for (size_t size; file && (size = fread(block, 1, sizeof block, file));)
    text_append(&text, block, size);
  if (!file || ferror(file))
    diag_fatal(compilation, 0, "cannot read '%s': %s", path, strerror(errno));
  fclose(file);
  return source_add(compilation, path, text_string(&text), text.length);
}

static IrModule *read_inputs(Compilation *compilation, char **paths) {
  IrModule *linked = NULL;
  for (; *paths; paths++) {
    const SourceFile *file = read_file(compilation, *paths);
    const char *suffix = strrchr(*paths, '.');
    bool is_ptx = suffix && strcmp(suffix, ".ptx") == 0;
    IrModule *module = is_ptx ? ptx_read_module(compilation, file) : ir_read(compilation, file);
    if (linked)
      ir_link(linked, module);
    else
      linked = module;
  }
  return linked;
}

static void print_after(void *user, const OptEvent *event) {
  const char *wanted = user, *name = opt_passes[event->pass].name;
  if (!event->changed || (strcmp(wanted, "all") != 0 && strcmp(wanted, name) != 0)) return;
  Arena scratch = compilation_scratch(event->fn->module->compilation);
  Text text = {.arena = &scratch};
  ir_print_function(&text, event->fn, false);
  fprintf(stderr, "; after %s, run %u\n%s\n", name, event->number, text_string(&text));
  arena_clear(&scratch);
}

static void run_passes(IrModule *module, const Target *target, const Request *request) {
  VEC(OptPassId) passes = {0};
  for (const char *name = request->passes; *name; name += *name == ',') {
    size_t length = strcspn(name, ",");
    VEC_PUSH(module->arena, passes, opt_find_pass(name, length));
    if (VEC_LAST(passes) == OPT_PASS_COUNT)
      diag_fatal(module->compilation, 0, "no pass is named '%.*s'; see --list-passes", (int)length,
                 name);
    name += length;
  }
  opt_run_passes(module, target, &request->optimiser, passes.items, passes.count);
}

static void execute(IrModule *module, char *call, Text *out) {
  Compilation *compilation = module->compilation;
  const char *name = strsep(&call, ",");
  IrFunction *fn = ir_find_function(module, atom_of(compilation, name));
  if (!fn || !fn->blocks.count) diag_fatal(compilation, 0, "'%s' is not a defined function", name);
  uint64_t *args = ARENA_ARRAY(module->arena, uint64_t, fn->params.count);
  for (uint32_t i = 0; i < fn->params.count || call; i++) {
    char *word = strsep(&call, ","), *end;
    if (!word || i == fn->params.count)
      diag_fatal(compilation, fn->loc, "'%s' takes %u arguments", name, fn->params.count);
    IrType type = fn->params.items[i].type;
    args[i] = ir_is_float(type) ? ir_float_bits(type, strtod(word, &end), IR_ROUND_NEAREST)
                                : strtoull(word, &end, 0);
    if (*end || end == word) diag_fatal(compilation, 0, "'%s' is not a number", word);
  }
  uint64_t result = ir_execute(fn, args);
  if (ir_is_float(fn->result))
    text_format(out, "%.17g\n", ir_float_value(fn->result, result));
  else if (fn->result == IR_I1)
    text_format(out, "%u\n", (unsigned)result);
  else if (fn->result)
    text_format(out, "%lld\n", (long long)sign_extend(result, MIN_OF(ir_bits(fn->result), 64)));
}

static void emit(IrModule *module, const Target *target, const Request *request, Text *out) {
  bool assembly = strcmp(request->emit, "asm") == 0;
  if (strcmp(request->emit, "ir") == 0) {
    ir_print_module(out, module, request->locations);
    return;
  }
  if (!target || (!assembly && strcmp(request->emit, "image") != 0))
    diag_fatal(module->compilation, 0, "--emit takes ir or, with --arch, asm or image");
  BackendOptions options = {.assembly = assembly,
                            .optimize = request->optimiser.optimize,
                            .line_info = request->locations,
                            .verify = true};
  BackendOutput output = {*out};
  target->backend->emit(module, target, &options, &output);
  *out = output.image;
}

static void serve(Compilation *compilation, void *user) {
  const Request *request = user;
  const Target *target = request->arch ? target_find(request->arch) : NULL;
  if (request->arch && !target)
    diag_fatal(compilation, 0, "no target is named '%s'", request->arch);
  IrModule *module = read_inputs(compilation, request->inputs);
  if (target || request->run) ptx_lower_inline_asm(module, request->run ? NULL : target);
  ir_verify_module(module, "invalid IR");
  if (request->passes) run_passes(module, target, request);
  if (request->pipeline) opt_run_pipeline(module, target, &request->optimiser);
  Text out = {.arena = &compilation->arena};
  if (request->run)
    execute(module, request->run, &out);
  else
    emit(module, target, request, &out);
  compilation_stop_on_errors(compilation);
  FILE *file = request->output ? fopen(request->output, "wb") : stdout;
  if (!file || fwrite(text_string(&out), 1, out.length, file) != out.length || fclose(file))
    diag_fatal(compilation, 0, "cannot write the output: %s", strerror(errno));
}

static void print_diagnostics(Compilation *compilation, void *user) {
  Text text = {.arena = &compilation->arena};
  diag_render(compilation, &text);
  fputs(text_string(&text), user);
}

static Request parse_arguments(int argc, char **argv) {
  static const struct option options[] = {{"passes", required_argument, NULL, 'p'},
                                          {"minimal", no_argument, NULL, 'm'},
                                          {"arch", required_argument, NULL, 'a'},
                                          {"emit", required_argument, NULL, 'e'},
                                          {"run", required_argument, NULL, 'r'},
                                          {"print-after", required_argument, NULL, 'P'},
                                          {"stop-at", required_argument, NULL, 's'},
                                          {"locations", no_argument, NULL, 'l'},
                                          {"list-passes", no_argument, NULL, 'L'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  Request request = {.emit = "ir", .optimiser = {.optimize = true, .verify = true}};
  for (int option; (option = getopt_long(argc, argv, "Oo:h", options, NULL)) != -1;) {
    switch (option) {
    case 'p': request.passes = optarg; break;
    case 'm': request.optimiser.optimize = false; // fall through
    case 'O': request.pipeline = true; break;
    case 'a': request.arch = optarg; break;
    case 'e': request.emit = optarg; break;
    case 'r': request.run = optarg; break;
    case 'P':
      request.optimiser.observe = print_after;
      request.optimiser.user = optarg;
      break;
    case 's': request.optimiser.stop_at = (uint32_t)strtoul(optarg, NULL, 10); break;
    case 'l': request.locations = true; break;
    case 'o': request.output = optarg; break;
    case 'L':
      for (int i = 0; i < OPT_PASS_COUNT; i++)
        printf("%-16s%s\n", opt_passes[i].name, opt_passes[i].summary);
      exit(0);
    default: fputs(usage, option == 'h' ? stdout : stderr); exit(option != 'h');
    }
  }
  request.inputs = argv + optind;
  return request;
}

int main(int argc, char **argv) {
  Request request = parse_arguments(argc, argv);
  if (!*request.inputs) {
    fputs(usage, stderr);
    return 1;
  }
  Compilation compilation;
  compilation_init(&compilation, NULL);
  bool succeeded = compilation_run(&compilation, serve, &request);
  if (compilation.heap.exhausted)
    fputs("heddle-opt: error: out of memory\n", stderr);
  else
    compilation_run(&compilation, print_diagnostics, stderr);
  compilation_free(&compilation);
  return !succeeded;
}
