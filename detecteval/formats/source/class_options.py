"""Applying the options that change a side's classes: `class_offset`, `class_positions`, `names` and `rename`."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from detecteval.data import warning_codes
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.source.class_names import read_names, with_names
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source


def with_mended_classes(source: Source, truth: Source, side: Side) -> Source:
    """For predictions."""
    options = side.options
    if source.offset != side.offset:  # a reader that names the classes has shifted them already
        source = _shifted(source, truth, side.offset)
    if options["class_positions"]:
        source = _by_position(source, truth)
    elif options["names"] is not None:
        source = _named_if_unnamed(source, truth, side)
    return _renamed(source, truth, options["rename"]) if options["rename"] else source


def _shifted(source: Source, truth: Source, offset: int) -> Source:
    has_numbers = any(isinstance(key.id, int) for key in source.classes)
    if source.has_class_names and (truth.has_class_names or not has_numbers):
        raise InputError(
            f"{source.origin}: its classes join by name, so {spell('class_offset')} would do nothing. "
            f"Use {spell('rename')}."
        )
    return source.shifted(offset)


def _by_position(source: Source, truth: Source) -> Source:
    if source.has_class_names:
        raise InputError(
            f"{source.origin}: its classes have names, so {spell('class_positions')} cannot apply. "
            f"Use {spell('rename')}."
        )
    # A number beyond the list must not meet an id of the truth.
    at_position: dict[object, Key] = dict(enumerate(truth.classes))
    classes = [key if key.id is None else at_position.get(key.id, Key(f"position {key.id}")) for key in source.classes]
    return dataclasses.replace(source, classes=classes, indexed=truth.indexed)


def _named_if_unnamed(source: Source, truth: Source, side: Side) -> Source:
    """An id is not an index. It is named only where it has no id to meet."""
    if not source.has_class_names and (source.indexed or all(key.id is None for key in truth.classes)):
        return with_given_names(source, side)
    if truth.indexed or source.indexed:  # the names have served there
        return source
    cause = f"the class numbers of {source.origin} are ids, which join the truth's ids"
    remedy = f"{spell('class_offset')} and {spell('rename')} change them"
    if source.has_class_names:
        cause = f"the classes of {source.origin} have names already"
        remedy = f"{spell('rename')} changes them"
    message = f"{spell('names')} was not used: {cause}. {remedy}."
    return source.with_warnings(warning_codes.NAMES_UNUSED.saying(message))


def with_given_names(source: Source, side: Side) -> Source:
    names = read_names(side.options["names"], side.options["encoding"])
    return with_names(source, names, scored=side.scored)


def _renamed(source: Source, truth: Source, renames: Mapping[Any, Any]) -> Source:
    """Gives the predictions' classes, known by name or number, the keys of the truth's."""
    new_keys = {str(to_id(old)): _true_class(new, truth) for old, new in renames.items()}
    if source.indexed and not truth.indexed and not truth.has_class_names:
        # A bare id would be taken for an index again.
        new_keys = {old: Key(None, str(key)) for old, key in new_keys.items()}
    classes = [new_keys.get(str(key), new_keys.get(str(key.id), key)) for key in source.classes]
    renamed = dataclasses.replace(source, classes=classes)

    spellings = {spelling for key in source.classes for spelling in (str(key), str(key.id))}
    unused = [old for old in new_keys if old not in spellings]
    if not unused:
        return renamed
    message = f"{spell('rename')} names {examples(unused)}, which {source.origin} does not have. Check the spelling."
    return renamed.with_warnings(warning_codes.RENAME_UNUSED.saying(message))


def _true_class(given: object, truth: Source) -> Key:
    """The class that has this name, or else this id."""
    by_id = {str(key.id): key for key in truth.classes}
    by_name = {str(key): key for key in truth.classes}
    key = (by_id | by_name).get(to_name(given) or "")
    if key is None:
        known = examples([str(key) for key in truth.classes], most=12)
        raise InputError(f"{spell('rename')}: the truth has no class {given!r}, only {known}. Give PREDICTED=TRUE.")
    return key
