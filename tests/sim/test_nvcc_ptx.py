"""The PTX simulator and its checker on nvcc's PTX, which ties them to something from outside."""

import re

import pytest
from support import HEDDLE, TESTS, oracle, run

PROGRAMS = [
    "programs/asm/carry_chains.cu",
    "programs/asm/mma_pipeline.cu",
    "programs/cxx/virtual_calls.cu",
    "programs/math/libm_float.cu",
    "programs/simt/atomics.cu",
    "programs/simt/device_printf.cu",
    "programs/simt/warp_divergence.cu",
    "programs/simt/wmma.cu",
]


def build_around_nvcc_ptx(source, folder):
    image, program = folder / "image.ptx", folder / "program"
    flags = ["-arch=sm_90", "-std=c++17", source]
    run(oracle("nvcc"), *flags, "-lineinfo", "-ptx", "-o", image)
    run(HEDDLE, *flags, f"--device-image={image}", "-o", program)
    return program


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_passes_and_the_checker_is_silent(name, tmp_path):
    program = build_around_nvcc_ptx(TESTS / name, tmp_path)
    for checked in (0, 1):
        done = run(program, env={"HEDDLE_DEVICE": "sim", "HEDDLE_CHECK": checked})
        assert done.stdout.endswith("PASS\n")
        assert done.stderr == ""


def test_the_checker_reports_source_lines(tmp_path):
    source = TESTS / "sim" / "planted.cu"
    program = build_around_nvcc_ptx(source, tmp_path)
    lines = enumerate(source.read_text().splitlines(), 1)
    planted = [
        (n, *mark.groups()) for n, text in lines if (mark := re.search(r"// (\d): (.*)", text))
    ]
    assert len(planted) == 6
    for line, kind, report in planted:
        done = run(program, kind, env={"HEDDLE_DEVICE": "sim", "HEDDLE_CHECK": 1})
        assert f": error: {report}" in done.stderr
        in_a_header = done.stderr.endswith(f"called from {source}:{line}\n")
        assert in_a_header or done.stderr.startswith(f"{source}:{line}: ")
        assert done.stdout.startswith("cudaError")
