// Runs a command once, and prints its CPU seconds and peak KiB, children included. A process
// inherits its parent's peak, so the parent must be as small as this.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  if (vfork() == 0) {
    execvp(argv[1], argv + 1);
    _exit(127);
  }
  int status;
  struct rusage usage;
  if (wait4(-1, &status, 0, &usage) < 0) return 2;
  double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  printf("%.6f %ld\n", seconds, usage.ru_maxrss);
  return status != 0;
}
