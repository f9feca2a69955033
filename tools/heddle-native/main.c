// Writes the architecture of each of the machine's GPUs to a file, for `-arch=native`.
#include <stdio.h>

#include "rt/device/device.h"

int main(int count, char **words) {
  FILE *list = count == 2 ? fopen(words[1], "w") : stdout;
  if (!list) {
    perror(words[1]);
    return 1;
  }
  Device *(*const openers[])(int) = {device_open_cuda, device_open_hip};
  for (size_t i = 0; i < sizeof openers / sizeof *openers; i++) {
    const Device *device;
    for (int ordinal = 0; (device = openers[i](ordinal)); ordinal++)
      fprintf(list, "%s\n", device->architecture);
  }
  return fclose(list) != 0;
}
