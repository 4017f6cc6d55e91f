"""The BINARY record of docs/json.md."""

from typing import Any

from detecteval.binary.confusion import FRACTIONS, Confusion, statistic, why_undefined
from detecteval.binary.sweep import Sweep

Record = dict[str, Any]


def describe(counts: Confusion, sweep: Sweep | None = None, threshold: float | None = None) -> Record:
    record: Record = {"positives": counts.positives, "negatives": counts.negatives, "prevalence": None}
    record["auc"] = sweep.auc if sweep else None
    record["average_precision"] = sweep.average_precision if sweep else None
    record["threshold"] = threshold
    record |= counts._asdict()
    record |= {name: statistic(name, counts) for name in FRACTIONS}
    undefined = {name: why_undefined(name, counts) for name in FRACTIONS if record[name] is None}
    lacking = "no scores" if sweep is None else "no negatives" if counts.positives else "no positives"
    undefined |= {name: lacking for name in ("auc", "average_precision", "threshold") if record[name] is None}
    return record | {"undefined": undefined}
