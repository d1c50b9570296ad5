"""Nodes, with few enough labels and taints that random rules often hit them."""

from conformance.generate.draft import Draft
from conformance.objects import HOST, ZONE, Json, make

GPU = "nvidia.com/gpu"
HUGE_PAGES = "hugepages-2Mi"
CORDON = "node.kubernetes.io/unschedulable"
ZONES = ["z-a", "z-b", "z-c"]
NODE_LABELS = {
    ZONE: ZONES,
    "pool": ["web", "batch", "gpu"],
    "gen": ["3", "5", "10", "07", "v2"],
    "rack": ["r1", "r2", ""],
    "disk": ["ssd", "hdd"],
}
TAINTS = [("dedicated", "gpu"), ("dedicated", "batch"), ("spot", "true"), ("maintenance", "")]
EFFECTS = ["NoSchedule", "NoSchedule", "PreferNoSchedule", "NoExecute"]
IMAGE_BYTES = {"app:1": 700_000_000, "other:latest": 150_000_000}


def add_nodes(draft: Draft, *, roomy: bool) -> list[Json]:
    """Roomy nodes seldom fail on resources, which leaves the verdict to the other plugins."""
    return [draft.add(node(draft, f"n{index}", roomy=roomy)) for index in range(draft.between(3, 8))]


def node(draft: Draft, name: str, *, roomy: bool) -> Json:
    labels = {
        key: draft.pick(values) for key, values in NODE_LABELS.items() if draft.maybe(0.9 if key == ZONE else 0.7)
    }
    allocatable = {
        "cpu": "16" if roomy else draft.pick(["1", "1930m", "2", "4"]),
        "memory": "64Gi" if roomy else draft.pick(["2Gi", "3891Mi", "4G", "8Gi"]),
        "pods": draft.pick(["110"] * 7 + ["2"]),
        "ephemeral-storage": draft.pick(["10Gi", "50Gi"]),
    }
    spec = draft.perhaps(0.2 if roomy else 0.35, taints=taints(draft))
    if draft.maybe(0.08):
        spec["unschedulable"] = True
        if draft.maybe(0.5):
            spec.setdefault("taints", []).append({"key": CORDON, "effect": "NoSchedule"})
    return make("Node", name, {"labels": {HOST: name, **labels}}, spec=spec, status={"allocatable": allocatable})


def plain_node(name: str, zone: str, cpu: str) -> Json:
    allocatable = {"cpu": cpu, "memory": "64Gi", "pods": "110"}
    return make("Node", name, {"labels": {HOST: name, ZONE: zone, "rack": "r1"}}, status={"allocatable": allocatable})


def taints(draft: Draft) -> list[Json]:
    unique = {(key, draft.pick(EFFECTS)): value for key, value in draft.some(TAINTS, 1, 2)}
    return [
        {"key": key, **({"value": value} if value else {}), "effect": effect} for (key, effect), value in unique.items()
    ]


def equip(draft: Draft, target: Json) -> None:
    """Devices, huge pages and pulled images."""
    status = target["status"]
    if draft.maybe(0.4):
        status["allocatable"] |= {GPU: draft.pick(["0", "1", "2"]), HUGE_PAGES: draft.pick(["0", "512Mi"])}
    if draft.maybe(0.3):
        images = draft.some(list(IMAGE_BYTES), 1, 2)
        status["images"] = [{"names": [image], "sizeBytes": IMAGE_BYTES[image]} for image in images]
