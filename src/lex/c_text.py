"""Helps the build's generators write C."""


class TextPool:
    """Terminated strings in one char array, which C tables refer to by offset."""

    def __init__(self) -> None:
        self.data = bytearray()

    def add(self, text: bytes) -> int:
        offset = len(self.data)
        self.data += text + b"\0"
        return offset

    def definition(self, name: str) -> str:
        escapes = {code: f"\\{code:03o}" for code in [*range(32), *range(127, 256), *b'"\\?']}
        escapes |= {ord("\n"): '\\n"\n"', 0: '\\0"\n"'}
        return f'const char {name}[] =\n"{self.data.decode("latin-1").translate(escapes)}";\n'


def table(declaration: str, rows: list[str]) -> str:
    return f"const {declaration} = {{\n" + "".join(f"  {{{row}}},\n" for row in rows) + "};\n"
