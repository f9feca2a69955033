// Tables made when Heddle is built. They hold offsets, not pointers, so loading costs nothing.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define STANDARD_ROOT BUILT_IN_ROOT "std/"
#define PRELUDE_NAME "heddle/prelude.h"

// Heddle's own headers, from rt/include, as pack/ leaves them: most declarations and #defines are
// taken out, and `#pragma declarations STEP` stands where each group of them was. Sorted by name.
typedef struct EmbeddedHeader {
  uint32_t name, text, size; // the first two are offsets in embedded_text
} EmbeddedHeader;

extern const char embedded_text[];
extern const EmbeddedHeader embedded_headers[];
extern const uint32_t embedded_header_count;

// `#pragma declarations STEP` takes the steps from that one to the next STEP_END. The prelude has
// long runs of them, since what it includes is written into it: a compile opens none of those.
typedef enum StepKind {
  STEP_END,
  STEP_NOTHING,
  STEP_CHOICE, // of the next two, takes the first if the macro `text` is defined, or the second
  STEP_GROUP,  // includes the group `index`, whose header's path is `text`
  STEP_HEADER, // counts embedded_headers[index] as included
  STEP_KNOWN_HEADER, // counts known_headers[index] as included
} StepKind;

typedef struct LibraryStep {
  uint16_t kind, index;
  uint32_t text;
} LibraryStep;

extern const LibraryStep library_steps[];

// A declaration taken out of a header, with the library's macros expanded. In source order.
typedef struct LibraryDeclaration {
  uint32_t text, line;
  uint32_t group : 31;
  bool is_macro : 1; // `text` is then what follows `#define`
} LibraryDeclaration;

// The first groups are the host compiler's predefined macros, for C++11, 14, 17 and 20.
enum { PREDEFINED_GROUP_COUNT = 4 };

// A name, and the declarations that a program may need if it mentions that name.
typedef struct LibraryName {
  uint32_t hash, text;
  uint32_t first, count; // in library_references
} LibraryName;

extern const LibraryDeclaration library_declarations[];
extern const uint32_t library_references[];
extern const LibraryName library_names[]; // a hash table with linear probing; `count` is 0 if free
extern const uint32_t library_declaration_count, library_group_count, library_name_mask;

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

// The #define lines that the host compiler starts with.
extern const uint32_t host_predefined[PREDEFINED_GROUP_COUNT];
extern const bool host_has_feature_operators;
