"""Runs schedlint on a case and sets its report beside the recorded answer. tests/conformance.rs does the same."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from conformance.cases import Mode, mode_for_answer
from conformance.objects import Json

TIMEOUT_SECONDS = 60
REPORT_EXIT_CODES = (0, 1)


class NoReportError(Exception):
    """schedlint crashed, hung or refused the case."""


@dataclass(frozen=True)
class Comparison:
    subject: str
    real: Json
    ours: Json

    def differing(self) -> list[str]:
        return [aspect for aspect in self.real if self.real[aspect] != self.ours.get(aspect)]

    def describe(self) -> str:
        real, ours = ({aspect: side.get(aspect) for aspect in self.differing()} for side in (self.real, self.ours))
        return f"{self.subject}\n  Kubernetes: {json.dumps(real)}\n  schedlint:  {json.dumps(ours)}"


def compare(binary: Path, case: Path, answer: Json) -> list[Comparison]:
    """One comparison per subject of the answer."""
    mode = mode_for_answer(answer)
    try:
        return {Mode.PROBE: compare_pods, Mode.LIVE: compare_workloads, Mode.VALIDATE: compare_validity}[mode](
            binary, case, answer
        )
    except NoReportError as error:
        subjects = ["file"] if mode is Mode.VALIDATE else answer
        return [Comparison(subject, {"failure": None}, {"failure": str(error)}) for subject in subjects]


def report(binary: Path, case: Path, *arguments: str) -> Json:
    command = [str(binary), *arguments, "--format=json", str(case)]
    try:
        run = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
        if run.returncode not in REPORT_EXIT_CODES:
            raise NoReportError(f"exit {run.returncode}: {run.stderr.decode(errors='replace').strip()}")
        return dict(json.loads(run.stdout))
    except (subprocess.TimeoutExpired, json.JSONDecodeError) as error:
        raise NoReportError(str(error)) from error


def plugin_set(names: list[str]) -> list[str]:
    """The four volume plugins count as one: a missing claim trips them all, and a user needs to hear it once."""
    return sorted({"Volume" if "Volume" in name else name for name in names})


def compare_pods(binary: Path, case: Path, answer: Json) -> list[Comparison]:
    subjects = {s["id"]: s for s in report(binary, case, "explain", "--complete", "--alone")["subjects"]}
    comparisons = []
    for name, verdict in answer.items():
        rejected = {node: plugin_set(plugins) for node, plugins in verdict["rejected"].items()}
        real = {"message": None, **verdict, "rejected": rejected}
        subject = subjects.get(f"Pod/{name}")
        comparisons.append(Comparison(name, real, verdict_of(subject) if subject else {}))
    return comparisons


def verdict_of(subject: Json) -> Json:
    nodes = {node["name"]: node for node in sorted(subject["nodes"], key=lambda node: node["name"])}
    feasible = [name for name, node in nodes.items() if node["feasible"]]
    victims = {name: sorted(node["victims"]) for name, node in nodes.items() if node.get("victims")}
    return {
        "feasible": feasible,
        "rejected": {
            name: plugin_set([rejection["plugin"] for rejection in node["rejections"]])
            for name, node in nodes.items()
            if node["rejections"]
        },
        "message": subject.get("scheduler_message"),
        "preemptible": list(victims),
        "victims": victims,
        "scores": {
            name: {plugin: score for plugin, score in sorted(nodes[name].get("scores", {}).items()) if score}
            for name in feasible
        },
    }


def compare_workloads(binary: Path, case: Path, answer: Json) -> list[Comparison]:
    checked = report(binary, case, "check", "--complete", "--min-severity=note")
    return [compare_workload(name, outcome, checked) for name, outcome in answer.items()]


def compare_workload(name: str, outcome: Json, checked: Json) -> Comparison:
    diagnostics = checked["diagnostics"]
    if "refused" in outcome:
        return Comparison(name, {"refused": True}, {"refused": any(d["category"] == "invalid" for d in diagnostics)})
    real: Json = {aspect: outcome[aspect] for aspect in ("placed", "rollout") if aspect in outcome}
    if outcome["pending"] or outcome.get("rollout") == "stuck":
        real["reported"] = True
    elif outcome.get("rollout") == "completes":
        real["error"] = False
    workload: Json = next((w for w in checked["workloads"] if w["id"] == name), {})
    severities = [d["severity"] for d in diagnostics if d.get("subject") == name and d["category"] == "pending"]
    return Comparison(name, real, workload | {"reported": bool(severities), "error": "error" in severities})


def compare_validity(binary: Path, case: Path, answer: Json) -> list[Comparison]:
    diagnostics = report(binary, case, "check")["diagnostics"]
    refused = any(d["category"] == "invalid" and d["spans"] for d in diagnostics)
    return [Comparison("file", {"refused": not answer["accepted"]}, {"refused": refused})]
