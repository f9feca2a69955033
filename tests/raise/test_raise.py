"""Raising: whole programs on the systolic targets, their StableHLO under XLA, and the flags."""

import json
import os
import re
import shlex

import pytest
from support import HEDDLE, TESTS, files, missing, run

TARGETS = ["tpu", "gemmini"]
PROGRAMS = [*sorted((TESTS / "raise").glob("*.cu")), TESTS / "kernels/flash_attention.cu"]
SIMULATED = {"HEDDLE_DEVICE": "sim"}


def label(path):
    return re.search(r"// raises: (\w+)", path.read_text())[1]


def launches(stats):
    return [json.loads(line) for line in stats.read_text().splitlines()]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """All the programs in one executable, whose argument picks one."""
    folder = tmp_path_factory.mktemp("raise")
    lines = ["#include <mma.h>", f'#include "{TESTS}/kernels/harness.h"']
    for i, path in enumerate(PROGRAMS):
        lines += [f"#define k k{i}", f"#define main main{i}", f"namespace n{i} {{"]
        lines += [f'#include "{path}"', "}", "#undef k", "#undef main"]
    lines += [
        "int call(int (*f)(), char **) { return f(); }",
        "int call(int (*f)(int, char **), char **argv) { return f(1, argv); }",
        "int main(int, char **argv) { switch (atoi(argv[1])) {",
        *(f"case {i}: return call(n{i}::main{i}, argv);" for i in range(len(PROGRAMS))),
        "} return 2; }",
    ]
    (folder / "all.cu").write_text("\n".join(lines) + "\n")
    flags = ["-arch=" + ",".join(TARGETS), "--explain-raise"]
    run(HEDDLE, *flags, folder / "all.cu", "-o", folder / "all")
    return folder / "all"


def check_under_xla(stem):
    """Runs a dumped module on its inputs, and compares with the outputs that the program got."""
    try:
        import jax
        import numpy
        from jaxlib import xla_client
    except ImportError:
        missing("jaxlib")
    types = {"f16": "float16", "f32": "float32", "i8": "int8", "i32": "int32"}
    text = stem.with_suffix(".mlir").read_text()
    device = jax.devices("cpu")[0]
    client = device.client
    inputs = []
    for i, (shape, name) in enumerate(re.findall(r"%\d+: tensor<((?:\d+x)*)(\w+)> //", text)):
        data = numpy.fromfile(stem.with_suffix(f".input{i}"), types[name])
        inputs.append(data.reshape([int(size) for size in shape.split("x")[:-1]]))
    executable = client.compile_and_load(
        text, xla_client.DeviceList((device,)), xla_client.CompileOptions()
    )
    results = executable.execute([jax.device_put(data, device) for data in inputs])
    assert results
    for i, result in enumerate(map(numpy.asarray, results)):
        wanted = numpy.fromfile(stem.with_suffix(f".output{i}"), result.dtype)
        tolerance = 1e-5 * abs(wanted).max() if result.dtype.kind == "f" else 0
        numpy.testing.assert_allclose(result.ravel(), wanted, rtol=0, atol=tolerance)


def test_programs_pass_are_raised_and_agree_with_xla(programs, tmp_path):
    stems = []
    for target in TARGETS:
        for i, path in enumerate(PROGRAMS):
            folder = tmp_path / target / path.stem
            folder.mkdir(parents=True)
            settings = {"HEDDLE_STATS": folder / "stats", "HEDDLE_DUMP_RAISED": folder}
            run(programs, i, env=SIMULATED | settings | {"HEDDLE_TARGET": target})
            (launch,) = launches(folder / "stats")
            assert label(path) in [*launch["raised"], "any"], (target, path.name)
            if target == "tpu" and launch["raised"]:
                stems.append(folder / "0")
    for stem in stems:
        check_under_xla(stem)


def test_programs_pass_through_a_plugin(programs):
    """Needs a real plugin, so it runs only where HEDDLE_PJRT_PLUGIN names one."""
    if not os.environ.get("HEDDLE_PJRT_PLUGIN"):
        pytest.skip("HEDDLE_PJRT_PLUGIN is not set")
    for i, path in enumerate(PROGRAMS):
        done = run(programs, i, env={"HEDDLE_DEVICE": "gpu", "HEDDLE_TARGET": "tpu"})
        assert "not raised" not in done.stderr or label(path) == "any"


@files("raise/cases", "*.cu")
def test_launch_given_ahead_of_time(path):
    """A case starts with its flags, and ends with the output or the error, after `//> `."""
    text = path.read_text()
    flags = shlex.split(re.search(r"// flags: (.*)", text)[1])
    wanted = "".join(re.findall(r"^//> (.*\n)", text, re.M))
    fails = "error:" in wanted
    done = run(
        HEDDLE, "-arch=tpu", "--emit=tensor", *flags, path.name, cwd=path.parent, status=int(fails)
    )
    assert (done.stderr.splitlines(True)[0] if fails else done.stdout) == wanted


LAUNCHES = r"""
#include <cmath>
#include <cstdio>
__global__ void blur(const float *x, const float *w, float *y, int n, float gain) {
  float s = 0;
  int i = threadIdx.x;
  for (int t = 0; t < 3; t++)
    if (i + t - 1 >= 0 && i + t - 1 < n) s += x[i + t - 1] * w[t];
  y[i] = s * gain;
}
__global__ void gather(const float *x, float *y) { y[threadIdx.x] = x[int(x[threadIdx.x])]; }
int main() {
  float *m;
  cudaMallocManaged(&m, 64 * sizeof *m);
  for (int i = 0; i < 64; i++) m[i] = i % 8;
  auto show = [&](int i) { printf("%d %g\n", cudaDeviceSynchronize(), m[i]); };
  blur<<<1, 8>>>(m, m + 9, m + 32, 8, 1), show(32);
  blur<<<1, 8>>>(m + 1, m + 9, m + 32, 8, 2), show(32);
  m[9] = INFINITY;
  blur<<<1, 8>>>(m, m + 9, m + 32, 8, 1), show(32);
  gather<<<1, 8>>>(m, m + 48), show(50);
}
"""


def test_cache_fallback_and_strictness(tmp_path):
    (tmp_path / "a.cu").write_text(LAUNCHES)
    run(HEDDLE, "-arch=tpu", "--explain-raise", "a.cu", "-o", "a", cwd=tmp_path)
    done = run(tmp_path / "a", env=SIMULATED | {"HEDDLE_STATS": tmp_path / "stats"})
    assert done.stdout == "0 3\n0 16\n0 3\n0 2\n"
    raised = [launch["raised"] for launch in launches(tmp_path / "stats")]
    assert raised == [["conv", "map"], ["conv", "map"], [], []]
    first, second, third = done.stderr.splitlines()  # other buffers and floats reuse the program
    assert first.endswith("is raised to conv, map")
    assert second.endswith("exact only for finite numbers")
    assert re.fullmatch(r"a.cu:11:\d+: .* is not raised: an address depends on data", third)

    run(HEDDLE, "-arch=tpu", "--require-raise", "a.cu", "-o", "a", cwd=tmp_path)
    done = run(tmp_path / "a", env=SIMULATED)
    assert done.stdout.startswith("0 3\n0 16\n719 ") and "is not raised" in done.stderr


def test_other_programs_do_not_carry_the_raiser(tmp_path):
    (tmp_path / "a.cu").write_text("__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n")
    for target in ["sm_90", "tpu"]:
        run(HEDDLE, f"-arch={target}", "a.cu", "-o", "a", cwd=tmp_path)
        assert ("raise_kernel" in run("nm", tmp_path / "a").stdout) == (target == "tpu")
