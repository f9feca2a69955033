"""The front end's reading of declarations. Each case checks itself with static assertions."""

from support import HEDDLE, files, oracle, run


def flags_of(path):
    first = path.read_text().splitlines()[0]
    return first.removeprefix("// flags:").split() if first.startswith("// flags:") else []


@files("parse/cases", "*.cu")
def test_case_is_accepted(path, tmp_path):
    output = tmp_path / "ast"
    done = run(HEDDLE, "--emit=ast", *flags_of(path), path, "-o", output)
    assert done.stderr == ""
    # The assertions stand in functions, so those must have been checked.
    assert "function " in output.read_text()


@files("parse/cases", "*.cu")
def test_nvcc_accepts_the_case_too(path, tmp_path):
    flags = flags_of(path) or ["-std=c++17"]
    run(oracle("nvcc"), "-ptx", "--expt-relaxed-constexpr", *flags, path, "-o", tmp_path / "ptx")
