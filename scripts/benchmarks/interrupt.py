"""How long Ctrl-C takes to stop a long run, sent at several moments."""

import signal
import subprocess
import time

from boxes import files_of
from timing import DETECTEVAL

MOMENTS = (0.4, 0.8, 1.2, 1.6, 2.0, 2.5, 3.0, 4.0, 6.0)


def delay(command: list, moment: float) -> float:
    def with_default_handler() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # background jobs inherit "ignore"

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=with_default_handler) as process:
        time.sleep(moment)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130, "the run ended by itself"
        return time.perf_counter() - start


def main() -> None:
    command = [DETECTEVAL, "evaluate", *files_of("coco10"), "--bootstrap", "1000", "--json", "-"]
    print(
        f"Ctrl-C stopped `coco10` with 1,000 resamples within {max(delay(command, moment) for moment in MOMENTS):.2f} "
        f"s, at worst of {len(MOMENTS)} moments."
    )


if __name__ == "__main__":
    main()
