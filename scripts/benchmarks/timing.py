"""Timing whole processes in turn, and the workloads they read, and the tables of their costs."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(tempfile.gettempdir()) / "detecteval-benchmark"
DETECTEVAL = str(Path(sys.executable).with_name("detecteval"))
RUNS = 15
RSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # macOS counts bytes, Linux kilobytes
# The script that makes each, and its arguments.
BOX_WORKLOADS = {
    "small": ("make_workload.py", "small"),
    "coco": ("make_workload.py", "coco", "--checkpoints", 2),
    "rounded": ("make_workload.py", "coco", "--checkpoints", 2, "--decimals", 3),
    "real": ("make_real.py", "real"),
    "dense": ("make_workload.py", "dense"),
    "tail": ("make_workload.py", "tail"),
    "coco10": ("make_workload.py", "coco10"),
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"

    def beside(self, ours: "Cost") -> str:
        """With our time and memory as ratios to these."""
        time_ratio = ours.seconds / self.seconds
        memory_ratio = ours.megabytes / self.megabytes
        return f"{self} (**{time_ratio:.2f}**, **{memory_ratio:.2f}**)"


def print_row(*cells: object) -> None:
    """One row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def script(name: str, *arguments: object) -> list[str]:
    return [sys.executable, str(HERE / name), *map(str, arguments)]


def workload(name: str, maker: str, subject: object, *options: object) -> Path:
    """The folder that the script `maker` fills. It is made in another process, whose memory must not count."""
    folder = CACHE / f"{name}-0"
    if not (folder / "complete").exists():
        subprocess.run(script(maker, subject, folder, *options), check=True)
        (folder / "complete").touch()
    return folder


def box_workload(name: str) -> Path:
    return workload(name, *BOX_WORKLOADS[name])


def inputs_in(folder: Path) -> list[Path]:
    """A workload's truth and its first predictions."""
    return [folder / "truth.json", folder / "ckpt0.json"]


def measure(command: list) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / RSS_PER_MEGABYTE, output)


def race(commands: dict[str, list], runs: int = RUNS) -> dict[str, Cost]:
    """Each command's median cost. They take turns, so that a noisy spell hits all alike."""
    costs = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            costs[name].append(measure(command))
    return {name: median_cost(costs[name]) for name in commands}


def median_cost(costs: list[Cost]) -> Cost:
    return Cost(
        seconds=statistics.median(cost.seconds for cost in costs),
        megabytes=statistics.median(cost.megabytes for cost in costs),
        output=costs[-1].output,
    )
