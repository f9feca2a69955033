// The parser's two entries: whole PTX modules, and the text of inline asm.
#include <stdlib.h>

#include "ptx/parser.h"

enum { MAX_SOURCE_FILES = 1 << 16 };

static void start(PtxParser *parser, Compilation *compilation, const char *text, size_t size) {
  parser->compilation = compilation;
  parser->arena = &compilation->arena;
  parser->scratch = compilation_scratch(compilation);
  parser->spelling.arena = &parser->scratch;
  parser->text = text;
  parser->end = text + size;
  parser->next = text + source_mark_length(text);
  parser->module = ARENA_NEW(parser->arena, PtxModule);
  ptx_advance(parser);
}

// header: '.version' N.N '.target' name {',' name} '.address_size' 64
static void parse_header(PtxParser *parser) {
  if (!ptx_accept_dotted(parser, "version")) ptx_expected(parser, "'.version'");
  char *end;
  unsigned long major = strtoul(parser->token.text, &end, 10);
  if (parser->token.kind != PTX_TOKEN_NUMBER || *end != '.') ptx_expected(parser, "a version");
  parser->module->version = (uint32_t)(major * 10 + strtoul(end + 1, NULL, 10));
  ptx_advance(parser);
  if (!ptx_accept_dotted(parser, "target")) ptx_expected(parser, "'.target'");
  do {
    const char *name = atom_text(parser->compilation, ptx_expect_name(parser));
    if (strncmp(name, "sm_", 3) == 0 || strncmp(name, "compute_", 8) == 0)
      parser->module->architecture = (uint32_t)strtoul(strchr(name, '_') + 1, NULL, 10);
  } while (ptx_accept(parser, ','));
  if (!ptx_accept_dotted(parser, "address_size") || ptx_parse_count(parser) != 64)
    PTX_FAIL(parser, "only PTX with '.address_size 64' is supported");
}

// '.file' N string [',' time ',' size]
static void parse_file(PtxParser *parser) {
  uint32_t number = ptx_parse_count(parser);
  if (number >= MAX_SOURCE_FILES) PTX_FAIL(parser, "a .file number is over %d", MAX_SOURCE_FILES);
  if (parser->token.kind != PTX_TOKEN_STRING) ptx_expected(parser, "a file name");
  while (parser->module->source_files.count <= number)
    VEC_PUSH(parser->arena, parser->module->source_files, NULL);
  parser->module->source_files.items[number] =
      arena_string(parser->arena, parser->token.text + 1, parser->token.length - 2);
  ptx_advance(parser);
  while (ptx_accept(parser, ',')) ptx_parse_integer(parser);
}

// Debugging data.
static void skip_section(PtxParser *parser) {
  while (!ptx_accept(parser, '}')) {
    if (parser->token.kind == PTX_TOKEN_END) ptx_expected(parser, "'}'");
    ptx_advance(parser);
  }
}

static void parse_extents(PtxParser *parser, uint32_t extents[3]) {
  extents[0] = ptx_parse_count(parser);
  for (int i = 1; i < 3; i++) extents[i] = ptx_accept(parser, ',') ? ptx_parse_count(parser) : 1;
}

static void parse_tuning(PtxParser *parser, PtxFunction *function) {
  while (parser->token.kind == PTX_TOKEN_DOTTED) {
    if (ptx_accept_dotted(parser, "maxntid"))
      parse_extents(parser, function->max_threads);
    else if (ptx_accept_dotted(parser, "reqntid"))
      parse_extents(parser, function->required_threads);
    else if (ptx_accept_dotted(parser, "minnctapersm"))
      function->min_blocks = ptx_parse_count(parser);
    else if (ptx_accept_dotted(parser, "maxnreg"))
      function->max_registers = ptx_parse_count(parser);
    else if (ptx_accept_dotted(parser, "maxclusterrank"))
      ptx_parse_count(parser);
    else if (ptx_accept_dotted(parser, "noreturn"))
      function->no_return = true;
    else if (ptx_accept_dotted(parser, "pragma"))
      ptx_skip_statement(parser);
    else
      PTX_FAIL(parser, "PTX directive '.%.*s' is not supported", (int)parser->token.length,
               parser->token.text);
  }
}

