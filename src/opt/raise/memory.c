// The symbolic machine's memory. Shared and local memory are tables of terms, checked for races as
// they are used. Global memory reads as leaves, and its accesses are logged for footprint.c.
#include "opt/raise/machine.h"

enum {
  MAX_CELLS = 8 << 20,
  MAX_WRITES = 2 << 20,
  SURE_READS = 1 << 16, // logged for each buffer before it is known to be written
  MAX_READS = 4 << 20,
  WHOLE_WARP = 0x8000, // as a cell's reader, with one of its threads
  SEVERAL_WARPS = 0xffff,
};

// ---- Objects ----

// `key` is an IR entity's address, or a small number for what the launch provides.
static Term address_of(Raiser *r, uint64_t key, Object object, TensorBuffer buffer) {
  Object *known = map_get_pointer(&r->objects_by_key, key);
  if (!known) {
    known = arena_copy(&r->lasting, &object, sizeof object);
    known->buffer = r->program->buffers.count;
    buffer.alignment = 1;
    if (object.kind <= OBJECT_ARGUMENTS) VEC_PUSH(r->output, r->program->buffers, buffer);
    map_put_pointer(&r->lasting, &r->objects_by_key, key, known);
    VEC_PUSH(&r->lasting, r->objects, known);
  }
  return number_address(r, known);
}

enum { KEY_ARGUMENTS, KEY_DYNAMIC_SHARED, KEY_FIRST_POINTER };

Term raise_variable_address(Raiser *r, const IrVariable *variable) {
  const char *name = atom_text(r->kernel->module->compilation, variable->name);
  if (variable->pointer == IR_SHARED_PTR && variable->linkage == IR_IMPORTED)
    return address_of(r, KEY_DYNAMIC_SHARED,
                      (Object){OBJECT_SHARED, .size = r->launch->dynamic_shared_bytes},
                      (TensorBuffer){0});
  bool is_table = variable->read_only && !variable->relocations.count;
  ObjectKind kind = variable->pointer == IR_SHARED_PTR ? OBJECT_SHARED
                    : is_table                         ? OBJECT_TABLE
                                                       : OBJECT_BUFFER;
  return address_of(r, (uintptr_t)variable, (Object){kind, 0, variable->size, variable->data},
                    (TensorBuffer){TENSOR_VARIABLE, name});
}

Term raise_local_address(Raiser *r, const IrInst *alloca) {
  return address_of(r, (uintptr_t)alloca, (Object){OBJECT_LOCAL, .size = alloca->imm},
                    (TensorBuffer){0});
}

static Term pointer_argument(Raiser *r, uint32_t offset) {
  uint32_t index = 0;
  while (index + 1 < r->kernel->params.count &&
         raise_parameter_offset(r->kernel, index + 1) <= offset)
    index++;
  uint32_t within = offset - raise_parameter_offset(r->kernel, index);
  const char *name = arena_format(r->output, within ? "arg%u.%u" : "arg%u", index, within);
  return address_of(r, KEY_FIRST_POINTER + offset, (Object){OBJECT_BUFFER},
                    (TensorBuffer){TENSOR_POINTER, name, offset});
}

// Floats stay symbolic, so that one program serves all their values.
static Term read_argument(Raiser *r, Term address, IrType type) {
  const RaiseLaunch *launch = r->launch;
  uint32_t offset = (uint32_t)address.offset, pointer = launch->pointers[offset / 8];
  if (ir_is_float(type)) return symbolic_load(r, address.id, offset, type);
  if (pointer && ir_bits(type) == 64) return pointer_argument(r, (pointer - 1) * 8);
  uint64_t bits = 0;
  memcpy(&bits, launch->arguments + offset, ir_bytes(type));
  memset(r->result.depends_on + offset, true, ir_bytes(type));
  return term_constant(type, bits);
}

