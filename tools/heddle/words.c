// Strings, lists of them, and giving up.
#include <stdarg.h>
#include <stdio.h>

#include "command.h"

static void complain(const char *severity, const char *pattern, va_list args) {
  fprintf(stderr, "heddle: %s: ", severity);
  vfprintf(stderr, pattern, args);
  fputc('\n', stderr);
}

void fail(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  complain("error", pattern, args);
  va_end(args);
  exit(1);
}

void warn(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  complain("warning", pattern, args);
  va_end(args);
}

void *checked(void *allocated) {
  if (!allocated) fail("out of memory");
  return allocated;
}

char *format(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  char *text;
  int length = vasprintf(&text, pattern, args);
  va_end(args);
  return checked(length < 0 ? NULL : text);
}

void words_push(Words *words, const char *word) {
  words->items = checked(realloc(words->items, (words->count + 2) * sizeof *words->items));
  words->items[words->count++] = word;
  words->items[words->count] = NULL;
}

void words_extend(Words *words, Words more) { EACH(word, more) words_push(words, word); }

bool words_have(Words words, const char *word) {
  EACH(other, words) if (equal(other, word)) return true;
  return false;
}

Words words_split(const char *text, const char *separators) {
  Words words = {0};
  char *word = checked(malloc(strlen(text) + 1)), *end = word, quote = 0;
  for (;; text++) {
    if (!*text || (!quote && strchr(separators, *text))) {
      *end = 0;
      if (end != word) words_push(&words, word), word = ++end;
      if (!*text) return words;
    } else if (*text == '\\' && text[1] && quote != '\'') {
      *end++ = *++text;
    } else if (quote ? *text == quote : *text == '"' || *text == '\'') {
      quote = quote ? 0 : *text;
    } else {
      *end++ = *text;
    }
  }
}

const char *path_suffix(const char *path) {
  const char *dot = strrchr(basename(path), '.');
  return dot ? dot : path + strlen(path);
}

const char *path_stem(const char *path) {
  const char *name = basename(path);
  return format("%.*s", (int)(path_suffix(name) - name), name);
}
