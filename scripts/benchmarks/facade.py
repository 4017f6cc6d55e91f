"""One script on a workload of COCO's size, importing detecteval.compat or pycocotools."""

import json

from timing import box_workload, inputs_in, print_header, print_row, race, script


def main() -> None:
    files = inputs_in(box_workload("coco"))
    commands = {name: script("run_peer.py", name, *files) for name in ("detecteval", "pycocotools")}
    ours, theirs = race(commands, runs=1).values()
    if json.loads(ours.output) != json.loads(theirs.output):
        raise SystemExit(f"The stats differ:\n{ours.output.decode()}{theirs.output.decode()}")
    print_header("Workload", "detecteval.compat", "pycocotools", "Times as fast")
    print_row("`coco`", ours, theirs, f"**{theirs.seconds / ours.seconds:.0f}**")


if __name__ == "__main__":
    main()
