"""Timing whole processes in turn, and the workloads they read."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(tempfile.gettempdir()) / "detecteval-workloads"
DETECTEVAL = str(Path(sys.executable).with_name("detecteval"))
RUNS = 15


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"

    def beside(self, ours: "Cost") -> str:
        """With our time and memory as ratios to these."""
        return f"{self} (**{ours.seconds / self.seconds:.2f}**, **{ours.megabytes / self.megabytes:.2f}**)"


def assert_summaries_agree(ours: Cost, peer: Cost) -> None:
    pairs = zip(json.loads(ours.output)["summary"].values(), json.loads(peer.output.splitlines()[-1]), strict=False)
    assert all(abs((-1 if found is None else found) - wanted) < 1e-12 for found, wanted in pairs), (
        "the summaries differ"
    )


def script(name: str, *arguments: object) -> list[str]:
    return [sys.executable, str(HERE / name), *map(str, arguments)]


def workload(name: str, maker: str, *arguments: object) -> Path:
    """The folder that the script `maker` fills. It is made in another process, whose memory must not count."""
    folder = CACHE / f"{name}-0"
    if not (folder / "complete").exists():
        subprocess.run(script(maker, *arguments[:1], folder, *arguments[1:]), check=True)
        (folder / "complete").touch()
    return folder


def measure(command: list) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output)


def race(commands: dict[str, list], runs: int = RUNS) -> dict[str, Cost]:
    """Each command's median cost. They take turns, so that a noisy spell hits all alike."""
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: Cost(
            *(statistics.median(one[name][field] for one in rounds) for field in (0, 1)), rounds[-1][name].output
        )
        for name in commands
    }
