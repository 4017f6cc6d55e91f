"""How long Ctrl-C takes to stop a long run, sent at several moments."""

import signal
import subprocess
import time

from timing import DETECTEVAL, box_workload, inputs_in

MOMENTS = (0.4, 0.8, 1.2, 1.6, 2.0, 2.5, 3.0, 4.0, 6.0)
INTERRUPTED = 130  # the exit status


def delay(command: list, moment: float) -> float:
    def with_default_handler() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # background jobs inherit "ignore"

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=with_default_handler) as process:
        time.sleep(moment)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        assert process.wait() == INTERRUPTED, "the run ended by itself"
        return time.perf_counter() - start


def main() -> None:
    files = inputs_in(box_workload("coco10"))
    command = [DETECTEVAL, "evaluate", *files, "--bootstrap", "1000", "--json", "-"]
    worst = max(delay(command, moment) for moment in MOMENTS)
    print(f"Ctrl-C stopped `coco10` with 1,000 resamples within {worst:.2f} s, at worst of {len(MOMENTS)} moments.")


if __name__ == "__main__":
    main()
