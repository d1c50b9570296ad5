"""Clusters with unbound Pods. Each theme leans on a few plugins, so that their corner cases meet."""

from conformance.generate import nodes, placement, pods, policies, storage
from conformance.generate.draft import Draft
from conformance.objects import ZONE, Json


def add_pods(draft: Draft, *, many_node_rules: bool = False) -> tuple[list[Json], list[Json]]:
    residents, subjects = pods.add_residents(draft), pods.add_subjects(draft)
    for subject in subjects:
        placement.give_node_rules(draft, subject, often=many_node_rules)
    return residents, subjects


def share(draft: Draft, probability: float, objects: list[Json]) -> list[Json]:
    return [obj for obj in objects if draft.maybe(probability)]


def node_choice(draft: Draft) -> None:
    """Selectors, taints, ports, devices and images."""
    for node in nodes.add_nodes(draft, roomy=False):
        nodes.equip(draft, node)
    residents, subjects = add_pods(draft, many_node_rules=True)
    for give in (pods.give_init_containers, pods.give_host_port, pods.give_rare_resource):
        for pod in share(draft, 0.3, residents + subjects):
            give(draft, pod)


def topology(draft: Draft) -> None:
    """Pod affinity and spread, across namespaces."""
    if draft.maybe(0.6):
        placement.add_namespaces(draft)
    nodes.add_nodes(draft, roomy=True)
    if draft.maybe(0.3):
        policies.add_service(draft, "api")
    residents, subjects = add_pods(draft)
    for resident in share(draft, 0.3, residents):
        placement.give_one_pod_affinity(draft, resident)
    for subject in subjects:
        placement.give_pod_rules(draft, subject)


def owners(draft: Draft) -> None:
    """The spread that pods get by default from their Services and controllers."""
    if draft.maybe(0.3):
        placement.add_namespaces(draft)
    nodes.add_nodes(draft, roomy=True)
    for index in range(draft.between(0, 3)):
        policies.add_service(draft, f"service{index}")
    controllers = [policies.add_owner(draft, app) for app in ("api", "db")]
    residents, subjects = add_pods(draft)
    for pod in share(draft, 0.6, residents + subjects):
        policies.adopt(draft.pick(controllers), pod)
    for subject in share(draft, 0.15, subjects):
        placement.give_spread(draft, subject)


def admission(draft: Draft) -> None:
    """What the API server adds to a pod: priority, overhead and default requests."""
    nodes.add_nodes(draft, roomy=False)
    policies.add_priority_classes(draft)
    policies.add_runtime_class(draft)
    if draft.maybe(0.75):
        policies.add_limit_range(draft)
    residents, subjects = add_pods(draft)
    for pod in share(draft, 0.3, residents + subjects):
        pods.give_init_containers(draft, pod)
    for pod in share(draft, 0.7, residents + subjects):
        pod["spec"]["priorityClassName"] = draft.pick(draft.names("PriorityClass"))
    for subject in share(draft, 0.4, subjects):
        placement.give_pod_rules(draft, subject)
    for subject in share(draft, 0.3, subjects):
        if "pool" not in subject["spec"].get("nodeSelector", {}):
            subject["spec"]["runtimeClassName"] = policies.RUNTIME_CLASS


def resources(draft: Draft) -> None:
    """Pod-level resources, sidecars and resizes in progress."""
    nodes.add_nodes(draft, roomy=False)
    draft.amounts = dict(pods.SMALL_AMOUNTS)
    residents, subjects = add_pods(draft)
    for pod in share(draft, 0.4, residents + subjects):
        pods.give_init_containers(draft, pod)
    # A release that does not know the field refuses the pod: a verdict on a subject, but no way to make a resident.
    is_known = draft.minor >= pods.POD_LEVEL_RESOURCES_KNOWN_SINCE
    for pod in share(draft, 0.25 if is_known else 0, residents) + share(draft, 0.6 if is_known else 0.2, subjects):
        pods.give_pod_level_resources(draft, pod)
    for resident in share(draft, 0.6, residents):
        pods.give_resize_status(draft, resident)


def add_crowd(draft: Draft, per_node: int, resident_cpu: list[str]) -> tuple[list[Json], list[Json]]:
    """Few, full nodes and pods of mixed priority."""
    for index in range(draft.between(2, 4)):
        draft.add(nodes.plain_node(f"n{index}", draft.pick(nodes.ZONES[:2]), cpu="4"))
    policies.add_priority_classes(draft)
    residents = [pods.add_resident(draft, node) for node in draft.names("Node") * per_node]
    subjects = pods.add_subjects(draft)
    for group, cpu, classes in (
        (residents, resident_cpu, ["low", "low", "mid", "high"]),
        (subjects, ["100m", "1", "2", "3"], ["low", "mid", "high", "high", "polite"]),
    ):
        for pod in group:
            container = {"name": "c0", "image": "app:1", "resources": {"requests": {"cpu": draft.pick(cpu)}}}
            pod["spec"] |= {"containers": [container], "priorityClassName": draft.pick(classes)}
    return residents, subjects


def entangle(draft: Draft, residents: list[Json], subjects: list[Json]) -> None:
    """Conflicts that evicting a pod may or may not end."""
    for pod in share(draft, 0.3, residents + subjects):
        pods.give_host_port(draft, pod)
    for pod in share(draft, 0.2, residents + subjects):
        placement.give_one_pod_affinity(draft, pod)
    for subject in share(draft, 0.4, subjects):
        placement.give_spread(draft, subject)


