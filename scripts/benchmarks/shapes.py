"""Masks and keypoints of COCO's size, beside three peers."""

from timing import DETECTEVAL, assert_summaries_agree, race, script, workload

PEERS = ("faster-coco-eval", "hotcoco", "ultrafast")


def main() -> None:
    print(f"| Workload | detecteval | {' | '.join(PEERS)} |\n" + "|---" * (2 + len(PEERS)) + "|")
    for kind in ("segm", "keypoints"):
        folder = workload(kind, "make_shapes.py", kind)
        files = folder / "truth.json", folder / "ckpt0.json"
        commands = {peer: script("run_peer.py", peer, *files, kind) for peer in PEERS}
        costs = race({"ours": [DETECTEVAL, "evaluate", *files, "--iou-type", kind, "--json", "-"]} | commands, runs=1)
        assert_summaries_agree(costs["ours"], costs[PEERS[0]])
        print(f"| `{kind}` | {costs['ours']} | {' | '.join(costs[peer].beside(costs['ours']) for peer in PEERS)} |")


if __name__ == "__main__":
    main()
