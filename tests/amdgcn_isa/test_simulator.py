"""The simulator: right answers, and objections to code that hardware punishes.

A file in cases/ is the body of a kernel, with its chips and the result that each lane leaves in v1.
A line with a comment is needed: without it the simulator must say what the comment does.
"""

import re
import subprocess

import pytest
from amd_support import assemble, each_chip
from support import BUILD, files, run

PROGRAMS = BUILD / "tests/amdgcn_isa"

KERNEL = """
.globl case
.p2align 8
case:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v15, 2, v0
  s_waitcnt lgkmcnt(0)
{body}
  s_nop 7
  global_store_dword v15, v1, s[2:3]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel case
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 8
  .amdhsa_group_segment_fixed_size 256
  .amdhsa_float_denorm_mode_32 3
  {directives}
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
- {{.name: case, .symbol: case.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
   .group_segment_fixed_size: 256, .private_segment_fixed_size: 0, .wavefront_size: {lanes},
   .sgpr_count: 8, .vgpr_count: 16, .max_flat_workgroup_size: 64,
   .args: [{{.offset: 0, .size: 8, .value_kind: by_value}}]}}
...
.end_amdgpu_metadata
"""


def lanes_of(chip):
    return 64 if chip.startswith("gfx9") else 32


def build_case(chip, body, folder):
    lanes = lanes_of(chip)
    directives = ".amdhsa_accum_offset 16" if lanes == 64 else ".amdhsa_wavefront_size32 1"
    if chip == "gfx1100":
        directives += "\n.amdhsa_user_sgpr_count 15"
    text = KERNEL.format(body=body, directives=directives, lanes=lanes)
    if chip == "gfx1201":
        text = text.replace("s_waitcnt lgkmcnt(0)", "s_wait_kmcnt 0")
    return assemble(chip, text, folder / "case.co")


def run_case(chip, body, folder, status=0):
    code_object = build_case(chip, body, folder)
    command = [PROGRAMS / "amd-run", chip, code_object, "case", lanes_of(chip)]
    checked = run(*command, status=status, env={"HEDDLE_CHECK": 1}, timeout=20)
    if "deadlock" not in checked.stderr:
        assert run(*command, status=status, env={"HEDDLE_CHECK": 0}).stdout == checked.stdout
    return checked


@files("amdgcn_isa/cases", "*.s")
def test_case(path, tmp_path):
    chips, result, *lines = path.read_text().splitlines()
    chips = chips.split()[2:]
    for chip in chips:
        words = run_case(chip, "\n".join(lines), tmp_path).stdout.split()[: lanes_of(chip)]
        expected = [eval(result.split(":")[1], {"lane": lane}) for lane in range(len(words))]
        assert [int(word, 16) for word in words] == expected, chip
    for number, line in enumerate(lines):
        if ";" in line:
            rest = "\n".join(lines[:number] + lines[number + 1 :])
            assert line.split("; ")[1] in run_case(chips[-1], rest, tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("v_mov_b32 v16, 0", "v16 is beyond the 16 registers"),
        ("v_accvgpr_write_b32 a0, v0", "a0 is beyond the 0 registers"),
        ("s_mov_b32 s10, 0", "s10 is beyond the 10 registers"),
        ("ds_write_b32 v15, v0 offset:4", "write of 4 bytes at offset 256 of shared memory"),
        ("scratch_store_dword v15, v0, off", "write of 4 bytes at offset 0 of local memory"),
        ("global_store_dword v15, v0, s[4:5]", "write of 4 bytes"),
        ("global_store_dword v15, v0, s[0:1]", "write of constant memory"),
        ("s_setpc_b64 s[2:3]", "no instruction starts at"),
        ("s_trap 2", "the kernel trapped"),
        ("spin: s_sleep 1\ns_branch spin", "deadlock"),
        ("v_cubeid_f32 v1, v1, v1, v1", "does not know the instruction"),
    ],
)
def test_fault(body, message, tmp_path):
    assert message in run_case("gfx942", body, tmp_path, status=1).stderr


def test_the_checker_finds_a_scalar_load_of_what_was_stored(tmp_path):
    def outcome(between, status):
        lines = ["global_store_dword v15, v0, s[2:3]", "s_waitcnt vmcnt(0)", between]
        lines += ["s_load_dword s4, s[2:3], 0x8", "s_waitcnt lgkmcnt(0)"]
        code_object = build_case("gfx942", "\n".join(lines), tmp_path)
        command = [PROGRAMS / "amd-run", "gfx942", code_object, "case", 64]
        return run(*command, status=status, env={"HEDDLE_CHECK": 1}).stderr

    assert re.search(r"stale read.*\n.*thread \(2,0,0\)", outcome("", 1))
    assert outcome("s_dcache_inv", 0) == ""


def test_a_wait_costs_the_latency_that_is_left(tmp_path):
    def cost(*lines):
        return [int(n) for n in run_case("gfx942", "\n".join(lines), tmp_path).stdout.split()[-2:]]

    load, wait = "global_load_dword v1, v15, s[2:3]", "s_waitcnt vmcnt(0)"
    work = ["v_mov_b32 v2, 0"] * 10
    hidden, exposed = cost(load, *work, wait), cost(load, wait, *work)
    assert hidden[0] == exposed[0] == 18
    assert exposed[1] - hidden[1] == 4 * len(work)


def test_a_damaged_file_is_refused(tmp_path):
    code_object = build_case("gfx942", "", tmp_path)
    whole = code_object.read_bytes()
    assert (
        "not gfx950" in run(PROGRAMS / "amd-run", "gfx950", code_object, "case", 1, status=1).stderr
    )
    for size in (0, 40, 700, len(whole) - 1):
        code_object.write_bytes(whole[:size])
        done = run(PROGRAMS / "amd-run", "gfx942", code_object, "case", 1, status=1)
        assert "invalid AMD code object" in done.stderr


@each_chip
def test_far_branches_and_relocations(chip, tmp_path):
    code_object = tmp_path / "sample.co"
    code_object.write_bytes(subprocess.check_output([PROGRAMS / "amd-object", chip, "object"]))
    assert run(PROGRAMS / "amd-run", chip, code_object, "y", 1, "count").stdout.startswith("0 3 0 ")
