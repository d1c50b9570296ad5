"""One look at the workloads of a running cluster, and the pods that each has."""

import copy

from conformance.kube.api import Api
from conformance.objects import Json, id_of, is_bound
from conformance.record.live import is_owned

KINDS = ("Deployment", "StatefulSet", "DaemonSet")
REVISION_HASH, TEMPLATE_HASH = "controller-revision-hash", "pod-template-hash"


def is_running(pod: Json) -> bool:
    return pod["status"]["phase"] == "Running" and not pod["metadata"].get("deletionTimestamp")


def is_ready(pod: Json) -> bool:
    return is_running(pod) and any(c["type"] == "Ready" and c["status"] == "True" for c in pod["status"]["conditions"])


def wanted(workload: Json) -> int:
    if workload["kind"] == "DaemonSet":
        return int(workload["status"]["desiredNumberScheduled"])
    return int(workload["spec"]["replicas"])


def is_current(obj: Json) -> bool:
    """Whether its controller has seen its latest spec."""
    return bool(obj["status"].get("observedGeneration") == obj["metadata"]["generation"])


class Survey:
    def __init__(self, api: Api) -> None:
        self._api = api
        self.workloads = {id_of(workload): workload for kind in KINDS for workload in api.items(kind)}
        self._replica_sets = api.items("ReplicaSet")
        self.pods = api.items("Pod")

    def pods_of(self, workload: Json) -> list[Json]:
        owners = {workload["metadata"]["uid"]}
        owners |= {each["metadata"]["uid"] for each in self._replica_sets if is_owned(each, owners)}
        return [pod for pod in self.pods if is_owned(pod, owners)]

    def subject_of(self, pod: Json) -> str:
        return next((name for name, each in self.workloads.items() if pod in self.pods_of(each)), id_of(pod))

    def placements(self) -> list[tuple[str, str]]:
        return sorted((self.subject_of(pod), pod["spec"].get("nodeName", "")) for pod in self.pods)

    def counts(self) -> Json:
        groups = [(name, wanted(each), self.pods_of(each)) for name, each in self.workloads.items()]
        groups += [(id_of(pod), 1, [pod]) for pod in self.pods if not pod["metadata"].get("ownerReferences")]
        return {
            name: {
                "wanted": count,
                "running": sum(map(is_running, pods)),
                "pending": sum(not is_bound(p) for p in pods),
            }
            for name, count, pods in groups
        }

    def is_whole(self) -> bool:
        """Whether every workload has all its pods, Ready and on its current template."""

        def is_complete(workload: Json) -> bool:
            field = "updatedNumberScheduled" if workload["kind"] == "DaemonSet" else "updatedReplicas"
            updated = workload["status"].get(field, 0)
            return is_current(workload) and len(self.pods_of(workload)) == wanted(workload) == updated

        return all(map(is_ready, self.pods)) and all(map(is_complete, self.workloads.values()))

    def progress(self, workload: Json) -> Json:
        """A rollout is `held` when it stops where its owner asked: paused, at a partition, or OnDelete."""
        pods, spec, count = self.pods_of(workload), workload["spec"], wanted(workload)
        label, revision = self._revision(workload)
        updated = sum(is_running(pod) and pod["metadata"]["labels"].get(label) == revision for pod in pods)
        strategy = spec.get("updateStrategy", {})
        is_manual = spec.get("paused") or strategy.get("type") == "OnDelete"
        due = 0 if is_manual else count - strategy.get("rollingUpdate", {}).get("partition", 0)
        if len(pods) != count or not all(map(is_ready, pods)) or updated < due:
            return {"updated": updated, "rollout": "stuck"}
        return {"updated": updated, "rollout": "completes" if updated == count else "held"}

    def _revision(self, workload: Json) -> tuple[str, str | None]:
        """The label that marks pods of the current template, and its value."""
        owner = {workload["metadata"]["uid"]}
        if workload["kind"] == "StatefulSet":
            return REVISION_HASH, workload["status"]["updateRevision"]
        if workload["kind"] == "DaemonSet":
            revisions = [each for each in self._api.items("ControllerRevision") if is_owned(each, owner)]
            return REVISION_HASH, max(revisions, key=lambda each: each["revision"])["metadata"]["labels"][REVISION_HASH]
        for replica_set in self._replica_sets:
            template = copy.deepcopy(replica_set["spec"]["template"])
            revision = template["metadata"]["labels"].pop(TEMPLATE_HASH, None)
            if is_owned(replica_set, owner) and template == workload["spec"]["template"]:
                return TEMPLATE_HASH, revision
        return TEMPLATE_HASH, None
