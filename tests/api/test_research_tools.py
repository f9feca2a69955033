"""A backend built outside the tree, and the report."""

import html.parser
import shutil

import pytest
from support import BUILD, GPU_TARGETS, HEDDLE, ROOT, run

EXAMPLE = ROOT / "examples/c-backend"


@pytest.fixture(scope="module")
def backend(tmp_path_factory):
    """The example, built as docs/writing-a-backend.md says, against installed files alone."""
    folder = tmp_path_factory.mktemp("backend")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    [description] = folder.rglob("heddle-backend.pc")
    prefix = next(folder.rglob("bin/heddle")).parent.parent
    flags = run(
        "pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", description
    )
    shutil.copy(EXAMPLE / "backend.c", folder)
    strict = ["-Wall", "-Werror", "-Wl,--no-undefined"]
    run(
        "cc",
        "-shared",
        "-fPIC",
        *strict,
        "backend.c",
        *flags.stdout.split(),
        "-o",
        "c.so",
        cwd=folder,
    )
    return folder / "c.so"


@pytest.mark.parametrize("level", ["0", "1"])
def test_the_example_backend_runs_a_kernel(backend, level, tmp_path):
    source, program = tmp_path / "collatz.c", tmp_path / "collatz"
    flags = [f"--backend={backend}", f"--device-opt={level}", "-cubin"]
    run(HEDDLE, *flags, EXAMPLE / "collatz.cu", "-o", source)
    run("cc", source, EXAMPLE / "main.c", "-lm", "-o", program)
    assert run(program).stdout == "27 takes 111 steps, and ends on a mean of 7.5\n"


def test_a_backend_reports_located_errors(backend, tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k() {\n  __syncthreads();\n}\n")
    done = run(HEDDLE, f"--backend={backend}", "-cubin", "k.cu", cwd=tmp_path, status=1)
    assert done.stderr.startswith("k.cu:2:") and "cannot do this 'barrier'" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["k.cu"]


def test_a_library_that_is_no_backend():
    done = run(HEDDLE, f"--backend={BUILD}/libheddle.so", "-cubin", "k.cu", status=1)
    assert "cannot load a backend" in done.stderr


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.lines, self.place = [], [], None
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.place = dict(attributes).get("data-at")

    def handle_data(self, data):
        self.lines.append((self.place, data.strip()))


@pytest.mark.parametrize("target", GPU_TARGETS[:2])
def test_the_report_links_lines_and_keeps_source_as_text(target, tmp_path):
    statement = "*p = *p * *p; // </p><script>alert(1)</script> &amp;"
    source = tmp_path / "<img src=x>.cu"
    source.write_text(f"__global__ void square(float *p) {{\n  {statement}\n}}\n")
    report = tmp_path / "report.html"
    run(HEDDLE, f"-arch={target}", "--emit=asm", f"--report={report}", source)
    page = Page(report.read_text())
    assert page.tags.count("script") == 1 and "img" not in page.tags
    linked = [text for place, text in page.lines if place == "0:2"]
    assert statement in linked
    assert any("fmul" in text for text in linked)
    assert any(text.startswith(("mul.f32", "v_mul_f32")) for text in linked)
