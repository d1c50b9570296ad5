"""Kubernetes objects as plain JSON, and the questions that every part of the harness asks of them."""

from typing import Any

Json = dict[str, Any]

WORKLOAD_KINDS = ("DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet")
DEVICE_KINDS = ("DeviceClass", "ResourceSlice", "ResourceClaimTemplate", "ResourceClaim")
# The minor release that first serves them as resource.k8s.io/v1.
DEVICES_SINCE = 34
SCHEDULER_CONFIGURATION = "KubeSchedulerConfiguration"
DEFAULT_SCHEDULER = "default-scheduler"
HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
SELECTED_NODE = "volume.kubernetes.io/selected-node"

API_VERSIONS = {
    "CSIDriver": "storage.k8s.io/v1",
    "CSINode": "storage.k8s.io/v1",
    "CSIStorageCapacity": "storage.k8s.io/v1",
    "ControllerRevision": "apps/v1",
    "DaemonSet": "apps/v1",
    "Deployment": "apps/v1",
    "Job": "batch/v1",
    "PodDisruptionBudget": "policy/v1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "ReplicaSet": "apps/v1",
    "RuntimeClass": "node.k8s.io/v1",
    "StatefulSet": "apps/v1",
    "StorageClass": "storage.k8s.io/v1",
    "VolumeAttachment": "storage.k8s.io/v1",
    SCHEDULER_CONFIGURATION: "kubescheduler.config.k8s.io/v1",
    **dict.fromkeys(DEVICE_KINDS, "resource.k8s.io/v1"),
}


def api_version(kind: str) -> str:
    return API_VERSIONS.get(kind, "v1")


def minor_of(version: str) -> int:
    """33, for v1.33.4."""
    return int(version.split(".")[1])


def make(kind: str, name: str, metadata: Json | None = None, **body: Any) -> Json:
    return {"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name, **(metadata or {})}, **body}


def name_of(obj: Json) -> str:
    return str(obj["metadata"]["name"])


def namespace_of(obj: Json) -> str:
    return str(obj["metadata"].get("namespace", "default"))


def qualified_name(obj: Json) -> str:
    return f"{namespace_of(obj)}/{name_of(obj)}"


def id_of(obj: Json) -> str:
    """The name that schedlint's JSON gives a namespaced object."""
    return f"{obj['kind']}/{qualified_name(obj)}"


def of_kind(objects: list[Json], kind: str) -> list[Json]:
    return [obj for obj in objects if obj["kind"] == kind]


def is_bound(pod: Json) -> bool:
    return bool(pod["spec"].get("nodeName"))


def is_unbound_pod(obj: Json) -> bool:
    return obj["kind"] == "Pod" and not is_bound(obj)


def nominated_node(pod: Json) -> str | None:
    node: str | None = pod.get("status", {}).get("nominatedNodeName")
    return node
