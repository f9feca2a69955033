"""Random class hierarchies have the layout and the virtual calls that the host compiler gives them.

HEDDLE_SEEDS=1000 makes this a sweep.
"""

import os
import random

import pytest
from support import HEDDLE, TESTS, run

SCALARS = ["char", "short", "int", "long", "float", "double", "bool", "void *", "__int128"]
BIT_FIELDS = {"unsigned char": 8, "short": 16, "int": 32, "unsigned long": 64}
CLASS_COUNT = 70


class Class:
    def __init__(self, rng, earlier):
        self.name = f"C{len(earlier)}"
        self.facts = ["sizeof object", f"alignof({self.name})"]
        self.is_union = rng.random() < 0.08
        self.is_plain = self.is_union or rng.random() < 0.35
        self.choose_bases(rng, [c for c in earlier if not c.is_union and len(c.ancestors) < 5])
        members = [
            self.member(rng, earlier, f"m{i}") for i in range(rng.choice([0, 0, 1, 2, 3, 5]))
        ]
        if not self.is_plain and rng.random() < 0.3:
            members.append(f"FN {self.name}() {{}}")
        # Two bases that both override leave no final overrider, unless this class is it.
        dynamic_bases = sum(base.has_id for base, _ in self.bases)
        self.has_id = dynamic_bases > 0
        if dynamic_bases > 1 or (not self.is_plain and rng.random() < 0.4):
            self.has_id = True
            members.append(f"FN virtual long id() {{ return (long)this + {len(earlier)} * 4096; }}")
        for base in self.ancestors:
            if self.count(base) == 1:
                self.facts.append(f"(char *)({base.name} *)&object - (char *)&object")
                if base.has_id:
                    self.facts.append(f"hide<{base.name}>(&object)->id() - (long)&object")
        bases = ", ".join(("virtual " if virtual else "") + b.name for b, virtual in self.bases)
        attribute = rng.choice(
            [""] * 10 + ["alignas(32)"] + ["__attribute__((packed))"] * self.is_plain
        )
        key = "union" if self.is_union else "struct"
        head = f"{key} {attribute} {self.name} {': ' + bases if bases else ''}"
        self.text = f"{head} {{ {' '.join(members)} }};"
        if self.is_plain and rng.random() < 0.2:
            self.text = f"#pragma pack({rng.choice([1, 2, 4])})\n{self.text}\n#pragma pack()"

    def choose_bases(self, rng, candidates):
        if self.is_plain:
            candidates = [] if self.is_union else [c for c in candidates if c.is_plain]
        chosen = rng.sample(candidates, min(len(candidates), rng.choice([0, 1, 1, 2, 3])))
        self.bases = [(base, not self.is_plain and rng.random() < 0.4) for base in chosen]
        self.ancestors = list(dict.fromkeys(c for base in chosen for c in [base, *base.ancestors]))

    def member(self, rng, earlier, name):
        if rng.random() < 0.3:
            kind, bits = rng.choice(list(BIT_FIELDS.items()))
            if rng.random() < 0.25:
                return f"{kind} : {rng.choice([0, rng.randint(1, bits)])};"
            self.facts.append(f"bits_changed(object, [](auto &o) {{ o.{name} = ~o.{name}; }})")
            return f"{kind} {name} : {rng.randint(1, bits)};"
        self.facts.append(f"(char *)&object.{name} - (char *)&object")
        small = [c for c in earlier if len(c.facts) < 6 and (c.is_plain or not self.is_plain)]
        kind = rng.choice(small).name if small and rng.random() < 0.4 else rng.choice(SCALARS)
        prefix = rng.choice(
            [""] * 9 + ["alignas(32)"] + ["[[no_unique_address]]"] * 2 * (not self.is_plain)
        )
        return f"{prefix} {kind} {name}{rng.choice(['', '', '', '[3]'])};"

    def direct_count(self, target):
        return (self is target) + sum(
            b.direct_count(target) for b, virtual in self.bases if not virtual
        )

    def count(self, target):
        """How many subobjects of that class it has."""
        shared = {b for c in [self, *self.ancestors] for b, virtual in c.bases if virtual}
        return sum(c.direct_count(target) for c in [self, *shared])


PROLOGUE = """#include <new>
#include "harness.h"
template <class T> __noinline__ FN T *hide(T *p) { return p; }
template <class T, class F> FN long long bits_changed(T &object, F change) {
  unsigned char before[sizeof(T)], *after = (unsigned char *)&object;
  memcpy(before, after, sizeof(T));
  change(object);
  Log log;
  for (unsigned i = 0; i < sizeof(T); i++) log.put(before[i] ^ after[i]);
  return log.state;
}
"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEDDLE_SEEDS", "2"))))
def test_random_classes(seed, tmp_path):
    rng = random.Random(seed)
    classes = []
    for _ in range(CLASS_COUNT):
        classes.append(Class(rng, classes))
    source = PROLOGUE
    for c in classes:
        facts = " ".join(f"log.put({fact});" for fact in c.facts)
        body = f"{c.name} object; Log log; {facts} return log.state;"
        source += f"{c.text}\nTEST({c.name}) {{ {body} }}\n"
    (tmp_path / "classes.cu").write_text(source)
    run(HEDDLE, "-w", f"-I{TESTS}/language", tmp_path / "classes.cu", "-o", tmp_path / "classes")
    lines = run(tmp_path / "classes", env={"HEDDLE_DEVICE": "sim"}).stdout.splitlines()
    assert sorted(lines) == sorted(f"{c.name} ok" for c in classes)
