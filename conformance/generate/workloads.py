"""Deployments, StatefulSets, DaemonSets and Jobs of equal priority that compete for a few nodes."""

from conformance.generate import nodes, storage
from conformance.generate.draft import Draft
from conformance.generate.placement import PREFERRED, REQUIRED, set_affinity
from conformance.objects import HOST, ZONE, Json, make

DEDICATED = {"key": "dedicated", "value": "batch", "effect": "NoSchedule"}
# No more than two Deployments, because each one's rollout needs a playing of its own.
LINE_UP = ("Deployment", "Deployment", "StatefulSet", "Job")


def workloads(draft: Draft) -> None:
    """DaemonSets come first, because schedlint places them first and the control plane takes the file in order."""
    add_nodes(draft)
    add_namespace_limits(draft)
    for index in range(draft.pick([0, 0, 1, 1, 2])):
        draft.add(daemon_set(draft, f"agent{index}"))
    kinds = draft.some(LINE_UP, 1, 3)
    names = [f"app{index}" for index in range(len(kinds))]
    for kind, name in zip(kinds, names, strict=True):
        pod = template(draft, name)
        give_placement(draft, pod, name, [other for other in names if other != name])
        build = {"Deployment": deployment, "StatefulSet": stateful_set, "Job": job}[kind]
        draft.add(build(draft, name, pod))


def add_nodes(draft: Draft) -> None:
    usual_cpu = draft.pick(["2", "4", "4", "8"])
    zones = nodes.ZONES[: draft.between(2, 3)]
    for index in range(draft.between(2, 5)):
        cpu = usual_cpu if draft.maybe(0.8) else "1"
        node = draft.add(nodes.plain_node(f"n{index}", zones[index % len(zones)], cpu))
        node["metadata"]["labels"]["pool"] = draft.pick(["web", "web", "batch"])
        node["status"]["allocatable"] |= draft.perhaps(0.08, pods="2")
        if draft.maybe(0.12):
            node["spec"] = {"taints": [DEDICATED]}
        elif draft.maybe(0.06):
            node["spec"] = {"unschedulable": True, "taints": [{"key": nodes.CORDON, "effect": "NoSchedule"}]}


def add_namespace_limits(draft: Draft) -> None:
    if draft.maybe(0.3):
        amounts = {
            "pods": str(draft.between(3, 8)),
            "requests.cpu": str(draft.between(2, 6)),
            "limits.cpu": str(draft.between(3, 8)),
            "persistentvolumeclaims": "2",
        }
        resource = draft.pick(["pods", "pods", "requests.cpu", "requests.cpu", *amounts])
        scopes = draft.perhaps(0.25 if resource == "pods" else 0, scopes=[draft.pick(["BestEffort", "NotBestEffort"])])
        draft.add(make("ResourceQuota", "cap", spec={"hard": {resource: amounts[resource]}, **scopes}))
    if draft.maybe(0.15):
        field = draft.pick(["default", "defaultRequest", "max"])
        draft.add(make("LimitRange", "defaults", spec={"limits": [{"type": "Container", field: {"cpu": "1"}}]}))


def template(draft: Draft, name: str, cpu: tuple[str, ...] = ("250m", "500m", "1", "1", "1500m")) -> Json:
    container: Json = {"name": "main", "image": "app:1"}
    if draft.maybe(0.85):
        container["resources"] = {draft.pick(["requests", "requests", "limits"]): {"cpu": draft.pick(cpu)}}
    container |= draft.perhaps(0.18, ports=[{"containerPort": 80, "hostPort": draft.pick([80, 80, 9100])}])
    spec = {
        "containers": [container],
        **draft.perhaps(0.15, nodeSelector={"pool": draft.pick(["web", "web", "batch"])}),
        **draft.perhaps(0.2, tolerations=[DEDICATED]),
        **draft.perhaps(0.02, priorityClassName="gone"),
    }
    return {"metadata": {"labels": {"app": name}}, "spec": spec}


