"""Storage classes, volumes, claims and what the CSI drivers publish."""

from conformance.generate.draft import Draft
from conformance.generate.nodes import ZONES
from conformance.generate.pods import FAR_FUTURE
from conformance.generate.policies import owner_reference
from conformance.objects import DEFAULT_CLASS, HOST, SELECTED_NODE, ZONE, Json, make, name_of

DRIVER = "disk.example.com"
EBS_DRIVER = "ebs.csi.aws.com"
REGION = "topology.kubernetes.io/region"
BETA_ZONE = "failure-domain.beta.kubernetes.io/zone"
BETA_REGION = "failure-domain.beta.kubernetes.io/region"
BETA_CLASS = "volume.beta.kubernetes.io/storage-class"
DELAYED = "WaitForFirstConsumer"


def add_classes(draft: Draft) -> None:
    zones = [{"matchLabelExpressions": [{"key": ZONE, "values": draft.some(ZONES, 1, 2)}]}]
    default = draft.perhaps(0.6, annotations={DEFAULT_CLASS: "true"})
    topologies = draft.perhaps(0.7, allowedTopologies=zones)
    draft.add(make("StorageClass", "zonal", default, provisioner=DRIVER, volumeBindingMode=DELAYED, **topologies))
    draft.add(make("StorageClass", "local", provisioner="kubernetes.io/no-provisioner", volumeBindingMode=DELAYED))
    draft.add(make("StorageClass", "eager", provisioner=DRIVER))


def add_attach_limits(draft: Draft, nodes: list[str], most: int) -> None:
    for node in nodes:
        drivers = [
            {"name": driver, "nodeID": node, **draft.perhaps(0.9, allocatable={"count": draft.between(1, most)})}
            for driver in (DRIVER, EBS_DRIVER)
            if driver == DRIVER or draft.maybe(0.5)
        ]
        migrated = {"storage.alpha.kubernetes.io/migrated-plugins": "kubernetes.io/aws-ebs"}
        draft.add(make("CSINode", node, draft.perhaps(0.5, annotations=migrated), spec={"drivers": drivers}))


def add_capacities(draft: Draft) -> None:
    if draft.maybe(0.9):
        draft.add(make("CSIDriver", DRIVER, spec={"storageCapacity": draft.maybe(0.9)}))
    for index in range(draft.between(1, 5)):
        by_zone = {"matchLabels": {ZONE: draft.pick(ZONES)}}
        topologies: list[Json] = [by_zone, by_zone, by_zone, {"matchLabels": {HOST: draft.any_node()}}, {}]
        fields = {
            "storageClassName": draft.pick(["zonal"] * 5 + ["eager"]),
            **draft.perhaps(0.9, nodeTopology=draft.pick(topologies)),
            **draft.perhaps(0.9, capacity=draft.pick(["0", "1Gi", "5Gi", "100Gi"])),
            **draft.perhaps(0.3, maximumVolumeSize=draft.pick(["2Gi", "5Gi"])),
        }
        draft.add(make("CSIStorageCapacity", f"room{index}", {"namespace": "kube-system"}, **fields))


