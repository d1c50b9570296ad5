"""Asks kube-scheduler about each unbound Pod, alone, on every node, without binding it.

The scheduler reports only the first plugin that fails a node. So each pod is copied to one profile per filter plugin,
and an extender notes the nodes that survive and then refuses them all. The same extender is shown the victims of
preemption, and spares them. Scores come from the scheduler's log.
"""

import copy
import re
from collections.abc import Iterator
from contextlib import contextmanager

from conformance.errors import ApiError, CaseError
from conformance.kube.control_plane import ControlPlane
from conformance.kube.stage import Stage, marker_pod
from conformance.objects import Json, id_of, is_bound, is_unbound_pod, name_of, nominated_node, of_kind, qualified_name
from conformance.record import devices, ephemeral
from conformance.record.extender import extender
from conformance.record.messages import failure_message, refusal
from conformance.record.profiles import CLAIMS, FILTERS, SCORE, WHOLE, Profiles

GATES = [{"name": "example.com/held"}]
# Together these make sure that a pod is tried once only.
BACKOFF = {"podInitialBackoffSeconds": 3600, "podMaxBackoffSeconds": 3600}
KEEP_BACKOFF = "--feature-gates=SchedulerPopFromBackoffQ=false"
KEEP_BACKOFF_SINCE = 33
LOG_SCORES = "--vmodule=schedule_one=10"
SCORE_LINE = re.compile(r'"Plugin scored node for pod".* pod="([^"]+)" plugin="(\w+)" node="([^"]+)" score=(\d+)')


class Witness:
    """The extender's side: what the scheduler showed it, by pod uid."""

    def __init__(self) -> None:
        self.survivors: dict[str, list[str]] = {}
        self.victims: dict[str, dict[str, list[str]]] = {}
        self.to_score: dict[str, list[str]] = {}

    def filter(self, arguments: Json) -> Json:
        pod, nodes = arguments["Pod"], arguments["NodeNames"]
        self.survivors.setdefault(pod["metadata"]["uid"], sorted(nodes))
        # Once only: let through on a retry, the pod would hold room while the next one is judged.
        kept = self.to_score.pop(qualified_name(pod), [])
        return {
            "NodeNames": [node for node in nodes if node in kept],
            "FailedAndUnresolvableNodes": {node: "held" for node in nodes if node not in kept},
        }

    def preempt(self, arguments: Json) -> Json:
        candidates = arguments["NodeNameToMetaVictims"]
        victims = {node: [pod["UID"] for pod in candidates[node]["Pods"]] for node in sorted(candidates)}
        self.victims.setdefault(arguments["Pod"]["metadata"]["uid"], victims)
        return {"NodeNameToMetaVictims": {}}

    @staticmethod
    def bind(_: Json) -> Json:
        """The scheduler forgets a pod before it reports a failed binding, so the next pod finds the node unchanged."""
        return {"Error": "held"}


def filters_for(pod: Json) -> list[str]:
    return [plugin for plugin in FILTERS if pod["spec"].get("volumes") or "Volume" not in plugin]


def victims_are_determined(residents: list[Json]) -> bool:
    """Among pods of one priority the scheduler spares the oldest, so without distinct start times it is chance."""
    starts = [pod.get("status", {}).get("startTime") for pod in residents]
    return all(starts) and len(set(starts)) == len(starts)


