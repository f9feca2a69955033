"""Our headers against NVIDIA's: every value, layout and signature that ours declare."""

import pathlib
import re

import pytest
from support import BUILD, HEDDLE, ROOT, missing, run

OURS = ROOT / "rt/include"
THEIRS = pathlib.Path("/usr/local/cuda/include")
INCLUDES = "#include <cuda.h>\n#include <cuda_runtime.h>\n#include <cuda_profiler_api.h>\n"

# Names from before CUDA 13, and space that they or nothing occupy.
OLD = re.compile(
    r"cudaThread\w+|cuda(Unb|B)ind\w+|clockRate|memoryClockRate|computeMode|deviceOverlap|kernelExecTimeoutEnabled"
    r"|maxTexture1DLinear|singleToDouble\w+|cooperativeMultiDeviceLaunch|reserved|pad"
)


def declared():
    """The expressions whose values must agree, taken from our headers as C sees them."""
    text = run("gcc", "-E", "-P", "-dD", f"-I{OURS}", "-xc", "-", input=INCLUDES).stdout
    numbers = re.findall(r"^#define ((?:cuda|CU_|CUDA\w*_VERSION)\w*) [-(\d]", text, re.M)
    text = re.sub(r"^#.*", "", text, flags=re.M)
    for body in re.findall(r"enum (?:cuda|CU|library)\w+ \{(.*?)\}", text, re.S):
        numbers += re.findall(r"(?:^|,)\s*(\w+)", body)
    flat = re.sub(r"^  (struct|union) \{.*?^  \}", "Inner", text, flags=re.S | re.M)
    record = r"(?:struct|union) (?:__attribute__\S+ )?((?:cuda|CU|dim3|\w+\d)\w*) \{(.*?)\} ?\w*;"
    for name, body in re.findall(record, flat, re.S):
        numbers += [f"sizeof({name})", f"alignof({name})"]
        for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            if not OLD.fullmatch(member):
                numbers += [f"offsetof({name}, {member})", f"sizeof((({name} *)0)->{member})"]
    calls = re.findall(r"^(?:cudaError_t|CUresult) (cu\w+)\(", text, re.M)
    return numbers, [call for call in calls if not OLD.fullmatch(call)]


def differences(source, tmp_path):
    """The lines that a program prints differently under the two sets of headers."""
    outputs = []
    for folder in (OURS, THEIRS):
        run("g++", "-w", f"-I{folder}", "-xc++", "-", "-o", tmp_path / "values", input=source)
        outputs.append(run(tmp_path / "values").stdout.splitlines())
    return [pair for pair in zip(*outputs, strict=True) if pair[0] != pair[1]]


def test_against_nvidias_headers(tmp_path):
    if not (THEIRS / "cuda.h").exists():
        missing("NVIDIA's headers")
    numbers, calls = declared()
    assert len(numbers) > 1400 and len(calls) > 200
    lines = [f'printf("{number} %lld\\n", (long long)({number}));' for number in numbers]
    lines += [f'printf("{call} %s\\n", typeid({call}).name());' for call in calls]
    # The C header alone has no overloads, of which typeid could not choose.
    source = (
        "#include <cuda.h>\n#include <cuda_runtime_api.h>\n#include <library_types.h>\n"
        '#include <cstdio>\n#include <typeinfo>\nextern "C" cudaError_t cudaProfilerStart(), '
        "cudaProfilerStop();\nint main() {\n"
        + "\n".join(line for line in lines if "cuCtxCreate" not in line)
        + "\n}\n"
    )
    assert differences(source, tmp_path) == []


def test_blas_against_nvidias_header(tmp_path):
    if not (THEIRS / "cublas_v2.h").exists():
        missing("NVIDIA's libraries")
    text = run("gcc", "-E", "-P", "-xc", OURS / "cublas_v2.h").stdout
    calls = set(re.findall(r"cublasStatus_t (cublas\w+)\(", text))
    calls -= {"cublasHgemm_v2", "cublasGemmEx", "cublasGemmBatchedEx", "cublasGemmStridedBatchedEx"}
    lines = [f'printf("{call} %s\\n", typeid({call}).name());' for call in calls]
    lines += [f'printf("{name} %d\\n", {name});' for name in re.findall(r"CUBLAS_\w+", text)]
    assert len(calls) > 150
    source = "#include <cublas_v2.h>\n#include <cstdio>\n#include <typeinfo>\nint main() {\n"
    assert differences(source + "\n".join(lines) + "}", tmp_path) == []


@pytest.mark.parametrize(
    "headers",
    ["cublas_v2 cublasLt cusolverDn cufft cuComplex", "cusolverDn cublas_v2 cuComplex curand"],
)
def test_beside_the_headers_of_nvidias_libraries(headers, tmp_path):
    if not (THEIRS / "cusolverDn.h").exists():
        missing("NVIDIA's libraries")
    (tmp_path / "k.cu").write_text(
        "".join(f"#include <{name}.h>\n" for name in headers.split())
        + "__global__ void k(cuComplex *z) { *z = cuCmulf(*z, *z); }\n"
        + "int main() { return cusolverDnDestroy(0) + cublasDestroy(0); }\n"
    )
    run(HEDDLE, f"-I{BUILD}/include", "k.cu", "-lcusolver", "-lcublas", cwd=tmp_path)


def test_named_constants_equal_nvidias(tmp_path):
    if not (THEIRS / "math_constants.h").exists():
        missing("NVIDIA's headers")
    names = re.findall(r"#define (\w+) [^_]", (OURS / "math_constants.h").read_text())
    lines = "".join(f'printf("{name} %a\\n", {name});\n' for name in names if "NORM" not in name)
    source = f"#include <stdio.h>\n#include <math_constants.h>\nint main() {{\n{lines}}}"
    outputs = []
    for folder in (OURS, THEIRS):
        flags = ["-D__int_as_float(x)=-0.0", "-D__longlong_as_double(x)=-0.0", f"-I{folder}"]
        run("gcc", *flags, "-xc", "-", "-o", tmp_path / "values", input=source)
        outputs.append(run(tmp_path / "values").stdout.splitlines())
    assert len(outputs[0]) > 70 and outputs[0] == outputs[1]
