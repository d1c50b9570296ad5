"""One control plane that answers cases of any mode."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from conformance.cases import Mode
from conformance.changes import Change
from conformance.kube.control_plane import ControlPlane, control_plane
from conformance.kube.stage import Stage
from conformance.objects import Json
from conformance.record import change, live, probe


class Recorder:
    def __init__(self, plane: ControlPlane, controllers: ExitStack) -> None:
        self._plane = plane
        self._stage = Stage(plane)
        self._controllers = controllers
        self._mode = Mode.PROBE

    def version(self) -> str:
        return str(self._plane.api.call("GET", "/version")["gitVersion"])

    def record(self, mode: Mode, objects: list[Json]) -> Json:
        self._switch_to(mode)
        record = live.record if mode is Mode.LIVE else probe.record
        return record(self._plane, self._stage, objects)

    def record_change(self, before: list[Json], made: Change, plays: int) -> change.Recording:
        self._switch_to(Mode.CHANGE)
        return change.record(self._plane, self._stage, before, made, plays)

    def validate(self, case: Path) -> Json:
        """Takes the file's bytes, because kubectl's own way of reading YAML is part of the question."""
        with self._stage.holding([]):
            arguments = ("create", "--dry-run=server", "--validate=strict", "--filename=-")
            run = self._plane.kubectl(*arguments, stdin=case.read_bytes())
        return {"accepted": run.returncode == 0, "message": run.stderr.decode(errors="replace").strip()}

    def _switch_to(self, mode: Mode) -> None:
        """In a probe, controllers would bind the claims and replace the pods that the case describes."""
        if mode is self._mode:
            return
        self._controllers.close()
        self._mode = mode
        if mode is Mode.CHANGE:
            self._controllers.enter_context(self._plane.controllers("disruption", "taint-eviction-controller"))
        elif mode is Mode.LIVE:
            self._controllers.enter_context(self._plane.controllers())
        if mode is not Mode.PROBE:
            self._stage.await_controllers()


@contextmanager
def recorder() -> Iterator[Recorder]:
    with control_plane() as plane, ExitStack() as controllers:
        yield Recorder(plane, controllers)
