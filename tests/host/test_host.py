"""The host half: stubs, launches, shadows and extended lambdas, under both host compilers."""

import re

import pytest
from support import HEDDLE, files, oracle, run

WARNINGS = "-Xcompiler=-Wall,-Wextra,-Werror"


@files("host/cases", "*.cu")
@pytest.mark.parametrize("compiler, level", [("g++", "-O0"), ("clang++-22", "-O2")])
def test_case(path, compiler, level, tmp_path):
    run(HEDDLE, "-ccbin", oracle(compiler), level, WARNINGS, path, "-o", tmp_path / "case")
    assert run(tmp_path / "case", env={"HEDDLE_DEVICE": "sim"}).stdout == "PASS\n"


def test_ptx_holds_the_instances_that_host_code_uses(tmp_path):
    (tmp_path / "k.cu").write_text(
        "template <class T> __global__ void k(T *p) { *p = 1; }\n"
        "template <class T> void launch(T *p) { k<<<1, 1>>>(p); }\n"
        "void use(int *i) { launch(i); }\n"
        "inline void never_called(float *f) { launch(f); }\n"
    )
    ptx = run(HEDDLE, "-ptx", "k.cu", "-o", "-", cwd=tmp_path).stdout
    assert sorted(re.findall(r"\.entry (\w+)", ptx)) == ["_Z1kIfEvPT_", "_Z1kIiEvPT_"]


def test_host_half_holds_only_the_toolkit_functions_that_are_reached(tmp_path):
    (tmp_path / "k.cu").write_text("#include <vector>\nvoid f(int *p) { cudaMalloc(&p, 4); }\n")
    text = run(HEDDLE, "-cuda", "k.cu", "-o", "-", cwd=tmp_path).stdout
    assert "cudaMalloc(T **" in text and "cudaMalloc(void **" in text and "class vector" in text
    assert "cudaMemset(" not in text and "atomicAdd" not in text
    assert text.count("visibility push(default)") == text.count("visibility pop")


def test_library_header_with_a_standard_name_may_use_the_toolkit(tmp_path):
    (tmp_path / "include/lib").mkdir(parents=True)
    (tmp_path / "include/lib/memory.h").write_text("inline auto pair = make_int2(1, 2);\n")
    (tmp_path / "k.cu").write_text("#include <lib/memory.h>\nint main() { return pair.y - 2; }\n")
    run(HEDDLE, "-isystem", "include", "k.cu", "-o", "k", cwd=tmp_path)
    assert run(tmp_path / "k").returncode == 0


def test_constrained_kernels(tmp_path):
    (tmp_path / "k.cu").write_text(
        "template <class T> requires requires(T t) { t + 1; } __global__ void a(T) {}\n"
        "template <class T> __global__ void b(T t) requires requires { t + 1; } { __trap(); }\n"
        "void use() { a<<<1, 1>>>(1), b<<<1, 1>>>('b'); }\n"
    )
    ptx = run(HEDDLE, "-std=c++20", "-ptx", "k.cu", "-o", "-", cwd=tmp_path).stdout
    assert sorted(re.findall(r"\.entry _Z1(\w{3})", ptx)) == ["aIi", "bIc"]


def test_explicit_instances_need_no_host_compiler(tmp_path):
    (tmp_path / "k.cu").write_text(
        "template <class T> __global__ void k(T *p) { *p = 1; }\n"
        "template __global__ void k<int>(int *);\n"
    )
    ptx = run(HEDDLE, "-ptx", "k.cu", "-o", "-", cwd=tmp_path, env={"PATH": ""}).stdout
    assert re.findall(r"\.entry (\w+)", ptx) == ["_Z1kIiEvPT_"]


@pytest.mark.parametrize(
    "source, message",
    [
        (
            "void f(int n) {\n  [&] __device__ { return n; };\n}",
            r"k.cu:2:4: error: .*reference",
        ),
        (
            "__global__ void k() {}\nvoid f() {\n  k<<<1, 1>>>;\n}",
            r"k.cu:3:4: error: expected a",
        ),
        (
            "__global__ void k() {}\nvoid f() {\n  (k<<<1, 1>>>(), k)<<<1, 1>>>();\n}",
            r"k.cu:3:\d+: error: CUDA's syntax is not supported here",
        ),
        ("__device__ void g() {\n}\nvoid f() {\n  absent();\n}", r"k.cu:4:3: error: .absent."),
        (
            "#ifdef __CUDA_ARCH__\n#define T int\n#else\n#define T long\n#endif\n"
            "struct S { T x; };\n__global__ void k(S) {}",
            r"different sizes on the host and on the device",
        ),
        ("#ifndef __CUDA_ARCH__\n__global__ void k() {}\n#endif", r"missing from the device code"),
    ],
)
def test_refusal(source, message, tmp_path):
    (tmp_path / "k.cu").write_text(source)
    assert re.search(message, run(HEDDLE, "-c", "k.cu", cwd=tmp_path, status=1).stderr)
    assert not (tmp_path / "k.o").exists()


def test_real_template_arguments_of_a_kernel(tmp_path):
    (tmp_path / "k.cu").write_text(
        "template <float A, double B> __global__ void k(double *p) {\n"
        '  asm("mul.f64 %0, %1, %2;" : "=d"(*p) : "d"(double(A)) "d"(B));\n'
        "}\n"
        "int main() {\n"
        "  double *p; cudaMallocManaged(&p, 8); k<-1.5f, -28.0><<<1, 1>>>(p);\n"
        "  cudaDeviceSynchronize(); return *p;\n"
        "}\n"
    )
    run(HEDDLE, "-std=c++20", "--run", "k.cu", cwd=tmp_path, status=42)
