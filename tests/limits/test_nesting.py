"""Runaway recursion and absurd nesting end in a located error that states the limit."""

import re

import pytest
from support import HEDDLE, run

DEEP = 200_000


def in_kernel(statement):
    return f"__global__ void k(int *p, int x) {{ {statement} }}"


def nested(before, middle, after, count=DEEP):
    return before * count + middle + after * count


INSTANTIATION = "template instantiation nests more than 1024 deep"
NESTING = "nests (too deeply|more than)"
RUNAWAY = {
    "base": (
        "template <int N> struct S : S<N + 1> {};" + in_kernel("S<0> s;"),
        INSTANTIATION,
    ),
    "member_type": (
        "template <class T> struct S { using type = typename S<T *>::type; };"
        + in_kernel("S<int>::type t;"),
        NESTING,
    ),
    "variable": (
        "template <int N> constexpr int v = v<N + 1> + v<N + 2>;" + in_kernel("int a[v<0>];"),
        NESTING + "|constant",
    ),
    "deduced_result": (
        "template <int N> __device__ auto f() { return f<N + 1>(); }" + in_kernel("f<0>();"),
        NESTING,
    ),
    "function": (
        "template <int N> __device__ int f(int x) { return x ? f<N + 1>(x - 1) : 0; }"
        + in_kernel("*p = f<0>(x);"),
        INSTANTIATION,
    ),
    "doubling_function": (
        "template <class> struct A {}; template <class> struct B {};"
        "template <class T> __device__ void f(T) { f(A<T>()); f(B<T>()); }" + in_kernel("f(1);"),
        INSTANTIATION,
    ),
    "substitution": (
        "struct A {}; template <class T> struct W {};"
        "template <class T> __device__ auto f(T t) -> decltype(f(W<T>()));" + in_kernel("f(A());"),
        NESTING,
    ),
    "pack": (
        "template <class... T> struct S : S<T..., T...> {};" + in_kernel("S<int> s;"),
        "at most 65536 elements",
    ),
    "parentheses": (in_kernel("*p = " + nested("(", "1", ")") + ";"), NESTING),
    "blocks": (in_kernel(nested("{", "", "}")), NESTING),
    "braces": (in_kernel("int a = " + nested("{", "1", "}") + ";"), NESTING),
    "unary": (in_kernel("*p = " + nested("- ", "x", "") + ";"), NESTING),
    "sum": (in_kernel("*p = " + nested("x + ", "x", "") + ";"), NESTING),
    "branches": (in_kernel(nested("if (x) ", ";", "")), NESTING),
    "lambdas": (in_kernel(nested("[] {", "", "}();", 20_000)), NESTING),
    "pointers": (in_kernel("int " + nested("*", "q", "") + "; q = 1.0;"), NESTING),
    "template_arguments": (
        "template <class> struct S;" + in_kernel(nested("S<", "int", ">") + " s;"),
        NESTING,
    ),
    "namespaces": (nested("namespace n {", "", "}"), NESTING),
    "classes": (
        "struct S {" + nested("struct {", "int a;", "};", 20_000) + "};" + in_kernel("S s;"),
        NESTING,
    ),
}


@pytest.mark.parametrize("name", RUNAWAY)
def test_limit_is_reported(name, tmp_path):
    text, message = RUNAWAY[name]
    source, output = tmp_path / "deep.cu", tmp_path / "deep.ptx"
    source.write_text(text)
    errors = run(HEDDLE, "-ptx", source, "-o", output, status=1, timeout=60).stderr
    assert re.search(rf"deep\.cu:1:\d+: error: .*({message})", errors), errors[:2000]
    assert not output.exists()


def test_long_programs_are_within_the_limits(tmp_path):
    branches = " else ".join(f"if (x == {i}) *p = {i * i};" for i in range(1000))
    cases = " ".join(f"case {i}:" for i in range(20_000))
    table = ", ".join(str(i) for i in range(100_000))
    source = tmp_path / "long.cu"
    source.write_text(
        f"__device__ int table[] = {{{table}}};"
        + in_kernel(f"{branches} switch (x) {{ {cases} p[1] = {nested('x + ', 'x', '', 1000)}; }}")
    )
    run(HEDDLE, "--emit=ast", source, "-o", tmp_path / "long.ast")


def test_deep_instantiation_is_within_the_limit(tmp_path):
    source = tmp_path / "sum.cu"
    source.write_text(
        "template <int N> struct Sum { static constexpr int value = N + Sum<N - 1>::value; };"
        "template <> struct Sum<0> { static constexpr int value = 0; };"
        + in_kernel("*p = Sum<900>::value;")
    )
    run(HEDDLE, "-ptx", source, "-o", tmp_path / "sum.ptx")
    assert "405450" in (tmp_path / "sum.ptx").read_text()
