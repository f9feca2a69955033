// Device printf: the host's printf does each conversion, on a value read from device memory.
#include "rt/sim/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "rt/sim/float.h"

enum { LONGEST_STRING = 1 << 20, WIDEST_FIELD = 1 << 16 };

typedef struct Printer {
  SimReader reader;
  uint64_t arguments;
  int32_t used;
  bool failed;
  FILE *out;
} Printer;

// Returns text for the caller to free, or null.
static char *read_string(SimReader reader, uint64_t address, size_t limit) {
  size_t length = 0;
  for (char c; length < limit; length++) {
    if (!reader.read(reader.thread, address + length, &c, 1)) return NULL;
    if (!c) break;
  }
  char *text = calloc(1, length + 1);
  if (text && length) reader.read(reader.thread, address, text, length);
  return text;
}

static uint64_t next_argument(Printer *printer, size_t size) {
  uint64_t value = 0, address = align_up(printer->arguments, size);
  printer->failed |= !printer->reader.read(printer->reader.thread, address, &value, size);
  printer->arguments = address + size;
  printer->used++;
  return value;
}

// A width or a precision.
static int read_field(Printer *printer, const char **at) {
  char *end = (char *)*at + 1;
  long value = **at == '*' ? (int32_t)next_argument(printer, 4) : strtol(*at, &end, 10);
  *at = end;
  return (int)MAX_OF(MIN_OF(value, WIDEST_FIELD), -WIDEST_FIELD);
}

static void print_string(Printer *printer, const char *format, int width, int precision) {
  uint64_t address = next_argument(printer, 8);
  size_t limit = precision < 0 ? LONGEST_STRING : precision;
  char *text = address ? read_string(printer->reader, address, limit) : strdup("(null)");
  printer->failed |= !text;
  if (text) fprintf(printer->out, format, width, precision, text);
  free(text);
}

// Prints the conversion that starts at the '%', and returns what follows it.
static const char *convert(Printer *printer, const char *start) {
  const char *flags = start + 1, *at = flags + strspn(flags, "-+ #0");
  int flag_count = (int)MIN_OF(at - flags, 8);
  int width = read_field(printer, &at), precision = -1;
  if (*at == '.') at++, precision = read_field(printer, &at);
  const char *length = at;
  at += strspn(at, "hlLzjt");
  bool is_integer = *at && strchr("diouxX", *at), is_wide = at > length && *length != 'h';

  char format[32];
  const char *size = !is_integer ? "" : is_wide ? "ll" : &"hh"[2 - MIN_OF(at - length, 2)];
  snprintf(format, sizeof format, "%%%.*s*.*%s%c", flag_count, flags, size, *at);
  if (is_integer && is_wide)
    fprintf(printer->out, format, width, precision, (long long)next_argument(printer, 8));
  else if (is_integer || *at == 'c')
    fprintf(printer->out, format, width, precision, (int)next_argument(printer, 4));
  else if (*at && strchr("aAeEfFgG", *at))
    fprintf(printer->out, format, width, precision, sim_f64(next_argument(printer, 8)));
  else if (*at == 'p')
    fprintf(printer->out, format, width, precision, (void *)next_argument(printer, 8));
  else if (*at == 's')
    print_string(printer, format, width, precision);
  else if (*at == '%')
    fputc('%', printer->out);
  else
    fwrite(start, 1, at - start + (*at != 0), printer->out);
  return at + (*at != 0);
}

bool sim_print_formatted(SimReader reader, uint64_t format, uint64_t arguments, int32_t *result) {
  *result = -1;
  if (!format) return true;
  char *text = read_string(reader, format, LONGEST_STRING), *output = NULL;
  if (!text) return false;
  size_t size = 0;
  Printer printer = {reader, arguments, .out = open_memstream(&output, &size)};
  if (printer.out) {
    for (const char *at = text; *at && !printer.failed;) {
      if (*at == '%')
        at = convert(&printer, at);
      else
        fputc(*at++, printer.out);
    }
    fclose(printer.out);
    if (!printer.failed) fwrite(output, 1, size, stdout);
    *result = printer.used;
  }
  free(output);
  free(text);
  return !printer.failed;
}

void sim_print_assertion(SimReader reader, uint64_t message, uint64_t file, uint32_t line,
                         uint64_t function, const SimPlace *place) {
  char *texts[] = {read_string(reader, file, LONGEST_STRING),
                   read_string(reader, function, LONGEST_STRING),
                   read_string(reader, message, LONGEST_STRING)};
  fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
          texts[0] ? texts[0] : "?", line, texts[1] ? texts[1] : "?", place->block[0],
          place->block[1], place->block[2], place->thread[0], place->thread[1], place->thread[2],
          texts[2] ? texts[2] : "?");
  for (unsigned i = 0; i < COUNT_OF(texts); i++) free(texts[i]);
}
