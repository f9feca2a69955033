"""What the generated code executes and occupies, beside the vendors' code on the same simulator."""

import pathlib
import re
from collections.abc import Iterator
from typing import Any

from .common import DEVICE_ONLY, HEDDLE, Bench, clang_command, clang_compiles, peer, run, table

Rows = Iterator[list[Any]]


def largest(pattern: str, text: str) -> int:
    return max(map(int, re.findall(pattern, text)), default=0)


def ptx(bench: Bench) -> None:
    nvcc, ptxas = peer("nvcc"), peer("ptxas")
    image = bench.folder / "out.ptx"

    def measure(compiler: pathlib.Path, kernel: pathlib.Path) -> tuple[int, int, int]:
        run(compiler, "-arch=sm_90", "-ptx", *DEVICE_ONLY, kernel, "-o", image)
        report = run(ptxas, "-arch=sm_90", "-v", image, "-o", bench.folder / "out.cubin").stderr
        executed = bench.totals(kernel, "sm_90", f"--device-image={image}")["instructions"]
        return (
            executed,
            largest(r"Used (\d+) registers", report),
            largest(r"(\d+) bytes spill stores", report),
        )

    def rows() -> Rows:
        for kernel in bench.kernels:
            own, theirs = measure(HEDDLE, kernel), measure(nvcc, kernel)
            yield [
                kernel.stem,
                own[0],
                theirs[0],
                own[0] / theirs[0],
                own[1],
                theirs[1],
                own[1] / theirs[1],
                own[2],
                theirs[2],
            ]

    columns = [
        "Kernel",
        "Instructions",
        "nvcc's",
        "ratio",
        "Registers",
        "nvcc's",
        "ratio",
        "Spilled bytes",
        "nvcc's",
    ]
    table("PTX instructions executed, and registers after ptxas (counted)", columns, rows())


def waves(target: str, image: pathlib.Path) -> int:
    """How many waves a SIMD holds, as far as vector registers decide it."""
    registers = largest(
        r"\.vgpr_count:\s*(\d+)", run(peer("llvm-readelf-22"), "--notes", image).stdout
    )
    most, available, granule = (8, 512, 8) if target.startswith("gfx9") else (16, 1536, 24)
    return min(most, available // granule // max(1, -(-registers // granule)))


def amd(bench: Bench) -> None:
    image = bench.folder / "out.co"

    def measure(kernel: pathlib.Path, target: str) -> tuple[int, int, int]:
        totals = bench.totals(kernel, target, f"--device-image={image}")
        return totals["instructions"], totals["cycles"], waves(target, image)

    def rows(target: str) -> Rows:
        for kernel in filter(clang_compiles, bench.kernels):
            run(HEDDLE, f"-arch={target}", "-cubin", *DEVICE_ONLY, kernel, "-o", image)
            own = measure(kernel, target)
            run(*clang_command(target, kernel, image))
            theirs = measure(kernel, target)
            name = kernel.stem + (" (shuffles)" if "__shfl" in kernel.read_text() else "")
            yield [
                name,
                own[0],
                theirs[0],
                own[0] / theirs[0],
                own[1],
                theirs[1],
                own[1] / theirs[1],
                own[2],
                theirs[2],
            ]

    columns = [
        "Kernel",
        "Instructions",
        "clang's",
        "ratio",
        "Cycles",
        "clang's",
        "ratio",
        "Waves",
        "clang's",
    ]
    for target in ["gfx942", "gfx1201"]:
        table(
            f"{target}: instructions executed (counted) and cycles (modelled)",
            columns,
            rows(target),
        )
