"""How the cost of compiling grows with the input."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .common import HEDDLE, Bench, Usage, peer, table
from .compile_time import PEER_RUNS, to_ptx

ARITHMETIC = "a = a * # + in[(b + #) & 1023];"
BRANCH = "if (a & 4) out[i + #] = b; else b ^= a >> 3;"
LOOP = "for (int k = 0; k < n; k++) b += in[k] * a;"
# A kernel's step, in which # is the step's number.
SHAPES = {
    "arithmetic": ARITHMETIC + " b += a >> 3; x = x * a + #.5f;",
    "loads and stores": "out[i + # * 64] = in[i + # * 32] + a; a += in[i * 2 + #];",
    "branches": "a += in[#]; " + BRANCH,
    "loops": "a ^= b + #; " + LOOP,
    "barriers": "s[i] = x; __syncthreads(); x += s[(i + #) & 255]; __syncthreads();",
    "arithmetic, a branch and a loop": f"{ARITHMETIC} {BRANCH} {LOOP}",
}


def many_kernels(count: int) -> str:
    template = """template <int N, class T> __global__ void blend(const T *x, T *y, int n) {
  __shared__ T tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? x[i] : T(0);
  __syncthreads();
  T sum = 0;
  for (int k = 0; k < N % 7 + 2; k++) sum += tile[(threadIdx.x + k * N) % 256] * T(k + N);
  if (i < n) y[i] = sum;
}
"""
    line = "template __global__ void blend<{0}, {1}>(const {1} *, {1} *, int);\n"
    return template + "".join(
        line.format(i, ["float", "double", "int"][i % 3]) for i in range(count)
    )


def long_kernel(step: str, count: int) -> str:
    head = """__global__ void run(const int *in, int *out, int n) {
  __shared__ float s[256];
  int i = threadIdx.x, a = i, b = n;
  float x = i;
"""
    steps = "".join(f"  {step.replace('#', str(i + 3))}\n" for i in range(count))
    return head + steps + "  out[i] = a + b + x;\n}\n"


def growth(bench: Bench) -> None:
    source, output = bench.folder / "generated.cu", bench.folder / "out.image"
    inputs: list[tuple[str, Callable[[int], str], int]] = [("kernels", many_kernels, 200)]
    inputs += [(f"steps of {name}", partial(long_kernel, s), 100) for name, s in SHAPES.items()]

    def own(text: str, target: str) -> Usage:
        source.write_text(text)
        mode = "-ptx" if target.startswith("sm_") else "-cubin"
        return bench.usage(HEDDLE, f"-arch={target}", mode, source, "-o", output, runs=5)

    def rows() -> Iterator[list[Any]]:
        for target in ["sm_90", "gfx942"]:
            for name, make, size in inputs:
                small, large = own(make(size), target), own(make(10 * size), target)
                label = f"{size} and {10 * size} {name}, {target}"
                yield [label, *small, *large, large[0] / small[0], large[1] / small[1]]

    table(
        "Ten times the input (measured)",
        ["Input", "ms", "MB", "then ms", "MB", "time ratio", "memory ratio"],
        rows(),
    )
    mine = own(many_kernels(200), "sm_90").milliseconds
    theirs = to_ptx(bench, peer("nvcc"), source, PEER_RUNS).milliseconds
    table(
        "200 instantiated kernels to PTX (measured)",
        ["Heddle ms", "nvcc ms", "nvcc / Heddle"],
        [[mine, theirs, theirs / mine]],
    )
