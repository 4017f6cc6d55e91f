"""The confusion matrix of a detector's classes, which is made smaller where the whole would be too large."""

from collections.abc import Sequence

import numpy as np

from detecteval.analysis.schema import ConfusionMatrix
from detecteval.data import limits
from detecteval.data.arrays import Array, Integers

BACKGROUND_LABEL = "(background)"
OTHERS_LABEL = "(other classes)"
_PAIRS_ALWAYS_KEPT = 100  # the most frequent confusions, however seldom their classes are confused otherwise


def confusion_matrix(classes: Sequence[str], true: Array, called: Array) -> ConfusionMatrix:
    """From each case's true and called class, as positions in `classes`; the one past the end is the background.

    Of too many classes, the most confused keep their rows and columns, and the others share one.
    """
    labels = [*classes, BACKGROUND_LABEL]
    if len(classes) > limits.CLASSES_IN_WHOLE_MATRIX:
        kept = _most_confused(true, called, len(classes))
        labels = [*(classes[label] for label in kept), OTHERS_LABEL, BACKGROUND_LABEL]
        position = np.full(len(classes) + 1, kept.size)
        position[kept] = np.arange(kept.size)
        position[-1] = kept.size + 1
        true, called = position[true], position[called]
    counts = np.zeros((len(labels), len(labels)), np.int64)
    np.add.at(counts, (true, called), 1)
    return {"labels": labels, "counts": counts.tolist()}


def pools_classes(labels: Sequence[str]) -> bool:
    """Whether a matrix with these labels is a smaller one, whose last row but one stands for many classes."""
    return len(labels) == limits.CLASSES_IN_SMALLER_MATRIX + 2 and labels[-2] == OTHERS_LABEL


def _most_confused(true: Array, called: Array, classes: int) -> Integers:
    """By confusions with other classes, then with the background; in their own order."""
    wrong = np.column_stack([true, called])[true != called]
    between_classes = wrong[(wrong < classes).all(axis=1)]
    pairs, cases = np.unique(between_classes, axis=0, return_counts=True)
    frequent_pairs = pairs[np.argsort(-cases, kind="stable")[:_PAIRS_ALWAYS_KEPT]]

    def mentions(table: Array) -> Integers:
        return np.bincount(table.ravel(), minlength=classes)[:classes]

    most_first = np.lexsort((-mentions(wrong), -mentions(between_classes), mentions(frequent_pairs) == 0))
    return np.sort(most_first[: limits.CLASSES_IN_SMALLER_MATRIX])
