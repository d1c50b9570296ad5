"""Cuts a case down to what a disagreement needs, asking the control plane again after each cut."""

import copy
import math
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from conformance import cases
from conformance.compare import Comparison, compare
from conformance.errors import CaseError
from conformance.objects import Json, id_of
from conformance.record.recorder import Recorder

Location = tuple[str | int, ...]

# Without any other field an object is refused, or changes its role: a pod's nodeName, a node's allocatable.
OPTIONAL_FIELDS = {
    "affinity",
    "allowedTopologies",
    "annotations",
    "conditions",
    "constraints",
    "containerStatuses",
    "deletionTimestamp",
    "images",
    "initContainerStatuses",
    "initContainers",
    "labels",
    "matchLabelKeys",
    "minDomains",
    "mismatchLabelKeys",
    "namespaceSelector",
    "namespaces",
    "nodeAffinity",
    "nodeAffinityPolicy",
    "nodeSelector",
    "nodeTaintsPolicy",
    "ownerReferences",
    "pluginConfig",
    "plugins",
    "podAffinity",
    "podAntiAffinity",
    "ports",
    "preferredDuringSchedulingIgnoredDuringExecution",
    "priorityClassName",
    "requiredDuringSchedulingIgnoredDuringExecution",
    "resources",
    "runtimeClassName",
    "selectors",
    "strategy",
    "taints",
    "tolerations",
    "topologySpreadConstraints",
    "unschedulable",
    "volumeClaimTemplates",
    "volumes",
}


def optional_parts(value: Any, here: Location = ()) -> Iterator[Location]:
    """Outer parts before inner ones, and list items from the back, so that a cut moves no part still to come."""
    if isinstance(value, dict):
        for field, inner in value.items():
            if field in OPTIONAL_FIELDS:
                yield (*here, field)
            yield from optional_parts(inner, (*here, field))
    elif isinstance(value, list):
        for index in reversed(range(len(value))):
            if here and len(value) > 1:
                yield (*here, index)
            yield from optional_parts(value[index], (*here, index))


def without(objects: list[Json], location: Location) -> list[Json]:
    result = copy.deepcopy(objects)
    parent: Any = result
    for step in location[:-1]:
        parent = parent[step]
    del parent[location[-1]]
    return result


class Shrinker:
    """`objects` and `answer` always show the disagreement, so it is safe to stop at any point."""

    def __init__(self, recorder: Recorder, binary: Path, objects: list[Json], answer: Json, goal: Comparison) -> None:
        self._recorder, self._binary, self._goal = recorder, binary, goal
        self._deadline = math.inf
        self.objects, self.answer = objects, answer

    def recurs(self) -> bool:
        """Whether the control plane, asked again, still disagrees."""
        return self._attempt(self.objects)

    def shrink(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._cut_objects(len(self.objects) // 2)
        self._cut_fields()
        self._cut_objects(1)

    def _cut_objects(self, size: int) -> None:
        """From the back, as objects are listed after those that they need."""
        while size:
            for end in range(len(self.objects), 0, -size):
                self._attempt(self.objects[: max(end - size, 0)] + self.objects[end:])
            size //= 2

    def _cut_fields(self) -> None:
        cuts: list[Location] = []
        for location in list(optional_parts(self.objects)):
            is_gone = any(location[: len(cut)] == cut for cut in cuts)
            if not is_gone and self._attempt(without(self.objects, location)):
                cuts.append(location)

    def _attempt(self, candidate: list[Json]) -> bool:
        if time.monotonic() > self._deadline or not self._keeps_subject(candidate):
            return False
        try:
            answer = self._recorder.record(cases.mode_for_answer(self.answer), candidate)
        except CaseError:
            return False
        with TemporaryDirectory() as folder:
            case = Path(folder, "candidate.yaml")
            cases.write_objects(case, candidate)
            comparisons = compare(self._binary, case, answer)
        aspects = set(self._goal.differing())
        if not any(c.subject == self._goal.subject and aspects.intersection(c.differing()) for c in comparisons):
            return False
        self.objects, self.answer = candidate, answer
        return True

    def _keeps_subject(self, candidate: list[Json]) -> bool:
        has_nodes = any(obj["kind"] == "Node" for obj in candidate)
        ids = {id_of(obj) for obj in candidate if "metadata" in obj}
        return has_nodes and not ids.isdisjoint((self._goal.subject, f"Pod/{self._goal.subject}"))
