// Scalar replacement: splits local objects into pieces, and keeps each piece in SSA values.
//
// Any access can be put together from any pieces, so how an object is cut only affects how good the
// code is. The cuts follow the loads and stores, and spread to other objects along memcpy.
#include "ir/ssa.h"
#include "opt/context.h"
#include "opt/repack.h"

enum {
  MAX_SPLIT_BYTES = 4096,
  MAX_SPLIT_TOTAL = 1 << 22, // in one round
  MAX_ROUNDS = 16,
  MAX_SPREADS = 4,
  MAX_ACCESS_BYTES = IR_MAX_LANES * 8,
};

// Marks, in place of a type, a byte within a piece and a free byte at which a copy starts or ends.
enum { INSIDE = UINT16_MAX, CUT = UINT16_MAX - 1 };

typedef struct Object {
  IrRef alloca;
  uint32_t size;
  bool escapes;
  bool stays; // in memory: it is large, or some access has an unknown or wild range
  bool is_read;
  bool has_local_users; // other than casts to generic
  uint32_t write_count;
  IrRef last_write;
  IrRef forwarded;         // a generic pointer to constant memory with the same contents
  uint32_t first_variable; // a piece's SSA variable is this plus its offset
  IrType *pieces;          // by byte: the type of the piece that starts there, a mark, or 0
} Object;

typedef struct Place {
  uint32_t object; // from 1; 0 for a pointer into no local object
  int32_t offset;  // negative if unknown
} Place;

typedef struct Splitter {
  Opt *opt;
  IrFunction *fn;
  VEC(Object) objects;
  Place *places; // by value
  uint32_t value_count;
  VEC(IrRef) accesses, copies, pointers; // each in the order of the blocks
  IrSsa ssa;
  uint8_t *write_counts; // by variable, up to 2
  IrBlockId *written_in; // by variable: 1 + the block of its latest write so far
  IrBuilder b;
} Splitter;

static Place place_of(const Splitter *s, IrRef pointer) {
  return pointer < s->value_count ? s->places[pointer] : (Place){0};
}

static Object *object_of(const Splitter *s, IrRef pointer) {
  uint32_t index = place_of(s, pointer).object;
  return index ? &s->objects.items[index - 1] : NULL;
}

// The object behind an operand if it is being split.
static Object *split_object(const Splitter *s, const IrInst *inst, uint32_t arg) {
  Object *object = object_of(s, inst->args[arg]);
  return object && object->pieces ? object : NULL;
}

static uint32_t offset_of(const Splitter *s, const IrInst *inst, uint32_t arg) {
  return (uint32_t)s->places[inst->args[arg]].offset;
}

static IrType accessed_type(const IrFunction *fn, const IrInst *inst) {
  return inst->op == IR_LOAD ? inst->type : ir_type_of(fn, inst->args[1]);
}

// UINT32_MAX if it is unknown or huge.
static uint32_t accessed_bytes(const IrFunction *fn, const IrInst *inst) {
  if (inst->op == IR_LOAD || inst->op == IR_STORE) return ir_bytes(accessed_type(fn, inst));
  const IrInst *size = ir_inst(fn, inst->args[2]);
  return size->op == IR_CONST ? (uint32_t)MIN_OF(size->imm, UINT32_MAX) : UINT32_MAX;
}

// ---- Finding the uses ----

static void derive_pointer(Splitter *s, IrRef ref, Place place) {
  const IrInst *inst = ir_inst(s->fn, ref);
  if (inst->op == IR_PTRADD && place.offset >= 0) {
    const IrInst *step = ir_inst(s->fn, inst->args[1]);
    uint64_t moved = (uint64_t)place.offset + (uint64_t)ir_signed_value(step);
    place.offset = step->op == IR_CONST && moved <= INT32_MAX ? (int32_t)moved : -1;
  }
  s->places[ref] = place;
  VEC_PUSH(s->opt->scratch, s->pointers, ref);
}

