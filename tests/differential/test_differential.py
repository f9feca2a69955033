"""Generated programs give the host compiler's results on every kind of GPU, optimised and not."""

import runpy

from support import ROOT, oracle, run


def sweep(tool, folder, *words):
    return run(ROOT / "tools" / tool, f"--save={folder}", f"--cache={folder}", *words, timeout=900)


def test_random_kernels(tmp_path):
    done = sweep("differential", tmp_path, "--first=170", "--count=60")
    assert done.stdout == "60 agree, 0 differ, 0 passed over\n"


def test_csmith_programs(tmp_path):
    oracle("csmith")
    assert " agree, 0 differ" in sweep("csmith-sweep", tmp_path, "--count=6").stdout


def test_the_bugs_to_plant_still_fit_the_source():
    bugs = runpy.run_path(ROOT / "tools/generator/bugs.py")["BUGS"]
    assert [bug.name for bug in bugs if (ROOT / bug.path).read_text().count(bug.right) != 1] == []
