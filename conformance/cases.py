"""A case on disk: NAME.yaml holds the objects, and NAME.json what Kubernetes did with them.

A case that is a folder is a change: see `changes`.
"""

import json
from enum import StrEnum
from pathlib import Path

import yaml

from conformance.errors import CaseError
from conformance.objects import SCHEDULER_CONFIGURATION, WORKLOAD_KINDS, Json

YAML_WIDTH = 120
BEFORE = "before.yaml"


class Mode(StrEnum):
    PROBE = "probe"
    LIVE = "live"
    VALIDATE = "validate"
    CHANGE = "change"


def mode_for_objects(objects: list[Json]) -> Mode:
    """Workload manifests need the controllers. A workload with a uid is only there to own pods."""
    has_manifests = any(obj["kind"] in WORKLOAD_KINDS and "uid" not in obj["metadata"] for obj in objects)
    return Mode.LIVE if has_manifests else Mode.PROBE


def mode_for_answer(answer: Json) -> Mode:
    if "accepted" in answer:
        return Mode.VALIDATE
    return Mode.PROBE if any("feasible" in verdict for verdict in answer.values()) else Mode.LIVE


def answer_path(case: Path) -> Path:
    return case / "answer.json" if case.is_dir() else case.with_suffix(".json")


def find(paths: list[Path]) -> list[Path]:
    """The named cases, and those under the named folders."""
    files = [file for path in paths for file in (sorted(path.rglob("*.yaml")) if path.is_dir() else [path])]
    return list(dict.fromkeys(file.parent if file.with_name(BEFORE).exists() else file for file in files))


def find_recorded(paths: list[Path]) -> list[Path]:
    """As `find`, but passes over cases in a folder that have no answer: those left to chance never get one."""
    return [case for case in find(paths) if case in paths or answer_path(case).exists()]


def read_objects(case: Path) -> list[Json]:
    try:
        documents = [document for document in yaml.safe_load_all(case.read_text()) if document]
    except (OSError, UnicodeError, yaml.YAMLError) as error:
        raise CaseError(f"cannot read it: {error}") from error
    if not all(isinstance(document, dict) for document in documents):
        raise CaseError("a document is not a mapping")
    objects = [obj for document in documents for obj in document.get("items", [document])]
    stored = [obj for obj in objects if obj.get("kind") != SCHEDULER_CONFIGURATION]
    if not all("kind" in obj and "name" in obj.get("metadata", {}) for obj in stored):
        raise CaseError("an object has no kind or no name")
    return unshared(objects)


def unshared(objects: list[Json]) -> list[Json]:
    """A copy in which no value appears twice (which YAML would write as an alias), and dates are strings."""
    return list(json.loads(json.dumps(objects, default=lambda date: date.isoformat())))


def write_objects(case: Path, objects: list[Json]) -> None:
    case.parent.mkdir(parents=True, exist_ok=True)
    case.write_text(yaml.safe_dump_all(unshared(objects), sort_keys=False, default_flow_style=None, width=YAML_WIDTH))


def read_answer(case: Path) -> Json:
    try:
        return dict(json.loads(answer_path(case).read_text()))
    except (OSError, ValueError) as error:
        raise CaseError(f"no recorded answer: {error}") from error


def write_answer(case: Path, answer: Json) -> None:
    """One line per subject, so that a diff names the subject that changed."""
    lines = ",\n".join(f" {json.dumps(subject)}: {json.dumps(verdict)}" for subject, verdict in answer.items())
    answer_path(case).write_text(f"{{\n{lines}\n}}\n")
