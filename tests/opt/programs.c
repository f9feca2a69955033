// Optimises random programs, written as the front end writes them, and compares their results.
//
//   programs FIRST_SEED COUNT    checks those programs
//   programs SEED                prints one, for heddle-opt
#include <stdio.h>
#include <stdlib.h>

#include "ir/build.h"
#include "ir/eval.h"
#include "ir/text.h"
#include "opt/pass.h"
#include "random.h"

// A counter stays between 0 and MAX_COUNT, so that indices made of counters stay in their arrays.
enum {
  SCALARS = 5,
  ARRAYS = 5,
  ARRAY_BYTES = 1024,
  RECORD_BYTES = 32,
  MAX_COUNT = 12,
  MAX_NEST = 3
};

typedef struct Writer {
  Random *random;
  IrBuilder b;
  IrFunction *helper;
  IrRef scalars[SCALARS], flag, cursor; // pointers to an i32, a bool and a pointer
  IrRef arrays[ARRAYS], records[2];
  IrRef counters[MAX_NEST];
  IrBlockId exits[MAX_NEST], steps[MAX_NEST];
  unsigned nest;
} Writer;

static unsigned below(Writer *w, unsigned limit) { return random_below(w->random, limit); }
static IrRef number(Writer *w, uint64_t value) { return ir_const(w->b.fn, IR_I32, value); }

static IrRef local(Writer *w, unsigned size, unsigned align) {
  return ir_spacecast(&w->b, ir_alloca(w->b.fn, size, align, 0), IR_PTR);
}

static IrRef exact(Writer *w, IrOp op, IrRef left, IrRef right) {
  IrOperation operation = {(uint8_t)op, .flags = below(w, 8) ? IR_NSW : 0};
  return IR_BUILD_OP(&w->b, operation, IR_I32, left, right);
}

static IrRef load_scalar(Writer *w) {
  return ir_load(&w->b, IR_I32, RANDOM_ITEM(w->random, w->scalars), 4);
}

static IrRef small_value(Writer *w) {
  if (w->nest && below(w, 3)) return ir_load(&w->b, IR_I32, w->counters[below(w, w->nest)], 4);
  return below(w, 2) ? number(w, below(w, MAX_COUNT))
                     : ir_binary_imm(&w->b, IR_AND, load_scalar(w), 7);
}

// The address of a word, with room for 32 bytes after it.
static IrRef element(Writer *w) {
  IrRef index = small_value(w);
  if (!below(w, 3)) index = exact(w, IR_MUL, index, small_value(w));
  for (unsigned n = below(w, 3); n > 0; n--) index = exact(w, IR_ADD, index, small_value(w));
  IrRef array =
      below(w, 8) ? RANDOM_ITEM(w->random, w->arrays) : ir_load(&w->b, IR_PTR, w->cursor, 8);
  IrRef wide = ir_resize(&w->b, index, IR_I64, below(w, 4));
  return ir_binary(&w->b, IR_PTRADD, array, ir_binary_imm(&w->b, IR_MUL, wide, 4));
}

static IrRef place(Writer *w, unsigned size, unsigned *align) {
  *align = below(w, 2) ? 4 : 1u << below(w, 5);
  if (*align <= 4 && below(w, 2)) return ir_offset(&w->b, element(w), below(w, 4) & -*align);
  return ir_offset(&w->b, RANDOM_ITEM(w->random, w->records),
                   below(w, RECORD_BYTES - size + 1) & -*align);
}

static IrType random_type(Writer *w) {
  const IrType types[] = {IR_I32,
                          IR_I32,
                          IR_I32,
                          IR_I32,
                          IR_F32,
                          IR_I8,
                          IR_I16,
                          IR_F16,
                          IR_I64,
                          ir_vector(IR_I32, 4),
                          ir_vector(IR_F32, 2),
                          ir_vector(IR_F16, 2),
                          ir_vector(IR_I8, 8)};
  return RANDOM_ITEM(w->random, types);
}

static IrRef expression(Writer *w, unsigned depth);

