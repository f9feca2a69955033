"""Heddle's own code for the test programs, as LLVM's tools see it, and the instructions it uses."""

import os
import re

import pytest
from amd_support import CHIPS, check_assembly, each_chip
from support import HEDDLE, TESTS, oracle, run

KERNELS = sorted((TESTS / "kernels").glob("*.cu"))
SOURCES = KERNELS + sorted((TESTS / "programs").glob("*/*.cu"))
SWEEP = bool(os.environ.get("HEDDLE_SWEEP"))


def assembly(chip, source):
    return run(HEDDLE, f"-arch={chip}", "--emit=asm", source, "-o", "/dev/stdout").stdout


# Every seventh program on one chip, or with HEDDLE_SWEEP=1 all of them on all five.
@pytest.mark.parametrize(
    ("source", "chip"),
    [
        pytest.param(source, chip, id=f"{source.stem}-{chip}")
        for number, source in enumerate(SOURCES)
        for chip in (CHIPS if SWEEP else [CHIPS[number % len(CHIPS)]] * (number % 7 == 0))
    ],
)
def test_assembly_gives_the_same_object(source, chip, tmp_path):
    run(HEDDLE, f"-arch={chip}", "--emit=asm", source, "-o", tmp_path / "ours.s")
    run(HEDDLE, f"-arch={chip}", "-cubin", source, "-o", tmp_path / "ours.co")
    check_assembly(chip, (tmp_path / "ours.s").read_text(), tmp_path / "ours.co")


@each_chip
def test_matrices_and_shuffles_get_their_own_instructions(chip):
    products = re.findall(
        r"\tv_\w*(?:ma|mul|dot)\w*_f(?:16|32)", assembly(chip, TESTS / "kernels/hgemm_wmma.cu")
    )
    assert products
    assert all(name.startswith(("\tv_mfma", "\tv_wmma")) for name in products)
    assert "ds_bpermute" not in assembly(chip, TESTS / "kernels/reduce.cu")


@pytest.mark.parametrize(
    "source", KERNELS if SWEEP else [TESTS / "kernels/hgemm_wmma.cu"], ids=lambda path: path.stem
)
def test_nvccs_ptx_runs_on_gfx942(source, tmp_path):
    ptx, code_object, program = tmp_path / "a.ptx", tmp_path / "a.co", tmp_path / "a"
    run(oracle("nvcc"), "-arch=sm_90", "-ptx", "-DKERNEL_ONLY", source, "-o", ptx)
    run(HEDDLE, "-arch=gfx942", "-cubin", ptx, "-o", code_object)
    run(HEDDLE, "-arch=gfx942", f"--device-image={code_object}", source, "-o", program)
    assert run(program, env={"HEDDLE_DEVICE": "sim"}).stdout == "PASS\n"


def test_host_calls(tmp_path):
    source = TESTS / "amdgcn_isa/host_calls.cu"
    run(HEDDLE, "-arch=" + ",".join(CHIPS), source, "-o", tmp_path / "a")
    text = "abcdefghijklmnopqrstuvwxyz" * 10
    for chip in CHIPS:
        done = run(tmp_path / "a", env={"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": chip})
        assert done.stdout == f"t0 {text}\nt1 {text[130:]}\nt2 \n523776\ncudaErrorAssert\n"
        assert "thread: [0,66,0] Assertion `threadIdx.y != refused` failed" in done.stderr
