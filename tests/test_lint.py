"""Formatting and static checks of the project's own C and Python."""

import json
import os

import pytest
from support import BUILD, ROOT, oracle, run

C_FOLDERS = ["src", "include", "tools", "tests", "examples", "rt"]
# CUDA C++ headers, and inputs that tests give to the compiler.
NOT_C = ("rt/include/", "tests/programs/", "tests/kernels/", "tests/raise/")
TIDY_BATCHES = 8


def c_files():
    found = (p for folder in C_FOLDERS for p in (ROOT / folder).rglob("*.[ch]"))
    names = (str(path.relative_to(ROOT)) for path in found)
    return sorted(name for name in names if not name.startswith(NOT_C) and "/cases/" not in name)


def python_sources():
    def is_python(path):
        return path.suffix == ".py" or path.read_bytes().startswith(b"#!/usr/bin/env python")

    found = (p for folder in ["tools", "examples", "rt", "src"] for p in (ROOT / folder).rglob("*"))
    return sorted(p for p in found if p.is_file() and p.suffix in ("", ".py") and is_python(p))


def test_clang_format():
    run(oracle("clang-format-14"), "--dry-run", "-Werror", *c_files(), cwd=ROOT)


@pytest.mark.parametrize("batch", range(TIDY_BATCHES))
def test_clang_tidy(batch):
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    built = {os.path.relpath(BUILD / command["file"], ROOT) for command in commands}
    sources = [name for name in c_files() if name in built][batch::TIDY_BATCHES]
    run(oracle("clang-tidy-14"), "--quiet", "-p", BUILD, *sources, cwd=ROOT, timeout=900)


def test_ruff():
    run(oracle("ruff"), "check", "tests", *python_sources(), cwd=ROOT)


def test_mypy():
    run(oracle("mypy"), "--scripts-are-modules", *python_sources(), cwd=ROOT)
