"""Expressions with no side effect and no undefined behaviour."""

import random
import re
from dataclasses import dataclass, field

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i32", "u32", "i64", "u64"]
FLOATS, HALVES = ["f32", "f64"], ["f16", "b16"]
TESTS = ["<", "<=", ">", ">=", "==", "!="]
# How widely a value is the same, or a statement is reached: by a block, a warp, or one thread.
BLOCK, WARP, THREAD = range(3)
SLICE, ROW, INPUTS = 8, 48, 1024  # as in launch.hpp

# In a form, $x, $y and $z are operands of its type $T, and $c and $d constants; $W is the unsigned
# type in which arithmetic on $T wraps, $m its top bit's number, $s and $t are shift amounts, and $b
# is a condition. A letter that appears twice stands for the same thing.
ARITHMETIC = [f"$W($x) {symbol} $W($y)" for symbol in "++--*&|^"]
ARITHMETIC += [f"$W($x) {symbol} $W($c)" for symbol in "+*&|^"] + ["~$x", "-$W($x)", "$c - $W($x)"]
SHIFTS = ["$W($x) << $s", "$x >> $s", "$W($x) << ($y & $m)", "$x >> ($y & $m)"]
DIVISIONS = [f"{name}<$T>($x, {y})" for name in ("quotient", "modulo") for y in ("$y", "$c", "$c")]
DIVISIONS += ["$x / ($s + 1)", "$x % ($s + 1)", "$W($x) / ($W(1) << ($y & $m))", "$x / 4", "$x % 8"]
CHOICES = ["min(+$x, +$y)", "max(+$x, +$c)", "$x < $y ? $y : $x", "$x > $c ? $c : $x"]
CHOICES += ["min(max(+$x, +$c), +$d)", "$x < 0 ? -$W($x) : $W($x)", "larger<$T>($x, $y)"]
CHOICES += ["$b ? $c : $d", "$W($x) + $b", "$W($x) * $b", "$W($x) - $b", "-$W($b) & $x"]
# Signed arithmetic that cannot overflow, which the optimiser reasons about differently.
SIGNED = ["i16($x) * i8($y) + 5", "i16($x) - u16($y)", "i64(i32($x)) * i32($y)"]
SIGNED += ["i32($x) / 4 + i8($y)", "i64(i16($x) + i8($c)) * i16($d)", "(i8($x) * 16) >> 4"]
SIGNED += ["u64(u32($x)) * u32($y) + $z", "u64(u32($x) + u32($c)) * 4", "-(i32($x) >> 1)"]
SIGNED += ["i64(i32($x) >> 8) * (i32($y) >> 8) + i32($z)", "(i16($x) * 8) / 8", "i8($x) * -4 + 7"]
BIT_IDIOMS = ["$x >> $s & $W($c)", "$W($x) << $s >> $t", "$T($W($x) << $s) >> $t"]
BIT_IDIOMS += ["$W($x) >> $s & (($W(1) << $t) - 1)", "$W($x) << $s | $W($y) >> (-$s & $m)"]
BIT_IDIOMS += ["$W($x) << ($y & $m) | $W($x) >> (-$W($y) & $m)", "($x & $y) | (~$x & $z)"]
BIT_IDIOMS += ["($x & $c) | ($y & ~$c)", "($W($x) << $s) + $y", "($W($x) + $y) << $s"]
BIT_IDIOMS += ["$W($x) * $y + $z", "$W($x) + $y + $z", "$x ^ $y ^ $z", "($x & $c) | $y"]
BIT_IDIOMS += ["u64(u32($x)) << 32 | u32($y)", "u32(u8($x)) << 8 | u8($y) | u32($z) << 16"]
BIT_IDIOMS += ["($W($x) + $c) * $d", "$W($x) - ($x & $c)", "($W($x) + $y) - ($W($x) + $z)"]
INTRINSICS = [f"__{name}($x)" for name in "popc popcll clz clzll ffs ffsll brev brevll".split()]
INTRINSICS += [f"__{name}($x, $y)" for name in "mulhi umulhi mul64hi umul64hi mul24 umul24".split()]
INTRINSICS += [f"__funnelshift_{side}($x, $y, {by})" for side in "lr" for by in ("$z", "$s")]
INTRINSICS += ["__byte_perm($x, $y, $z)", "__byte_perm($x, $y, $c)", "dispatch($b, $x, $y)"]
INTRINSICS += ["__dp4a(i32($x), i32($y), i32($z))", "(u128($x) * $y + $z) >> ($s + $t)"]
INTRINSICS += ["i128(i64($x)) * i64($y) >> ($z & 127)"]
INTEGER_FORMS = [ARITHMETIC, ARITHMETIC, SHIFTS, DIVISIONS, CHOICES, SIGNED, BIT_IDIOMS, INTRINSICS]
HALF_FORMS = ["$x + $y", "$x - $y", "product($x, $y)", "-$x", "__habs($x)", "paired($x, $y)"]
FLOAT_FORMS = HALF_FORMS[:4] * 2 + ["ratio($x, $y)", "ratio($x, $c)", "product($x, $c)", "$c - $x"]
FLOAT_FORMS += [f"{name}($x)" for name in "fabs floor ceil trunc rint".split()]
FLOAT_FORMS += ["sqrt(fabs($x))", "fma($x, $y, $z)", "fma(-$x, $c, $z)", "copysign($x, number($y))"]
# Adding zero hides the choice between zeros of two signs.
FLOAT_FORMS += ["fmin($x, $y) + 0", "fmax($x, $y) + 0", "fmin(fmax($x, $c), $d) + 0"]
FLOAT_FORMS += ["$x < $y ? $x : $y", "$x + $T(i8(bits($y))) * $T(i8(bits($z)))"]
FLOAT_FORMS += ["$T(u8(bits($y))) * 3 - $x", "$x - $T(i8(bits($y))) * $T(0.25)"]
REALS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 4.0, 3.0, 0.1, -7.25, 1e-40, 1e30, 2.0**31, 6e-8, 65504.0]


