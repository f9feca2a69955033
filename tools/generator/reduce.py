"""Makes a failing program smaller, for as long as it still fails.

A line that ends in `// keep` stays as it is, and one that ends in `// whole` may only be deleted.
"""

from collections.abc import Callable

Test = Callable[[str], bool]


def extent(lines: list[str], first: int) -> int:
    """Where the statement that starts on a line ends, or `first` if none does."""
    depth = 0
    for last in range(first, len(lines)):
        depth += lines[last].count("{") - lines[last].count("}")
        opens_next = last == first and [line.strip() for line in lines[last + 1 : last + 2]] == [
            "{"
        ]
        if depth <= 0 and not opens_next:
            return last + 1 if depth == 0 else first
    return first


def delete_statements(lines: list[str], fails: Test) -> list[str]:
    """Goes from the outermost to the innermost, and from uses back to their declarations."""
    for indent in sorted({len(line) - len(line.lstrip()) for line in lines}):
        for first in reversed(range(len(lines))):
            line, end = lines[first], extent(lines, first)
            if end == first or len(line) - len(line.lstrip()) != indent or line.endswith("// keep"):
                continue
            replacements: list[list[str]] = [[]]
            if end - first > 2 and line.lstrip().startswith(("if", "[&]")):
                replacements.append(lines[first + 1 : end - 1])
            for replacement in replacements:
                if fails("\n".join(shorter := lines[:first] + replacement + lines[end:])):
                    lines = shorter
                    break
    return lines


def groups(line: str) -> list[tuple[int, int]]:
    """The insides of the parentheses that hold one long expression, from left to right."""
    found, open_ones, lists = [], [], set()
    for index, character in enumerate(line):
        if character == "(":
            open_ones.append(index + 1)
        elif character in ",;" and open_ones:
            lists.add(open_ones[-1])
        elif character == ")" and open_ones:
            found.append((open_ones.pop(), index))
    return sorted((start, end) for start, end in found if start not in lists and end - start > 12)


def simplify_expressions(lines: list[str], fails: Test) -> list[str]:
    for index in range(len(lines)):
        tried = 0
        while not lines[index].endswith(("// keep", "// whole")):
            remaining = [group for group in groups(lines[index]) if group[0] > tried]
            if not remaining:
                break
            tried, end = remaining[0]
            line = lines[index][:tried] + "1" + lines[index][end:]
            if fails("\n".join(simpler := [*lines[:index], line, *lines[index + 1 :]])):
                lines = simpler
    return lines


def reduce(text: str, fails: Test) -> str:
    lines = delete_statements(text.splitlines(), fails)
    return "\n".join(delete_statements(simplify_expressions(lines, fails), fails)) + "\n"
