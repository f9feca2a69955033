"""clang's code objects on the simulator: they pass, and damage to them is noticed."""

import os
import re

import pytest
from amd_support import CHIPS, assemble
from support import HEDDLE, ROOT, TESTS, oracle, run

ON_SIMULATOR = {"HEDDLE_DEVICE": "sim"}


def clang(chip, source, *flags):
    oracle("clang-22")
    oracle("micromamba")
    return run(ROOT / "tools/peers/clang-amd", chip, source, *flags)


def build_around(chip, source, code_object):
    program = code_object.with_suffix("")
    run(HEDDLE, f"-arch={chip}", f"--device-image={code_object}", source, "-o", program)
    return program


def peer_runs():
    """A few of them, or with HEDDLE_SWEEP=1 every source on every chip."""
    sources = {path.stem: path for path in sorted((TESTS / "kernels").glob("*.cu"))}
    del sources["hgemm_wmma"]
    sources["operations"] = TESTS / "amdgcn_isa/operations.cu"
    pairs = [("path_tracer", "gfx90a"), ("gelu_half2", "gfx950"), ("reduce", "gfx1201")]
    pairs += [("operations", "gfx942"), ("operations", "gfx1100")]
    if os.environ.get("HEDDLE_SWEEP"):
        pairs = [(name, chip) for name in sources for chip in CHIPS]
    return [pytest.param(sources[name], chip, id=f"{name}-{chip}") for name, chip in pairs]


@pytest.mark.parametrize(("source", "chip"), peer_runs())
def test_clangs_code_passes(source, chip, tmp_path):
    clang(chip, source, "-o", tmp_path / "peer.co")
    done = run(build_around(chip, source, tmp_path / "peer.co"), env=ON_SIMULATOR)
    assert (done.stdout, done.stderr) == ("PASS\n", "")


def test_damage_to_clangs_code_is_noticed(tmp_path):
    chip, source = "gfx942", TESTS / "kernels/reduce.cu"
    text = clang(chip, source, "-S", "-o", "-").stdout
    code_object = assemble(chip, text, tmp_path / "peer.co")
    program = build_around(chip, source, code_object)
    sound, executable = code_object.read_bytes(), program.read_bytes()
    for pattern, replacement, message in [
        (r"s_waitcnt vmcnt\(0\)", "s_nop 0", "missing wait: v"),
        (r"s_waitcnt lgkmcnt\(0\)", "s_nop 0", "missing wait: s"),
        (r"(amdhsa_accum_offset) \d+", r"\1 4", "registers that the kernel descriptor declares"),
        (r"(amdhsa_next_free_sgpr) \d+", r"\1 2", "registers that the kernel descriptor declares"),
        (r"(amdhsa_group_segment_fixed_size) \d+", r"\1 4", "of shared memory"),
    ]:
        damaged = assemble(
            chip, re.sub(pattern, replacement, text, count=1), code_object
        ).read_bytes()
        assert len(damaged) == len(sound)
        program.write_bytes(executable.replace(sound, damaged))
        assert message in run(program, env=ON_SIMULATOR, status=1).stderr
