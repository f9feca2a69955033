"""Symbol names, instantiation for the host, refusals, and the cost of abstraction."""

import json
import re

import pytest
from support import HEDDLE, TESTS, files, oracle, run

CASES = TESTS / "lower/cases"
SIMULATED = {"HEDDLE_DEVICE": "sim"}


def test_names_are_those_of_gxx(tmp_path):
    source = CASES / "mangling.cu"
    run(
        oracle("g++"),
        "-std=c++17",
        "-D__global__=",
        "-D__device__=",
        "-xc++",
        "-c",
        source,
        "-o",
        tmp_path / "host.o",
    )
    wanted = set(run(oracle("nm"), "--defined-only", "-j", tmp_path / "host.o").stdout.split())
    # A class without virtual bases needs only one constructor.
    wanted = {name for name in wanted if "C2E" not in name}
    text = run(HEDDLE, "-rdc=true", "--emit=ir", "--device-opt=0", source, "-o", "-").stdout
    assert len(wanted) > 30
    assert wanted - set(re.findall(r"@(\w+)", text)) == set()


def test_each_form_of_template_argument(tmp_path):
    run(HEDDLE, CASES / "launches.cu", "-o", tmp_path / "launches")
    assert run(tmp_path / "launches", env=SIMULATED).stdout == "PASS\n"


def test_abstraction_is_free(tmp_path):
    run(HEDDLE, CASES / "abstraction.cu", "-o", tmp_path / "twins")
    stats = tmp_path / "stats.json"
    assert run(tmp_path / "twins", env=SIMULATED | {"HEDDLE_STATS": stats}).stdout == "PASS\n"
    launches = [json.loads(line) for line in stats.read_text().splitlines()]
    assert len(launches) == 8
    for abstract, plain in zip(launches[::2], launches[1::2], strict=True):
        assert abstract["instructions"] <= plain["instructions"], abstract["kernel"]


@pytest.mark.parametrize("level", [0, 3])
def test_what_only_devices_have(level, tmp_path):
    run(HEDDLE, f"--device-opt={level}", CASES / "device_only.cu", "-o", tmp_path / "program")
    assert run(tmp_path / "program", env=SIMULATED).stdout == "PASS\n"


@files("lower/cases", "refused*.cu")
def test_refusals(path, tmp_path):
    report = run(HEDDLE, "-std=c++20", "-ptx", path, "-o", tmp_path / "out.ptx", status=1).stderr
    errors = {int(line): text for line, text in re.findall(r"\.cu:(\d+):\d+: error: (.*)", report)}
    lines = enumerate(path.read_text().splitlines(), 1)
    wanted = {number: line.split("// error: ")[1] for number, line in lines if "// error: " in line}
    assert errors.keys() == wanted.keys()
    for number, words in wanted.items():
        assert words in errors[number]
