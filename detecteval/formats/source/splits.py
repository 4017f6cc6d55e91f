"""Train, validation and test, as tools spell them."""

from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.formats.files.folders import files_under, with_suffix
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.tables.table import Coded, Table

_VALIDATION = ("val", "valid", "validation")
_USUAL = (*_VALIDATION, "train", "test")


def usual_splits(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for name in names if name.lower() in _USUAL))


def wanted_split(names: Collection[str], side: Side) -> str | None:
    """The one of `names` that `--split` asks for, or else that of the validation images."""
    split = side.options["split"] or _VALIDATION[0]
    spellings = (split.lower(), *_VALIDATION) if split.lower() in _VALIDATION else (split.lower(),)
    return split if split in names else next((n for s in spellings for n in names if n.lower() == s), None)


def no_such_split(origin: object, names: Iterable[str], side: Side) -> InputError:
    there = examples(list(names), most=8) or "none"
    return InputError(
        f"{origin}: has no split {side.options['split'] or _VALIDATION[0]!r}; it has {there}. Choose with --split"
        f"{', or leave it out' * bool(side.options['split'])}."
    )


def chosen_split(names: Collection[str], origin: object, side: Side) -> tuple[str | None, list[CodedWarning]]:
    """For formats that are read whole unless `--split` is given, which None stands for."""
    if side.scored:
        return None, []
    if side.options["split"]:
        if (split := wanted_split(names, side)) is None:
            raise no_such_split(origin, names, side)
        return split, []
    message = (
        f"{origin} holds several splits ({examples(usual_splits(names))}), which were evaluated together. "
        "Choose one with --split."
    )
    pooled = len({name.lower() for name in usual_splits(names)}) > 1 and side.options["only_images"] is None
    return None, [warning_codes.SPLITS_POOLED.saying(message)] * pooled


def files_of_split(folder: Path, suffix: str, side: Side) -> tuple[dict[str, str], list[CodedWarning]]:
    """All files of the chosen split, where each split is a folder with annotations that end in `suffix`."""
    found = files_under(folder)
    folders = dict.fromkeys(name.partition("/")[0] for name in with_suffix(found, suffix) if "/" in name)
    split, warnings = chosen_split(folders, folder, side)
    return found if split is None else files_under(folder / split), warnings


def rows_of_split(source: Source, table: Table, side: Side) -> Source:
    """`source` holds all rows of `table`, which may have a column for the split."""
    column = None if side.scored else table.find("split", "subset")
    values, codes = Coded.of([]) if column is None else table.text(column).mapped(str.lower)
    split, warnings = chosen_split(values, source.origin, side)
    if split is None:
        return source.with_warnings(*warnings)
    source = source.keep(codes == values.index(split))
    return source.keep_images(np.unique(source.image).tolist())
