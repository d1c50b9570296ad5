"""Objects that act on other pods: priority and runtime classes, limit ranges, budgets and owners."""

from conformance.generate.draft import Draft
from conformance.generate.nodes import NODE_LABELS
from conformance.generate.placement import label_selector
from conformance.generate.pods import FAR_FUTURE, POD_LABELS
from conformance.objects import Json, make, name_of

RUNTIME_CLASS = "sandbox"


def add_priority_classes(draft: Draft) -> None:
    draft.add(make("PriorityClass", "low", value=-10))
    draft.add(make("PriorityClass", "mid", value=100, globalDefault=draft.maybe(0.4)))
    draft.add(make("PriorityClass", "high", value=1000))
    draft.add(make("PriorityClass", "polite", value=2000, preemptionPolicy="Never"))


def add_runtime_class(draft: Draft) -> None:
    scheduling = {
        "nodeSelector": {"pool": draft.pick(NODE_LABELS["pool"])},
        "tolerations": [{"key": "dedicated", "operator": "Exists"}],
    }
    overhead = {"podFixed": {"cpu": "250m", "memory": "120Mi"}}
    fields = {"handler": RUNTIME_CLASS, "overhead": overhead, **draft.perhaps(0.6, scheduling=scheduling)}
    draft.add(make("RuntimeClass", RUNTIME_CLASS, None, **fields))


def add_limit_range(draft: Draft) -> None:
    """Every pod drawn afterwards is within it. Refusals belong to the workloads theme."""
    bounds = {
        "defaultRequest": {"cpu": draft.pick(["200m", "700m"]), "memory": "512Mi"},
        "default": {"cpu": "800m", "memory": "1Gi"},
        "max": {"cpu": "1", "memory": "1500Mi"},
        "min": {"cpu": "100m", "memory": "64Mi"},
    }
    chosen = {field: bounds[field] for field in draft.some(list(bounds), 1, 2)}
    if list(chosen) != ["defaultRequest"]:
        draft.amounts = {"cpu": ("100m", "0.3333", "500m", "800m"), "memory": ("64Mi", "512M", "1G", "1Gi")}
    draft.add(
        make("LimitRange", "defaults", {"namespace": "default"}, spec={"limits": [{"type": "Container", **chosen}]})
    )


def add_budget(draft: Draft, name: str, residents: list[Json]) -> None:
    """The scheduler reads only the selector and the status."""
    status: Json = {"disruptionsAllowed": draft.pick([0, 0, 1, 1, 2])}
    if draft.maybe(0.25):
        status["disruptedPods"] = {name_of(pod): FAR_FUTURE for pod in draft.some(residents, 1, 3)}
    spec = {"minAvailable": 1, **draft.perhaps(0.95, selector=label_selector(draft))}
    draft.add(make("PodDisruptionBudget", name, {"namespace": draft.pick(draft.namespaces)}, spec=spec, status=status))


def add_service(draft: Draft, name: str) -> None:
    selector = {key: draft.pick(POD_LABELS[key]) for key in draft.some(["app", "tier"], 1, draft.pick([1, 2]))}
    spec = {"ports": [{"port": 80}], **draft.perhaps(0.9, selector=selector)}
    draft.add(make("Service", name, {"namespace": draft.pick(draft.namespaces)}, spec=spec))


def add_owner(draft: Draft, app: str) -> Json:
    """A controller as a dump shows it. Its selector feeds the default spread of the pods that it owns."""
    kind = draft.pick(["ReplicaSet", "ReplicaSet", "StatefulSet", "StatefulSet", "ReplicationController"])
    labels = {"app": app, **draft.perhaps(0.4, rev="1")}
    selector: Json = labels if kind == "ReplicationController" else {"matchLabels": labels}
    if kind != "ReplicationController" and draft.maybe(0.3):
        selector = {"matchExpressions": [{"key": "app", "operator": "In", "values": [app, "cache"]}]}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c0", "image": "app:1"}]}}
    metadata = {"namespace": "default", "uid": f"uid-of-{app}"}
    return draft.add(make(kind, app, metadata, spec={"replicas": 1, "selector": selector, "template": template}))


def owner_reference(owner: Json) -> Json:
    identity = {"name": name_of(owner), "uid": owner["metadata"]["uid"]}
    return {"apiVersion": owner["apiVersion"], "kind": owner["kind"], **identity, "controller": True}


def adopt(owner: Json, pod: Json) -> None:
    pod["metadata"]["namespace"] = owner["metadata"]["namespace"]
    pod["metadata"]["labels"] |= owner["spec"]["template"]["metadata"]["labels"]
    pod["metadata"]["ownerReferences"] = [owner_reference(owner)]
