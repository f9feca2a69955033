// The scalar unit's integer instructions.
#include "rt/sim/amdgcn/wave.h"

static uint32_t leading_zeros(uint64_t value, unsigned width) {
  return value ? width - 1 - floor_log2(value) : UINT32_MAX;
}

static uint64_t bit_field(uint64_t value, uint32_t control, unsigned width, bool is_signed) {
  unsigned low = control & (width - 1), count = MIN_OF(control >> 16 & 127, width - low);
  if (!count) return 0;
  return is_signed ? (uint64_t)sign_extend(value >> low, count) : value >> low & low_bits(count);
}

#define EITHER_WIDTH(name)                                                                         \
  case AMD_S_##name##32:                                                                           \
  case AMD_S_##name##64

// Operations whose SCC, if they set it, says that the result is not zero.
INLINED uint64_t logic(AmdOp op, uint64_t a, uint64_t b, uint64_t old, bool scc, unsigned width) {
  // clang-format off
  switch (op) {
  EITHER_WIDTH(MOV_B): return a;
  EITHER_WIDTH(CMOV_B): return scc ? a : old;
  EITHER_WIDTH(CSELECT_B): return scc ? a : b;
  EITHER_WIDTH(NOT_B): return ~a;
  EITHER_WIDTH(AND_B): EITHER_WIDTH(AND_SAVEEXEC_B): return a & b;
  EITHER_WIDTH(OR_B): EITHER_WIDTH(OR_SAVEEXEC_B): return a | b;
  EITHER_WIDTH(XOR_B): EITHER_WIDTH(XOR_SAVEEXEC_B): return a ^ b;
  EITHER_WIDTH(AND_NOT1_B): EITHER_WIDTH(AND_NOT1_SAVEEXEC_B): return a & ~b;
  EITHER_WIDTH(OR_NOT1_B): EITHER_WIDTH(OR_NOT1_SAVEEXEC_B): return a | ~b;
  EITHER_WIDTH(AND_NOT0_SAVEEXEC_B): return ~a & b;
  EITHER_WIDTH(NAND_B): return ~(a & b);
  EITHER_WIDTH(NOR_B): return ~(a | b);
  EITHER_WIDTH(XNOR_B): return ~(a ^ b);
  EITHER_WIDTH(LSHL_B): return a << (b & (width - 1));
  EITHER_WIDTH(LSHR_B): return a >> (b & (width - 1));
  EITHER_WIDTH(ASHR_I): return sign_extend(a, width) >> (b & (width - 1));
  EITHER_WIDTH(BFE_U): return bit_field(a, b, width, false);
  EITHER_WIDTH(BFE_I): return bit_field(a, b, width, true);
  EITHER_WIDTH(BFM_B): return low_bits(a & (width - 1)) << (b & (width - 1));
  EITHER_WIDTH(BREV_B): return sim_reverse_bits(a) >> (64 - width);
  EITHER_WIDTH(BCNT0_I32_B): return width - __builtin_popcountll(a);
  EITHER_WIDTH(BCNT1_I32_B): return __builtin_popcountll(a);
  EITHER_WIDTH(CTZ_I32_B): return a ? (uint32_t)__builtin_ctzll(a) : UINT32_MAX;
  EITHER_WIDTH(CLZ_I32_U): return leading_zeros(a, width);
  EITHER_WIDTH(BITSET0_B): return old & ~(UINT64_C(1) << (a & (width - 1)));
  EITHER_WIDTH(BITSET1_B): return old | UINT64_C(1) << (a & (width - 1));
  case AMD_S_CLS_I32: case AMD_S_CLS_I32_I64:
    return leading_zeros(a >> (width - 1) ? ~a & low_bits(width) : a, width);
  case AMD_S_SEXT_I32_I8: return sign_extend(a, 8);
  case AMD_S_SEXT_I32_I16: return sign_extend(a, 16);
  case AMD_S_ABS_I32: case AMD_S_ABSDIFF_I32: return (int32_t)(a - b) < 0 ? b - a : a - b;
  case AMD_S_MUL_I32: case AMD_S_MUL_U64: return a * b;
  case AMD_S_MUL_HI_U32: return a * b >> 32;
  case AMD_S_MUL_HI_I32: return sign_extend(a, 32) * sign_extend(b, 32) >> 32;
  case AMD_S_ADD_NC_U64: return a + b;
  case AMD_S_SUB_NC_U64: return a - b;
  case AMD_S_PACK_LL_B32_B16: return (a & 0xffff) | b << 16;
  case AMD_S_PACK_LH_B32_B16: return (a & 0xffff) | (b & 0xffff0000);
  case AMD_S_PACK_HL_B32_B16: return a >> 16 | b << 16;
  case AMD_S_PACK_HH_B32_B16: return a >> 16 | (b & 0xffff0000);
  case AMD_S_MOVK_I32: return b;
  case AMD_S_CMOVK_I32: return scc ? b : old;
  default: return old * b; // s_mulk_i32
  }
  // clang-format on
}

