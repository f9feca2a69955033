"""Whole kernels and the functions that they call."""

import random

from .expressions import (
    BLOCK,
    FLOATS,
    HALVES,
    INPUTS,
    ROW,
    THREAD,
    WARP,
    Counter,
    Variable,
    convert,
    width,
)
from .statements import Callee, Lines, Place, Statements, indented

BOUNDS = ["", "", "", "__launch_bounds__(96) ", "__launch_bounds__(256, 8) "]
# The ways in which a kernel finds word @ of a thread's row of `sink`.
LAYOUTS = [
    ["sink[id * kRow + (@)]", "(sink + i32(id) * kRow)[@]", "sink[u64(id) * kRow + (@)]"],
    ["sink[(@) * kAll + id]", "sink[(@) * given.stride + i32(id)]", "(sink + id)[(@) * kAll]"],
]


def declarations(body: Statements, count: int, spreads: list[int]) -> Lines:
    values, scope = body.values, body.values.scope
    builtins = [
        Counter("(seed % 4)", 0, 3, BLOCK),
        Counter("blockIdx.x", 0, 1, BLOCK),
        Counter("(threadIdx.x / 32)", 0, 2, WARP),
        Counter("(threadIdx.x % 32)", 0, 31, THREAD),
        Counter("threadIdx.x", 0, 95, THREAD),
        Counter("id", 0, 191, THREAD),
    ]
    scope.counters += builtins
    scope.variables += [Variable(c.name, "u32", c.spread, False) for c in builtins[1:]]
    scope.variables += [Variable("seed", "u32", BLOCK, False)]
    fields = {"tag": "u8", "small": "i16", "real": "f32", "wide": "i64"}
    scope.variables += [Variable(f"record.{name}", t, THREAD) for name, t in fields.items()]
    scope.variables.append(Variable("(record.low + record.high)", "i32", THREAD, False))
    lines = [
        "const u32 id = blockIdx.x * kThreads + threadIdx.x;",
        "alignas(16) u32 own[kSlice] = {1, id, 3};",
        "Record record = {}, other = {2, -3, {id, 5}};",
    ]
    values.slices += ["own", "record.words", "pointer"]
    body.aligned += ["own", *body.public]
    for index in range(count):
        variable = Variable(body.fresh("v"), values.any_type(), body.random.choice(spreads))
        start = ["seed % 512", "threadIdx.x / 32 * 77", "id * 4"][variable.spread]
        initial = convert(f"i32(memory->inputs[{start} + {index}])", "i32", variable.type)
        if variable.type in ("i64", "u64") and index % 2:
            initial = f"((u64 *)memory->inputs)[{start} / 2 + {index}]"
        lines.append(f"{variable.type} {variable.name} = {initial};")
        scope.variables.append(variable)
    return lines


def digest(body: Statements, slices: list[str], rows: list[str]) -> Lines:
    lines = ["u32 digest = record.low + record.high;"]
    for variable in (v for v in body.values.scope.variables if v.writable):
        value = f"f32({variable.name})" if variable.type in HALVES else variable.name
        value = f"bits({value})" if variable.type in FLOATS + HALVES else value
        lines.append(
            f"MIX({value} + ({value} >> 31));" if width(variable.type) == 64 else f"MIX({value});"
        )
    words = " + ".join(f"{name}[k] * {2 * index + 1}" for index, name in enumerate(slices))
    lines.append(f"for (u32 k = 0; k < kSlice; k++) MIX({words});")
    return lines + [f"for (u32 k = 0; k < kRow; k++) MIX({row.replace('@', 'k')});" for row in rows]


