"""Invalid programs are refused, with a fitting message, at the line that nvcc blames."""

import re

import pytest
from support import HEDDLE, TESTS, oracle, run

PATH = TESTS / "semantics/invalid.cu"
TEXT = PATH.read_text()
CASES = list(re.finditer(r"^namespace (\w+) \{\n(?:.+\n)+", TEXT, re.M))


def expectation(case):
    """The line of the case's mark, and the words that the message must hold."""
    mark = re.compile(r"// error: (.*)").search(TEXT, case.start(), case.end())
    return TEXT.count("\n", 0, mark.start()) + 1, mark[1]


@pytest.mark.parametrize("case", CASES, ids=[case[1] for case in CASES])
def test_refused(case, tmp_path):
    source, output = tmp_path / "case.cu", tmp_path / "case.ptx"
    source.write_text("\n" * TEXT.count("\n", 0, case.start()) + case[0])
    errors = run(HEDDLE, "-ptx", source, "-o", output, status=1).stderr
    line, words = expectation(case)
    first = re.search(r"^.*?:(\d+):\d+: error: (.*)", errors, re.M)
    assert first and int(first[1]) == line and words in first[2], errors
    assert not output.exists()


def test_nvcc_blames_the_same_lines(tmp_path):
    flags = ["-std=c++17", "-Xcudafe", "--error_limit=1000", "-o", tmp_path / "all.ptx"]
    errors = run(oracle("nvcc"), "-ptx", *flags, PATH, status=None).stderr
    blamed = {int(line) for line in re.findall(r"invalid\.cu\((\d+)\): error", errors)}
    missed = {case[1] for case in CASES if expectation(case)[0] not in blamed}
    assert missed <= {"host_function"}  # found only in a file without other errors


def test_notes_explain_each_error(tmp_path):
    source = tmp_path / "notes.cu"
    source.write_text(
        "struct V { __device__ void set(int); };\n"
        "__device__ void f(const V &);\n"
        "template <class Item> __device__ void f(Item *);\n"
        "__global__ void kernel(const V v) {\n"
        "  f(1);\n"
        "  v.set(1);\n"
        "  __synctreads();\n"
        "}\n"
    )
    errors = run(HEDDLE, "-ptx", source, "-o", tmp_path / "notes.ptx", status=1).stderr
    for words in [
        "'f(const V &)' is not viable: for argument 1, cannot convert 'int' to 'V'",
        "'f(Item *)' is not viable: cannot match 'Item *' with 'int'",
        "'V::set(int)' is not viable: it cannot be called on an lvalue of type 'const V'",
        "did you mean '__syncthreads'?",
    ]:
        assert words in errors
