"""However a compile ends, it leaves no partial output and no temporary file; and no shell runs."""

import os
import resource
import signal
import subprocess

import pytest
from support import HEDDLE, oracle, run

PROGRAM = """__device__ int table[3000] = {1, 2};
__global__ void k(int *p) { *p = table[*p]; }
int main() { return sizeof TEXT; }
"""
# Stands for the host compiler, and ends badly once it has begun to write the file named.
FAULTY_COMPILER = """#!/bin/sh
for word; do [ "$last" = -o ] && output=$word; last=$word; done
case $output in
  $FAULTY_OUTPUT) echo partial >"$output"; eval "$FAULT" ;;
  *) exec g++ "$@" ;;
esac
"""


@pytest.fixture
def folder(tmp_path):
    """Holds k.cu and the temporary files, and must hold only k.cu afterwards."""
    work = tmp_path / "work"
    work.mkdir()
    (work / "k.cu").write_text(PROGRAM)
    yield work
    assert os.listdir(work) == ["k.cu"]


def heddle(folder, *words, env=None, **options):
    env = {"TMPDIR": folder} | (env or {})
    return run(HEDDLE, '-DTEXT=""', *words, cwd=folder, env=env, status=None, **options)


@pytest.mark.parametrize(
    "words, room",
    [("-ptx", 100), ("-arch=gfx942 -cubin", 100), ("-c", 0), ("-c", 20_000), ("", 900_000)],
)
@pytest.mark.parametrize("action", [signal.SIG_IGN, signal.SIG_DFL], ids=["error", "signal"])
def test_a_full_disk(folder, words, room, action):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, action)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    done = heddle(folder, "k.cu", *words.split(), preexec_fn=fill_disk)
    assert done.returncode and (done.stderr or action == signal.SIG_DFL)


def test_a_full_device_is_not_removed(folder):
    (folder / "full").symlink_to("/dev/full")
    assert "No space left" in heddle(folder, "k.cu", "-ptx", "-o", "full").stderr
    (folder / "full").unlink()


@pytest.mark.parametrize("words, output", [("", "*"), ("-c", "k.o"), ("", "a.out")])
@pytest.mark.parametrize("fault", ["exit 1", "kill -KILL $$", "kill -TERM $PPID; exec sleep 60"])
def test_a_failing_host_compiler_or_an_interrupt(folder, words, output, fault):
    compiler = folder.parent / "faulty"
    compiler.write_text(FAULTY_COMPILER)
    compiler.chmod(0o755)
    env = {"FAULTY_OUTPUT": output, "FAULT": fault}
    assert heddle(
        folder, "k.cu", "-ccbin", compiler, *words.split(), env=env, timeout=50
    ).returncode


def test_names_and_flags_are_only_text(tmp_path):
    odd = "a b;`touch x`$(touch x)'\"\\&*\u00e9"
    (tmp_path / odd).mkdir()
    (tmp_path / odd / f"{odd}.cu").write_text(PROGRAM)
    text = "$(touch x);`touch x` > x"
    words = [f'-DTEXT="{text}"', f"-I{odd}", f"-L{odd}", f"{odd}/{odd}.cu", "-o", f"{odd}/{odd}"]
    run(HEDDLE, *words, "-g", "-lineinfo", cwd=tmp_path, env={"TMPDIR": tmp_path / odd})
    assert subprocess.run([tmp_path / odd / odd]).returncode == len(text) + 1
    assert os.listdir(tmp_path) == [odd]
    assert sorted(os.listdir(tmp_path / odd)) == [odd, f"{odd}.cu"]


def test_the_command_links_nothing_that_starts_a_shell():
    symbols = run(oracle("nm"), "--undefined-only", HEDDLE).stdout.split()
    names = {symbol.partition("@")[0] for symbol in symbols}
    assert "posix_spawnp" in names and not names & {"system", "popen", "wordexp"}