def helper(generator: random.Random, callee: Callee, earlier: list[Callee]) -> Lines:
    body = Statements(generator, earlier, is_kernel=False)
    inlining = generator.choice(["", "__forceinline__ ", "__noinline__ ", "__noinline__ "])
    given = [Variable(f"p{index}", type_, THREAD) for index, type_ in enumerate(callee.types)]
    parameters = "Memory *memory, u32 seed, u32 *counters, u32 *pointer, Record given, int depth"
    parameters += "".join(f", {variable.type} {variable.name}" for variable in given)
    lines = [*declarations(body, generator.randint(1, 4), [THREAD]), "record = given;"]
    body.values.scope.variables += given
    lines = indented(lines) + body.block(Place(callee.spread, 2, "return other;", callee.spread))
    if generator.random() < 0.2 and "force" not in inlining:
        arguments = ", ".join(
            ["memory, seed, counters, own, record, depth - 1"] + [v.name for v in given]
        )
        lines.append(f"  if (depth > 0) other = {callee.name}({arguments}); // whole")
    lines += indented(
        [
            *digest(body, ["own", "record.words"], []),
            "other.wide ^= digest;",
            "return other; // keep",
        ]
    )
    return [f"__device__ {inlining}Record {callee.name}({parameters}) {{", *lines, "}"]


def kernel_arrays(body: Statements) -> tuple[Lines, list[str]]:
    """Declares a kernel's arrays, and lists the rows that its digest must read."""
    values, hidden = body.values, []
    lines = [
        "alignas(16) __shared__ u32 shared[kThreads * kSlice], counters[8];",
        "u32 *const near = shared + threadIdx.x * kSlice;",
        "u32 *const far = memory->slices + id * kSlice;",
        "u32 *pointer = far;",
        "for (u32 k = 0; k < kSlice; k++) near[k] = id + k; // keep",
        "if (threadIdx.x < 8) counters[threadIdx.x] = 0; __syncthreads(); // keep",
    ]
    for slices in (values.slices, body.aligned, body.public):
        slices += ["near", "far"]
    values.rows += body.random.choice(LAYOUTS)
    values.tables += [
        ("source[@]", INPUTS),
        ("__ldg(source + (@))", INPUTS),
        ("given.words[@]", ROW),
    ]
    values.scope.counters.insert(0, Counter("given.three", 3, 3, BLOCK))
    for declaration, row in [
        ("u32 big[kRow];", "big[@]"),
        ("__shared__ u32 tile[kRow][kThreads + 1];", "tile[@][threadIdx.x]"),
    ]:
        if body.random.random() < 0.1:
            fill = f"for (u32 k = 0; k < kRow; k++) {row.replace('@', 'k')} = id ^ k;"
            lines.append(f"{declaration} {fill} // whole")
            values.rows += [row, row]
            hidden.append(row)
    return lines, hidden


def kernel(seed: int) -> str:
    """The kernel `k<seed>`, after the functions that it calls."""
    generator, lines = random.Random(seed), []
    choice = generator.choice
    types = generator.choices(
        ["u8", "i16", "u32", "i64", "f32", "f64", "f16"], k=choice([0, 2, 3, 3, 5, 24])
    )
    callees: list[Callee] = []
    for index in range(choice([0, 0, 0, 0, 0, 1, 1, 2])):
        callee = Callee(f"f{seed}_{index}", choice([THREAD, THREAD, WARP, BLOCK]), types)
        lines += helper(generator, callee, [*callees])
        callees.append(callee)

    body = Statements(generator, callees, is_kernel=True)
    count = choice([2, 2, 3, 3, 4, 4, 6, 12]) if generator.random() < 0.97 else choice([50, 120])
    lines.append(f'extern "C" __global__ void {choice(BOUNDS)}k{seed}(PARAMETERS) {{ // keep')
    lines += indented(declarations(body, count, [BLOCK, WARP, THREAD, THREAD]))
    setup, hidden = kernel_arrays(body)
    lines += indented(setup) + body.block(Place(BLOCK, 3), generator.randint(2, 5))
    # Threads leave only after the last barrier, or as whole warps just before it.
    leaving = "{ memory->results[id] = record.small + own[1]; return; }"
    if generator.random() < 0.1:
        lines.append(f"  if ({body.values.condition(WARP)}) {leaving}")
    total = "own[0] += counters[threadIdx.x % 7];"
    lines.append(f"  __syncthreads(); {total} __syncthreads(); // whole")
    if generator.random() < 0.3:
        lines += body.block(Place(THREAD, 2, leaving))
    lines += indented(
        [*digest(body, ["own", "record.words", "near"], hidden), "memory->results[id] = digest;"]
    )
    return "\n".join([*lines, "} // keep\n"])
