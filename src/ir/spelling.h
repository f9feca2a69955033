// The words of IR text that the printer and the reader share.
#pragma once
#include "ir/ir.h"

static const char *const ir_scalar_names[IR_SCALAR_COUNT] = {
    "void", "i1",  "i8",         "i16",       "i32",       "i64",        "f16",       "bf16", "f32",
    "f64",  "ptr", "ptr.global", "ptr.const", "ptr.param", "ptr.shared", "ptr.local", "tuple"};

static const char *const ir_linkage_names[] = {"internal", "exported", "mergeable", "imported"};

static inline bool ir_is_word_character(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '$';
}
