"""Running, measuring and tabulating."""

import json
import os
import pathlib
import shlex
import shutil
import statistics
import subprocess
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = pathlib.Path(os.environ.get("HEDDLE_BUILD", ROOT / "build")).resolve()
HEDDLE = BUILD / "heddle"
DEVICE_ONLY = ["-std=c++17", "-DKERNEL_ONLY"]
Word = str | pathlib.Path


class Unmeasured(Exception):
    """A peer is missing, or a command failed."""


class Usage(NamedTuple):
    milliseconds: float
    megabytes: float


def kernels(names: Sequence[str]) -> list[pathlib.Path]:
    """The benchmark set, and after it the kernels in other styles."""
    found = sorted((ROOT / "tests/kernels").rglob("*.cu"), key=lambda p: (len(p.parts), p))
    return [path for path in found if not names or path.stem in names]


def peer(name: str) -> pathlib.Path:
    path = shutil.which(name)
    if not path:
        raise Unmeasured(f"{name} is missing")
    return pathlib.Path(path).resolve()


def run(*command: Word, **environment: str) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise Unmeasured(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done


def clang_command(target: str, kernel: pathlib.Path, output: pathlib.Path) -> list[str]:
    peer("clang-22")
    script = ROOT / "tools/peers/clang-amd"
    return shlex.split(run(script, target, kernel, "-o", output, PRINT="1").stdout)


def clang_compiles(kernel: pathlib.Path) -> bool:
    return "<mma.h>" not in kernel.read_text()


class Bench:
    def __init__(self, folder: pathlib.Path, chosen: list[pathlib.Path]) -> None:
        self.folder = folder
        self.kernels = chosen

    def program(self, name: str) -> pathlib.Path:
        """One of the small C programs beside this file."""
        path = self.folder / name
        if not path.exists():
            run("cc", "-O1", HERE / f"{name}.c", "-o", path, "-ldl")
        return path

    def usage(self, *command: Word, runs: int, **environment: str) -> Usage:
        """The least CPU time of several runs, which is the one least disturbed."""
        outputs = [run(self.program("resources"), *command, **environment) for _ in range(runs)]
        seconds, kibibytes = min(tuple(map(float, o.stdout.split()[-2:])) for o in outputs)
        return Usage(seconds * 1e3, kibibytes * 1024 / 1e6)

    def totals(self, kernel: pathlib.Path, target: str, *flags: Word) -> dict[str, int]:
        """Builds a program, runs it on the simulator, and sums its launches' statistics."""
        program, stats = self.folder / "program", self.folder / "stats.jsonl"
        stats.unlink(missing_ok=True)
        run(HEDDLE, f"-arch={target}", "-std=c++17", *flags, kernel, "-o", program)
        run(program, HEDDLE_DEVICE="sim", HEDDLE_STATS=str(stats))
        launches = [json.loads(line) for line in stats.read_text().splitlines()]
        return {key: sum(one.get(key, 0) for one in launches) for key in ("instructions", "cycles")}


def cell(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Prints rows as they come, and then the geometric mean of each column of floats."""

    def show(values: Sequence[Any]) -> None:
        print("| " + " | ".join(map(cell, values)) + " |", flush=True)

    print(f"\n### {title}\n")
    show(columns)
    show(["---"] * len(columns))
    seen = []
    for row in rows:
        show(row)
        seen.append(row)
    if len(seen) > 1 and columns[0] == "Kernel":
        values = list(zip(*seen, strict=True))[1:]
        means = [statistics.geometric_mean(v) if isinstance(v[0], float) else "" for v in values]
        show(["geometric mean", *means])
