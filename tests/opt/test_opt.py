"""The optimiser: its rewrite rules, random programs, and one small case for each behaviour.

A case is IR text whose comments say what to do:

    ; passes: a,b          or -O for the whole pipeline, or any other options
    ; f(1,2) = 3           a result, which must hold both before and after
    ; f has 2: REGEX       how often the printed function matches afterwards
"""

import re

import pytest
from support import BUILD, HEDDLE, HEDDLE_OPT, files, oracle, run


@files("opt/cases", "*.ir")
def test_case(path):
    text = path.read_text()
    words = re.search(r"^; passes: (.*)$", text, re.MULTILINE)[1].split()
    options = [word if word.startswith("-") else f"--passes={word}" for word in words]
    output = run(HEDDLE_OPT, path, *options).stdout
    counts = re.findall(r"^; (\w+) has (\d+): (.*)$", text, re.MULTILINE)
    assert counts
    for name, count, pattern in counts:
        body = re.search(rf"@{name}\(.*\{{\n((?s:.*?))^\}}", output, re.MULTILINE)[1]
        assert len(re.findall(pattern, body)) == int(count), f"{name}: {pattern}\n{body}"
    for name, args, result in re.findall(r"^; (\w+)\((.*)\) = (.*)$", text, re.MULTILINE):
        for passes in [], options:
            assert run(HEDDLE_OPT, path, *passes, f"--run={name},{args}").stdout == result + "\n"


def test_rules_facts_and_division_agree_with_the_evaluator():
    assert run(BUILD / "tests/opt/rules").stdout == "0 failures\n"


def test_random_programs_keep_their_results():
    assert run(BUILD / "tests/opt/programs", 0, 1500).stdout == "0 failures\n"


def test_random_expressions_give_the_evaluators_values_on_every_backend():
    assert run(BUILD / "tests/opt/rewrites", 0, 400).stdout == "0 failures\n"


# Each once flushed the wrong denormals around bf16.
@pytest.mark.parametrize("seed", [33, 935, 1705])
def test_expressions_that_once_failed(seed):
    assert run(BUILD / "tests/opt/rewrites", seed, 1).stdout == "0 failures\n"


@pytest.mark.parametrize("target", ["sm_75", "sm_80", "sm_90"])
def test_ptxas_accepts_random_expressions(target, tmp_path):
    first = 100 * int(target[3:])
    texts = [run(BUILD / "tests/opt/rewrites", first + i).stdout for i in range(25)]
    kernels = [text.partition("\n")[2].replace("@k(", f"@k{i}(") for i, text in enumerate(texts)]
    (tmp_path / "k.ir").write_text("heddle_ir 1\n" + "".join(kernels))
    run(HEDDLE, f"-arch={target}", "--device-opt=0", "-ptx", "k.ir", cwd=tmp_path)
    run(oracle("ptxas"), "-O0", f"-arch={target}", "k.ptx", cwd=tmp_path)