Term raise_parameter(Raiser *r, uint32_t index) {
  Term address =
      address_of(r, KEY_ARGUMENTS, (Object){OBJECT_ARGUMENTS, .size = r->launch->argument_bytes},
                 (TensorBuffer){TENSOR_ARGUMENTS, "arguments"});
  address.offset = raise_parameter_offset(r->kernel, index);
  IrType type = r->kernel->params.items[index].type;
  return type == IR_PARAM_PTR ? address : read_argument(r, address, type);
}

void raise_reset_memory(Machine *m) {
  Raiser *r = m->raiser;
  uint64_t total = 0;
  VEC_EACH (each, r->objects) {
    Object *object = *each;
    if (object->kind < OBJECT_SHARED) continue;
    uint64_t count =
        align_up(object->size, 8) * (object->kind == OBJECT_LOCAL ? m->thread_count : 1);
    total += count;
    if (total > MAX_CELLS) REFUSE(r, "a block has over %d bytes of local memory", MAX_CELLS);
    if (!object->cells) object->cells = arena_take(&r->arena, count * sizeof(Cell));
    memset(object->cells, 0, count * sizeof(Cell));
    r->steps_left -= (int64_t)count / 4;
  }
}

// ---- Shared and local memory ----

static bool precedes(const Machine *m, const Thread *thread, uint32_t time, uint32_t other) {
  uint32_t warp = thread->number / WARP_SIZE;
  return time < m->barrier_at || other == thread->number ||
         ((other & ~WHOLE_WARP) / WARP_SIZE == warp && time < m->warp_sync_at[warp]);
}

static _Noreturn void race(Machine *m) {
  REFUSE(m->raiser, "threads race on shared memory: no barrier orders this access");
}

// Splits any larger cell that covers these bytes.
static void isolate(Raiser *r, Cell *cells, int64_t offset, unsigned size) {
  for (unsigned cover = 8; cover > size; cover /= 2) {
    Cell *cell = &cells[offset & -(int64_t)cover], whole = *cell;
    for (unsigned i = 0; whole.size == cover && i < 2; i++) {
      Cell *half = cell + i * cover / 2;
      *half = whole;
      half->value = symbolic_half(r, whole.value, whole.type, i);
      half->size = cover / 2;
      half->type = ir_int_type(cover * 4);
    }
  }
}

static inline Term read_cell(Machine *m, const Thread *thread, Cell *cell, IrType type) {
  if (!precedes(m, thread, cell->written_at, cell->writer)) race(m);
  if (cell->read_at < m->barrier_at)
    cell->reader = thread->number;
  else if (cell->reader != thread->number)
    cell->reader = (cell->reader & ~WHOLE_WARP) / WARP_SIZE == thread->number / WARP_SIZE
                       ? cell->reader | WHOLE_WARP
                       : SEVERAL_WARPS;
  cell->read_at = m->clock;
  if (cell->type != type) { // as the next reader is likely to want it
    cell->value = symbolic_unary(m->raiser, IR_BITCAST, type, cell->value, cell->type);
    cell->type = type;
  }
  return cell->value;
}

static Term read_pieces(Machine *m, const Thread *thread, Cell *cell, IrType type) {
  unsigned size = ir_bytes(type);
  if (size == 1 && !cell->size) *cell = (Cell){{TERM_UNDEFINED}, .size = 1, .type = IR_I8};
  if (cell->size == size) return read_cell(m, thread, cell, type);
  IrType half = ir_int_type(size * 4);
  Term low = read_pieces(m, thread, cell, half);
  Term high = read_pieces(m, thread, cell + size / 2, half);
  if (term_kind(low) == TERM_UNDEFINED && term_same(low, high)) return low;
  return symbolic_unary(m->raiser, IR_BITCAST, type, symbolic_pack(m->raiser, half, low, high),
                        ir_int_type(size * 8));
}

