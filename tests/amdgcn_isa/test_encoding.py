"""The instruction table and the code object writer, against LLVM's assembler and linker."""

import re
import subprocess

from amd_support import check_assembly, each_chip, llvm_mc, readelf
from support import BUILD, run

PROGRAMS = BUILD / "tests/amdgcn_isa"


def check_listing(chip, listing):
    words, lines = zip(*(line.split("\t") for line in listing.splitlines()), strict=True)
    shown = llvm_mc(chip, "-show-encoding", input="\n".join(lines)).stdout
    theirs = [re.sub("0x|,", "", found) for found in re.findall(r"encoding: \[(.*)\]", shown)]
    assert [row for row in zip(lines, words, theirs, strict=True) if row[1] != row[2]] == []
    return len(lines)


@each_chip
def test_every_row_encodes_as_llvm_does(chip):
    assert check_listing(chip, run(PROGRAMS / "amd-samples", chip).stdout) > 5000


@each_chip
def test_assembly_gives_the_same_object(chip, tmp_path):
    code_object = tmp_path / "sample.co"
    code_object.write_bytes(subprocess.check_output([PROGRAMS / "amd-object", chip, "object"]))
    text = run(PROGRAMS / "amd-object", chip, "assembly").stdout
    assert '.file 1 "a b.cu"\n\t.loc 1 2 2\n' in text
    check_assembly(chip, text, code_object)
    assert "y.kd" in readelf("--all", code_object)
