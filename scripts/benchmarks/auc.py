"""AUC with its DeLong interval on 10 million constructed scores, beside scikit-learn's AUC alone."""

import statistics
import time

import numpy as np
from sklearn.metrics import roc_auc_score

import detecteval


def main() -> None:
    rng = np.random.default_rng(0)
    labels = (rng.random(10_000_000) < 0.3).astype(int)
    scores = rng.normal(size=labels.size) + labels
    jobs = {
        "detecteval": lambda: detecteval.classify(labels, scores).summary["auc"],
        "scikit-learn": lambda: roc_auc_score(labels, scores),
    }
    seconds, values = {name: [] for name in jobs}, {}
    for _ in range(3):
        for name, job in jobs.items():
            start = time.perf_counter()
            values[name] = job()
            seconds[name].append(time.perf_counter() - start)
    assert abs(values["detecteval"] - values["scikit-learn"]) < 1e-12
    ours, theirs = map(statistics.median, seconds.values())
    print("| detecteval, with the interval | scikit-learn, without | Time |\n|---|---|---|")
    print(f"| {ours:.2f} s | {theirs:.2f} s | **{ours / theirs:.2f}** |")


if __name__ == "__main__":
    main()
