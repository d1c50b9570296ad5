"""Deployments, StatefulSets and Jobs whose replicas compete for a few GPUs, or share one."""

from conformance.generate import devices, nodes, workloads
from conformance.generate.device_selectors import GPU
from conformance.generate.draft import Draft
from conformance.objects import Json, make

AMOUNTS: list[Json] = [{}, {}, {}, {"count": 2}, {"allocationMode": "All"}]


def device_workloads(draft: Draft) -> None:
    draft.add(make("DeviceClass", GPU, spec={}))
    for index in range(draft.between(2, 3)):
        name = f"n{index}"
        draft.add(nodes.plain_node(name, nodes.ZONES[index], "4"))
        gpus = [devices.device(f"gpu-{each}", {"index": each}) for each in range(draft.pick([1, 2, 2, 4]))]
        pool = {"name": name, "generation": 1, "resourceSliceCount": 1}
        draft.add(make("ResourceSlice", name, spec={"driver": GPU, "pool": pool, "nodeName": name, "devices": gpus}))
    for index, kind in enumerate(draft.some(workloads.LINE_UP, 1, 2)):
        name = f"app{index}"
        container = {"name": "main", "image": "app:1", "resources": {"requests": {"cpu": draft.pick(["250m", "1"])}}}
        spec = {"containers": [container], "resourceClaims": [claim_entry(draft, name)]}
        build = {"Deployment": workloads.deployment, "StatefulSet": stateful_set, "Job": workloads.job}[kind]
        draft.add(build(draft, name, {"metadata": {"labels": {"app": name}}, "spec": spec}))


def stateful_set(draft: Draft, name: str, pod: Json) -> Json:
    spec = {"replicas": draft.between(1, 4), "serviceName": name, **workloads.selecting(pod)}
    return make("StatefulSet", name, spec=spec)


def claim_entry(draft: Draft, name: str) -> Json:
    amount = draft.pick(AMOUNTS)
    spec = {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": GPU, **amount}}]}}
    if draft.maybe(0.25):
        draft.add(make("ResourceClaim", name, spec=spec))
        return {"name": "gpu", "resourceClaimName": name}
    draft.add(make("ResourceClaimTemplate", name, spec={"spec": spec}))
    return {"name": "gpu", "resourceClaimTemplateName": name}
