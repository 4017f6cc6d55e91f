"""Whether a classifier's score columns belong to other classes than those that they are named for.

The best assignment of columns to classes is fitted to the confusion matrix, and then tested against chance.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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


class _Exchange(NamedTuple):
    """Classes that pass their columns round."""

    members: Integers
    fitted: int  # rows that are right with the exchange
    literal: int  # and without it
    surprise: float  # minus the log of Chernoff's bound on getting so many right by chance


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
    exchanges = [_exchange(counts, cycle, fitted[cycle]) for cycle in _cycles(fitted)]
    # Many small exchanges may prove together what none proves alone.
    for together in [exchanges, *([exchange] for exchange in exchanges)]:
        if _beats_chance(together, classes.size, independent_share):
            members = np.concatenate([exchange.members for exchange in together])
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


def _exchange(counts: Integers, members: Integers, columns: Integers) -> _Exchange:
    """Chance is a model that cannot tell these classes apart, so merely confusing them is no surprise."""
    among = counts[np.ix_(members, columns)]
    rows = int(among.sum())
    fitted = int(among.trace())
    by_chance = among.sum(axis=1) @ among.sum(axis=0) / max(rows, 1)
    surprise = 0.0
    if fitted > by_chance:
        surprise = _surprise(fitted, by_chance) + _surprise(rows - fitted, rows - by_chance)
    return _Exchange(members, fitted, int(counts[members, members].sum()), surprise)


def _beats_chance(exchanges: Sequence[_Exchange], classes: int, independent_share: float) -> bool:
    """The surprise must outweigh the number of ways in which such exchanges could have been picked."""
    if sum(each.fitted for each in exchanges) <= _CLEARLY_MORE * sum(each.literal for each in exchanges):
        return False
    sizes = [each.members.size for each in exchanges]
    orders = math.prod(map(math.factorial, Counter(sizes).values()))  # of the exchanges of one size
    ways = math.perm(classes, sum(sizes)) // (math.prod(sizes) * orders)
    return sum(each.surprise for each in exchanges) * independent_share > math.log(ways) - math.log(_LEVEL)


def _surprise(seen: int, expected: float) -> float:
    return seen * math.log(seen / expected) if seen else 0.0


def _pattern(names: Sequence[str], column_of: Integers) -> str:
    """The likely cause, where the whole assignment shows one."""
    in_column_order = [names[index] for index in np.argsort(column_of)]
    if in_column_order == sorted(names):
        return ", as if the classes had been sorted as text"
    shifts = (column_of - np.arange(len(names))) % len(names)
    return ", as if shifted" if len(names) > 2 and np.ptp(shifts) == 0 else ""
