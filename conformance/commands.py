"""What each subcommand does. Each returns whether all went well."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from conformance import cases
from conformance.cases import Mode
from conformance.compare import Comparison, compare
from conformance.errors import CaseError, ChanceError
from conformance.generate import themes
from conformance.kube.programs import KUBERNETES_VERSION
from conformance.record.recorder import Recorder, recorder
from conformance.shrink import Shrinker

SUBJECT_NOUNS = {Mode.PROBE: "pods", Mode.LIVE: "workloads", Mode.VALIDATE: "files to validate"}


class Tally:
    def __init__(self) -> None:
        self._compared: Counter[Mode] = Counter()
        self._agreed: Counter[Mode] = Counter()
        self._left_to_chance = 0
        self.failures = 0

    def compare(self, binary: Path, case: Path) -> list[Comparison]:
        """Prints and returns the disagreements."""
        answer = cases.read_answer(case)
        comparisons = compare(binary, case, answer)
        disagreements = [comparison for comparison in comparisons if comparison.differing()]
        mode = cases.mode_for_answer(answer)
        self._compared[mode] += len(comparisons)
        self._agreed[mode] += len(comparisons) - len(disagreements)
        for disagreement in disagreements:
            print(f"{case}: {disagreement.describe()}", flush=True)
        return disagreements

    def skip(self, case: Path, error: CaseError) -> None:
        print(f"{case}: {error}", file=sys.stderr, flush=True)
        if isinstance(error, ChanceError):
            self._left_to_chance += 1
        else:
            self.failures += 1

    def conclude(self) -> bool:
        for mode, compared in self._compared.items():
            print(f"{self._agreed[mode]} of {compared} {SUBJECT_NOUNS[mode]} agree")
        if self._left_to_chance:
            print(f"cases left out, as their outcome depends on chance: {self._left_to_chance}")
        if self.failures:
            print(f"cases that failed: {self.failures}")
        if not self._compared.total():
            print("nothing was compared")
        return self._agreed == self._compared and self._compared.total() > 0 and not self.failures


def write_cases(theme_names: list[str], seeds: range, folder: Path) -> Iterator[Path]:
    for theme in theme_names:
        for seed in seeds:
            case = folder / f"{theme}-{seed}.yaml"
            case.with_suffix(".json").unlink(missing_ok=True)  # It would be the answer to another case.
            cases.write_objects(case, themes.generate(theme, seed))
            yield case


def announce(asked: Recorder) -> None:
    version = asked.version()
    print(f"asking Kubernetes {version}", file=sys.stderr, flush=True)
    if not version.startswith(f"v{KUBERNETES_VERSION}"):
        print(f"schedlint follows {KUBERNETES_VERSION}, so expect differences", file=sys.stderr, flush=True)


def record_case(asked: Recorder, case: Path, mode: Mode | None = None) -> None:
    if mode is Mode.VALIDATE:
        answer = asked.validate(case)
    else:
        objects = cases.read_objects(case)
        answer = asked.record(mode or cases.mode_for_objects(objects), objects)
    cases.write_answer(case, answer)


def write_reproduction(asked: Recorder, binary: Path, case: Path, goal: Comparison, out: Path, seconds: float) -> None:
    shrinker = Shrinker(asked, binary, cases.read_objects(case), cases.read_answer(case), goal)
    if not shrinker.recurs():
        print("  asked again, Kubernetes does not repeat that answer", flush=True)
        return
    shrinker.shrink(seconds)
    target = out / "disagreements" / f"{case.stem}-{goal.subject.rpartition('/')[2]}.yaml"
    cases.write_objects(target, shrinker.objects)
    cases.write_answer(target, shrinker.answer)
    print(f"  reproduced by {target} ({len(shrinker.objects)} objects)", flush=True)


def run(binary: Path, theme_names: list[str], seeds: range, out: Path, shrink_seconds: float) -> bool:
    tally = Tally()
    with recorder() as asked:
        announce(asked)
        for case in write_cases(theme_names, seeds, out / "cases"):
            try:
                record_case(asked, case)
                for disagreement in tally.compare(binary, case):
                    write_reproduction(asked, binary, case, disagreement, out, shrink_seconds)
            except CaseError as error:
                tally.skip(case, error)
    return tally.conclude()


def generate(theme_names: list[str], seeds: range, out: Path) -> bool:
    for case in write_cases(theme_names, seeds, out):
        print(case)
    return True


def record(paths: list[Path], mode: Mode | None) -> bool:
    tally = Tally()
    with recorder() as asked:
        announce(asked)
        for case in cases.find(paths):
            try:
                record_case(asked, case, mode)
            except CaseError as error:
                tally.skip(case, error)
    return not tally.failures


def compare_recorded(binary: Path, paths: list[Path]) -> bool:
    tally = Tally()
    for case in cases.find_recorded(paths):
        try:
            tally.compare(binary, case)
        except CaseError as error:
            tally.skip(case, error)
    return tally.conclude()


def shrink(binary: Path, paths: list[Path], out: Path, seconds: float) -> bool:
    tally = Tally()
    with recorder() as asked:
        announce(asked)
        for case in cases.find_recorded(paths):
            try:
                if cases.mode_for_answer(cases.read_answer(case)) is Mode.VALIDATE:
                    raise CaseError("a file to validate is judged by its text, and cannot be shrunk")
                for disagreement in tally.compare(binary, case):
                    write_reproduction(asked, binary, case, disagreement, out, seconds)
            except CaseError as error:
                tally.skip(case, error)
    return tally.conclude()
