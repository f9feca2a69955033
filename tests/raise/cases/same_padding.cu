// flags: '--launch=<<<6, 9x9>>>(image, filter, out)'
__global__ void blur(const float *image, const float *filter, float *out) {
  __shared__ float tile[11][11];
  for (int y = threadIdx.y; y < 11; y += 9)
    for (int x = threadIdx.x; x < 11; x += 9)
      tile[y][x] = y % 10 && x % 10 ? image[blockIdx.x * 81 + (y - 1) * 9 + x - 1] : 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 9; k++) sum += tile[threadIdx.y + k / 3][threadIdx.x + k % 3] * filter[k];
  out[blockIdx.x * 81 + threadIdx.y * 9 + threadIdx.x] = sum;
}
//> tensor @_Z4blurPKfS0_Pf finite {
//>   with i < 6, j < 9, k < 9, l < 3, m < 3 {
//>     %1: f32[i, j, k, l, m] = load arg0(324i + 36j + 4k + 36l + 4m - 40) where 0 <= j + l - 1 < 9 and 0 <= k + m - 1 < 9
//>     %2: f32[l, m] = load arg1(12l + 4m)
//>     %3: f32[i, j, k] = convolve %1, %2 over [l, m] window(j, l: size 9, stride 1, dilation 1, padding 1) window(k, m: size 9, stride 1, dilation 1, padding 1)
//>     store arg2(324i + 36j + 4k) = %3
//>   }
//> }
