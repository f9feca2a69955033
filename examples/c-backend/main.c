// Calls the C that the backend makes of collatz.cu.
#include <stdio.h>

void launch_collatz(const unsigned grid[3], const unsigned block[3], void **arguments);

int main(void) {
  int count = 30, steps[30], *to_steps = steps;
  float means[30], *to_means = means;
  launch_collatz((unsigned[]){4, 1, 1}, (unsigned[]){8, 1, 1},
                 (void *[]){&count, &to_steps, &to_means});
  printf("27 takes %d steps, and ends on a mean of %g\n", steps[26], means[26]);
}
