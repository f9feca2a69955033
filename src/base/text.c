// Formatting into a Text.
#include "base/text.h"

#include <stdio.h>

void text_unsigned(Text *text, uint64_t value) {
  char digits[20], *first = digits + sizeof digits;
  do *--first = (char)('0' + value % 10);
  while (value /= 10);
  text_append(text, first, (size_t)(digits + sizeof digits - first));
}

void text_signed(Text *text, int64_t value) {
  if (value < 0) text_char(text, '-');
  text_unsigned(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_vformat(Text *text, const char *format, va_list args) {
  va_list again;
  va_copy(again, args);
  char small[256];
  size_t length = (size_t)vsnprintf(small, sizeof small, format, args);
  if (length < sizeof small)
    text_append(text, small, length);
  else
    vsnprintf(text_extend(text, length), length + 1, format, again);
  va_end(again);
}

void text_format(Text *text, const char *format, ...) {
  va_list args;
  va_start(args, format);
  text_vformat(text, format, args);
  va_end(args);
}

void text_quoted(Text *text, const char *data, size_t size) {
  text_char(text, '"');
  for (size_t i = 0; i < size; i++) {
    unsigned char c = (unsigned char)data[i];
    if (c == '"' || c == '\\')
      text_format(text, "\\%c", c);
    else if (c == '\n')
      text_put(text, "\\n");
    else if (c < ' ' || c > '~' || c == '?')
      text_format(text, "\\%03o", c); // '?': trigraphs
    else
      text_char(text, (char)c);
  }
  text_char(text, '"');
}

char *arena_format(Arena *arena, const char *format, ...) {
  Text text = {.arena = arena};
  va_list args;
  va_start(args, format);
  text_vformat(&text, format, args);
  va_end(args);
  return text_string(&text);
}
