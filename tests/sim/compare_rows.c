// Checks every row kernel against its instruction's lane function, on boundary and random values.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "ptx/parser.h"
#include "rt/sim/ptx/rows.h"

static uint64_t next_random(uint64_t *state) { return *state = hash_mix(*state, 0x632be5ab); }

static uint64_t sample(uint64_t *state, PtxType type) {
  static const double reals[] = {0,       1,        0.5,       1.5,      2.5,      0x1p31, 0x1p-126,
                                 0x1p127, 0x1p-140, 0x1p-1030, 0x1p1000, INFINITY, NAN};
  uint64_t choice = next_random(state), bits = next_random(state);
  if (type == PTX_PRED) return predicate(bits & 1);
  if (choice % 3 == 0) return bits;
  if (type == PTX_F32 || type == PTX_F64) {
    double value = reals[bits % COUNT_OF(reals)] * (choice & 8 ? -1 : 1);
    return type == PTX_F32 ? sim_f32_bits((float)value) : sim_f64_bits(value);
  }
  return choice % 3 == 1 ? bits % 70 - 2 : (UINT64_C(1) << (bits % 8 * 8 + 7)) - (bits >> 8 & 1);
}

static uint64_t lane_of(const uint64_t *row, PtxType type, unsigned lane) {
  return type_bits(type) > 32 ? row[lane] : ((const uint32_t *)row)[lane];
}

static bool agree(const char *mnemonic, RowKernel *kernel, uint64_t *state) {
  PtxInstruction instruction = {0};
  ptx_decode_mnemonic(mnemonic, &instruction);
  if (instruction.opcode == PTX_MOV || strstr(mnemonic, "pack.")) return true; // no lane function
  bool ternary =
      strstr("mad.fma.sel.shf.dp4.prm.bfe", (char[]){mnemonic[0], mnemonic[1], mnemonic[2], 0});
  Op op = sim_ptx_describe_arithmetic(&instruction, ternary ? 3 : 2);
  PtxType types[4];
  for (unsigned i = 0; i < 4; i++)
    types[i] = sim_ptx_operand_type(&instruction, MIN_OF(i, op.count));

  for (int round = 0; round < 200; round++) {
    uint64_t rows[4][LANES], sources[LANES][4] = {0};
    for (unsigned i = 1; i < 4; i++)
      for (unsigned lane = 0; lane < LANES; lane++) {
        size_t size = type_bits(types[i]) > 32 ? 8 : 4;
        uint64_t value = sample(state, types[i]) & low_bits(size * 8);
        memcpy((char *)rows[i] + lane * size, &value, size);
        if (i <= op.count) sources[lane][i - 1] = value;
      }
    uint32_t some = round % 2 ? (uint32_t)next_random(state) : ALL_LANES;
    kernel(rows[0], rows[1], rows[2], rows[3], some);
    kernel(rows[0], rows[1], rows[2], rows[3], ~some);
    for (unsigned lane = 0; lane < LANES; lane++) {
      uint64_t quick = lane_of(rows[0], types[0], lane),
               slow = op.lane_function(&op, sources[lane]);
      if (types[0] == PTX_F64 && isnan(sim_f64(quick)) && isnan(sim_f64(slow))) continue;
      if (!((quick ^ slow) & low_bits(types[0] == PTX_PRED ? 32 : type_bits(types[0])))) continue;
      printf("%s of %" PRIx64 ", %" PRIx64 ", %" PRIx64 ": %" PRIx64 ", not %" PRIx64 "\n",
             mnemonic, sources[lane][0], sources[lane][1], sources[lane][2], quick, slow);
      return false;
    }
  }
  return true;
}

int main(void) {
  const RowKernelEntry *tables[] = {sim_ptx_integer_rows, sim_ptx_float_rows};
  uint64_t state = 1;
  unsigned compared = 0, wrong = 0;
  for (unsigned t = 0; t < COUNT_OF(tables); t++)
    for (const RowKernelEntry *entry = tables[t]; entry->kernel; entry++)
      for (const char *word = entry->mnemonics; *word; word = strchr(word, ' ') + 1, compared++) {
        char mnemonic[32];
        snprintf(mnemonic, sizeof mnemonic, "%.*s", (int)strcspn(word, " "), word);
        wrong += !agree(mnemonic, entry->kernel, &state);
      }
  printf("%u compared\n", compared);
  return wrong != 0;
}