class Probe:
    """One case, while it is on the stage."""

    def __init__(self, plane: ControlPlane, stage: Stage, witness: Witness, objects: list[Json]) -> None:
        self.profiles = Profiles(objects, plane.api.minor)
        self._plane, self._stage, self._witness, self._objects = plane, stage, witness, objects
        self._nodes = sorted(name_of(node) for node in of_kind(objects, "Node"))
        self._subjects = [obj for obj in objects if is_unbound_pod(obj)]
        self._residents = [pod for pod in of_kind(objects, "Pod") if is_bound(pod)]
        self._nominees = [pod for pod in self._subjects if nominated_node(pod)]
        self._resident_ids: dict[str, str] = {}
        self._held: dict[tuple[str, str], Json] = {}

    def prepare(self) -> None:
        """Creates what the scheduler must find in its caches when it starts."""
        for pod in self._residents:
            created = self._create_with_claims(pod, pod)
            self._resident_ids[created["metadata"]["uid"]] = id_of(pod)
        for pod in self._nominees:
            self._create_with_claims(pod, self._copy(pod, name_of(pod), WHOLE, gated=True))
        for pod in filter(ephemeral.volumes, self._subjects):
            for name in (*filters_for(pod), WHOLE, SCORE):
                held = self._copy(pod, copy_name(pod, name), name, gated=True)
                self._held[id_of(pod), name] = self._create_with_claims(pod, held)

    def verdicts(self) -> Json:
        if self._nominees:
            # The scheduler takes a gated pod's nomination from an update only, so it must be watching by then.
            marker = marker_pod("watching", schedulerName=self.profiles.name_for(self._nominees[0], WHOLE))
            self._await_verdict(self._stage.create(marker))
        return {qualified_name(pod): self._verdict(pod) for pod in self._subjects}

    def _verdict(self, pod: Json) -> Json:
        for nominee in self._nominees:
            node = None if nominee is pod else nominated_node(nominee)
            self._plane.api.patch_status(nominee, {"nominatedNodeName": node})
        if self._has_unknown_field(pod):
            return {"feasible": [], "unknown_field": True}
        if not self.profiles.serves(pod):
            return {"feasible": []}
        refusals = self._claim_refusals(pod)
        if any(map(devices.keeps_out_of_queue, refusals.values())):
            return {"feasible": []}
        filters = filters_for(pod)
        copies = {name: self._submit(pod, name) for name in (*filters, WHOLE)}
        copies = {name: self._await_verdict(submitted) for name, submitted in copies.items()}
        passed = {name: self._witness.survivors.get(c["metadata"]["uid"], []) for name, c in copies.items()}
        feasible = passed.pop(WHOLE)
        passed[CLAIMS] = [node for node in self._nodes if node not in refusals]
        rejected = {node: by for node in self._nodes if (by := [f for f in passed if node not in passed[f]])}
        if is_error(message := failure_message(copies[WHOLE]) or ""):
            # An error on one node ends the attempt, whatever fits elsewhere. The first to fail gives the message.
            reached = (why for node, why in refusals.items() if rejected[node] == [CLAIMS])
            return {"feasible": [], "errors": sorted({message, *filter(is_error, reached)})}
        if feasible != [node for node in self._nodes if node not in rejected]:
            raise CaseError(f"the single-plugin profiles disagree with the default profile on {id_of(pod)}")
        verdict: Json = {"feasible": feasible, "rejected": rejected}
        if not feasible:
            verdict |= self._failure(pod, copies[WHOLE])
        elif len(feasible) > 1:
            verdict["scores"] = self._scores(pod, feasible)
        return verdict

    def _has_unknown_field(self, pod: Json) -> bool:
        try:
            self._plane.api.create(self._copy(pod, copy_name(pod, "trial"), WHOLE), dry_run=True)
        except ApiError as error:
            return "unknown field" in str(error)
        return False

    def _claim_refusals(self, pod: Json) -> dict[str, str]:
        """Why DynamicResources refuses each node, or fails on it."""
        copies = {
            node: self._stage.create(self._copy(devices.pinned(pod, node), copy_name(pod, f"on-{node}"), CLAIMS))
            for node in (self._nodes if pod["spec"].get("resourceClaims") else [])
        }
        judged = {node: self._await_verdict(submitted) for node, submitted in copies.items()}
        return {
            node: failure_message(each) or ""
            for node, each in judged.items()
            if node not in self._witness.survivors.get(each["metadata"]["uid"], [])
        }

    def _failure(self, pod: Json, judged: Json) -> Json:
        victims = self._witness.victims.get(judged["metadata"]["uid"], {})
        message = (failure_message(judged) or "").replace(name_of(judged), name_of(pod))
        failure: Json = {"message": message, "preemptible": list(victims)}
        if victims and victims_are_determined(self._residents):
            failure["victims"] = {node: sorted(self._resident_ids[uid] for uid in victims[node]) for node in victims}
        return failure

    def _scores(self, pod: Json, feasible: list[str]) -> Json:
        scored = qualified_name(self._copy(pod, copy_name(pod, SCORE), SCORE))
        self._witness.to_score[scored] = feasible
        self._await_verdict(self._submit(pod, SCORE))
        lines = sorted(line for line in SCORE_LINE.findall(self._plane.log("kube-scheduler")) if line[0] == scored)
        scores: Json = {node: {} for node in feasible}
        for _, plugin, node, score in lines:
            if int(score):
                scores[node][plugin] = int(score)
        return scores

    def _submit(self, pod: Json, role: str) -> Json:
        if held := self._held.get((id_of(pod), role)):
            return self._plane.api.patch(held, {"spec": {"schedulingGates": pod["spec"].get("schedulingGates")}})
        return self._stage.create(self._copy(pod, copy_name(pod, role), role))

    def _await_verdict(self, pod: Json) -> Json:
        def judged() -> Json | None:
            current = self._plane.api.get(pod)
            condition = refusal(current)
            was_held = condition and condition["reason"] == "SchedulingGated" and not pod["spec"].get("schedulingGates")
            return current if condition and not was_held else None

        return self._plane.wait_for(f"a verdict on {name_of(pod)}", judged)

    def _create_with_claims(self, pod: Json, to_create: Json) -> Json:
        created = self._stage.create(to_create)
        for claim in ephemeral.claims_for(self._objects, pod, created):
            self._stage.create(claim)
        return created

    def _copy(self, pod: Json, name: str, role: str, *, gated: bool = False) -> Json:
        """Without its status: copies that kept a nomination would stand in each other's way."""
        result = copy.deepcopy(pod)
        result.pop("status", None)
        result["metadata"]["name"] = name
        result["spec"]["schedulerName"] = self.profiles.name_for(pod, role)
        if gated:
            result["spec"].setdefault("schedulingGates", []).extend(GATES)
        return result


def is_error(message: str) -> bool:
    return message.startswith("running ")


def copy_name(pod: Json, role: str) -> str:
    return f"{name_of(pod)}-for-{role.lower()}"


def record(plane: ControlPlane, stage: Stage, objects: list[Json]) -> Json:
    """A verdict for each unbound Pod, by `namespace/name`."""
    objects = devices.with_claims(objects)
    later = [*of_kind(objects, "Pod"), *ephemeral.given_claims(objects)]
    witness = Witness()
    with stage.holding([obj for obj in objects if obj not in later]):
        probe = Probe(plane, stage, witness, objects)
        probe.prepare()
        with witnessed_scheduler(plane, witness, probe.profiles):
            return probe.verdicts()


@contextmanager
def witnessed_scheduler(plane: ControlPlane, witness: Witness, profiles: Profiles) -> Iterator[None]:
    flags = [LOG_SCORES, KEEP_BACKOFF] if plane.api.minor >= KEEP_BACKOFF_SINCE else [LOG_SCORES]
    with (
        extender({"filter": witness.filter, "preempt": witness.preempt, "bind": witness.bind}) as hook,
        plane.scheduler({"profiles": profiles.derived(), "extenders": [hook], **BACKOFF}, *flags),
    ):
        yield
