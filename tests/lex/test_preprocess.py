"""The preprocessor: against g++ on the same input, and its own errors and limits."""

import re

import pytest
from support import BUILD, ROOT, files, oracle, run

PREPROCESS = BUILD / "tests/lex/preprocess-file"
TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""")


@pytest.fixture
def preprocess(tmp_path):
    def call(source, *flags, status=0, **headers):
        for name, text in {"main.cu": source, **headers}.items():
            path = tmp_path / name.replace("__", "/").replace("_h", ".h")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        done = run(PREPROCESS, "-P", *flags, "main.cu", cwd=tmp_path, status=status, timeout=60)
        return done.stderr if status else " ".join(done.stdout.split())

    return call


@files("lex/cases", "*.cu")
def test_same_tokens_as_the_host_compiler(path):
    expected = run(oracle("g++"), "-E", "-P", "-w", "-x", "c++", path).stdout
    assert TOKEN.findall(run(PREPROCESS, "-P", "-H", path).stdout) == TOKEN.findall(expected)


@files("lex/cases", "*.cu")
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"], ids=["crlf", "cr"])
def test_saved_on_another_system(path, line_end, tmp_path):
    text = path.read_bytes().rstrip().replace(b"\n", line_end)
    (tmp_path / path.name).write_bytes(b"\xef\xbb\xbf" + text)
    clean = run(PREPROCESS, "-H", path.name, cwd=path.parent).stdout
    assert run(PREPROCESS, "-H", path.name, cwd=tmp_path).stdout == clean


def test_tokens_for_the_parser(preprocess):
    source = """
        #define N 4
        #define LOOP(body) body
        a>>b >= c >>= d <<<1>>> __extension__
        #pragma pack(push, 2)
        struct
        _Pragma("pack(pop)") class
        #pragma omp parallel
        LOOP(
        #pragma unroll N, 2
        for)
        #pragma nounroll
    """
    assert preprocess(source, "-t") == (
        "a >~> b >~= c >~>~= d << < 1 >~> > struct/2 class "
        "#pragma unroll ( 4 , 2 ) for #pragma unroll ( 1 )"
    )


def test_search_order_and_include_next(preprocess):
    headers = {
        "a__x_h": "a\n#include_next <x.h>",
        "b__x_h": "b\n#if __has_include_next(<x.h>)\n#include_next <x.h>\n#endif",
        "s__x_h": "s __has_include_next(<x.h>)",
        "x_h": "here",
    }
    source = '#include "x.h"\n#define X <x.h>\n#include X'
    assert preprocess(source, "-Is", "-Ia", "-Ib/", "-Ss", **headers) == "here a b s 0"


def test_headers_are_read_once(preprocess):
    headers = {
        "d__once_h": "#pragma once\nonce",
        "guard_h": "// comment\n#ifndef G\n#define G\nguard\n#endif\n",
        "tail_h": "#ifndef T\n#define T\n#endif\ntail",
        "else_h": "#ifndef E\n#define E\n#else\nelse\n#endif",
    }
    names = ["d/once", "d/../d/once", "guard", "guard", "tail", "tail", "else", "else"]
    source = "".join(f'#include "{name}.h"\n' for name in names) + '#undef G\n#include "guard.h"'
    assert preprocess(source, **headers) == "once guard tail tail else guard"
    assert preprocess(source, "-M", **headers) == "main.cu d/once.h guard.h tail.h else.h"


def test_command_line(preprocess):
    flags = ["-DA", "-DB=2", "-DF(x)=x+x", "-DC", "-UC", "-DE=", "-ifirst.h", "-s20"]
    found = preprocess("A B F(3) C E __cplusplus", *flags, first_h="first A")
    assert found == "first 1 1 2 3+3 C 202002L"


def test_line_markers(tmp_path):
    (tmp_path / "a.cu").write_text('a\n\nb\n#line 40 "z.cu"\nc' + "\n" * 20 + "d")
    printed = run(PREPROCESS, "a.cu", cwd=tmp_path).stdout
    assert printed == '# 1 "a.cu"\na\n\nb\n# 40 "z.cu"\nc\n# 60 "z.cu"\nd\n'


def test_macros_of_unopened_headers(preprocess):
    test = "#ifdef O_RDONLY\nyes O_RDONLY\n#else\nno\n#endif\n"
    assert preprocess(test) == "no"
    assert preprocess("#include <fcntl.h>\n#undef O_RDONLY\n" + test).endswith("no")
    assert preprocess("#include <fcntl.h>\n" + test, "-H").endswith("yes 00")
    error = preprocess("#include <fcntl.h>\n" + test, status=1)
    assert "main.cu:2:8: error: cannot tell whether <fcntl.h> defines 'O_RDONLY'" in error


DEVICE = ["-t", "-p", "-D__CUDACC__", "-D__CUDA_ARCH__=900"]


@pytest.mark.parametrize("header", ["stddef.h", "stdint.h", "vector"])
def test_host_and_device_agree_on_standard_macros(preprocess, header, tmp_path):
    texts = [path.read_text() for path in (ROOT / "rt/include/std").rglob("*") if path.is_file()]
    names = sorted(set(re.findall(r"^#define ([A-Za-z]\w*)", "\n".join(texts), re.M)))
    source = f"#include <{header}>\n" + "".join(f"#ifdef {n}\nhas_{n}\n#endif\n" for n in names)
    on_device = preprocess(source, "-H", *DEVICE)
    flags = ["-D__CUDACC__", "-I", BUILD / "include", "-include", "cuda_runtime.h"]
    on_host = run(oracle("g++"), "-E", "-P", "-x", "c++", *flags, tmp_path / "main.cu").stdout
    assert re.findall(r"\bhas_\w+", on_device) == re.findall(r"^has_\w+", on_host, re.M)


def test_every_built_in_header_is_indexed(tmp_path):
    assert run(BUILD / "src/lex/pack-headers", tmp_path / "packed.c").stderr == ""


def test_unused_library_costs_no_tokens(preprocess):
    names = ["algorithm", "complex", "iostream", "tuple", "vector", "cuda_runtime.h"]
    left = preprocess("".join(f"#include <{name}>\n" for name in names), *DEVICE)
    assert "(" not in left and len(left.split()) < 500


def test_headers_written_into_the_prelude_count_as_included(preprocess):
    again = "#include <cmath>\n#include <utility>\n#include <cuda_runtime.h>\n"
    assert preprocess(again + "std::move", *DEVICE) == preprocess("std::move", *DEVICE)


def test_mentioned_declarations_are_read(preprocess):
    found = preprocess("#include <complex>\n#define T 1\nint before; std::complex", *DEVICE)
    assert "operator *" in found and "class T" in found and "atomicAdd" not in found
    assert found.endswith("int before ; std :: complex")


def test_macro_back_trace(preprocess):
    error = preprocess("#define IN @\n#define OUT(x) x IN\nint OUT(a);", "-t", status=1)
    assert [line for line in error.splitlines() if line.startswith("main")] == [
        "main.cu:3:5: error: stray '@' in the program",
        "main.cu:2:18: note: expanded from macro 'OUT'",
        "main.cu:1:12: note: expanded from macro 'IN'",
    ]


DOUBLING = "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(40)) + "#define M40\nM0"
ERRORS = {
    "#if 1\n": "1:1: error: this conditional has no #endif",
    "#if 0\n": "1:1: error: this conditional has no #endif",
    "#endif": "1:2: error: #endif without #if",
    "#if 0\n#else\n#else\n#endif": "3:2: error: #else after #else",
    "#if 1 / 0\n#endif": "1:7: error: division by zero",
    "#if 1 +\n#endif": "1:8: error: expected a value",
    "#if F(1)\n#endif": "1:5: error: function-like macro 'F' is not defined",
    "#if 1.0\n#endif": "1:5: error: a number in an #if must be an integer",
    "#if 09\n#endif": "1:5: error: invalid digit '9'",
    "#error can't  go on": "1:2: error: #error can't go on",
    "#frob": "1:2: error: unknown directive '#frob'",
    "#define": "1:8: error: expected a macro's name",
    "#define F(a, a)": "1:14: error: duplicate macro parameter",
    "#define F(a) #b": "1:14: error: '#' must be followed",
    "#define F(a) a ##": "1:16: error: '##' needs a token on each side",
    "#define F(...) __VA_OPT__(": "1:16: error: __VA_OPT__ needs",
    "#define F(a) a\nF(1, 2)": "2:1: error: macro 'F' takes 1 argument, but is given 2",
    "#define F(a) a\nF(1": "2:1: error: the arguments of macro 'F' have no closing",
    "#define F(a) a ## +\nF(x)": "2:1: error: pasting 'x' and '+'",
    '#include "absent.h"': '1:2: error: cannot find the header "absent.h"',
    "#include <../x>": "1:2: error: cannot find the header <../x>",
    "#include 3": '1:2: error: expected "FILE" or <FILE>',
    '#include "main.cu"': "1:2: error: #include is nested deeper than the limit of 200",
    "a /* b": "1:3: error: unterminated comment",
    'R"x(a)"': "1:1: error: unterminated raw string",
    'a "b': '1:3: error: missing terminating " character',
    "a\0b": "1:2: error: the file holds a zero byte",
    "_Pragma(1)": "1:1: error: _Pragma needs one string",
    "#if " + "(" * 5000: "error: the #if is nested deeper than the limit",
    "#define F(x) x\n" + "F(" * 2000 + ")" * 2000: "nested deeper than the limit of 1024",
    DOUBLING: "42:1: error: macros expand to more than the limit",
}


@pytest.mark.parametrize("source", ERRORS, ids=range(len(ERRORS)))
def test_errors(preprocess, source):
    assert ERRORS[source] in preprocess(source, "-t", status=1)