static IrRef load_any(Writer *w) {
  IrType type = random_type(w);
  unsigned align;
  IrRef address = place(w, ir_bytes(type), &align), value = ir_load(&w->b, type, address, align);
  if (ir_is_vector(type)) value = ir_extract(&w->b, value, below(w, ir_lanes(type)));
  value = ir_bitcast(&w->b, value, ir_int_type(ir_bits(ir_scalar(type))));
  if (type == IR_I64) value = ir_binary_imm(&w->b, IR_LSHR, value, below(w, 3) * 16);
  return ir_resize(&w->b, value, IR_I32, below(w, 2));
}

static IrRef value_of_type(Writer *w, IrType type) {
  if (!ir_is_vector(type))
    return ir_bitcast(&w->b, ir_resize(&w->b, expression(w, 2), ir_int_type(ir_bits(type)), true),
                      type);
  IrRef lanes[IR_MAX_LANES];
  for (unsigned i = 0; i < ir_lanes(type); i++)
    lanes[i] = i < 2 ? value_of_type(w, ir_scalar(type)) : lanes[below(w, 2)];
  return ir_build(&w->b, (IrOperation){IR_BUILD}, type, ir_lanes(type), lanes);
}

// Whole bytes of words, moved about and put together.
static IrRef moved_bytes(Writer *w, unsigned depth) {
  if (depth && below(w, 4)) {
    IrRef left = moved_bytes(w, depth - 1);
    return ir_binary(&w->b, IR_OR, left, moved_bytes(w, depth - 1));
  }
  IrRef word = load_scalar(w);
  if (below(w, 2)) word = ir_binary_imm(&w->b, IR_LSHR, word, 8 * (uint64_t)below(w, 4));
  word = ir_binary_imm(&w->b, IR_AND, word, (below(w, 4) ? 0xffULL : 0xffff) << 8 * below(w, 2));
  return ir_binary_imm(&w->b, IR_SHL, word, 8 * (uint64_t)below(w, 4));
}

static IrRef condition(Writer *w, unsigned depth);

// `test ? then() : otherwise`, by branches.
static IrRef choose(Writer *w, IrRef test, IrRef otherwise, IrRef (*then)(Writer *, unsigned),
                    unsigned depth) {
  IrFunction *fn = w->b.fn;
  IrBlockId arm = ir_block_new(fn), join = ir_block_new(fn);
  bool inverted = below(w, 2);
  ir_branch(&w->b, test, inverted ? join : arm, inverted ? arm : join);
  w->b.block = arm;
  IrRef value = then(w, depth);
  ir_jump(&w->b, join);
  w->b.block = join;
  IrRef phi = ir_phi(fn, join, ir_type_of(fn, value));
  ir_inst(fn, phi)->args[0] = otherwise;
  ir_inst(fn, phi)->args[1] = value;
  return phi;
}

static IrRef condition(Writer *w, unsigned depth) {
  static const uint8_t tests[] = {IR_EQ, IR_NE, IR_SLT, IR_SLE, IR_SGT, IR_SGE, IR_ULT, IR_UGE};
  if (depth && below(w, 2))
    return choose(w, condition(w, depth - 1), ir_const(w->b.fn, IR_I1, below(w, 2)), condition,
                  depth - 1);
  if (!below(w, 5))
    return ir_compare(&w->b, IR_NE, ir_load(&w->b, IR_I8, w->flag, 1), ir_const(w->b.fn, IR_I8, 0));
  IrRef left = expression(w, below(w, 2));
  return ir_compare(&w->b, RANDOM_ITEM(w->random, tests), left, expression(w, 0));
}

static IrRef scalar_address(Writer *w, unsigned depth) {
  return depth ? element(w) : RANDOM_ITEM(w->random, w->scalars);
}

