// A whole PTX module as IR: its variables, and its functions with their parameters.
#include "ir/footprint.h"
#include "ptx/lower/lower.h"
#include "ptx/lower/lowering.h"

typedef struct Reader {
  IrModule *module;
  Arena arena;
  Map symbols;
} Reader;

static IrLinkage linkage_of(PtxLinkage linkage) {
  static const IrLinkage linkages[] = {[PTX_INTERNAL] = IR_INTERNAL,
                                       [PTX_VISIBLE] = IR_EXPORTED,
                                       [PTX_WEAK] = IR_MERGEABLE,
                                       [PTX_EXTERN] = IR_IMPORTED};
  return linkages[linkage];
}

static void declare_variable(Reader *reader, const PtxVariable *declared) {
  IrModule *module = reader->module;
  if (declared->space == PTX_LOCAL || declared->space == PTX_PARAM) return;
  Atom name = ir_fresh_name(module, atom_text(module->compilation, declared->name));
  IrVariable *variable =
      ir_variable_new(module, name, ptx_pointer_type(declared->space), declared->loc);
  // The host finds a variable by name whether or not it is visible to other modules.
  bool host_may_name =
      declared->space != PTX_SHARED && !declared->function && declared->linkage != PTX_EXTERN;
  variable->linkage = host_may_name ? IR_EXPORTED : linkage_of(declared->linkage);
  variable->size = declared->size;
  variable->align = declared->alignment;
  variable->managed = declared->managed;
  map_put_pointer(&reader->arena, &reader->symbols, (uintptr_t)declared, variable);
  if (declared->bytes.count)
    ir_variable_set_data(module, variable, declared->bytes.items, declared->bytes.count);
}

// An address may be written whole, or as eight single bytes.
static void relocate_variable(Reader *reader, const PtxVariable *declared) {
  IrVariable *variable = map_get_pointer(&reader->symbols, (uintptr_t)declared);
  uint64_t bytes = 0;
  VEC_EACH (relocation, declared->relocations) {
    bytes += relocation->size;
    if (relocation->first_byte) continue;
    const PtxOperand *target = &relocation->target;
    IrRelocation added = {relocation->offset, .addend = (int64_t)target->value};
    if (target->kind == PTX_OPERAND_FUNCTION)
      added.function = map_get_pointer(&reader->symbols, (uintptr_t)target->function);
    else if (relocation->generic || target->variable->space == PTX_GLOBAL)
      added.variable = map_get_pointer(&reader->symbols, (uintptr_t)target->variable);
    if (variable && (added.function || added.variable))
      VEC_PUSH(reader->module->arena, variable->relocations, added);
  }
  if (bytes != (variable ? 8 * (uint64_t)variable->relocations.count : 0))
    diag_fatal(reader->module->compilation, declared->loc,
               "only whole generic addresses are supported in an initialiser");
}

static bool is_array(const PtxOperand *param) {
  return param->kind == PTX_OPERAND_VARIABLE && param->variable->is_array;
}

// Device functions take integers, so that a call through a prototype of .b32 matches any callee.
static IrParam param_of(Reader *reader, const PtxFunction *declared, const PtxOperand *param) {
  if (is_array(param) && !declared->is_kernel) return (IrParam){IR_LOCAL_PTR};
  if (is_array(param))
    return (IrParam){IR_PARAM_PTR, .size = (uint32_t)param->variable->size,
                     .align = param->variable->alignment};
  PtxType type = param->kind == PTX_OPERAND_VARIABLE ? param->variable->type
                                                     : declared->registers.items[param->index].type;
  if (declared->is_kernel && (type == PTX_F32 || type == PTX_F64))
    return (IrParam){type == PTX_F32 ? IR_F32 : IR_F64};
  unsigned bits = ptx_types[type].bits;
  if (bits > 64 || bits == 4)
    diag_fatal(reader->module->compilation, declared->loc,
               "a parameter of type .%s is not supported", ptx_types[type].spelling);
  return (IrParam){ir_int_type(bits)};
}

