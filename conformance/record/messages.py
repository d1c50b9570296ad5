"""Reads the scheduler's verdict off a pod."""

import re

from conformance.objects import Json

POST_FILTER_SUFFIX = re.compile(
    r" (no new claims to deallocate|still not schedulable|preemption:).*$|(?<=\.) not found$"
)


def refusal(pod: Json) -> Json | None:
    conditions = pod.get("status", {}).get("conditions", [])
    return next((c for c in conditions if c["type"] == "PodScheduled" and c["status"] == "False"), None)


def failure_message(pod: Json) -> str | None:
    """Why the pod is not scheduled, without what preemption and resource claims append."""
    condition = refusal(pod)
    return steady(POST_FILTER_SUFFIX.sub("", condition["message"])) if condition else None


def steady(message: str) -> str:
    """Which device breaks a constraint depends on the order of the slices, which is random."""
    return re.sub(r"cannot add device \S+", "cannot add device *", message)
