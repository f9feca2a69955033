"""How busy the modelled Gemmini array is kept, from CUDA source to simulated commands."""

import json
from collections.abc import Iterator
from typing import Any

from .common import HEDDLE, ROOT, Bench, run, table

PROGRAM = """#include <cstdlib>
#define KERNEL_ONLY
#include "gemm_int8.cu"
int main(int, char **argv) {
  const int n = atoi(argv[1]);
  signed char *a, *b;
  int *c;
  cudaMalloc(&a, n * n), cudaMalloc(&b, n * n), cudaMalloc(&c, n * n * sizeof *c);
  cudaMemset(a, 3, n * n), cudaMemset(b, 5, n * n);
  k<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(a, b, c, n, n, n);
  int last = 0;
  cudaMemcpy(&last, c + n * n - 1, sizeof last, cudaMemcpyDeviceToHost);
  return last != 15 * n;
}
"""


def utilization(bench: Bench) -> None:
    source, program, stats = (bench.folder / name for name in ["int8.cu", "int8", "int8.jsonl"])
    source.write_text(PROGRAM)
    run(HEDDLE, "-arch=gemmini", "--require-raise", f"-I{ROOT}/tests/raise", source, "-o", program)

    def rows() -> Iterator[list[Any]]:
        for size in [64, 128, 256, 500, 512, 1024]:
            run(program, str(size), HEDDLE_DEVICE="sim", HEDDLE_STATS=str(stats))
            launch = json.loads(stats.read_text().splitlines()[-1])
            busy = f"{launch['utilization']:.1%}"
            yield [f"{size}^3", launch["instructions"], launch["cycles"], busy]

    columns = ["Product", "Commands", "Cycles", "Utilisation"]
    table("int8 products on Gemmini's 16x16 array (modelled)", columns, rows())
