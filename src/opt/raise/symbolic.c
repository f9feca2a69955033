// Builds terms. Operations on constants fold, dot products of loads become chains, and everything
// else becomes a node. The only algebra is what lets sums be re-rolled.
#include "ir/eval.h"
#include "opt/raise/raiser.h"

enum { MAX_RECORDS = 3 << 20 };

static char *record_at(const Pool *pool, uint32_t index, size_t size) {
  return pool->pages.items[index / POOL_PAGE] + index % POOL_PAGE * size;
}

static uint32_t *find_slot(const Pool *pool, const void *record, size_t key_size, size_t size) {
  for (uint64_t at = hash_bytes(record, key_size);; at++) {
    uint32_t *slot = &pool->slots[at & (pool->slot_count - 1)];
    if (!*slot || memcmp(record_at(pool, *slot - 1, size), record, key_size) == 0) return slot;
  }
}

uint32_t symbolic_intern(Raiser *r, Pool *pool, TermKind kind, const void *record, size_t key_size,
                         size_t size) {
  if (pool->count * 2 >= pool->slot_count) {
    pool->slot_count = MAX_OF(pool->slot_count * 4, 256);
    pool->slots = ARENA_ARRAY(&r->arena, uint32_t, pool->slot_count);
    for (uint32_t i = 0; i < pool->count; i++)
      *find_slot(pool, record_at(pool, i, size), key_size, size) = i + 1;
  }
  uint32_t *slot = find_slot(pool, record, key_size, size);
  if (!*slot) {
    if (pool->count == MAX_RECORDS)
      REFUSE(r, "it computes more than %d distinct values that are not dot products", MAX_RECORDS);
    if (pool->count % POOL_PAGE == 0)
      VEC_PUSH(&r->arena, pool->pages, arena_take(&r->arena, POOL_PAGE * size));
    memcpy(record_at(pool, pool->count, size), record, size);
    *slot = ++pool->count;
  }
  return (*slot - 1) << TERM_KIND_BITS | kind;
}

// ---- Leaves and chains ----

static Term leaf_term(Raiser *r, Leaf leaf, int64_t offset) {
  size_t key_size = offsetof(Leaf, type) + sizeof leaf.type;
  return (Term){symbolic_intern(r, &r->leaves, TERM_LEAF, &leaf, key_size, sizeof leaf), 0, offset};
}

Term symbolic_load(Raiser *r, uint32_t form, int64_t offset, IrType type) {
  return leaf_term(r, (Leaf){.form = form, .type = type}, offset);
}

static const Leaf *plain_leaf(const Raiser *r, Term term) {
  return term_kind(term) == TERM_LEAF && !term_leaf(r, term.id)->parent ? term_leaf(r, term.id)
                                                                        : NULL;
}

static bool is_argument(const Raiser *r, Term term) {
  const Leaf *leaf = plain_leaf(r, term);
  return leaf && term_form(r, leaf->form)->object->kind == OBJECT_ARGUMENTS;
}

static Term derive_leaf(Raiser *r, IrOperation operation, IrType type, Term from, Term factor) {
  return leaf_term(r, (Leaf){factor, term_leaf(r, from.id)->form, from.id, operation, type},
                   from.offset);
}

static uint32_t intern_chain(Raiser *r, Chain chain) {
  return symbolic_intern(r, &r->chains, TERM_CHAIN, &chain, offsetof(Chain, next_left),
                         sizeof chain);
}

// Adds a product, which is a chain of length 1, to a chain of the same leaves.
static bool extend_chain(Raiser *r, Term *sum, Term product) {
  if (term_kind(*sum) != TERM_CHAIN || term_kind(product) != TERM_CHAIN) return false;
  Chain *chain = term_chain(r, sum->id);
  const Chain *added = term_chain(r, product.id);
  if (added->length != 1 || added->left != chain->left || added->right != chain->right)
    return false;
  chain->next_left = product.offset - sum->offset;
  chain->next_right = (int64_t)product.second - sum->second;
  chain->next = intern_chain(r, (Chain){sum->id, chain->left, chain->right, chain->length + 1,
                                        chain->next_left, chain->next_right});
  sum->id = chain->next;
  return true;
}

