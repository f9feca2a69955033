__global__ void run(int *out, int n) {
  int a = 1
  if (n) out[0] = a; // error: expected ';' before 'if'
  out[1] = (a + ) * 2; // error: expected an expression before ')'
  out[2] = n ? a; // error: expected ':' before ';'
  out[3].; // error: expected a name before ';'
  try { a++; } catch (...) {} // error: does not support exception handling
}
__global__ void other(int n) {
  do n++; (n < 3); // error: expected 'while'
}
__global__ untyped(int *out) {} // error: needs both a return type and a name
