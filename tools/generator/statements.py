"""Statements, as lines of which a reducer can delete any that is not marked to be kept."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import loops
from .expressions import (
    BLOCK,
    INPUTS,
    INTEGERS,
    ROW,
    SLICE,
    THREAD,
    WARP,
    Expressions,
    Variable,
    convert,
    width,
)

Lines = list[str]
# Each has a counter of its own, so that the order of the threads does not matter.
SHARED_ATOMICS = ["atomicAdd", "atomicXor", "atomicMax", "atomicOr"]
OWN_ATOMICS = [*SHARED_ATOMICS, "atomicSub", "atomicAnd", "atomicMin", "atomicExch"]
PRAGMAS = ["", "", "", "", "", "unroll", "unroll 1", "unroll 2", "unroll 3", "unroll 4"]


@dataclass
class Place:
    """Where a statement stands."""

    spread: int  # the threads that are sure to reach it together
    depth: int
    leaving: str = ""  # the statement that leaves the function, if that may be done here
    leaving_spread: int = THREAD  # the threads that must then leave together
    loop_spread: int | None = None  # that of the innermost loop's body, if it may be left from here
    turns: int = 1  # at most, of the loops around it


@dataclass
class Callee:
    name: str
    spread: int  # the threads that must call it together
    types: list[str]  # of its last parameters


def indented(lines: Lines) -> Lines:
    return ["  " + line for line in lines]


class Statements:
    def __init__(self, generator: random.Random, callees: list[Callee], is_kernel: bool) -> None:
        self.random = generator
        self.callees = callees
        self.is_kernel = is_kernel
        self.values = Expressions(generator)
        self.aligned: list[str] = []  # slices on 16 bytes
        self.public = ["(memory->slices + id * kSlice)"]  # slices that allow atomics
        self.names = 0
        # A few kinds of statement are common in each function, and others absent.
        simple = [self.assignment, self.store, self.run, self.aggregate, self.atomic, self.call]
        simple += [self.collective, self.barrier, self.leave, self.unset]
        nested = [self.branch, self.branch, self.loop, self.loop, self.loop]
        nested += [self.switch, self.tangle, self.closure]
        self.simple = [self.assignment, self.store, *generator.choices(simple, k=6)]
        self.simple += [self.call] * bool(callees)
        self.nested = generator.choices(nested, k=5)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def block(self, place: Place, count: int = 0) -> Lines:
        outer, self.values.scope = self.values.scope, self.values.scope.copy()
        lines = []
        for _ in range(count or self.random.randint(1, 3)):
            makers: list[Callable[[Place], Lines]] = [*self.simple]
            lines += self.random.choice(makers + self.nested if place.depth > 0 else makers)(place)
        self.values.scope = outer
        return indented(lines)

    # ---- Values and memory ----

    def target(self, spread: int) -> Variable:
        variables = self.values.scope.variables
        return self.random.choice([v for v in variables if v.writable and v.spread >= spread])

    def keep(self, text: str, type_: str = "u32") -> str:
        """Stores a value that differs from thread to thread."""
        variable = self.target(THREAD)
        return f"{variable.name} = {convert(text, type_, variable.type)};"

    def assignment(self, place: Place) -> Lines:
        variable = self.target(place.spread)
        name, value = variable.name, self.values.of(variable.type, variable.spread)
        if self.random.random() < 0.6:  # so that what it held still shows
            wrapping = f"u{max(width(variable.type), 32)}" if variable.type in INTEGERS else ""
            value = f"{name} + {wrapping}({value})" if wrapping else f"{name} + {value}"
        return [f"{name} = {value};"]

    def unset(self, _: Place) -> Lines:
        """A variable that has a value only where it is read."""
        values, type_ = self.values, self.values.any_type()
        write, read = f"late = {values.of(type_, THREAD, 2)};", self.keep("late", type_)
        test, other = values.condition(THREAD, 1), f"{values.element(0)}++;"
        forms = [
            f"const bool has = {test}; if (has) {write} {other} if (has) {read}",
            f"for (u32 k = 0; k < id % 4; k++) {{ if (k) {read} {other} {write} }}",
            f"bool has = false; for (u32 k = 0; k < 3; k++) {{ "
            f"if ({test}) {{ has = true; {write} }} {other} }} if (has) {read}",
        ]
        return [f"{{ {type_} late; {self.random.choice(forms)} }} // whole"]

    def store(self, _: Place) -> Lines:
        values, choice = self.values, self.random.choice
        word, narrow = values.of("u32", THREAD, 2), choice(["u8", "u16"])
        return [
            choice(
                [
                    f"{values.element(1)} {choice(['=', '+=', '+=', '^='])} {word};",
                    f"{values.element(0)} += {word};",
                    f"{values.view(narrow, 1)} = {narrow}({word});",
                    f"*(volatile u32 *)&{values.element(0)} = {word};",
                ]
            )
        ]

    def run(self, _: Place) -> Lines:
        """Neighbouring accesses, in any order and with others between, for passes to join."""
        values, choice = self.values, self.random.choice
        type_ = choice(["u8", "u16", "u32", "u32", "u32", "u32", "i8", "i16", "u64"])
        count = choice([2, 3, 4, 4])
        size = width(type_) // 8
        stride = choice([1, 2, 4, 4]) if size < 8 else 2

        def start(array: str, words: int) -> str:
            subscript = values.subscript((words * 4 // size - count) // stride + 1, THREAD, 0)
            return f"({type_} *){array} + ({subscript}) * {stride}"

        slices = self.aligned if size == 8 else choice([self.aligned, values.slices])
        target = choice(slices)
        sources = [(target, SLICE)] * 2 + [(choice(slices), SLICE), ("memory->inputs", INPUTS)]
        sources += [("source", INPUTS)] * self.is_kernel
        lines = [f"{type_} *to = {start(target, SLICE)};"]
        lines.append(f"const {type_} *from = {start(*choice(sources))};")
        loads, stores = [], []
        for index in choice([range(count), self.random.sample(range(count), count)]):
            loads.append(f"const {type_} item{index} = from[{index}];")
            value = choice([f"u64(item{index}) + {values.of(type_, THREAD, 0)}", f"item{index}"])
            stores.append(f"to[{index}] = {type_}({choice([value, value, value, str(index)])});")
        accesses = choice([loads + stores, [*sum(zip(loads, stores, strict=True), ())]])
        if choice([True, False]):
            word = f"{target}[{values.subscript(SLICE, THREAD, 0)}]"
            between = choice([f"{word} = id;", f"{word} += 1;", self.keep(word)])
            accesses.insert(self.random.randrange(len(accesses)), between)
        return ["{", *indented(lines + accesses), "}"]

    def aggregate(self, _: Place) -> Lines:
        values, choice = self.values, self.random.choice
        some, word = choice(values.slices), values.of("u32", THREAD, 1)
        type_, lanes = choice(
            [("u32", 4), ("u32", 2), ("u16", 4), ("u8", 4), ("u64", 2), ("u8", 16)]
        )
        vector, count = f"Vector<{type_}, {lanes}>", SLICE * 32 // width(type_) // lanes

        def place() -> str:
            return f"(({vector} *){choice(self.aligned)})[{values.subscript(count, THREAD, 0)}]"

        size, member = choice([1, 3, 8, 12, 16, 21]), choice(["word", "small", "wide"])
        offset = choice(["0", "4", "1", f"{word} % 8"])
        forms: list[Callable[[], str]] = [
            lambda: (
                f"pointer = {values.condition(THREAD, 1)} ? +{some} : +{choice(values.slices)};"
            ),
            lambda: f"memcpy((u8 *){some} + {offset}, other.words, {size});",
            lambda: (
                f"memcpy(other.words, (u8 *){some} + {offset}, {choice([size, word + ' % 24'])});"
            ),
            lambda: f"memset((u8 *){some} + {offset}, {choice(['0', word])}, {size});",
            lambda: f"record.{choice(['low', 'high'])} = {word} % 16;",
            lambda: "other = record;",
            lambda: "{ Record kept = record; record = other; other = kept; }",
            lambda: f"record = {values.condition(THREAD, 1)} ? other : record;",
            lambda: f"((Packed *)((u8 *){some} + {offset}))->{member} ^= {word};",
            lambda: (
                f"{{ {vector} v = {place()}; v.lanes[{values.subscript(lanes, THREAD, 0)}] ^= "
                f"{word}; {place()} = v; }}"
            ),
            lambda: (
                f"({values.condition(THREAD, 1)} ? {values.element(0)} : {values.element(0)})++;"
            ),
        ]
        return [choice(forms)()]

    def atomic(self, _: Place) -> Lines:
        values, choice = self.values, self.random.choice
        word = choice([values.of("u32", THREAD, 2), values.of("u32", BLOCK, 1)])
        kind = self.random.randrange(len(SHARED_ATOMICS))
        name, common = SHARED_ATOMICS[kind], choice(["memory->counters", "counters"])
        own = f"{choice(self.public)} + ({values.subscript(SLICE // 2, THREAD, 0)}) * 2"
        type_ = choice(["u32", "u64"])
        operation = choice(
            OWN_ATOMICS + ["atomicInc", "atomicDec"] if type_ == "u32" else OWN_ATOMICS[:4]
        )
        forms = [
            f"{name}(&{common}[{kind}], {word});",
            f"{name}(&memory->wide_counters[{kind}], u64({word}) << 9);",
            f"atomicAdd(&memory->counters[8 + {values.of('u32', THREAD, 0)} % 4], {word});",
            f"atomicMin((i32 *)&{common}[4], i32({word}));",
            f"atomicAdd((f32 *)&{common}[5], f32({word} % 4));",
            # Whatever order the tickets are drawn in, they have one sum.
            f"atomicAdd(&{common}[6], atomicAdd(&{common}[7], 3u));",
            self.keep(f"{operation}(({type_} *)({own}), {type_}({word}))", type_),
            self.keep(f"atomicCAS({own}, {choice([f'*({own})', '1u'])}, {word})"),
        ]
        return [choice(forms)]

    # ---- Control ----

    def inner(self, place: Place) -> Place:
        return replace(
            place, spread=self.random.randint(place.spread, THREAD), depth=place.depth - 1
        )

    def branch(self, place: Place) -> Lines:
        inner = self.inner(place)
        lines = [f"if ({self.values.condition(inner.spread)}) {{", *self.block(inner)]
        if self.random.random() < 0.5:
            lines += ["} else {", *self.block(inner)]
        return [*lines, "}"]

    def loop(self, place: Place) -> Lines:
        inner, choice = self.inner(place), self.random.choice
        turns = choice([4, 8, 8, ROW - 8]) if place.turns <= 8 else 4
        loop = choice(loops.KINDS)(self.values, self.fresh("at"), inner.spread, turns)
        inner = replace(inner, loop_spread=inner.spread, turns=place.turns * turns)
        if turns > 8 or choice([True, False]):
            inner.depth = min(inner.depth, choice([0, 1]))
        outer, self.values.scope = self.values.scope, self.values.scope.copy()
        self.values.scope.counters += loop.counters
        self.values.scope.variables += loop.variables
        lines = [loop.setup, *(f"#pragma {pragma}" for pragma in [choice(PRAGMAS)] if pragma)]
        lines += [loop.head, *self.block(inner), loop.tail]
        self.values.scope = outer
        if self.random.random() < 0.3:
            lines.append(self.keep(loop.variables[0].name, loop.variables[0].type))
        return ["{", *indented(lines), "}"]

    def leave(self, place: Place) -> Lines:
        """Threads may only leave in the groups that the code which they skip is sure of."""
        ways = ["break;", "continue;"] if place.loop_spread == place.spread else []
        if place.leaving and place.spread <= place.leaving_spread:
            ways.append(place.leaving)
        if not ways:
            return self.assignment(place)
        return [f"if ({self.values.condition(place.spread)}) {self.random.choice(ways)}"]

    def switch(self, place: Place) -> Lines:
        inner = replace(self.inner(place), loop_spread=None)
        scale, first = self.random.choice([(1, 0), (1, -3), (37, 2)])
        labels = ["default", *(f"case {first + n * scale}" for n in range(8))]
        lines = [
            f"switch (i32({self.values.of('u32', inner.spread, 2)} % 8) * {scale} + {first}) {{"
        ]
        for index, label in enumerate(self.random.sample(labels, self.random.choice([2, 3, 7]))):
            body = self.block(replace(inner, depth=inner.depth - index), 1)
            lines += [f"{label}:;", *body, *["  break;"] * self.random.randrange(2)]
        return [*lines, "}"]

    def tangle(self, place: Place) -> Lines:
        """Jumps among a few labels, which makes cycles with several entries."""
        labels, lines = [self.fresh("label") for _ in range(3)], ["{"]
        inner = replace(self.inner(place), depth=place.depth - 2, loop_spread=None)
        fuel = self.fresh("fuel")
        lines.append(f"  u32 {fuel} = 5;")
        for label in labels:
            test = self.values.condition(inner.spread, 1)
            lines.append(f"  if ({fuel} && {test} && {fuel}--) goto {self.random.choice(labels)};")
            lines += [f"{label}:;", *self.block(inner, 1)]
        return [*lines, f"  if ({fuel} && {fuel}-- % 3) goto {self.random.choice(labels)};", "}"]

    def closure(self, place: Place) -> Lines:
        inner = Place(place.spread, place.depth - 1, "return;", place.spread, turns=place.turns)
        return ["[&] {", *self.block(inner), "}();"]

    def call(self, place: Place) -> Lines:
        values, choice = self.values, self.random.choice
        callees = [callee for callee in self.callees if place.spread <= callee.spread]
        if not callees or place.turns > 8:
            return self.assignment(place)
        first, second = choice(callees), choice(callees)
        test = values.condition(min(first.spread, second.spread), 1)
        name = choice([first.name, first.name, f"({test} ? {first.name} : {second.name})"])
        more = "".join(f", {values.of(type_, THREAD, 0)}" for type_ in first.types)
        arguments = f"memory, seed, counters, {choice(values.slices)}, record, {choice([0, 0, 2])}"
        return [f"record = {name}({arguments}{more});"]

    # ---- Threads together ----

    def collective(self, place: Place) -> Lines:
        if place.spread > WARP:
            return self.store(place)
        choice, values = self.random.choice, self.values
        type_, group = choice(["u32", "i32", "f32", "u64", "f64"]), choice([32, 32, 16, 8, 4, 2])
        word, vote = values.of("u32", THREAD, 1), values.condition(THREAD, 1)
        lane = choice([self.random.randrange(32), 1 << self.random.randrange(5)])
        source = choice([lane, lane, f"{values.of('u32', choice([WARP, THREAD]), 1)} % 32"])
        shuffle = f"__shfl{choice(['', '_up', '_down', '_xor'])}_sync"
        shuffle += f"(~0u, {values.of(type_, THREAD, 1)}, {source}, {group})"
        gathers = [f"__reduce_{name}_sync(mask, {word})" for name in "add max and or xor".split()]
        gathers += [f"__reduce_min_sync(mask, i32({word}))", f"__match_any_sync(mask, {word} % 5)"]
        gathers += [f"__{name}_sync(mask, {vote})" for name in ("ballot", "any", "all")]
        gathers += [f"__shfl_sync(mask, {word}, __ffs(mask) - 1)"]
        gather = self.keep(f"u32({choice(gathers)})")
        part = f"const u32 mask = __ballot_sync(~0u, {values.condition(THREAD, 1)})"
        forms = [
            self.keep(shuffle, type_),
            self.keep(f"{type_}({shuffle} + {'u32(1)' if type_ == 'i32' else word})", type_),
            f"{{ const u32 mask = ~0u; {gather} }}",
            f"if ({part}; mask >> threadIdx.x % 32 & 1) {gather}",
            f"__syncwarp(); {self.peek(f'(threadIdx.x ^ {lane})')} __syncwarp(); // whole",
        ]
        return [choice(forms)]

    def peek(self, thread: str) -> str:
        """Reads a word of another thread's into a variable."""
        arrays = ["(memory->slices + blockIdx.x * kThreads * kSlice)"] + ["shared"] * self.is_kernel
        return self.keep(
            f"{self.random.choice(arrays)}[{thread} * kSlice + {self.random.randrange(SLICE)}]"
        )

    def barrier(self, place: Place) -> Lines:
        if place.spread > BLOCK:
            return self.collective(place)
        choice, values = self.random.choice, self.values
        vote = f"__syncthreads_{choice(['count', 'and', 'or'])}({values.condition(THREAD, 1)})"
        thread = choice([f"({self.random.randrange(96)})", "((threadIdx.x + 41) % kThreads)"])
        peek = choice(
            [self.peek(thread)] * 2 + [self.keep(f"counters[{self.random.randrange(7)}]")]
        )
        return [
            choice(
                [
                    self.keep(vote, "i32"),
                    *[f"__syncthreads(); {peek} __syncthreads(); // whole"] * 2,
                ]
            )
        ]
