"""The Gemmini target: its schedules, its simulator's checks and cycles, and its C."""

import json
import random
import re

import pytest
from support import BUILD, HEDDLE, TESTS, oracle, run

DRIVER = BUILD / "tests/systolic/run-gemmini"
SOURCE = TESTS / "systolic/cases/gemmini.cu"
LAUNCHES = {
    launch.split("<")[0]: (unit, launch)
    for unit, launch in re.findall(r"^// (int8|fp32|host): (.*)", SOURCE.read_text(), re.M)
}
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Werror"]


def product(*words):
    return json.loads(run(DRIVER, "product", *words).stdout)


@pytest.mark.parametrize("kind", ["int8", "fp32"])
def test_products_of_any_shape_on_any_build(kind):
    chance = random.Random(kind)
    for shape in [(1, 2, 1), (1, 700, 3), (900, 1, 65), (3, 5, 9000), (130, 270, 600)]:
        product(kind, *shape)
    for _ in range(60):
        dim = chance.choice([4, 8, 16, 32])
        rows = [4 * dim * chance.choice([1, 2, 6, 64]), 2 * dim * chance.choice([1, 2, 8])]
        product(kind, *(chance.randint(1, 150) for _ in range(3)), dim, *rows)


def test_a_large_product_keeps_the_array_busy():
    figures = product("int8", 512, 512, 512)
    assert figures["utilization"] == pytest.approx(512**3 / 256 / figures["cycles"], abs=1e-5)
    assert 0.9 <= figures["utilization"] < 1


def test_a_thin_product_is_bound_by_memory():
    assert product("int8", 512, 512, 16)["cycles"] > 512 * 512 * 4 / 16


def local(address, rows=16, columns=16):
    return rows << 48 | columns << 32 | address


ACCUMULATOR, ADD, FULL, NOWHERE, MEMORY = 1 << 31, 1 << 30, 1 << 29, 0xFFFFFFFF, 0x10000
CONFIGURE = [
    (0, 0x3F80000000010004, 1 << 48),
    (0, 0x3F80000000100101, 16),
    (0, 2, 0x3F80000000000040),
]
LOAD = (2, MEMORY, local(0))
PRELOAD = (6, local(0), local(ACCUMULATOR))
COMPUTE = (4, local(0), local(NOWHERE))
STORE = (3, MEMORY, local(ACCUMULATOR | FULL))


def stream(*commands, status=0):
    text = "".join(f"{funct} {rs1:x} {rs2:x}\n" for funct, rs1, rs2 in [*CONFIGURE, *commands])
    done = run(DRIVER, "stream", input=text, status=status)
    return done.stderr if status else json.loads(done.stdout)["cycles"]


FAULTS = {
    "overruns the scratchpad": [(2, MEMORY, local(16384 - 15))],
    "overruns the accumulator": [LOAD, (6, local(0), local(ACCUMULATOR | 1009)), COMPUTE],
    "larger than the array": [(2, MEMORY, local(0, rows=17))],
    "longer than one request": [(2, MEMORY, local(0, columns=65))],
    "outside the matrices": [(2, 2 * MEMORY - 255, local(0))],
    "never written": [LOAD, (6, local(0), local(ACCUMULATOR | ADD)), COMPUTE],
    "does not follow a preload": [LOAD, COMPUTE],
    "has no weights": [LOAD, PRELOAD, (5, local(0), local(NOWHERE))],
    "shapes disagree": [LOAD, PRELOAD, (4, local(0, columns=8), local(NOWHERE))],
    "before its configuration": [(1, MEMORY, local(0))],
    "not modelled": [(8, 0, 0)],
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_command_is_named(fault):
    message = stream(*FAULTS[fault], status=1)
    assert fault in message and f"command {3 + len(FAULTS[fault])} " in message


def test_cycles_follow_latency_bandwidth_and_dependences():
    assert stream(LOAD) > 100 + 16
    assert stream(LOAD, PRELOAD, COMPUTE, STORE) > stream(LOAD) + 3 * 16 + 100 + 64
    loads = [(2, MEMORY, local(16 * i)) for i in range(1, 41)]
    assert stream(*loads) > 40 * 256 / 16
    work = [LOAD] + [PRELOAD, COMPUTE] * 4
    independent, overwriting = (stream(*work, (2, MEMORY, local(row))) for row in (16, 0))
    assert independent + 4 * 16 < overwriting


def emit(launch, output, *flags):
    run(HEDDLE, "-arch=gemmini", "--emit=asm", f"--launch={launch}", *flags, SOURCE, "-o", output)
    return output


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gemmini")
    run(HEDDLE, "-arch=gemmini", "--emit=ir", SOURCE, "-o", folder / "kernels.ir")
    for name, (_, launch) in LAUNCHES.items():
        emit(launch, folder / f"{name}.c")
    (folder / "port.h").write_text(
        "#include <stdint.h>\n"
        "void test_issue(uint32_t, uint64_t, uint64_t);\n"
        "#define GEMMINI_ISSUE(port, ...) test_issue(__VA_ARGS__)\n"
        "#define GEMMINI_FENCE()\n"
    )
    return folder


@pytest.mark.parametrize("name", LAUNCHES)
def test_generated_c_computes_the_tensor_program(built, name):
    unit, launch = LAUNCHES[name]
    library = built / f"{name}.so"
    flags = [*STRICT, "-shared", "-fPIC", "-include", built / "port.h"]
    run("cc", *flags, built / f"{name}.c", "-o", library, "-lm")
    figures = json.loads(run(DRIVER, "launch", built / "kernels.ir", launch, library).stdout)
    assert (figures["utilization"] > 0) == (unit != "host")
    title = (built / f"{name}.c").read_text().partition("\n")[0].lower()
    assert (f"{unit} array" in title) == (unit != "host")


def test_the_cross_compiler_builds_rocc_instructions(built):
    compiler, objdump = oracle("riscv64-linux-gnu-gcc"), oracle("riscv64-linux-gnu-objdump")
    sources = [built / f"{name}.c" for name in ("requantize", "halves", "scalars")]
    run(compiler, *STRICT, "-O2", "-shared", "-fPIC", *sources, "-o", built / "riscv.so", "-lm")
    listing = run(objdump, "-d", built / "riscv.so").stdout
    words = [int(word, 16) for word in re.findall(r":\t([0-9a-f]{8}) ", listing)]
    commands = [word for word in words if word & 0x7F == 0x7B]
    assert {word >> 25 for word in commands} == set(range(8))
    # Each reads two registers and writes none.
    assert {word >> 7 & 0xFF for word in commands} == {0b011_00000}


def test_the_listing_reuses_weights(tmp_path):
    launch = "requantize<<<256, 256>>>(a, b, c, 256, 256)"
    listing = emit(launch, tmp_path / "commands", "--list-commands").read_text()
    assert "# 256x256x256 in tiles of" in listing
    assert "0 3f80000000010004 0001000000000000 # config" in listing
    assert listing.count("compute.") == 16**3
    assert listing.count("compute.flip") <= 16**3 / 4


def test_what_the_host_cannot_compute_is_an_error(tmp_path):
    source = tmp_path / "up.cu"
    source.write_text("__global__ void up(float *x) { *x = __fadd_ru(*x, 1); }")
    done = run(HEDDLE, "-arch=gemmini", "--emit=asm", "--launch=<<<1, 1>>>(x)", source, status=1)
    assert "up.cu:1:" in done.stderr and "'fadd' with directed rounding" in done.stderr
