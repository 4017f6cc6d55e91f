"""Titles that put the same words around each class's name, as in prob_cat and prob_dog."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from detecteval.formats.scores.labels import canonical

_SCORE_WORD = re.compile(r"prob|pred|score|logit|conf|softmax|(?<![a-z])p(?![a-z])")
_LABELS_TRIED = 3
_STANDS_FOR_A_SPACE = re.compile(r"[\s.\-]")


class Family(NamedTuple):
    affixes: str
    classes: dict[int, str]  # by column; it may have more than the labels

    @property
    def is_called_scores(self) -> bool:
        return bool(_SCORE_WORD.search(self.affixes))


def families(labels: Sequence[str], titles: Mapping[int, str]) -> list[Family]:
    """One for each prefix and suffix that make titles of the most labels, and of over half.

    A family that lacks some labels serves to name just those, which are likely slips.
    """
    label_of = {_plain(label): label for label in labels}
    plain_titles = set(map(_plain, titles.values()))
    candidates = {
        (prefix, suffix)
        for label in sorted(label_of, key=len)[-_LABELS_TRIED:]  # the longest are least often found by accident
        for title in plain_titles
        if label in title
        for prefix, _, suffix in (title.partition(label), title.rpartition(label))
    }
    fits = {
        (prefix, suffix): sum(prefix + label + suffix in plain_titles for label in label_of)
        for prefix, suffix in sorted(candidates)
    }
    needed = max([2, len(label_of) // 2 + 1, *fits.values()])
    return [
        Family(f"{prefix} {suffix}", _members(titles, prefix, suffix, label_of))
        for (prefix, suffix), fit in fits.items()
        if fit == needed
    ]


def _members(titles: Mapping[int, str], prefix: str, suffix: str, label_of: Mapping[str, str]) -> dict[int, str]:
    members = {}
    for column, title in titles.items():
        plain = _plain(title)
        middle = slice(len(prefix), len(plain) - len(suffix))
        if plain[middle] and plain.startswith(prefix) and plain.endswith(suffix):
            members[column] = label_of.get(plain[middle]) or canonical(title[middle])
    return members


def _plain(text: str) -> str:
    """Mark for mark, so that -1 and 1 stay apart."""
    return _STANDS_FOR_A_SPACE.sub("_", text.lower())
