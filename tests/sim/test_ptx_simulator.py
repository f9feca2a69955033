"""The PTX simulator on small PTX programs: meanings, scheduling, and planted faults.

A file's first line gives the launch and what must come of it. In its text, the line KERNEL opens
the kernel, with `thread`, the result array `out`, and `own`, the thread's word in it.
"""

import re

import pytest
from support import BUILD, TESTS, files, oracle, run

TOOLS = BUILD / "tests" / "sim"
HEADER = ".version 8.0 .target sm_90 .address_size 64 "
KERNEL = (
    ".entry test(.param .u64 results, .param .u64 unwritten, .param .u64 freed) {"
    ".reg .pred %p<4>; .reg .b32 %r<8>, thread; .reg .b64 %l<4>, out, own;"
    "mov.u32 thread, %tid.x; ld.param.u64 out, [results]; mad.wide.u32 own, thread, 8, out;"
)
LAUNCH = re.compile(r"// (\d+) blocks? of (\d+)(, checked)?: (.*)")


def write_module(folder, text):
    path = folder / "test.ptx"
    path.write_text(HEADER + text.replace("KERNEL", KERNEL))
    return path


def simulate(module, blocks, threads, words, checked=False, status=0):
    command = [TOOLS / "run-ptx", module, blocks, threads, words]
    return run(*command, env={"HEDDLE_CHECK": int(checked)}, status=status, timeout=60)


def instruction_table():
    """The text of one kernel that runs every line, and the value that each must give."""
    lines = (TESTS / "sim" / "instructions.txt").read_text().splitlines()
    text = "KERNEL .reg .b16 h, g; .reg .b32 r, a, b, c; .reg .b64 l, k; .reg .pred p, q;\n"
    wanted = {}
    for line in (line for line in lines if not line.startswith("#")):
        code, register, value = re.fullmatch(r"(.*) => (\w) (\w+)", line).groups()
        bits = {"h": 16, "r": 32, "l": 64}[register]
        text += f"{code}; st.global.b{bits} [out+{8 * len(wanted)}], {register};\n"
        wanted[code] = hex(int(value, 0))
    return text + "}", wanted


def test_instructions(tmp_path):
    text, wanted = instruction_table()
    words = simulate(write_module(tmp_path, text), 1, 1, len(wanted)).stdout.split()
    assert {code: hex(int(word)) for code, word in zip(wanted, words, strict=True)} == wanted


@pytest.mark.parametrize("checked", [False, True])
@files("sim/cases", "*.ptx")
def test_case(path, checked, tmp_path):
    blocks, threads, _, expression = LAUNCH.match(path.read_text()).groups()
    wanted = eval(expression)
    done = simulate(write_module(tmp_path, path.read_text()), blocks, threads, len(wanted), checked)
    assert [int(word) for word in done.stdout.split()] == wanted


@files("sim/faults", "*.ptx")
def test_fault(path, tmp_path):
    lines = path.read_text().splitlines()
    blocks, threads, checked, fault = LAUNCH.match(lines[0]).groups()
    error, message = fault.split(" ", 1)
    line = 1 + next(i for i, text in enumerate(lines) if text.endswith("// here"))
    module = write_module(tmp_path, path.read_text())
    report = simulate(module, blocks, threads, threads, bool(checked), status=1).stderr
    assert report.startswith(f"{error} <ptx>:{line}: error: {message}")
    if lines[1].startswith("// "):
        assert lines[1][3:] in report.splitlines()[1]


def test_the_inputs_are_valid_ptx(tmp_path):
    texts = [path.read_text() for path in sorted((TESTS / "sim").glob("*/*.ptx"))]
    for text in [instruction_table()[0], *texts]:
        run(oracle("ptxas"), "-arch=sm_90", "-O0", write_module(tmp_path, text), cwd=tmp_path)


def test_a_fault_names_the_source_line(tmp_path):
    module = write_module(tmp_path, 'KERNEL\n.loc 2 41 3\ntrap; }\n.file 2 "app.cu"')
    assert simulate(module, 1, 1, 1, status=1).stderr.startswith("719 app.cu:41: error:")


def test_instructions_are_counted_once_for_each_warp(tmp_path):
    """3 open the kernel; 3 are shared; the arms have 2 and 1; the lanes then meet for the last."""
    text = """KERNEL and.b32 %r1, thread, 1; setp.eq.u32 %p1, %r1, 0; @%p1 bra even;
        mov.u32 %r2, 1; bra join; even: @%p1 mov.u32 %r2, 2; join: ret; }"""
    assert simulate(write_module(tmp_path, text), 3, 64, 1).stderr == "60 instructions\n"


def test_row_kernels_agree_with_lane_functions():
    assert int(run(TOOLS / "compare-rows").stdout.split()[0]) > 200


def test_rounding_agrees_with_the_processor():
    assert run(TOOLS / "check-floats").stdout == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("KERNEL\n  add.s32 %r1, %r2;}", "2:3: error: too few operands"),
        ("KERNEL\n  add %r1, %r2, 1;}", "2:3: error: PTX instruction 'add' lacks a type"),
        ("KERNEL\n  add.s32 1, %r2, 1;}", "2:3: error: operand 1 of 'add.s32' must be a register"),
        ("KERNEL\n  ld.v2.u32 %r1, [out];}", "2:3: error: operand 1 of 'ld.v2.u32' must have 2"),
        ("KERNEL { inner: }\n  bra inner;}", "2:12: error: 'inner' is not declared"),
        ("KERNEL\n  bra %far;}", "2:3: error: '%far' is not a label"),
        ("KERNEL t: .branchtargets %far;\n  brx.idx 0, t;}", "2:3: error: '%far' is not a label"),
        ("KERNEL\n  .reg .b32 out;}", "2:13: error: 'out' is declared twice"),
        ("KERNEL\n  @%r1 ret;}", "2:8: error: a PTX guard must be a predicate"),
        ("KERNEL\n  mov.b32 %r1, 1 / 0;}", "2:21: error: division by zero"),
        ("KERNEL\n  mov.b32 %r1, 09;}", "2:16: error: expected a well-formed number"),
        ("KERNEL\n  /* ret;}", "2:3: error: unterminated comment"),
        ("KERNEL\n  ret;", "2:7: error: expected '}' at the end"),
        ("KERNEL\n" + "{" * 9999, "2:257: error: PTX is nested more than 256 deep"),
        ("\n.global .u32 a[1] = {1, 2};", "2:25: error: too many initial values"),
        ("\n.global .u32 a[1 << 30][1 << 30];", "2:33: error: a PTX variable is over the limit"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_ptx_is_a_located_error(text, message, tmp_path):
    report = simulate(write_module(tmp_path, text), 1, 1, 1, status=1).stderr
    assert report.startswith(f"218 <ptx>:{message}")


def test_ptx_as_editors_save_it(tmp_path):
    module = write_module(tmp_path, "// note\nKERNEL\n st.global.u64 [out], 5;\n}")
    module.write_bytes(b"\xef\xbb\xbf" + module.read_bytes().replace(b"\n", b"\r\n"))
    assert simulate(module, 1, 1, 1).stdout == "5\n"
