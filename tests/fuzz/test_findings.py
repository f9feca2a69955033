"""What the fuzzers once found. A case's name starts with its reader's, and a dot."""

from support import BUILD, files, run


@files("fuzz/cases", "*")
def test_finding_is_handled(path):
    with open(path, "rb") as case:
        run(BUILD / "tests/fuzz/replay", stdin=case, env={"FUZZ_READER": path.stem})
