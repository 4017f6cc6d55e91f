"""How far each prediction can be believed, learnt from the hits. Only the order of the scores is used."""

import bisect
import itertools
import operator

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Array, Flags, Floats, Integers, codes_of
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.kernels.loops import FALSE, HIT

SUPPORTED = 0.5  # the support from which an object counts as found in earnest
_UNHEARD_SHARE = 0.05  # a prediction that scores under all but this share of the hits is no evidence
_FALSE_ALWAYS_HEARD = 2000  # beyond both of these, the list would be full long before
_FALSE_PER_HIT = 0.5
_ENOUGH_HITS = 20  # for a class to have a least score of its own, and for a bin
_MOST_BINS = 20
_DOUBT_IF_FOUND = 0.3  # at most: a wrong label is seldom hit at all, at whatever score
_LEAST_PER_BIN = 0.5  # added to each count, so that an empty bin proves nothing


class Witnesses:
    """The predictions that score high enough to be heard. Arrays are per witness unless they say otherwise."""

    def __init__(self, matched: Matched) -> None:
        matches = matched.matches
        self.rows = _rows_to_hear(matches)
        self.label = codes_of(np.searchsorted(self.rows, matches.ranking.starts))
        verdict = matches.verdict[self.rows]
        self.is_hit: Flags = verdict == HIT
        self.is_false: Flags = verdict == FALSE
        score = matches.ranking.score[self.rows]
        hit_scores = np.sort(score[self.is_hit])
        # The share of the hits that score no higher.
        self.standing = (np.searchsorted(hit_scores, score, "right") + 0.5) / (hit_scores.size + 1)
        self._bins = int(np.clip(hit_scores.size // _ENOUGH_HITS, 1, _MOST_BINS))
        self._hits_per_bin = self._per_bin(self.is_hit)

        self.of_row = np.full(len(matches.ranking), -1, np.int32)  # per row of the ranking
        self.of_row[self.rows] = np.arange(self.rows.size)
        self.taken = np.full(self.rows.size, -1)  # the object that it hit
        paired = self.of_row[matches.paired]
        self.taken[paired[paired >= 0]] = matches.partner[paired >= 0]

        # Per object: whether it may be listed, how often a witness like its finder is right, and what doubt remains.
        self.open_to_doubt = matches.counted()
        if matched.scene is not None:
            self.open_to_doubt &= ~matched.scene[0].crowd  # some protocols count them
        if matches.protocol.hierarchical:
            self.open_to_doubt &= ~_copies_for_ancestors(matches)
        self.support = np.zeros(matches.object_label.size)
        odds_of_hit = self.hits_per_case(self.is_false, at=self.is_hit)
        self.support[self.taken[self.is_hit]] = share_of(odds_of_hit)
        self.doubt = (1 - self.support) * np.where(matches.found(), _DOUBT_IF_FOUND, 1)

    def hits_per_case(self, cases: Array, *, at: Array, weights: Floats | None = None) -> Floats:
        """How many hits there are for each of `cases`, among witnesses that stand as high as each of `at`."""
        ratios = _rising_ratios(self._hits_per_bin, self._per_bin(cases, weights))
        middles = (np.arange(self._bins) + 0.5) / self._bins
        return np.interp(self.standing[at], middles, ratios)

    def _per_bin(self, which: Array, weights: Floats | None = None) -> Floats:
        bins = np.minimum((self.standing[which] * self._bins).astype(np.int64), self._bins - 1)
        return np.asarray(np.bincount(bins, weights, self._bins) + _LEAST_PER_BIN)


def share_of(odds: Floats) -> Floats:
    return odds / (1 + odds)


def _copies_for_ancestors(matches: Matches) -> Flags:
    """Each follows its original, and has its id."""
    image, ids = matches.object_image, matches.object_ids
    assert ids is not None
    is_copy = np.zeros(image.size, bool)
    is_copy[1:] = (image[1:] == image[:-1]) & (ids[1:] == ids[:-1])
    return is_copy


def _rows_to_hear(matches: Matches) -> Integers:
    ranking = matches.ranking
    least = _least_scores(matches)
    rows = _rows_reaching(ranking, least)
    false_rows = rows.compress(matches.verdict.take(rows) == FALSE)
    most = max(_FALSE_ALWAYS_HEARD, int(_FALSE_PER_HIT * (rows.size - false_rows.size)))
    if false_rows.size <= most:
        return rows
    last_heard = np.partition(ranking.score.take(false_rows), -most)[-most]
    return _rows_reaching(ranking, np.maximum(least, last_heard))


def _rows_reaching(ranking: Ranking, least: Floats) -> Integers:
    """A class's scores fall, so a search spares a pass over the many low ones."""
    rows = [np.empty(0, np.int64)]
    for (start, end), score in zip(itertools.pairwise(ranking.starts.tolist()), least.tolist(), strict=True):
        rows.append(np.arange(start, bisect.bisect_right(ranking.score, -score, start, end, key=operator.neg)))
    return np.concatenate(rows)


def _least_scores(matches: Matches) -> Floats:
    """Per class. One with few hits goes by those of all classes."""
    ranking = matches.ranking
    hits = np.flatnonzero(matches.verdict == HIT)
    least = np.full(len(matches.classes), -np.inf)
    if hits.size >= _ENOUGH_HITS:
        least[:] = np.sort(ranking.score[hits])[int(_UNHEARD_SHARE * hits.size)]
    hit_starts = np.searchsorted(hits, ranking.starts)
    counts = np.diff(hit_starts)
    last_heard = hit_starts[1:] - 1 - (_UNHEARD_SHARE * counts).astype(np.int64)
    has_enough = counts >= _ENOUGH_HITS
    least[has_enough] = ranking.score[hits[last_heard[has_enough]]]
    return least


def _rising_ratios(above: Floats, below: Floats) -> Floats:
    """`above / below`, with neighbours pooled until it never falls."""
    pools: list[tuple[float, float, int]] = []
    for top, bottom in zip(above.tolist(), below.tolist(), strict=True):
        pool = (top, bottom, 1)
        while pools and pools[-1][0] * pool[1] > pool[0] * pools[-1][1]:
            earlier = pools.pop()
            pool = (earlier[0] + pool[0], earlier[1] + pool[1], earlier[2] + pool[2])
        pools.append(pool)
    tops, bottoms, lengths = zip(*pools, strict=True)
    return np.repeat(np.divide(tops, bottoms), lengths)
