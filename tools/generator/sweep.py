"""The command line that tools/differential and tools/csmith-sweep share.

Kernels go in batches. A cache keeps each batch's sources and reference results, and notes which
compiler has passed it, so a sweep resumes where it stopped and a new compiler pays only for itself.
"""

import argparse
import json
import multiprocessing
import pathlib
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from .compare import BUILD, HERE, Bench, Digests, Family, Fault, Kernels, Setting, fingerprint
from .reduce import reduce

TARGETS = "sm_90,gfx942/gfx90a/gfx950,gfx1201/gfx1100"
UNFUSED, FUSED = ("--fmad=false",), ("-DFUSING",)


@dataclass
class Generator:
    family: Family
    kernel: Callable[[int], str]
    files: list[str]  # that its kernels and their results depend on
    batch: int


def signature(fault: Fault | None) -> str | None:
    """What stays the same in a fault while its kernel is reduced."""
    return fault and re.sub(r"\S*\d\S*", "", fault.message.partition("\n")[0])


@dataclass
class Sweep:
    generator: Generator
    bench: Bench
    targets: list[list[str]]
    cache: pathlib.Path
    passed: pathlib.Path
    save: pathlib.Path
    reduces: bool
    keeps_going: bool

    def settings(self, turn: int) -> list[Setting]:
        """Batches take turns at the chips of a group, and at the costlier options."""
        settings = []
        for index, group in enumerate(self.targets):
            flags: tuple[str, ...] = FUSED if turn % 5 == 4 else UNFUSED
            flags += ("--verify",) * (index == turn // 5 % len(self.targets))
            for level in "10":
                target, checked = group[turn % len(group)], turn % 7 in (1, 4)
                settings.append(Setting(target, (f"--device-opt={level}", *flags), checked))
        return settings

    def load(self, seeds: range, folder: pathlib.Path) -> tuple[Kernels, Digests]:
        path = self.cache / f"{seeds.start}-{seeds.stop}.json"
        if not path.exists():
            made = {f"k{seed}": self.generator.kernel(seed) for seed in seeds}
            results = self.bench.reference(self.generator.family, made, folder)
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps([{name: made[name] for name in results}, results]))
            partial.rename(path)
        kernels, wanted = json.loads(path.read_text())
        return kernels, wanted

    def report(
        self, name: str, text: str, setting: Setting, fault: Fault, folder: pathlib.Path
    ) -> None:
        family = self.generator.family

        def fails(candidate: str) -> bool:
            kernels = {name: candidate}
            # A fault of the compiler needs no reference, so most candidates are refused quickly.
            if not fault.kernel:
                found = self.bench.fault(family, kernels, {name: ""}, setting, folder)
                return signature(found) == signature(fault)
            wanted = self.bench.reference(family, kernels, folder)
            found = self.bench.fault(family, kernels, wanted, setting, folder) if wanted else None
            return signature(found) == signature(fault)

        path = self.save / f"{name}.cu"
        print(f"{path}: {setting}: {fault.message.strip()[:400]}", flush=True)
        text = reduce(text, fails) if self.reduces else text
        path.write_text(f"// {setting}\n{family.source({name: text})}")

    def compare(
        self, kernels: Kernels, wanted: Digests, settings: list[Setting], folder: pathlib.Path
    ) -> Counter[str]:
        """Reports the kernels that fail, and counts those with a verdict."""
        family, kernels, total = self.generator.family, dict(kernels), len(kernels)
        for setting in settings:
            while kernels and (fault := self.bench.fault(family, kernels, wanted, setting, folder)):
                names = [fault.kernel] if fault.kernel else list(kernels)
                while len(names) > 1:
                    half = {name: kernels[name] for name in names[: len(names) // 2]}
                    found = self.bench.fault(family, half, wanted, setting, folder)
                    names = list(half) if found and not found.kernel else names[len(half) :]
                self.report(names[0], kernels.pop(names[0]), setting, fault, folder)
                if not self.keeps_going:
                    return Counter(differ=1)
        return Counter(agree=len(kernels), differ=total - len(kernels))

    def run_batch(self, seeds: range) -> Counter[str]:
        note = self.passed / f"{seeds.start}-{seeds.stop}"
        with tempfile.TemporaryDirectory() as name:
            kernels, wanted = self.load(seeds, pathlib.Path(name))
            settings = [] if note.exists() else self.settings(seeds.start // self.generator.batch)
            counts = self.compare(kernels, wanted, settings, pathlib.Path(name))
        if not counts["differ"]:
            note.touch()
        return counts + Counter(skipped=len(seeds) - len(kernels))

    def replay(self, paths: list[pathlib.Path], folder: pathlib.Path) -> Counter[str]:
        """Runs saved kernels on every chip."""
        texts = [re.sub(r"#include.*", "", path.read_text()) for path in paths]
        kernels = {re.findall(r"(\w+)\(PARAMETERS\)", text)[0]: text for text in texts}
        wanted = self.bench.reference(self.generator.family, kernels, folder)
        settings = [
            Setting(target, (f"--device-opt={level}", "--verify", *flags), checked)
            for group in self.targets
            for target in group
            for level, flags in [(1, UNFUSED), (0, UNFUSED), (1, FUSED)]
            for checked in (False, True)
        ]
        counts = self.compare({name: kernels[name] for name in wanted}, wanted, settings, folder)
        return counts + Counter(skipped=len(paths) - len(wanted))


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    add, path = parser.add_argument, pathlib.Path
    add("saved", nargs="*", type=path, help="kernels saved earlier, to run in place of new ones")
    add("--first", type=int, default=0, help="the first seed")
    add("--count", type=int, default=200)
    add("--targets", default=TARGETS, help="those joined by / take turns (%(default)s)")
    add("--jobs", type=int, default=1)
    add("--heddle", type=path, default=BUILD / "heddle", help="the compiler to test")
    add("--cache", type=path, default=BUILD / "sweeps")
    add("--save", type=path, default=path(), help="the folder for kernels that fail")
    add("--keep-going", action="store_true", help="do not stop at the first kernel that fails")
    add("--no-reduce", dest="reduce", action="store_false", help="save kernels as they are")
    return parser.parse_args()


def main(generator: Generator, description: str | None) -> int:
    given = parse_arguments(description)
    targets = [group.split("/") for group in given.targets.split(",")]
    cache = given.cache / fingerprint(*(HERE / name for name in generator.files))
    end, totals = given.first + given.count, Counter[str]()
    batches = [
        range(start, min(start + generator.batch, end))
        for start in range(given.first, end, generator.batch)
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        bench = Bench.prepare(given.heddle.resolve(), sum(targets, []), folder)
        passed = cache / f"passed-{fingerprint(bench.heddle, bench.device_runner)}"
        passed /= given.targets.replace("/", "+")
        passed.mkdir(parents=True, exist_ok=True)
        given.save.mkdir(parents=True, exist_ok=True)
        sweep = Sweep(
            generator, bench, targets, cache, passed, given.save, given.reduce, given.keep_going
        )
        if given.saved:
            totals, batches = sweep.replay(given.saved, folder), []
        with multiprocessing.Pool(given.jobs) as pool:
            for counts in (pool.imap if given.jobs > 1 else map)(sweep.run_batch, batches):
                totals += counts
                if totals["differ"] and not given.keep_going:
                    break
    print(f"{totals['agree']} agree, {totals['differ']} differ, {totals['skipped']} passed over")
    return int(totals["differ"] > 0 or not totals["agree"])
