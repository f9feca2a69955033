"""Small functions give the same results on the device as under the host compiler."""

import functools
import re

import pytest
from support import HEDDLE, TESTS, run

CASES = [
    pytest.param(path, name, id=f"{path.stem}-{name}")
    for path in sorted((TESTS / "language/cases").glob("*.cu"))
    for name in re.findall(r"^TEST\((\w+)\)", path.read_text(), re.MULTILINE)
]


@pytest.fixture(scope="module", params=["optimised", "unoptimised"])
def verdicts(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("language")

    @functools.cache
    def of(path):
        flags = re.findall(r"^// flags: (.*)", path.read_text(), re.MULTILINE)
        if request.param == "unoptimised":
            flags.append("--device-opt=0")
        built = run(HEDDLE, "-w", *flags, path, "-o", folder / path.stem, status=None)
        if built.returncode:
            return built.stderr
        done = run(folder / path.stem, status=None, env={"HEDDLE_DEVICE": "sim"})
        return done.stdout + done.stderr

    return of


@pytest.mark.parametrize(("path", "name"), CASES)
def test_same_as_host(verdicts, path, name):
    assert f"{name} ok" in verdicts(path).splitlines()
