// Gives each register its row. Most live only within one block, and these share rows, which keeps a
// warp's frame small enough for the processor's cache.
#include "rt/sim/ptx/decode.h"

typedef struct Lifetime {
  uint32_t block, last; // where it was last seen; `last` is an instruction plus one, or 0 if unseen
  bool lasting;         // it may carry a value into or out of a block
} Lifetime;

typedef struct Placer {
  Decoder *decoder;
  Arena *scratch;
  Lifetime *lifetimes;
  uint32_t block, instruction;
  VEC(Row) spare[2]; // narrow and wide
} Placer;

typedef void Visitor(Placer *placer, uint32_t index);

static void visit(Placer *placer, const PtxOperand *operand, Visitor *visitor) {
  if (operand->kind == PTX_OPERAND_REGISTER) visitor(placer, operand->index);
  if (operand->kind >= PTX_OPERAND_ADDRESS)
    for (uint32_t i = 0; i < operand->count; i++) visit(placer, &operand->elements[i], visitor);
}

static void note_write(Placer *placer, uint32_t index) {
  Lifetime *lifetime = &placer->lifetimes[index];
  lifetime->lasting |= lifetime->last && lifetime->block != placer->block;
  lifetime->block = placer->block;
  lifetime->last = placer->instruction + 1;
}

// Any other mention needs the value from before.
static void note_mention(Placer *placer, uint32_t index) {
  placer->lifetimes[index].lasting |= !placer->lifetimes[index].last;
  note_write(placer, index);
}

static void note_read(Placer *placer, uint32_t index) {
  bitset_add(placer->decoder->read_registers, index);
  note_mention(placer, index);
}

static void note_interface(Placer *placer, uint32_t index) {
  note_read(placer, index);
  placer->lifetimes[index].lasting = true;
}

static void survey(Placer *placer, const PtxInstruction *instruction) {
  PtxOpcode opcode = instruction->opcode;
  bool writes = (opcode && opcode <= PTX_TESTP) || opcode == PTX_LD || opcode == PTX_CVTA ||
                opcode == PTX_CVTA_TO || opcode == PTX_SHFL;
  visit(placer, &instruction->guard, note_read);
  for (uint32_t i = 1; i < instruction->operand_count; i++)
    visit(placer, &instruction->operands[i], note_read);
  if (instruction->operand_count)
    visit(placer, instruction->operands,
          writes && !instruction->guard.kind ? note_write : note_mention);
}

static void claim(Placer *placer, uint32_t index) {
  Decoder *decoder = placer->decoder;
  if (decoder->registers[index]) return;
  bool wide = type_bits(decoder->function->source->registers.items[index].type) > 32;
  decoder->registers[index] = placer->spare[wide].count && !placer->lifetimes[index].lasting
                                  ? VEC_POP(placer->spare[wide])
                                  : sim_ptx_temporary(decoder, wide);
}

static void release(Placer *placer, uint32_t index) {
  Lifetime *lifetime = &placer->lifetimes[index];
  if (lifetime->lasting || lifetime->last != placer->instruction + 1) return;
  lifetime->last = 0;
  Row row = placer->decoder->registers[index];
  VEC_PUSH(placer->scratch, placer->spare[(row & ROW_WIDE) != 0], row);
}

static void visit_all(Placer *placer, const PtxInstruction *instruction, Visitor *visitor) {
  visit(placer, &instruction->guard, visitor);
  for (uint32_t i = 0; i < instruction->operand_count; i++)
    visit(placer, &instruction->operands[i], visitor);
}

void sim_ptx_place_registers(Decoder *decoder, Arena *scratch, const CodeOrder *code) {
  const PtxFunction *source = decoder->function->source;
  Placer placer = {decoder, scratch, ARENA_ARRAY(scratch, Lifetime, source->registers.count)};
  decoder->registers = ARENA_ARRAY(scratch, Row, source->registers.count);
  decoder->read_registers = bitset_new(scratch, source->registers.count);
  VEC_EACH (result, source->results) visit(&placer, result, note_interface);
  VEC_EACH (parameter, source->parameters) visit(&placer, parameter, note_interface);
  for (; placer.instruction < source->instructions.count; placer.instruction++) {
    placer.block += placer.instruction == code->blocks.items[placer.block].end;
    survey(&placer, &source->instructions.items[placer.instruction]);
  }

  for (uint32_t i = 0; i < source->registers.count; i++)
    if (placer.lifetimes[i].lasting) claim(&placer, i);
  decoder->carry = sim_ptx_temporary(decoder, false);
  decoder->first_fleeting = decoder->next_temporary;
  for (uint32_t i = 0; i < source->instructions.count; i++) {
    placer.instruction = i;
    visit_all(&placer, &source->instructions.items[i], claim);
    visit_all(&placer, &source->instructions.items[i], release);
  }
}
