"""Whole kernels, as trees of statements from which a reducer can delete any one."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .expressions import BLOCK, THREAD, WARP, Expressions, Variable

PARAMETERS = "Memory *memory, u32 seed"
ATOMICS = ["atomicAdd", "atomicXor", "atomicMax", "atomicOr"]  # each has a counter of its own


@dataclass
class Statement:
    head: str
    body: list["Statement"] = field(default_factory=list)
    tail: str = ""
    fixed: bool = False  # the program is not whole without it

    def lines(self, depth: int = 0) -> Iterator[str]:
        yield from ("  " * depth + line for line in self.head.splitlines())
        for statement in self.body:
            yield from statement.lines(depth + 1)
        yield from ("  " * depth + line for line in self.tail.splitlines())


@dataclass
class Place:
    """Where a statement stands."""

    spread: int  # the threads that are sure to reach it together
    depth: int
    loop_spread: int | None = None  # that of the innermost loop's body, if it may be left from here


class Function:
    def __init__(self, generator: random.Random, callees: list[str], is_kernel: bool) -> None:
        self.random = generator
        self.callees = callees
        self.is_kernel = is_kernel
        self.values = Expressions(generator, [Variable("seed", "u32", BLOCK, False)])
        self.names = 0

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def declarations(self, count: int) -> str:
        values = self.values
        values.variables += [
            Variable("blockIdx.x", "u32", BLOCK, False),
            Variable("(threadIdx.x / 32)", "u32", WARP, False),
            Variable("threadIdx.x", "u32", THREAD, False),
        ]
        lines = ["const u32 id = blockIdx.x * kThreads + threadIdx.x;", "u32 fuel = 12;"]
        for index in range(count):
            spread = self.random.choice([BLOCK, WARP, THREAD, THREAD]) if self.is_kernel else THREAD
            variable = Variable(self.fresh("v"), values.any_type(), spread)
            source = [f"seed + {index}", f"threadIdx.x / 32 * 77 + {index}", f"id * 4 + {index}"]
            initial = f"i32(memory->inputs[({source[spread]}) % (kAll * 4)])"
            lines.append(f"{variable.type} {variable.name} = {variable.type}({initial});")
            values.variables.append(variable)
        lines += ["u32 own[kSlice] = {1, id, 3};", "Record record = {}, other = {2, -3, {id, 5}};"]
        values.arrays += ["own", "record.words", "pointer"]
        fields = {"tag": "u8", "small": "i16", "real": "f32", "wide": "i64"}
        values.variables += [Variable(f"record.{name}", t, THREAD) for name, t in fields.items()]
        values.variables.append(Variable("(record.low + record.high)", "i32", THREAD, False))
        return "".join(f"  {line}\n" for line in lines)

    def digest(self) -> str:
        names = [v.name for v in self.values.variables if v.writable]
        words = " ".join(f"mix(digest, {array}[k]);" for array in self.values.arrays)
        mixes = " ".join(f"mix(digest, {name});" for name in names)
        loop = f"for (u32 k = 0; k < kSlice; k++) {{ {words} }}"
        return f"  u64 digest = record.low;\n  {mixes}\n  {loop}\n"

    def block(self, place: Place, count: int = 0) -> list[Statement]:
        return [self.statement(place) for _ in range(count or self.random.randint(1, 3))]

    def statement(self, place: Place) -> Statement:
        makers: list[Callable[[Place], Statement]] = [self.assignment] * 5 + [self.memory] * 3
        if place.depth > 0:
            makers += [self.branch] * 2 + [self.loop] * 2 + [self.switch, self.tangle]
        if place.loop_spread is not None or not self.is_kernel:
            makers.append(self.leave)
        if self.callees:
            makers.append(self.call)
        if place.spread <= WARP:
            makers += [self.collective] * 2
        return self.random.choice(makers)(place)

    def target(self, place: Place) -> Variable:
        candidates = [v for v in self.values.variables if v.writable and v.spread >= place.spread]
        return self.random.choice(candidates)

    def assign(self, text: str) -> str:
        """Stores a u32 that differs from thread to thread."""
        variable = self.target(Place(THREAD, 0))
        return f"{variable.name} = {variable.type}({text});"

    def assignment(self, place: Place) -> Statement:
        variable = self.target(place)
        return Statement(f"{variable.name} = {self.values.of(variable.type, variable.spread)};")

    def memory(self, _: Place) -> Statement:
        values, choice = self.values, self.random.choice
        word, arrays = values.of("u32", THREAD, 2), values.arrays
        atomic = self.random.randrange(len(ATOMICS))
        counters = choice(
            ["memory->counters", "counters"] if self.is_kernel else ["memory->counters"]
        )
        forms = [f"{values.element(1)} {choice(['=', '+=', '^='])} {word};"] * 5 + [
            f"pointer = {values.condition(THREAD, 1)} ? +{choice(arrays)} : +{choice(arrays)};",
            f"((u8 *){choice(arrays)})[{values.of('u32', THREAD, 1)} % 32] = u8({word});",
            f"memcpy(&{choice(arrays)}[{choice([0, 1, 4])}], other.words, {choice([3, 8, 16])});",
            f"record.{choice(['low', 'high'])} = {word} % 16;",
            choice(["other = record;", "{ Record kept = record; record = other; other = kept; }"]),
            f"{ATOMICS[atomic]}(&{counters}[{atomic}], {word});",
        ]
        return Statement(choice(forms))

    def narrowed(self, place: Place) -> int:
        return self.random.randint(place.spread, THREAD)

    def branch(self, place: Place) -> Statement:
        spread = self.narrowed(place)
        inner = Place(spread, place.depth - 1, place.loop_spread)
        body = self.block(inner)
        if self.random.random() < 0.5:
            body += [Statement("} else {"), *self.block(inner)]
        return Statement(f"if ({self.values.condition(spread)}) {{", body, "}")

    def loop(self, place: Place) -> Statement:
        choice, spread, name = self.random.choice, self.narrowed(place), self.fresh("at")
        type_ = choice(["i32", "i32", "u32", "i64", "u64", "u8"])
        limit = choice([str(self.random.randint(1, 8)), f"{self.values.of('u32', spread, 1)} % 9"])
        step = choice([1, 1, 2, 3])
        start = f"{type_} {name} = {choice([0, 0, 1])}, n{name} = {limit}"
        up = f"{start}; {name} < n{name}; {name} += {step}"
        head = choice([up, up, f"{type_} {name} = {limit}; {name}-- > 0;"])
        pragma = choice(
            ["", "", "", "#pragma unroll\n", "#pragma unroll 1\n", "#pragma unroll 3\n"]
        )
        self.values.variables.append(Variable(name, type_, spread, False))
        body = self.block(Place(spread, place.depth - 1, spread))
        self.values.variables.pop()
        return Statement(f"{pragma}for ({head}) {{", body, "}")

    def leave(self, place: Place) -> Statement:
        """Threads may only leave a loop in the groups that its body is sure of."""
        ways = ["break;", "continue;"] if place.loop_spread == place.spread else []
        ways += [] if self.is_kernel else ["return other;"]
        if not ways:
            return self.assignment(place)
        return Statement(f"if ({self.values.condition(place.spread)}) {self.random.choice(ways)}")

    def switch(self, place: Place) -> Statement:
        spread, body = self.narrowed(place), []
        for label in self.random.sample(["default", *(f"case {n}" for n in range(6))], 3):
            body += [Statement(f"{label}:;"), *self.block(Place(spread, place.depth - 1), 1)]
            body += [Statement("break;")] * self.random.randrange(2)
        return Statement(f"switch ({self.values.of('u32', spread, 2)} % 6) {{", body, "}")

    def tangle(self, place: Place) -> Statement:
        """Jumps among a few labels, which makes cycles with several entries."""
        labels, body = [self.fresh("label") for _ in range(3)], []
        for label in labels:
            test = self.values.condition(THREAD, 1)
            jump = f"if (fuel && {test} && fuel--) goto {self.random.choice(labels)};"
            body += [Statement(jump), Statement(f"{label}:;", fixed=True)]
            body += self.block(Place(THREAD, place.depth - 2), 1)
        body.append(Statement(f"if (fuel && fuel-- % 3) goto {self.random.choice(labels)};"))
        return Statement("{", body, "}")

    def call(self, _: Place) -> Statement:
        choice = self.random.choice
        test = self.values.condition(THREAD, 1)
        callee = f"({test} ? {choice(self.callees)} : {choice(self.callees)})"
        arguments = f"memory, seed, {choice(self.values.arrays)}, record, {choice([0, 0, 2])}"
        return Statement(f"record = {choice([callee, *self.callees * 2])}({arguments});")

    def collective(self, place: Place) -> Statement:
        choice, values = self.random.choice, self.values
        word, width = values.of("u32", THREAD, 1), choice([32, 32, 16, 4])
        lane = choice([str(self.random.randrange(32)), "1", f"{values.of('u32', THREAD, 1)} % 32"])
        kind, vote = choice(["", "_up", "_down", "_xor"]), values.condition(THREAD, 1)
        gathers = [f"__{name}_sync(mask, {word})" for name in ("reduce_add", "reduce_max")]
        gathers += [
            f"__{name}_sync(mask, {values.condition(THREAD, 1)})"
            for name in ("ballot", "any", "all")
        ]
        gathers += [
            f"__match_any_sync(mask, {word} % 5)",
            f"__shfl_sync(mask, {word}, __builtin_ctz(mask))",
        ]
        forms = [
            self.assign(f"__shfl{kind}_sync(~0u, {word}, {lane}, {width})"),
            f"{{ const u32 mask = ~0u; {self.assign(choice(gathers))} }}",
            f"if (const u32 mask = __ballot_sync(~0u, {vote}); mask >> threadIdx.x % 32 & 1) "
            f"{self.assign(choice(gathers))}",
        ]
        if place.spread == BLOCK:
            read = self.assign(f"shared[{word} % (kThreads * kSlice)] + counters[threadIdx.x % 4]")
            forms += [f"__syncthreads(); {read} __syncthreads();"] * 2
        return Statement(choice(forms))


def helper(generator: random.Random, name: str, callees: list[str]) -> Statement:
    function = Function(generator, callees, is_kernel=False)
    inlining = generator.choice(["", "", "__noinline__ "])
    parameters = f"{PARAMETERS}, u32 *pointer, Record given, int depth"
    head = f"__device__ {inlining}Record {name}({parameters}) {{\n"
    head += function.declarations(generator.randint(1, 4)) + "  record = given;"
    body = function.block(Place(THREAD, 2))
    if generator.random() < 0.2:
        body.append(
            Statement(f"if (depth > 0) other = {name}(memory, seed, own, record, depth - 1);")
        )
    tail = function.digest() + "  other.wide ^= i64(digest);\n  return other;\n}"
    return Statement(head, body, tail, fixed=True)


def kernel(seed: int) -> list[Statement]:
    """The kernel `k<seed>`, after the functions that it calls."""
    generator, parts = random.Random(seed), []
    names = [f"f{seed}_{index}" for index in range(generator.choice([0, 0, 1, 2]))]
    for index, name in enumerate(names):
        parts.append(helper(generator, name, names[:index]))
    function = Function(generator, names, is_kernel=True)
    head = f"__global__ void k{seed}({PARAMETERS}) {{\n"
    head += function.declarations(generator.choice([4, 6, 10, 10, 16, 16, 16, 90]))
    head += """  __shared__ u32 shared[kThreads * kSlice], counters[4];
  u32 *const near = shared + threadIdx.x * kSlice, *const far = memory->slices + id * kSlice;
  u32 *pointer = far;
  for (u32 k = 0; k < kSlice; k++) near[k] = id + k;
  if (threadIdx.x < 4) counters[threadIdx.x] = 0;
  __syncthreads();"""
    function.values.arrays += ["near", "far"]
    body = function.block(Place(BLOCK, 3), generator.randint(3, 9))
    tail = (
        function.digest()
        + "  __syncthreads();\n  memory->results[id] = digest + counters[threadIdx.x % 4];\n}"
    )
    return [*parts, Statement(head, body, tail, fixed=True)]


def program(kernels: dict[int, list[Statement]]) -> str:
    lines = [
        '#include "frame.cuh"',
        "__constant__ u32 table[8] = {0, 1, 255, 65536, ~0u, 77, 1u << 31, 9};",
    ]
    lines += [line for parts in kernels.values() for part in parts for line in part.lines()]
    names = [f"k{seed}" for seed in kernels]
    lines.append(f"int main() {{\n  Kernel *const kernels[] = {{{', '.join(names)}}};")
    lines.append(
        "  const char *const names[] = {" + ", ".join(f'"{name}"' for name in names) + "};"
    )
    return "\n".join([*lines, f"  return run(kernels, names, {len(names)});\n}}\n"])
