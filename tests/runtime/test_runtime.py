"""The runtime on the simulator, and on NVIDIA's driver as a mock stands for it."""

import json

import pytest
from support import BUILD, HEDDLE, TESTS, missing, oracle, run

CASES = TESTS / "runtime/cases"
SIM = {"HEDDLE_DEVICE": "sim"}


@pytest.fixture
def gpu():
    folder = BUILD / "tests/runtime"
    if not (folder / "libcuda.so.1").exists():
        missing("NVIDIA's cuda.h")
    return {"LD_LIBRARY_PATH": folder, "HEDDLE_DEVICE": "gpu"}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    program = tmp_path_factory.mktemp("small") / "small"
    source = TESTS / "programs/basic/vector_add.cu"
    run(HEDDLE, "-arch=sm_60,sm_90,gfx942", source, "-o", program)
    return program


def targets_run(program, tmp_path, env):
    stats = tmp_path / "stats.jsonl"
    stats.unlink(missing_ok=True)
    done = run(program, env=env | {"HEDDLE_STATS": stats})
    assert done.stdout == "PASS\n" and done.stderr == ""
    return {json.loads(line)["target"] for line in stats.read_text().splitlines()}


def test_calls(tmp_path):
    run(HEDDLE, "-arch=sm_90,gfx942", CASES / "api.cu", "-o", tmp_path / "api")
    for target in ("sm_90", "gfx942"):
        done = run(tmp_path / "api", env=SIM | {"HEDDLE_TARGET": target})
        assert done.stdout == "PASS\n" and "crash" in done.stderr


@pytest.mark.parametrize("name", ["textures", "graphs"])
def test_on_both_simulators(name, tmp_path):
    program = tmp_path / name
    run(HEDDLE, "-arch=sm_90,gfx942", CASES / f"{name}.cu", "-lnvidia-ml", "-o", program)
    for target in ("sm_90", "gfx942"):
        assert run(program, env=SIM | {"HEDDLE_TARGET": target}).stdout == "PASS\n"


def test_blas(gpu, tmp_path):
    program = tmp_path / "blas"
    run(HEDDLE, "-arch=sm_90,gfx942", CASES / "blas.cu", "-lcublas", "-o", program)
    for target in ("sm_90", "gfx942"):
        assert run(program, env=SIM | {"HEDDLE_TARGET": target}).stdout == "PASS\n"

    # On a GPU the calls go to NVIDIA's library, which this stands for, under its own header.
    (tmp_path / "vendor.cpp").write_text(
        "#include <cublas_v2.h>\n#include <cstdio>\n"
        "cublasStatus_t cublasCreate(cublasHandle_t *h) { *h = cublasHandle_t(77); return {}; }\n"
        "cublasStatus_t cublasSgemm(cublasHandle_t h, cublasOperation_t, cublasOperation_t,\n"
        "    int m, int, int, const float *alpha, const float *, int, const float *, int,\n"
        "    const float *, float *, int ldc) {\n"
        '  printf("%ld %d %g %d\\n", long(h), m, *alpha, ldc); return {};\n'
        "}\n"
    )
    flags = ["-shared", "-fPIC", "-I/usr/local/cuda/include", "-olibcublas.so.13"]
    run("g++", *flags, "vendor.cpp", cwd=tmp_path)
    gpu["LD_LIBRARY_PATH"] = f"{tmp_path}:{gpu['LD_LIBRARY_PATH']}"
    assert run(program, env=gpu, status=1).stdout.startswith("77 70 2 72\n")


def test_warps_that_repeat_each_other_all_load_before_any_stores(tmp_path):
    (tmp_path / "k.cu").write_text(
        "__global__ void k(int *x) { x[threadIdx.x] += 5; }\n"
        "int main() {\n"
        "  int *x; cudaMallocManaged(&x, 128); *x = 2; k<<<1, dim3(32, 8)>>>(x);\n"
        "  cudaDeviceSynchronize(); return *x;\n"
        "}\n"
    )
    run(HEDDLE, "--run", "k.cu", cwd=tmp_path, env=SIM, status=7)


