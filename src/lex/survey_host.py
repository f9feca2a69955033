"""Records the host compiler's predefined macros, and which macros each known header may define.

One run of the preprocessor over all the headers names the files and the macros. Each header is then
credited with every such macro in every file that it mentions, whatever the conditions around them.
That may credit too much, which costs only a question to the host compiler, but never too little.

Usage: survey_host.py COMPILER KNOWN_HEADERS OUTPUT.c
"""

import collections
import functools
import os
import pathlib
import re
import subprocess
import sys

sys.dont_write_bytecode = True
from c_text import TextPool, table  # noqa: E402

SET_WORDS = 5  # KNOWN_HEADER_LIMIT / 64
DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.M)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include(?:_next)?[ \t]*[<"]([^>"]+)', re.M)


def run_preprocessor(compiler: str, standard: int, source: str, *flags: str) -> str:
    command = [compiler, f"-std=gnu++{standard}", "-w", "-x", "c++", "-E", *flags, "-"]
    return subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def search_folders(compiler: str) -> set[str]:
    command = [compiler, "-x", "c++", "-E", "-v", "-"]
    log = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    return {os.path.realpath(folder) for folder in re.findall(r"^ (/\S+)$", log, re.M)}


def survey(compiler: str, wanted: list[str]) -> tuple[list[str], dict[str, int]]:
    """The headers that exist, and for each macro the set of them, as bits, that may define it."""
    source = "".join(
        f"#if __has_include(<{name}>)\n#include <{name}>\n#define HAS_{index}\n#endif\n"
        for index, name in enumerate(wanted)
    )
    output = run_preprocessor(compiler, 20, source, "-dD", "-O2")
    macros = set(DEFINE.findall(output))
    headers = [name for index, name in enumerate(wanted) if f"HAS_{index}" in macros]

    texts = {
        path: pathlib.Path(path).read_text("latin-1")
        for path in set(re.findall(r'^# \d+ "(/.*)" 1', output, re.M))
    }
    by_ending = collections.defaultdict(list)
    for path in texts:
        parts = path.split("/")
        for start in range(1, len(parts)):
            by_ending["/".join(parts[start:])].append(path)

    searched = search_folders(compiler)

    @functools.cache
    def resolve(name: str) -> list[str]:
        # <time.h> is not sys/time.h: a match counts only in a folder that is itself searched.
        return [
            path for path in by_ending[name] if os.path.realpath(path[: -len(name)]) in searched
        ]

    includes = {
        path: [
            found for name in INCLUDE.findall(text) for found in resolve(name) or by_ending[name]
        ]
        for path, text in texts.items()
    }
    reached_by: dict[str, int] = collections.defaultdict(int)
    for index, name in enumerate(headers):
        pending = list(resolve(name))
        while pending:
            path = pending.pop()
            if not reached_by[path] >> index & 1:
                reached_by[path] |= 1 << index
                pending += includes[path]
    definers: dict[str, int] = collections.defaultdict(int)
    for path, bits in reached_by.items():
        for name in macros.intersection(DEFINE.findall(texts[path])):
            definers[name] |= bits
    return headers, definers


def main() -> None:
    compiler, listing, output = sys.argv[1:]
    wanted = sorted(re.sub(r"#.*", "", pathlib.Path(listing).read_text()).split())
    assert len(wanted) <= 64 * SET_WORDS
    headers, definers = survey(compiler, wanted)
    sets = {bits: index for index, bits in enumerate(sorted(set(definers.values())))}

    pool = TextPool()
    predefined = [
        pool.add(run_preprocessor(compiler, standard, "", "-dM").encode())
        for standard in (11, 14, 17, 20)
    ]
    has_feature = "yes" in run_preprocessor(
        compiler, 17, "#ifdef __has_feature\nyes\n#endif\n", "-P"
    )
    header_rows = [f"{pool.add(name.encode())}" for name in headers]
    macro_rows = [f"{pool.add(name.encode())}, {sets[definers[name]]}" for name in sorted(definers)]
    set_rows = [
        ", ".join(hex(bits >> 64 * word & (2**64 - 1)) for word in range(SET_WORDS))
        for bits in sets
    ]
    pathlib.Path(output).write_text(
        '#include "lex/built_in.h"\n'
        + pool.definition("host_text")
        + table("KnownHeader known_headers[]", header_rows)
        + table("KnownMacro known_macros[]", macro_rows)
        + table(f"uint64_t known_header_sets[][{SET_WORDS}]", set_rows)
        + f"const uint32_t known_header_count = {len(header_rows)};\n"
        + f"const uint32_t known_macro_count = {len(macro_rows)};\n"
        + f"const uint32_t host_predefined[] = {{{', '.join(map(str, predefined))}}};\n"
        + f"const bool host_has_feature_operators = {int(has_feature)};\n"
    )


main()
