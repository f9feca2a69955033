// Tables made when Heddle is built. They hold offsets, not pointers, so loading costs nothing.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Heddle's own headers, from rt/include (embed_headers.py). Sorted by name.
typedef struct EmbeddedHeader {
  uint32_t name, text, size; // the first two are offsets in embedded_text
} EmbeddedHeader;

extern const char embedded_text[];
extern const EmbeddedHeader embedded_headers[];
extern const uint32_t embedded_header_count;

// What the host compiler's headers define (survey_host.py). Both tables are sorted by name.
enum { KNOWN_HEADER_LIMIT = 320 };

typedef struct KnownHeader {
  uint32_t name; // an offset in host_text
} KnownHeader;

typedef struct KnownMacro {
  uint32_t name;
  uint32_t headers; // an index in known_header_sets: the headers that may define it
} KnownMacro;

extern const char host_text[];
extern const KnownHeader known_headers[];
extern const KnownMacro known_macros[];
extern const uint64_t known_header_sets[][KNOWN_HEADER_LIMIT / 64];
extern const uint32_t known_header_count, known_macro_count;

// The #define lines that the host compiler starts with, for C++11, 14, 17 and 20.
extern const uint32_t host_predefined[4];
extern const bool host_has_feature_operators;
