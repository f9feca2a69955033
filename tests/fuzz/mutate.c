// Changes text by whole words, numbers and lines. Far more of the results get past a parser than
// from libFuzzer's own changes to bytes, which take the other turns.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "readers.h"

enum { LONGEST_PIECE = 256 };

typedef struct Piece {
  const uint8_t *start;
  size_t size;
} Piece;

typedef bool Belongs(uint8_t c);

static bool in_word(uint8_t c) { return isalnum(c) || c == '_'; }
static bool in_number(uint8_t c) { return isdigit(c); }
static bool in_symbol(uint8_t c) { return c && strchr("+-*/%&|^<>=!~.:", c); }
static bool in_operand(uint8_t c) { return !strchr(",;(){}[]\n", c); }
static bool in_statement(uint8_t c) { return !strchr(";{}\n", c); }
static bool in_line(uint8_t c) { return c != '\n'; }

static Piece pick(Piece text, Belongs *belongs, unsigned *seed) {
  size_t first = (size_t)rand_r(seed) % text.size;
  while (first < text.size && !belongs(text.start[first])) first++;
  size_t end = first;
  while (first && belongs(text.start[first - 1])) first--;
  while (end < text.size && belongs(text.start[end])) end++;
  return (Piece){text.start + first, end - first};
}

static Piece boundary(unsigned *seed) {
  static const char *const numbers[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "8",
                                        "16",
                                        "31",
                                        "32",
                                        "33",
                                        "64",
                                        "128",
                                        "255",
                                        "-1",
                                        "4096",
                                        "65536",
                                        "2147483647",
                                        "2147483648",
                                        "4294967295",
                                        "4294967296",
                                        "9223372036854775807",
                                        "9223372036854775808",
                                        "18446744073709551615"};
  const char *number = numbers[(size_t)rand_r(seed) % COUNT_OF(numbers)];
  return (Piece){(const uint8_t *)number, strlen(number)};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  static Belongs *const kinds[] = {in_word,   in_word,    in_word,      in_number,
                                   in_symbol, in_operand, in_statement, in_line};
  if (!size || !chosen_reader()->is_text || rand_r(&seed) % 3 == 0)
    return LLVMFuzzerMutate(data, size, capacity);
  Belongs *kind = kinds[(size_t)rand_r(&seed) % COUNT_OF(kinds)];
  Piece text = {data, size}, old = pick(text, kind, &seed);
  Piece fresh = kind == in_number ? boundary(&seed) : pick(text, kind, &seed);
  switch (rand_r(&seed) % 6) {
  case 0: fresh.size = 0; break;
  case 1: // insert it, with the separator that follows it
    old.size = 0;
    fresh.size += kind != in_number && fresh.start + fresh.size < data + size;
    break;
  default: break;
  }
  if (fresh.size > LONGEST_PIECE || size - old.size + fresh.size > capacity) return size;
  uint8_t copy[LONGEST_PIECE], *place = data + (old.start - data);
  memcpy(copy, fresh.start, fresh.size);
  memmove(place + fresh.size, place + old.size, size - (size_t)(place - data) - old.size);
  memcpy(place, copy, fresh.size);
  return size - old.size + fresh.size;
}
