// The words, numbers, strings and source positions of IR text. Line ends are significant, and `;`
// starts a comment. A `take` consumes what it names if that is next; an `expect` insists.
#pragma once
#include "ir/ir.h"

typedef struct IrStatedPosition {
  Loc *loc;
  Atom path;
  uint32_t line, column;
} IrStatedPosition;

typedef struct IrScanner {
  Compilation *compilation;
  const SourceFile *file;
  const char *at;
  Arena arena;
  VEC(IrStatedPosition) positions;
} IrScanner;

typedef struct IrWord {
  const char *text;
  size_t length;
} IrWord;

char ir_scan_peek(IrScanner *scanner);
Loc ir_scan_loc(IrScanner *scanner);
_Noreturn void ir_scan_fail(IrScanner *scanner, const char *expected);

IrWord ir_scan_peek_word(IrScanner *scanner);
bool ir_scan_take(IrScanner *scanner, const char *text);
void ir_scan_expect(IrScanner *scanner, const char *text);
bool ir_scan_take_type(IrScanner *scanner, IrType *type);

// Skips blank lines, and returns whether any text remains.
bool ir_scan_next_line(IrScanner *scanner);
void ir_scan_end_line(IrScanner *scanner);

IrType ir_scan_type(IrScanner *scanner);
Atom ir_scan_name(IrScanner *scanner); // a word or a string
Text ir_scan_string(IrScanner *scanner);
uint64_t ir_scan_number(IrScanner *scanner, uint64_t limit);
uint64_t ir_scan_constant(IrScanner *scanner, IrType type);

// Reads an optional `at "file":line:column`. ir_scan_finish stores it in `*loc`.
void ir_scan_position(IrScanner *scanner, Loc *loc);
void ir_scan_finish(IrScanner *scanner);
