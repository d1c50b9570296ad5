"""Runs a program, and reports what it cost."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Measure:
    seconds: float
    cpu_seconds: float
    mebibytes: float


def run_once(command: list[str], piped: Path | None) -> Measure:
    start = time.perf_counter()
    feeder = subprocess.Popen(["cat", piped], stdout=subprocess.PIPE) if piped else None
    null = subprocess.DEVNULL
    child = subprocess.Popen(command, stdin=feeder.stdout if feeder else null, stdout=null, stderr=null)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if feeder:
        feeder.communicate()
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {' '.join(command)}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Measure(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 2**20)


def summed_up(results: list[Measure]) -> Measure:
    """The median times, and the highest peak of resident memory."""
    seconds, cpu_seconds = [r.seconds for r in results], [r.cpu_seconds for r in results]
    return Measure(statistics.median(seconds), statistics.median(cpu_seconds), max(r.mebibytes for r in results))


def measure(command: list[str], runs: int, piped: Path | None = None) -> Measure:
    return summed_up([run_once(command, piped) for _ in range(runs)])


class Table:
    def __init__(self) -> None:
        self.missed = 0
        print("| Work | Seconds | Peak MiB | Compared | Target | Met |\n|---|---|---|---|---|---|")

    def row(self, work: str, result: Measure, compared: str = "", target: str = "", met: bool | None = None) -> None:
        self.missed += met is False
        verdict = {None: "", True: "yes", False: "NO"}[met]
        cells = [work, f"{result.seconds:.3f}", f"{result.mebibytes:.0f}", compared, target, verdict]
        print(f"| {' | '.join(cells)} |", flush=True)
