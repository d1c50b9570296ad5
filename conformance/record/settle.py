"""Runs the stand-ins until the controllers and the scheduler have nothing more to do."""

import itertools
import time
from collections.abc import Callable

from conformance.errors import ApiError
from conformance.kube.control_plane import ControlPlane
from conformance.objects import WORKLOAD_KINDS, Json, is_bound
from conformance.record import stand_ins
from conformance.record.messages import refusal

# Longer than the scheduler's backoff, the volume binder's period and the Job controller's batching, each a second.
QUIET_SECONDS = 1.6
# A busy machine slows the polls as it slows the controllers, so quiet is measured in both.
QUIET_POLLS = 8


class Settler:
    def __init__(self, plane: ControlPlane, stuck_terminating: set[str]) -> None:
        self._plane, self._api = plane, plane.api
        self._stuck_terminating = stuck_terminating
        self.dead_nodes: set[str] = set()
        self._nudges = itertools.count()
        self._state: list[str] | None = None
        self._quiet_since = 0.0
        self._quiet_polls = 0

    def settle(self, unless: Callable[[], bool] = lambda: False) -> None:
        """`unless` can end the wait early, when it shows that there is nothing to wait for."""
        self._state = None
        self._plane.wait_for("the cluster to settle", lambda: self._poll() or (self._quiet_polls > 0 and unless()))

    def _poll(self) -> bool:
        pods, claims = self._api.items("Pod"), self._api.items("PersistentVolumeClaim")
        try:
            tended = [pod for pod in pods if pod["spec"].get("nodeName") not in self.dead_nodes]
            stand_ins.act_as_kubelet(self._api, tended, self._stuck_terminating)
            stand_ins.act_as_provisioner(self._api, claims)
        except ApiError:
            self._restart_clock(None)  # Lost a race with a controller.
            return False
        state = sorted(obj["metadata"]["resourceVersion"] for obj in pods + claims)
        if state != self._state or not all(map(is_judged, pods)) or any(map(stand_ins.awaits_volume, claims)):
            self._restart_clock(state)
            return False
        self._quiet_polls += 1
        if self._quiet_polls == 1:
            self._nudge()
        if self._quiet_polls < QUIET_POLLS or time.monotonic() - self._quiet_since < QUIET_SECONDS:
            return False
        if not all(map(is_observed, self._workloads())):
            self._restart_clock(state)
            return False
        return True

    def _restart_clock(self, state: list[str] | None) -> None:
        self._state, self._quiet_since, self._quiet_polls = state, time.monotonic(), 0

    def _workloads(self) -> list[Json]:
        return [workload for kind in WORKLOAD_KINDS for workload in self._api.items(kind)]

    def _nudge(self) -> None:
        """A controller that was refused a pod backs off for ever longer. Any update makes it try again now."""
        annotations = {"example.com/nudge": str(next(self._nudges))}
        for workload in self._workloads():
            if workload["kind"] != "Deployment":
                self._api.patch(workload, {"metadata": {"annotations": annotations}})


def is_judged(pod: Json) -> bool:
    return is_bound(pod) or pod["spec"]["schedulerName"] != "default-scheduler" or refusal(pod) is not None


def is_observed(workload: Json) -> bool:
    """Only these two kinds write their status even when they can create no pod."""
    if workload["kind"] not in ("Deployment", "ReplicaSet"):
        return True
    return bool(workload["status"].get("observedGeneration") == workload["metadata"]["generation"])
