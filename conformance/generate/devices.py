"""Pods that claim GPUs, network cards and shared links.

The scheduler visits pools and slices in no fixed order, so a selector fails on all of a node's GPUs or on none.
"""

from dataclasses import dataclass

from conformance.generate import nodes, pods, policies, storage
from conformance.generate.device_selectors import CLASSES, FABRIC, GPU, MIG, NIC, SELECTORS
from conformance.generate.draft import Draft
from conformance.objects import ZONE, Json, make, name_of, of_kind

PCIE_ROOT = "resource.kubernetes.io/pcieRoot"
# Product, architecture, compute capability and memory.
MODELS = [
    ("Tesla T4", "Turing", "7.5.0", "15Gi"),
    ("NVIDIA L4", "Ada Lovelace", "8.9.0", "23034Mi"),
    ("NVIDIA A100-SXM4-40GB", "Ampere", "8.0.0", "40Gi"),
    ("NVIDIA H100 80GB HBM3", "Hopper", "9.0.0", "81559Mi"),
]
MIG_PROFILES = [("1g.5gb", "4864Mi"), ("2g.10gb", "9856Mi"), ("3g.20gb", "19968Mi")]
MATCHED_PAIRS = [
    ([GPU, NIC], PCIE_ROOT),
    ([GPU, NIC], PCIE_ROOT),
    ([GPU, GPU], PCIE_ROOT),
    ([GPU, GPU], f"{GPU}/numa"),
    ([GPU, GPU], f"{GPU}/driverVersion"),
    ([MIG, MIG], f"{GPU}/parentUUID"),
]
REQUESTED_CLASSES = [GPU] * 18 + [NIC] * 6 + [FABRIC] * 4 + ["large-gpu", MIG, "any"] * 2 + ["gone"]
COUNTS: list[Json] = [{"count": 2}, {"allocationMode": "ExactCount", "count": 2}, {"count": 3}]
AMOUNTS: list[Json] = [*[{}] * 8, *COUNTS, *[{"allocationMode": "All"}] * 2]
INCOMPLETE_SLICE_COUNT = 3


@dataclass(frozen=True)
class Published:
    """A device, as an allocation would name it."""

    driver: str
    pool: str
    name: str
    usable_on: Json | None


