"""How fast programs run: on the simulators, and on a GPU."""

import json
import pathlib
import re
from collections.abc import Iterator
from typing import Any

from .common import HEDDLE, ROOT, Bench, Unmeasured, peer, run, table

Rows = Iterator[list[Any]]

# One launch of the benchmark kernel, large enough that starting the process does not count.
TILED_PRODUCT = """#define KERNEL_ONLY
#include "sgemm_tiled.cu"
int main() {
  const int n = 512;
  float *m;
  cudaMalloc(&m, 3 * n * n * sizeof *m);
  cudaMemset(m, 0x3c, 3 * n * n * sizeof *m);
  const dim3 grid(n / kTile, n / kTile), block(kTile, kTile);
  sgemm_tiled<<<grid, block>>>(n, n, n, m, m + n * n, m + 2 * n * n);
  return cudaDeviceSynchronize();
}
"""


def simulators(bench: Bench) -> None:
    source, program, stats = (
        bench.folder / name for name in ["product.cu", "product", "product.jsonl"]
    )
    source.write_text(TILED_PRODUCT)

    def rows() -> Rows:
        for target, lanes in [("sm_90", 32), ("gfx942", 64), ("gfx1201", 32)]:
            run(HEDDLE, f"-arch={target}", f"-I{ROOT}/tests/kernels", source, "-o", program)
            used = bench.usage(
                program,
                runs=5,
                HEDDLE_DEVICE="sim",
                HEDDLE_SIM_THREADS="1",
                HEDDLE_STATS=str(stats),
            )
            issued = json.loads(stats.read_text().splitlines()[-1])["instructions"]
            yield [target, issued, used.milliseconds, issued * lanes / used.milliseconds / 1e3]

    columns = ["Target", "Instructions issued", "CPU ms", "Million thread-instructions a second"]
    table(
        "Simulators on sgemm_tiled at 512^3, CPU time on one core (measured)", columns, rows()
    )


def gpu(bench: Bench) -> None:
    """Each program checks its own results before it reports a time."""
    nvcc, program = peer("nvcc"), bench.folder / "program"
    card = run(peer("nvidia-smi"), "--query-gpu=name", "--format=csv,noheader").stdout.partition(
        "\n"
    )[0]

    def microseconds(compiler: pathlib.Path, kernel: pathlib.Path) -> float:
        run(compiler, "-arch=native", "-std=c++17", "-O2", kernel, "-o", program)
        reported = re.search(r"time_ms (\S+)", run(program, "bench", HEDDLE_DEVICE="gpu").stdout)
        if not reported:
            raise Unmeasured(f"{kernel.stem} reported no time")
        return float(reported[1]) * 1e3

    def rows() -> Rows:
        for kernel in bench.kernels:
            own, theirs = microseconds(HEDDLE, kernel), microseconds(nvcc, kernel)
            yield [kernel.stem, own, theirs, own / theirs]

    table(
        f"Kernel time on {card} (measured on hardware)",
        ["Kernel", "Heddle us", "nvcc us", "ratio"],
        rows(),
    )