static void write_cell(Machine *m, const Thread *thread, Cell *cell, IrType type, Term value) {
  unsigned size = ir_bytes(type);
  bool repeats = cell->size == size && cell->type == type && term_same(cell->value, value) &&
                 term_kind(value) != TERM_UNDEFINED;
  // Several threads may store one value. The cell then belongs to none of them.
  if (repeats && !precedes(m, thread, cell->written_at, cell->writer)) {
    cell->writer = SEVERAL_WARPS;
    return;
  }
  for (Cell *piece = cell, *next; piece < cell + size; piece = next) {
    next = piece + MAX_OF(piece->size, 1);
    if (piece->size && !(precedes(m, thread, piece->written_at, piece->writer) &&
                         precedes(m, thread, piece->read_at, piece->reader)))
      race(m);
    piece->size = 0;
  }
  *cell = (Cell){value, m->clock, 0, thread->number, 0, size, type};
}

// ---- Global memory ----

static uint64_t write_key(uint32_t form, int64_t offset) {
  return (uint64_t)form << 36 ^ (offset & low_bits(39));
}

Write *raise_find_write(Raiser *r, uint32_t form, int64_t offset) {
  uint64_t number = map_get(&r->writes_by_address, write_key(form, offset));
  return number ? &r->writes.items[number - 1] : NULL;
}

static void require_own(Raiser *r, const Write *write, Access access) {
  if (ir_bits(write->access.type) != ir_bits(access.type))
    REFUSE(r, "an output is accessed with two different sizes");
  if (write->access.is_atomic != access.is_atomic)
    REFUSE(r, "an output is accessed both atomically and plainly");
  if (!access.is_atomic && write->access.thread != access.thread)
    REFUSE(r, "it accesses global memory that another thread writes");
}

static Term read_global(Raiser *r, Object *object, Access access) {
  const Write *write = object->is_written ? raise_find_write(r, access.form, access.offset) : NULL;
  if (write) {
    require_own(r, write, access);
    return symbolic_unary(r, IR_BITCAST, access.type, write->value, write->access.type);
  }
  if (object->reads.count == MAX_READS) REFUSE(r, "it reads its output over %d times", MAX_READS);
  if (object->reads.count < SURE_READS || object->is_written || object->logs_every_read)
    VEC_PUSH(&r->arena, object->reads, access);
  else
    object->has_lost_reads = true;
  return symbolic_load(r, access.form, access.offset, access.type);
}

static void write_global(Raiser *r, Object *object, Access access, Term value) {
  if (object->kind != OBJECT_BUFFER) REFUSE(r, "it writes to constant memory");
  if (term_kind(value) == TERM_NUMBER && value.id) number_demand(r, value);
  if (object->has_lost_reads) {
    object->logs_every_read = true;
    raise_stop(r, STOP_AGAIN, "it writes to a buffer that it has read");
  }
  object->is_written = true;
  if (ir_is_pointer(access.type)) access.type = ir_offset_type(access.type);
  Write *write = raise_find_write(r, access.form, access.offset);
  if (write) {
    require_own(r, write, access);
    *write = (Write){access, value};
    return;
  }
  if (r->writes.count == MAX_WRITES) REFUSE(r, "it has over %d separate outputs", MAX_WRITES);
  VEC_PUSH(&r->arena, r->writes, {access, value});
  map_put(&r->arena, &r->writes_by_address, write_key(access.form, access.offset), r->writes.count);
}

// ---- Any access ----

static inline Object *locate(Raiser *r, Term address, unsigned size) {
  if (term_kind(address) != TERM_NUMBER)
    REFUSE(r, term_kind(address) == TERM_UNDEFINED ? "an address is uninitialised"
                                                   : "an address depends on data");
  const Form *form = term_form(r, address.id);
  Object *object = form->object;
  if (!object) REFUSE(r, "an address is in no buffer that the kernel was given");
  if (address.offset & (size - 1)) REFUSE(r, "an access is misaligned");
  if (object->kind == OBJECT_BUFFER) {
    if (address.offset != sign_extend(address.offset, 38)) REFUSE(r, "an access is out of bounds");
    raise_require_alignment(r, address, size);
    return object;
  }
  if (form->least != form->greatest) number_demand(r, address);
  if (address.offset < 0 || (uint64_t)address.offset + size > object->size)
    REFUSE(r, "an access is out of bounds");
  return object;
}