def device_claims(draft: Draft) -> None:
    for index in range(draft.between(3, 5)):
        node = draft.add(nodes.node(draft, f"n{index}", roomy=False))
        node["status"]["allocatable"] |= {"cpu": "8", "memory": "32Gi"}
    policies.add_priority_classes(draft)
    for name, expressions in CLASSES.items():
        draft.add(make("DeviceClass", name, spec=selectors(expressions)))
    published = add_pools(draft)
    held = draft.some(published, 1, max(1, len(published) // 4))
    shared = [add_holder(draft, index, each) for index, each in enumerate(held)]
    for index in range(pods.SUBJECTS_PER_CASE):
        add_subject(draft, f"pod{index}", shared)


def selectors(expressions: list[str]) -> Json:
    return {"selectors": [{"cel": {"expression": each}} for each in expressions]} if expressions else {}


def where(field: str, key: str, value: str) -> Json:
    return {"nodeSelectorTerms": [{field: [{"key": key, "operator": "In", "values": [value]}]}]}


def device(name: str, attributes: Json, **capacity: str) -> Json:
    def typed(key: str, value: object) -> Json:
        is_version = key.endswith(("Version", "Capability", "firmware"))
        return {"version" if is_version else {bool: "bool", int: "int", str: "string"}[type(value)]: value}

    made = {"name": name, "attributes": {key: typed(key, value) for key, value in attributes.items()}}
    return made | ({"capacity": {key: {"value": value} for key, value in capacity.items()}} if capacity else {})


def gpus(draft: Draft) -> list[Json]:
    product, architecture, capability, memory = draft.pick(MODELS)
    common = {
        "brand": "Nvidia",
        "productName": product,
        "architecture": architecture,
        "cudaComputeCapability": capability,
        "driverVersion": draft.pick(["535.104.5", "550.54.15", "570.86.15", "570.86.15-beta.1"]),
        "ecc": draft.maybe(0.6),
        **draft.perhaps(0.55, nvlink=draft.maybe(0.7)),
    }
    made = []
    for index in range(draft.pick([1, 2, 2, 4, 4])):
        own = {"type": "gpu", "index": index, "numa": index // 2, PCIE_ROOT: f"pci0000:{index % 2 * 80:02}"}
        made.append(device(f"gpu-{index}", own | common, memory=memory))
    for index in range(draft.between(2, 3) if "100" in product and draft.maybe(0.6) else 0):
        profile, size = draft.pick(MIG_PROFILES)
        own = {"type": "mig", "profile": profile, "parentUUID": draft.pick(["GPU-a", "GPU-b"])}
        made.append(device(f"mig-{index}", own, memory=size))
    return made


def nic(draft: Draft, name: str) -> Json:
    attributes = {"ifName": name, f"{NIC}/rdma": draft.maybe(0.6), "mtu": draft.pick([1500, 9000])}
    attributes |= draft.perhaps(0.85, **{PCIE_ROOT: draft.pick(["pci0000:00", "pci0000:80"])})
    return device(name, attributes, bandwidth=draft.pick(["25G", "100G", "400G"]))


def link(draft: Draft, name: str) -> Json:
    firmware = draft.pick(["1.9.0", "2.0.0-rc.1", "2.10.0"])
    return device(name, {"kind": draft.pick(["channel", "daemon"]), "firmware": firmware})


def add_pools(draft: Draft) -> list[Published]:
    published = []
    for node in draft.names("Node"):
        if draft.maybe(0.85):
            published += add_pool(draft, GPU, node, {"nodeName": node}, gpus(draft))
        if draft.maybe(0.65):
            cards = [nic(draft, f"eth{index}") for index in range(draft.between(1, 3))]
            published += add_pool(draft, NIC, node, {"nodeName": node}, cards)
    zone = where("matchExpressions", ZONE, draft.pick(nodes.ZONES))
    reaches: dict[str, Json] = {"zonal": {"nodeSelector": zone}, "global": {"allNodes": True}}
    for name in draft.some(list(reaches), 1, 2):
        links = [link(draft, f"link-{index}") for index in range(draft.between(1, 2))]
        published += add_pool(draft, FABRIC, name, reaches[name], links)
    return published


def add_pool(draft: Draft, driver: str, name: str, reach: Json, devices: list[Json]) -> list[Published]:
    def publish(suffix: object, generation: int, count: int, listed: list[Json]) -> None:
        pool = {"name": name, "generation": generation, "resourceSliceCount": count}
        spec = {"driver": driver, "pool": pool, **reach, "devices": listed}
        draft.add(make("ResourceSlice", f"{name}-{driver}-{suffix}", spec=spec))

    parts = [devices[:1], devices[1:]] if len(devices) > 1 and draft.maybe(0.25) else [devices]
    # At most one pool is incomplete, since which of two an error names is chance.
    counts = [each["spec"]["pool"]["resourceSliceCount"] for each in of_kind(draft.objects, "ResourceSlice")]
    is_incomplete = INCOMPLETE_SLICE_COUNT not in counts and draft.maybe(0.06)
    for index, part in enumerate(parts):
        publish(index, 2, INCOMPLETE_SLICE_COUNT if is_incomplete else len(parts), part)
    if draft.maybe(0.15):
        publish("stale", 1, 1, [each | {"name": f"old-{each['name']}"} for each in devices] + devices[:1])
    usable_on = where("matchFields", "metadata.name", name) if "nodeName" in reach else reach.get("nodeSelector")
    return [Published(driver, name, each["name"], usable_on) for each in devices]


def add_holder(draft: Draft, index: int, held: Published) -> str:
    """An allocated claim, and the running pod that has reserved it, if any."""
    name, uid = f"held{index}", f"00000000-0000-0000-0000-{index:012}"
    result = {"request": "main", "driver": held.driver, "pool": held.pool, "device": held.name}
    allocation = {"devices": {"results": [result]}, **({"nodeSelector": held.usable_on} if held.usable_on else {})}
    status = {"allocation": allocation, "reservedFor": [{"resource": "pods", "name": f"run{index}", "uid": uid}]}
    request = {"name": "main", "exactly": {"deviceClassName": MIG if held.name.startswith("mig") else held.driver}}
    metadata = {"finalizers": ["resource.kubernetes.io/delete-protection"]}
    draft.add(make("ResourceClaim", name, metadata, spec={"devices": {"requests": [request]}}, status=status))
    if held.pool in draft.names("Node"):
        pod = draft.add(claiming_pod(draft, f"run{index}", [{"name": "c0", "resourceClaimName": name}], "low"))
        pod["spec"]["nodeName"], pod["status"] = held.pool, {"phase": "Running"}
    return name


def claiming_pod(draft: Draft, name: str, entries: list[Json], priority: str) -> Json:
    used = [{"name": entry["name"]} for entry in entries]
    resources = {"requests": {"cpu": draft.pick(["500m", "1", "1", "2", "6"])}, "claims": used}
    containers = [{"name": "main", "image": "app:1", "resources": resources}]
    return make("Pod", name, spec={"priorityClassName": priority, "containers": containers, "resourceClaims": entries})


def add_subject(draft: Draft, name: str, shared: list[str]) -> None:
    entries = [claim_entry(draft, name, f"c{index}", shared) for index in range(draft.pick([1, 1, 1, 2]))]
    pod = draft.add(claiming_pod(draft, name, entries, draft.pick(["low", "high"])))
    pod["spec"] |= draft.perhaps(0.6, tolerations=[{"operator": "Exists"}])
    pod["spec"] |= draft.perhaps(0.12, nodeSelector={ZONE: draft.pick(nodes.ZONES)})


def claim_entry(draft: Draft, pod: str, name: str, shared: list[str]) -> Json:
    if draft.maybe(0.14):
        return {"name": name, "resourceClaimName": draft.pick(shared)}
    if draft.maybe(0.03):
        return {"name": name, draft.pick(["resourceClaimName", "resourceClaimTemplateName"]): "lost"}
    spec = {"devices": matched_requests(draft) if draft.maybe(0.2) else free_requests(draft)}
    if draft.maybe(0.6):
        template = draft.add(make("ResourceClaimTemplate", f"for-{pod}-{name}", spec={"spec": spec}))
        return {"name": name, "resourceClaimTemplateName": name_of(template)}
    claim = draft.add(make("ResourceClaim", f"for-{pod}-{name}", spec=spec))
    if draft.maybe(0.03):
        storage.begin_deleting(claim)
    return {"name": name, "resourceClaimName": name_of(claim)}


def matched_requests(draft: Draft) -> Json:
    classes, attribute = draft.pick(MATCHED_PAIRS)
    requests = [{"name": f"r{index}", "exactly": request(draft, each, 0.2)} for index, each in enumerate(classes)]
    if draft.maybe(0.25):
        requests.append({"name": "r2", "exactly": {"deviceClassName": FABRIC}})
    constraint = {"matchAttribute": attribute, **draft.perhaps(0.6, requests=["r0", "r1"])}
    return {"requests": requests, "constraints": [constraint]}


def free_requests(draft: Draft) -> Json:
    def any_request() -> Json:
        return request(draft, draft.pick(REQUESTED_CLASSES), 0.7)

    def choice() -> Json:
        if draft.maybe(0.8):
            return {"exactly": any_request()}
        return {"firstAvailable": [{"name": f"s{index}", **any_request()} for index in range(draft.between(2, 3))]}

    return {"requests": [{"name": f"r{index}", **choice()} for index in range(draft.pick([1, 1, 1, 2]))]}


def request(draft: Draft, device_class: str, pickiness: float) -> Json:
    expressions = draft.some(SELECTORS[device_class], 1, draft.pick([1, 1, 1, 2])) if draft.maybe(pickiness) else []
    return {"deviceClassName": device_class, **draft.pick(AMOUNTS), **selectors(expressions)}
