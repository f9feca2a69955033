"""The AMDGCN code generator: programs on the simulator, what it selects, and what it refuses."""

import random
import re

import pytest
from amd_support import CHIPS, each_chip
from support import BUILD, HEDDLE, TESTS, files, run

LEVELS = {"optimised": [], "unoptimised": ["--device-opt=0"]}


def run_on(chips, source, folder, *flags):
    program = folder / "program"
    run(HEDDLE, f"-arch={','.join(chips)}", "--verify", *flags, source, "-o", program)
    for chip in chips:
        done = run(program, env={"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": chip}, timeout=60)
        assert done.stdout == "PASS\n", chip


@files("amdgcn/cases", "*.cu")
def test_case(path, tmp_path):
    run_on(CHIPS, path, tmp_path)
    run_on(["gfx90a", "gfx1201"], path, tmp_path, "--device-opt=0")


def tangle(seed):
    """A function of random gotos, on conditions that the lanes share and that they do not."""
    choose = random.Random(seed)
    count = choose.randint(3, 14)
    forward_only = choose.choice([0.5, 0.9])

    def target(block):
        ahead = choose.random() < forward_only
        return choose.randint(block + 1 if ahead else 0, count)

    steps = ["u = u * 5 + 1", "v = v * 3 + u", "w ^= u >> 3", "v += flag", "flag = v >> 4 & 1"]
    steps += ["shared = u >> 5 & 1", "flag = shared", "{ unsigned t = u; u = w; w = t; }"]
    conditions = ["u >> 2 & 1", "w >> 1 & 1", "shared", "v >> 2 & 1", "flag", "id / 32 == u % 3"]
    conditions = conditions[: choose.choice([4, 6])]
    lines = [f"BOTH void tangle{seed}(unsigned u, unsigned id, unsigned *out) {{"]
    lines.append("unsigned v = id * 7 + u, w = u >> 8, fuel = 30;")
    lines.append("bool flag = id & 1, shared = u & 1;")
    for block in range(count):
        lines.append(f"L{block}: " + "; ".join(choose.sample(steps, 2)) + ";")
        if choose.random() < 0.4:
            lines.append(f"out[1] = out[1] * 3 + w + {block};")
        for condition in choose.sample(conditions, choose.randint(0, 2)) + ["1"] * (block % 3 == 2):
            to = target(block)
            if to <= block:
                lines.append(f"if (({condition}) && fuel) {{ fuel--; goto L{to}; }}")
            elif choose.random() < 0.1:
                lines.append(f"if ({condition}) {{ out[0] = u + flag; return; }}")
            else:
                lines.append(f"if ({condition}) goto L{to};")
    lines.append(f"L{count}: out[0] = u ^ v ^ w * 9 ^ flag ^ shared << 1 ^ fuel << 9; }}")
    lines.append(f"KERNEL({seed})")
    return "\n".join(lines)


TANGLES = """
#include "%s"
#define KERNEL(n) __global__ void kernel##n(unsigned u, unsigned *out) { \\
  tangle##n(u + blockIdx.x * 977, threadIdx.x, out + 2 * (blockIdx.x * 96 + threadIdx.x)); }
#define BOTH __host__ __device__ __forceinline__
#define TRY(n) check(n, kernel##n, tangle##n);
%s
template <class Kernel, class Tangle> void check(int n, Kernel kernel, Tangle tangle) {
  Buffer<unsigned> out(2 * 96 * 8);
  kernel<<<8, 96>>>(n * 2654435761u, out.dev);
  out.download();
  for (int i = 0; i < 96 * 8; i++) {
    unsigned want[2] = {kPoison, kPoison};
    tangle(n * 2654435761u + i / 96 * 977, i %% 96, want);
    CHECK_EQ(n, out[2 * i], want[0]);
    CHECK_EQ(n, out[2 * i + 1], want[1]);
  }
}
int main() { %s return pass(); }
"""


def tangles(seeds):
    calls = " ".join(f"TRY({seed})" for seed in seeds)
    return TANGLES % (TESTS / "programs/check.h", "\n".join(map(tangle, seeds)), calls)


@pytest.mark.parametrize("level", LEVELS)
def test_any_control_flow(level, tmp_path):
    source = tmp_path / "tangles.cu"
    source.write_text(tangles(range(80)))
    run_on(["gfx942", "gfx1201"], source, tmp_path, *LEVELS[level])


def assembly(chip, text, tmp_path, status=0):
    source = tmp_path / "kernel.cu"
    source.write_text(text)
    done = run(HEDDLE, f"-arch={chip}", "--emit=asm", source, "-o", "-", status=status)
    return done.stderr if status else done.stdout


@each_chip
def test_reductions_stay_out_of_shared_memory(chip, tmp_path):
    text = "#define KERNEL_ONLY\n" + (TESTS / "kernels/reduce.cu").read_text()
    code = assembly(chip, text, tmp_path)
    assert "_dpp" in code
    assert "ds_bpermute" not in code


@each_chip
def test_uniform_work_is_scalar(chip, tmp_path):
    text = """__global__ void k(const int *in, int n, int *out) {
      int sum = 0;
      for (int i = 0; i < n; i++) sum = sum * 3 + in[i];
      out[threadIdx.x] = sum; }"""
    code = assembly(chip, text, tmp_path)
    assert "s_cbranch_scc" in code
    assert not re.search("exec|global_load", code)


@each_chip
def test_a_wave_adds_once_to_one_address(chip, tmp_path):
    code = assembly(chip, "__global__ void k(int *n) { atomicAdd(n, 3); }", tmp_path)
    assert "s_bcnt1" in code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "__global__ void k(int *o) { __shared__ int a[20000]; a[*o] = 1; *o = a[o[1]]; }",
            "uses 80000 bytes of shared memory, and gfx942 allows 65536",
        ),
        (
            "__global__ void k(int *o) { int a[100000]; a[*o] = 1; *o = a[o[1]]; }",
            "uses 400000 bytes of local memory, and gfx942 allows",
        ),
        (
            "struct B { char b[40000]; }; __global__ void k(B b, char *o) { *o = b.b[*o]; }",
            "40008 bytes",
        ),
    ],
    ids=["shared", "local", "arguments"],
)
def test_limits_are_located_errors(text, message, tmp_path):
    error = assembly("gfx942", text, tmp_path, status=1)
    assert re.match(r".*kernel\.cu:1:\d+: error: ", error)
    assert message in error


def test_a_lock_with_no_common_release_is_refused(tmp_path):
    text = """__global__ void k(int *lock, int *o) {
      while (atomicCAS(lock, 0, 1)) {}
      if (o[threadIdx.x]) { atomicExch(lock, 0); asm volatile("exit;"); }
      atomicSub(lock, 1); }"""
    error = assembly("gfx942", text, tmp_path, status=1)
    assert "could wait for this lock forever" in error


def test_line_information(tmp_path):
    source = tmp_path / "lines.cu"
    source.write_text("__global__ void k(float *o) {\n\n  o[1] = o[threadIdx.x] * 3;\n}\n")
    code = run(HEDDLE, "-arch=gfx1100", "-lineinfo", "--emit=asm", source, "-o", "-").stdout
    assert re.findall(r"\.loc \d+ (\d+)", code.split("v_mul_f32")[0])[-1] == "3"


def test_the_allocation_checker_objects():
    assert run(BUILD / "tests/amdgcn/wrong-allocation").stdout.splitlines() == [
        "apart: accepted",
        "clobbered in the loop: refused",
        "shared by two arms: accepted",
        "a whole-wave value shared by two arms: refused",
    ]
