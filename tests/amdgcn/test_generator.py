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


def tangle(seed, meetings):
    """A function of random gotos, on conditions that the lanes share and that they do not.

    With `meetings`, its threads also meet at random places, and read what others left there.
    """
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
    lines = [f"BOTH void tangle{seed}(unsigned u, unsigned id, unsigned *out, Post post) {{"]
    meeting = ["barrier", "warp", "ballot", "count_votes"][seed % 4]
    leave = "post.write(v ^ w);" if meetings and meeting in ("barrier", "warp") else ""
    lines.append("unsigned v = id * 7 + u, w = u >> 8, fuel = 30;")
    lines.append("bool flag = id & 1, shared = u & 1;")
    for block in range(count):
        lines.append(f"L{block}: " + "; ".join(choose.sample(steps, 2)) + ";")
        if choose.random() < 0.4:
            lines.append(f"out[1] = out[1] * 3 + w + {block};")
        if meetings and choose.random() < 0.3:
            lines.append(f"v += post.{meeting}(v + w);")
        for condition in choose.sample(conditions, choose.randint(0, 2)) + ["1"] * (block % 3 == 2):
            to = target(block)
            if to <= block:
                lines.append(f"if (({condition}) && fuel) {{ fuel--; goto L{to}; }}")
            elif choose.random() < 0.1:
                lines.append(f"if ({condition}) {{ out[0] = u + flag; {leave} return; }}")
            else:
                lines.append(f"if ({condition}) goto L{to};")
    lines.append(f"L{count}: out[0] = u ^ v ^ w * 9 ^ flag ^ shared << 1 ^ fuel << 9; {leave} }}")
    lines.append(f"KERNEL({seed})")
    return "\n".join(lines)


def tangles(seeds, meetings):
    functions = "\n".join(tangle(seed, meetings) for seed in seeds)
    calls = " ".join(f"TRY({seed})" for seed in seeds)
    header = TESTS / "amdgcn/tangles.h"
    return f'#include "{header}"\n{functions}\nint main() {{ {calls} return pass(); }}\n'


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("meetings", [False, True], ids=["alone", "meeting"])
def test_any_control_flow(level, meetings, tmp_path):
    source = tmp_path / "tangles.cu"
    source.write_text(tangles(range(24 if meetings else 80), meetings))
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            """struct Lock { int held; __device__ virtual void take() {
              while (atomicCAS(&held, 0, 1)) {} } };
            __global__ void k(Lock *lock, Lock *spare) { lock->take(); new (spare) Lock; }""",
            "could wait for this lock forever",
        ),
        (
            """__device__ int f(int v) { return v ? f(__shfl_xor_sync(~0u, v / 2, 1)) * 3 ^ v : 1; }
            __global__ void k(volatile int *o) { while (o[threadIdx.x]) {} o[99] = f(o[1]); }""",
            "may come to this call at different times",
        ),
    ],
    ids=["lock", "shuffle"],
)
def test_waits_that_calls_hide_are_located_errors(text, message, tmp_path):
    error = assembly("gfx942", "#include <new>\n" + text, tmp_path, status=1)
    assert re.match(r".*kernel\.cu:3:\d+: error: ", error)
    assert message in error


def test_a_split_barrier_that_a_call_hides_fails_the_launch(tmp_path):
    source, program = tmp_path / "split.cu", tmp_path / "split"
    source.write_text("""__device__ int down(int n) {
      if (!n) return 1;
      __syncthreads();
      return down(n - 1) * 3 ^ n; }
    __global__ void k(int *o) { o[threadIdx.x] = down(threadIdx.x % 2); }
    int main() {
      int *o;
      cudaMalloc(&o, 128);
      k<<<1, 2>>>(o);
      return cudaDeviceSynchronize() != cudaErrorAssert; }""")
    run(HEDDLE, "-arch=gfx942,gfx1201", source, "-o", program)
    for chip in ("gfx942", "gfx1201"):
        done = run(program, env={"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": chip})
        assert re.search(r"split.cu:3: .*must come together to a barrier", done.stderr)


@pytest.mark.parametrize(
    "body",
    [
        "if (t >= n) return; o[t] = 1; __syncthreads(); o[t + n] = o[0];",
        "if (t >= n) { o[t] = 1; return; } __syncthreads(); o[t] = o[n];",
        "for (; n > 1; n /= 2) { if (t >= n) return; o[t] += o[t + n]; __syncthreads(); } *o = 1;",
        "for (int i = 0; i < n; i++) { assert(o[t]); __syncthreads(); o[t] += o[i]; }",
        "if (t / 32 < n) o[t] = __shfl_xor_sync(~0u, t, 1); o[n] = __shfl_xor_sync(~0u, o[t], 1);",
        "if (t < 32) { o[t] = 1; __syncwarp(); } o[t + n] = o[0];",
        "while (atomicCAS(o + t % n, 0, t)) t++; atomicAdd(o + n, 1);",
        "while (atomicCAS(o, 0, 1)) {} o[1]++; __threadfence(); *o = 0; __syncthreads();",
    ],
)
def test_common_code_takes_no_turns(body, tmp_path):
    text = f"#include <cassert>\n__global__ void k(int *o, int n) {{ int t = threadIdx.x; {body} }}"
    # Turns find a thread's site in the low 24 bits of its state.
    assert not re.search(r"0xffffff\b", assembly("gfx942", text, tmp_path))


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


@pytest.mark.parametrize(
    ("body", "absent"),
    [
        ("int a[8] = {}; for (int i = 0; i < n; i++) a[o[i] & 7] += i; *o = a[n & 7];", "scratch"),
        ("auto *s = (short *)o + threadIdx.x; o[n] = s[0] * s[1] + s[2] * s[3];", "load_sshort"),
        ("o[n] = __float_as_int(1 + __expf(__int_as_float(o[threadIdx.x])));", "v_cndmask"),
        ("o[n] = __float_as_int(((long long *)o)[threadIdx.x]);", "_f64"),
    ],
)
def test_slow_instructions_are_avoided(body, absent, tmp_path):
    text = f"__global__ void k(int *o, int n) {{ {body} }}"
    lines = assembly("gfx942", text, tmp_path).splitlines()
    assert not [line for line in lines if absent in line and not line.strip().startswith(".")]
