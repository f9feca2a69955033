// PTX's video instructions: integer arithmetic on the bytes and halves of a word, without overflow.
#include "ptx/lower/lowering.h"

typedef struct Video {
  PtxLowering *l;
  const char *name; // from after the 'v'
  unsigned lanes;
  IrType wide; // holds any intermediate result
  bool is_set, result_signed, source_signed[2];
} Video;

static const char *selector(const Video *video, unsigned operand) {
  return atom_text(video->l->b.fn->module->compilation, video->l->inst->operands[operand].selector);
}

static IrRef part(const Video *video, IrRef word, unsigned index, unsigned bits, bool is_signed) {
  IrBuilder *b = &video->l->b;
  IrRef narrow =
      ir_resize(b, ir_binary_imm(b, IR_LSHR, word, index * bits), ir_int_type(bits), false);
  return ir_resize(b, narrow, video->wide, is_signed);
}

// A scalar source may name one part of itself, and a packed one any parts of both sources.
static IrRef source_lane(const Video *video, unsigned source, unsigned lane) {
  const char *chosen = selector(video, source + 1);
  unsigned lanes = video->lanes, bits = *chosen == 'b' ? 8 : *chosen == 'h' ? 16 : 32 / lanes;
  if (*chosen && strlen(chosen) != lanes + 1) return ptx_refuse(video->l, video->wide);
  unsigned index = *chosen      ? (unsigned)(chosen[lanes - lane] - '0')
                   : lanes == 1 ? 0
                                : source * lanes + lane;
  if (lanes > 1) {
    source = index / lanes & 1;
    index %= lanes;
  }
  IrRef word = ptx_source_as(video->l, source + 1, PTX_B32);
  return part(video, word, index, bits, video->source_signed[source]);
}

static bool is_named(const Video *video, const char *name) {
  return strncmp(video->name, name, strlen(name)) == 0;
}

static IrRef operate(const Video *video, IrRef x, IrRef y) {
  PtxLowering *l = video->l;
  IrBuilder *b = &l->b;
  if (video->is_set)
    return ir_resize(b, ir_compare(b, ptx_comparison(l, PTX_S32), x, y), video->wide, false);
  if (is_named(video, "add")) return ir_binary(b, IR_ADD, x, y);
  if (is_named(video, "sub")) return ir_binary(b, IR_SUB, x, y);
  if (is_named(video, "min")) return ir_binary(b, IR_SMIN, x, y);
  if (is_named(video, "max")) return ir_binary(b, IR_SMAX, x, y);
  if (is_named(video, "absdiff"))
    return ir_unary(b, IR_ABS, video->wide, ir_binary(b, IR_SUB, x, y));
  if (is_named(video, "avrg")) { // rounds away from zero
    IrRef sum = ir_binary(b, IR_ADD, x, y);
    IrRef up =
        ir_resize(b, ir_compare(b, IR_SGE, sum, ptx_constant_like(l, sum, 0)), video->wide, false);
    return ir_binary_imm(b, IR_ASHR, ir_binary(b, IR_ADD, sum, up), 1);
  }
  IrRef count = ir_resize(b, y, IR_I32, false);
  count = ptx_says(l, PTX_MOD_WRAP) ? ir_binary_imm(b, IR_AND, count, 31)
                                    : ir_binary_imm(b, IR_UMIN, count, 32);
  return ir_binary(b, is_named(video, "shl") ? IR_SHL : IR_ASHR, x, count);
}

static IrRef merge_part(PtxLowering *l, IrRef word, IrRef value, unsigned index, unsigned bits) {
  IrBuilder *b = &l->b;
  IrRef field = ir_binary_imm(b, IR_AND, ir_resize(b, value, IR_I32, false), low_bits(bits));
  IrRef rest = ir_binary_imm(b, IR_AND, word, ~(low_bits(bits) << index % 4 * bits));
  return ir_binary(b, IR_OR, rest, ir_binary_imm(b, IR_SHL, field, index * bits));
}

IrRef ptx_lower_video(PtxLowering *l) {
  IrBuilder *b = &l->b;
  const PtxInstruction *inst = l->inst;
  Video video = {l, atom_text(b->fn->module->compilation, inst->mnemonic) + 1};
  char last = video.name[strcspn(video.name, ".") - 1];
  video.lanes = last == '4' ? 4 : last == '2' ? 2 : 1;
  video.wide = video.lanes == 1 ? IR_I64 : IR_I32;
  video.is_set = is_named(&video, "set");
  video.result_signed = !video.is_set && ptx_is_signed(inst->types[0]);
  for (unsigned i = 0; i < 2; i++)
    video.source_signed[i] = ptx_is_signed(inst->types[i + !video.is_set]);

  const char *written = selector(&video, 0);
  unsigned bits = *written == 'b' ? 8 : *written == 'h' ? 16 : 32 / video.lanes;
  PtxModifier then = ptx_modifier(inst, PTX_CLASS_OPERATION);
  IrOp then_op = then == PTX_MOD_ADD ? IR_ADD : then == PTX_MOD_MIN ? IR_SMIN : IR_SMAX;
  IrRef result = inst->operand_count > 3 ? ptx_source_as(l, 3, PTX_B32) : ptx_word(l, 0);
  for (unsigned lane = 0; lane < video.lanes; lane++) {
    if (video.lanes > 1 && *written && !strchr(written, (int)('0' + lane))) continue;
    IrRef x = source_lane(&video, 0, lane),
          value = operate(&video, x, source_lane(&video, 1, lane));
    if (ptx_says(l, PTX_MOD_SAT)) value = ptx_clamp(l, value, true, bits, video.result_signed);
    if (then) {
      value = ir_binary(b, then_op, value, ir_resize(b, result, video.wide, video.result_signed));
      result = ir_resize(b, value, IR_I32, false);
    } else
      result = merge_part(l, result, value,
                          video.lanes == 1 && *written ? (unsigned)(written[1] - '0') : lane, bits);
  }
  return result;
}
