"""LLVM's tools as oracles for AMD code objects."""

import re

import pytest
from support import oracle, run

CHIPS = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
each_chip = pytest.mark.parametrize("chip", CHIPS)


def llvm_mc(chip, *arguments, **options):
    command = [oracle("llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    return run(*command, *arguments, **options)


def assemble(chip, text, output, script=None):
    """Assembles and links a code object."""
    llvm_mc(chip, "-filetype=obj", "-o", f"{output}.o", input=text)
    run(oracle("ld.lld-22"), "-shared", f"{output}.o", "-o", output, *["-T", script] * bool(script))
    return output


def readelf(*arguments):
    done = run(oracle("llvm-readelf-22"), *arguments)
    assert not done.stderr
    return done.stdout


def sections(path):
    """The address and bytes of each section that holds code or data."""
    image = path.read_bytes()
    rows = re.findall(r"\] (\S+) +(PROGBITS|NOBITS) +(\w+) (\w+) (\w+)", readelf("-S", path))
    return {
        name: (int(address, 16), image[int(at, 16) :][: int(size, 16) * (kind == "PROGBITS")])
        for name, kind, address, at, size in rows
        if name in (".rodata", ".text", ".data", ".bss") and int(size, 16)
    }


def check_assembly(chip, text, code_object):
    """Requires that LLVM makes the same code, data, relocations and metadata from the text."""
    ours = sections(code_object)
    script = code_object.with_suffix(".lds")
    places = "".join(f"{name} {at:#x} : {{ *({name}) }}\n" for name, (at, _) in ours.items())
    script.write_text(f"SECTIONS {{\n{places}}}\n")
    linked = assemble(chip, text, code_object.with_suffix(".llvm"), script)
    assert sections(linked) == ours

    notes, their_notes = (readelf("--notes", path) for path in (code_object, linked))
    assert "Invalid" not in notes
    assert notes.split("AMDGPU Metadata:")[1] == their_notes.split("AMDGPU Metadata:")[1]
    row = re.compile(r"(\w+) +\w+ R_AMDGPU(.*)")
    assert row.findall(readelf("-r", code_object)) == row.findall(readelf("-r", linked))