static IrRef expression(Writer *w, unsigned depth) {
  if (depth && !below(w, 24)) return moved_bytes(w, 2);
  static const IrOp ops[] = {IR_ADD, IR_ADD, IR_SUB,  IR_MUL, IR_AND,
                             IR_OR,  IR_XOR, IR_SMIN, IR_UMAX};
  unsigned kind = below(w, depth ? 16 : 4);
  if (kind < 2) return load_scalar(w);
  if (kind == 2) return small_value(w);
  if (kind == 3) return number(w, random_integer(w->random, 32));
  if (kind < 7) return load_any(w);
  IrRef left = expression(w, depth - 1);
  switch (kind) {
  case 7: return choose(w, condition(w, 0), left, expression, depth - 1);
  case 8: return ir_binary(&w->b, IR_SHL + below(w, 3), left, small_value(w));
  case 9:
    return ir_binary(&w->b, IR_SDIV + below(w, 4), left,
                     ir_binary_imm(&w->b, IR_ADD, small_value(w), 1));
  case 10:
    left = condition(w, 0);
    return ir_load(&w->b, IR_I32,
                   choose(w, left, scalar_address(w, 0), scalar_address, below(w, 2)), 4);
  default: {
    IrRef right = expression(w, depth - 1);
    return ir_binary(&w->b, RANDOM_ITEM(w->random, ops), left, right);
  }
  }
}

static void statements(Writer *w, unsigned depth);

static void write_if(Writer *w, unsigned depth) {
  IrFunction *fn = w->b.fn;
  IrRef target = below(w, 4) ? 0 : element(w), test = condition(w, 2);
  IrBlockId arms[] = {ir_block_new(fn), ir_block_new(fn)}, join = ir_block_new(fn);
  ir_branch(&w->b, test, arms[0], arms[1]);
  for (unsigned i = 0; i < 2; i++) {
    w->b.block = arms[i];
    if ((!i && !target) || !below(w, 3)) statements(w, depth);
    if (target) ir_store(&w->b, target, expression(w, 0), 4);
    bool leaves = !i && w->nest && !below(w, 3);
    ir_jump(&w->b, !leaves ? join : (below(w, 2) ? w->exits : w->steps)[below(w, w->nest)]);
  }
  w->b.block = join;
}

static void write_loop(Writer *w, unsigned depth) {
  static const uint16_t pragmas[] = {0, 0, 0, 0, IR_UNROLL_NEVER, IR_UNROLL_FULLY, 2, 3};
  static const uint8_t upward_tests[] = {IR_SLT, IR_SLT, IR_SLE, IR_ULT, IR_ULE};
  IrFunction *fn = w->b.fn;
  bool down = !below(w, 4), until_equal = !below(w, 8);
  IrRef low = until_equal || below(w, 2) ? number(w, 0) : small_value(w), high = small_value(w);
  uint8_t test = until_equal ? IR_NE : down ? IR_SLE : RANDOM_ITEM(w->random, upward_tests);
  uint64_t size = until_equal || below(w, 2) ? 1 : 1 + below(w, 3);
  IrRef step = number(w, down ? -size : size);
  if (!until_equal && !down && !below(w, 4)) step = exact(w, IR_ADD, small_value(w), step);
  IrRef counter = local(w, 4, 4);
  ir_store(&w->b, counter, down ? high : low, 4);
  IrBlockId header = ir_block_new(fn), body = ir_block_new(fn);
  IrBlockId latch = w->steps[w->nest] = ir_block_new(fn),
            exit = w->exits[w->nest] = ir_block_new(fn);
  ir_block(fn, header)->unroll = RANDOM_ITEM(w->random, pragmas);
  if (!until_equal && !below(w, 30))
    ir_branch(&w->b, condition(w, 0), header, body); // a second way in
  else
    ir_jump(&w->b, header);

  w->b.block = header;
  IrRef count = ir_load(&w->b, IR_I32, counter, 4);
  IrRef sides[] = {down ? low : count, down ? count : high};
  for (unsigned i = 0, is_wide = !below(w, 5); i < 2 && is_wide; i++)
    sides[i] = ir_resize(&w->b, sides[i], IR_I64, true);
  ir_branch(&w->b, ir_compare(&w->b, test, sides[0], sides[1]), body, exit);
  w->b.block = body;
  w->counters[w->nest++] = counter;
  statements(w, below(w, 2) ? depth : 0);
  w->nest--;
  ir_jump(&w->b, latch);
  w->b.block = latch;
  count = ir_load(&w->b, IR_I32, counter, 4);
  ir_store(&w->b, counter, exact(w, IR_ADD, count, step), 4);
  ir_jump(&w->b, header);
  w->b.block = exit;
  if (!below(w, 4)) ir_store(&w->b, scalar_address(w, 0), ir_load(&w->b, IR_I32, counter, 4), 4);
}

