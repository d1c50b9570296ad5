"""The least that controllers need from the parts of a cluster that are not here."""

from conformance.changes import CRASHING_TAG
from conformance.kube.api import Api
from conformance.objects import SELECTED_NODE, ZONE, Json, is_bound, make, name_of, qualified_name

READY = {"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}
DRIVER = "disk.example.com"


def act_as_kubelet(api: Api, pods: list[Json], stuck_terminating: set[str]) -> None:
    """Bound pods turn Ready at once, and deleted ones go at once."""
    for pod in pods:
        if pod["metadata"].get("deletionTimestamp"):
            if qualified_name(pod) not in stuck_terminating:
                api.remove(pod)
        elif is_bound(pod) and pod["status"]["phase"] == "Pending":
            is_healthy = not any(container["image"].endswith(CRASHING_TAG) for container in pod["spec"]["containers"])
            api.patch_status(pod, {"phase": "Running", "conditions": [READY | {"status": str(is_healthy)}]})


def awaits_volume(claim: Json) -> bool:
    return SELECTED_NODE in claim["metadata"].get("annotations", {}) and not claim["spec"].get("volumeName")


def act_as_provisioner(api: Api, claims: list[Json]) -> None:
    """A claim for which the scheduler has chosen a node gets a volume in that node's zone."""
    waiting = {f"pvc-{claim['metadata']['uid']}": claim for claim in claims if awaits_volume(claim)}
    if not waiting:
        return
    existing = {name_of(volume) for volume in api.items("PersistentVolume")}
    for name, claim in waiting.items():
        if name not in existing:
            node = api.get(make("Node", claim["metadata"]["annotations"][SELECTED_NODE]))
            api.create(volume_for(name, claim, node["metadata"].get("labels", {}).get(ZONE)))


def volume_for(name: str, claim: Json, zone: str | None) -> Json:
    spec = {
        "capacity": claim["spec"]["resources"]["requests"],
        "accessModes": claim["spec"]["accessModes"],
        "storageClassName": claim["spec"]["storageClassName"],
        "csi": {"driver": DRIVER, "volumeHandle": name},
        "claimRef": {field: claim["metadata"][field] for field in ("namespace", "name", "uid")},
    }
    if zone:
        term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
    return make("PersistentVolume", name, spec=spec)
