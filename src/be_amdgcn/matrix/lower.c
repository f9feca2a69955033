// Each matrix operation of the IR: its registers as fragments, and fragments to and from memory.
#include "ir/matrix.h"

#include "be_amdgcn/matrix/matrix.h"

typedef struct Lowering {
  IrBuilder b;
  AmdChip chip;
  const IrInst *inst;
  Arena arena;
  Map loaded; // the fragment behind each loaded factor, which may have more than its registers hold
} Lowering;

static IrRef argument(Lowering *l, unsigned index) { return ir_arg(l->b.fn, l->inst, index); }
static IrRef word(Lowering *l, uint32_t bits) { return ir_const(l->b.fn, IR_I32, bits); }

static void require(Lowering *l, bool supported) {
  if (!supported)
    diag_fatal(l->b.fn->module->compilation, l->inst->loc,
               "this shape and type of '%s' is not supported on %s", ir_ops[l->inst->op].name,
               amd_chips[l->chip].name);
}

static IrRef lane_of(Lowering *l, IrRef value, unsigned lane) {
  return ir_is_vector(ir_type_of(l->b.fn, value)) ? ir_extract(&l->b, value, lane) : value;
}

// ---- Registers

static Fragment split(Lowering *l, IrRef value, MatrixLayout layout, IrType unit) {
  Fragment fragment = {layout};
  unsigned count = ir_bits(ir_type_of(l->b.fn, value)) / ir_bits(unit);
  require(l, count >= matrix_unit_count(&layout) && count <= IR_MAX_LANES);
  value = ir_bitcast(&l->b, value, ir_vector(unit, count));
  for (unsigned i = 0; i < matrix_unit_count(&layout); i++)
    fragment.units[i] = lane_of(l, value, i);
  return fragment;
}

// Registers that are left over repeat the others.
static IrRef join(Lowering *l, const Fragment *fragment) {
  IrRef units[IR_MAX_LANES];
  unsigned count = ir_bits(l->inst->type) / ir_bits(ir_type_of(l->b.fn, fragment->units[0]));
  require(l, count >= matrix_unit_count(&fragment->layout) && count <= IR_MAX_LANES);
  for (unsigned i = 0; i < count; i++)
    units[i] = fragment->units[i % matrix_unit_count(&fragment->layout)];
  return ir_bitcast(&l->b, matrix_vector(&l->b, units, count), l->inst->type);
}

static IrType factor_unit(const Lowering *l) {
  return l->inst->element == IR_ELEMENT_F64 ? IR_F64 : IR_I32;
}

// wmma keeps a factor as the chip wants it, if its registers have room for the copies.
static MatrixLayout stored_factor(const Lowering *l, MatrixLayout wanted, IrType registers) {
  return matrix_unit_count(&wanted) * ir_bits(factor_unit(l)) <= ir_bits(registers)
             ? wanted
             : matrix_compact(wanted);
}

// ---- Memory

typedef struct Tile {
  IrRef start, stride;      // of the lane's first unit; in bytes
  unsigned major, minor;    // the axes that step by the stride, and by one element
  unsigned bytes, per_unit; // of an element, and elements in a unit of the depth
} Tile;

static IrRef scaled(Lowering *l, IrRef value, uint32_t factor) {
  const IrInst *inst = ir_inst(l->b.fn, value);
  if (inst->op == IR_CONST) return word(l, (uint32_t)inst->imm * factor);
  return factor == 1 ? value : ir_binary_imm(&l->b, IR_MUL, value, factor);
}

static IrRef advance(Lowering *l, IrRef pointer, IrRef bytes) {
  const IrInst *inst = ir_inst(l->b.fn, bytes);
  if (inst->op == IR_CONST) return ir_offset(&l->b, pointer, (int64_t)inst->imm);
  return ir_binary(&l->b, IR_PTRADD, pointer,
                   ir_resize(&l->b, bytes, ir_offset_type(ir_type_of(l->b.fn, pointer)), false));
}

static unsigned elements_in(const Tile *tile, unsigned axis) {
  return axis == MATRIX_DEPTH ? tile->per_unit : 1;
}

static Tile locate_tile(Lowering *l, const MatrixLayout *layout, unsigned rows, unsigned columns) {
  bool by_columns = l->inst->flags & IR_COLUMNS;
  Tile tile = {.major = by_columns ? columns : rows,
               .minor = by_columns ? rows : columns,
               .bytes = matrix_element_bits(l->inst->element) / 8};
  tile.per_unit = MAX_OF(4 / tile.bytes, 1);
  tile.stride = scaled(l, argument(l, 1), tile.bytes);
  IrRef across = matrix_lane_coordinate(&l->b, layout, tile.major);
  across = ir_binary(&l->b, IR_MUL, across, scaled(l, tile.stride, elements_in(&tile, tile.major)));
  IrRef along = scaled(l, matrix_lane_coordinate(&l->b, layout, tile.minor),
                       tile.bytes * elements_in(&tile, tile.minor));
  tile.start = advance(l, argument(l, 0), ir_binary(&l->b, IR_ADD, across, along));
  return tile;
}

