"""A cluster of another theme, a scheduler configuration, and pods that pick among its profiles."""

from conformance.generate import nodes, placement, pod_themes
from conformance.generate.draft import Draft
from conformance.objects import (
    DEFAULT_SCHEDULER,
    HOST,
    SCHEDULER_CONFIGURATION,
    ZONE,
    Json,
    api_version,
    is_unbound_pod,
    make,
    of_kind,
)

FILTERING_SCORERS = ["TaintToleration", "NodeAffinity", "NodeResourcesFit", "PodTopologySpread", "InterPodAffinity"]
SCORERS = [*FILTERING_SCORERS, "NodeResourcesBalancedAllocation", "ImageLocality"]
EXTENDED = [nodes.GPU, "example.com/dongle"]
LINE_UPS = [[DEFAULT_SCHEDULER], [DEFAULT_SCHEDULER, "packer"], [DEFAULT_SCHEDULER, "packer"], ["packer", "batch"]]
SHAPES = [{0: 0, 100: 10}, {0: 10, 100: 0}, {20: 0, 60: 10, 90: 3}, {10: 2, 75: 9}]
RATIO = "RequestedToCapacityRatio"


def scheduler_profiles(draft: Draft) -> None:
    draft.pick([pod_themes.node_choice, pod_themes.topology, pod_themes.owners, pod_themes.crowded])(draft)
    for namespace in draft.namespaces:
        for app in draft.some(["api", "db", "cache"], 1, 3):
            spec = {"selector": {"app": app}, "ports": [{"port": 80}]}
            draft.add(make("Service", f"of-{app}", {"namespace": namespace}, spec=spec))
    for node in of_kind(draft.objects, "Node"):
        allocatable = node["status"]["allocatable"]
        allocatable |= {"cpu": draft.pick(["2", "4", "8"]), "memory": draft.pick(["8Gi", "16Gi"])}
        allocatable |= {resource: draft.pick(["2", "4"]) for resource in EXTENDED if draft.maybe(0.6)}
    for pod in pod_themes.share(draft, 0.3, of_kind(draft.objects, "Pod")):
        pod["spec"]["containers"][0].setdefault("resources", {}).setdefault("limits", {})[draft.pick(EXTENDED)] = "1"
    names = draft.pick(LINE_UPS)
    for pod in filter(is_unbound_pod, draft.objects):
        choose_scheduler(draft, pod, names)
    profiles = [{"schedulerName": name, "plugins": plugins(draft), "pluginConfig": arguments(draft)} for name in names]
    if len(profiles) == 1 and draft.maybe(0.5):
        del profiles[0]["schedulerName"]
    kind = SCHEDULER_CONFIGURATION
    draft.objects.insert(0, {"apiVersion": api_version(kind), "kind": kind, "profiles": profiles})


def choose_scheduler(draft: Draft, pod: Json, names: list[str]) -> None:
    name = draft.pick([DEFAULT_SCHEDULER, "nobody"]) if draft.maybe(0.06) else draft.pick(names)
    if name != DEFAULT_SCHEDULER or draft.maybe(0.3):
        pod["spec"]["schedulerName"] = name
    # Without rules of its own, the pod leaves room for the profile to decide.
    for rule in ("topologySpreadConstraints", "affinity"):
        if draft.maybe(0.45):
            pod["spec"].pop(rule, None)


def listed(names: list[str]) -> list[Json]:
    return [{"name": name} for name in names]


def plugins(draft: Draft) -> Json:
    def weighted(names: list[str]) -> list[Json]:
        return [{"name": name, **draft.perhaps(0.75, weight=draft.between(1, 10))} for name in names]

    points: Json = {}
    gone: list[str] = []
    if draft.maybe(0.45):
        gone = draft.some([*SCORERS, "NodePorts", "NodeUnschedulable", "DefaultPreemption"], 0, 2)
        points["multiPoint"] = {"enabled": weighted(draft.some(SCORERS, 0, 3)), "disabled": listed(gone)}
    if draft.maybe(0.55):
        enabled = [name for name in draft.some(SCORERS, 1, 3) if name not in gone]
        disabled = draft.pick([[], [], ["*"], draft.some(SCORERS, 1, 2)])
        points["score"] = {"enabled": weighted(enabled), "disabled": listed(disabled)}
    if draft.maybe(0.3):
        # Naming a default filter moves it to the front, which changes the message.
        off, first = draft.some(FILTERING_SCORERS, 2, 2)
        points["filter"] = draft.pick(
            [{"disabled": listed([off])}, {"enabled": listed([] if first in gone else [first])}]
        )
    return points


def arguments(draft: Draft) -> list[Json]:
    pod_affinity = {
        "hardPodAffinityWeight": draft.pick([0, 10, 100]),
        "ignorePreferredTermsOfExistingPods": draft.maybe(0.5),
    }
    chances = {
        "NodeResourcesFit": (0.8, fit(draft)),
        "NodeAffinity": (0.35, {"addedAffinity": placement.node_affinity(draft)}),
        "PodTopologySpread": (0.45, default_spread(draft)),
        "InterPodAffinity": (0.4, pod_affinity),
        "NodeResourcesBalancedAllocation": (0.2, {"resources": [each | {"weight": 1} for each in resources(draft)]}),
    }
    return [{"name": name, "args": args} for name, (chance, args) in chances.items() if draft.maybe(chance)]


def resources(draft: Draft) -> list[Json]:
    names = ["cpu", *draft.some(["memory", "memory", "ephemeral-storage", nodes.HUGE_PAGES, *EXTENDED], 0, 3)]
    return [{"name": name, **draft.perhaps(0.8, weight=draft.between(1, 5))} for name in dict.fromkeys(names)]


def fit(draft: Draft) -> Json:
    strategy = {
        "type": draft.pick(["MostAllocated", "MostAllocated", RATIO, RATIO, "LeastAllocated"]),
        **draft.perhaps(0.7, resources=resources(draft)),
    }
    if strategy["type"] == RATIO:
        shape = [{"utilization": utilization, "score": score} for utilization, score in draft.pick(SHAPES).items()]
        strategy["requestedToCapacityRatio"] = {"shape": shape}
    ignored: list[Json] = [
        {"ignoredResources": [draft.pick(EXTENDED), "cpu"]},
        {"ignoredResourceGroups": ["example.com"]},
        {"ignoredResourceGroups": ["nvidia.com"]},
    ]
    return {"scoringStrategy": strategy, **(draft.pick(ignored) if draft.maybe(0.5) else {})}


def default_spread(draft: Draft) -> Json:
    constraints = [
        {
            "maxSkew": draft.pick([1, 1, 2]),
            "topologyKey": key,
            "whenUnsatisfiable": draft.pick(["DoNotSchedule", "ScheduleAnyway"]),
        }
        for key in draft.some([ZONE, HOST, "rack"], draft.pick([0, 1, 1, 1]), 2)
    ]
    return {"defaultingType": "List", "defaultConstraints": constraints}
