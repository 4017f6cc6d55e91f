"""Fitting a map of classes to what the boxes land on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Indices, first_of_each
from detecteval.formats.checks.fitting.evidence import ClassMap, landings, sign_z
from detecteval.formats.checks.fitting.sample import Sample

_OWN_CLASS_BONUS = 0.1  # of IoU: among objects that lie on one another, a box means that of its own class
_LEAST_Z = 3
_FEWEST_WINS = 4
_WINS_PER_LOSS = 3
_STEADY = 0.6  # the share of a class's boxes that must land on the class that it is taken for
_AS_GOOD = 0.8  # a rule that explains this much of the free map's gain is preferred, since it covers unseen classes


class Meetings(NamedTuple):
    """For each probe that lands on an object: its row, its own class, and the object's."""

    probe: Indices
    code: Indices
    true: Indices

    def agree(self, label_of_code: Indices) -> int:
        return int((label_of_code[self.code] == self.true).sum())


def meetings_of(sample: Sample) -> Meetings:
    probe, partner, iou = landings(sample)
    true = sample.objects.label[partner]
    if sample.merged_label is not None:  # it is no mistake to land on a class that becomes the same
        own = sample.labels[probe]
        true = np.where((own >= 0) & (sample.merged_label[own] == sample.merged_label[true]), own, true)
    closeness = iou + _OWN_CLASS_BONUS * (sample.labels[probe] == true)
    order = np.lexsort((-closeness, probe))
    closest = order[first_of_each(probe[order])]
    return Meetings(probe[closest], sample.probes.code[probe[closest]], true[closest])


def best_class_map(sample: Sample, meetings: Meetings) -> ClassMap | None:
    literal = sample.label_of_code
    if meetings.agree(literal) == meetings.code.size:
        return None
    free = _free_map(sample, meetings)
    if free is literal and 2 * meetings.agree(literal) > meetings.code.size:
        return None
    from detecteval.formats.checks.fitting.class_rules import renaming, rules

    free_gain = meetings.agree(free) - meetings.agree(literal)
    rule = max(rules(sample), key=lambda rule: meetings.agree(rule.label_of_code), default=None)
    if rule is not None and _rule_holds(sample, meetings, rule.label_of_code, free_gain):
        return rule
    if not _concerns_chosen_classes(sample, free):
        return None
    return renaming(sample, free, _free_claim(sample, meetings, free), warning_codes.CLASSES_MISMATCHED)


def _rule_holds(sample: Sample, meetings: Meetings, rule: Indices, free_gain: int) -> bool:
    """A rule has no fitted numbers, so very few boxes can bear it out."""
    literal = sample.label_of_code
    agreeing = meetings.agree(rule)
    gain = agreeing - meetings.agree(literal)
    if gain < _AS_GOOD * free_gain or agreeing <= meetings.code.size / 2:
        return False
    has_unknown = (literal[meetings.code] < 0).any()
    is_decisive = gain > agreeing / 2 and (agreeing > 1 or has_unknown)
    return bool(is_decisive) or _is_steady(meetings, rule, literal, np.flatnonzero(rule != literal).tolist())


def _free_map(sample: Sample, meetings: Meetings) -> Indices:
    """The literal map, with those exchanges that the boxes clearly ask for; the very same array if there are none."""
    literal = sample.label_of_code
    assigned = _assigned(meetings, literal)
    proposed = literal.copy()
    proposed[list(assigned)] = list(assigned.values())
    moved = np.flatnonzero(proposed != literal).tolist()
    # Where little agrees, the whole list is in another order, and each class need not prove that alone.
    is_all_wrong = meetings.agree(proposed) >= max(3 * meetings.agree(literal), 2 * len(assigned), _FEWEST_WINS)
    if is_all_wrong and meetings.agree(proposed) >= _STEADY * meetings.code.size:
        chains = list(_chains(moved, proposed, literal))
    else:
        chains = [
            chain for chain in _chains(moved, proposed, literal) if _is_steady(meetings, proposed, literal, chain)
        ]
    if not chains:
        return literal
    free = literal.copy()
    for chain in chains:
        free[chain] = proposed[chain]
        # A class that was pushed out, and met nothing itself, takes the place that fell empty.
        pushed_out = (literal == proposed[chain[-1]]) & (free == literal) & (sample.count_of_code > 0)
        if literal[chain[0]] >= 0:
            free[pushed_out] = literal[chain[0]]
    return free


def _assigned(meetings: Meetings, literal: Indices) -> dict[int, int]:
    """A true class for each predicted one, none twice, the commonest meetings first."""
    span = int(meetings.true.max()) + 1
    pairs, counts = np.unique(meetings.code.astype(np.int64) * span + meetings.true, return_counts=True)
    codes, trues = np.divmod(pairs, span)
    order = np.lexsort((literal[codes] != trues, -counts))
    as_read = literal.tolist()
    assigned: dict[int, int] = {}
    taken = set()
    for code, true in zip(codes[order].tolist(), trues[order].tolist(), strict=True):
        if code in assigned:
            continue
        if true not in taken or as_read[code] == true:
            assigned[code] = true
            taken.add(true)
    return assigned


def _chains(moved: list[int], proposed: Indices, literal: Indices) -> Iterator[list[int]]:
    """The moved classes in runs, where each takes the place of the next. A run may close into a circle."""
    code_at = {int(literal[code]): code for code in moved}
    successor = {code: code_at.get(int(proposed[code])) for code in moved}
    followers = set(successor.values())
    seen = set()
    for start in sorted(moved, key=lambda code: code in followers):
        chain = []
        code: int | None = start
        while code is not None and code not in seen:
            seen.add(code)
            chain.append(code)
            code = successor[code]
        if chain:
            yield chain


def _is_steady(meetings: Meetings, proposed: Indices, literal: Indices, codes: list[int]) -> bool:
    among = np.isin(meetings.code, codes)
    theirs = Meetings._make(column[among] for column in meetings)
    wins = theirs.agree(proposed)
    losses = theirs.agree(literal)
    is_clear = sign_z(wins, losses) >= _LEAST_Z and wins >= _WINS_PER_LOSS * losses
    return is_clear and wins >= _STEADY * theirs.code.size


def _concerns_chosen_classes(sample: Sample, free: Indices) -> bool:
    moved = free != sample.label_of_code
    labels = np.concatenate([free[moved], sample.label_of_code[moved]])
    return bool(sample.is_chosen[labels[labels >= 0]].any())


def _free_claim(sample: Sample, meetings: Meetings, free: Indices) -> str:
    is_moved = (free != sample.label_of_code)[meetings.code]
    code = int(np.bincount(meetings.code[is_moved]).argmax())
    predicted = str(sample.predictions.classes[code])
    true = str(sample.truth.classes[free[code]])
    return f"seem to be in another order than the truth's, or named otherwise ({predicted!r} keeps landing on {true!r})"