void raise_require_alignment(Raiser *r, Term address, uint32_t alignment) {
  if (term_kind(address) != TERM_NUMBER) return;
  const Form *form = term_form(r, address.id);
  if (!form->object || form->object->kind != OBJECT_BUFFER) return;
  int64_t bits = address.offset;
  for (uint32_t i = 0; i < MAX_SYMBOLS; i++) bits |= form->steps[i];
  if (bits & (alignment - 1)) REFUSE(r, "an access is misaligned");
  uint32_t *needed = &r->program->buffers.items[form->object->buffer].alignment;
  *needed = MAX_OF(*needed, alignment);
}

static inline Cell *cell_at(Raiser *r, const Thread *thread, const Object *object, int64_t offset,
                            unsigned size) {
  Cell *cells = object->cells;
  if (object->kind == OBJECT_LOCAL) cells += thread->number * align_up(object->size, 8);
  if (cells[offset].size != size) isolate(r, cells, offset, size);
  return &cells[offset];
}

const Step *raise_load_shared(Machine *m, const Thread *thread, const Step *step) {
  Term *registers = thread->registers;
  const Object *object = NULL;
  for (uint32_t id = 0; step->op == IR_LOAD; step++) {
    Term address = registers[step->args[0]];
    if (address.id != id) {
      const Form *form = term_form(m->raiser, term_kind(address) == TERM_NUMBER ? address.id : 0);
      id = address.id;
      object = form->least == form->greatest ? form->object : NULL;
    }
    uint64_t offset = address.offset + step->displacement;
    if (!object || object->kind != OBJECT_SHARED || offset >= object->size) break;
    Cell *cell = &object->cells[offset];
    if (!cell->size || cell->type != step->type || cell->written_at >= m->barrier_at) break;
    registers[step->result] = read_cell(m, thread, cell, step->type);
  }
  return step;
}

Term raise_load(Machine *m, const Thread *thread, Term address, IrType type) {
  Raiser *r = m->raiser;
  unsigned size = ir_bytes(type);
  Object *object = locate(r, address, size);
  if (object->kind >= OBJECT_SHARED) {
    Cell *cell = cell_at(r, thread, object, address.offset, size);
    return cell->size == size ? read_cell(m, thread, cell, type)
                              : read_pieces(m, thread, cell, type);
  }
  if (object->kind == OBJECT_ARGUMENTS) return read_argument(r, address, type);
  if (object->kind == OBJECT_TABLE) {
    uint64_t bits = 0;
    if (object->data) memcpy(&bits, object->data + address.offset, size);
    return term_constant(type, bits);
  }
  if (ir_is_pointer(type)) REFUSE(r, "it loads a pointer from memory");
  return read_global(r, object, (Access){address.offset, address.id, thread->serial, r->loc, type});
}

void raise_store(Machine *m, const Thread *thread, Term address, IrType type, Term value) {
  Raiser *r = m->raiser;
  if (m->condition.id)
    value = symbolic_select(r, type, m->condition, value, raise_load(m, thread, address, type));
  Object *object = locate(r, address, ir_bytes(type));
  if (object->kind >= OBJECT_SHARED)
    write_cell(m, thread, cell_at(r, thread, object, address.offset, ir_bytes(type)), type, value);
  else
    write_global(r, object, (Access){address.offset, address.id, thread->serial, r->loc, type},
                 value);
}

void raise_atomic_add(Machine *m, const Thread *thread, Term address, IrType type, Term value) {
  Raiser *r = m->raiser;
  Object *object = locate(r, address, ir_bytes(type));
  if (object->kind != OBJECT_BUFFER) REFUSE(r, "an atomic operation is not on global memory");
  Access access = {address.offset, address.id, thread->serial, r->loc, type, true};
  const Write *write = raise_find_write(r, address.id, address.offset);
  if (write && write->access.type != type) REFUSE(r, "an output is accessed with two types");
  Term old = write ? write->value : symbolic_load(r, address.id, address.offset, type);
  Term sum = symbolic_binary(r, ir_is_float(type) ? IR_FADD : IR_ADD, type, old, value);
  write_global(r, object, access, symbolic_select(r, type, m->condition, sum, old));
}
