"""The device library: against NVIDIA's own, compiled by nvcc, and against MPFR."""

from support import GPU_TARGETS, HEDDLE, TESTS, files, oracle, run

EVERY_TARGET = f"-arch={','.join(GPU_TARGETS)}"


def output(program, target, *arguments):
    return run(program, *arguments, env={"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": target}).stdout


@files("library/cases", "*.cu")
def test_results_equal_those_of_nvidias_headers(path, tmp_path):
    ptx, theirs, ours = tmp_path / "nvcc.ptx", tmp_path / "theirs", tmp_path / "ours"
    run(oracle("nvcc"), "-arch=sm_90", "-ptx", "-w", path, "-o", ptx)
    run(HEDDLE, "-arch=sm_90", f"--device-image={ptx}", path, "-o", theirs)
    run(HEDDLE, EVERY_TARGET + ",sm_75", "--verify", path, "-o", ours)
    wanted = output(theirs, "sm_90").splitlines()
    for target in [*GPU_TARGETS, "sm_75"]:
        for thread, pair in enumerate(zip(output(ours, target).splitlines(), wanted, strict=True)):
            assert pair[0].split() == pair[1].split(), f"{target}, thread {thread}"


def test_math_is_within_the_programming_guides_bounds(tmp_path):
    program = tmp_path / "math_error"
    run(HEDDLE, EVERY_TARGET, TESTS / "library/math_error.cu", "-lmpfr", "-o", program)
    for target in GPU_TARGETS[:3]:
        assert output(program, target, 300).endswith("PASS\n")


def test_wide_tiles(tmp_path):
    run(HEDDLE, EVERY_TARGET, TESTS / "library/wide_tiles.cu", "-o", tmp_path / "tiles")
    for target in GPU_TARGETS:
        assert output(tmp_path / "tiles", target) == "PASS\n"