// ---- What nodes know of themselves ----

// Shapes have few bits set, so that the union of some still tells them apart.
static uint64_t sparse(uint64_t hash) {
  uint64_t bits = 0;
  hash = hash_mix(hash_mix(hash, 1), 2);
  for (unsigned i = 0; i < 6; i++) bits |= UINT64_C(1) << (hash >> 6 * i & 63);
  return bits;
}

uint64_t symbolic_shape(const Raiser *r, Term term) {
  if (term_kind(term) == TERM_NODE) return term_node(r, term)->shape;
  if (term_kind(term) != TERM_CHAIN) return sparse(term.id);
  const Chain *chain = term_chain(r, term.id);
  return sparse((uint64_t)chain->left << 32 | chain->right);
}

// Unequal weights, so that an index that rises in one operand and falls in the other still counts.
static double blend(double first, double second) { return first * 0.618 + second * 0.382; }

double symbolic_position(const Raiser *r, Term term) {
  switch (term_kind(term)) {
  case TERM_LEAF: return (double)term.offset;
  case TERM_CHAIN: return blend((double)term.offset, term.second);
  case TERM_NODE: return term_node(r, term)->position;
  default: return 0;
  }
}

static bool is_plain(const Raiser *r, IrOperation operation, IrType type) {
  return !operation.rounding && !(r->launch->keeps_order && ir_is_float(type));
}

static bool is_offset(Term term) { return !term.id && term.offset; }

static IrOp combiner_of(const Raiser *r, const Node *node) {
  // Adding a constant stays where it is written, since (x + big) - big is a way to round.
  if (node->operation.op == IR_FADD ? is_offset(node->args[0]) || is_offset(node->args[1])
                                    : node->operation.op == IR_FMA && is_offset(node->args[2]))
    return IR_NOP;
  switch (node->operation.op) {
  case IR_FADD:
  case IR_FMA:
  case NODE_RESCALE: return is_plain(r, node->operation, node->type) ? IR_FADD : IR_NOP;
  case IR_ADD:
  case IR_FMIN:
  case IR_FMAX:
  case IR_SMIN:
  case IR_SMAX:
  case IR_UMIN:
  case IR_UMAX: return node->operation.flags ? IR_NOP : node->operation.op;
  default: return IR_NOP;
  }
}

IrOp symbolic_combiner(const Raiser *r, Term term, IrType type, uint32_t *elements) {
  const Node *node = term_node(r, term);
  *elements = 1;
  if (node) {
    *elements = node->elements;
    return combiner_of(r, node);
  }
  if (term_kind(term) != TERM_CHAIN) return IR_NOP;
  *elements = term_chain(r, term.id)->length;
  return ir_is_float(type) ? IR_FADD : IR_ADD;
}

static const Node *node_of(const Raiser *r, Term term, unsigned op) {
  const Node *node = term_node(r, term);
  return node && node->operation.op == op ? node : NULL;
}

static uint32_t peak_of(const Raiser *r, Term term) {
  return term_node(r, term) ? term_node(r, term)->peak : 0;
}

// The x - m of exp(x - m), where m is a maximum.
static const Node *shifted_exponent(const Raiser *r, Term term) {
  const Node *node = node_of(r, term, NODE_FUNCTION);
  return node && node->peak ? term_node(r, node->args[0]) : NULL;
}

