// For each start, the steps to 1 of its Collatz sequence and the mean of its last four values.
extern "C" __global__ void collatz(int count, int *steps, float *means) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  int taken = 0, recent[4] = {};
  for (long n = i + 1; n != 1; n = n & 1 ? 3 * n + 1 : n >> 1) recent[taken++ & 3] = n;
  steps[i] = taken;
  means[i] = (recent[0] + recent[1] + recent[2] + recent[3]) * 0.25f;
}
