"""A change on disk: a folder with before.yaml, and one of after.yaml, drain.txt and taint.txt.

Recording adds dump.yaml, taken just before the change, and answer.json.
"""

import copy
import json
from dataclasses import dataclass
from pathlib import Path

from conformance import cases
from conformance.errors import CaseError
from conformance.objects import Json, namespace_of

AFTER, DRAIN, TAINT, DUMP = "after.yaml", "drain.txt", "taint.txt", "dump.yaml"
# No pod starts or finishes terminating on a node with this taint.
UNREACHABLE = "node.kubernetes.io/unreachable"
# An image with this tag runs, and is never Ready.
CRASHING_TAG = ":crashing"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@dataclass(frozen=True)
class Update:
    manifests: list[Json]


@dataclass(frozen=True)
class Drain:
    """Each selection is a node's name, or a label as key=value."""

    selections: list[str]


@dataclass(frozen=True)
class Taint:
    """Pairs of a selection and a taint."""

    taints: list[tuple[str, str]]


Change = Update | Drain | Taint


def as_applied(manifest: Json) -> Json:
    """What `kubectl apply` would create. One that brings its own annotation stays as it is, as if edited by hand."""
    applied = copy.deepcopy(manifest)
    applied["metadata"]["namespace"] = namespace_of(manifest)
    annotations = applied["metadata"].setdefault("annotations", {})
    annotations.setdefault(LAST_APPLIED, json.dumps(applied, separators=(",", ":"), sort_keys=True) + "\n")
    return applied


def read(case: Path) -> Change:
    present = [name for name in (AFTER, DRAIN, TAINT) if (case / name).exists()]
    if len(present) != 1:
        raise CaseError(f"a change needs exactly one of {AFTER}, {DRAIN} and {TAINT}")
    if present == [AFTER]:
        return Update(cases.read_objects(case / AFTER))
    words = (case / present[0]).read_text().split()
    if present == [DRAIN]:
        return Drain(words)
    if len(words) % 2:
        raise CaseError(f"each line of {TAINT} needs nodes and a taint")
    return Taint(list(zip(words[::2], words[1::2], strict=True)))


def write(case: Path, before: list[Json], change: Change) -> None:
    cases.write_objects(case / cases.BEFORE, before)
    match change:
        case Update(manifests):
            cases.write_objects(case / AFTER, manifests)
        case Drain(selections):
            (case / DRAIN).write_text("".join(f"{nodes}\n" for nodes in selections))
        case Taint(taints):
            (case / TAINT).write_text("".join(f"{nodes} {taint}\n" for nodes, taint in taints))