// `element` counts within a unit, where that lies across the stride.
static IrRef unit_address(Lowering *l, const Tile *tile, unsigned coordinates, unsigned element) {
  unsigned across = (coordinates >> tile->major & 31) * elements_in(tile, tile->major) + element;
  unsigned along = (coordinates >> tile->minor & 31) * elements_in(tile, tile->minor);
  IrRef line = across ? advance(l, tile->start, scaled(l, tile->stride, across)) : tile->start;
  return ir_offset(&l->b, line, along * tile->bytes);
}

// How many slots lie together in memory, up to 16 bytes: wmma's pointers and strides are aligned
// so.
static unsigned run_length(const MatrixLayout *layout, const Tile *tile, IrType unit) {
  unsigned bits = 0;
  while (bits < layout->slot_bits && layout->slots[bits] == tile->minor + bits &&
         ir_bytes(unit) << bits < 16)
    bits++;
  return 1u << bits;
}

static Fragment load_fragment(Lowering *l, MatrixLayout layout, unsigned rows, unsigned columns,
                              IrType unit) {
  Tile tile = locate_tile(l, &layout, rows, columns);
  Fragment fragment = {layout};
  unsigned run = run_length(&layout, &tile, unit), parts = elements_in(&tile, tile.major);
  IrType type = parts > 1 ? ir_int_type(8 * tile.bytes) : ir_vector(unit, run);
  if (parts > 1) run = 1;
  for (unsigned slot = 0; slot < matrix_unit_count(&layout); slot += run) {
    IrRef values[4];
    for (unsigned i = 0; i < parts; i++)
      values[i] =
          ir_load(&l->b, type, unit_address(l, &tile, matrix_slot_coordinates(&layout, slot), i),
                  ir_bytes(type));
    IrRef units = ir_bitcast(&l->b, matrix_vector(&l->b, values, parts), ir_vector(unit, run));
    for (unsigned i = 0; i < run; i++) fragment.units[slot + i] = lane_of(l, units, i);
  }
  return fragment;
}

static IrRef load_factor(Lowering *l) {
  MatrixPlan plan = matrix_plan(l->chip, l->inst->operation, NULL);
  Fragment *wanted = ARENA_NEW(&l->arena, Fragment);
  *wanted = l->inst->op == IR_TILE_LOAD_A
                ? load_fragment(l, plan.a, MATRIX_ROW, MATRIX_DEPTH, factor_unit(l))
                : load_fragment(l, plan.b, MATRIX_DEPTH, MATRIX_COLUMN, factor_unit(l));
  MatrixLayout layout = stored_factor(l, wanted->layout, l->inst->type);
  Fragment stored = matrix_convert(&l->b, wanted, &layout);
  IrRef registers = join(l, &stored);
  map_put_pointer(&l->arena, &l->loaded, registers, wanted);
  return registers;
}

static IrType accumulator_unit(uint8_t element) {
  return element == IR_ELEMENT_F16   ? IR_F16
         : element == IR_ELEMENT_F32 ? IR_F32
         : element == IR_ELEMENT_F64 ? IR_F64
                                     : IR_I32;
}

static IrRef transfer_accumulator(Lowering *l) {
  MatrixLayout layout = matrix_tile_accumulator(l->chip, l->inst->operation);
  IrType unit = accumulator_unit(l->inst->element);
  if (l->inst->op == IR_TILE_LOAD_C) {
    Fragment fragment = load_fragment(l, layout, MATRIX_ROW, MATRIX_COLUMN, unit);
    return join(l, &fragment);
  }
  Fragment fragment = split(l, argument(l, 2), layout, unit);
  Tile tile = locate_tile(l, &layout, MATRIX_ROW, MATRIX_COLUMN);
  unsigned run = run_length(&layout, &tile, unit);
  for (unsigned slot = 0; slot < matrix_unit_count(&layout); slot += run) {
    IrRef address = unit_address(l, &tile, matrix_slot_coordinates(&layout, slot), 0);
    ir_store(&l->b, address, matrix_vector(&l->b, fragment.units + slot, run),
             run * ir_bytes(unit));
  }
  return 0;
}

