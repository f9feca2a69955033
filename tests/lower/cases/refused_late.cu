// Each marked line gets an error that holds the quoted words. These are found only in lowering.
int on_host;
__global__ void reads(int *p) { *p = on_host; } // error: host variable 'on_host'
int host_only();
__host__ __device__ int both() { return host_only(); } // error: host function
__global__ void calls(int *p) { *p = both(); }
__device__ int undefined();
__global__ void links(int *p) { *p = undefined(); } // error: never defined
__global__ void narrow(int v) { asm("" ::"l"(v)); } // error: an operand of 8 bytes
__global__ void unknown(int v) { asm("" ::"m"(v)); } // error: constraint 'm'
__global__ void absent(int v) { asm("%1" ::"r"(v)); } // error: no operand 1
__device__ int source;
__device__ int copy = source; // error: cannot be initialised at run time
__device__ char huge[1ull << 45]; // error: larger than the limit
typedef char Long __attribute__((vector_size(64)));
__global__ void lanes(Long *v) { *v += *v; } // error: vector type
consteval int square(int v) { return v * v; }
__global__ void immediate(int *p) { *p = square(*p); } // error: not a constant expression
