"""AUC with its DeLong interval on 10 million constructed scores, beside scikit-learn's AUC alone."""

import statistics
import time

import numpy as np
from agreement import require_close
from sklearn.metrics import roc_auc_score
from timing import print_header, print_row

import detecteval

ROWS = 10_000_000
PREVALENCE = 0.3
RUNS = 3


def main() -> None:
    rng = np.random.default_rng(0)
    labels = (rng.random(ROWS) < PREVALENCE).astype(int)
    scores = rng.normal(size=labels.size) + labels
    jobs = {
        "detecteval": lambda: detecteval.classify(labels, scores).summary["auc"],
        "scikit-learn": lambda: roc_auc_score(labels, scores),
    }
    seconds = {name: [] for name in jobs}
    values = {}
    for _ in range(RUNS):
        for name, job in jobs.items():
            start = time.perf_counter()
            values[name] = job()
            seconds[name].append(time.perf_counter() - start)
    require_close("The AUC", values["detecteval"], values["scikit-learn"])
    ours, theirs = map(statistics.median, seconds.values())
    print_header("detecteval, with the interval", "scikit-learn, without", "Time")
    print_row(f"{ours:.2f} s", f"{theirs:.2f} s", f"**{ours / theirs:.2f}**")


if __name__ == "__main__":
    main()