INLINED const Step *apply_logic(Wave *wave, const Step *step, AmdOp op, uint32_t flags,
                                unsigned dwords, unsigned width) {
  const AmdInst *inst = &step->inst;
  uint64_t a = wave_scalar(wave, &step->sources[0]), b = wave_scalar(wave, &step->sources[1]);
  uint64_t old = flags & AMD_READS_DST ? wave_pair(wave, inst->dst[0]) : 0;
  if (flags & AMD_WRITES_EXEC) b = wave_pair(wave, AMD_EXEC);
  uint64_t value = logic(op, a, b, old, wave->s[AMD_SCC], width) & low_bits(32 * dwords);
  wave_set_scalar(wave, inst->dst[0], dwords, flags & AMD_WRITES_EXEC ? b : value);
  if (flags & AMD_WRITES_EXEC) wave_set_scalar(wave, AMD_EXEC, dwords, value);
  if (flags & AMD_WRITES_SCC) wave->s[AMD_SCC] = value != 0;
  return step + 1;
}

static const Step *run_logic(Wave *wave, const Step *step) {
  return apply_logic(wave, step, step->inst.op, amd_ops[step->inst.op].flags, step->result_dwords,
                     32 * MAX_OF(step->result_dwords, step->sources[0].dwords));
}

// Operations whose SCC is a carry, an overflow or a choice.
INLINED const Step *apply_arithmetic(Wave *wave, const Step *step, AmdOp op) {
  uint64_t a =
      op == AMD_S_ADDK_I32 ? wave->s[step->inst.dst[0]] : wave_scalar(wave, &step->sources[0]);
  uint64_t b = wave_scalar(wave, &step->sources[1]), value;
  int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
  uint32_t *scc = &wave->s[AMD_SCC];
  switch (op) {
  case AMD_S_ADD_U32: value = a + b, *scc = value >> 32; break;
  case AMD_S_ADDC_U32: value = a + b + *scc, *scc = value >> 32; break;
  case AMD_S_SUB_U32: value = a - b, *scc = value >> 63; break;
  case AMD_S_SUBB_U32: value = a - b - *scc, *scc = value >> 63; break;
  case AMD_S_ADDK_I32:
  case AMD_S_ADD_I32: value = a + b, *scc = signed_a + signed_b != (int32_t)value; break;
  case AMD_S_SUB_I32: value = a - b, *scc = signed_a - signed_b != (int32_t)value; break;
  case AMD_S_MIN_I32: *scc = signed_a < signed_b, value = *scc ? a : b; break;
  case AMD_S_MIN_U32: *scc = a < b, value = *scc ? a : b; break;
  case AMD_S_MAX_I32: *scc = signed_a >= signed_b, value = *scc ? a : b; break;
  case AMD_S_MAX_U32: *scc = a >= b, value = *scc ? a : b; break;
  default: value = (a << (op - AMD_S_LSHL1_ADD_U32 + 1)) + b, *scc = value >> 32 != 0;
  }
  wave_set_scalar(wave, step->inst.dst[0], 1, value);
  return step + 1;
}

static const Step *run_arithmetic(Wave *wave, const Step *step) {
  return apply_arithmetic(wave, step, step->inst.op);
}

// The rows come in sixes, eq lg gt ge lt le: signed, unsigned, and for s_cmp 64 bits.
static void plan_comparison(Step *step) {
  enum { LESS = 1, EQUAL = 2, GREATER = 4 };
  static const uint8_t outcomes[] = {EQUAL,           LESS | GREATER, GREATER,
                                     GREATER | EQUAL, LESS,           LESS | EQUAL};
  AmdOp op = step->inst.op;
  unsigned row = op - (op >= AMD_S_CMPK_EQ_I32 ? AMD_S_CMPK_EQ_I32 : AMD_S_CMP_EQ_I32);
  step->extra.constant = outcomes[row % 6];
  step->is_signed = row < 6;
}