static void describe_operation(const Raiser *r, Node *node, IrOp op, unsigned count) {
  IrOperation operation = node->operation;
  operation.op = op;
  uint64_t hash = hash_mix(hash_bytes(&operation, sizeof operation), node->type);
  for (unsigned i = 0, varying = 0; i < count; i++) {
    hash = hash_mix(hash, symbolic_shape(r, node->args[i]));
    if (!node->args[i].id) continue;
    double position = symbolic_position(r, node->args[i]);
    node->position = varying++ ? blend(node->position, position) : position;
  }
  node->shape = sparse(hash);
  node->elements = 1;
  const Node *difference = node_of(r, node->args[0], IR_FSUB);
  if (node->operation.op == NODE_FUNCTION && node->operation.mode == TENSOR_EXP && difference &&
      node_of(r, difference->args[1], IR_FMAX) && is_plain(r, difference->operation, node->type))
    node->peak = difference->args[1].id;
  for (unsigned i = 2; op == IR_FMUL && !node->operation.rounding && i-- > 0;)
    if (shifted_exponent(r, node->args[i])) node->peak = peak_of(r, node->args[i]);
}

// What is known of a combination does not depend on the order of its elements.
static void add_element(const Raiser *r, Node *node, IrOp combiner, Term term) {
  uint32_t elements;
  bool is_nested = symbolic_combiner(r, term, node->type, &elements) == combiner;
  bool is_sum = combiner == IR_FADD || combiner == IR_ADD;
  node->peak = is_sum && (!node->elements || node->peak == peak_of(r, term)) ? peak_of(r, term) : 0;
  node->elements = MIN_OF(node->elements + (is_nested ? elements : 1), 1u << 30);
  if (!term.id) return;
  uint64_t shape = symbolic_shape(r, term);
  double position = symbolic_position(r, term);
  node->position = node->shape ? MIN_OF(node->position, position) : position;
  node->shape |= is_nested || is_sum ? shape : sparse(shape + combiner);
}

static Term node_term(Raiser *r, IrOperation operation, IrType type, unsigned count,
                      const Term *args, const IrType *types) {
  Node node = {.operation = operation, .type = type, .arg_count = count};
  for (unsigned i = 0; i < count; i++) {
    if (term_kind(args[i]) == TERM_NUMBER && args[i].id) number_demand(r, args[i]);
    node.args[i] = args[i], node.arg_types[i] = types[i];
  }
  IrOp combiner = combiner_of(r, &node);
  if (operation.op < IR_OP_COUNT && ir_op_has(operation.op, IR_TRAIT_COMMUTES)) {
    uint64_t first = symbolic_shape(r, args[0]), second = symbolic_shape(r, args[1]);
    bool is_later =
        args[0].id != args[1].id ? args[0].id > args[1].id : args[0].offset > args[1].offset;
    if (first == second ? combiner == operation.op && is_later : first > second)
      node.args[0] = args[1], node.args[1] = args[0];
  }
  if (!combiner || operation.op == IR_FMA)
    describe_operation(r, &node, combiner ? IR_FMUL : operation.op, combiner ? 2 : count);
  if (combiner && operation.op != IR_FMA) add_element(r, &node, combiner, node.args[0]);
  if (operation.op == NODE_RESCALE)
    node.peak = args[1].id;
  else if (combiner)
    add_element(r, &node, combiner, node.args[count - 1]);
  return (Term){
      symbolic_intern(r, &r->nodes, TERM_NODE, &node, offsetof(Node, shape), sizeof node)};
}

// ---- Sums and products ----

// Whether a maximum is seen, not far down, to include the element.
static bool includes(const Raiser *r, Term maximum, Term element) {
  Term queue[512] = {maximum};
  for (unsigned next = 0, end = 1; next < end; next++) {
    if (term_same(queue[next], element)) return true;
    const Node *node = node_of(r, queue[next], IR_FMAX);
    for (unsigned i = 0; node && i < 2 && end < COUNT_OF(queue); i++) queue[end++] = node->args[i];
  }
  return false;
}

// Online softmax multiplies a sum of exp(x - m) by exp(m - n) whenever the maximum rises to n.
static bool rescale(Raiser *r, IrType type, Term sum, Term factor, Term *result) {
  const Node *shift = shifted_exponent(r, factor);
  if (!shift) return false;
  Term old = shift->args[0];
  bool applies = old.id ? peak_of(r, sum) == old.id : term_is_zero(sum);
  if (!applies || !includes(r, shift->args[1], old)) return false;
  r->program->needs_finite = true;
  *result = !old.id ? sum
                    : node_term(r, (IrOperation){NODE_RESCALE}, type, 2,
                                (Term[]){sum, shift->args[1]}, (IrType[]){type, type});
  return true;
}