// Sums words by walking a pointer, dividing on the way.
static void write_walk(Writer *w) {
  IrBuilder *b = &w->b;
  IrRef first = element(w), pointer = local(w, 8, 8), sum = scalar_address(w, 0);
  IrRef end = ir_binary(b, IR_PTRADD, first,
                        ir_binary_imm(b, IR_MUL, ir_resize(b, small_value(w), IR_I64, true), 4));
  ir_store(b, pointer, first, 8);
  IrBlockId header = ir_block_new(b->fn), body = ir_block_new(b->fn), exit = ir_block_new(b->fn);
  ir_jump(b, header);
  b->block = header;
  IrRef at = ir_load(b, IR_PTR, pointer, 8);
  ir_branch(b, ir_compare(b, below(w, 2) ? IR_NE : IR_ULT, at, end), body, exit);
  b->block = body;
  IrRef word = ir_load(b, IR_I32, at, 4);
  if (!below(w, 3)) {
    IrRef divisor = ir_binary_imm(b, IR_OR, ir_resize(b, load_scalar(w), IR_I64, true), 1);
    word =
        ir_resize(b, ir_binary(b, IR_SDIV + below(w, 4), ir_resize(b, word, IR_I64, true), divisor),
                  IR_I32, true);
  }
  ir_store(b, sum, ir_binary(b, IR_ADD, ir_load(b, IR_I32, sum, 4), word), 4);
  ir_store(b, pointer, ir_offset(b, at, 4), 8);
  ir_jump(b, header);
  b->block = exit;
}

// The two ends are in different objects, since a copy may not overlap itself.
static void write_move(Writer *w) {
  unsigned size = 1 + below(w, RECORD_BYTES), side = below(w, 2), align = 1u << below(w, 5);
  IrRef ends[2];
  for (unsigned i = 0; i < 2; i++)
    ends[i] = ir_offset(&w->b, w->records[i], below(w, RECORD_BYTES - size + 1) & -align);
  if (below(w, 2)) ends[below(w, 2)] = align <= 4 ? element(w) : RANDOM_ITEM(w->random, w->arrays);
  IrRef bytes = ir_const(w->b.fn, IR_I64, size);
  if (size > MAX_COUNT && !below(w, 20)) bytes = ir_resize(&w->b, small_value(w), IR_I64, false);
  IrOperation operation = {below(w, 4) ? IR_MEMCPY : IR_MEMSET,
                           .align_log2 = (uint8_t)floor_log2(align)};
  IrRef source = operation.op == IR_MEMCPY ? ends[!side] : value_of_type(w, IR_I8);
  IR_BUILD_OP(&w->b, operation, IR_VOID, ends[side], source, bytes);
}

