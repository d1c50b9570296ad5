"""The rules by which a pod chooses nodes: selectors, affinity, tolerations and spread."""

from conformance.generate.draft import Draft
from conformance.generate.nodes import CORDON, EFFECTS, NODE_LABELS, TAINTS
from conformance.generate.pods import POD_LABELS
from conformance.objects import HOST, ZONE, Json, make

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
NAMESPACE_NAME = "kubernetes.io/metadata.name"
NAMESPACE_LABELS = {"shop": {"team": "a"}, "data": {"team": "b"}}
NAMESPACE_SELECTORS: list[Json] = [
    {},
    {"matchLabels": {"team": "a"}},
    {"matchLabels": {NAMESPACE_NAME: "data"}},
    {"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["a"]}]},
    {"matchExpressions": [{"key": "team", "operator": "DoesNotExist"}]},
    {"matchExpressions": [{"key": NAMESPACE_NAME, "operator": "NotIn", "values": ["default", "data"]}]},
    {
        "matchExpressions": [
            {"key": "team", "operator": "Exists"},
            {"key": "team", "operator": "NotIn", "values": ["b"]},
        ]
    },
]


def add_namespaces(draft: Draft) -> None:
    for name, labels in NAMESPACE_LABELS.items():
        draft.add(make("Namespace", name, {"labels": labels}))
        draft.namespaces.append(name)


def set_affinity(pod: Json, kind: str, rules: Json) -> None:
    pod["spec"].setdefault("affinity", {})[kind] = rules


def give_node_rules(draft: Draft, pod: Json, *, often: bool = False) -> None:
    if draft.maybe(0.25 if often else 0.1):
        key = draft.pick(list(NODE_LABELS))
        pod["spec"]["nodeSelector"] = {key: draft.pick(NODE_LABELS[key])}
    if draft.maybe(0.65 if often else 0.15):
        set_affinity(pod, "nodeAffinity", node_affinity(draft))
    if draft.maybe(0.45):
        pod["spec"]["tolerations"] = draft.several(toleration, 1, 3)


def give_pod_rules(draft: Draft, pod: Json) -> None:
    for kind in ("podAffinity", "podAntiAffinity"):
        if draft.maybe(0.35):
            set_affinity(pod, kind, pod_affinity(draft))
    if draft.maybe(0.6):
        give_spread(draft, pod)


def give_one_pod_affinity(draft: Draft, pod: Json) -> None:
    set_affinity(pod, draft.pick(["podAntiAffinity", "podAntiAffinity", "podAffinity"]), pod_affinity(draft))


def give_spread(draft: Draft, pod: Json) -> None:
    keys = draft.some([ZONE, HOST, "rack"], 1, 2)
    pod["spec"]["topologySpreadConstraints"] = [spread(draft, key, pod) for key in keys]


def node_expression(draft: Draft) -> Json:
    operator = draft.pick(["In", "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
    if operator in ("Gt", "Lt"):
        return {"key": "gen", "operator": operator, "values": [draft.pick(["3", "4", "7", "10"])]}
    key = draft.pick([*NODE_LABELS, *NODE_LABELS, "absent"])
    return expression(draft, key, operator, NODE_LABELS.get(key, ["x"]))


def expression(draft: Draft, key: str, operator: str, values: list[str]) -> Json:
    listed = {"values": draft.some(values, 1, 2)} if operator in ("In", "NotIn") else {}
    return {"key": key, "operator": operator, **listed}


def node_term(draft: Draft) -> Json:
    term = draft.perhaps(0.88, matchExpressions=draft.several(node_expression, 1, 2))
    if draft.maybe(0.08 if term else 0.7):
        operator = draft.pick(["In", "In", "NotIn"])
        term["matchFields"] = [{"key": "metadata.name", "operator": operator, "values": [draft.any_node()]}]
    return term


def node_affinity(draft: Draft) -> Json:
    rules: Json = {REQUIRED: {"nodeSelectorTerms": draft.several(node_term, 1, 2)}} if draft.maybe(0.7) else {}
    if not rules or draft.maybe(0.4):
        terms = draft.several(node_term, 1, 3)
        rules[PREFERRED] = [{"weight": draft.between(1, 100), "preference": term} for term in terms]
    return rules


def toleration(draft: Draft) -> Json:
    if draft.maybe(0.08):
        return {"operator": "Exists", **draft.perhaps(0.5, effect="NoSchedule")}
    key, value = draft.pick([*TAINTS, (CORDON, "")])
    matches: list[Json] = [{"operator": "Exists"}, {"operator": "Equal", "value": value}, {"value": value}, {}]
    return {"key": key, **draft.pick(matches), **draft.perhaps(0.6, effect=draft.pick(EFFECTS))}


def label_selector(draft: Draft) -> Json:
    if draft.maybe(0.05):
        return {}
    key = draft.pick(["app", "app", "tier"])
    if draft.maybe(0.6):
        return {"matchLabels": {key: draft.pick(POD_LABELS[key])}}
    operator = draft.pick(["In", "In", "NotIn", "Exists", "DoesNotExist"])
    return {"matchExpressions": [expression(draft, key, operator, POD_LABELS[key])]}


def pod_term(draft: Draft) -> Json:
    term = draft.perhaps(0.95, labelSelector=label_selector(draft))
    if term and draft.maybe(0.15):
        term[draft.pick(["matchLabelKeys", "mismatchLabelKeys"])] = ["rev"]
    term["topologyKey"] = draft.pick([ZONE] * 4 + [HOST] * 5 + ["rack", "rack", "absent"])
    if len(draft.namespaces) > 1:
        term |= draft.perhaps(0.25, namespaces=draft.some(draft.namespaces, 1, 2))
        term |= draft.perhaps(0.45, namespaceSelector=draft.pick(NAMESPACE_SELECTORS))
    return term


def pod_affinity(draft: Draft) -> Json:
    rules: Json = {REQUIRED: draft.several(pod_term, 1, draft.pick([1, 2]))} if draft.maybe(0.65) else {}
    if not rules or draft.maybe(0.3):
        terms = draft.several(pod_term, 1, 2)
        rules[PREFERRED] = [{"weight": draft.between(1, 100), "podAffinityTerm": term} for term in terms]
    return rules


def spread(draft: Draft, key: str, pod: Json) -> Json:
    app = pod["metadata"]["labels"].get("app")
    selector = {"matchLabels": {"app": app}} if app and draft.maybe(0.65) else label_selector(draft)
    rule: Json = {
        "maxSkew": draft.pick([1, 1, 1, 2]),
        "topologyKey": key,
        "whenUnsatisfiable": draft.pick(["DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"]),
    }
    if draft.maybe(0.97):
        rule |= {"labelSelector": selector, **draft.perhaps(0.2, matchLabelKeys=["rev"])}
    if rule["whenUnsatisfiable"] == "DoNotSchedule":
        rule |= draft.perhaps(0.25, minDomains=draft.between(2, 5))
    for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
        if draft.maybe(0.25):
            rule[policy] = draft.pick(["Honor", "Ignore"])
    return rule
