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
