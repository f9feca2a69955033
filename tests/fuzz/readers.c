// A libFuzzer target for everything that the library reads. FUZZ_READER chooses the reader. Any
// input may be refused, but none may crash, leak, or be reported as an internal error.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "heddle.h"

typedef struct Reader {
  const char *name, *target;
  HeddleLanguage language;
  HeddleOutput output;
} Reader;

static const Reader readers[] = {
    {"preprocessor", "sm_90", HEDDLE_CUDA, HEDDLE_OUTPUT_PREPROCESSED},
    {"cuda", "sm_90", HEDDLE_CUDA, HEDDLE_OUTPUT_IMAGE},
    {"ptx", "gfx942", HEDDLE_PTX, HEDDLE_OUTPUT_IMAGE},
    {"ir", "sm_90", HEDDLE_IR, HEDDLE_OUTPUT_IMAGE},
    {"code-object", "gfx942", HEDDLE_IMAGE, HEDDLE_OUTPUT_IMAGE},
    {"object", "sm_90", HEDDLE_OBJECT, HEDDLE_OUTPUT_IMAGE},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const options[] = {"-DKERNEL_ONLY", "--verify"};
  const char *wanted = getenv("FUZZ_READER");
  const Reader *reader = readers, *end = readers + sizeof readers / sizeof *readers;
  while (wanted && reader < end && strcmp(reader->name, wanted) != 0) reader++;
  if (reader == end) abort();
  HeddleFile source = {"input", size ? data : (const uint8_t *)"", size, reader->language};
  HeddleJob job = {sizeof job, reader->target,     reader->output,   &source,
                   1,          .options = options, .option_count = 2};
  HeddleResult *result = heddle_compile(&job);
  for (size_t i = 0; heddle_diagnostic(result, i); i++)
    if (strstr(heddle_diagnostic(result, i)->message, "internal compiler error") ==
        heddle_diagnostic(result, i)->message) {
      fputs(heddle_log(result), stderr);
      abort();
    }
  heddle_free(result);
  return 0;
}
