"""Every self-checking program passes on every kind of GPU target, optimised and not."""

import json
import os

import pytest
from support import GPU_TARGETS, HEDDLE, TESTS, oracle, run

PROGRAMS = sorted(p for folder in ["programs", "kernels"] for p in (TESTS / folder).rglob("*.cu"))


def flags_of(path):
    first = path.read_text().partition("\n")[0]
    return ["-std=c++17", *(first.split()[2:] if first.startswith("// flags:") else [])]


@pytest.mark.parametrize("level", ["1", "0"], ids=["optimised", "unoptimised"])
@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_program(path, level, tmp_path):
    program = tmp_path / "program"
    flags = [f"-arch={','.join(GPU_TARGETS)}", f"--device-opt={level}", "--verify", *flags_of(path)]
    run(HEDDLE, *flags, "--keep", f"--keep-dir={tmp_path}", path, "-o", program)
    for target in GPU_TARGETS:
        stats = tmp_path / f"{target}.jsonl"
        env = {"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": target, "HEDDLE_STATS": stats}
        done = run(program, env=env, status=None)
        assert done.stdout.endswith("PASS\n") and not done.returncode, (target, done)
        assert {json.loads(line)["target"] for line in stats.read_text().splitlines()} == {target}
    [ptx] = tmp_path.glob("*.ptx")
    run(oracle("ptxas"), "-O0", "-arch=sm_90", ptx, "-o", tmp_path / "program.cubin")


# Raising a benchmark kernel, or failing to, can take seconds.
SYSTOLIC_FOLDERS = ["basic", "kernels"] if os.environ.get("HEDDLE_SWEEP") else ["basic"]


@pytest.mark.parametrize(
    "path", [p for p in PROGRAMS if p.parent.name in SYSTOLIC_FOLDERS], ids=lambda path: path.stem
)
def test_program_on_systolic_targets(path, tmp_path):
    run(HEDDLE, "-arch=gemmini,tpu", path, "-o", tmp_path / "program")
    for target in ["gemmini", "tpu"]:
        env = {"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": target}
        assert run(tmp_path / "program", env=env).stdout.endswith("PASS\n")
