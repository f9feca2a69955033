"""The PTX simulator and its checker on nvcc's PTX, which ties them to something from outside."""

import pytest
from support import HEDDLE, TESTS, oracle, run

PROGRAMS = [
    "programs/asm/carry_chains.cu",
    "programs/asm/mma_pipeline.cu",
    "programs/asm/stored_matrices.cu",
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
