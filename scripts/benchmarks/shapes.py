"""Masks and keypoints of COCO's size, beside the two fastest other evaluators."""

from agreement import require_agreement
from timing import DETECTEVAL, inputs_in, print_header, print_row, race, script, workload

PEERS = ("hotcoco", "ultrafast")
RUNS = 5


def main() -> None:
    print_header("Workload", "detecteval", *PEERS)
    for kind in ("segm", "keypoints"):
        files = inputs_in(workload(kind, "make_shapes.py", kind))
        our_command = [DETECTEVAL, "evaluate", *files, "--iou-type", kind, "--json", "-"]
        peer_commands = {peer: script("run_peer.py", peer, *files, kind) for peer in PEERS}
        costs = race({"ours": our_command} | peer_commands, RUNS)
        ours = costs.pop("ours")
        require_agreement(ours.output, {peer: cost.output for peer, cost in costs.items()})
        print_row(f"`{kind}`", ours, *(cost.beside(ours) for cost in costs.values()))


if __name__ == "__main__":
    main()