// The functions that every target supplies take pointers where PTX has only integers.
static bool declare_service(IrFunction *fn) {
  const IrType *types = ir_service_signature(atom_text(fn->module->compilation, fn->name));
  if (!types) return false;
  fn->result = *types;
  while (*++types) ir_add_param(fn, (IrParam){*types});
  return true;
}

static uint32_t thread_count(const uint32_t *extents) {
  return extents[0] * MAX_OF(extents[1], 1) * MAX_OF(extents[2], 1);
}

static void declare_function(Reader *reader, const PtxFunction *declared) {
  IrFunction *fn = ir_function_new(reader->module, declared->name, IR_VOID, declared->loc);
  map_put_pointer(&reader->arena, &reader->symbols, (uintptr_t)declared, fn);
  if (!declared->defined && declare_service(fn)) return;
  if (declared->defined) fn->linkage = linkage_of(declared->linkage);
  fn->is_kernel = declared->is_kernel;
  fn->max_threads =
      MAX_OF(thread_count(declared->max_threads), thread_count(declared->required_threads));
  fn->min_blocks = declared->min_blocks;
  fn->max_registers = declared->max_registers;
  if (declared->results.count > 1)
    diag_fatal(reader->module->compilation, declared->loc,
               "a function with several results is not supported");
  VEC_EACH (result, declared->results) {
    if (is_array(result))
      ir_add_param(fn, param_of(reader, declared, result));
    else
      fn->result = param_of(reader, declared, result).type;
  }
  VEC_EACH (param, declared->parameters) ir_add_param(fn, param_of(reader, declared, param));
}

// `value` is 0 for a scalar result. Scalars in .param space live in the frame.
static void bind_param(PtxLowering *l, const PtxOperand *param, IrRef value) {
  if (param->kind != PTX_OPERAND_VARIABLE) {
    if (value) ptx_write(l, param, value, false);
    return;
  }
  const PtxVariable *variable = param->variable;
  IrRef address = variable->is_array
                      ? value
                      : ir_alloca(l->b.fn, variable->size, variable->alignment, variable->loc);
  if (value && !variable->is_array) ir_store(&l->b, address, value, variable->alignment);
  map_put(l->arena, &l->frame, (uintptr_t)variable, address);
}

static IrRef result_value(PtxLowering *l, const PtxOperand *result) {
  IrType type = l->b.fn->result;
  if (result->kind != PTX_OPERAND_VARIABLE)
    return ir_bitcast(&l->b, ptx_slot_value(l, l->registers[result->index]), type);
  return ir_load(&l->b, type, ptx_variable_address(l, result->variable),
                 result->variable->alignment);
}

static void define_function(Reader *reader, const PtxFunction *body) {
  IrFunction *fn = map_get_pointer(&reader->symbols, (uintptr_t)body);
  Arena arena = compilation_scratch(reader->module->compilation);
  PtxLowering l = {
      {fn, ir_block_new(fn), 0, body->loc}, &arena, {fn, &arena}, .symbols = &reader->symbols};
  ptx_declare_body(&l, body);
  const IrParam *next = fn->params.items;
  VEC_EACH (result, body->results) bind_param(&l, result, is_array(result) ? next++->value : 0);
  VEC_EACH (param, body->parameters) bind_param(&l, param, next++->value);
  ptx_lower_body(&l, body);
  if (l.refused) ptx_report_refusal(&l);
  ir_return(&l.b, fn->result ? result_value(&l, body->results.items) : 0);
  ir_ssa_finish(&l.ssa);
  ir_order_blocks(fn);
  arena_clear(&arena);
}

IrModule *ptx_read_module(Compilation *compilation, const SourceFile *file) {
  const PtxModule *parsed = ptx_parse_module(compilation, file);
  Reader reader = {ir_module_new(compilation), compilation_scratch(compilation)};
  VEC_EACH (fn, parsed->functions) declare_function(&reader, *fn);
  VEC_EACH (variable, parsed->variables) declare_variable(&reader, *variable);
  VEC_EACH (variable, parsed->variables) relocate_variable(&reader, *variable);
  VEC_EACH (fn, parsed->functions)
    if ((*fn)->defined) define_function(&reader, *fn);
  arena_clear(&reader.arena);
  return reader.module;
}