static void write_statement(Writer *w, unsigned depth) {
  IrBuilder *b = &w->b;
  unsigned kind = below(w, depth ? 20 : 13), align;
  if (kind < 3) {
    IrRef value = expression(w, 2), address = scalar_address(w, 0);
    ir_store(b, address, ir_binary(b, IR_ADD, ir_load(b, IR_I32, address, 4), value), 4);
  } else if (kind < 6) {
    IrRef value = value_of_type(w, random_type(w)),
          address = place(w, ir_bytes(ir_type_of(b->fn, value)), &align);
    ir_store(b, address, value, align);
  } else if (kind < 9) {
    IrRef address = below(w, 2) ? element(w) : RANDOM_ITEM(w->random, w->arrays),
          value = expression(w, 1);
    for (unsigned i = 0, count = 1u << below(w, 3); i < count;
         i++, address = ir_offset(b, address, 4))
      ir_store(b, address, ir_binary(b, IR_ADD, ir_load(b, IR_I32, address, 4), value), 4);
  } else if (kind == 9) {
    ir_store(b, w->flag, ir_unary(b, IR_ZEXT, IR_I8, condition(w, 1)), 1);
  } else if (kind == 10 && below(w, 2)) {
    write_walk(w);
  } else if (kind == 10) {
    ir_store(b, w->cursor, RANDOM_ITEM(w->random, w->arrays), 8);
  } else if (kind == 11) {
    write_move(w);
  } else if (kind == 12 && w->helper) {
    IrRef args[] = {w->arrays[below(w, 3)], w->arrays[below(w, ARRAYS)], expression(w, 1),
                    load_scalar(w)};
    ir_store(b, scalar_address(w, 0),
             ir_call(b, IR_I32, ir_function_address(b->fn, w->helper), 4, args), 4);
  } else if (kind < 16 || w->nest == MAX_NEST) {
    write_if(w, depth ? depth - 1 : 0);
  } else {
    write_loop(w, depth - 1);
  }
}

static void statements(Writer *w, unsigned depth) {
  for (unsigned n = 1 + below(w, 1 + depth); n > 0; n--) write_statement(w, depth);
}

static IrRef mix(IrBuilder *b, IrRef hash, IrRef value) {
  return ir_binary(b, IR_ADD, ir_binary_imm(b, IR_MUL, hash, 1000003), value);
}

static const char hash_array[] =
    "heddle_ir 1\n"
    "internal function @hash(ptr %p) i32 noinline {\n"
    "entry:\n jump loop\n"
    "loop:\n %at = phi i64 entry: i64 0, loop: %next\n"
    " %old = phi i32 entry: i32 0, loop: %new\n"
    " %q = ptradd ptr %p, %at\n %word = load.align4 i32 %q\n"
    " %more = mul i32 %old, i32 33\n %new = add i32 %more, %word\n"
    " %next = add i64 %at, i64 4\n %again = icmp.ult i1 %next, i64 512\n"
    " branch %again, loop, done\n"
    "done:\n ret %new\n}\n";

// The helper takes two of its arrays as arguments, and they may be the same.
static IrFunction *write_function(Random *random, IrModule *module, IrFunction *helper) {
  IrFunction *fn =
      ir_function_new(module, atom_of(module->compilation, helper ? "main" : "helper"), IR_I32, 0);
  fn->linkage = helper ? IR_EXPORTED : IR_INTERNAL;
  Writer w = {random, {fn, ir_block_new(fn)}, helper};
  fn->inlining = below(&w, 3) ? IR_INLINE_DEFAULT : IR_INLINE_NEVER;
  IrRef zero = ir_const(fn, IR_I8, 0);
  IrOperation clear = {IR_MEMSET, .align_log2 = 4};
  for (unsigned i = 0; i < ARRAYS; i++)
    if (!helper && i < 2) {
      w.arrays[i] = ir_add_param(fn, (IrParam){IR_PTR});
    } else if (i < module->variables.count) {
      w.arrays[i] = ir_spacecast(&w.b, ir_variable_address(fn, module->variables.items[i]), IR_PTR);
    } else {
      w.arrays[i] = local(&w, ARRAY_BYTES, 16);
      IR_BUILD_OP(&w.b, clear, IR_VOID, w.arrays[i], ir_const(fn, IR_I8, i),
                  ir_const(fn, IR_I64, ARRAY_BYTES));
    }
  for (unsigned i = 0; i < 2; i++) {
    w.records[i] = local(&w, RECORD_BYTES, 16);
    IR_BUILD_OP(&w.b, clear, IR_VOID, w.records[i], zero, ir_const(fn, IR_I64, RECORD_BYTES));
  }
  for (unsigned i = 0; i < SCALARS; i++) {
    w.scalars[i] = local(&w, 4, 4);
    ir_store(&w.b, w.scalars[i], i < 2 ? ir_add_param(fn, (IrParam){IR_I32}) : number(&w, i), 4);
  }
  ir_store(&w.b, w.flag = local(&w, 1, 1), zero, 1);
  ir_store(&w.b, w.cursor = local(&w, 8, 8), w.arrays[0], 8);
  statements(&w, helper ? 4 : 2);

  IrRef hash = load_any(&w), hasher = ir_function_address(fn, module->functions.items[0]);
  for (unsigned i = 0; i < SCALARS; i++)
    hash = mix(&w.b, hash, ir_load(&w.b, IR_I32, w.scalars[i], 4));
  for (unsigned i = 0; i < 6; i++) hash = mix(&w.b, hash, load_any(&w));
  for (unsigned i = 0; helper && i < module->variables.count; i++)
    hash = mix(&w.b, hash, ir_call(&w.b, IR_I32, hasher, 1, &w.arrays[i]));
  ir_return(&w.b, hash);
  return fn;
}

