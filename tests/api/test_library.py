"""heddle.h as an embedder sees it, NVRTC over it, and the disk cache."""

import pytest
from support import BUILD, HEDDLE, TESTS, run

TARGETS = ["sm_90", "gfx942"]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "check, count",
    [("results", 1), ("diagnostics", 1), ("threads", 10), ("growth", 300), ("exhaustion", 1)],
)
def test_embedding(check, count, target):
    assert run(BUILD / "tests/api/embedding", check, target, count).stdout == "PASS\n"


@pytest.mark.parametrize("library, flags", [("libheddle.so", "-D"), ("libheddle.a", "-g")])
def test_only_the_interface_is_exported(library, flags):
    lines = run("nm", flags, "--defined-only", BUILD / library).stdout.splitlines()
    names = [line.split()[2] for line in lines if line.count(" ") == 2]
    assert "heddle_compile" in names and all(name.startswith("heddle_") for name in names)


def test_nvrtc(tmp_path):
    run(HEDDLE, TESTS / "api/nvrtc_client.cpp", "-lnvrtc", "-lcuda", "-o", tmp_path / "client")
    for target in TARGETS:
        env = {"HEDDLE_DEVICE": "sim", "HEDDLE_ARCH": target, "HEDDLE_TARGET": target}
        assert run(tmp_path / "client", env=env).stdout == "_Z3addIlEvPT_ 142\n"


def test_cache(tmp_path):
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
    (tmp_path / "k.cu").write_text("#include <v.h>\n__global__ void k(int *p) { *p = V; }\n")
    (tmp_path / "second/v.h").write_text("#define V 1111\n")

    def compile_it(*flags):
        """The PTX, and the identity of each entry, which changes when it is written again."""
        words = ["-ptx", "-Ifirst", "-Isecond", "--cache=cache", *flags, "k.cu", "-o", "-"]
        ptx = run(HEDDLE, *words, cwd=tmp_path).stdout
        return ptx, {path: path.stat().st_ino for path in (tmp_path / "cache").iterdir()}

    ptx, entries = compile_it()
    assert "1111" in ptx and compile_it() == (ptx, entries)
    (entry,) = entries
    whole = entry.read_bytes()
    for damaged in (whole[:-1], whole.replace(b"1111", b"1112"), b""):
        entry.write_bytes(damaged)
        assert compile_it()[0] == ptx and entry.read_bytes() != damaged
    (tmp_path / "second/v.h").write_text("#define V 2222\n")
    assert "2222" in compile_it()[0]
    (tmp_path / "first/v.h").write_text("#define V 3333\n")
    assert "3333" in compile_it()[0]
    assert len(compile_it("-arch=sm_90")[1]) == 2
