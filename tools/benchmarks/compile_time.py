"""CPU time and peak memory of compiling."""

import pathlib
import re
from collections.abc import Iterator
from typing import Any

from .common import (
    BUILD,
    DEVICE_ONLY,
    HEDDLE,
    Bench,
    Usage,
    clang_command,
    clang_compiles,
    peer,
    run,
    table,
)

OWN_RUNS, PEER_RUNS = 20, 2
Rows = Iterator[list[Any]]


def to_ptx(bench: Bench, compiler: pathlib.Path, source: pathlib.Path, runs: int) -> Usage:
    output = bench.folder / "out.ptx"
    return bench.usage(
        compiler, "-arch=sm_90", "-ptx", *DEVICE_ONLY, source, "-o", output, runs=runs
    )


def nvrtc_arguments(kernel: pathlib.Path, count: int) -> list[str]:
    return [str(kernel), str(count), "-arch=compute_90", *DEVICE_ONLY]


def nvidias_nvrtc() -> tuple[pathlib.Path, pathlib.Path]:
    """The toolkit's folder, and its library."""
    toolkit = peer("nvcc").parent.parent
    return toolkit, min(toolkit.glob("lib*/libnvrtc.so*"), default=pathlib.Path("libnvrtc.so"))


def library(bench: Bench) -> None:
    """One client calls both through NVRTC's interface; the fastest compile of several is warm."""
    toolkit, nvrtc = nvidias_nvrtc()

    def warm(path: pathlib.Path, kernel: pathlib.Path, count: int, *options: str) -> float:
        client = bench.program("nvrtc_client")
        return 1e3 * float(run(client, path, *nvrtc_arguments(kernel, count), *options).stdout)

    def rows() -> Rows:
        for kernel in bench.kernels:
            own = warm(BUILD / "rt/nvrtc/libnvrtc.so", kernel, OWN_RUNS)
            theirs = warm(nvrtc, kernel, 4, f"-I{toolkit}/include")
            yield [kernel.stem, own, theirs, theirs / own]

    columns = ["Kernel", "Heddle ms", "NVRTC ms", "NVRTC / Heddle"]
    table("Source to PTX within a warm process (measured)", columns, rows())


def ptx(bench: Bench) -> None:
    nvcc, (toolkit, nvrtc) = peer("nvcc"), nvidias_nvrtc()

    def rows() -> Rows:
        for kernel in bench.kernels:
            own, theirs = (
                to_ptx(bench, HEDDLE, kernel, OWN_RUNS),
                to_ptx(bench, nvcc, kernel, PEER_RUNS),
            )
            client = [bench.program("nvrtc_client"), nvrtc]
            cold = bench.usage(
                *client, *nvrtc_arguments(kernel, 1), f"-I{toolkit}/include", runs=PEER_RUNS
            )
            yield [
                kernel.stem,
                *own,
                *theirs,
                *cold,
                theirs.milliseconds / own.milliseconds,
                cold.milliseconds / own.milliseconds,
            ]

    columns = [
        "Kernel",
        "Heddle ms",
        "MB",
        "nvcc ms",
        "MB",
        "NVRTC ms",
        "MB",
        "nvcc / Heddle",
        "NVRTC / Heddle",
    ]
    table("Source to PTX: CPU time and peak memory of a process (measured)", columns, rows())


def amd(bench: Bench) -> None:
    output = bench.folder / "out.co"

    def rows() -> Rows:
        for kernel in filter(clang_compiles, bench.kernels):
            own = bench.usage(
                HEDDLE, "-arch=gfx942", "-cubin", *DEVICE_ONLY, kernel, "-o", output, runs=OWN_RUNS
            )
            theirs = bench.usage(*clang_command("gfx942", kernel, output), runs=PEER_RUNS)
            yield [kernel.stem, *own, *theirs, theirs.milliseconds / own.milliseconds]

    columns = ["Kernel", "Heddle ms", "MB", "clang ms", "MB", "clang / Heddle"]
    table("Source to a gfx942 code object (measured)", columns, rows())


def fold_system_headers(preprocessed: str) -> str:
    """The text with each system header's contents replaced by the #include that brings them."""
    lines, depth = [], 0
    for line in preprocessed.splitlines():
        marker = re.fullmatch(r'# \d+ "(.*)"((?: \d)*)', line)
        flags = marker[2].split() if marker else []
        if marker and not depth and "1" in flags and marker[1].startswith("/usr/include/"):
            lines.append(f'#include "{marker[1]}"')
            depth = 1
        elif depth:
            depth += ("1" in flags) - ("2" in flags)
        elif not marker:
            lines.append(line)
    return "\n".join(lines)


def whole_program(bench: Bench) -> None:
    """The peer is the host compiler, on the file with its CUDA rewritten away."""
    output, half = bench.folder / "out.o", bench.folder / "half.cpp"

    def host() -> float:
        command = ["g++", "-std=c++17", "-w", "-c"]
        return bench.usage(*command, half, "-o", output, runs=PEER_RUNS).milliseconds

    def rows() -> Rows:
        for kernel in bench.kernels:
            flags = ["-arch=sm_90", "-std=c++17", str(kernel)]
            own = bench.usage(HEDDLE, *flags, "-c", "-o", output, runs=PEER_RUNS).milliseconds
            run(HEDDLE, *flags, "-cuda", "-o", half)
            preprocessed = host()
            half.write_text(fold_system_headers(half.read_text()))
            source = host()
            yield [kernel.stem, own, source, preprocessed, own / source, own / preprocessed]

    columns = [
        "Kernel",
        "heddle -c ms",
        "g++ -c of the host half ms",
        "the same, preprocessed beforehand ms",
        "Heddle / g++",
        "Heddle / preprocessed",
    ]
    table("A whole program to an object (measured)", columns, rows())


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


def long_kernel(steps: int) -> str:
    step = """  a = a * {0} + in[(b + {0}) & 1023];
  if (a & 4) out[i + {0}] = b; else b ^= a >> 3;
  for (int k = 0; k < n; k++) b += in[k] * a;
"""
    head = """__global__ void run(const int *in, int *out, int n) {
  int i = threadIdx.x, a = i, b = n;
"""
    return head + "".join(step.format(i + 3) for i in range(steps)) + "  out[i] = a + b;\n}\n"


def scaling(bench: Bench) -> None:
    source, output = bench.folder / "generated.cu", bench.folder / "out.image"

    def own(text: str, target: str) -> Usage:
        source.write_text(text)
        mode = "-ptx" if target.startswith("sm_") else "-cubin"
        return bench.usage(HEDDLE, f"-arch={target}", mode, source, "-o", output, runs=3)

    def rows() -> Rows:
        for target in ["sm_90", "gfx942"]:
            for name, make, size in [
                ("kernels", many_kernels, 200),
                ("steps in a kernel", long_kernel, 100),
            ]:
                small, large = own(make(size), target), own(make(10 * size), target)
                yield [
                    f"{size} and {10 * size} {name}, {target}",
                    *small,
                    *large,
                    large[0] / small[0],
                    large[1] / small[1],
                ]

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