static void note_use(Splitter *s, IrRef ref, uint32_t arg) {
  const IrInst *inst = ir_inst(s->fn, ref);
  Place place = s->places[inst->args[arg]];
  Object *object = &s->objects.items[place.object - 1];
  object->has_local_users |=
      inst->op != IR_SPACECAST && ir_type_of(s->fn, inst->args[arg]) != IR_PTR;
  if (inst->op == IR_PTRADD || inst->op == IR_SPACECAST) {
    derive_pointer(s, ref, place);
    return;
  }
  bool is_plain =
      inst->op >= IR_LOAD && inst->op <= IR_MEMSET && !inst->order && !(inst->flags & IR_VOLATILE);
  if (!is_plain || (arg && inst->op != IR_MEMCPY)) {
    object->escapes = true;
    return;
  }
  object->stays |=
      place.offset < 0 || (uint64_t)place.offset + accessed_bytes(s->fn, inst) > object->size;
  if (inst->op == IR_LOAD || arg) {
    object->is_read = true;
  } else {
    object->write_count++;
    object->last_write = ref;
  }
  if (s->accesses.count && VEC_LAST(s->accesses) == ref)
    VEC_PUSH(s->opt->scratch, s->copies, ref);
  else
    VEC_PUSH(s->opt->scratch, s->accesses, ref);
}

static bool find_objects(Splitter *s) {
  IrFunction *fn = s->fn;
  IR_EACH_INST (ref, fn, 0) {
    const IrInst *inst = ir_inst(fn, ref);
    if (inst->op != IR_ALLOCA) continue;
    uint32_t size = (uint32_t)MIN_OF(inst->imm, INT32_MAX);
    VEC_PUSH(s->opt->scratch, s->objects, {ref, size, .stays = size > MAX_SPLIT_BYTES});
  }
  if (!s->objects.count) return false;
  s->value_count = fn->value_count;
  s->places = OPT_PER_VALUE(s->opt, Place);
  for (uint32_t i = 0; i < s->objects.count; i++)
    s->places[s->objects.items[i].alloca].object = i + 1;

  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      bool uses_object = false;
      for (uint32_t i = 0; i < inst->arg_count; i++)
        uses_object |= s->places[ir_arg(fn, inst, i)].object != 0;
      for (uint32_t i = 0; uses_object && i < inst->arg_count; i++)
        if (s->places[inst->args[i]].object) note_use(s, ref, i);
    }
  // Only a phi can use a pointer that is defined further on.
  IR_EACH_BLOCK (block, fn)
    IR_EACH_PHI (ref, fn, block)
      for (uint32_t i = 0; i < ir_inst(fn, ref)->arg_count; i++) {
        Object *object = object_of(s, ir_inst(fn, ref)->args[i]);
        if (object) object->escapes = true;
      }
  return true;
}

// ---- Copies of constant memory, such as a kernel's aggregate arguments ----

static IrRef constant_source(Splitter *s, const Object *object) {
  IrFunction *fn = s->fn;
  const IrInst *copy = ir_inst(fn, object->last_write);
  if (object->escapes || object->has_local_users || object->write_count != 1 ||
      copy->op != IR_MEMCPY || offset_of(s, copy, 0) || accessed_bytes(fn, copy) != object->size)
    return 0;
  int64_t offset = 0;
  IrRef root = opt_strip_offsets(fn, copy->args[1], &offset);
  const IrInst *source = ir_inst(fn, root);
  uint64_t align = 0;
  if (source->op == IR_PARAM && source->type == IR_PARAM_PTR)
    align = fn->params.items[source->imm].align;
  else if (source->op == IR_VARIABLE && source->variable->read_only)
    align = source->variable->align;
  if (!align || opt_align_at(align, offset) < opt_align_of(ir_inst(fn, object->alloca))) return 0;
  IrBuilder b = ir_builder_before(fn, object->alloca);
  return ir_offset(&b, ir_spacecast(&b, root, IR_PTR), offset);
}

static bool forward_constant_copies(Splitter *s) {
  bool changed = false;
  VEC_EACH (object, s->objects) {
    object->forwarded = constant_source(s, object);
    changed |= object->forwarded != 0;
  }
  if (!changed) return false;
  VEC_EACH (ref, s->pointers) {
    const Object *object = object_of(s, *ref);
    if (object->forwarded && ir_inst(s->fn, *ref)->args[0] == object->alloca)
      ir_replace(s->fn, *ref, object->forwarded);
  }
  VEC_EACH (object, s->objects) {
    if (!object->forwarded) continue;
    ir_remove(s->fn, object->last_write);
    ir_remove(s->fn, object->alloca);
  }
  return true;
}

