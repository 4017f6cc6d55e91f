"""Checking that the evaluators which are timed compute the same numbers."""

import json

TOLERANCE = 1e-12
UNDEFINED = -1  # how the COCO API writes what detecteval calls null


def require_agreement(our_output: bytes, peer_outputs: dict[str, bytes]) -> None:
    """Ends the run, naming every peer and statistic that differs from detecteval's JSON."""
    summary = json.loads(our_output)["summary"]
    complaints = []
    for peer, output in peer_outputs.items():
        stats = json.loads(output.splitlines()[-1])  # native code may print above it
        complaints += [f"{peer}: {difference}" for difference in differences(summary, stats)]
    if complaints:
        raise SystemExit("The summaries differ.\n" + "\n".join(complaints))


def differences(summary: dict[str, float | None], stats: list[float]) -> list[str]:
    """Both are in the COCO API's order. A peer may add statistics of its own at the end."""
    if len(stats) < len(summary):
        return [f"{len(stats)} statistics, but detecteval has {len(summary)}"]
    lines = []
    for (name, ours), theirs in zip(summary.items(), stats, strict=False):
        if not is_close(UNDEFINED if ours is None else ours, theirs):
            lines.append(f"{name} is {theirs}, but detecteval has {ours}")
    return lines


def is_close(first: float, second: float, tolerance: float = TOLERANCE) -> bool:
    """NaN is close to nothing."""
    return abs(first - second) < tolerance


def require_close(name: str, ours: float, theirs: float, tolerance: float = TOLERANCE) -> None:
    if not is_close(ours, theirs, tolerance):
        raise SystemExit(f"{name} differs: {ours} and {theirs}")
