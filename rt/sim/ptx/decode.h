// Decoding PTX instructions into operations. Each family's decoder stands beside its semantics.
#pragma once
#include "rt/sim/float.h"
#include "rt/sim/ptx/state.h"

typedef struct Decoder {
  Kernel *kernel;
  SimModule *module;
  Arena *arena;
  Function *function;
  const PtxInstruction *instruction;
  const PtxOperand *operands; // the instruction's
  VEC(Op) ops;
  VEC(Op) afterwards; // to follow the instruction's own operations
  Row *registers;
  BitSet read_registers; // those that are an operand other than the first
  Row carry;
  uint32_t first_in_line; // the same lanes run all operations from this one on
  uint32_t runs_used;
  uint32_t first_fleeting; // the rows from this offset on hold nothing from block to block
  uint32_t next_temporary;
  const char *refusal; // why the instruction cannot run; reported only if it is reached
} Decoder;

// decode.c
void sim_ptx_decode_function(Kernel *kernel, Function *function);

// order.c
typedef struct CodeBlock {
  uint32_t first, end; // its instructions
  uint32_t position;   // in the order; UINT32_MAX if it cannot be reached
  uint32_t loop_end;   // for a loop's header, the position after its last block; or else 0
  VEC(uint32_t) successors;
  VEC(uint32_t) predecessors;
} CodeBlock;

typedef struct CodeOrder {
  VEC(CodeBlock) blocks; // the last is empty, for control that runs off the end
  uint32_t *block_at;    // by instruction
  uint32_t *order, count;
} CodeOrder;

CodeOrder sim_ptx_order_blocks(Arena *arena, const PtxFunction *function);
bool sim_ptx_falls_through(const PtxInstruction *instruction);

// registers.c
void sim_ptx_place_registers(Decoder *decoder, Arena *scratch, const CodeOrder *code);

// operand.c
PRINTF_LIKE(2) void sim_ptx_refuse(Decoder *decoder, const char *format, ...);
void sim_ptx_unsupported(Decoder *decoder);
Row sim_ptx_constant(Decoder *decoder, uint64_t value, bool wide);
Row sim_ptx_temporary(Decoder *decoder, bool wide);
Row sim_ptx_source(Decoder *decoder, const PtxOperand *operand, PtxType type);
Row sim_ptx_result(Decoder *decoder, const PtxOperand *operand, PtxType type);

// The base of an [address]; sets the operation's space and offset.
Row sim_ptx_address(Decoder *decoder, const PtxOperand *operand, PtxSpace space, Op *op);

// The operation takes a copy of the rows.
void sim_ptx_emit(Decoder *decoder, Op op, const Row *rows, uint32_t row_count);
void sim_ptx_emit_move(Decoder *decoder, Row to, Row from);
void sim_ptx_emit_rows(Decoder *decoder, const char *mnemonic, Row d, Row a, Row b);

#define EMIT(decoder, op, ...)                                                                     \
  sim_ptx_emit(decoder, op, (Row[]){__VA_ARGS__}, sizeof((Row[]){__VA_ARGS__}) / sizeof(Row))

INLINED unsigned type_bits(PtxType type) { return ptx_types[type].bits; }
INLINED bool is_signed(PtxType type) { return ptx_types[type].kind == PTX_KIND_SIGNED; }
INLINED bool is_float(PtxType type) { return ptx_types[type].kind == PTX_KIND_FLOAT; }

// The low bits of a value, as its type reads them.
static inline uint64_t extend(uint64_t value, unsigned bits, bool with_sign) {
  return with_sign ? (uint64_t)sign_extend(value, bits) : value & low_bits(bits);
}

// A scalar counts as a vector of one.
static inline uint32_t element_count(const PtxOperand *operand) {
  return operand->kind == PTX_OPERAND_VECTOR || operand->kind == PTX_OPERAND_PAIR ? operand->count
                                                                                  : 1;
}

static inline const PtxOperand *element_of(const PtxOperand *operand, uint32_t i) {
  return operand->kind == PTX_OPERAND_VECTOR || operand->kind == PTX_OPERAND_PAIR
             ? &operand->elements[i]
             : operand;
}

// The families. Each returns false if the opcode is not its own.
bool sim_ptx_decode_arithmetic(Decoder *decoder);
bool sim_ptx_decode_async(Decoder *decoder);
bool sim_ptx_decode_atomic(Decoder *decoder);
bool sim_ptx_decode_barrier(Decoder *decoder);
bool sim_ptx_decode_call(Decoder *decoder);
bool sim_ptx_decode_collective(Decoder *decoder);
bool sim_ptx_decode_load_store(Decoder *decoder);
bool sim_ptx_decode_matrix(Decoder *decoder);
bool sim_ptx_decode_move(Decoder *decoder);

// call.c
Signature sim_ptx_decode_signature(Decoder *decoder, const PtxOperand *results,
                                   uint32_t result_count, const PtxOperand *arguments,
                                   uint32_t argument_count);
Control sim_ptx_return;

// library.c: vprintf, malloc, free and __assertfail
Action *sim_ptx_find_library_function(const char *name, const Signature *call);
uint64_t sim_ptx_read_slot(const Warp *warp, Slot slot, unsigned lane);
void sim_ptx_write_slot(Warp *warp, Slot slot, unsigned lane, uint64_t value);

// move.c
Action sim_ptx_read_special, sim_ptx_local_address;
void sim_ptx_broadcast(Warp *warp, Row row, uint64_t value); // to the running lanes

// collective.c: holds the running lanes until the whole warp is at this operation
Control sim_ptx_gather;

// arithmetic.c
Action sim_ptx_each_lane; // runs `lane_function` in each active lane
Op sim_ptx_describe_arithmetic(const PtxInstruction *instruction, unsigned source_count);
PtxType sim_ptx_operand_type(const PtxInstruction *instruction, unsigned index);
SimRounding sim_ptx_rounding(const PtxInstruction *instruction);

// rows.c: the quick form of a common instruction; its kernel is null if there is none
Op sim_ptx_row_operation(SimModule *module, const char *mnemonic);

// The meaning of every arithmetic instruction, one lane at a time.
LaneFunction sim_ptx_integer, sim_ptx_bits, sim_ptx_dot_product; // integer.c
LaneFunction sim_ptx_float, sim_ptx_test_float;                  // floating.c
LaneFunction sim_ptx_convert, sim_ptx_convert_pack;              // convert.c
LaneFunction sim_ptx_compare, sim_ptx_select;                    // compare.c
LaneFunction sim_ptx_video, sim_ptx_video_packed;                // video.c

// floating.c. These work on one element of a packed type.
double sim_ptx_unpack_float(PtxType type, uint64_t bits, bool flush);
uint64_t sim_ptx_pack_float(const Op *op, PtxType type, double value);

// video.c: the operands' selectors, packed for `immediate`
int64_t sim_ptx_decode_selectors(Decoder *decoder);

// compare.c
bool sim_ptx_relation_holds(PtxModifier relation, bool less, bool equal, bool unordered);
