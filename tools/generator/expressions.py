"""Expressions with no side effect and no undefined behaviour."""

import random
from dataclasses import dataclass, field

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i32", "u32", "i64", "u64"]
FLOATS = ["f32", "f64"]
# How widely a value is the same, or a statement is reached: by a block, a warp, or one thread.
BLOCK, WARP, THREAD = range(3)


@dataclass
class Variable:
    name: str
    type: str
    spread: int
    writable: bool = True


def bits(type_: str) -> int:
    return int(type_[1:])


@dataclass
class Expressions:
    random: random.Random
    variables: list[Variable] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)  # each has eight u32 of the thread's own

    def any_type(self) -> str:
        return self.random.choice(INTEGERS + FLOATS)

    def constant(self, type_: str) -> str:
        choice = self.random.choice
        if type_ in FLOATS:
            return f"{type_}({choice([0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 0.1, -7.25, 1e-40, 1e30])})"
        power = 1 << self.random.randrange(bits(type_))
        small, anything = self.random.randrange(12), self.random.getrandbits(bits(type_))
        value = choice([small, small, -small, power, power - 1, -power, anything])
        return f"{type_}({value % 2**64}ull)"

    def element(self, depth: int) -> str:
        counters = [v.name for v in self.variables if v.name.startswith("at")]
        index = self.random.choice(
            [str(self.random.randrange(8)), f"{self.of('u32', THREAD, depth)} % 8"]
            + [f"({name} + {self.random.randrange(3)}) & 7" for name in counters]
            + counters  # each is below eight
        )
        return f"{self.random.choice(self.arrays)}[{index}]"

    def leaf(self, type_: str, spread: int, depth: int) -> str:
        roll = self.random.random()
        if roll < 0.2:
            return self.constant(type_)
        if roll < 0.35 and spread == THREAD and depth > -2:
            return f"{type_}({self.element(depth - 1)})"
        if roll < 0.4 and depth > -2:
            table = self.random.choice(["table", "memory->inputs"])
            return f"{type_}({table}[{self.of('u32', spread, depth - 1)} % 8])"
        variable = self.random.choice([v for v in self.variables if v.spread <= spread])
        return self.convert(variable.name, variable.type, type_)

    def convert(self, text: str, source: str, type_: str) -> str:
        if source in FLOATS and type_ not in FLOATS:
            return f"whole<{type_}>({text})"
        return text if source == type_ else f"{type_}({text})"

    def condition(self, spread: int, depth: int = 2) -> str:
        choice, type_ = self.random.choice, self.any_type()
        roll = self.random.random()
        if roll < 0.25 and depth > 0:
            left, right = self.condition(spread, depth - 1), self.condition(spread, depth - 1)
            return f"({choice(['', '!'])}{left} {choice(['&&', '||', '!='])} {right})"
        if roll < 0.5:
            return f"bool({self.of('u32', spread, depth - 1)} & {choice([1, 2, 3, 16])})"
        left, right = self.of(type_, spread, depth - 1), self.of(type_, spread, depth - 1)
        return f"({left} {choice(['<', '<=', '>', '>=', '==', '!='])} {right})"

    def of(self, type_: str, spread: int, depth: int = 3) -> str:
        roll = self.random.random()
        if depth <= 0 or roll < 0.15:
            return self.leaf(type_, spread, min(depth, 0))
        if roll < 0.27:
            source = self.any_type()
            return self.convert(self.of(source, spread, depth - 1), source, type_)
        if roll < 0.31:
            return f"{type_}({self.condition(spread, depth - 1)})"
        x, y = self.of(type_, spread, depth - 1), self.of(type_, spread, depth - 1)
        if roll < 0.39:
            return f"({self.condition(spread, depth - 1)} ? {x} : {y})"
        if type_ in FLOATS:
            forms = ["(x + y)", "(x - y)", "(x * y)", "(x / y)", "(-(x))", "fabs(x)", "floor(x)"]
            forms += ["sqrt(fabs(x))", "fma(x, y, x)"]
        else:
            forms = self.integer_forms(type_)
        return self.random.choice(forms).replace("x", "{0}").replace("y", "{1}").format(x, y)

    def integer_forms(self, t: str) -> list[str]:
        """In these, x and y stand for the operands, so they name no function with such letters."""
        wide, width = "u64" if bits(t) == 64 else "u32", max(bits(t), 32)
        amount = self.random.randrange(width)
        constant = self.constant(t)
        forms = [f"{wide}(x) {symbol} {wide}(y)" for symbol in "++--*&|^"]
        forms += [f"{wide}(x) {symbol} {wide}({constant})" for symbol in "+*&|^"]
        forms += [f"{wide}(x) << {amount}", f"x >> {amount}", "~x", f"-{wide}(x)"]
        forms += [f"{wide}(x) << (y & {width - 1})", f"x >> (y & {width - 1})"]
        forms += [
            f"{name}<{t}>(x, {y})" for name in ("quotient", "modulo") for y in ("y", constant)
        ]
        forms += ["min(+x, +y)", "x < y ? y : x", "__builtin_popcountll(x)"]
        forms += [f"__builtin_clzll(u64(x) | 1) + u8(y) * {amount}"]
        # Signed arithmetic that cannot overflow, which the optimiser reasons about differently.
        forms += [
            "i16(x) * i8(y) + 5",
            "i16(x) - u16(y)",
            "i64(i32(x)) * i32(y)",
            "i32(x) / 4 + i8(y)",
        ]
        return [f"{t}({form})" for form in forms]
