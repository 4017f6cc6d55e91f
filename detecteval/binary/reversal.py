"""Whether an AUC under 0.5 shows a score that runs backwards, or only chance."""

import math

from detecteval.binary.sweep import Sweep
from detecteval.binary.uncertainty import Nesting

_CHANCE_AUC = 0.5
_FEWEST_OF_A_LABEL = 5  # fewer are often just mislabelled
_FAR_BELOW = 0.25  # an AUC that would be useful the other way round needs less proof
_LEVEL_FAR_BELOW = 0.05
_LEVEL = 0.001


def p_of_reversal(sweep: Sweep, nesting: Nesting | None) -> float:
    """Mann and Whitney's one-sided p, by the normal curve. It is 1 where the AUC can show nothing."""
    of_rarer_label = nesting.clusters if nesting else min(sweep.positives, sweep.negatives)
    a_positive_is_scored = bool(sweep.tp[-1:].any())  # else the class is simply never found
    if sweep.auc is None or of_rarer_label < _FEWEST_OF_A_LABEL or not a_positive_is_scored:
        return 1.0
    variance = (sweep.positives + sweep.negatives + 1) / (12 * sweep.positives * sweep.negatives)
    if nesting:
        variance = max(variance, nesting.auc_variance)
    return math.erfc((_CHANCE_AUC - sweep.auc) / math.sqrt(2 * variance)) / 2


def is_reversed(auc: float | None, p: float, tests: int) -> bool:
    """`tests` is the number of classes or models, any of which could have been unlucky."""
    is_far_below = auc is not None and auc < _FAR_BELOW
    return p * tests < (_LEVEL_FAR_BELOW if is_far_below else _LEVEL)
