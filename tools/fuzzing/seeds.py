"""Small inputs for each reader, cut from the tests, and the words of its language."""

import pathlib
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator

ROOT = pathlib.Path(__file__).resolve().parent.parent.parent
LONGEST = 4096
# Stand for the tests' harnesses.
MIX = (
    "template <class... T> __device__ constexpr long mix(T... x) { return (0 + ... + (long)x); }\n"
)
LOG = "struct Log { long sum; template <class... T> __device__ void operator()(T... x) "
LOG += "{ ((sum += (long)x), ...); } __device__ int put(int x) { return sum += x; } };\n"
NOISY = "struct Noisy { Log *log; int id; FN Noisy(Log &l, int i) : log(&l), id(i) {} "
NOISY += "FN Noisy(const Noisy &o) : Noisy(*o.log, o.id) {} FN ~Noisy() { (*log)(id); } };\n"
HEADERS = "algorithm array cstdint functional limits new tuple type_traits utility".split()
KERNEL = """.version 8.0 .target sm_90 .address_size 64
.entry k(.param .u64 to) {{
.reg .b16 x, y, z, h; .reg .b32 a, b, c, n, m, r; .reg .b64 A, B, C, R; .reg .pred p, q, w;
ld.param.u64 A, [to]; ld.v2.b64 {{B, C}}, [A]; mov.b64 {{a, b}}, B; mov.b32 {{x, y}}, a;
{};
st.b32 [A], r; st.b16 [A+4], h; @p st.b64 [A+8], R;
}}
"""
TABLES = {
    "preprocessor": ["src/base/spellings.def"],
    "cuda": ["src/base/spellings.def"],
    "ptx": ["src/ptx/*.def", "src/ptx/parse.c", "src/ptx/declaration.c"],
    "ir": ["src/ir/ops.def", "src/ir/op.c", "src/ir/read.c"],
    "object": ["src/ir/ops.def", "src/ir/op.c", "src/ir/read.c"],
    "code-object": ["rt/sim/amdgcn/image.c"],
}


def texts(*patterns: str) -> Iterator[str]:
    for pattern in patterns:
        yield from (path.read_text() for path in sorted(ROOT.glob(pattern)))


def completed(case: str) -> str:
    head = "".join(f"#include <{name}>\n" for name in HEADERS if "std::" in case)
    head += MIX * ("mix(" in case) + LOG * ("Log" in case) + NOISY * ("Noisy" in case)
    return re.sub(r"\b(FN|HD)\b", "__device__", head + case).replace("TYPE(", "sizeof(")


def cuda() -> Iterator[str]:
    for text in texts("tests/semantics/cases/*.cu", "tests/semantics/invalid.cu"):
        for case in re.split(r"(?m)^(?=namespace \w+ \{$)", text)[1:]:
            yield completed(re.sub(r"\bTEST\b", "__global__ void k(Log &see, int one)", case))
    for text in texts("tests/language/cases/*.cu"):
        for case in re.findall(r"(?ms).*?^TEST\(.*?(?=^[^ }]|\Z)", text.partition("\n\n")[2]):
            call = "__global__ void k(long *p) { *p = test(*p); }\n"
            yield completed(re.sub(r"TEST\(\w+\)", "FN long test(int n)", case) + call)
    yield from texts("tests/parse/*/*.cu", "tests/lower/cases/*.cu", "tests/host/cases/*.cu")
    for text in texts("tests/kernels/*.cu", "tests/programs/*/*.cu"):
        yield re.split(r"(?m)^(?:#ifndef KERNEL_ONLY|int main)", text)[0].replace(
            '#include "', "//"
        )


def compiled(heddle: pathlib.Path, sources: Iterable[str], *flags: str) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = pathlib.Path(folder, "seed.cu"), pathlib.Path(folder, "seed")
        for text in sources:
            source.write_text(text)
            command = [str(word) for word in (heddle, "-std=c++20", *flags, source, "-o", output)]
            if not subprocess.run(command, capture_output=True).returncode:
                yield output.read_bytes()


def written(reader: str) -> Iterator[str]:
    if reader == "preprocessor":
        yield from texts("tests/lex/cases/*.cu", "rt/include/std/c*", "rt/include/heddle/*.h")
    if reader == "cuda":
        yield from cuda()
    if reader == "ptx":
        yield from texts("tests/sim/*/*.ptx")
        for line in "".join(texts("tests/ptx/forms.txt")).splitlines():
            yield KERNEL.format(re.sub(r"\{(.*?)[,}](.*?\})?", r"\1", line))
        for line in "".join(texts("tests/sim/instructions.txt")).splitlines():
            yield KERNEL.format(line.partition("=>")[0])
    if reader == "ir":
        yield from texts("tests/ir/cases/*.ir", "tests/opt/cases/*.ir")


def seeds(reader: str, heddle: pathlib.Path) -> Iterator[bytes]:
    yield from (text.encode() for text in written(reader) if len(text) <= LONGEST)
    sources = list(cuda())
    if reader in ("ptx", "ir"):
        output = "-ptx" if reader == "ptx" else "--emit=ir"
        yield from (
            s for s in compiled(heddle, sources, "-arch=sm_90", output) if len(s) <= LONGEST
        )
    if reader == "code-object":
        yield from compiled(heddle, sources[::20], "-arch=gfx942", "-cubin")
    if reader == "object":
        yield from compiled(heddle, sources[::60], "-arch=sm_90", "-dc")


def dictionary(reader: str) -> str:
    words = {word for text in texts(*TABLES[reader]) for word in re.findall(r'"([^\s"\\]+)"', text)}
    return "".join(f'"{word}"\n' for word in sorted(words) if word.isascii() and len(word) < 40)
