"""Boxes, beside the two fastest other evaluators; and comparing, the report and the NumPy kernels."""

import tempfile

from timing import DETECTEVAL, RUNS, assert_summaries_agree, race, script, workload

PEERS = ("hotcoco", "ultrafast")
WORKLOADS = {
    "small": ("small",),
    "coco": ("coco", "--checkpoints", 2),
    "rounded": ("coco", "--checkpoints", 2, "--decimals", 3),
    "dense": ("dense",),
    "tail": ("tail",),
    "coco10": ("coco10",),
}


def files_of(name: str) -> list:
    folder = workload(name, "make_workload.py", *WORKLOADS[name])
    return [folder / "truth.json", folder / "ckpt0.json"]


def row(title: str, command: list, files: list, runs: int, peers: tuple = PEERS, check: bool = False) -> None:
    costs = race(
        {"ours": [*command, "--json", "-"]} | {peer: script("run_peer.py", peer, *files) for peer in peers}, runs
    )
    ours = costs.pop("ours")
    if check:
        assert_summaries_agree(ours, costs[peers[0]])
    time, memory = (ours[field] / min(cost[field] for cost in costs.values()) for field in (0, 1))
    print(
        f"| {title} | {ours} | {'; '.join(f'{peer} {cost}' for peer, cost in costs.items())} | "
        f"**{time:.2f}** | **{memory:.2f}** |",
        flush=True,
    )


def main() -> None:
    print("| Job | detecteval | Peers, one plain evaluation | Time | Memory |\n" + "|---" * 5 + "|")
    for name in WORKLOADS:
        row(
            f"`{name}`",
            [DETECTEVAL, "evaluate", *files_of(name)],
            files_of(name),
            7 if name == "coco10" else RUNS,
            check=True,
        )
    truth, first = files = files_of("coco")
    pair = [first, first.with_name("ckpt1.json")]
    row("`coco`: compare 2, 1,000 resamples", [DETECTEVAL, "compare", truth, *pair], files, RUNS)
    row("`coco`: compare 12", [DETECTEVAL, "compare", truth, *pair * 6], files, 1)
    with tempfile.TemporaryDirectory() as folder:
        row("`coco`: `--report`", [DETECTEVAL, "evaluate", *files, "--report", folder], files, 1)
    twins = ["env", "DETECTEVAL_KERNELS=numpy", DETECTEVAL, "evaluate", *files]
    row("`coco`: NumPy kernels", twins, files, 1, ("faster-coco-eval",), check=True)


if __name__ == "__main__":
    main()