#define PARSE_PARAMETERS(parser, list)                                                             \
  if (ptx_accept(parser, '(') && !ptx_accept(parser, ')')) {                                       \
    do VEC_PUSH((parser)->arena, list, ptx_parse_parameter(parser));                               \
    while (ptx_accept(parser, ','));                                                               \
    ptx_expect(parser, ')');                                                                       \
  }

// The function of that name, made if it is new. Its binding outlives the open scope.
static PtxFunction *find_or_add_function(PtxParser *parser, Atom name, Loc loc) {
  PtxBinding *binding = ptx_binding(parser, name);
  if (binding && binding->operand.kind == PTX_OPERAND_FUNCTION) return binding->operand.function;
  if (binding)
    diag_fatal(parser->compilation, loc, "'%s' is already a PTX variable",
               atom_text(parser->compilation, name));
  PtxFunction *function = ARENA_NEW(parser->arena, PtxFunction);
  function->index = parser->module->functions.count;
  VEC_PUSH(parser->arena, parser->module->functions, function);
  binding = ARENA_NEW(&parser->scratch, PtxBinding);
  binding->operand = (PtxOperand){PTX_OPERAND_FUNCTION, .function = function};
  map_put_pointer(&parser->scratch, &parser->names, name, binding);
  return function;
}

// A branch from one asm statement into another would be an edge that the optimiser cannot see.
static void require_labels(PtxParser *parser, const PtxFunction *body) {
  VEC_EACH (inst, body->instructions) {
    PtxOperand targets = ptx_branch_targets(inst);
    for (uint32_t i = 0; i < targets.count; i++)
      if (targets.elements[i].kind != PTX_OPERAND_LABEL)
        diag_fatal(parser->compilation, inst->loc, "'%s' is not a label in this %s",
                   atom_text(parser->compilation, targets.elements[i].index),
                   parser->is_fragment ? "asm statement" : "PTX function");
  }
}

// What is left once a function's labels are placed can only be special registers that are unknown.
static void reject_undeclared_names(PtxParser *parser) {
  VEC_EACH (use, parser->uses) {
    const char *name = atom_text(parser->compilation, use->operand->index);
    if (name[0] != '%')
      diag_fatal(parser->compilation, use->loc, "'%s' is not declared in this PTX", name);
  }
  parser->uses.count = 0;
}

// function: ('.entry' | '.func' [results]) name [parameters] {tuning} (';' | '{' statements '}')
static void parse_function(PtxParser *parser, PtxLinkage linkage, bool is_kernel) {
  PtxFunction *header = ARENA_NEW(&parser->scratch, PtxFunction);
  *header = (PtxFunction){.linkage = linkage, .is_kernel = is_kernel};
  parser->function = header;
  uint32_t first_variable = parser->module->variables.count;
  ptx_open_scope(parser);
  if (!is_kernel) PARSE_PARAMETERS(parser, header->results);
  header->loc = ptx_here(parser);
  header->name = ptx_expect_name(parser);
  PtxFunction *function = find_or_add_function(parser, header->name, header->loc);
  PARSE_PARAMETERS(parser, header->parameters);
  parse_tuning(parser, header);
  for (uint32_t i = first_variable; i < parser->module->variables.count; i++)
    parser->module->variables.items[i]->function = function;

  header->index = function->index;
  header->defined = parser->token.kind == '{';
  if (header->defined && function->defined)
    diag_fatal(parser->compilation, header->loc, "'%s' is defined twice in this PTX",
               atom_text(parser->compilation, header->name));
  if (!function->defined) *function = *header;
  if (ptx_accept(parser, '{')) {
    parser->function = function;
    parser->source_file = parser->source_line = parser->source_column = 0;
    parser->caller = 0;
    ptx_parse_statements(parser);
    ptx_expect(parser, '}');
  } else {
    ptx_expect(parser, ';');
  }
  ptx_close_scope(parser);
  reject_undeclared_names(parser);
  require_labels(parser, parser->function);
  parser->function = NULL;
}