def crowded(draft: Draft) -> None:
    """Preemption over resources, ports, affinity and skew."""
    entangle(draft, *add_crowd(draft, 3, ["500m", "1", "1300m"]))


def budgets(draft: Draft) -> None:
    """Preemption with a choice of victims, which disruption budgets sway."""
    if draft.maybe(0.25):
        placement.add_namespaces(draft)
    residents, subjects = add_crowd(draft, 5, ["600m", "700m", "800m"])
    for index in range(draft.between(1, 4)):
        policies.add_budget(draft, f"budget{index}", residents)
    for resident in share(draft, 0.08, residents):
        resident["metadata"]["deletionTimestamp"] = pods.FAR_FUTURE
    for subject in share(draft, 0.6, subjects):
        subject["spec"]["priorityClassName"] = "high"


def nominees(draft: Draft) -> None:
    """Pods that have been promised a node, and hold room there against those of no higher priority."""
    residents, subjects = add_crowd(draft, 2, ["500m", "1"])
    entangle(draft, residents, subjects)
    for subject in draft.some(subjects, 1, 3):
        subject["status"] = {"phase": "Pending", "nominatedNodeName": draft.any_node()}


def claims(draft: Draft) -> None:
    """Bound and unbound claims, zones and attach limits."""
    nodes.add_nodes(draft, roomy=True)
    storage.add_classes(draft)
    storage.add_attach_limits(draft, draft.some(draft.names("Node"), 0, 4), most=2)
    storage.add_local_volumes(draft, draft.between(1, 3))
    labels = [{ZONE: zone} for zone in (*nodes.ZONES, "z-a__z-b")]
    bound = [storage.add_bound_claim(draft, f"bound{index}", labels) for index in range(draft.between(2, 4))]
    classes = [*["zonal", "local"] * 3, "eager", "gone", None, None]
    unbound = [storage.add_unbound_claim(draft, f"new{index}", classes) for index in range(draft.between(2, 4))]
    residents, subjects = add_pods(draft)
    for resident in share(draft, 0.4, residents):
        storage.mount_claims(draft, resident, bound)
    for subject in share(draft, 0.8, subjects):
        storage.mount_claims(draft, subject, bound + unbound)
    for subject in share(draft, 0.04, subjects):
        storage.mount(subject, "lost", persistentVolumeClaim={"claimName": "lost"})


def provisioning(draft: Draft) -> None:
    """Delayed claims: static matching, storage capacity and ephemeral volumes."""
    nodes.add_nodes(draft, roomy=True)
    storage.add_classes(draft)
    storage.add_capacities(draft)
    classes = [*["zonal", "local"] * 4, None]
    unbound = [storage.add_unbound_claim(draft, f"new{index}", classes) for index in range(draft.between(3, 5))]
    for claim in unbound:
        storage.complicate_claim(draft, claim)
    unreserved = list(unbound)
    for volume in storage.add_local_volumes(draft, draft.between(4, 9)):
        storage.complicate_volume(draft, volume, unreserved)
    _, subjects = add_pods(draft)
    for subject in subjects:
        if draft.maybe(0.7):
            storage.mount_claims(draft, subject, unbound)
        if "volumes" not in subject["spec"] or draft.maybe(0.15):
            storage.mount_ephemeral(draft, subject, classes)
            if draft.maybe(0.25):
                storage.add_ephemeral_claim(draft, subject)


def attachments(draft: Draft) -> None:
    """Attach limits, inline disks, beta zone labels and broken claims, with preemption."""
    for node in nodes.add_nodes(draft, roomy=True):
        labels = node["metadata"]["labels"]
        if ZONE in labels and draft.maybe(0.3):
            labels[storage.BETA_ZONE] = labels.pop(ZONE) if draft.maybe(0.6) else draft.pick(nodes.ZONES)
        if draft.maybe(0.4):
            labels[draft.pick([storage.REGION, storage.BETA_REGION])] = draft.pick(["east", "east", "west"])
    storage.add_classes(draft)
    policies.add_priority_classes(draft)
    storage.add_attach_limits(draft, draft.some(draft.names("Node"), 3, 8), most=3)
    zone_labels = [{key: zone} for key in (ZONE, storage.BETA_ZONE) for zone in ("z-a", "z-b__z-c")]
    zone_labels += [{storage.REGION: "east"}, {storage.BETA_REGION: "east", storage.BETA_ZONE: "z-a__z-b"}]
    usable = [storage.add_bound_claim(draft, f"bound{index}", zone_labels) for index in range(draft.between(4, 6))]
    for claim in share(draft, 0.08, usable):
        storage.break_claim(draft, claim)
    usable.append(storage.add_unbound_claim(draft, "new", ["zonal"]))
    for index in range(draft.between(0, 5)):
        storage.add_attachment(draft, f"attachment{index}")
    residents, subjects = add_pods(draft)
    for pod in share(draft, 0.6, residents + subjects):
        storage.mount_claims(draft, pod, usable)
    for pod in share(draft, 0.55, residents + subjects):
        storage.mount_inline_disk(draft, pod)
    for pod in share(draft, 0.1, residents + subjects):
        storage.mount_ephemeral(draft, pod, ["zonal"])
    for subject in share(draft, 0.5, subjects):
        subject["spec"]["priorityClassName"] = "high"
