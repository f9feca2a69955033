// Warp operations on terms: a shuffle permutes them, and a tile multiply is a warp-wide product.
#include "ir/matrix.h"
#include "opt/raise/machine.h"

enum { MAX_TILE = 32 * 16 };

// The threads of one warp that wait at one step.
typedef struct Group {
  Machine *machine;
  Raiser *raiser;
  Thread *lanes;
  uint32_t members;
  const Step *step;
} Group;

static Term *operand(const Group *g, unsigned lane, unsigned index) {
  return &g->lanes[lane].registers[g->step->args[index]];
}

static Term *result_of(const Group *g, unsigned lane) {
  return &g->lanes[lane].registers[g->step->result];
}

static Term shuffled(const Group *g, int64_t lane) {
  int64_t by = raise_constant(g->raiser, *operand(g, lane, 2), "a shuffle's lane") & 31;
  int64_t width = raise_constant(g->raiser, *operand(g, lane, 3), "a shuffle's width");
  if (!is_power_of_two(width) || width > WARP_SIZE)
    REFUSE(g->raiser, "a shuffle's width is not a power of two");
  int64_t first = lane & -width, source;
  switch (g->step->inst->mode) {
  case IR_SHUFFLE_INDEX: source = first + by % width; break;
  case IR_SHUFFLE_UP: source = lane - by < first ? lane : lane - by; break;
  case IR_SHUFFLE_DOWN: source = lane + by; break;
  default: source = lane ^ by;
  }
  if (source >= first + width) source = lane;
  return g->members >> source & 1 ? *operand(g, source, 1) : (Term){TERM_UNDEFINED};
}

static Term vote(const Group *g) {
  uint32_t ballot = 0;
  EACH_BIT (lane, g->members)
    ballot |= (uint32_t)raise_constant(g->raiser, *operand(g, lane, 1), "a vote") << lane;
  uint8_t mode = g->step->inst->mode;
  return term_constant(g->step->type, mode == IR_VOTE_ALL   ? ballot == g->members
                                      : mode == IR_VOTE_ANY ? ballot != 0
                                                            : ballot);
}

// ---- Matrices ----

typedef enum Role { ROLE_A, ROLE_B, ROLE_C } Role;

// A matrix spread over the lanes' registers as PTX's mma has it.
typedef struct Tile {
  Role role;
  IrType element;
  unsigned height, width;
  Term terms[MAX_TILE];
} Tile;

static void shape_tile(const Group *g, Tile *tile, Role role, IrType element) {
  IrShape shape = ir_shapes[g->step->inst->mode];
  tile->role = role;
  tile->element = element;
  tile->height = role == ROLE_B ? shape.k : shape.m;
  tile->width = role == ROLE_A ? shape.k : shape.n;
  if (g->step->inst->mode == IR_M8N8K4 && element != IR_F64)
    REFUSE(g->raiser, "it multiplies four matrices at once");
}

static IrType element_type(const Group *g) {
  static const IrType types[] = {
      [IR_ELEMENT_F16] = IR_F16, [IR_ELEMENT_BF16] = IR_BF16, [IR_ELEMENT_TF32] = IR_F32,
      [IR_ELEMENT_F32] = IR_F32, [IR_ELEMENT_F64] = IR_F64,   [IR_ELEMENT_S8] = IR_I8,
      [IR_ELEMENT_U8] = IR_I8,   [IR_ELEMENT_S32] = IR_I32};
  return types[g->step->inst->element];
}

// The row-major place of a lane's element. Four lanes hold a strip of a row, or for B of a column.
static unsigned place_of(const Tile *tile, unsigned lane, unsigned index) {
  index %= tile->height * tile->width / WARP_SIZE;
  unsigned run = tile->role == ROLE_C ? 2 : MAX_OF(4 / ir_bytes(tile->element), 1);
  unsigned strip = index / run, along = lane % 4 * run + index % run, across = lane / 4;
  unsigned strips = tile->height / (tile->role == ROLE_B ? 4 * run : 8);
  if (tile->role == ROLE_B)
    return (strip % strips * 4 * run + along) * tile->width + strip / strips * 8 + across;
  return (strip % strips * 8 + across) * tile->width + strip / strips * 4 * run + along;
}

static void read_tile(const Group *g, Tile *tile, unsigned index) {
  IrType held = ir_scalar(g->step->arg_types[index]);
  unsigned count = tile->height * tile->width / WARP_SIZE;
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    Term elements[IR_MAX_LANES];
    symbolic_repack(g->raiser, operand(g, lane, index), held,
                    count * ir_bits(tile->element) / ir_bits(held), elements, tile->element);
    for (unsigned i = 0; i < count; i++) tile->terms[place_of(tile, lane, i)] = elements[i];
  }
}

static void write_tile(const Group *g, const Tile *tile) {
  unsigned count = ir_bits(g->step->type) / ir_bits(tile->element);
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    Term elements[IR_MAX_LANES];
    for (unsigned i = 0; i < count; i++) elements[i] = tile->terms[place_of(tile, lane, i)];
    symbolic_repack(g->raiser, elements, tile->element, count, result_of(g, lane),
                    ir_scalar(g->step->type));
  }
}

