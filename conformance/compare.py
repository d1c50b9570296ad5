"""Runs schedlint on a case and sets its report beside the recorded answer. tests/conformance.rs does the same."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from conformance import changes
from conformance.cases import Mode, mode_for_answer
from conformance.objects import Json
from conformance.record.messages import steady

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
    """One comparison per subject of the answer, or one for the whole of a change."""
    if case.is_dir():
        return [compare_change(binary, case, answer)]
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
        if verdict.get("unknown_field"):
            comparisons.append(compare_unknown_field(binary, case, name))
            continue
        subject = subjects.get(f"Pod/{name}")
        real: Json = {"message": None, **verdict}
        ours = verdict_of(subject) if subject else {}
        if "rejected" in real:
            real["rejected"] = {node: plugin_set(plugins) for node, plugins in real["rejected"].items()}
        if errors := real.pop("errors", None):
            # Which node fails first is chance, so any of the errors is right.
            real["message"] = ours["message"] if ours.get("message") in errors else errors[0]
        comparisons.append(Comparison(name, real, ours))
    return comparisons


def compare_unknown_field(binary: Path, case: Path, name: str) -> Comparison:
    """An older API server refuses the pod, so there is no verdict, and there must be a warning."""
    said = [d for d in report(binary, case, "check", "--complete")["diagnostics"] if d.get("subject") == f"Pod/{name}"]
    is_warned = any(d["rule"] == "unsupported-field" and "refuses" in d["message"] for d in said)
    return Comparison(name, {"refused": True}, {"refused": is_warned})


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
        "message": steady(subject.get("scheduler_message") or "") or None,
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


def compare_change(binary: Path, case: Path, answer: Json) -> Comparison:
    """Its aspects are the workloads, and the drain."""
    dump = case / changes.DUMP
    try:
        match changes.read(case):
            case changes.Update():
                return compare_update(report(binary, case / changes.AFTER, "check", f"--cluster={dump}"), answer)
            case changes.Drain(selections):
                flags = [f"--drain={nodes}" for nodes in selections]
            case changes.Taint(taints):
                flags = [word for pair in taints for word in ("--taint", *pair)]
        scenario = report(binary, dump, "what-if", *flags)["scenarios"][0]
    except NoReportError as error:
        return Comparison("change", {"failure": None}, {"failure": str(error)})
    real = {name: drain_verdict(outcome) if name == "drain" else outcome["running"] for name, outcome in answer.items()}
    ours = {workload["id"]: workload["placed"] for workload in scenario["workloads"]}
    return Comparison("change", real, ours | {"drain": drain_verdict(scenario.get("drain", {}))})


def drain_verdict(drain: Json) -> Json:
    """Which of a workload's pods is left is a race, so blockers are compared by workload."""
    blockers = sorted([blocker["workload"], blocker["reason"]] for blocker in drain.get("blockers", []))
    return {"outcome": drain.get("outcome"), "blockers": blockers}


def compare_update(checked: Json, answer: Json) -> Comparison:
    real: Json = {}
    ours: Json = {}
    for name, outcome in answer.items():
        if "rollout" not in outcome:
            continue
        workload: Json = next((w for w in checked["workloads"] if w["id"] == name), {})
        said = [d for d in checked["diagnostics"] if d.get("subject") == name]
        # A workload that is new has no update.
        update = workload.get("update") or {"fits": "completes", "pending": "stuck"}.get(workload.get("verdict", ""))
        found = workload | {
            "update": update,
            "reported": any(d["category"] in ("invalid", "pending") and d["severity"] != "note" for d in said),
            # A deadlock in the rollout after this one is no false error.
            "error": any(d["severity"] == "error" and d["rule"] != "rollout-deadlock" for d in said),
        }
        real[name] = {"update": outcome["rollout"]}
        if outcome["rollout"] in ("completes", "held"):
            real[name] |= {"wanted": outcome["wanted"], "placed": outcome["running"], "error": False}
        else:
            real[name] |= {"reported": True} | ({"wanted": outcome["wanted"]} if outcome["rollout"] == "stuck" else {})
        ours[name] = {aspect: found.get(aspect) for aspect in real[name]}
    return Comparison("change", real, ours)