// '.alias' name ',' function ';'
static void parse_alias(PtxParser *parser) {
  PtxBinding *alias = ptx_binding(parser, ptx_expect_name(parser));
  ptx_expect(parser, ',');
  PtxOperand target = ptx_parse_scalar(parser);
  if (!alias || alias->operand.kind != PTX_OPERAND_FUNCTION || target.kind != PTX_OPERAND_FUNCTION)
    PTX_FAIL(parser, ".alias needs two declared functions");
  alias->operand = target;
  ptx_expect(parser, ';');
}

static PtxLinkage parse_linkage(PtxParser *parser) {
  if (ptx_accept_dotted(parser, "visible")) return PTX_VISIBLE;
  if (ptx_accept_dotted(parser, "extern")) return PTX_EXTERN;
  if (ptx_accept_dotted(parser, "weak") || ptx_accept_dotted(parser, "common")) return PTX_WEAK;
  return PTX_INTERNAL;
}

PtxModule *ptx_parse_module(Compilation *compilation, const SourceFile *file) {
  PtxParser *parser = &(PtxParser){.first = file->first};
  start(parser, compilation, file->text, file->size);
  parse_header(parser);
  while (parser->token.kind != PTX_TOKEN_END) {
    PtxLinkage linkage = parse_linkage(parser);
    if (ptx_accept_dotted(parser, "entry"))
      parse_function(parser, linkage, true);
    else if (ptx_accept_dotted(parser, "func"))
      parse_function(parser, linkage, false);
    else if (ptx_accept_dotted(parser, "file"))
      parse_file(parser);
    else if (ptx_accept_dotted(parser, "section"))
      skip_section(parser);
    else if (ptx_accept_dotted(parser, "pragma"))
      ptx_skip_statement(parser);
    else if (ptx_accept_dotted(parser, "alias"))
      parse_alias(parser);
    else if (!ptx_parse_declaration(parser, linkage))
      ptx_expected(parser, "a function or a variable");
  }
  arena_clear(&parser->scratch);
  return parser->module;
}

static Text paste_constants(Arena *arena, const char *text, const char *const *pasted,
                            uint32_t argument_count) {
  Text result = {.arena = arena};
  while (*text) {
    if (text[0] == '%' && text[1] >= '0' && text[1] <= '9') {
      char *end;
      unsigned long number = strtoul(text + 1, &end, 10);
      if (pasted && number < argument_count && pasted[number]) {
        text_put(&result, pasted[number]);
        text = end;
        continue;
      }
    }
    text += text[0] == '%' && text[1] == '%';
    text_char(&result, *text++);
  }
  return result;
}

PtxFragment ptx_parse_fragment(Compilation *compilation, const char *text, Loc loc,
                               const char *const *pasted, uint32_t argument_count) {
  Text source = paste_constants(&compilation->arena, text, pasted, argument_count);
  PtxFunction *body = ARENA_NEW(&compilation->arena, PtxFunction);
  *body = (PtxFunction){.loc = loc, .defined = true};
  PtxFragment fragment = {text_string(&source), body, true};
  PtxParser *parser = &(PtxParser){
      .first = loc, .is_fragment = true, .argument_count = argument_count, .function = body};
  start(parser, compilation, fragment.text, source.length);
  ptx_open_scope(parser);
  for (ptx_parse_statements(parser); ptx_accept(parser, '}'); ptx_parse_statements(parser)) {
    fragment.balanced = false; // this closes a scope that an earlier statement opened
    ptx_close_scope(parser);
    ptx_open_scope(parser);
  }
  fragment.balanced &= parser->scopes.count == 1;
  for (uint32_t i = 0; i < body->registers.count; i++) {
    PtxOperand visible;
    if (ptx_look_up(parser, body->registers.items[i].name, &visible))
      body->registers.items[i].outlives =
          visible.kind == PTX_OPERAND_REGISTER && visible.index == i;
  }
  while (parser->scopes.count) ptx_close_scope(parser);
  require_labels(parser, body);
  arena_clear(&parser->scratch);
  return fragment;
}
