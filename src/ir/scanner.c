// Scanning IR text.
#include "ir/scanner.h"

#include <math.h>

#include "ir/eval.h"
#include "ir/spelling.h"

enum { LINE_LIMIT = 1 << 22, COLUMN_LIMIT = 256 };

char ir_scan_peek(IrScanner *scanner) {
  scanner->at += strspn(scanner->at, " \t\r");
  if (*scanner->at == ';') scanner->at += strcspn(scanner->at, "\n");
  return *scanner->at;
}

Loc ir_scan_loc(IrScanner *scanner) {
  ir_scan_peek(scanner);
  return scanner->file->first + (Loc)(scanner->at - scanner->file->text);
}

void ir_scan_fail(IrScanner *scanner, const char *expected) {
  diag_fatal(scanner->compilation, ir_scan_loc(scanner), "expected %s", expected);
}

IrWord ir_scan_peek_word(IrScanner *scanner) {
  ir_scan_peek(scanner);
  IrWord word = {scanner->at, 0};
  while (ir_is_word_character(word.text[word.length])) word.length++;
  return word;
}

bool ir_scan_take(IrScanner *scanner, const char *text) {
  size_t length = strlen(text);
  if (ir_scan_peek(scanner) != *text || strncmp(scanner->at, text, length) != 0) return false;
  if (ir_is_word_character(*text) && ir_is_word_character(scanner->at[length])) return false;
  scanner->at += length;
  return true;
}

void ir_scan_expect(IrScanner *scanner, const char *text) {
  if (!ir_scan_take(scanner, text))
    ir_scan_fail(scanner, arena_format(&scanner->arena, "'%s'", text));
}

bool ir_scan_next_line(IrScanner *scanner) {
  while (ir_scan_peek(scanner) == '\n') scanner->at++;
  return scanner->at != scanner->file->text + scanner->file->size;
}

void ir_scan_end_line(IrScanner *scanner) {
  if (ir_scan_peek(scanner) != '\n' && ir_scan_next_line(scanner))
    ir_scan_fail(scanner, "the end of the line");
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool ir_scan_take_type(IrScanner *scanner, IrType *type) {
  IrWord word = ir_scan_peek_word(scanner);
  for (unsigned scalar = IR_I1; scalar < IR_SCALAR_COUNT; scalar++) {
    size_t length = strlen(ir_scalar_names[scalar]);
    if (strncmp(word.text, ir_scalar_names[scalar], length) != 0) continue;
    bool is_vector = word.text[length] == 'x' && is_digit(word.text[length + 1]);
    if (length < word.length && !is_vector) continue;
    scanner->at += length + is_vector;
    uint64_t lanes = is_vector ? ir_scan_number(scanner, IR_MAX_LANES) : 1;
    if (is_vector && (lanes < 2 || scalar == IR_I1 || scalar == IR_TUPLE))
      diag_fatal(scanner->compilation, ir_scan_loc(scanner), "there is no such vector type");
    *type = ir_vector(scalar, (unsigned)lanes);
    return true;
  }
  return false;
}

IrType ir_scan_type(IrScanner *scanner) {
  IrType type;
  if (!ir_scan_take_type(scanner, &type)) ir_scan_fail(scanner, "a type");
  return type;
}

Text ir_scan_string(IrScanner *scanner) {
  Text text = {.arena = &scanner->compilation->arena};
  ir_scan_expect(scanner, "\"");
  for (; *scanner->at != '"'; scanner->at++) {
    const char *at = scanner->at;
    if (!*at || *at == '\n' || (*at == '\\' && !at[1])) ir_scan_fail(scanner, "'\"'");
    if (*at != '\\')
      text_char(&text, *at);
    else if (strspn(at + 1, "01234567") >= 3) {
      text_char(&text, (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7)));
      scanner->at += 3;
    } else
      text_char(&text, (char)(*++scanner->at == 'n' ? '\n' : at[1]));
  }
  scanner->at++;
  text_string(&text);
  return text;
}

Atom ir_scan_name(IrScanner *scanner) {
  if (ir_scan_peek(scanner) == '"')
    return atom_of(scanner->compilation, ir_scan_string(scanner).data);
  IrWord word = ir_scan_peek_word(scanner);
  if (!word.length) ir_scan_fail(scanner, "a name");
  scanner->at += word.length;
  return atom_intern(scanner->compilation, word.text, word.length);
}

