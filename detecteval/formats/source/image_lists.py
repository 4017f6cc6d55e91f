"""A list of all the images, the empty ones among them, in place of their folder."""

import dataclasses
import itertools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from detecteval.data.keys import Key, has_image_suffix, stem_of, to_id, to_name
from detecteval.data.problems import InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import BINARY_TABLE_SUFFIXES, plain_suffix, read_text
from detecteval.formats.source.image_files import with_image_files, with_unlisted_images_noted
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.source import Source
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.identifiers import image_names
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME, STAND_INS, with_image_column
from detecteval.formats.tables.lines import label_lines
from detecteval.formats.tables.read import read_table
from detecteval.formats.tables.table import Table, cell_text, header_key

_TITLES = (*IMAGE_NAME, *IMAGE_ID, *STAND_INS, "id", "uid", "name", "images", "scan", "case", "slide", "volume")
_TITLE_KEYS = frozenset(map(header_key, _TITLES))
_SEPARATOR = re.compile(r"[,;\t|]")
_NO_NAME = re.compile(r"```|sep=")  # a fence of Markdown, and Excel's hint
_TITLE_LINES = 10  # at most
_VOLUME_SUFFIX = re.compile(r"\.(mhd|mha|nrrd|nii|nii\.gz|svs|ndpi|mrxs)$", re.IGNORECASE)


def with_image_list(truth: Source, given: str | os.PathLike[str] | Iterable[Any], encoding: str | None) -> Source:
    """`given` is a file, or the names themselves."""
    if isinstance(given, str | os.PathLike):
        origin, folder = str(given), Path(given).parent
        names = names_in_file(Path(given), truth, encoding)
    else:
        origin, folder = spell("images"), Path()
        names = list(map(cell_text, given))
    names = spelt_as_in(truth, names)
    if not names:
        raise InputError(f"{origin}: lists no image. Give the name of each, one a line.")
    if truth.lists_images:
        return _held_against(truth, names, origin)
    listed = with_image_files(truth, {name: _file_of(name, folder) for name in names}, origin)
    return _with_names_as_ids(listed) if _are_ids(listed.images) else listed


def names_in_file(path: Path, truth: Source, encoding: str | None) -> list[str]:
    listed = lines_or_table(path, encoding)
    if not isinstance(listed, Table):
        return _without_titles(listed, truth)
    if len(listed.header) == 1:
        return _without_titles([listed.header[0], *listed.text(0).values], truth)
    return list(names_in(listed).values)


def lines_or_table(path: Path, encoding: str | None) -> list[str] | Table:
    if plain_suffix(path) not in BINARY_TABLE_SUFFIXES:
        text, _ = read_text(path, encoding)
        if "\0" in text:
            raise InputError(f"{path}: this is not text. Give a folder of images, or a list of them as text.")
        lines = [line.strip(" \t,;") for _, line in label_lines(text) if not _NO_NAME.match(line)]
        if not any(_is_header_of_several(line) for line in lines[:_TITLE_LINES]):
            return [line.strip("\"'") for line in lines]
    return read_table(path, [_TITLES], encoding=encoding)


def _is_header_of_several(line: str) -> bool:
    cells = _SEPARATOR.split(line)
    return len(cells) > 1 and any(header_key(cell.strip('"')) in _TITLE_KEYS for cell in cells)


def names_in(table: Table) -> Coded:
    return table.text(with_image_column(table).need(*_TITLES))


def _without_titles(names: list[str], truth: Source) -> list[str]:
    """Only lines above the first image of the truth can be titles."""
    true_names = {stem_of(str(key)) for key in truth.images}
    early = list(itertools.takewhile(lambda name: stem_of(name) not in true_names, names[:_TITLE_LINES]))
    titles = [line for line, name in enumerate(early) if _is_title(name, names[line + 1 :], is_first=not line)]
    return names[max(titles, default=-1) + 1 :]


def _is_title(name: str, below: list[str], *, is_first: bool) -> bool:
    """A usual one; words above names without spaces; or a first word above numbered names."""
    if header_key(name) in _TITLE_KEYS:
        return True
    if not below or has_image_suffix(name):
        return False
    if " " in name and not any(" " in other for other in below):
        return True
    if name == "0":  # the title of a Series that has none
        return is_first and not any(other.isdigit() for other in below)
    return is_first and not _looks_like_image(name) and all(map(_looks_like_image, below))


def _looks_like_image(name: str) -> bool:
    return has_image_suffix(name) or bool(re.search(r"\d", name))


def spelt_as_in(truth: Source, names: list[str]) -> list[str]:
    """Each once. The file of a scan stands for its id, unless the truth names such files too."""
    if not any(_VOLUME_SUFFIX.search(str(key)) for key in truth.images):
        names = [_VOLUME_SUFFIX.sub("", name) for name in names]
    distinct = image_names(Coded.of([to_name(name) or "" for name in names]))
    return [name for name in distinct.values if name]


def _file_of(name: str, folder: Path) -> str | None:
    """Where the list gives the path of an image that is there, it can be measured and shown."""
    if not has_image_suffix(name):
        return None
    return next((str(path) for path in (folder / name, Path(name)) if os.path.isfile(path)), None)  # noqa: PTH113


def _are_ids(images: Iterable[Key]) -> bool:
    known = [key for key in images if key.id is not None]
    return bool(known) and all(key.id == to_id(key.name) for key in known)


def _with_names_as_ids(truth: Source) -> Source:
    """So the empty images have ids too."""
    return dataclasses.replace(truth, images=[Key(to_id(key.name), key.name) for key in truth.images])


def _held_against(truth: Source, names: list[str], origin: str) -> Source:
    """A truth that lists its images keeps them, so the list can only confirm them."""
    keys = [Key(None, name) for name in names]
    truth = truth.named_like(keys)
    positions, _ = ImageIndex(truth.images, truth.origin).find(keys, origin)
    found = set(positions)
    unlisted = [str(key) for index, key in enumerate(truth.images) if index not in found]
    if unlisted:
        raise InputError(
            f"{origin}: lacks {counted(len(unlisted), 'image')} of {truth.origin} ({examples(unlisted)}). "
            f"List them all; to evaluate only some, give the list as {spell('only_images')}."
        )
    extra = [name for name, position in zip(names, positions, strict=True) if position == ABSENT]
    return with_unlisted_images_noted(truth, extra, origin)
