"""The command line: spellings, outputs, refusals and tidiness."""

import os
import pathlib
import re
import signal
import subprocess
import time

import pytest
from support import HEDDLE, TESTS, missing, oracle, run

KERNEL = "__global__ void k(int *p) { *p = VALUE; }\n"
PROGRAM = KERNEL + (
    "int main(int count, char **words) {\n"
    "  int *p; cudaMallocManaged(&p, 4); k<<<1, 1>>>(p); cudaDeviceSynchronize();\n"
    '  printf("%d %s\\n", *p, words[count - 1]); return 3;\n'
    "}\n"
)


@pytest.fixture
def heddle(tmp_path, tmp_path_factory):
    """Runs the command in a folder that holds k.cu, and requires that it leaves no temporaries."""
    (tmp_path / "k.cu").write_text(KERNEL)
    scratch = tmp_path_factory.mktemp("scratch")

    def call(*words, env=None, **options):
        env = {"TMPDIR": scratch, "HEDDLE_DEVICE": "sim"} | (env or {})
        done = run(HEDDLE, *words, cwd=tmp_path, env=env, **options)
        assert not list(scratch.iterdir())
        return done

    return call


@pytest.mark.parametrize(
    "words",
    [
        "-DVALUE=77 -arch=sm_80",
        "-D VALUE=77 -arch sm_80",
        "--define-macro VALUE=77 --gpu-architecture compute_80 --gpu-code sm_80",
        "--define-macro=OTHER,VALUE=77 -gencode arch=compute_80,code=sm_80",
        "-DVALUE=max(7,77) --generate-code=arch=compute_80,code=[compute_80,sm_80]",
        '-DVALUE=1 -UVALUE -Xcompiler -Wall,-DVALUE=77 -gencode=arch=compute_80,code="sm_80,sm_86"',
        "-DVALUE=77 -arch=sm_80 -O3 -g -m64 -std=c++14 -lineinfo --threads 0 -t4 -Xptxas -dlcm=ca",
        "-DVALUE=77 -arch=sm_80 -forward-unknown-to-host-compiler -fPIC -Wall -march=native",
        "--options-file options.txt",
        "@options.txt",
    ],
)
def test_spellings(words, heddle, tmp_path):
    (tmp_path / "options.txt").write_bytes(b'\xef\xbb\xbf"-DVALUE=70 + 7"\r\n-arch=sm_80')
    ptx = heddle(*words.split(), "-ptx", "k.cu", "-o", "-").stdout
    assert ".target sm_80" in ptx and re.search(r"\b77\b", ptx)


