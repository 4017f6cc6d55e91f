"""Train, validation and test, as tools spell them."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.folders import files_under, with_suffix
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.splits import SPLIT_COLUMNS, splits_in
from detecteval.formats.tables.table import Table

_DEFAULT = "val"
_VALIDATION = (_DEFAULT, "valid", "validation")
_USUAL = (*_VALIDATION, "train", "test")
_NAME_OF_SPLIT = re.compile(r"(train|val|test)(?:id|idation|ing|val|[-_]dev)?[-_ ]?\d*", re.IGNORECASE)


def usual_splits(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for name in names if name.lower() in _USUAL))


def wanted_split(names: Collection[str], side: Side) -> str | None:
    """The one of `names` that the option `split` asks for, or else that of the validation images."""
    split = side.options["split"] or _DEFAULT
    if split in names:
        return split
    spellings = [split.lower()]
    if split.lower() in _VALIDATION:
        spellings += _VALIDATION
    for spelling in spellings:
        for name in names:
            if name.lower() == spelling:
                return name
    return None


def no_such_split(origin: object, names: Iterable[str], side: Side) -> InputError:
    split = side.options["split"]
    present = examples(list(names), most=8) or "none"
    remedy = f"Choose with {spell('split')}"
    if split and present == "none":
        remedy = f"Give a table of the images with a column 'split' as {spell('images')}"
        remedy += f", or leave out {spell('split')}"
    elif split:
        remedy += ", or leave it out"
    return InputError(f"{origin}: has no split {split or _DEFAULT!r}; it has {present}. {remedy}.")


def refuse_split_of_one_file(path: Path, side: Side) -> None:
    """For a format whose splits are folders or lists of files."""
    if side.options["split"] and not side.scored:
        raise InputError(
            f"{path}: {spell('split')} is for data sets with splits, and this is a single file. "
            "Give the data set's folder, or leave it out."
        )


def chosen_split(names: Collection[str], origin: object, side: Side) -> tuple[str | None, list[CodedWarning]]:
    """For formats that are read whole, which None stands for, unless a split is asked for."""
    if side.scored:
        return None, []
    if not side.options["split"]:
        return None, warnings_of_pooling(names, origin, side)
    split = wanted_split(names, side)
    if split is None:
        raise no_such_split(origin, names, side)
    return split, []


def purpose_of(name: str) -> str | None:
    """Which of train, val and test a name such as trainval, Validation or test2017 stands for."""
    match = _NAME_OF_SPLIT.fullmatch(name)
    return match[1].lower() if match else None


def warnings_of_pooling(
    names: Iterable[str], origin: object, side: Side, *, choosable: bool = True
) -> list[CodedWarning]:
    """For a side that was read whole. `choosable` says whether the option `split` would find each of `names`."""
    splits = [name for name in dict.fromkeys(names) if purpose_of(name)]
    if len(set(map(purpose_of, splits))) < 2 or side.options["only_images"] is not None:
        return []
    held_out = [name for name in splits if purpose_of(name) != "train"]
    if len(held_out) == 1 and choosable:
        remedy = f"Leave out the training images with {spell('split', held_out[0])}."
    else:
        remedy = f"Choose one with {spell('split' if choosable else 'only_images')}."
    message = f"{origin} holds several splits ({examples(splits)}), which were evaluated together. {remedy}"
    # It is no `fix`, since the predictions may cover the other splits too, and would then be refused.
    return [warning_codes.SPLITS_POOLED.saying(message)]


def warnings_of_pooled_records(records: Iterable[object], origin: str, side: Side) -> list[CodedWarning]:
    """For JSON whose images or objects each say their split."""
    mappings = [record for record in records if isinstance(record, Mapping)]
    names = (str(record[key]) for key in SPLIT_COLUMNS for record in mappings if key in record)
    return [] if side.scored else warnings_of_pooling(names, origin, side, choosable=False)


def files_of_split(folder: Path, suffix: str, side: Side) -> tuple[dict[str, str], list[CodedWarning]]:
    """All files of the chosen split, where each split is a folder with annotations that end in `suffix`."""
    files = files_under(folder)
    subfolders = dict.fromkeys(name.partition("/")[0] for name in with_suffix(files, suffix) if "/" in name)
    split, warnings = chosen_split(subfolders, folder, side)
    if split is not None:
        files = files_under(folder / split)
    return files, warnings


def rows_of_split(source: Source, table: Table, side: Side) -> Source:
    """`source` holds all rows of `table`, which may have a column for the split."""
    if side.scored:
        return source
    splits = splits_in(table) or Coded.of([])
    split, warnings = chosen_split(splits.values, source.origin, side)
    if split is None:
        return source.with_warnings(*warnings)
    source = source.keep(splits.codes == splits.values.index(split))
    return source.keep_images(np.unique(source.image).tolist())
