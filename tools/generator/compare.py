"""Runs kernels under the host's C++ compiler and under Heddle, and compares their digests.

Only kernels are compiled each time: two runners, built once, load and launch them.
"""

import hashlib
import os
import pathlib
import shlex
import subprocess
from dataclasses import dataclass
from typing import NamedTuple

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path(os.environ.get("HEDDLE_BUILD", HERE.parent.parent / "build")).resolve()
CXX = shlex.split(os.environ.get("CXX", "g++"))
COMMON = [f"-I{HERE}", "-std=c++17", "-w"]
HOST_FLAGS = ["-ffp-contract=off", "-fno-strict-aliasing", "-Wno-narrowing", "-fno-exceptions"]
HOST_FLAGS.append("-frounding-math")  # without which g++ 12 makes -0 of 0.0f - float(0u)
SECONDS = 120

Kernels = dict[str, str]  # the source of each, by name
Digests = dict[str, str]


class Family(NamedTuple):
    """What the kernels from one generator have in common."""

    header: str
    blocks: int
    threads: int

    def source(self, kernels: Kernels) -> str:
        return "\n".join([f'#include "{self.header}"', *kernels.values()])


class Setting(NamedTuple):
    target: str
    flags: tuple[str, ...]
    checked: bool  # by HEDDLE_CHECK, which alone sees a stale scalar load

    def __str__(self) -> str:
        return " ".join([f"HEDDLE_CHECK={self.checked:d}", f"-arch={self.target}", *self.flags])


class Fault(NamedTuple):
    kernel: str | None  # unknown if compiling failed
    message: str


def run(*command: str | pathlib.Path, **environment: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS,
            env=os.environ | environment,
        )
    except subprocess.TimeoutExpired as expired:
        partial = (expired.stdout or b"").decode()
        return subprocess.CompletedProcess(command, 1, partial, f"no answer in {SECONDS} s")


def fingerprint(*paths: pathlib.Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def digests_of(output: str) -> Digests:
    return dict(line.split(" ", 1) for line in output.splitlines() if " " in line)


@dataclass
class Bench:
    """The compiler under test, and the runners."""

    heddle: pathlib.Path
    host_runner: pathlib.Path
    device_runner: pathlib.Path

    @staticmethod
    def prepare(heddle: pathlib.Path, targets: list[str], folder: pathlib.Path) -> "Bench":
        bench = Bench(heddle, folder / "host_runner", folder / "device_runner")
        host = [*CXX, *COMMON, *HOST_FLAGS, "-O1", "-rdynamic", HERE / "host_runner.cpp", "-ldl"]
        device = [heddle, *COMMON, "-O1", f"-arch={','.join(targets)}", HERE / "device_runner.cu"]
        subprocess.run([*map(str, host), "-o", bench.host_runner], check=True)
        subprocess.run([*map(str, device), "-o", bench.device_runner], check=True)
        return bench

    def reference(self, family: Family, kernels: Kernels, folder: pathlib.Path) -> Digests:
        """Leaves out the kernels that the host compiler refuses, or that do not finish."""
        source, library = folder / "host.cpp", folder / "host.so"
        source.write_text(family.source(kernels))
        flags = [*COMMON, *HOST_FLAGS, "-shared", "-fPIC", "-nostdlib", "-pipe"]
        if not run(*CXX, *flags, source, "-o", library).returncode:
            shape = map(str, (family.blocks, family.threads))
            return digests_of(run(self.host_runner, library, *shape, *kernels).stdout)
        items, half = list(kernels.items()), len(kernels) // 2
        if not half:
            return {}
        first = self.reference(family, dict(items[:half]), folder)
        return first | self.reference(family, dict(items[half:]), folder)

    def fault(
        self,
        family: Family,
        kernels: Kernels,
        wanted: Digests,
        setting: Setting,
        folder: pathlib.Path,
    ) -> Fault | None:
        source, image = folder / "device.cu", folder / "image"
        source.write_text(family.source(kernels))
        output = "-ptx" if setting.target.startswith("sm_") else "-cubin"
        flags = [*COMMON, f"-arch={setting.target}", *setting.flags]
        done = run(self.heddle, *flags, output, source, "-o", image)
        if done.returncode:
            return Fault(None, done.stderr or f"the compiler's status was {done.returncode}")
        done = run(
            self.device_runner,
            image,
            *map(str, (family.blocks, family.threads)),
            *kernels,
            HEDDLE_DEVICE="sim",
            HEDDLE_TARGET=setting.target,
            HEDDLE_SIM_THREADS="1",
            HEDDLE_CHECK=f"{setting.checked:d}",
        )
        got = digests_of(done.stdout)
        for name in kernels:
            if got.get(name) != wanted[name]:
                failure = done.stderr or f"the runner's status was {done.returncode}"
                return Fault(name, "wrong result" if name in got else failure)
        return None
