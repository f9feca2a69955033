"""Files that a release wrote still work. Each folder is one release's, and is never made again."""

import pytest
from support import BUILD, HEDDLE, files, run

TARGETS = ["sm_90", "gfx942", "gemmini"]


def check(program, target, *arguments):
    settings = {"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": target}
    assert run(program, *arguments, env=settings).stdout == "21\n"


@files("stored", "*/program*.o")
def test_objects_link_and_run(path, tmp_path):
    run(HEDDLE, path, "-lcuda", "-o", tmp_path / "program")
    for target in TARGETS:
        check(tmp_path / "program", target)


@pytest.mark.parametrize("target", TARGETS[:2])
@files("stored", "*/program.ir")
def test_modules_load(path, target, tmp_path):
    program, image = tmp_path / "program", tmp_path / "image"
    run(HEDDLE, path.with_suffix(".o"), "-lcuda", "-o", program)
    run(HEDDLE, f"-arch={target}", "-ptx" if target == "sm_90" else "-cubin", path, "-o", image)
    check(program, target, image)
    check(program, target, path.with_suffix(".fatbin"))


@files("stored", "*/embed.o")
def test_an_old_client_of_the_library_runs(path, tmp_path):
    run("cc", path, f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lheddle", "-o", tmp_path / "embed")
    said = run(tmp_path / "embed", "gfx942").stdout
    assert "_Z7squaresIfEviPT_" in said and "parameter 1: 8 bytes at 8" in said
