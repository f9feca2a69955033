// Runs the preprocessor alone, for its tests.
// Usage: preprocess-file [-I.. -S.. -D.. -U.. -iFILE -pPRELUDE -sSTANDARD -P -t -M -H -W] FILE
// -S adds a system path, -t gives the parser's tokens, -M the dependencies, -H asks g++,
// and -W keeps all of the built-in headers' declarations.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lex/preprocess.h"

enum { MOST = 64 };

typedef struct Job {
  PreprocessOptions options;
  bool omits_markers, lists_dependencies;
} Job;

static FileContents read_stream(Compilation *compilation, FILE *stream) {
  Text text = {.arena = &compilation->arena};
  char block[4096];
  for (size_t size; (size = fread(block, 1, sizeof block, stream));)
    text_append(&text, block, size);
  return (FileContents){text_string(&text), text.length};
}

static bool read_file(void *compilation, const char *path, FileContents *contents) {
  FILE *stream = fopen(path, "rb");
  if (!stream) return false;
  *contents = read_stream(compilation, stream);
  bool is_read = !ferror(stream);
  fclose(stream);
  return is_read;
}

static const char *host_macros(void *compilation, const char *source) {
  setenv("QUESTION", source, 1);
  FILE *stream = popen("printf %s \"$QUESTION\" | g++ -x c++ -dM -E -", "r");
  const char *answer = read_stream(compilation, stream).text;
  return pclose(stream) ? NULL : answer;
}

static void work(Compilation *compilation, void *user) {
  Job *job = user;
  Preprocessed result = preprocess(compilation, &job->options);
  Text out = {.arena = &compilation->arena};
  if (job->lists_dependencies) {
    VEC_EACH (path, result.dependencies) text_format(&out, "%s\n", *path);
  } else if (job->options.keeps_pragmas) {
    preprocess_print(compilation, &result.tokens, !job->omits_markers, &out);
  } else {
    VEC_EACH (token, result.tokens) {
      text_put(&out, atom_text(compilation, token->atom));
      if (token->packing) text_format(&out, "/%u", token->packing);
      text_char(&out, token->flags & TOKEN_GLUED ? '~' : ' ');
    }
  }
  fputs(text_string(&out), stdout);
}

static void report(Compilation *compilation, void *user) {
  Text out = {.arena = &compilation->arena};
  diag_render(compilation, &out);
  fputs(text_string(&out), user);
}

int main(int argc, char **argv) {
  if (argc > MOST) return 2;
  Compilation compilation;
  compilation_init(&compilation, NULL);
  const char *include_paths[MOST], *system_paths[MOST], *forced[MOST];
  MacroOption macros[MOST];
  Job job = {{.read_file = read_file,
              .user = &compilation,
              .include_paths = include_paths,
              .system_paths = system_paths,
              .macros = macros,
              .forced_includes = forced,
              .keeps_pragmas = true}};
  PreprocessOptions *options = &job.options;
  for (int flag; (flag = getopt(argc, argv, "I:S:D:U:i:ps:PtMHW")) != -1;) switch (flag) {
    case 'I': include_paths[options->include_path_count++] = optarg; break;
    case 'S': system_paths[options->system_path_count++] = optarg; break;
    case 'D':
    case 'U': macros[options->macro_count++] = (MacroOption){optarg, flag == 'U'}; break;
    case 'i': forced[options->forced_include_count++] = optarg; break;
    case 'p': options->reads_prelude = true; break;
    case 's': options->standard = (unsigned)strtoul(optarg, NULL, 10); break;
    case 'P': job.omits_markers = true; break;
    case 't': options->keeps_pragmas = false; break;
    case 'M': job.lists_dependencies = true; break;
    case 'W': options->keeps_whole_library = true; break;
    case 'H': options->host_macros = host_macros; break;
    default: return 2;
    }
  if (optind + 1 != argc) return 2;
  options->path = argv[optind];
  bool succeeded = compilation_run(&compilation, work, &job);
  compilation_run(&compilation, report, stderr);
  compilation_free(&compilation);
  return !succeeded;
}