@pytest.mark.parametrize(
    "words, message",
    [
        ("k.cu --use-fast-math", "did you mean '--use_fast_math'"),
        ("k.cu -fopenmp", "'-Xcompiler -fopenmp'"),
        ("k.cu -arch=sm_9000", "the targets are sm_75"),
        ("k.cu -ptx -arch=gfx942", "-cubin or --emit=asm"),
        ("k.cu -ptx -cubin", "second kind of output"),
        ("k.cu -ptx --fmad=maybe", "invalid value"),
        ("k.cu -ptx --print-after=nothing", "invalid value"),
        ("k.cu -c -o k.cu", "also an input"),
        ("k.cu -o", "needs a value"),
        ("absent.cu", "cannot read 'absent.cu'"),
        ("-c", "no input files"),
        ("k.cu -c", "k.cu:1:34: error:"),
        ("k.cu -c -DVALUE=1 -ccbin absent", "cannot run 'absent'"),
        ("k.cu -DVALUE=1", "main"),
        ("k.cu -DVALUE=1 -ptx -o absent/k.ptx", "cannot write 'absent/k.ptx'"),
    ],
)
def test_refusal(words, message, heddle, tmp_path):
    assert message in heddle(*words.split(), status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["k.cu"]
    assert (tmp_path / "k.cu").read_text() == KERNEL


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"], ids=["crlf", "cr"])
def test_run_a_file_as_people_save_it(heddle, line_end, tmp_path):
    text = (b"\xef\xbb\xbf// caf\xe9\n" + PROGRAM.rstrip().encode()).replace(b"\n", line_end)
    name = "my $(file); it's.cu"
    (tmp_path / name).write_bytes(text)
    done = heddle("-DVALUE=5", "--run", "--run-args=a,b", name, "-o", "my program", status=3)
    assert done.stdout == "5 b\n"


def test_objects_are_the_same_each_time(heddle, tmp_path):
    for name in ("first.o", "second.o"):
        heddle("-DVALUE=1", "-g", "-arch=sm_90,gfx942", "-c", "k.cu", "-o", name)
    assert (tmp_path / "first.o").read_bytes() == (tmp_path / "second.o").read_bytes()


def test_dependencies_cover_both_passes(heddle, tmp_path):
    (tmp_path / "k.cu").write_text(
        '#ifdef __CUDA_ARCH__\n#include "on device.h"\n#else\n#include "host.h"\n#endif\n'
    )
    for name in ("on device.h", "host.h"):
        (tmp_path / name).touch()
    heddle("-c", "k.cu", "-MMD", "-MT", "out", "-MF", "rule")
    for rule in ((tmp_path / "rule").read_text(), heddle("-MM", "k.cu", "-MT", "out").stdout):
        assert rule.startswith("out: k.cu") and "host.h" in rule and "out: on\\ device.h" in rule


def test_dry_run_and_keep(heddle, tmp_path):
    assert heddle("--dryrun", "k.cu").stderr.count("#$ g++") == 4
    assert [path.name for path in tmp_path.iterdir()] == ["k.cu"]
    heddle("-DVALUE=1", "--keep", "-c", "k.cu")
    assert ".entry _Z1kPi" in (tmp_path / "k.sm_75.ptx").read_text()


def test_stages_and_other_inputs(heddle, tmp_path):
    assert "k.cu:1:17: k\n" in heddle("--emit=tokens", "k.cu").stdout
    assert "*p = 9;" in heddle("-E", "-DVALUE=9", "k.cu").stdout
    heddle("--emit=ir", "-DVALUE=12345", "k.cu", "-o", "k.ir")
    heddle("-ptx", "k.ir")
    assembly = heddle("--emit=asm", "-arch=gfx942", "-Xptxas=-v", "--time-passes", "k.ptx")
    assert "global_store" in assembly.stdout and "0x3039" in assembly.stdout
    assert re.search(r"_Z1kPi on gfx942: \d+ registers", assembly.stderr)
    assert "runs" in assembly.stderr
    assert "_Z1kPi after" in heddle("-ptx", "--print-after=all", "k.ir").stderr


def test_no_product_is_fused_without_fmad(heddle, tmp_path):
    (tmp_path / "k.cu").write_text(
        "#include <cuda_fp16.h>\n__global__ void k(__half *h, float *f) {\n"
        "  h[0] = h[1] * h[2] + h[3];\n"
        '  asm("mul.f32 %0, %0, %1; add.f32 %0, %0, %1;" : "+f"(f[0]) : "f"(f[1]));\n}\n'
    )
    assert heddle("--emit=ir", "k.cu").stdout.count("fma ") == 2
    unfused = heddle("--emit=ir", "--fmad=false", "k.cu").stdout
    assert "fma" not in unfused and "contract" not in unfused


def test_cubin(heddle, tmp_path):
    oracle("ptxas")
    heddle("-cubin", "-DVALUE=1", "k.cu")
    assert (tmp_path / "k.cubin").read_bytes().startswith(b"\x7fELF")


def test_device_link(heddle, tmp_path):
    (tmp_path / "k.cu").write_text("__device__ int far();\n" + PROGRAM)
    (tmp_path / "far.cu").write_text("__device__ int far() { return 4321; }\n")
    heddle("-DVALUE=far()", "-arch=sm_80", "-dc", "-Xcompiler=-fPIC", "k.cu", "far.cu")
    assert re.search(r"k.cu:1:16: error: .*far", heddle("k.o", status=1).stderr)
    assert "none for gfx942" in heddle("-arch=gfx942", "k.o", "far.o", status=1).stderr
    heddle("-dlink", "k.o", "far.o")
    image = (tmp_path / "a_dlink.o").read_bytes()
    assert b"4321" in image and b"call" not in image
    heddle("-shared", "k.o", "far.o", "-o", "whole.so")
    run("g++", tmp_path / "whole.so", "-o", tmp_path / "program")
    done = run(tmp_path / "program", "x", env={"HEDDLE_DEVICE": "sim"}, status=3)
    assert done.stdout == "4321 x\n"


def test_files_have_their_own_variables_without_a_device_link(heddle, tmp_path):
    own = "__device__ int v = {0};\nint f{0}() {{ int x; cudaMemcpyFromSymbol(&x,v,4); return x; }}"
    (tmp_path / "a.cu").write_text(own.format(1))
    (tmp_path / "b.cu").write_text(own.format(2))
    (tmp_path / "main.cpp").write_text("int f1(), f2();\nint main() { return 10 * f1() + f2(); }")
    heddle("--run", "-cudart=shared", "a.cu", "b.cu", "main.cpp", status=12)


def test_an_interrupt_leaves_nothing(tmp_path):
    (tmp_path / "k.cu").write_text('#ifndef __CUDA_ARCH__\n#include "pipe"\n#endif\n')
    os.mkfifo(tmp_path / "pipe")
    env = os.environ | {"TMPDIR": str(tmp_path)}
    # A shell's background jobs inherit an ignored SIGINT.
    words = ["env", "--default-signal=INT", HEDDLE, "k.cu"]
    command = subprocess.Popen(words, cwd=tmp_path, env=env, start_new_session=True)
    with open(tmp_path / "pipe", "w"):  # returns once the host's preprocessor is reading
        os.killpg(command.pid, signal.SIGINT)
        assert command.wait(30) == -signal.SIGINT
    time.sleep(0.1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["k.cu", "pipe"]


def test_cub_is_found_and_works(heddle):
    if not pathlib.Path("/usr/local/cuda/include/cccl").exists():
        missing("CCCL")
    assert heddle("--run", TESTS / "command/cub.cu").stdout == "PASS\n"


def test_thrust_on_both_targets(heddle, tmp_path):
    if not pathlib.Path("/usr/local/cuda/include/cccl").exists():
        missing("CCCL")
    heddle("-arch=sm_90,gfx942", "--extended-lambda", TESTS / "command/thrust.cu")
    for target in ("sm_90", "gfx942"):
        env = {"HEDDLE_DEVICE": "sim", "HEDDLE_TARGET": target}
        assert run(tmp_path / "a.out", env=env).stdout == "PASS\n"


def test_ptx_with_sync_after_the_mode_as_cub_writes_it(heddle, tmp_path):
    (tmp_path / "k.cu").write_text(
        "__global__ void k(unsigned *p) {\n"
        '  asm("{ .reg .pred q; setp.ne.u32 q, %0, 0; vote.ballot.sync.b32 %0, q, -1;"\n'
        '      "shfl.down.sync.b32 %0, %0, 1, 31, -1; }" : "+r"(p[threadIdx.x]));\n'
        "}\n"
    )
    ir = heddle("--emit=ir", "-arch=gfx942", "k.cu").stdout
    assert "vote.ballot" in ir and "shuffle.down" in ir


def test_headers_that_only_a_wrapper_of_the_host_compiler_finds(tmp_path):
    (tmp_path / "hidden/net").mkdir(parents=True)
    (tmp_path / "hidden/net/ranks.h").write_text("#include <ext/slist>\n#define RANKS 12345\n")
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nexec g++ -I"{tmp_path}/hidden" "$@"\n')
    wrapper.chmod(0o755)
    (tmp_path / "k.cu").write_text(
        "#include <net/ranks.h>\n__global__ void k(int *p) { *p = RANKS; }\n"
    )
    assert "12345" in run(HEDDLE, "-ccbin", wrapper, "-ptx", "k.cu", "-o", "-", cwd=tmp_path).stdout
