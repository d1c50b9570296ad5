"""One control plane that answers cases of any mode."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from conformance.cases import Mode
from conformance.kube.control_plane import ControlPlane, control_plane
from conformance.kube.stage import Stage
from conformance.objects import Json
from conformance.record import live, probe


class Recorder:
    def __init__(self, plane: ControlPlane, controllers: ExitStack) -> None:
        self._plane = plane
        self._stage = Stage(plane)
        self._controllers = controllers
        self._has_controllers = False

    def version(self) -> str:
        return str(self._plane.api.call("GET", "/version")["gitVersion"])

    def record(self, mode: Mode, objects: list[Json]) -> Json:
        # In a probe, controllers would bind the claims and replace the pods that the case describes.
        self._run_controllers(mode is Mode.LIVE)
        record = live.record if mode is Mode.LIVE else probe.record
        return record(self._plane, self._stage, objects)

    def validate(self, case: Path) -> Json:
        """Takes the file's bytes, because kubectl's own way of reading YAML is part of the question."""
        with self._stage.holding([]):
            arguments = ("create", "--dry-run=server", "--validate=strict", "--filename=-")
            run = self._plane.kubectl(*arguments, stdin=case.read_bytes())
        return {"accepted": run.returncode == 0, "message": run.stderr.decode(errors="replace").strip()}

    def _run_controllers(self, wanted: bool) -> None:
        if wanted and not self._has_controllers:
            self._controllers.enter_context(self._plane.controllers())
            self._stage.await_controllers()
        elif not wanted:
            self._controllers.close()
        self._has_controllers = wanted


@contextmanager
def recorder() -> Iterator[Recorder]:
    with control_plane() as plane, ExitStack() as controllers:
        yield Recorder(plane, controllers)
