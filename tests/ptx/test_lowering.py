"""PTX read into IR and written out again means what it meant.

The simulator gives each instruction its meaning without the IR, so it judges the reader, the
optimiser and the backend together.
"""

import itertools
import math
import re
import struct

import pytest
from support import BUILD, HEDDLE_OPT, TESTS, oracle, run

WORDS = [0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x3FC00000, 0xC2F7BA81, 0x7F800000]
WORDS += [0x00807C00, 0x4B7F3C01, 0x12345678, 0x4F80FBFF]
THREADS, BLOCKS = 96, 6
PROLOGUE = f""".version 8.0 .target sm_90 .address_size 64
.const .align 4 .b32 words[] = {{{", ".join(map(str, WORDS))}}};
.entry test(.param .u64 results, .param .u64 unwritten, .param .u64 freed) {{
.reg .b16 x, y, z, h; .reg .b32 a, b, c, n, m, r, t, i; .reg .b64 A, B, C, R, out;
.reg .pred p, q, w;
mov.u32 t, %ctaid.x; mov.u32 i, %tid.x; mad.lo.u32 t, t, {THREADS}, i;
ld.param.u64 out, [results]; mad.wide.u32 out, t, 8, out;
mov.u64 A, words; rem.u32 i, t, 12; mad.wide.u32 R, i, 4, A; ld.const.b32 a, [R];
div.u32 i, t, 12; rem.u32 i, i, 12; mad.wide.u32 R, i, 4, A; ld.const.b32 b, [R];
div.u32 i, t, 29; rem.u32 i, i, 12; mad.wide.u32 R, i, 4, A; ld.const.b32 c, [R];
mov.b64 A, {{c, a}}; mov.b64 B, {{a, b}}; mov.b64 C, {{b, c}};
mov.b32 {{x, z}}, a; mov.b32 {{y, h}}, b; xor.b16 z, z, h;
rem.u32 n, t, 67; div.u32 m, t, 13; setp.lt.u32 q, n, 40;
"""
STORES = {"r": "st.b32 {}, r", "R": "st.b64 {}, R", "h": "st.b16 {}, h"}
STORES["p"] = "selp.b32 r, 1, 0, p; st.b32 {}, r"


def expand(form):
    pieces = re.split(r"\{(.*?)\}", form)
    choices = [piece.split(",") if i % 2 else [piece] for i, piece in enumerate(pieces)]
    return ["".join(chosen) for chosen in itertools.product(*choices)]


def forms():
    lines = (TESTS / "ptx/forms.txt").read_text().splitlines()
    return [form for line in lines if not line.startswith("#") for form in expand(line)]


def kernel(instructions):
    text = PROLOGUE
    for index, code in enumerate(instructions):
        result = re.search(r"(\w)(?:\.\w+)?,", code.split(";")[-1])[1]
        text += f"{code}; {STORES[result].format(f'[out+{8 * THREADS * BLOCKS * index}]')};\n"
    return text + "}\n"


def simulate(module, count):
    words = run(BUILD / "tests/sim/run-ptx", module, BLOCKS, THREADS, count * THREADS * BLOCKS)
    return words.stdout.split()


def is_nan(code, word):
    """Which NaN a conversion or a double-precision instruction gives is not specified."""
    kind = re.match(r"(?:cvt[.a-z]*\.f32\.|(?!cvt|set)\S*\.f64 )", code)
    layout = "f" if code.startswith("cvt") else "d"
    return kind and math.isnan(struct.unpack_from(layout, struct.pack("Q", int(word)))[0])


@pytest.mark.parametrize(
    "options",
    [["--arch=sm_90"], ["--arch=sm_90", "-O"], ["--arch=sm_80", "-O"], ["--arch=sm_75", "-O"]],
    ids=" ".join,
)
def test_instructions_keep_their_meaning(options, tmp_path):
    instructions = forms()
    original, rewritten = tmp_path / "original.ptx", tmp_path / "rewritten.ptx"
    original.write_text(kernel(instructions))
    run(HEDDLE_OPT, original, *options, "--emit=asm", "-o", rewritten)
    wanted, got = (simulate(module, len(instructions)) for module in [original, rewritten])
    differences = {}
    for index, pair in enumerate(zip(wanted, got, strict=True)):
        if pair[0] != pair[1]:
            code = instructions[index // (THREADS * BLOCKS)]
            if not (is_nan(code, pair[0]) and is_nan(code, pair[1])):
                differences.setdefault(
                    code, (index % (THREADS * BLOCKS), *map(hex, map(int, pair)))
                )
    assert not differences, "\n".join(map(str, differences.items()))
    run(oracle("ptxas"), "-O0", options[0][1:], rewritten, "-o", tmp_path / "out.cubin")


def inline(text, constraints, target):
    module = f"""heddle_ir 1
exported function @f(i32 %x) i32 {{
entry:
  %outputs = asm tuple "{text}" "{constraints}" %x
  %result = project i32 %outputs, 0
  ret %result
}}
"""
    options = [f"--arch={target}", "--emit=asm"] if target else ["--run=f,5"]
    return run(HEDDLE_OPT, "-", *options, input=module, status=None)


def test_inline_arithmetic_becomes_ir():
    assert "\tmad.lo.s32" in inline("mad.lo.u32 %0, %1, %1, 7;", "r:r", "sm_90").stdout


def test_an_unknown_instruction_passes_through_on_nvidia_only():
    text = "wgmma.fence.sync.aligned; mov.u32 %0, %%clusterid.x;"
    assert "wgmma.fence.sync.aligned; mov.u32 %r" in inline(text, "r:r", "sm_90a").stdout
    refused = inline(text, "r:r", None)
    assert refused.returncode == 1
    assert (
        "-:4:3: error: the PTX instruction 'wgmma.fence.sync.aligned' is unknown" in refused.stderr
    )


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_a_branch_out_of_an_asm_statement_is_refused(target):
    refused = inline("mov.u32 %0, %1; bra elsewhere;", "r:r", target)
    assert "-:4:3: error: 'elsewhere' is not a label in this asm statement" in refused.stderr


def test_inline_labels_and_scoped_registers():
    loop = "{ .reg .pred p; .reg .u32 n; mov.u32 n, %0; again: sub.u32 n, n, 1; add.u32 %0, %0, n;"
    assert inline(loop + " setp.ne.u32 p, n, 0; @p bra again; }", "r:r0", None).stdout == "15\n"
