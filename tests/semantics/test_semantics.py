"""C++ in device code: each case runs as the host compiler built it and as Heddle did."""

import functools
import re

import pytest
from support import HEDDLE, TESTS, run

FOLDER = TESTS / "semantics"
CASES = [
    (path.stem, name)
    for path in sorted((FOLDER / "cases").glob("*.cu"))
    for name in re.findall(r"^namespace (\w+) \{$", path.read_text(), re.M)
]


def standard_of(topic):
    return 20 if topic.endswith("20") else 17


def program(cases):
    """One translation unit that runs the cases and prints what each side saw."""
    lines = ['#include "harness.h"']
    for topic in dict.fromkeys(topic for topic, _ in cases):
        lines += [f"namespace {topic} {{", f'#include "cases/{topic}.cu"', "}"]
    calls = []
    for topic, name in cases:
        test, kernel = f"{topic}::{name}::test", f"{topic}_{name}"
        lines += [f"__global__ void {kernel}(Log *log, int one) {{ {test}(*log, one); }}"]
        calls += [f'compare("{topic}.{name}", {test}, {kernel});']
    return "\n".join([*lines, "int main() {", *calls, "}\n"])


@pytest.fixture(scope="module")
def outcome(request, tmp_path_factory):
    """Builds only the selected cases, so that -k narrows a failing compile down."""
    selected = dict.fromkeys(
        item.callspec.params["case"]
        for item in request.session.items
        if item.module is request.module
    )

    @functools.cache
    def build_and_run(standard, level):
        folder = tmp_path_factory.mktemp("semantics")
        source, executable = folder / "cases.cu", folder / "cases"
        source.write_text(program([case for case in selected if standard_of(case[0]) == standard]))
        flags = [f"-std=c++{standard}", f"--device-opt={level}", "-w", "-I", FOLDER]
        done = run(HEDDLE, "-arch=sm_90", *flags, source, "-o", executable, status=None)
        if done.returncode == 0:
            done = run(executable, env={"HEDDLE_DEVICE": "sim"}, status=None)
        rows = [line.split() for line in done.stdout.splitlines()]
        return {(row[0], row[1]): row[2:] for row in rows}, done.stderr

    return build_and_run


@pytest.mark.parametrize("case", CASES, ids=[".".join(case) for case in CASES])
def test_same_as_the_host_compiler(outcome, case):
    name = ".".join(case)
    for level in (0, 3):
        seen, errors = outcome(standard_of(case[0]), level)
        assert (name, "device") in seen, errors
        assert 0 < int(seen[name, "host"][0]) <= 96
        assert seen[name, "device"] == seen[name, "host"], f"with --device-opt={level}"