Term symbolic_at_peak(Raiser *r, Term term, Term peak) {
  const Node *node = term_node(r, term), *shift = shifted_exponent(r, term);
  IrType type = node->type;
  if (shift)
    return symbolic_apply(r, node->operation, type, 1,
                          (Term[]){symbolic_binary(r, IR_FSUB, type, shift->args[0], peak)}, &type);
  unsigned which = !shifted_exponent(r, node->args[0]);
  return symbolic_binary(r, IR_FMUL, type, symbolic_at_peak(r, node->args[which], peak),
                         node->args[!which]);
}

static bool simplify_product(Raiser *r, IrType type, Term x, Term y, Term *result) {
  if (term_kind(x) == TERM_LEAF && term_kind(y) == TERM_LEAF) {
    if (is_argument(r, x) || (x.id > y.id && !is_argument(r, y))) {
      Term first = x;
      x = y, y = first;
    }
    if (is_argument(r, y) && !term_leaf(r, x.id)->factor.id)
      *result = derive_leaf(r, (IrOperation){IR_FMUL}, type, x, y);
    else if (y.offset == (int32_t)y.offset)
      *result = (Term){intern_chain(r, (Chain){0, x.id, y.id, 1}), (int32_t)y.offset, x.offset};
    else
      return false;
    return true;
  }
  if (ir_is_float(type)) return rescale(r, type, x, y, result) || rescale(r, type, y, x, result);
  *result = (Term){0};
  return term_is_zero(x) || term_is_zero(y);
}

static bool simplify_sum(Raiser *r, IrType type, Term x, Term y, Term *result) {
  for (unsigned side = 0; side < 2; side++) {
    Term other = side ? x : y;
    *result = side ? y : x;
    bool is_sum = ir_is_int(type) || term_kind(*result) == TERM_CHAIN || peak_of(r, *result);
    if (term_is_zero(other) ? is_sum : extend_chain(r, result, other)) return true;
  }
  return false;
}

// Stays fused unless it is a step of a sum.
static bool simplify_fused(Raiser *r, IrType type, const Term *args, Term *result) {
  Term product = {0};
  if (term_is_zero(args[2])) {
    *result = symbolic_binary(r, IR_FMUL, type, args[0], args[1]);
    return true;
  }
  if (!(term_is_zero(args[0]) && term_is_zero(args[1])) &&
      !simplify_product(r, type, args[0], args[1], &product))
    return false;
  *result = args[2];
  if (term_kind(product) == TERM_LEAF) return false;
  if (term_kind(product) == TERM_CHAIN) return extend_chain(r, result, product);
  if (product.id) *result = symbolic_binary(r, IR_FADD, type, product, args[2]);
  return true;
}

Term symbolic_multiply_add(Raiser *r, IrType type, Term x, Term y, Term sum) {
  if (ir_is_int(type))
    return symbolic_binary(r, IR_ADD, type, sum, symbolic_binary(r, IR_MUL, type, x, y));
  return symbolic_apply(r, (IrOperation){IR_FMA}, type, 3, (Term[]){x, y, sum},
                        (IrType[]){type, type, type});
}

// ---- Parts of values ----

static IrType half_of(IrType type) { return ir_int_type(ir_bits(type) / 2); }

static bool known_half(Raiser *r, Term term, IrType type, unsigned which, Term *half) {
  const Leaf *leaf = plain_leaf(r, term);
  const Node *pack = node_of(r, term, NODE_PACK);
  if (leaf)
    *half = symbolic_load(r, leaf->form, term.offset + which * ir_bytes(type) / 2, half_of(type));
  if (pack) *half = pack->args[which];
  return leaf || pack;
}

