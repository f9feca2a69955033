// Writes one program that uses every feature of the code object writer.
//   amd-object CHIP object|assembly
// Its kernel `y` loops three times over 300 KB of code, then stores the count through the pointer
// that the variable `v0` holds.
#include <stdio.h>

#include "be_amdgcn/object/object.h"

enum { FILLER = 75000 };

static VEC(AmdInst) insts;

static void emit(Arena *arena, AmdOp op, AmdReg dst, AmdReg a, AmdReg b, int32_t imm) {
  AmdInst inst = amd_inst(op, amd_ops[op].format == AMD_VMEM ? AMD_GLOBAL : AMD_PLAIN);
  inst.dst[0] = dst, inst.src[0] = a, inst.src[1] = b, inst.imm = imm;
  VEC_PUSH(arena, insts, inst);
}

static void write_program(Compilation *compilation, void *user) {
  char **argv = user;
  AmdChip chip = amd_chip_named(argv[1]);
  Arena *arena = &compilation->arena;
  emit(arena, AMD_S_MOV_B32, 4, AMD_ZERO, AMD_OFF, 0);
  emit(arena, AMD_S_CMP_EQ_U32, AMD_OFF, 4, AMD_ZERO + 3, 0);
  emit(arena, AMD_S_CBRANCH_SCC1, AMD_OFF, AMD_OFF, AMD_OFF, FILLER + 5);
  emit(arena, AMD_S_ADD_U32, 4, 4, AMD_ZERO + 1, 0);
  for (unsigned i = 0; i < FILLER; i++) emit(arena, AMD_S_MOV_B32, 5, 4, AMD_OFF, 0);
  emit(arena, AMD_S_BRANCH, AMD_OFF, AMD_OFF, AMD_OFF, 1);
  uint32_t getpc = insts.count;
  emit(arena, AMD_S_GETPC_B64, 0, AMD_OFF, AMD_OFF, 0);
  emit(arena, AMD_S_ADD_U32, 0, 0, AMD_LITERAL, 0);
  emit(arena, AMD_S_ADDC_U32, 1, 1, AMD_LITERAL, 0);
  emit(arena, AMD_S_LOAD_B64, 2, 0, AMD_OFF, 0);
  emit(arena, AMD_V_MOV_B32, AMD_V0, AMD_ZERO, AMD_OFF, 0);
  emit(arena, AMD_V_MOV_B32, AMD_V0 + 1, 4, AMD_OFF, 0);
  emit(arena, chip == AMD_GFX1201 ? AMD_S_WAIT_KMCNT : AMD_S_WAITCNT, AMD_OFF, AMD_OFF, AMD_OFF, 0);
  emit(arena, AMD_STORE_B32, AMD_OFF, AMD_V0, AMD_V0 + 1, 0);
  VEC_LAST(insts).src[2] = 2;
  emit(arena, AMD_S_ENDPGM, AMD_OFF, AMD_OFF, AMD_OFF, 0);

  AmdCodeReference references[] = {{getpc + 1, getpc, false, {.addend = 8}},
                                   {getpc + 2, getpc, true, {.addend = 8}}};
  AmdParameter parameters[] = {{0, 1}, {8, 8}, {16, 3}};
  AmdKernel plain = {.vgprs = 2, .sgprs = 6};
  AmdKernel full = {parameters, 3,   8,  true, amd_is_cdna(chip),         true,
                    true,       255, 96, 37,   amd_is_cdna(chip) ? 9 : 0, 41,
                    4000,       48};
  Loc loc = source_add(compilation, "a b.cu", "\nxy", 3)->first + 2;
  AmdFunction functions[] = {
      {"helper", .insts = &VEC_LAST(insts), .inst_count = 1, .origins = &(AmdOrigin){loc}},
      {"y", 0, &plain, insts.items, references, insts.count, 2},
      {"_Z4fullcPf5Three", 0, &full, &VEC_LAST(insts), .inst_count = 1},
  };
  AmdDataReference pointers[] = {{8, {false, 1, 4}}, {24, {true, 0, 0}}};
  AmdVariable variables[] = {
      {"v0", 40, 8, true, false, "0123456\"\0\0\0\0\0\0\0\0\xff\n\\45678\0\0\0\0\0\0\0\0the end",
       pointers, 2},
      {"count", 1 << 20, 512, true},
      {".str.1", 6, 1, false, true, "hello"},
  };
  AmdProgram program = {chip, functions, variables, COUNT_OF(functions), COUNT_OF(variables)};
  Text out = {.arena = arena};
  (strcmp(argv[2], "object") ? amd_write_assembly : amd_write_object)(compilation, &program, &out);
  fwrite(out.data, 1, out.length, stdout);
}

int main(int argc, char **argv) {
  static Compilation compilation;
  compilation_init(&compilation, NULL);
  if (argc == 3 && compilation_run(&compilation, write_program, argv)) return 0;
  VEC_EACH (diagnostic, compilation.diagnostics.list) fprintf(stderr, "%s\n", diagnostic->message);
  return 1;
}