uint64_t ir_scan_number(IrScanner *scanner, uint64_t limit) {
  Loc loc = ir_scan_loc(scanner);
  unsigned base = strncmp(scanner->at, "0x", 2) == 0 ? 16 : 10;
  if (base == 16) scanner->at += 2;
  size_t length = strspn(scanner->at, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");
  if (!length) ir_scan_fail(scanner, "a number");
  unsigned __int128 value = 0;
  for (; length--; scanner->at++) {
    value = value * base +
            (is_digit(*scanner->at) ? *scanner->at - '0' : (*scanner->at | 0x20) - 'a' + 10);
    if (value > limit) diag_fatal(scanner->compilation, loc, "the number is too large");
  }
  return (uint64_t)value;
}

uint64_t ir_scan_constant(IrScanner *scanner, IrType type) {
  if (ir_bits(type) > 64 || type == IR_TUPLE) ir_scan_fail(scanner, "'undef'");
  bool negative = ir_scan_take(scanner, "-");
  if (!ir_is_float(type) || strncmp(scanner->at, "0x", 2) == 0) {
    uint64_t magnitude = ir_scan_number(scanner, low_bits(ir_bits(type)));
    return negative ? -magnitude : magnitude;
  }
  double digits = (double)ir_scan_number(scanner, UINT64_MAX), scale = 1;
  if (*scanner->at == '.')
    for (scanner->at++; is_digit(*scanner->at); scanner->at++) {
      digits = digits * 10 + (*scanner->at - '0');
      scale *= 10;
    }
  if (digits >= 0x1p53 || scale > 1e22)
    ir_scan_fail(scanner, "at most 15 digits, or the bits in hex");
  return ir_float_bits(type, copysign(digits / scale, negative ? -1 : 1), IR_ROUND_NEAREST);
}

void ir_scan_position(IrScanner *scanner, Loc *loc) {
  if (!ir_scan_take(scanner, "at")) return;
  IrStatedPosition position = {loc, ir_scan_name(scanner)};
  ir_scan_expect(scanner, ":");
  uint64_t line = ir_scan_number(scanner, UINT32_MAX);
  ir_scan_expect(scanner, ":");
  uint64_t column = ir_scan_number(scanner, UINT32_MAX);
  position.line = (uint32_t)MIN_OF(MAX_OF(line, 1), LINE_LIMIT);
  position.column = (uint32_t)MIN_OF(MAX_OF(column, 1), COLUMN_LIMIT);
  VEC_PUSH(&scanner->arena, scanner->positions, position);
}

// The text of a file that the IR names is not at hand, so blank lines, each as long as the
// positions on it need, stand in for it.
typedef struct BlankFile {
  VEC(uint32_t) lines; // at first the length of each, and then its start
  Loc first;
} BlankFile;

static void add_blank_file(IrScanner *scanner, BlankFile *blank, Atom path) {
  Text text = {.arena = &scanner->compilation->arena};
  VEC_EACH (line, blank->lines) {
    uint32_t length = *line;
    *line = text.length;
    memset(text_extend(&text, length), ' ', length);
    text_char(&text, '\n');
  }
  const char *name = atom_text(scanner->compilation, path);
  blank->first = source_add(scanner->compilation, name, text_string(&text), text.length)->first;
}

void ir_scan_finish(IrScanner *scanner) {
  Arena *arena = &scanner->arena;
  Map files = {0};
  uint64_t line_count = 0;
  VEC_EACH (position, scanner->positions) {
    BlankFile *blank = map_get_pointer(&files, position->path);
    if (!blank) map_put_pointer(arena, &files, position->path, blank = ARENA_NEW(arena, BlankFile));
    for (; blank->lines.count < position->line; line_count++) VEC_PUSH(arena, blank->lines, 0);
    if (line_count > 4 * (uint64_t)LINE_LIMIT)
      diag_fatal(scanner->compilation, *position->loc, "the positions span too many lines");
    uint32_t *length = &blank->lines.items[position->line - 1];
    *length = MAX_OF(*length, position->column);
  }
  VEC_EACH (position, scanner->positions) {
    BlankFile *blank = map_get_pointer(&files, position->path);
    if (!blank->first) add_blank_file(scanner, blank, position->path);
    *position->loc = blank->first + blank->lines.items[position->line - 1] + position->column - 1;
  }
  arena_clear(arena);
}