// ---- Choosing the pieces ----

static bool is_piece(IrType entry) { return entry && entry < CUT; }

// The wider of two overlapping accesses wins, and of two alike, the one that is not an integer.
static bool claim(Object *object, uint32_t offset, IrType type) {
  IrType *piece = object->pieces + offset;
  unsigned bytes = ir_bytes(type);
  if (*piece == INSIDE || piece[bytes] == INSIDE || *piece == type) return false;
  if (is_piece(*piece) && ir_bytes(*piece) == bytes && (!ir_is_int(*piece) || ir_is_int(type)))
    return false;
  *piece = type;
  for (unsigned i = 1; i < bytes; i++) piece[i] = INSIDE;
  return true;
}

// A vector is cut into lanes, or into words if those are narrower.
static void claim_access(Object *object, uint32_t offset, IrType type) {
  unsigned lane_bytes = ir_bytes(ir_scalar(type));
  bool in_words = lane_bytes < 4 && ir_bytes(type) % 4 == 0;
  IrType piece = ir_vector(ir_scalar(type), in_words ? 4 / lane_bytes : 1);
  for (unsigned at = 0; at < ir_bytes(type); at += ir_bytes(piece))
    claim(object, offset + at, piece);
}

static bool spread_pieces(Splitter *s, const IrInst *copy, uint32_t from_arg) {
  Object *from = split_object(s, copy, from_arg), *to = split_object(s, copy, !from_arg);
  if (!from || !to) return false;
  const IrType *pieces = from->pieces + offset_of(s, copy, from_arg);
  uint32_t bytes = accessed_bytes(s->fn, copy), start = offset_of(s, copy, !from_arg);
  bool changed = false;
  for (uint32_t at = 0; at < bytes; at++)
    if (is_piece(pieces[at]) && at + ir_bytes(pieces[at]) <= bytes)
      changed |= claim(to, start + at, pieces[at]);
  return changed;
}

static void fill_gaps(Object *object) {
  for (uint32_t at = 0; at < object->size; at++) {
    if (object->pieces[at] && object->pieces[at] != CUT) continue;
    unsigned free = 1;
    while (free < 4 && at + free < object->size && !object->pieces[at + free]) free++;
    claim(object, at, ir_int_type(8 * (unsigned)opt_align_at(1u << floor_log2(free), at)));
  }
}

static void choose_pieces(Splitter *s) {
  VEC_EACH (ref, s->accesses) {
    const IrInst *inst = ir_inst(s->fn, *ref);
    for (uint32_t arg = 0; arg <= (inst->op == IR_MEMCPY); arg++) {
      Object *object = split_object(s, inst, arg);
      if (!object) continue;
      uint32_t start = offset_of(s, inst, arg), end = start + accessed_bytes(s->fn, inst);
      if (inst->op == IR_LOAD || inst->op == IR_STORE) {
        claim_access(object, start, accessed_type(s->fn, inst));
        continue;
      }
      if (!object->pieces[start]) object->pieces[start] = CUT;
      if (!object->pieces[end]) object->pieces[end] = CUT;
    }
  }
  bool changed = true;
  for (unsigned round = 0; changed && round < MAX_SPREADS; round++) {
    changed = false;
    VEC_EACH (copy, s->copies) changed |= spread_pieces(s, ir_inst(s->fn, *copy), 1);
    for (uint32_t i = s->copies.count; i-- > 0;)
      changed |= spread_pieces(s, ir_inst(s->fn, s->copies.items[i]), 0);
  }
  VEC_EACH (object, s->objects)
    if (object->pieces) fill_gaps(object);
}

// ---- Rewriting the accesses ----

static uint32_t piece_start(const Object *object, uint32_t offset) {
  while (object->pieces[offset] == INSIDE) offset--;
  return offset;
}

static IrRef read_piece(Splitter *s, const Object *object, uint32_t at) {
  uint32_t variable = object->first_variable + at;
  // Most variables are written once, before they are read, and need no search through the graph.
  IrBlockId block = s->b.block, written = s->written_in[variable];
  if (s->write_counts[variable] == 1 && written &&
      ir_dominates(opt_dominators(s->opt), written - 1, block))
    block = written - 1;
  return ir_ssa_read(&s->ssa, variable, object->pieces[at], block);
}