def volume_spec(storage_class: str, size: str, key: str, value: str) -> Json:
    term = {"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}
    return {
        "storageClassName": storage_class,
        "capacity": {"storage": size},
        "accessModes": ["ReadWriteOnce"],
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    }


def add_local_volumes(draft: Draft, count: int) -> list[Json]:
    """Sizes differ, because the scheduler's choice between equal volumes is chance."""
    volumes = []
    for index, size in enumerate(draft.some(range(1, 13), count, count)):
        spec = volume_spec("local", f"{size}Gi", HOST, draft.any_node()) | {"local": {"path": "/mnt/disk"}}
        volumes.append(draft.add(make("PersistentVolume", f"local{index}", spec=spec, status={"phase": "Available"})))
    return volumes


def complicate_volume(draft: Draft, volume: Json, claims: list[Json]) -> None:
    """The finer conditions of static matching."""
    spec = volume["spec"]
    volume["metadata"] |= draft.perhaps(0.5, labels={"speed": draft.pick(["fast", "slow"])})
    spec |= draft.perhaps(0.15, volumeMode="Block")
    spec |= draft.perhaps(0.25, accessModes=["ReadWriteOnce", "ReadWriteMany"])
    spec |= draft.perhaps(0.15, storageClassName="zonal")
    # A claim is given one volume at most: which of two the scheduler meets first is chance.
    if claims and draft.maybe(0.2):
        spec["claimRef"] = {"namespace": "default", "name": name_of(claims.pop())}
    elif draft.maybe(0.08):
        spec["claimRef"] = {"namespace": "default", "name": "another"}
    if draft.maybe(0.1):
        volume["status"]["phase"] = draft.pick(["Released", "Pending"])
    if draft.maybe(0.05):
        begin_deleting(volume)


def begin_deleting(obj: Json) -> None:
    obj["metadata"] |= {"deletionTimestamp": FAR_FUTURE, "finalizers": ["example.com/hold"]}


def claim_spec(draft: Draft, storage_class: str | None) -> Json:
    spec: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": draft.pick(["1Gi", "5Gi"])}}}
    return spec if storage_class is None else spec | {"storageClassName": storage_class}


def add_unbound_claim(draft: Draft, name: str, classes: list[str | None]) -> Json:
    storage_class = draft.pick(classes)
    selected = draft.perhaps(0.2 if storage_class == "zonal" else 0.03, annotations={SELECTED_NODE: draft.any_node()})
    spec = claim_spec(draft, storage_class)
    return draft.add(make("PersistentVolumeClaim", name, selected, spec=spec, status={"phase": "Pending"}))


def complicate_claim(draft: Draft, claim: Json) -> None:
    spec = claim["spec"]
    spec |= draft.perhaps(0.2, selector={"matchLabels": {"speed": "fast"}})
    spec |= draft.perhaps(0.1, volumeMode="Block")
    spec |= draft.perhaps(0.1, accessModes=["ReadWriteMany"])
    spec |= draft.perhaps(0.05, volumeAttributesClassName="gold")
    if draft.maybe(0.08):
        claim["metadata"].setdefault("annotations", {})[BETA_CLASS] = draft.pick(["local", "zonal"])


def add_bound_claim(draft: Draft, name: str, zone_labels: list[Json]) -> Json:
    """Its volume is tied to a zone by affinity, or by one of the given sets of labels."""
    modes = {"accessModes": [draft.pick(["ReadWriteOnce"] * 4 + ["ReadWriteOncePod"])]}
    spec = volume_spec("eager", "10Gi", ZONE, draft.pick(ZONES)) | modes
    spec |= {"csi": {"driver": DRIVER, "volumeHandle": name}, "claimRef": {"namespace": "default", "name": name}}
    metadata: Json = {}
    if draft.maybe(0.6):
        del spec["nodeAffinity"]
        metadata = draft.perhaps(0.6, labels=draft.pick(zone_labels))
    draft.add(make("PersistentVolume", f"pv-{name}", metadata, spec=spec, status={"phase": "Bound"}))
    bound = {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
    wanted = claim_spec(draft, "eager") | modes | {"volumeName": f"pv-{name}"}
    return draft.add(make("PersistentVolumeClaim", name, bound, spec=wanted, status={"phase": "Bound"}))


def break_claim(draft: Draft, claim: Json) -> None:
    match draft.pick(["lost", "deleting", "no volume", "binding unfinished"]):
        case "lost":
            claim["status"]["phase"] = "Lost"
        case "deleting":
            begin_deleting(claim)
        case "no volume":
            claim["spec"]["volumeName"] = "gone"
        case _:
            del claim["metadata"]["annotations"]
            claim["status"]["phase"] = "Pending"


def add_attachment(draft: Draft, name: str) -> None:
    source = {"persistentVolumeName": draft.pick(draft.names("PersistentVolume"))}
    draft.add(make("VolumeAttachment", name, spec={"attacher": DRIVER, "nodeName": draft.any_node(), "source": source}))


def mount(pod: Json, name: str, **source: object) -> None:
    pod["spec"].setdefault("volumes", []).append({"name": name, **source})


def mount_claims(draft: Draft, pod: Json, claims: list[Json]) -> None:
    for claim in draft.some(claims, 1, 2):
        mount(pod, name_of(claim), persistentVolumeClaim={"claimName": name_of(claim)})


def mount_ephemeral(draft: Draft, pod: Json, classes: list[str | None]) -> None:
    mount(pod, "scratch", ephemeral={"volumeClaimTemplate": {"spec": claim_spec(draft, draft.pick(classes))}})


def add_ephemeral_claim(draft: Draft, pod: Json) -> None:
    """The claim of `mount_ephemeral` exists already: made for this pod, or a namesake that blocks it."""
    claim = add_unbound_claim(draft, f"{name_of(pod)}-scratch", ["zonal", "local"])
    if draft.maybe(0.6):
        # A pod with a uid is taken as admitted, so it must leave nothing to defaulting.
        pod["metadata"]["uid"] = f"uid-of-{name_of(pod)}"
        pod["spec"]["containers"] = [{"name": "c0", "image": "app:1"}]
        claim["metadata"]["ownerReferences"] = [owner_reference(pod)]


def mount_inline_disk(draft: Draft, pod: Json) -> None:
    disk, read_only = draft.pick(["a", "a", "b"]), draft.perhaps(0.5, readOnly=True)
    monitors = draft.some(["mon1:6789", "mon2:6789"], 1, 2)
    sources: Json = {
        "awsElasticBlockStore": {"volumeID": f"vol-{disk}"},
        "gcePersistentDisk": {"pdName": disk},
        "iscsi": {"targetPortal": "storage.example.com:3260", "iqn": f"iqn.2024-01.com.example:{disk}", "lun": 0},
        "rbd": {"monitors": monitors, "image": disk, **draft.perhaps(0.4, pool=draft.pick(["rbd", "fast"]))},
        "csi": {"driver": DRIVER},
    }
    kind = draft.pick(["awsElasticBlockStore", *sources])
    mount(pod, "inline", **{kind: sources[kind] | read_only})
