"""What the front end says about mistakes. A `// error:` or `// note:` is expected on its line."""

import re

from support import HEDDLE, files, run

MESSAGE = r"(error|warning|note): (.*)"


@files("parse/diagnostics", "*.cu")
def test_messages(path, tmp_path):
    expected = [
        (number, *mark.groups())
        for number, line in enumerate(path.read_text().splitlines(), 1)
        for comment in line.split("//")[1:]
        if (mark := re.match(rf" {MESSAGE}", comment.rstrip()))
    ]
    output = tmp_path / "out.ptx"
    errors = run(HEDDLE, "-ptx", path, "-o", output, status=1).stderr
    given = [
        (int(line), severity, text)
        for line, severity, text in re.findall(rf"^.*\.cu:(\d+):\d+: {MESSAGE}", errors, re.M)
    ]
    for line, severity, words in expected:
        assert any(each[:2] == (line, severity) and words in each[2] for each in given), errors
    # One mistake gives one error.
    assert sorted(line for line, severity, _ in given if severity == "error") == [
        line for line, severity, _ in expected if severity == "error"
    ], errors
    assert not output.exists()