static IrRef read_bytes(Splitter *s, const Object *object, uint32_t offset, IrType type) {
  if (object->pieces[offset] == type) return read_piece(s, object, offset);
  OptPart parts[MAX_ACCESS_BYTES];
  uint32_t count = 0;
  for (uint32_t at = piece_start(object, offset); at < offset + ir_bytes(type);
       at += ir_bytes(object->pieces[at]))
    parts[count++] = (OptPart){read_piece(s, object, at), at};
  return opt_repack(&s->b, parts, count, offset, type);
}

// The bits of a piece with some of its bytes replaced by those of `written`.
static IrRef insert_bytes(Splitter *s, const Object *object, uint32_t at, OptPart written) {
  IrType type = object->pieces[at];
  int64_t end = written.offset + ir_bytes(ir_type_of(s->fn, written.value));
  unsigned step = (unsigned)opt_align_at(opt_align_at(4, written.offset - at), end - at);
  IrType unit = ir_bytes(ir_scalar(type)) == step ? ir_scalar(type) : ir_int_type(step * 8);
  OptPart old = {read_piece(s, object, at), at}, parts[sizeof(uint64_t)];
  uint32_t count = 0;
  for (int64_t offset = at; offset < at + ir_bytes(type); offset += step) {
    const OptPart *source = offset >= written.offset && offset < end ? &written : &old;
    parts[count++] = (OptPart){opt_repack(&s->b, source, 1, offset, unit), offset};
  }
  return opt_repack(&s->b, parts, count, at, type);
}

static void write_bytes(Splitter *s, const Object *object, uint32_t offset, IrRef value) {
  OptPart written = {value, offset};
  uint32_t end = offset + ir_bytes(ir_type_of(s->fn, value));
  for (uint32_t at = piece_start(object, offset); at < end; at += ir_bytes(object->pieces[at])) {
    IrType type = object->pieces[at];
    IrRef piece = at >= offset && at + ir_bytes(type) <= end
                      ? opt_repack(&s->b, &written, 1, at, type)
                      : insert_bytes(s, object, at, written);
    ir_ssa_write(&s->ssa, object->first_variable + at, s->b.block, piece);
    s->written_in[object->first_variable + at] = s->b.block + 1;
  }
}

// The type in which to move the next bytes of a copy: several pieces at once if `align` allows.
static IrType next_chunk(const Object *object, uint32_t offset, uint32_t left, uint64_t align) {
  IrType first = object->pieces[offset];
  if (first == INSIDE || ir_bytes(first) > left) {
    uint32_t start = piece_start(object, offset), end = start + ir_bytes(object->pieces[start]);
    return ir_int_type(
        8 * (unsigned)opt_align_at(1u << floor_log2(MIN_OF(left, end - offset)), offset - start));
  }
  for (unsigned bytes = 1u << floor_log2(MIN_OF(MIN_OF(align, left), 16)); bytes > ir_bytes(first);
       bytes /= 2) {
    bool alike = true, has_pointer = false;
    for (uint32_t at = offset; at < offset + bytes; at++) {
      alike &= object->pieces[at] == first || object->pieces[at] == INSIDE;
      has_pointer |= ir_is_pointer(object->pieces[at]);
    }
    if (has_pointer || object->pieces[offset + bytes] == INSIDE) continue;
    bool as_lanes = alike && !ir_is_vector(first) &&
                    (ir_bytes(first) >= 4 || (ir_is_float(first) && bytes == 4));
    return as_lanes ? ir_vector(first, bytes / ir_bytes(first)) : opt_words_type(bytes);
  }
  return first;
}

