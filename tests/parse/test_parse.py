"""The front end's reading of declarations. Each case checks itself with static assertions."""

from support import HEDDLE, files, run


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
