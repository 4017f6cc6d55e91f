"""One script on a workload of COCO's size, importing detecteval.compat or pycocotools."""

import json

from timing import race, script, workload


def main() -> None:
    folder = workload("coco", "make_workload.py", "coco", "--checkpoints", 2)
    files = folder / "truth.json", folder / "ckpt0.json"
    costs = race({name: script("run_peer.py", name, *files) for name in ("detecteval", "pycocotools")}, runs=1)
    ours, theirs = costs.values()
    assert json.loads(ours.output) == json.loads(theirs.output), "the stats differ"
    print("| Workload | detecteval.compat | pycocotools | Times as fast |\n" + "|---" * 4 + "|")
    print(f"| `coco` | {ours} | {theirs} | **{theirs.seconds / ours.seconds:.0f}** |")


if __name__ == "__main__":
    main()
