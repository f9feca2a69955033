// A growing buffer of text or bytes. `(Text){.arena = arena}` is empty.
#pragma once
#include <stdarg.h>

#include "base/arena.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct Text {
  Arena *arena;
  char *data;
  uint32_t length, capacity;
} Text;

// Appends `size` uninitialised bytes and returns them.
static inline char *text_extend(Text *text, size_t size) {
  size_t needed = text->length + size + 1;
  if (needed > text->capacity)
    text->data = vec_grow(text->arena, text->data, &text->capacity, needed < 64 ? 64 : needed, 1);
  char *added = text->data + text->length;
  text->length += (uint32_t)size;
  return added;
}

static inline void text_append(Text *text, const void *data, size_t size) {
  if (size) memcpy(text_extend(text, size), data, size);
}
static inline void text_put(Text *text, const char *string) {
  text_append(text, string, strlen(string));
}
static inline void text_char(Text *text, char c) { *text_extend(text, 1) = c; }

void text_unsigned(Text *text, uint64_t value);
void text_signed(Text *text, int64_t value);
PRINTF_LIKE(2) void text_format(Text *text, const char *format, ...);
void text_vformat(Text *text, const char *format, va_list args);

// Appends the bytes as a C string literal, quotes included.
void text_quoted(Text *text, const char *data, size_t size);

// The contents, terminated. Valid until the next append.
static inline char *text_string(Text *text) {
  *text_extend(text, 0) = 0;
  return text->data;
}

PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);
