"""The IR's text form, verifier, linker and evaluator."""

import re

import pytest
from support import BUILD, HEDDLE_OPT, TESTS, files, run

FORMAT_1 = TESTS / "ir/cases/format_1.ir"


def opt(text, *options, status=0):
    return run(HEDDLE_OPT, "-", *options, input=text, status=status)


def function(body):
    return f"heddle_ir 1\nexported function @f(i32 %x, ptr %p) i32 {{\nentry:\n{body}\n}}\n"


def test_format_1_reads_back_unchanged():
    assert run(HEDDLE_OPT, FORMAT_1).stdout == FORMAT_1.read_text()


def test_positions_survive_a_round_trip():
    located = run(HEDDLE_OPT, FORMAT_1, "--locations").stdout
    assert 'format_1.ir":13:3\n' in located
    assert opt(located, "--locations").stdout == located


def test_text_as_windows_saves_it():
    clean = FORMAT_1.read_text()
    assert opt("\ufeff" + clean.rstrip().replace("\n", "\r\n")).stdout == clean


@pytest.mark.parametrize("options", [[], ["-O"]], ids=["plain", "optimised"])
@files("ir/cases", "[lm]*.ir")
def test_execution(path, options):
    calls = re.findall(r"^; (\w+)\((.*)\) = (.*)$", path.read_text(), re.MULTILINE)
    assert calls
    for name, args, result in calls:
        assert run(HEDDLE_OPT, path, *options, f"--run={name},{args}").stdout == result + "\n"


@pytest.mark.parametrize(
    "text, line, message",
    [
        ("heddle_ir 2\n", 1, "this is IR format 2"),
        ("", 1, "expected 'heddle_ir'"),
        (function("ret %y"), 4, "'y' is not defined"),
        (function("jump nowhere"), 4, "'nowhere' is not a label"),
        (function("%y = add i32 %x, i64 1\nret %y"), 4, "types differ"),
        (function("%y = add.ftz i32 %x, %x\nret %y"), 4, "expected an operation"),
        (function("%y = icmp i1 %x, %x\nret %x"), 4, "expected an operation"),
        (function("%y = add i8 i8 256, i8 0\nret %x"), 4, "too large"),
        (function("%y = load i1 %p\nret %x"), 4, "does not take these types"),
        (function("%y = add i32 %z, %x\n%z = add i32 %x, %x\nret %y"), 4, "does not dominate"),
        (function("%x = add i32 %x, %x\nret %x"), 4, "'x' is defined twice"),
        (function("%y = add i32 %x, %x"), 2, "no terminator"),
        (function("jump entry"), 2, "leads to the entry"),
        (function("jump b\nb:\n%y = phi i32 b: %x\nret %y"), 6, "name each predecessor once"),
        (function("%y = call i32 @f, %x\nret %y"), 4, "does not take these types"),
        (function("ret"), 4, "does not take these types"),
    ],
)
def test_bad_text_gets_a_located_error(text, line, message):
    done = opt(text, status=1)
    assert re.match(rf"-:{line}:\d+: error: .*{re.escape(message)}", done.stderr), done.stderr
    assert not done.stdout


def test_a_wild_access_stops_the_evaluator():
    text = function("%y = load i32 %p\nret %y")
    assert "access outside any object" in opt(text, "--run=f,0,0", status=1).stderr


def link(tmp_path, first, second, *options, status=0):
    paths = [tmp_path / "first.ir", tmp_path / "second.ir"]
    for path, text in zip(paths, [first, second], strict=True):
        path.write_text("heddle_ir 1\n" + text)
    return run(HEDDLE_OPT, *paths, *options, status=status)


def constant(linkage, name, value):
    return f"{linkage} function @{name}() i32 {{\nentry:\nret i32 {value}\n}}\n"


def total(name, left, right):
    body = f"%a = call i32 @{left}\n%b = call i32 @{right}\n%c = add i32 %a, %b\nret %c"
    return f"exported function @{name}() i32 {{\nentry:\n{body}\n}}\n"


def test_linking_joins_imports_and_keeps_internal_names_apart(tmp_path):
    first = "imported function @other() i32\n" + constant("internal", "own", 1)
    second = constant("internal", "own", 20) + constant("mergeable", "both", 300)
    first += constant("mergeable", "both", 300) + total("main", "own", "other")
    second += total("other", "own", "both")
    assert link(tmp_path, first, second, "--run=main").stdout == "321\n"


def test_linking_refuses_two_definitions(tmp_path):
    twice = constant("exported", "f", 1)
    assert "'f' is defined twice" in link(tmp_path, twice, twice, status=1).stderr


def test_rounding_equals_the_processors():
    assert run(BUILD / "tests/ir/rounding").stdout == "0 differences\n"


def test_analyses_equal_their_definitions_on_random_graphs():
    assert run(BUILD / "tests/ir/graphs").stdout == "0 differences\n"