typedef struct Request {
  uint64_t seed;
  bool print, same;
} Request;

static void check_program(Compilation *compilation, void *user) {
  static const IrType spaces[] = {IR_GLOBAL_PTR, IR_GLOBAL_PTR, IR_SHARED_PTR, IR_SHARED_PTR};
  static const Backend amd = {TARGET_AMDGCN};
  Request *request = user;
  Random random = {hash_mix(request->seed, 7)};
  IrModule *module =
      ir_read(compilation, source_add(compilation, "hash", hash_array, strlen(hash_array)));
  for (unsigned i = 0; i < COUNT_OF(spaces); i++) {
    IrVariable *variable = ir_variable_new(module, ir_fresh_name(module, "array"), spaces[i], 0);
    variable->linkage = IR_EXPORTED;
    variable->size = ARRAY_BYTES;
    variable->align = 16;
    uint64_t *data = arena_take(module->arena, ARRAY_BYTES);
    for (unsigned k = 0; k < ARRAY_BYTES / 8; k++) data[k] = random_bits(&random);
    if (spaces[i] == IR_GLOBAL_PTR) variable->data = (uint8_t *)data;
  }
  IrFunction *fn = write_function(&random, module, write_function(&random, module, NULL));
  ir_verify_module(module, "as generated");
  if (request->print) {
    Text text = {&compilation->arena};
    ir_print_module(&text, module, false);
    fputs(text_string(&text), stdout);
    return;
  }

  static const uint64_t inputs[][2] = {{0, 0}, {7, 5}, {0x80000006, 0xffffffff}};
  uint64_t results[COUNT_OF(inputs)];
  for (unsigned i = 0; i < COUNT_OF(inputs); i++) results[i] = ir_execute(fn, inputs[i]);
  const OptOptions options = {.optimize = true, .verify = true};
  opt_run_pipeline(module, request->seed % 2 ? &(Target){.backend = &amd} : NULL, &options);
  opt_run_passes(module, NULL, &options, &(OptPassId){OPT_COMPACT}, 1); // too small to have had it
  bool same = true;
  for (unsigned i = 0; i < COUNT_OF(inputs); i++) same &= results[i] == ir_execute(fn, inputs[i]);
  request->same = same;
}

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  uint64_t first = strtoull(argv[1], NULL, 10), count = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
  unsigned failures = 0;
  for (uint64_t seed = first; seed < first + count && failures < 10; seed++) {
    Compilation compilation;
    compilation_init(&compilation, NULL);
    Request request = {seed, .print = argc == 2};
    bool ran = compilation_run(&compilation, check_program, &request);
    if (!ran || (!request.print && !request.same)) {
      printf("seed %llu: %s\n", (unsigned long long)seed,
             ran ? "results differ" : compilation.diagnostics.list.items[0].message);
      failures++;
    }
    compilation_free(&compilation);
  }
  if (argc > 2) printf("%u failures\n", failures);
  return failures != 0;
}
