"""Boxes, beside the three fastest other evaluators; and intervals, comparing, the report and the NumPy kernels."""

import tempfile

from agreement import require_agreement
from timing import BOX_WORKLOADS, DETECTEVAL, RUNS, box_workload, inputs_in, print_header, print_row, race, script

PEERS = ("hotcoco", "ultrafast", "vernier")
RUNS_OF_LONG_JOBS = 5


def race_peers(title: str, command: list, files: list, runs: int, peers: tuple = PEERS) -> None:
    """Prints one row: our `command` beside the peers' plain evaluation of `files`."""
    peer_commands = {peer: script("run_peer.py", peer, *files) for peer in peers}
    costs = race({"ours": [*command, "--json", "-"]} | peer_commands, runs)
    ours = costs.pop("ours")
    if "evaluate" in command:  # a comparison has no single summary
        require_agreement(ours.output, {peer: cost.output for peer, cost in costs.items()})
    time_ratio = ours.seconds / min(cost.seconds for cost in costs.values())
    memory_ratio = ours.megabytes / min(cost.megabytes for cost in costs.values())
    theirs = "; ".join(f"{peer} {cost}" for peer, cost in costs.items())
    print_row(title, ours, theirs, f"**{time_ratio:.2f}**", f"**{memory_ratio:.2f}**")


def main() -> None:
    print_header("Job", "detecteval", "Peers, one plain evaluation", "Time", "Memory")
    for name in BOX_WORKLOADS:
        files = inputs_in(box_workload(name))
        runs = RUNS_OF_LONG_JOBS if name == "coco10" else RUNS
        race_peers(f"`{name}`", [DETECTEVAL, "evaluate", *files], files, runs)

    files = inputs_in(box_workload("coco"))
    evaluate = [DETECTEVAL, "evaluate", *files]
    race_peers("`coco`: `--bootstrap 1000`", [*evaluate, "--bootstrap", "1000"], files, RUNS)

    truth, first = files
    pair = [first, first.with_name("ckpt1.json")]
    compare = [DETECTEVAL, "compare", truth]
    race_peers("`coco`: compare 2, 1,000 resamples", compare + pair, files, RUNS)
    race_peers("`coco`: compare 12", compare + pair * 6, files, runs=1)

    with tempfile.TemporaryDirectory() as folder:
        race_peers(
            "`coco`: `--report --figures none`", [*evaluate, "--report", folder, "--figures", "none"], files, RUNS
        )
        race_peers("`coco`: `--report`", [*evaluate, "--report", folder], files, RUNS_OF_LONG_JOBS)
    with_twins = ["env", "DETECTEVAL_KERNELS=numpy", *evaluate]
    race_peers("`coco`: NumPy kernels", with_twins, files, runs=1, peers=("faster-coco-eval",))


if __name__ == "__main__":
    main()
