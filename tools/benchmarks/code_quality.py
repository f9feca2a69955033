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


def innermost_loops(listing: str) -> tuple[int, list[int]]:
    """The instructions in nvdisasm's listing, and in each of its innermost loops."""
    count, labels, loops = 0, {}, []
    for line in listing.splitlines():
        if line.startswith(".L_"):
            labels[line.rstrip(":")] = count
        elif re.match(r"\s+/\*[0-9a-f]+\*/", line) and " NOP" not in line:
            count += 1
            target = re.search(r"BRA.*`\((\S+)\)", line)
            start = labels.get(target[1], count) if target else count
            if start < count - 1:  # a branch to itself ends every kernel
                loops.append((start, count))
    inner = [a for a in loops if not any(a != b and a[0] <= b[0] and b[1] <= a[1] for b in loops)]
    return count, sorted((end - start for start, end in inner), reverse=True)


def sass(bench: Bench) -> None:
    """Loops are listed and not compared, since the compilers may unroll them differently."""
    nvcc, nvdisasm, image = peer("nvcc"), peer("nvdisasm"), bench.folder / "out.cubin"

    def measure(compiler: pathlib.Path, kernel: pathlib.Path) -> tuple[int, list[int]]:
        run(compiler, "-arch=sm_90", "-cubin", *DEVICE_ONLY, kernel, "-o", image)
        return innermost_loops(run(nvdisasm, "-c", image).stdout)

    def rows() -> Rows:
        for kernel in bench.kernels:
            own, theirs = measure(HEDDLE, kernel), measure(nvcc, kernel)
            yield [kernel.stem, own[0], theirs[0], own[0] / theirs[0], own[1][:4], theirs[1][:4]]

    columns = ["Kernel", "Instructions", "nvcc's", "ratio", "Longest inner loops", "nvcc's"]
    table("SASS instructions for sm_90, as written (counted)", columns, rows())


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