static const Step *run_comparison(Wave *wave, const Step *step) {
  uint64_t bias = (uint64_t)step->is_signed << 31;
  uint64_t a = wave_scalar(wave, &step->sources[0]) ^ bias,
           b = wave_scalar(wave, &step->sources[1]) ^ bias;
  wave->s[AMD_SCC] = step->extra.constant >> ((a >= b) + (a > b)) & 1;
  return step + 1;
}

static const Step *run_bit_test(Wave *wave, const Step *step) {
  unsigned index = wave_scalar(wave, &step->sources[1]) & (32 * step->sources[0].dwords - 1);
  bool wanted = step->inst.op == AMD_S_BITCMP1_B32 || step->inst.op == AMD_S_BITCMP1_B64;
  wave->s[AMD_SCC] = (wave_scalar(wave, &step->sources[0]) >> index & 1) == wanted;
  return step + 1;
}

// The common operations are compiled again, each on its own.
// clang-format off
#define BOTH(X, name, flags) X(name##32, flags, 1) X(name##64, flags, 2)
#define COMMON_LOGIC(X)                                                                            \
  BOTH(X, MOV_B, 0) BOTH(X, CSELECT_B, 0) X(MUL_I32, 0, 1) X(MUL_HI_U32, 0, 1) X(MOVK_I32, 0, 1)   \
  X(ADD_NC_U64, 0, 2) BOTH(X, AND_B, AMD_WRITES_SCC) BOTH(X, OR_B, AMD_WRITES_SCC)                 \
  BOTH(X, XOR_B, AMD_WRITES_SCC) BOTH(X, AND_NOT1_B, AMD_WRITES_SCC)                               \
  BOTH(X, LSHL_B, AMD_WRITES_SCC) BOTH(X, LSHR_B, AMD_WRITES_SCC) X(ASHR_I32, AMD_WRITES_SCC, 1)   \
  BOTH(X, AND_SAVEEXEC_B, AMD_WRITES_SCC | AMD_WRITES_EXEC)
#define COMMON_ARITHMETIC(X) X(ADD_U32) X(ADDC_U32) X(ADD_I32) X(SUB_I32) X(ADDK_I32)
// clang-format on

#define DEFINE_LOGIC(name, flags, dwords)                                                          \
  static const Step *run_##name(Wave *wave, const Step *step) {                                    \
    return apply_logic(wave, step, AMD_S_##name, flags, dwords, 32 * dwords);                      \
  }
#define DEFINE_ARITHMETIC(name)                                                                    \
  static const Step *run_##name(Wave *wave, const Step *step) {                                    \
    return apply_arithmetic(wave, step, AMD_S_##name);                                             \
  }
COMMON_LOGIC(DEFINE_LOGIC)
COMMON_ARITHMETIC(DEFINE_ARITHMETIC)

#define LIST_LOGIC(name, flags, dwords) [AMD_S_##name] = run_##name,
#define LIST_ARITHMETIC(name) [AMD_S_##name] = run_##name,
static StepFunction *const common[AMD_S_CMPK_LE_U32 + 1] = {COMMON_LOGIC(LIST_LOGIC)
                                                                COMMON_ARITHMETIC(LIST_ARITHMETIC)};

void amdsim_plan_scalar(Step *step) {
  AmdOp op = step->inst.op;
  if (op > AMD_S_CMPK_LE_U32) return; // floating point and control
  if (amd_ops[op].format == AMD_SOPK)
    step->sources[1].constant =
        op >= AMD_S_CMPK_EQ_U32 ? (uint16_t)step->inst.imm : (uint32_t)step->inst.imm;
  bool arithmetic = op == AMD_S_ADDK_I32 ||
                    (op >= AMD_S_ADD_U32 && op <= AMD_S_SUBB_U32 && op != AMD_S_ABSDIFF_I32);
  if (amd_ops[op].dst)
    step->run = common[op] ? common[op] : arithmetic ? run_arithmetic : run_logic;
  else
    step->run = op < AMD_S_CMP_EQ_I32 ? run_bit_test : run_comparison;
  if (step->run == run_comparison) plan_comparison(step);
}
