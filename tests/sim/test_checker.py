"""The checker finds each planted fault at its line, on every simulator and with no special flag."""

import re

import pytest
from support import HEDDLE, TESTS, oracle, run

SOURCE = TESTS / "sim" / "planted.cu"
TARGETS = ["sm_90", "gfx942", "gfx1201"]
PLANTED = [
    (number, *mark.groups())
    for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
    if (mark := re.search(r"// (\d+|any): (.*)", text))
]
ERRORS = {
    "out-of-bounds": "cudaErrorIllegalAddress",
    "write": "cudaErrorIllegalAddress",
    "use": "cudaErrorIllegalAddress",
    "misaligned": "cudaErrorMisalignedAddress",
    "deadlock": "cudaErrorLaunchTimeout",
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("planted") / "program"
    run(HEDDLE, f"-arch={','.join(TARGETS)},gemmini,tpu", SOURCE, "-o", path)
    return path


def plant(program, line, target, checked=1):
    env = {"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": target, "HEDDLE_CHECK": checked}
    return run(program, line, env=env, timeout=60)


@pytest.mark.parametrize("target", [*TARGETS, "gemmini"])
@pytest.mark.parametrize(("line", "thread", "report"), PLANTED)
def test_planted_fault(program, line, thread, report, target):
    done = plant(program, line, target)
    assert done.stderr.startswith(f"{SOURCE}:{line}: error: {report}")
    who = r"\d+" if thread == "any" else thread
    assert re.search(rf"\n  in kernel \w+, block \(0,1,0\), thread \({who},0,0\)", done.stderr)
    assert done.stdout == ERRORS.get(report.split()[0], "cudaErrorLaunchFailure") + "\n"


@pytest.mark.parametrize("target", TARGETS)
def test_a_sound_run_is_silent(program, target):
    done = plant(program, 0, target)
    assert (done.stdout, done.stderr) == ("cudaSuccess\n", "")


@pytest.mark.parametrize("target", [*TARGETS, "gemmini", "tpu"])
def test_a_wild_access_is_an_error_without_the_checker(program, target):
    [line] = [number for number, _, report in PLANTED if report.endswith("at 0x")]
    done = plant(program, line, target, checked=0)
    assert done.stdout == "cudaErrorIllegalAddress\n"
    assert done.stderr.startswith(f"{SOURCE}:{line}: error: out-of-bounds write")


OVERRUN = """#include <cstdio>
#include <initializer_list>
__global__ void twice(float *out, const float *in) {
  int i = blockIdx.x * 256 + threadIdx.x;
  out[i] = 2 * in[i];
}
int main() {
  float *small, *large;
  cudaMalloc(&small, 4 << 10), cudaMalloc(&large, 4 << 20);
  for (int blocks : {4, 4096}) {
    twice<<<blocks, 256>>>(small, large);
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  }
}
"""


def test_a_raised_kernel_cannot_overrun_its_buffer(tmp_path):
    source, program = tmp_path / "overrun.cu", tmp_path / "overrun"
    source.write_text(OVERRUN)
    run(HEDDLE, "-arch=gemmini,tpu", source, "-o", program)
    for target in ["gemmini", "tpu"]:
        stats = tmp_path / target
        env = {"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": target, "HEDDLE_STATS": stats}
        assert run(program, env=env).stdout.split() == ["cudaSuccess", "cudaErrorIllegalAddress"]
        assert '"raised": ["map"]' in stats.read_text().splitlines()[0]


def test_faults_in_the_ptx_of_nvcc(tmp_path):
    image, program = tmp_path / "image.ptx", tmp_path / "program"
    run(oracle("nvcc"), "-arch=sm_90", SOURCE, "-lineinfo", "-ptx", "-o", image)
    run(HEDDLE, "-arch=sm_90", SOURCE, f"--device-image={image}", "-o", program)
    for line, _, report in PLANTED:
        stderr = plant(program, line, "sm_90").stderr
        assert f": error: {report}" in stderr
        in_a_header = stderr.endswith(f"called from {SOURCE}:{line}\n")
        assert in_a_header or stderr.startswith(f"{SOURCE}:{line}: ")