Term symbolic_half(Raiser *r, Term term, IrType type, unsigned which) {
  IrType whole = ir_int_type(ir_bits(type));
  term = symbolic_unary(r, IR_BITCAST, whole, term, type);
  if (known_half(r, term, whole, which, &term)) return term;
  if (which)
    term = symbolic_apply(r, (IrOperation){IR_LSHR}, whole, 2,
                          (Term[]){term, {.offset = ir_bits(type) / 2}}, (IrType[]){whole, IR_I32});
  return symbolic_unary(r, IR_TRUNC, half_of(type), term, whole);
}

Term symbolic_pack(Raiser *r, IrType half, Term low, Term high) {
  IrType whole = ir_int_type(2 * ir_bits(half));
  const Leaf *leaf = plain_leaf(r, low);
  if (!low.id && !high.id)
    return term_constant(whole, (uint64_t)high.offset << ir_bits(half) |
                                    (low.offset & low_bits(ir_bits(half))));
  if (leaf && low.id == high.id && high.offset == low.offset + ir_bytes(half) &&
      low.offset % ir_bytes(whole) == 0)
    return symbolic_load(r, leaf->form, low.offset, whole);
  return node_term(r, (IrOperation){NODE_PACK}, whole, 2, (Term[]){low, high},
                   (IrType[]){half, half});
}

void symbolic_repack(Raiser *r, const Term *from, IrType from_type, unsigned count, Term *to,
                     IrType to_type) {
  Term parts[IR_MAX_LANES * 8];
  IrType type = ir_int_type(ir_bits(from_type));
  for (unsigned i = 0; i < count; i++)
    parts[i] = symbolic_unary(r, IR_BITCAST, type, from[i], from_type);
  for (; ir_bits(type) > ir_bits(to_type); type = half_of(type), count *= 2)
    for (unsigned i = 2 * count; i-- > 0;) parts[i] = symbolic_half(r, parts[i / 2], type, i % 2);
  for (; ir_bits(type) < ir_bits(to_type); type = ir_int_type(2 * ir_bits(type)), count /= 2)
    for (unsigned i = 0; i < count; i += 2)
      parts[i / 2] = symbolic_pack(r, type, parts[i], parts[i + 1]);
  for (unsigned i = 0; i < count; i++)
    to[i] = symbolic_unary(r, IR_BITCAST, to_type, parts[i], type);
}

static Term dot_bytes(Raiser *r, uint8_t signs, const Term *args) {
  Term bytes[2][4], sum = args[2];
  for (unsigned side = 0; side < 2; side++) {
    symbolic_repack(r, &args[side], IR_I32, 1, bytes[side], IR_I8);
    for (unsigned i = 0; i < 4; i++)
      bytes[side][i] =
          symbolic_unary(r, signs >> side & 1 ? IR_SEXT : IR_ZEXT, IR_I32, bytes[side][i], IR_I8);
  }
  for (unsigned i = 0; i < 4; i++)
    sum = symbolic_multiply_add(r, IR_I32, bytes[0][i], bytes[1][i], sum);
  return sum;
}

static bool simplify_conversion(Raiser *r, IrOperation operation, IrType type, Term x, IrType from,
                                Term *result) {
  const Node *inner = term_node(r, x);
  unsigned before = inner && inner->arg_types[0] == type ? inner->operation.op : IR_NOP;
  if (operation.op == IR_BITCAST
          ? before == IR_BITCAST
          : operation.op == IR_TRUNC && (before == IR_ZEXT || before == IR_SEXT))
    *result = inner->args[0];
  else if (operation.op == IR_BITCAST && plain_leaf(r, x))
    *result = symbolic_load(r, plain_leaf(r, x)->form, x.offset, type);
  else if (operation.op == IR_TRUNC && type != IR_I1 && known_half(r, x, from, 0, result))
    *result =
        type == half_of(from) ? *result : symbolic_unary(r, IR_TRUNC, type, *result, half_of(from));
  else if (term_kind(x) == TERM_LEAF && !term_leaf(r, x.id)->factor.id &&
           (plain_leaf(r, x) || !term_leaf(r, term_leaf(r, x.id)->parent)->parent))
    *result = derive_leaf(r, operation, type, x, (Term){0});
  else
    return false;
  return true;
}

