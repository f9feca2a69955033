"""Embeds every header under rt/include in pack-headers, and copies them for the host compiler.

Usage: embed_headers.py HEADER_FOLDER COPY_FOLDER OUTPUT.c DEPFILE
"""

import pathlib
import sys

sys.dont_write_bytecode = True
from c_text import TextPool, table  # noqa: E402

EMPTY_INDEX = """
const LibraryDeclaration library_declarations[1];
const LibraryStep library_steps[1];
const uint32_t library_references[1];
const LibraryName library_names[1];
const uint32_t library_declaration_count, library_group_count, library_name_mask;
"""


def copy_changed(headers: dict[str, bytes], folder: pathlib.Path) -> None:
    for stale in folder.rglob("*"):
        if stale.is_file() and stale.relative_to(folder).as_posix() not in headers:
            stale.unlink()
    for name, text in headers.items():
        copy = folder / name
        if not copy.exists() or copy.read_bytes() != text:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text)


def main() -> None:
    root, copies, output, depfile = map(pathlib.Path, sys.argv[1:])
    paths = [path for path in root.rglob("*") if not path.name.startswith((".", "meson."))]
    headers = {
        path.relative_to(root).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }
    copy_changed({name: text for name, text in headers.items() if name[:4] != "std/"}, copies)

    pool = TextPool()
    names = {name: pool.add(name.encode()) for name in sorted(headers)}
    rows = [f"{at}, {pool.add(headers[name])}, {len(headers[name])}" for name, at in names.items()]
    output.write_text(
        '#include "lex/built_in.h"\n'
        + pool.definition("embedded_text")
        + table("EmbeddedHeader embedded_headers[]", rows)
        + f"const uint32_t embedded_header_count = {len(rows)};\n"
        + EMPTY_INDEX
    )
    # Folders are listed too, so that adding a header is a change.
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in [root, *paths])
    depfile.write_text(f"{output}: {inputs}\n")


main()
