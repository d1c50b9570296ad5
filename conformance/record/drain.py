"""Runs `kubectl drain` on one node, and says which pods hold it."""

import re

from conformance.errors import ApiError, CaseError
from conformance.kube.api import Api, url
from conformance.kube.control_plane import ControlPlane
from conformance.objects import Json, id_of, make, name_of, qualified_name
from conformance.record.settle import Settler
from conformance.record.survey import Survey

CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
# By the flag that kubectl offers. A pod that needs both is reported as unmanaged, which comes last.
REFUSALS = {"local-data": "--delete-emptydir-data", "unmanaged": "--force"}
LOG_TAIL_CHARACTERS = 500


def drain_node(plane: ControlPlane, settler: Settler, node: str) -> list[Json]:
    """The blockers. kubectl retries for ever, so it is stopped once the cluster rests and every eviction is refused."""
    api = plane.api
    cordon(api, node)
    with plane.kubectl_running("drain", node, "--ignore-daemonsets") as kubectl:

        def has_ended() -> bool:
            settler.settle(unless=lambda: kubectl.poll() is not None)
            if kubectl.poll() is not None:
                return True
            survey = Survey(api)
            pods = evictable(survey, node)
            is_refused = bool(pods) and all(budget_refuses(api, pod) for pod in pods)
            return is_refused and "evicting pod" in plane.log("kubectl") and survey.pods == api.items("Pod")

        plane.wait_for(f"the drain of {node}", has_ended)
        if kubectl.poll() == 0:
            return []
    settler.settle(unless=lambda: Survey(api).is_whole())
    return blockers(api, node, plane.log("kubectl"))


def cordon(api: Api, node: str) -> None:
    """The node controller, which is not here, would add the taint."""
    taints = [taint for taint in api.get(make("Node", node))["spec"].get("taints", []) if taint != CORDON]
    api.patch(make("Node", node), {"spec": {"unschedulable": True, "taints": [*taints, CORDON]}})


def blockers(api: Api, node: str, said: str) -> list[Json]:
    refused = {
        name: reason
        for reason, flag in REFUSALS.items()
        for names in re.findall(rf"^cannot delete .*\(use {flag} to override\): (.*)$", said, re.MULTILINE)
        for name in names.split(", ")
    }
    survey, found = Survey(api), []
    for pod in evictable(survey, node):
        reason = refused.get(qualified_name(pod)) if refused else budget_refuses(api, pod) and "budget"
        if reason:
            found.append({"pod": id_of(pod), "workload": survey.subject_of(pod), "reason": reason})
    if not found:
        raise CaseError(f"kubectl drain: {said[-LOG_TAIL_CHARACTERS:]}")
    return sorted(found, key=lambda blocker: (blocker["workload"], blocker["pod"]))


def evictable(survey: Survey, node: str) -> list[Json]:
    on_node = [pod for pod in survey.pods if pod["spec"].get("nodeName") == node]
    return [pod for pod in on_node if not survey.subject_of(pod).startswith("DaemonSet/")]


def budget_refuses(api: Api, pod: Json) -> bool:
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name_of(pod)}}
    try:
        api.call("POST", f"{url(pod)}/eviction?dryRun=All", eviction)
    except ApiError as error:
        return re.search("disruption ?budget", str(error), re.IGNORECASE) is not None
    return False
