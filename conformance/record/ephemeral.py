"""Stands in for the ephemeral volume controller, for pods that the prober creates under other names."""

import copy

from conformance.objects import Json, make, name_of, namespace_of, of_kind


def volumes(pod: Json) -> list[Json]:
    return [volume for volume in pod["spec"].get("volumes", []) if "ephemeral" in volume]


def given_claim(objects: list[Json], pod: Json, volume: Json) -> Json | None:
    wanted = (namespace_of(pod), f"{name_of(pod)}-{volume['name']}")
    return next((c for c in of_kind(objects, "PersistentVolumeClaim") if (namespace_of(c), name_of(c)) == wanted), None)


def given_claims(objects: list[Json]) -> list[Json]:
    """The claims that cannot be created before their pod, because they may need its uid."""
    claims = (given_claim(objects, pod, volume) for pod in of_kind(objects, "Pod") for volume in volumes(pod))
    return [claim for claim in claims if claim]


def claims_for(objects: list[Json], pod: Json, created: Json) -> list[Json]:
    """The claims of `created`, the API server's copy of `pod`: those in the case, or else from the templates."""
    owner = {
        "apiVersion": "v1",
        "kind": "Pod",
        "name": name_of(created),
        "uid": created["metadata"]["uid"],
        "controller": True,
    }
    claims = []
    for volume in volumes(pod):
        name = f"{name_of(created)}-{volume['name']}"
        if given := given_claim(objects, pod, volume):
            claim = copy.deepcopy(given)
            claim["metadata"]["name"] = name
            for reference in claim["metadata"].get("ownerReferences", []):
                if reference["uid"] == pod["metadata"].get("uid"):
                    reference.update(name=owner["name"], uid=owner["uid"])
        else:
            template = volume["ephemeral"]["volumeClaimTemplate"]
            metadata = template.get("metadata", {}) | {"namespace": namespace_of(pod), "ownerReferences": [owner]}
            claim = make("PersistentVolumeClaim", name, metadata, spec=template["spec"])
        claims.append(claim)
    return claims
