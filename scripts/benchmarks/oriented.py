"""500,000 oriented predictions, beside the one peer that scores them."""

from agreement import require_agreement
from timing import DETECTEVAL, inputs_in, print_header, print_row, race, script, workload

PEER = "hotcoco"


def main() -> None:
    files = inputs_in(workload("obb", "make_oriented.py", "coco"))
    our_command = [DETECTEVAL, "evaluate", *files, "--iou-type", "obb", "--json", "-"]
    costs = race({"ours": our_command, PEER: script("run_peer.py", PEER, *files, "obb")})
    require_agreement(costs["ours"].output, {PEER: costs[PEER].output})
    print_header("Workload", "detecteval", PEER)
    print_row("`obb`", costs["ours"], costs[PEER].beside(costs["ours"]))


if __name__ == "__main__":
    main()
