int limit = 3
__global__ void run(int *out) { *out = 1; } // error: expected ';' before '__global__'
