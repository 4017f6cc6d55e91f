"""Warnings about the scores of a set of predictions."""

from collections.abc import Iterator

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.data.problems import CodedWarning, counted
from detecteval.data.spelling import spell

_HIGHEST_PROBABILITY = 1.001  # rounding may take one a little over 1


def score_warnings(origin: str, score: Floats, *, unscored: bool = False) -> Iterator[CodedWarning]:
    if not score.size:
        yield warning_codes.NO_PREDICTIONS.saying(
            f"There are no rows in {origin}, so every AP is 0. Check that the detector ran."
        )
    if unscored or not score.size:
        return
    lowest = float(score.min())
    highest = float(score.max())
    if lowest == highest and score.size > 1:
        yield warning_codes.SCORES_ALL_EQUAL.saying(
            f"All {score.size:,} scores of {origin} are equal ({lowest:g}), so AP depends on the order of the rows. "
            f"Save the detector's own confidences or, if it has none, give {spell('unscored', True)}."
        )
    elif lowest < 0 or highest > _HIGHEST_PROBABILITY:
        yield warning_codes.SCORES_OUT_OF_RANGE.saying(
            f"The {counted(score.size, 'score')} of {origin} run from {lowest:g} to {highest:g}, not within 0 to 1. "
            f"If a text file's other column was taken for it, give the order with {spell('pred_columns')}; otherwise "
            f"give a fitting {spell('threshold')}."
        )
    elif _look_cut(lowest, score.size):
        yield warning_codes.SCORES_CUT.saying(
            f"None of the {score.size:,} scores of {origin} is under {lowest:.3g}, so they look cut at a confidence "
            "threshold, which lowers AP and ends every curve early. Save predictions down to about 0.001."
        )


def _look_cut(lowest: float, count: int) -> bool:
    """Whether so high a lowest score is too unlikely for uncut ones. A handful needs more to show it."""
    if count >= 10:
        return lowest >= 0.15 and (1 - lowest) ** count < 0.02
    return (count >= 4 and lowest >= 0.7) or (count >= 5 and lowest >= 0.5)
