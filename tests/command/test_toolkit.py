"""The installed toolkit, moved elsewhere, under the build systems that expect nvcc."""

import os
import shutil
import sys

import pytest
from support import BUILD, ROOT, TESTS, oracle, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", stage)
    return next(stage.rglob("bin/heddle")).parent.parent.rename(stage / "moved")


@pytest.fixture
def env(prefix):
    toolkit = prefix / "lib/heddle"
    path = f"{toolkit}/bin:{os.environ['PATH']}"
    return {"PATH": path, "CUDA_PATH": toolkit, "HEDDLE_DEVICE": "sim"}


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(TESTS / "command/project", tmp_path / "project")


def check(program, env, target):
    stats = program.with_suffix(".jsonl")
    assert run(program, env=env | {"HEDDLE_STATS": stats}).stdout == "41 -5 no error\n"
    assert stats.read_text().count(f'"target": "{target}"') == 2


def test_installing_hides_nothing_of_nvidias(prefix):
    assert {path.name for path in (prefix / "bin").iterdir()} == {"heddle", "heddle-opt"}
    assert all(path.name.startswith("heddle") for path in (prefix / "include").iterdir())
    assert "gpu\\-architecture" in (prefix / "share/man/man1/heddle.1").read_text()


def test_make(project, env):
    run(oracle("make"), cwd=project, env=env)
    check(project / "program", env, "sm_60")
    run("make", "-q", cwd=project, env=env)
    (project / "include/project.h").touch()
    run("make", "-q", cwd=project, env=env, status=1)


def test_cmake(project, env):
    env |= {"HEDDLE_ARCH": "gfx942"}
    run(oracle("cmake"), "-GNinja", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release", cwd=project, env=env)
    run("cmake", "--build", "build", cwd=project, env=env)
    check(project / "build/program", env, "gfx942")


def test_meson(project, env):
    run("meson", "setup", "build", "-Dcuda_args=-arch=sm_90", cwd=project, env=env)
    run("ninja", "-C", "build", cwd=project, env=env)
    check(project / "build/program", env, "sm_90")


def test_examples_against_the_installed_library(prefix, tmp_path):
    description = next(prefix.rglob("heddle.pc"))
    env = {"LD_LIBRARY_PATH": description.parent.parent}
    query = [f"--define-variable=prefix={prefix}", "--cflags", "--libs", description]
    flags = run(oracle("pkg-config"), *query).stdout.split()
    run("cc", ROOT / "examples/embed.c", *flags, "-o", tmp_path / "embed")
    shown = run(tmp_path / "embed", "sm_90", "gfx942", "tpu", env=env).stdout
    assert shown.count("_Z7squaresIfEviPT_") == shown.count("8 bytes at 8") == 3
    for target, product in [("sm_90", "mul."), ("gfx942", "v_mul_f32"), ("tpu", "fmul")]:
        assert product in run(sys.executable, ROOT / "examples/embed.py", target, env=env).stdout


def test_as_a_meson_subproject(tmp_path):
    """Only configures: building would compile the library a second time."""
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/heddle").symlink_to(ROOT)
    (tmp_path / "meson.build").write_text(
        "project('client', 'c')\n"
        f"executable('embed', '{ROOT}/examples/embed.c', dependencies: dependency('heddle'))\n"
    )
    run("meson", "setup", "--wrap-mode=forcefallback", "build", cwd=tmp_path)
    assert (
        "subprojects/heddle/libheddle.so"
        in run("ninja", "-C", "build", "-t", "query", "embed", cwd=tmp_path).stdout
    )