// ---- Any operation ----

// exp2(x * log2(e)) is how a fast exponential is spelled.
static bool simplify_exp2(Raiser *r, Term x, Term *result) {
  const Node *product = node_of(r, x, IR_FMUL);
  Term log2_e = term_constant(IR_F32, 0x3fb8aa3b);
  for (unsigned i = 0; product && !product->operation.rounding && i < 2; i++) {
    if (!term_same(product->args[i], log2_e)) continue;
    *result = symbolic_apply(r, (IrOperation){NODE_FUNCTION, TENSOR_EXP}, IR_F32, 1,
                             &product->args[!i], (IrType[]){IR_F32});
    return true;
  }
  return false;
}

static bool simplify(Raiser *r, IrOperation operation, IrType type, const Term *args, IrType from,
                     Term *result) {
  bool plain = is_plain(r, operation, type);
  switch (operation.op) {
  case IR_MUL:
  case IR_FMUL: return plain && simplify_product(r, type, args[0], args[1], result);
  case IR_ADD:
  case IR_FADD: return plain && simplify_sum(r, type, args[0], args[1], result);
  case IR_FMA: return plain && simplify_fused(r, type, args, result);
  case IR_EXP2: return plain && simplify_exp2(r, args[0], result);
  case IR_DOT4: *result = dot_bytes(r, operation.mode, args); return true;
  case IR_LSHR:
  case IR_ASHR:
    if (type == IR_I8 || args[1].id || args[1].offset != ir_bits(type) / 2 ||
        !known_half(r, args[0], type, 1, result))
      return false;
    *result = symbolic_unary(r, operation.op == IR_LSHR ? IR_ZEXT : IR_SEXT, type, *result,
                             half_of(type));
    return true;
  default:
    return operation.op >= IR_TRUNC && operation.op <= IR_BITCAST &&
           simplify_conversion(r, operation, type, args[0], from, result);
  }
}

Term symbolic_apply(Raiser *r, IrOperation operation, IrType type, unsigned count, const Term *args,
                    const IrType *types) {
  if (operation.op == IR_SELECT && !args[0].id) return args[args[0].offset ? 1 : 2];
  if (operation.op == IR_SELECT && term_same(args[1], args[2])) return args[1];
  if (operation.op == IR_SPACECAST || (operation.op == IR_BITCAST && type == types[0]))
    return args[0];
  uint32_t ids = 0;
  uint64_t bits[3], folded;
  for (unsigned i = 0; i < count; i++) {
    if (term_kind(args[i]) == TERM_UNDEFINED) return args[i];
    ids |= args[i].id;
    bits[i] = args[i].offset & low_bits(ir_bits(types[i]));
  }
  if (!ids && operation.op < IR_OP_COUNT &&
      ir_evaluate(operation, type, types[0], bits, 0, &folded))
    return term_constant(type, folded);
  if (ids && term_kind((Term){ids}) == TERM_NUMBER) return number_apply(r, operation, type, args);
  if (ir_is_pointer(type) || ir_is_pointer(types[0])) REFUSE(r, "an address depends on data");
  operation.flags &= ~(IR_NSW | IR_NUW | IR_CONTRACT | (r->launch->keeps_order ? 0 : IR_FTZ));
  Term result;
  if (simplify(r, operation, type, args, types[0], &result)) return result;
  return node_term(r, operation, type, count, args, types);
}

Term symbolic_unary(Raiser *r, IrOp op, IrType type, Term x, IrType from) {
  return symbolic_apply(r, (IrOperation){op}, type, 1, &x, &from);
}

Term symbolic_binary(Raiser *r, IrOp op, IrType type, Term x, Term y) {
  return symbolic_apply(r, (IrOperation){op}, type, 2, (Term[]){x, y}, (IrType[]){type, type});
}

Term symbolic_select(Raiser *r, IrType type, Term condition, Term x, Term y) {
  return symbolic_apply(r, (IrOperation){IR_SELECT}, type, 3, (Term[]){condition, x, y},
                        (IrType[]){IR_I1, type, type});
}
