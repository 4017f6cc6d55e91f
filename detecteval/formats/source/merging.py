"""Which classes become one, as the option `merge_classes` says."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.tables.pairs import PairTable
from detecteval.options.inputs import MergingInput

ALL = "all"
SUPERCATEGORY = "supercategory"
ONE_CLASS = "object"

_NAMES = ("class", "class_name", "name", "category", "category_name", "label")
_TABLE = PairTable(
    members=(*_NAMES, "original", "from", "old", "source", "class_id", "category_id", "id"),
    sets=("merged", "merged_class", "merged_name", "to", "new", "new_class", "target", "supercategory", "parent"),
)
_NO_PARENT = ("", "none")  # Roboflow writes the second


class Merging(NamedTuple):
    origin: str
    how: str | None  # ALL or SUPERCATEGORY; None for a table
    merged: Mapping[str, str]  # by a class's name or id
    warnings: Sequence[CodedWarning] = ()

    @property
    def setting(self) -> str | dict[str, str]:
        return self.how or dict(sorted(self.merged.items()))

    def listed_as(self, classes: Sequence[Key]) -> list[str | None]:
        """The entry for each class: its name, else that in another case, else its id."""
        if self.how == SUPERCATEGORY:
            return [str(key.id) if str(key.id) in self.merged else None for key in classes]
        names = {str(key) for key in classes}
        spare = {entry.casefold(): entry for entry in self.merged if entry not in names}
        return [
            str(key) if str(key) in self.merged else spare.get(str(key).casefold(), spare.get(str(key.id)))
            for key in classes
        ]

    def names_of(self, classes: Sequence[Key], own_names: Sequence[str]) -> list[str]:
        """What each class becomes. One that is not listed keeps its own name."""
        if self.how == ALL:
            return [ONE_CLASS] * len(classes)
        entries = self.listed_as(classes)
        return [own if entry is None else self.merged[entry] for entry, own in zip(entries, own_names, strict=True)]


def read_merging(
    given: MergingInput, classes: Sequence[Key], parents: Mapping[Any, str], truth: str, encoding: str | None
) -> Merging:
    """`classes` and their `parents`, by id, are those of `truth`. Where they are not known yet, there are none."""
    if isinstance(given, str) and given.lower() == ALL:
        return Merging(spell("merge_classes"), ALL, {})
    if isinstance(given, str) and given.lower() == SUPERCATEGORY:
        return _by_parents(parents, truth)
    pairs = _TABLE.read(given, spell("merge_classes"), functools.partial(_is_class, classes=classes), encoding)
    merged = {own: name or own for own, name in pairs.set_of.items()}  # without a merged class, it stays as it is
    merging = Merging(pairs.origin, None, merged, pairs.warnings)
    if not merging.merged or (classes and not any(merging.listed_as(classes))):
        raise InputError(
            f"{merging.origin}: lists no class of {truth}, which has {examples([str(key) for key in classes])}. "
            "Give each class first, and its merged class second."
        )
    return merging._replace(merged=_into_unlisted(merging, classes))


def _into_unlisted(merging: Merging, classes: Sequence[Key]) -> dict[str, str]:
    """Others may join a class that is not listed. Its id or another letter case names it too."""
    unlisted = [key for key, entry in zip(classes, merging.listed_as(classes), strict=True) if entry is None]
    name_of = {str(key.id): str(key) for key in unlisted if key.id is not None}
    name_of |= {str(key).casefold(): str(key) for key in unlisted}
    names = {str(key) for key in classes}
    return {
        entry: merged if merged in names else name_of.get(merged.casefold(), merged)
        for entry, merged in merging.merged.items()
    }


def _by_parents(parents: Mapping[Any, str], truth: str) -> Merging:
    merged = {str(identifier): name for identifier, name in parents.items() if name.lower() not in _NO_PARENT}
    if not merged:
        raise InputError(
            f"{truth}: no class has a supercategory, as COCO's categories may. "
            f"Give {spell('merge_classes')} a table of class and merged class."
        )
    return Merging(spell("merge_classes"), SUPERCATEGORY, merged)


def _is_class(cell: str, classes: Sequence[Key]) -> bool:
    name = (to_name(cell) or "").casefold()
    return isinstance(to_id(name), int) or any(name == str(key).casefold() for key in classes)
