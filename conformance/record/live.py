"""Applies workloads to the real controllers and scheduler, one by one in file order, and notes where they settle.

The scheduler breaks ties at random, so some cases have several true outcomes. Each case is therefore played with ties
going to the first node by name, and again with ties going to the last, and only what both give is kept.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from conformance.errors import ApiError, ChanceError
from conformance.kube.control_plane import ControlPlane
from conformance.kube.stage import Stage
from conformance.objects import WORKLOAD_KINDS, Json, id_of, is_bound, is_unbound_pod, of_kind, qualified_name
from conformance.record.extender import extender
from conformance.record.messages import failure_message
from conformance.record.settle import Settler

DEFAULT_WEIGHTS = {
    "TaintToleration": 3,
    "NodeAffinity": 2,
    "PodTopologySpread": 2,
    "InterPodAffinity": 2,
    "NodeResourcesFit": 1,
    "NodeResourcesBalancedAllocation": 1,
    "ImageLocality": 1,
}
# The extender adds ten points per place in the order of names. Scaled so, one real point outweighs a thousand places.
WEIGHT_SCALE = 10_000
RESTART_ANNOTATION = "example.com/restarted"
COMPARED_COUNTS = ("refused", "placed", "pending")


@dataclass
class Ties:
    """In playing 0 a tie goes to the first node by name, in playing 1 to the last, and after that to any."""

    playing: int = 0

    def worst_first(self, nodes: list[str]) -> list[str]:
        return sorted(nodes, reverse=self.playing == 0) if self.playing < 2 else random.sample(nodes, len(nodes))


@contextmanager
def tie_breaking_scheduler(plane: ControlPlane, ties: Ties) -> Iterator[None]:
    def prioritize(arguments: Json) -> list[Json]:
        worst_first = ties.worst_first(arguments["NodeNames"])
        return [{"Host": node, "Score": place} for place, node in enumerate(worst_first)]

    scaled = [{"name": plugin, "weight": weight * WEIGHT_SCALE} for plugin, weight in DEFAULT_WEIGHTS.items()]
    profile = {"schedulerName": "default-scheduler", "plugins": {"multiPoint": {"enabled": scaled}}}
    backoff = {"podInitialBackoffSeconds": 1, "podMaxBackoffSeconds": 1}
    with (
        extender({"prioritize": prioritize}) as hook,
        plane.scheduler({"profiles": [profile], "extenders": [hook], **backoff}),
    ):
        yield


def is_subject(obj: Json) -> bool:
    return obj["kind"] in WORKLOAD_KINDS or is_unbound_pod(obj)


def is_owned(obj: Json, owners: set[str]) -> bool:
    return any(reference["uid"] in owners for reference in obj["metadata"].get("ownerReferences", []))


def messages(pods: list[Json]) -> list[str]:
    return sorted({message for pod in pods if not is_bound(pod) and (message := failure_message(pod))})


def is_whole_deployment(subject: Json, outcome: Json) -> bool:
    return subject["kind"] == "Deployment" and outcome.get("placed") == max(subject["spec"].get("replicas", 1), 1)


class Play:
    """One playing of a case, while it is on the stage."""

    def __init__(self, plane: ControlPlane, stage: Stage, given: list[Json]) -> None:
        self._plane, self._api, self._stage = plane, plane.api, stage
        terminating = (pod for pod in of_kind(given, "Pod") if pod["metadata"].get("deletionTimestamp"))
        self._settler = Settler(plane, set(map(qualified_name, terminating)))

    def apply(self, subjects: list[Json]) -> Json:
        self._plane.wait_for("quotas to be counted", self._quotas_are_counted)
        refusals = [self._create(subject) for subject in subjects]
        return {
            id_of(subject): {"refused": refusal} if refusal else self._outcome(subject)
            for subject, refusal in zip(subjects, refusals, strict=True)
        }

    def roll(self, deployment: Json) -> Json:
        self._api.patch(deployment, {"spec": {"template": {"metadata": {"annotations": {RESTART_ANNOTATION: "1"}}}}})
        self._settler.settle()
        pods = self._pods_of(deployment)
        renewed = [
            pod for pod in pods if is_bound(pod) and RESTART_ANNOTATION in pod["metadata"].get("annotations", {})
        ]
        if len(renewed) == len(pods) == deployment["spec"].get("replicas", 1):
            return {"rollout": "completes"}
        return {"rollout": "stuck", "rollout_messages": messages(pods)}

    def _quotas_are_counted(self) -> bool:
        statuses = [(quota["spec"].get("hard", {}), quota["status"]) for quota in self._api.items("ResourceQuota")]
        return all(status.get("used", {}).keys() == hard.keys() for hard, status in statuses)

    def _create(self, subject: Json) -> str | None:
        """The API server's refusal, if any."""
        try:
            self._stage.create(subject)
        except ApiError as error:
            return str(error)
        self._settler.settle()
        return None

    def _outcome(self, subject: Json) -> Json:
        pods = self._pods_of(subject)
        placed = sum(map(is_bound, pods))
        outcome: Json = {"placed": placed, "pending": len(pods) - placed}
        if reasons := messages(pods):
            outcome["messages"] = reasons
        return outcome

    def _pods_of(self, subject: Json) -> list[Json]:
        pods = self._api.items("Pod")
        if subject["kind"] == "Pod":
            return [pod for pod in pods if id_of(pod) == id_of(subject)]
        owners = {self._api.get(subject)["metadata"]["uid"]}
        owners |= {owned["metadata"]["uid"] for owned in self._api.items("ReplicaSet") if is_owned(owned, owners)}
        return [pod for pod in pods if is_owned(pod, owners)]


def play_through(plane: ControlPlane, stage: Stage, objects: list[Json], ties: Ties) -> Json:
    """A rollout moves pods, so each Deployment gets a playing of its own, and starts from the settled state."""
    subjects = [obj for obj in objects if is_subject(obj)]
    given = [obj for obj in objects if not is_subject(obj)]
    answer: Json = {}
    while True:
        with stage.holding(given), tie_breaking_scheduler(plane, ties):
            play = Play(plane, stage, given)
            outcomes = play.apply(subjects)
            answer = answer or outcomes
            require_same_counts(answer, outcomes)
            whole = [subject for subject in subjects if is_whole_deployment(subject, answer[id_of(subject)])]
            to_roll = [deployment for deployment in whole if "rollout" not in answer[id_of(deployment)]]
            if to_roll:
                answer[id_of(to_roll[0])] |= play.roll(to_roll[0])
            if len(to_roll) <= 1:
                return answer


def require_same_counts(one: Json, other: Json) -> None:
    for subject in one:
        if any(one[subject].get(count) != other[subject].get(count) for count in COMPARED_COUNTS):
            raise ChanceError(f"how many pods of {subject} are placed depends on chance")


def record(plane: ControlPlane, stage: Stage, objects: list[Json]) -> Json:
    """An outcome for each workload and unbound Pod, by id. The controllers must be running."""
    answer = play_through(plane, stage, objects, Ties(playing=0))
    mirrored = play_through(plane, stage, objects, Ties(playing=1))
    require_same_counts(answer, mirrored)
    for subject, outcome in answer.items():
        if outcome.get("rollout") != mirrored[subject].get("rollout"):
            outcome.pop("rollout")
            outcome.pop("rollout_messages", None)
    return answer