static void rewrite_move(Splitter *s, const IrInst *inst) {
  const Object *to = split_object(s, inst, 0);
  const Object *from = inst->op == IR_MEMCPY ? split_object(s, inst, 1) : NULL;
  bool touches_memory = !to || (inst->op == IR_MEMCPY && !from);
  IrBuilder *b = &s->b;
  for (uint32_t done = 0, bytes = accessed_bytes(s->fn, inst); done < bytes;) {
    uint64_t align = touches_memory ? opt_align_at(opt_align_of(inst), done) : 1;
    IrType type = next_chunk(to ? to : from, offset_of(s, inst, !to) + done, bytes - done, align);
    IrRef value = from ? read_bytes(s, from, offset_of(s, inst, 1) + done, type)
                  : inst->op == IR_MEMSET
                      ? opt_repeat_byte(b, inst->args[1], type)
                      : ir_load(b, type, ir_offset(b, inst->args[1], done), align);
    if (to)
      write_bytes(s, to, offset_of(s, inst, 0) + done, value);
    else
      ir_store(b, ir_offset(b, inst->args[0], done), value, align);
    done += ir_bytes(type);
  }
}

static void count_writes(Splitter *s) {
  VEC_EACH (ref, s->accesses) {
    const IrInst *inst = ir_inst(s->fn, *ref);
    const Object *object = inst->op == IR_LOAD ? NULL : split_object(s, inst, 0);
    if (!object) continue;
    uint32_t start = offset_of(s, inst, 0), end = start + accessed_bytes(s->fn, inst);
    for (uint32_t at = piece_start(object, start); at < end; at += ir_bytes(object->pieces[at]))
      s->write_counts[object->first_variable + at] +=
          s->write_counts[object->first_variable + at] < 2;
  }
}

static bool is_unread(const Object *object) { return !object->escapes && !object->is_read; }

static void rewrite_access(Splitter *s, IrRef ref) {
  IrFunction *fn = s->fn;
  const IrInst *inst = ir_inst(fn, ref);
  const Object *target = object_of(s, inst->args[0]);
  s->b = ir_builder_before(fn, ref);
  if (target && is_unread(target)) {
    ir_remove(fn, ref);
    return;
  }
  if (!split_object(s, inst, 0) && (inst->op != IR_MEMCPY || !split_object(s, inst, 1))) return;
  if (inst->op == IR_LOAD) {
    ir_replace(fn, ref, read_bytes(s, target, offset_of(s, inst, 0), inst->type));
    return;
  }
  if (inst->op == IR_STORE)
    write_bytes(s, target, offset_of(s, inst, 0), ir_arg(fn, inst, 1));
  else
    rewrite_move(s, inst);
  ir_remove(fn, ref);
}

// Returns whether any object went. `*again` says whether that may have freed others, whose
// addresses it held.
static bool split_objects(Splitter *s, bool *again) {
  uint32_t variables = 0;
  bool changed = false, any_escapes = false;
  VEC_EACH (object, s->objects) {
    any_escapes |= object->escapes;
    changed |= is_unread(object);
    if (object->escapes || object->stays || !object->is_read || variables > MAX_SPLIT_TOTAL)
      continue;
    object->pieces = ARENA_ARRAY(s->opt->scratch, IrType, object->size + 1);
    object->first_variable = variables;
    variables += object->size;
    changed = true;
  }
  *again = changed && any_escapes;
  if (!changed) return false;
  s->write_counts = ARENA_ARRAY(s->opt->scratch, uint8_t, variables + 1);
  s->written_in = ARENA_ARRAY(s->opt->scratch, IrBlockId, variables + 1);
  choose_pieces(s);
  count_writes(s);
  VEC_EACH (ref, s->accesses) rewrite_access(s, *ref);
  ir_ssa_finish(&s->ssa);
  VEC_EACH (ref, s->pointers) {
    const Object *object = object_of(s, *ref);
    if (object->pieces || is_unread(object)) ir_remove(s->fn, *ref);
  }
  VEC_EACH (object, s->objects)
    if (object->pieces || is_unread(object)) ir_remove(s->fn, object->alloca);
  return true;
}

bool opt_split(Opt *opt) {
  bool changed = false, again = true;
  for (unsigned round = 0; again && round < MAX_ROUNDS; round++) {
    arena_clear(opt->scratch);
    Splitter s = {opt, opt->fn, .ssa = {opt->fn, opt->scratch}};
    if (!find_objects(&s)) break;
    changed |= (opt->options->optimize && forward_constant_copies(&s)) || split_objects(&s, &again);
  }
  return changed;
}