def test_choosing_a_target(small, tmp_path):
    assert targets_run(small, tmp_path, SIM) == {"sm_60"}
    for target in ("sm_90", "gfx942"):
        assert targets_run(small, tmp_path, SIM | {"HEDDLE_TARGET": target}) == {target}
    done = run(small, env={"HEDDLE_TARGET": "gfx1201"}, status=1)
    assert "not compiled" in done.stderr
    assert "must be 'gpu' or 'sim'" in run(small, env={"HEDDLE_DEVICE": "cpu"}, status=1).stderr


def test_falling_back_to_the_simulator(small, gpu):
    too_old = gpu | {"MOCK_ARCH": "sm_80", "HEDDLE_TARGET": "sm_90"}
    assert "no CUDA-capable device" in run(small, env=too_old, status=1).stdout
    done = run(small, env=too_old | {"HEDDLE_DEVICE": ""})
    assert done.stdout == "PASS\n"
    assert done.stderr == "heddle: no GPU for sm_90 was found; running on the simulator\n"


def test_a_gpu_takes_the_newest_image_that_it_can_run(small, gpu, tmp_path):
    for architecture, target in [("sm_86", "sm_60"), ("sm_90", "sm_90"), ("sm_120", "sm_90")]:
        assert targets_run(small, tmp_path, gpu | {"MOCK_ARCH": architecture}) == {target}


@pytest.mark.parametrize(
    "name", ["device_queries", "managed_and_pinned", "pitched_copies", "streams_and_events"]
)
def test_programs_on_the_driver(name, gpu, tmp_path):
    run(HEDDLE, TESTS / f"programs/api/{name}.cu", "-o", tmp_path / name)
    assert run(tmp_path / name, env=gpu).stdout == "PASS\n"


def test_two_gpus(gpu, tmp_path):
    run(HEDDLE, "-arch=native", CASES / "two_gpus.cu", "-o", tmp_path / "two", env=gpu)
    assert run(tmp_path / "two", env=gpu).stdout.splitlines() == [
        "103 beside Mock GPU 1",
        "120 beside Mock GPU 0",
        "the driver's graph was launched 3 times",
        "PASS",
    ]


def test_linking_beside_an_object_from_nvcc(gpu, tmp_path):
    (tmp_path / "theirs.cu").write_text(
        "__constant__ int step;\n"
        "__global__ void add(int *p) { *p += step; }\n"
        "void theirs(int *p, int n) { cudaMemcpyToSymbol(step, &n, 4); add<<<1, 1>>>(p); }\n"
    )
    (tmp_path / "ours.cu").write_text(
        "__global__ void set(int *p) { *p = 40; }\n"
        "void theirs(int *, int);\n"
        "int main() {\n"
        "  int *p; cudaMallocManaged(&p, 4); set<<<1, 1>>>(p); theirs(p, 2);\n"
        '  printf("%d ", cudaGetLastError()); cudaDeviceSynchronize(); printf("%d\\n", *p);\n'
        "}\n"
    )
    run(oracle("nvcc"), "-arch=compute_80", "-no-compress", "-c", "theirs.cu", cwd=tmp_path)
    run(HEDDLE, "theirs.o", "ours.cu", "-o", "both", cwd=tmp_path)
    assert run(tmp_path / "both", env=gpu).stdout == "0 42\n"
    assert run(tmp_path / "both", env=SIM).stdout == "209 40\n"


@pytest.mark.parametrize(
    "target, built_for, flag",
    [
        ("sm_90", "sm_90", "-ptx"),
        ("gfx942", "gfx942", "-cubin"),
        ("gfx942", "sm_80,gfx942,sm_90", "-fatbin"),
    ],
)
def test_driver_api(target, built_for, flag, tmp_path):
    (tmp_path / "k.cu").write_text(
        "__constant__ int offset;\n"
        'extern "C" __global__ void affine(int *p, int s) {\n'
        "  p[threadIdx.x] = p[threadIdx.x] * s + offset;\n"
        "}\n"
    )
    run(HEDDLE, f"-arch={built_for}", flag, "k.cu", "-o", "image", cwd=tmp_path)
    run(HEDDLE, CASES / "driver_api.c", "-lcuda", "-o", "loader", cwd=tmp_path)
    done = run(tmp_path / "loader", tmp_path / "image", env=SIM | {"HEDDLE_TARGET": target})
    assert done.stdout == "CUDA_ERROR_NOT_FOUND 3007 1000\n"
