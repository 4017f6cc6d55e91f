"""`merge_classes` for an `Evaluator`, whose classes are whole numbers until it computes."""

from collections.abc import Mapping
from typing import NamedTuple

from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.join.merged import merging_warnings
from detecteval.formats.source.merging import ALL, ONE_CLASS, read_merging
from detecteval.options.inputs import MergingInput


class MergedLabels(NamedTuple):
    """A merged class goes by the lowest label among its members."""

    label_of: dict[int, int] | None  # None: every label becomes 0
    names: dict[int, str]
    setting: str | dict[str, str]
    warnings: list[CodedWarning]

    @classmethod
    def of(cls, given: MergingInput, names: Mapping[int, str] | None) -> "MergedLabels":
        classes = [Key(label, name) for label, name in sorted((names or {}).items())]
        merging = read_merging(given, classes, {}, "the batches", None)
        if merging.how == ALL:
            return cls(None, {0: ONE_CLASS}, merging.setting, [])
        warnings = merging_warnings(merging, classes)
        if names is None:
            classes = _labels_in(merging.merged)
        labels = [int(str(key.id)) for key in classes]
        lowest: dict[str, int] = {}
        merged = merging.names_of(classes, list(map(str, classes)))
        label_of = {label: lowest.setdefault(name, label) for label, name in zip(labels, merged, strict=True)}
        for entry, name in merging.merged.items():  # a label that only predictions have may be listed too
            if isinstance(unnamed := to_id(entry), int) and name in lowest and entry not in map(str, classes):
                label_of.setdefault(unnamed, lowest[name])
        return cls(label_of, {label: name for name, label in lowest.items()}, merging.setting, warnings)

    def label(self, own: int) -> int:
        return 0 if self.label_of is None else self.label_of.get(own, own)


def _labels_in(merged: Mapping[str, str]) -> list[Key]:
    """Those that are listed, and those that others are merged into."""
    if words := [entry for entry in merged if not isinstance(to_id(entry), int)]:
        raise InputError(
            f"{spell('merge_classes')} lists {examples(words)}, but the batches have only labels. "
            f"Give {spell('names')} too, or list the labels."
        )
    labels = {to_id(entry) for entry in (*merged, *merged.values())}
    return [Key(label) for label in sorted(label for label in labels if isinstance(label, int))]
