"""Titles that put the same words around each class's name, as in prob_cat and prob_dog."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from detecteval.formats.scores.labels import canonical

_SCORE_WORD = re.compile(r"prob|pred|score|logit|conf|softmax|(?<![a-z])p(?![a-z])")
_STANDS_FOR_A_SPACE = re.compile(r"[\s.\-]")


class Family(NamedTuple):
    affixes: str
    classes: dict[int, str]  # by column; it may have more than the labels

    @property
    def is_called_scores(self) -> bool:
        return bool(_SCORE_WORD.search(self.affixes))


def families(labels: Sequence[str], titles: Mapping[int, str]) -> list[Family]:
    """One for each prefix and suffix that make a title of every label."""
    label_of = {_plain(label): label for label in labels}
    if len(label_of) < 2:
        return []
    plain_titles = set(map(_plain, titles.values()))
    longest = max(label_of, key=len)
    candidates = [title.rpartition(longest) for title in sorted(plain_titles) if longest in title]
    candidates += [title.partition(longest) for title in sorted(plain_titles) if longest in title]
    return [
        Family(f"{prefix} {suffix}", _members(titles, prefix, suffix, label_of))
        for prefix, _, suffix in dict.fromkeys(candidates)
        if all(prefix + label + suffix in plain_titles for label in label_of)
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