static void transfer_tile(const Group *g, Role role) {
  Tile tile;
  shape_tile(g, &tile, role, element_type(g));
  bool stores = g->step->op == IR_TILE_STORE;
  if (stores) read_tile(g, &tile, 2);
  int64_t stride = raise_constant(g->raiser, *operand(g, 0, 1), "a tile's stride");
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    if (!term_same(*operand(g, lane, 0), *operand(g, 0, 0)))
      REFUSE(g->raiser, "the threads of a warp disagree on a tile's address");
    for (unsigned i = 0; i < tile.height * tile.width / WARP_SIZE; i++) {
      unsigned place = place_of(&tile, lane, i), row = place / tile.width,
               column = place % tile.width;
      Term address = *operand(g, 0, 0);
      address.offset +=
          ir_bytes(tile.element) *
          (g->step->inst->flags & IR_COLUMNS ? column * stride + row : row * stride + column);
      if (stores)
        raise_store(g->machine, &g->lanes[lane], address, tile.element, tile.terms[place]);
      else
        tile.terms[place] = raise_load(g->machine, &g->lanes[lane], address, tile.element);
    }
  }
  if (!stores) write_tile(g, &tile);
}

static void multiply_tiles(const Group *g) {
  Raiser *r = g->raiser;
  IrType element = element_type(g), sum = ir_scalar(g->step->type);
  uint8_t format = g->step->inst->element;
  if (ir_is_float(element) != ir_is_float(sum) || sum != ir_scalar(g->step->arg_types[2]) ||
      format == IR_ELEMENT_TF32 || r->launch->keeps_order)
    REFUSE(r, "a tile product rounds in a way that a tensor program cannot follow");
  Tile tiles[3];
  for (Role role = ROLE_A; role <= ROLE_C; role++) {
    Tile *tile = &tiles[role];
    shape_tile(g, tile, role, role == ROLE_C ? sum : element);
    read_tile(g, tile, role);
    IrOp widen = ir_is_float(sum) ? IR_FCVT : format == IR_ELEMENT_U8 ? IR_ZEXT : IR_SEXT;
    for (unsigned i = 0; tile->element != sum && i < tile->height * tile->width; i++)
      tile->terms[i] = symbolic_unary(r, widen, sum, tile->terms[i], element);
  }
  Tile *c = &tiles[ROLE_C];
  unsigned depth = tiles[ROLE_A].width;
  for (unsigned i = 0; i < c->height * c->width; i++)
    for (unsigned k = 0; k < depth; k++)
      c->terms[i] =
          symbolic_multiply_add(r, sum, tiles[ROLE_A].terms[i / c->width * depth + k],
                                tiles[ROLE_B].terms[k * c->width + i % c->width], c->terms[i]);
  r->steps_left -= c->height * c->width * depth;
  write_tile(g, c);
}

// ldmatrix: eight lanes give the rows of each 8x8 matrix of 16-bit elements.
static void load_matrices(const Group *g) {
  bool transposes = g->step->inst->flags & IR_COLUMNS;
  for (unsigned lane = 0; lane < WARP_SIZE; lane++)
    for (unsigned matrix = 0; matrix < ir_lanes(g->step->type); matrix++) {
      Term pair[2];
      for (unsigned i = 0; i < 2; i++) {
        unsigned along = lane % 4 * 2 + i, across = lane / 4;
        Term address = *operand(g, matrix * 8 + (transposes ? along : across), 0);
        address.offset += 2 * (transposes ? across : along);
        pair[i] = raise_load(g->machine, &g->lanes[lane], address, IR_I16);
      }
      result_of(g, lane)[matrix] = symbolic_pack(g->raiser, IR_I16, pair[0], pair[1]);
    }
}

// ---- Meeting ----

static void perform(const Group *g, uint32_t living) {
  IrOp op = g->step->op;
  Machine *m = g->machine;
  if (op >= IR_MMA && g->members != UINT32_MAX)
    REFUSE(g->raiser, "a matrix operation lacks some of its warp");
  switch (op) {
  case IR_WARP_SYNC:
    if (g->members == living) m->warp_sync_at[g->lanes->number / WARP_SIZE] = ++m->clock;
    break;
  case IR_SHUFFLE:
  case IR_VOTE:
    EACH_BIT (lane, g->members) *result_of(g, lane) = op == IR_VOTE ? vote(g) : shuffled(g, lane);
    break;
  case IR_TILE_LOAD_A:
  case IR_TILE_LOAD_B:
  case IR_TILE_LOAD_C:
  case IR_TILE_STORE: transfer_tile(g, MIN_OF(op - IR_TILE_LOAD_A, ROLE_C)); break;
  case IR_MMA:
  case IR_TILE_MMA: multiply_tiles(g); break;
  case IR_MATRIX_LOAD: load_matrices(g); break;
  default: REFUSE(g->raiser, "'%s' has no tensor form", ir_ops[op].name);
  }
}

static uint32_t named_lanes(Raiser *r, const Thread *thread) {
  const Step *step = thread->step;
  if (step->op != IR_WARP_SYNC && step->op != IR_SHUFFLE && step->op != IR_VOTE) return UINT32_MAX;
  return (uint32_t)raise_constant(r, thread->registers[step->args[0]], "a member mask");
}

bool raise_release_warp(Machine *m, uint32_t warp) {
  Raiser *r = m->raiser;
  Thread *lanes = m->threads + warp * WARP_SIZE;
  uint32_t living = 0;
  for (uint32_t lane = 0; lane < MIN_OF(WARP_SIZE, m->thread_count - warp * WARP_SIZE); lane++)
    if (lanes[lane].step) living |= 1u << lane;
  EACH_BIT (first, living) {
    const Step *step = lanes[first].step;
    if (step->op == IR_BARRIER) continue;
    r->loc = step->inst->loc;
    uint32_t named = named_lanes(r, &lanes[first]);
    bool ready = named >> first & 1;
    EACH_BIT (lane, named & living)
      ready = ready && lanes[lane].step == step && named_lanes(r, &lanes[lane]) == named;
    if (!ready) continue;
    perform(&(Group){m, r, lanes, named & living, step}, living);
    EACH_BIT (lane, named & living) lanes[lane].step++, lanes[lane].waits = false;
    return true;
  }
  return false;
}
