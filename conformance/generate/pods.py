"""Pods and their containers, bound and unbound."""

from datetime import UTC, datetime, timedelta

from conformance.generate.draft import Draft
from conformance.generate.nodes import GPU, HUGE_PAGES
from conformance.objects import Json, make, of_kind

SUBJECTS_PER_CASE = 6
POD_LEVEL_RESOURCES_KNOWN_SINCE = 32
POD_LABELS = {"app": ["api", "db", "cache"], "tier": ["front", "back"], "rev": ["1", "2"]}
SMALL_AMOUNTS = {"cpu": ("0", "50m", "100m", "250m"), "memory": ("0", "64Mi", "100M", "256Mi")}
FAR_FUTURE = "2030-01-01T00:00:00Z"
EARLIEST_START = datetime(2024, 1, 1, tzinfo=UTC)


def pod(draft: Draft, name: str) -> Json:
    labels = {key: draft.pick(values) for key, values in POD_LABELS.items() if draft.maybe(0.85)}
    containers = [container(draft, f"c{index}") for index in range(draft.pick([1, 1, 2]))]
    return make(
        "Pod", name, {"namespace": draft.pick(draft.namespaces), "labels": labels}, spec={"containers": containers}
    )


def container(draft: Draft, name: str) -> Json:
    amounts = {resource: draft.pick(options) for resource, options in draft.amounts.items() if draft.maybe(0.6)}
    resources = {"resources": {draft.pick(["requests", "requests", "limits"]): amounts}} if amounts else {}
    return {"name": name, "image": draft.pick(["app:1", "other"]), **resources}


def all_containers(target: Json) -> list[Json]:
    return [*target["spec"]["containers"], *target["spec"].get("initContainers", [])]


def add_subjects(draft: Draft) -> list[Json]:
    """The unbound pods that the scheduler is asked about."""
    return [draft.add(pod(draft, f"pod{index}")) for index in range(SUBJECTS_PER_CASE)]


def add_residents(draft: Draft) -> list[Json]:
    """Pods on random nodes, a few of them finished or terminating."""
    count = draft.between(2, 2 * len(draft.names("Node")))
    residents = [add_resident(draft, draft.any_node()) for _ in range(count)]
    for resident in residents:
        if draft.maybe(0.15):
            resident["status"]["phase"] = draft.pick(["Succeeded", "Failed"])
            # A finishing pod frees its ports for the whole node, so the answer would depend on the order of loading.
            for container in resident["spec"]["containers"]:
                container.pop("ports", None)
        elif draft.maybe(0.1):
            resident["metadata"]["deletionTimestamp"] = FAR_FUTURE
    return residents


def add_resident(draft: Draft, node: str) -> Json:
    index = len(of_kind(draft.objects, "Pod"))
    resident = pod(draft, f"run{index}")
    resident["spec"]["nodeName"] = node
    # Distinct, so that the choice of victims is not left to chance, and unrelated to the order of names.
    start = EARLIEST_START + timedelta(days=draft.between(0, 300), minutes=index)
    resident["status"] = {"phase": "Running", "startTime": start.strftime("%Y-%m-%dT%H:%M:%SZ")}
    return draft.add(resident)


def give_init_containers(draft: Draft, target: Json) -> None:
    target["spec"]["initContainers"] = [
        container(draft, f"i{index}") | draft.perhaps(0.5, restartPolicy="Always")
        for index in range(draft.between(1, 3))
    ]


def give_host_port(draft: Draft, target: Json) -> None:
    number = draft.pick([80, 80, 9100])
    variants: list[Json] = [
        {},
        {},
        {"protocol": "UDP"},
        *({"hostIP": ip} for ip in ("127.0.0.1", "127.0.0.2", "0.0.0.0")),
    ]
    port = {"containerPort": number, **draft.pick(variants)}
    if draft.maybe(0.3):
        target["spec"]["hostNetwork"] = True
    else:
        port["hostPort"] = number
    draft.pick(all_containers(target))["ports"] = [port]


def give_rare_resource(draft: Draft, target: Json) -> None:
    resources = draft.pick(all_containers(target)).setdefault("resources", {})
    has_memory = any("memory" in amounts for amounts in resources.values())
    if draft.maybe(0.4):
        resources.setdefault("requests", {})["ephemeral-storage"] = draft.pick(["5Gi", "20Gi"])
    elif has_memory and draft.maybe(0.4):
        resources.setdefault("limits", {})[HUGE_PAGES] = "256Mi"
    else:
        resources.setdefault("limits", {})[GPU] = "1"


def give_pod_level_resources(draft: Draft, target: Json) -> None:
    """Valid only while the containers add up to less, as they do with `SMALL_AMOUNTS`."""
    options = {"cpu": ["1300m", "2", "3"], "memory": ["1536Mi", "2Gi", "3Gi"]}
    amounts = {resource: draft.pick(options[resource]) for resource in draft.some(list(options), 1, 2)}
    side = draft.pick(["requests", "limits"])
    target["spec"]["resources"] = {side: amounts}
    if side == "requests" and draft.maybe(0.3):
        target["spec"]["resources"]["limits"] = {"cpu": "4", "memory": "4Gi"}


def give_resize_status(draft: Draft, resident: Json) -> None:
    """What the kubelet reports while the containers do not have what their spec asks for."""

    def amounts() -> Json:
        return {"cpu": draft.pick(["10m", "400m", "1"]), **draft.perhaps(0.6, memory=draft.pick(["32Mi", "1Gi"]))}

    def status(of: Json) -> Json:
        reported = draft.perhaps(0.85, resources={"requests": amounts()})
        return {"name": of["name"], **reported, **draft.perhaps(0.6, allocatedResources=amounts())}

    for field, statuses in (("containers", "containerStatuses"), ("initContainers", "initContainerStatuses")):
        if field in resident["spec"]:
            resident["status"][statuses] = [status(each) for each in resident["spec"][field]]
    if draft.maybe(0.5):
        reason = draft.pick(["Infeasible", "Infeasible", "Deferred"])
        resident["status"]["conditions"] = [{"type": "PodResizePending", "status": "True", "reason": reason}]
