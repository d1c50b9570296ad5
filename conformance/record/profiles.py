"""The scheduler profiles that a probe needs, derived from those of the case.

Plugins are only ever taken away, so the scheduler itself decides how the rest merges with its defaults.
"""

import copy

from conformance.objects import DEFAULT_SCHEDULER, DEVICES_SINCE, SCHEDULER_CONFIGURATION, Json, of_kind

FILTERS = (
    "NodeUnschedulable",
    "TaintToleration",
    "NodeAffinity",
    "NodePorts",
    "NodeResourcesFit",
    "VolumeRestrictions",
    "NodeVolumeLimits",
    "VolumeBinding",
    "VolumeZone",
    "PodTopologySpread",
    "InterPodAffinity",
)
# A copy of a pod plays one role: it meets one filter, the whole profile, or the scorers.
CLAIMS = "DynamicResources"
WHOLE = "all"
SCORE = "score"
RETIRED_FILTERS = ("EBSLimits", "GCEPDLimits", "AzureDiskLimits")


def without(profile: Json, plugins: list[str], point: str = "multiPoint") -> Json:
    """A copy that lacks some plugins, everywhere or at one extension point."""
    made = copy.deepcopy(profile)
    points = made["plugins"] = {name: lists for name, lists in (made.get("plugins") or {}).items() if lists}
    for name, lists in points.items():
        if point in ("multiPoint", name):
            lists["enabled"] = [each for each in lists.get("enabled") or [] if each["name"] not in plugins]
    lists = points.setdefault(point, {})
    lists["disabled"] = [*(lists.get("disabled") or []), *({"name": name} for name in plugins)]
    return made


class Profiles:
    """Only the profiles are taken from the case: never its extenders or its connection."""

    def __init__(self, objects: list[Json], minor: int) -> None:
        configurations = of_kind(objects, SCHEDULER_CONFIGURATION)
        given = (configurations[0].get("profiles") if configurations else None) or [{}]
        self._given = {profile.get("schedulerName", DEFAULT_SCHEDULER): profile for profile in given}
        self._is_configured = bool(configurations)
        self._has_claims = minor >= DEVICES_SINCE

    def serves(self, pod: Json) -> bool:
        return self._scheduler_of(pod) in self._given

    def name_for(self, pod: Json, role: str) -> str:
        return f"{self._scheduler_of(pod)}.{role.lower()}"

    def derived(self) -> list[Json]:
        return [
            profile | {"schedulerName": f"{name}.{role.lower()}"}
            for name, given in self._given.items()
            for role, profile in self._roles(given).items()
        ]

    def _scheduler_of(self, pod: Json) -> str:
        return str((self._is_configured and pod["spec"].get("schedulerName")) or DEFAULT_SCHEDULER)

    def _roles(self, profile: Json) -> dict[str, Json]:
        def alone(plugin: str) -> Json:
            others = (*FILTERS, CLAIMS, *RETIRED_FILTERS, "DefaultPreemption")
            return without(profile, [other for other in others if other != plugin])

        roles = {WHOLE: profile, **{plugin: alone(plugin) for plugin in FILTERS}}
        # This copy gets as far as binding, by when volumes and devices would have been taken for it.
        roles[SCORE] = without(profile, ["VolumeBinding", CLAIMS, "DefaultPreemption"])
        if self._has_claims:
            # A missing claim must give a message here, and NodeAffinity's PreFilter narrows a pinned pod to its node.
            roles[CLAIMS] = without(alone(CLAIMS), [CLAIMS], "preEnqueue")
            first = roles[CLAIMS]["plugins"].setdefault("preFilter", {}).setdefault("enabled", [])
            first.append({"name": "NodeAffinity"})
        return roles
