"""Stands in for the resource claim controller, and asks about a pod's devices one node at a time."""

import copy
import re

from conformance.objects import Json, is_unbound_pod, make, name_of, namespace_of, of_kind

NOT_QUEUED = re.compile(r'could not find ResourceClaim|resourceclaim ".*" is being deleted|ResourceClaim not created')
HOLDER = [{"resource": "pods", "name": "holder", "uid": "holder"}]


def with_claims(objects: list[Json]) -> list[Json]:
    """Gives each unbound Pod a claim POD-ENTRY for each template. The controller would add a random suffix."""
    objects = copy.deepcopy(objects)
    templates = {(namespace_of(t), name_of(t)): t["spec"]["spec"] for t in of_kind(objects, "ResourceClaimTemplate")}
    for pod in list(filter(is_unbound_pod, objects)):
        statuses = pod.get("status", {}).pop("resourceClaimStatuses", [])
        made = {status["name"]: status.get("resourceClaimName") for status in statuses}
        for entry in pod["spec"].get("resourceClaims", []):
            name, spec = (
                made.get(entry["name"]),
                templates.get((namespace_of(pod), entry.get("resourceClaimTemplateName"))),
            )
            if not name and spec is not None:
                name = f"{name_of(pod)}-{entry['name']}"
                objects.append(make("ResourceClaim", name, {"namespace": namespace_of(pod)}, spec=spec))
            if name:
                entry.pop("resourceClaimTemplateName", None)
                entry["resourceClaimName"] = name
    for claim in of_kind(objects, "ResourceClaim"):
        # The scheduler frees an allocation that nobody has reserved, which would change the next pod's answer.
        if claim.get("status", {}).get("allocation"):
            claim["status"]["reservedFor"] = claim["status"].get("reservedFor") or HOLDER
    return objects


def pinned(pod: Json, node: str) -> Json:
    """A copy that is tried on one node only, since an error on any node ends the whole attempt."""
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    return pod | {"spec": pod["spec"] | {"affinity": affinity}}


def keeps_out_of_queue(message: str) -> bool:
    """Under the whole profile, such a pod gets no condition and no event."""
    return bool(NOT_QUEUED.search(message))