def term(draft: Draft, app: str) -> Json:
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": draft.pick([HOST, HOST, ZONE])}


def give_placement(draft: Draft, pod: Json, name: str, others: list[str]) -> None:
    per_revision = draft.perhaps(0.25, matchLabelKeys=["pod-template-hash"])
    if draft.maybe(0.35):
        set_affinity(pod, "podAntiAffinity", {REQUIRED: [term(draft, name) | per_revision]})
    elif others and draft.maybe(0.15):
        set_affinity(pod, "podAntiAffinity", {REQUIRED: [term(draft, draft.pick(others))]})
    elif draft.maybe(0.15):
        set_affinity(pod, "podAntiAffinity", {PREFERRED: [{"weight": 100, "podAffinityTerm": term(draft, name)}]})
    if draft.maybe(0.12):
        set_affinity(pod, "podAffinity", {REQUIRED: [term(draft, draft.pick([name, *others]))]})
    if draft.maybe(0.35):
        constraint = term(draft, name) | {"maxSkew": draft.pick([1, 1, 2]), "whenUnsatisfiable": "DoNotSchedule"}
        constraint |= per_revision | draft.perhaps(0.15, minDomains=3) | draft.perhaps(0.2, nodeTaintsPolicy="Honor")
        pod["spec"]["topologySpreadConstraints"] = [constraint]


def selecting(pod: Json) -> Json:
    return {"selector": {"matchLabels": pod["metadata"]["labels"]}, "template": pod}


def daemon_set(draft: Draft, name: str) -> Json:
    return make("DaemonSet", name, spec=selecting(template(draft, name, cpu=("100m", "250m", "500m", "1200m"))))


def deployment(draft: Draft, name: str, pod: Json) -> Json:
    spec = {"replicas": draft.pick([1, 2, 2, 3, 3, 4, 5]), **selecting(pod)}
    if draft.maybe(0.1):
        spec["strategy"] = {"type": "Recreate"}
    elif draft.maybe(0.45):
        surge, unavailable = draft.pick([(1, 0), (0, 1), (1, 1), (2, 0), ("100%", 0), ("50%", "50%"), (0, "10%")])
        spec["strategy"] = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
    if draft.maybe(0.15):
        modes = {"accessModes": [draft.pick(["ReadWriteOnce", "ReadWriteOncePod"])]}
        draft.add(make("PersistentVolumeClaim", name, spec=claim_spec(draft, ["zonal"]) | modes))
        storage.mount(pod, "data", persistentVolumeClaim={"claimName": name})
        spec["replicas"] = draft.between(1, 2)
    elif draft.maybe(0.06):
        storage.mount(pod, "scratch", ephemeral={"volumeClaimTemplate": {"spec": claim_spec(draft, ["zonal"])}})
    return make("Deployment", name, spec=spec)


def stateful_set(draft: Draft, name: str, pod: Json) -> Json:
    spec = {"replicas": draft.between(1, 4), "serviceName": name, **selecting(pod)}
    spec |= draft.perhaps(0.35, podManagementPolicy="Parallel") | draft.perhaps(0.1, ordinals={"start": 5})
    if draft.maybe(0.65):
        claim = claim_spec(draft, ["zonal"] * 4 + ["local"] * 3 + ["gone"])
        spec["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": claim}]
    return make("StatefulSet", name, spec=spec)


def job(draft: Draft, name: str, pod: Json) -> Json:
    pod["spec"]["restartPolicy"] = "Never"
    spec = {"parallelism": draft.between(1, 5), "template": pod, **draft.perhaps(0.08, suspend=True)}
    if draft.maybe(0.5):
        spec |= {"completions": draft.between(1, 6), **draft.perhaps(0.3, completionMode="Indexed")}
    return make("Job", name, spec=spec)


def claim_spec(draft: Draft, classes: list[str]) -> Json:
    if not draft.names("StorageClass"):
        storage.add_classes(draft)
        storage.add_local_volumes(draft, draft.between(1, 4))
    return storage.claim_spec(draft, draft.pick(classes))
