// Files and subprocesses, and leaving neither behind, however the command ends.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"

enum { MAX_FILE_SIZE = 512 << 20 };

static const Options *options;
static const char *temporary_folder, *unfinished_output;
static Words temporaries;
static volatile pid_t child;
static sigset_t fatal_signals;

// Runs in signal handlers too.
static void tidy(void) {
  if (child && kill(child, SIGTERM) == 0) waitpid(child, NULL, 0);
  struct stat status;
  if (unfinished_output && lstat(unfinished_output, &status) == 0 && S_ISREG(status.st_mode))
    unlink(unfinished_output);
  if (!temporary_folder) return;
  // A compiler's own child may still be about to create its output.
  for (int tries = 0; tries < 3; tries++) {
    EACH(path, temporaries) unlink(path);
    if (rmdir(temporary_folder) == 0) break;
  }
}

static void die_by(int number) {
  tidy();
  raise(number);
}

void system_start(const Options *given) {
  options = given;
  atexit(tidy);
}

// Put off until there is something to tidy, as the quickest compiles never need it.
static void catch_signals(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGXFSZ};
  if (sigismember(&fatal_signals, SIGINT)) return;
  for (size_t i = 0; i < COUNT_OF(numbers); i++) sigaddset(&fatal_signals, numbers[i]);
  struct sigaction action = {
      .sa_handler = die_by, .sa_mask = fatal_signals, .sa_flags = SA_RESETHAND};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    struct sigaction old;
    sigaction(numbers[i], &action, &old);
    if (old.sa_handler == SIG_IGN) sigaction(numbers[i], &old, NULL);
  }
}

// Holds signals back while something is made and noted. Returns the mask to put back.
static sigset_t hold_signals(void) {
  catch_signals();
  sigset_t before;
  sigprocmask(SIG_BLOCK, &fatal_signals, &before);
  return before;
}

// ---- Files ----

static Bytes read_all(int file, size_t expected) {
  Bytes bytes = {0};
  for (size_t capacity = 0;;) {
    if (bytes.size == capacity) {
      capacity = capacity ? 2 * capacity + 4096 : expected + 1;
      if (capacity > MAX_FILE_SIZE) capacity = MAX_FILE_SIZE + 1;
      bytes.data = checked(realloc(bytes.data, capacity + 1));
    }
    ssize_t got = read(file, bytes.data + bytes.size, capacity - bytes.size);
    if (got > 0) bytes.size += (size_t)got;
    if (bytes.size > MAX_FILE_SIZE) errno = EFBIG, got = -1;
    if (got > 0) continue;
    bytes.data[bytes.size] = 0;
    if (got == 0) return bytes;
    free(bytes.data);
    return (Bytes){0};
  }
}

Bytes file_read(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return (Bytes){0};
  struct stat status = {0};
  fstat(file, &status);
  errno = EFBIG;
  Bytes bytes = status.st_size > MAX_FILE_SIZE ? (Bytes){0} : read_all(file, status.st_size);
  int error = errno;
  close(file);
  errno = error;
  return bytes;
}

Bytes file_require(const char *path) {
  Bytes bytes = file_read(path);
  if (!bytes.data) fail("cannot read '%s': %s", path, strerror(errno));
  return bytes;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

void file_begin_output(const char *path) {
  if (options->dry_run) return;
  catch_signals();
  unfinished_output = path;
}

void file_commit(void) { unfinished_output = NULL; }

void file_write(const char *path, const void *data, size_t size) {
  if (options->dry_run) return;
  bool standard = !path || equal(path, "-");
  int file = standard ? STDOUT_FILENO : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file >= 0 && !standard) file_begin_output(path);
  for (ssize_t put = 0; size && file >= 0 && put >= 0; size -= put > 0 ? put : 0) {
    put = write(file, data, size);
    data = (const char *)data + put;
  }
  if (file < 0 || size || (!standard && close(file) != 0))
    fail("cannot write '%s': %s", standard ? "standard output" : path, strerror(errno));
  file_commit();
}

const char *file_temporary(const char *input, const char *suffix) {
  const char *folder = options->keep_folder ? options->keep_folder : ".";
  sigset_t before = hold_signals();
  if (!options->keeps && !temporary_folder) {
    const char *root = getenv("TMPDIR");
    char *pattern = format("%s/heddle-XXXXXX", root && *root ? root : P_tmpdir);
    temporary_folder = mkdtemp(pattern);
    if (!temporary_folder) fail("cannot create '%s': %s", pattern, strerror(errno));
  }
  if (!options->keeps) folder = temporary_folder;
  const char *path = format("%s/%s%s", folder, path_stem(input), suffix);
  for (int n = 2; words_have(temporaries, path); n++)
    path = format("%s/%s-%d%s", folder, path_stem(input), n, suffix);
  words_push(&temporaries, path);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return path;
}

// ---- Processes ----

// As a shell would need it.
static void print_word(const char *word) {
  if (*word && !word[strcspn(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!")]) {
    fprintf(stderr, " %s", word);
    return;
  }
  fputs(" \"", stderr);
  for (; *word; word++) fprintf(stderr, strchr("\"\\$`", *word) ? "\\%c" : "%c", *word);
  fputc('"', stderr);
}

int process_status(Words command) {
  if (options->verbose) {
    fputs("#$", stderr);
    EACH(word, command) print_word(word);
    fputc('\n', stderr);
  }
  if (options->dry_run) return 0;
  sigset_t before = hold_signals();
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &before);
  pid_t process;
  int error =
      posix_spawnp(&process, command.items[0], NULL, &attributes, (char **)command.items, environ);
  posix_spawnattr_destroy(&attributes);
  if (error) fail("cannot run '%s': %s", command.items[0], strerror(error));
  child = process;
  sigprocmask(SIG_SETMASK, &before, NULL);
  int status = 0;
  if (waitpid(process, &status, 0) < 0) fail("lost a subprocess: %s", strerror(errno));
  child = 0;
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  fprintf(stderr, "heddle: a subprocess was ended by a signal: %s\n", strsignal(WTERMSIG(status)));
  return 128 + WTERMSIG(status);
}

void process_run(Words command) {
  if (process_status(command)) exit(1); // it has said why
}
