// flags: '--launch=<<<32x32, 256>>>(a, b, c, 4096, 64)' -DKERNEL_ONLY
#include "../gemm_regtile_2d.cu"
//> tensor @k {
//>   with i < 2048, j < 2048, k < 64 {
//>     %1: f32[i, k] = load arg0(256i + 4k)
//>     %2: f32[j, k] = load arg1(4j + 16384k)
//>     %3: f32[i, j] = contract %1, %2 over [k]
//>     store arg2(16384i + 4j) = %3
//>   }
//> }