@dataclass
class Variable:
    name: str
    type: str
    spread: int
    writable: bool = True


@dataclass
class Counter:
    """An integer of known range, from which subscripts are made."""

    name: str
    least: int
    most: int
    spread: int


def width(type_: str) -> int:
    return int(type_[1:])


def convert(text: str, source: str, type_: str) -> str:
    if source == type_:
        return text
    if source in HALVES:
        return convert(f"f32({text})", "f32", type_)
    if type_ in HALVES:
        return f"{type_}({convert(text, source, 'f32')})"
    if source in FLOATS and type_ not in FLOATS:
        return f"whole<{type_}>({text})" if width(type_) >= 32 else f"{type_}(whole<i32>({text}))"
    return f"{type_}({text})"


@dataclass
class Scope:
    """What may be named at one place."""

    variables: list[Variable] = field(default_factory=list)
    counters: list[Counter] = field(default_factory=list)
    # Repeating these gives value numbering, jump threading and range analysis something to find.
    seen: list[Variable] = field(default_factory=list)

    def copy(self) -> "Scope":
        return Scope([*self.variables], [*self.counters], self.seen[-12:])


class Expressions:
    def __init__(self, generator: random.Random) -> None:
        self.random = generator
        self.scope = Scope()
        self.slices: list[str] = []  # arrays of SLICE words of the thread's own
        self.rows: list[str] = []  # the same of ROW words, with @ for the subscript
        self.tables = [("table[@]", SLICE), ("fixed[@]", SLICE), ("memory->inputs[@]", INPUTS)]
        # Each function draws on a few types and kinds of form, so that these meet each other often.
        self.types = ["u32", *generator.choices(INTEGERS * 2 + FLOATS * 3 + HALVES, k=4)]
        self.forms = [ARITHMETIC, *generator.choices(INTEGER_FORMS, k=4)]

    def any_type(self) -> str:
        return self.random.choice(self.types)

    def constant(self, type_: str) -> str:
        if type_ not in INTEGERS:
            return convert(str(self.random.choice(REALS)), "f64", type_)
        power = 1 << self.random.randrange(width(type_))
        small, anything = self.random.randrange(12), self.random.getrandbits(width(type_))
        edge = (1 << self.random.choice([6, 7, 8, 15, 16, 24, 31, 32, 63])) + small % 3 - 1
        value = self.random.choice([small, small, -small, power, power - 1, -power, anything, edge])
        return f"{type_}({value})" if abs(value) < 2**31 else f"{type_}({value % 2**64}ull)"

    def subscript(self, count: int, spread: int, depth: int = 1) -> str:
        """Below `count`. Mostly a sum of counters, whose terms alone may be negative or wrap."""
        choice = self.random.choice
        if depth > -2 and self.random.random() < 0.25:
            return f"{self.of('u32', spread, depth - 1)} % {count}"
        type_ = choice(["i32", "i32", "u32", "i64", "u64"])
        terms, least, most = [], 0, 0
        counters = [c for c in self.scope.counters if c.spread <= spread]
        for counter in [*counters[-1:], choice(counters), choice(counters)][choice([0, 0, 1]) :]:
            scale, shift = choice([1, 1, 1, 2, 3, 4, 16, -1, -2]), choice([0, 0, 0, 1, -2])
            ends = (counter.least + shift) * scale, (counter.most + shift) * scale
            if most + max(ends) - least - min(ends) < count:
                least, most = least + min(ends), most + max(ends)
                term = (
                    f"({type_}({counter.name}) + {shift})" if shift else f"{type_}({counter.name})"
                )
                terms.append(term if scale == 1 else f"{term} * {scale}")
        offset = choice([-least, self.random.randint(-least, count - 1 - most)])
        return " + ".join([*terms, str(offset)] if offset or not terms else terms)

    def element(self, depth: int) -> str:
        """A word of the thread's own, which may be written."""
        if self.rows and self.random.random() < 0.5:
            return self.random.choice(self.rows).replace("@", self.subscript(ROW, THREAD, depth))
        return f"{self.random.choice(self.slices)}[{self.subscript(SLICE, THREAD, depth)}]"

    def view(self, type_: str, depth: int) -> str:
        """Part of a slice, as a narrower type or a float."""
        subscript = self.subscript(SLICE * 32 // width(type_), THREAD, depth)
        return f"(({type_} *){self.random.choice(self.slices)})[{subscript}]"

    def leaf(self, type_: str, spread: int, depth: int) -> str:
        roll = self.random.random()
        if roll < 0.15:
            return self.constant(type_)
        if roll < 0.3 and spread == THREAD and depth > -2:
            if roll < 0.2 and type_ in ("i8", "u8", "i16", "u16", "f32"):
                return self.view(type_, depth - 1)
            return convert(self.element(depth - 1), "u32", type_)
        if roll < 0.38 and depth > -2:
            table, count = self.random.choice(self.tables)
            element = table.replace("@", self.subscript(count, spread, depth - 1))
            return convert(f"i32({element})", "i32", type_)
        variables = [v for v in self.scope.variables if v.spread <= spread]
        variable = self.random.choice(variables[-4:] if roll < 0.55 else variables)
        return convert(variable.name, variable.type, type_)

    def recall(self, type_: str, spread: int) -> str | None:
        seen = [v for v in self.scope.seen[-12:] if v.type == type_ and v.spread <= spread]
        return self.random.choice(seen).name if seen and self.random.random() < 0.2 else None

    def remember(self, text: str, type_: str, spread: int) -> str:
        if len(text) < 60:
            self.scope.seen.append(Variable(text, type_, spread))
        return text

    def condition(self, spread: int, depth: int = 2) -> str:
        choice, type_, roll = self.random.choice, self.any_type(), self.random.random()
        if earlier := self.recall("bool", spread):
            return choice([earlier, f"(!{earlier})"])
        if roll < 0.25 and depth > 0:
            left, right = self.condition(spread, depth - 1), self.condition(spread, depth - 1)
            return f"({choice(['', '!'])}{left} {choice(['&&', '||', '&&', '||', '!='])} {right})"
        if roll < 0.4:
            text = f"bool({self.of('u32', spread, depth - 1)} & {choice([1, 2, 3, 16])})"
        elif roll < 0.55:
            counter = choice([c for c in self.scope.counters if c.spread <= spread][-3:])
            near = self.random.randint(counter.least - 1, counter.most + 1)
            bound = choice([near, near, counter.least, counter.most])
            text = f"(i32({counter.name}) + {choice([0, 0, 1, -3])} {choice(TESTS)} {bound})"
        elif roll < 0.62:
            text = self.fill(
                choice(["($x >= $c && $x < $d)", "($x < $c || $x > $y)"]), type_, spread, 0
            )
        else:
            form = f"($x {choice(TESTS)} {choice(['$y', '$y', '$c'])})"
            text = self.fill(form, type_, spread, depth - 1)
        return self.remember(text, "bool", spread)

    def fill(self, form: str, type_: str, spread: int, depth: int) -> str:
        bits = max(width(type_), 32)
        known = {"T": type_, "W": f"u{bits}", "m": str(bits - 1)}

        def replace(match: re.Match[str]) -> str:
            letter = match[1]
            if letter in known:
                pass
            elif letter in "xyz":
                known[letter] = self.of(type_, spread, depth if form.count(match[0]) == 1 else 0)
            elif letter in "cd":
                known[letter] = self.constant(type_)
            elif letter in "st":
                amounts = [self.random.randrange(bits), self.random.choice([1, 2, 8, 16, bits - 1])]
                known[letter] = str(self.random.choice(amounts))
            else:
                known[letter] = self.condition(spread, depth)
            return known[letter]

        return re.sub(r"\$(\w)", replace, form)

    def of(self, type_: str, spread: int, depth: int = 3) -> str:
        choice, roll = self.random.choice, self.random.random()
        if earlier := self.recall(type_, spread):
            return earlier
        if depth <= 0 or roll < 0.15:
            return self.leaf(type_, spread, min(depth, 0))
        if roll < 0.27:
            source = self.any_type()
            operand = self.of(source, spread, depth - 1)
            if source in FLOATS and type_ in INTEGERS and roll < 0.2:
                return f"{type_}(bits({operand}))"
            return convert(operand, source, type_)
        if roll < 0.3:
            return convert(self.condition(spread, depth - 1), "bool", type_)
        if roll < 0.37:
            form = "$b ? $x : $y"
        elif type_ in INTEGERS:
            form = choice(choice(self.forms))
        else:
            form = choice(FLOAT_FORMS if type_ in FLOATS else HALF_FORMS)
        return self.remember(self.fill(f"$T({form})", type_, spread, depth - 1), type_, spread)
