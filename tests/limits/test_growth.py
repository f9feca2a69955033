"""Small inputs that ask for a huge amount of work meet a stated limit, within 1 GB."""

import os
import re
import subprocess

import pytest
from support import HEDDLE, SANITIZED


def kernel(statement):
    return f"__global__ void k(int *p, int x) {{ {statement} }}"


def chain(first, link, count=60):
    """Each link names the one before it as @, and itself as #."""
    return first + "".join(link.replace("@", str(i)).replace("#", str(i + 1)) for i in range(count))


def compile_text(text, name, tmp_path, *flags):
    (tmp_path / name).write_text(text)
    words = [HEDDLE, *(flags or ["-ptx"]), name, "-o", "output"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as command:
        errors = command.stderr.read()
        _, status, usage = os.wait4(command.pid, 0)
    assert usage.ru_maxrss < 1 << 20 or SANITIZED
    assert (tmp_path / "output").exists() == (status == 0)
    return os.waitstatus_to_exitcode(status), errors


PAIRS = "template <class> struct A; template <class> struct B;"
MEMBERS = chain("struct S0 { char c = 1; };", "struct S# { S@ a, b; };", 30)
STEPS, MEMORY = "limit of 67108864 steps", "limit of 384 MiB"
REFUSED = {
    "inclusions.cu": (
        "#if __INCLUDE_LEVEL__ < 60\n#include __FILE__\n#include __FILE__\n#endif\n" + ";" * 9999,
        "limit of 16777216 tokens",
    ),
    "instantiations.cu": (
        PAIRS
        + "template <int N, class T> struct S : S<N + 1, A<T>>, S<N + 1, B<T>> {};"
        + "template <class T> struct S<60, T> {};"
        + kernel("S<0, int> s;"),
        MEMORY,
    ),
    "members.cu": (MEMBERS + kernel("S30 s = {}; *p = ((char *)&s)[x];"), MEMORY),
    "zeroed_members.cu": (MEMBERS + "__device__ S30 s;" + kernel("*p = ((char *)&s)[x];"), STEPS),
    "types.cu": (
        chain("typedef int T0;", "typedef void (*T#)(T@, T@);")
        + "template <class> __device__ void f() {}"
        + kernel("f<T60>();"),
        STEPS,
    ),
    "empty_bases.cu": (
        chain("struct S0 {};", "struct A@ : S@ {}; struct B@ : S@ {}; struct S# : A@, B@ {};", 38)
        + kernel("*p = sizeof(S38);"),
        STEPS,
    ),
    "array.cu": ("__device__ char a[1ul << 34] = {1};" + kernel("*p = a[x];"), "too large"),
    "arrays.ptx": (
        chain(
            ".version 8.0 .target sm_75 .address_size 64\n",
            ".visible .global .b8 a#[200000000] = {1};",
        ),
        "limit of 256 MiB",
    ),
    "blocks.ptx": (
        ".version 8.0 .target sm_75 .address_size 64\n.entry k() " + "{" * 9999,
        "more than 256 deep",
    ),
}
UNROLL = '_Pragma("unroll") for (int i# = 0; i# < 10; i#++)'
ACCEPTED = {
    "inlining": chain(
        "__device__ int f0(int x) { return x * x + 1; }",
        "__device__ __forceinline__ int f#(int x) { return f@(f@(x)); }",
        30,
    )
    + kernel("*p = f30(x);"),
    "unrolling": kernel(chain("", UNROLL, 9) + "x = x * x + 1; *p = x;"),
    "optional_constants": "constexpr __device__ int f(int n) {"
    "for (long i = 0; i < 1e9; i++) n ^= i; return n; }"
    + kernel(chain("", "const int v# = f(#); p[#] = v#;")),
    "zeroed_array": "__device__ char a[1ul << 38];" + kernel("*p = a[x];"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, tmp_path):
    text, message = REFUSED[name]
    status, errors = compile_text(text, name, tmp_path)
    assert status == 1 and re.search(rf"{name}:\d+:\d+: error: .*{message}", errors), errors[:999]


@pytest.mark.parametrize("name", ACCEPTED)
def test_compiled_without_growing(name, tmp_path):
    assert compile_text(ACCEPTED[name], "k.cu", tmp_path) == (0, "")


@pytest.mark.parametrize("header, size", [("/dev/zero", 0), ("big.h", 257), ("big.h", 9999)])
def test_a_file_past_the_limit(header, size, tmp_path):
    with open(tmp_path / "big.h", "wb") as sparse:
        sparse.truncate(size << 20)
    status, errors = compile_text(f'\n#include "{header}"', "k.cu", tmp_path)
    assert status == 1 and re.search(rf"k.cu:2:\d+: error: .*{header}' is larger than", errors)


def test_alignment_that_would_fill_a_code_object(tmp_path):
    text = "alignas(1 << 28) __device__ int a = 1;" + kernel("*p = a++;")
    status, errors = compile_text(text, "k.cu", tmp_path, "-arch=gfx942", "-cubin")
    assert status == 1 and re.search(r"k.cu:1:\d+: error: .*limit of 160 MiB", errors)


@pytest.mark.parametrize(
    "loop",
    ["for (long i = 0; i < 1l << 40; i++)", "while (h != 7)", "for (int i = 0; i < 1000000; i++)"],
    ids=["counted", "endless", "short_in_each_thread"],
)
def test_a_kernel_too_long_to_raise(loop, tmp_path):
    text = kernel(f"unsigned h = threadIdx.x; {loop} h = h * h * 2 + x; p[threadIdx.x] = h;")
    flags = "-arch=tpu", "--emit=tensor", "--launch=<<<1, 1024>>>(p, 6)"
    status, errors = compile_text(text, "k.cu", tmp_path, *flags)
    assert status == 1 and re.search(r"k.cu:1:\d+: error: .*runs too long", errors)
