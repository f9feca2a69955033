"""The heads of counted loops, in the many ways that people write them."""

from dataclasses import dataclass, field

from .expressions import INPUTS, Counter, Expressions, Variable, width


@dataclass
class Loop:
    setup: str  # declares the counter, which outlives the loop
    head: str
    tail: str = "}"
    counters: list[Counter] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)  # the first may be read afterwards


def below(values: Expressions, count: int, spread: int) -> str:
    if values.random.random() < 0.4:
        return str(values.random.randrange(count))
    return f"i32({values.of('u32', spread, 1)} % {count})"


def arithmetic(values: Expressions, name: str, spread: int, turns: int) -> Loop:
    """Counts up or down by a constant, perhaps near the end of the counter's type."""
    choice = values.random.choice
    type_ = choice(["i32", "i32", "i32", "u32", "u32", "i64", "u64", "u8", "i8", "i16", "u16"])
    least = -(1 << width(type_) - 1) if type_[0] == "i" else 0
    most = least + (1 << width(type_)) - 1
    step, room = choice([1, 1, 1, 2, 3, 4]), turns + 8
    first = choice([0, 0, 0, 0, -5 if least else 5, least + 4, most - room, most // 2 - 3])
    base = f"{type_}({first % 2**64}ull)" if abs(first) > 5 else str(first)
    low = f"{type_}({base} + {choice(['0', '0', '1', below(values, 3, spread)])})"
    high = f"{type_}({base} + {below(values, turns + 1, spread)})"
    end, up, down = f"{name}_end", f"{name} += {step}", f"{name} -= {step}"
    heads = [f"for (; {name} < {end}; {up})"] * 4 + [f"for (; {name} <= {end}; {up})"]
    heads += [f"for (; {end} > {name}; ++{name})", f"while ({name}++ < {end})", "do"]
    falling = [f"while ({name}-- > {end})", f"for (; {name} > {end}; {name}--)"]
    if first >= least + 4:
        falling += [f"for (; {name} {test} {end}; {down})" for test in (">", ">=")]
    if choice([True, False, False]):
        low, high, head = high, low, choice(falling)
    elif choice([True, False, False, False, False]):
        low, head = base, f"for (; {name} != {end}; {name}++)"
    else:
        head = choice(heads)
    loop = Loop(f"{type_} {name} = {low}, {end} = {high};", head + " {")
    if head == "do":
        loop.tail = f"}} while (({up}) < {end});"
    loop.counters.append(Counter(f"i32({name} - {base})" if first else name, 0, turns, spread))
    loop.variables.append(Variable(name, type_, spread, False))
    return loop


def geometric(values: Expressions, name: str, spread: int, _: int) -> Loop:
    type_, limit = values.random.choice(["i32", "u32", "u64"]), below(values, 33, spread)
    start, test, step = values.random.choice(
        [("1", f"< {name}_end", "<<= 1"), (limit, "> 0", ">>= 1"), ("1", f"<= {name}_end", "*= 3")]
        + [("16", "!= 0", "/= 2")]
    )
    return Loop(
        f"{type_} {name} = {start}, {name}_end = {limit};",
        f"for (; {name} {test}; {name} {step}) {{",
        counters=[Counter(name, 1, 32, spread)],
        variables=[Variable(name, type_, spread, False)],
    )


def wrapping(values: Expressions, name: str, spread: int, turns: int) -> Loop:
    type_, count = values.random.choice(["u8", "u16", "u32", "u64"]), below(values, turns, spread)
    start, step = values.random.choice([(-3, 1), (2, -1), (-7, 3)])
    return Loop(
        f"{type_} {name} = {type_}({start}), {name}_end = {type_}({start} + {count} * {step});",
        f"for (; {name} != {name}_end; {name} += {step}) {{",
        variables=[Variable(name, type_, spread, False)],
    )


def paired(values: Expressions, name: str, spread: int, turns: int) -> Loop:
    """Steps a pointer and a second counter beside the first."""
    step, start = values.random.choice([1, 2, 4]), values.subscript(INPUTS - 4 * turns - 8, spread)
    pointer, other = f"{name}_at", f"{name}_other"
    setup = f"const u32 *{pointer} = memory->inputs + ({start}); i32 {name} = 0, {other} = 40;"
    setup += f" const u32 *{name}_end = {pointer} + {step} * {below(values, turns + 1, spread)};"
    test = values.random.choice(["<", "!="])
    return Loop(
        setup,
        f"for (; {pointer} {test} {name}_end; {pointer} += {step}, {name}++, {other} -= 3) {{",
        counters=[Counter(other, 40 - 3 * turns, 40, spread), Counter(name, 0, turns, spread)],
        variables=[Variable(other, "i32", spread, False)]
        + [Variable(f"{pointer}[{index}]", "u32", spread, False) for index in range(step)],
    )


KINDS = [arithmetic] * 6 + [geometric, wrapping, paired]
