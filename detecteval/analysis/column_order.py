"""Whether a classifier's score columns belong to other classes than those that they are named for.

The best assignment of columns to classes is fitted to the confusion matrix, and then tested against chance.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from detecteval.analysis.units import RowUnits
from detecteval.data import warning_codes
from detecteval.data.arrays import Indices, Integers
from detecteval.data.problems import CodedWarning, counted, quoted
from detecteval.data.spelling import names_flags

_FEWEST_ROWS_GAINED = 6  # fewer could not pass the test
_CLEARLY_MORE = 2  # times as many
_LEVEL = 0.02  # a bound, over all the assignments that could have been fitted
_PAIRS_SHOWN = 3


def exchanged_column_warnings(units: RowUnits, label: Indices, counts: Integers) -> list[CodedWarning]:
    """`counts` is [true class, column with the top score]."""
    column_of = _proven_assignment(counts, independent_share=units.clusters / label.size)
    classes = np.arange(len(counts))
    moved = np.flatnonzero(column_of != classes)
    if not moved.size:
        return []
    right = counts[classes, column_of].sum()
    if np.count_nonzero(units.top_columns(sign=-1) == label) > right:  # the scores run backwards instead
        return []

    names = units.names
    pairs = [f"{quoted(names[column_of[index]])} fits the class {quoted(names[index])}" for index in moved]
    remedy = "Mend the header" if names_flags() else "Mend the columns' names or, for an array, `classes`"
    message = (
        f"{counted(moved.size, 'score column')} seem to belong to other classes{_pattern(names, column_of)}: the "
        f"column {', '.join(pairs[:_PAIRS_SHOWN])}{' and so on' if len(pairs) > _PAIRS_SHOWN else ''}. In that order "
        f"the accuracy would be {right / label.size:.3f}, not {counts.trace() / label.size:.3f}. "
        f"Nothing was reordered. {remedy}."
    )
    return [warning_codes.SCORE_COLUMNS_EXCHANGED.saying(message)]


def _proven_assignment(counts: Integers, independent_share: float) -> Integers:
    """Each class's column: its own, unless another is clearly better."""
    classes = np.arange(len(counts))
    if counts.max(axis=1).sum() - counts.trace() < _FEWEST_ROWS_GAINED:
        return classes
    from scipy.optimize import linear_sum_assignment

    tie_break = np.eye(classes.size) / (classes.size + 1)  # in favour of a class's own column
    _, fitted = linear_sum_assignment(counts + tie_break, maximize=True)
    proven = classes.copy()
    # Many small exchanges may prove together what none proves alone.
    for members in [np.flatnonzero(fitted != classes), *_cycles(fitted)]:
        if _beats_chance(counts, members, fitted[members], independent_share):
            proven[members] = fitted[members]
    return proven


def _cycles(column_of: Integers) -> Iterator[Integers]:
    """The smallest sets of classes that exchange columns among themselves."""
    left = set(np.flatnonzero(column_of != np.arange(column_of.size)).tolist())
    while left:
        cycle = [min(left)]
        while column_of[cycle[-1]] != cycle[0]:
            cycle.append(int(column_of[cycle[-1]]))
        left -= set(cycle)
        yield np.array(cycle)


def _beats_chance(counts: Integers, members: Integers, columns: Integers, independent_share: float) -> bool:
    """Whether the classes in `members` fit `columns` better than chance, and their own no better.

    Chance is a model that cannot tell these classes apart, so one that merely confuses them does not pass.
    """
    among = counts[np.ix_(members, columns)]
    rows = int(among.sum())
    fitted = int(among.trace())
    literal = int(counts[members, members].sum())
    if fitted <= _CLEARLY_MORE * literal:
        return False
    of_class = among.sum(axis=1)
    fitted_by_chance = of_class @ among.sum(axis=0) / rows
    literal_by_chance = of_class @ counts[np.ix_(members, members)].sum(axis=0) / rows
    if fitted <= fitted_by_chance or literal > _CLEARLY_MORE * (literal_by_chance + 1):
        return False
    # Chernoff's bound on the chance of so many, times the number of ways to choose and order the members.
    surprise = _surprise(fitted, fitted_by_chance) + _surprise(rows - fitted, rows - fitted_by_chance)
    ways = math.perm(len(counts), members.size) // members.size
    return bool(surprise * independent_share > math.log(ways) - math.log(_LEVEL))


def _surprise(seen: int, expected: float) -> float:
    return seen * math.log(seen / expected) if seen else 0.0


def _pattern(names: Sequence[str], column_of: Integers) -> str:
    """The likely cause, where the whole assignment shows one."""
    in_column_order = [names[index] for index in np.argsort(column_of)]
    if in_column_order == sorted(names):
        return ", as if the classes had been sorted as text"
    shifts = (column_of - np.arange(len(names))) % len(names)
    return ", as if shifted" if len(names) > 2 and np.ptp(shifts) == 0 else ""
