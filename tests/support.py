"""What every test file shares: where things are, running commands, and outside oracles."""

import os
import pathlib
import shutil
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parent.parent
TESTS = ROOT / "tests"
BUILD = pathlib.Path(os.environ.get("HEDDLE_BUILD", ROOT / "build")).resolve()
HEDDLE = BUILD / "heddle"
HEDDLE_OPT = BUILD / "heddle-opt"
SANITIZED = bool(os.environ.get("HEDDLE_SANITIZED"))  # by tools/check-sanitized
# One NVIDIA target stands for all.
GPU_TARGETS = ["sm_90", "gfx942", "gfx1201", "gfx90a", "gfx950", "gfx1100"]


def run(*command, status=0, env=None, timeout=300, **options):
    """Runs a command and requires the exit status, unless that is None."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        **options,
    )
    if status is not None:
        assert done.returncode == status, f"{done.args}\n{done.stdout}{done.stderr}"
    return done


def missing(what):
    """An oracle is absent: a visible skip for users, and a failure in CI."""
    if os.environ.get("HEDDLE_CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def oracle(program):
    """The path of an outside program that the test compares with."""
    return shutil.which(program) or missing(program)


def files(folder, pattern):
    """Makes a test run once for each matching file under tests/, given as `path`."""
    paths = sorted((TESTS / folder).glob(pattern))
    assert paths, f"no {pattern} in {folder}"
    return pytest.mark.parametrize("path", paths, ids=[path.stem for path in paths])