// ldmatrix and stmatrix: lane 8m + r has the address of row r of matrix m. A lane's register for a
// matrix is two neighbours in a row, or in a column if it is transposed.
static IrRef transfer_rows(Lowering *l) {
  IrBuilder *b = &l->b;
  bool loads = l->inst->op == IR_MATRIX_LOAD;
  unsigned parts = l->inst->flags & IR_COLUMNS ? 2 : 1,
           count = ir_lanes(loads ? l->inst->type : ir_type_of(b->fn, argument(l, 1)));
  IrType part = ir_int_type(32 / parts);
  require(l, count <= 4);
  IrRef addresses = ir_bitcast(b, ir_spacecast(b, argument(l, 0), IR_SHARED_PTR), IR_I32),
        lane = ir_special(b, IR_LANE);
  IrRef group = ir_binary_imm(b, IR_LSHR, lane, 2),
        pair = scaled(l, ir_binary_imm(b, IR_AND, lane, 3), 2);
  IrRef column = scaled(l, parts == 2 ? group : pair, 2), registers[4];
  for (unsigned matrix = 0; matrix < count; matrix++) {
    IrRef values[2],
        stored =
            loads ? 0 : ir_bitcast(b, lane_of(l, argument(l, 1), matrix), ir_vector(part, parts));
    for (unsigned i = 0; i < parts; i++) {
      IrRef row = matrix_shuffle(
          b, addresses, ir_binary_imm(b, IR_OR, parts == 2 ? pair : group, 8 * matrix + i));
      IrRef address = advance(l, ir_bitcast(b, row, IR_SHARED_PTR), column);
      if (loads)
        values[i] = ir_load(b, part, address, ir_bytes(part));
      else
        ir_store(b, address, lane_of(l, stored, i), ir_bytes(part));
    }
    if (loads) registers[matrix] = ir_bitcast(b, matrix_vector(b, values, parts), IR_I32);
  }
  return loads ? matrix_vector(b, registers, count) : 0;
}

// ---- Products

static Fragment read_factor(Lowering *l, const MatrixPlan *plan, unsigned index) {
  IrRef value = argument(l, index);
  if (l->inst->op == IR_MMA)
    return split(l, value, matrix_ptx_factor(plan, index ? MATRIX_COLUMN : MATRIX_ROW),
                 factor_unit(l));
  const Fragment *loaded = map_get_pointer(&l->loaded, value);
  MatrixLayout wanted = index ? plan->b : plan->a;
  if (loaded && !memcmp(&loaded->layout, &wanted, sizeof wanted)) return *loaded;
  return split(l, value, stored_factor(l, wanted, ir_type_of(l->b.fn, value)), factor_unit(l));
}

static void convert_units(Lowering *l, Fragment *fragment, IrType type) {
  for (unsigned i = 0; i < matrix_unit_count(&fragment->layout); i++)
    fragment->units[i] = ir_unary(&l->b, IR_FCVT, type, fragment->units[i]);
}

// Sums of halves are kept in single precision until the end. Halves come packed in integers.
static IrRef multiply(Lowering *l) {
  IrOperation operation = l->inst->operation;
  MatrixLayout layout = l->inst->op == IR_MMA ? matrix_ptx_accumulator(operation)
                                              : matrix_tile_accumulator(l->chip, operation);
  MatrixPlan plan = matrix_plan(l->chip, operation, &layout);
  require(l, plan.depth_bits >= 2);
  IrType unit = ir_scalar(ir_type_of(l->b.fn, argument(l, 2)));
  bool of_halves = operation.element == IR_ELEMENT_F16, widens = of_halves && unit == IR_I32;
  Fragment a = read_factor(l, &plan, 0), b = read_factor(l, &plan, 1);
  Fragment c = split(l, argument(l, 2), layout, widens ? IR_F16 : unit);
  if (widens) convert_units(l, &c, IR_F32);
  Fragment d = matrix_multiply(&l->b, &plan, &a, &b, &c);
  if (of_halves && ir_scalar(l->inst->type) == IR_I32) convert_units(l, &d, IR_F16);
  return join(l, &d);
}

static IrRef lower(Lowering *l) {
  switch (l->inst->op) {
  case IR_MMA:
  case IR_TILE_MMA: return multiply(l);
  case IR_MATRIX_LOAD:
  case IR_MATRIX_STORE: return transfer_rows(l);
  case IR_TILE_LOAD_A:
  case IR_TILE_LOAD_B: return load_factor(l);
  default: return transfer_accumulator(l);
  }
}

// Lanes write what others may read, so a store keeps its place among the accesses around it.
static void order_warp(Lowering *l) {
  if (ir_op_has(l->inst->op, IR_TRAIT_WRITES))
    IR_BUILD_OP(&l->b, (IrOperation){IR_WARP_SYNC}, IR_VOID, word(l, UINT32_MAX));
}

void amd_lower_matrices(AmdChip chip, IrFunction *fn) {
  Lowering l = {.chip = chip, .arena = compilation_scratch(fn->module->compilation)};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      l.inst = ir_inst(fn, ref);
      if (l.inst->op < IR_MMA || l.inst->op > IR_TILE_MMA) continue;
      l.b = ir_builder_before(fn, ref);
      order_warp(&l);
      IrRef result = lower(&l);
      order_warp(&l);
      if (result)
        ir_replace(fn, ref, result);
      else
        ir_remove(fn, ref);
    }
  arena_clear(&l.arena);
}
