"""The lists under a VOC or ImageNet root's ImageSets, which say what images each split has."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from detecteval.data import warning_codes
from detecteval.data.keys import stem_of, to_name
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import plain_stem, plain_suffix, read_text
from detecteval.formats.readers.voc_lines import names_in_lines
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import purpose_of, wanted_split, warnings_of_pooling

_FOLDERS_OF_LISTS = ("ImageSets/Main", "ImageSets", "ImageSets/DET", "ImageSets/CLS-LOC")


class Listed(NamedTuple):
    """The files of one split."""

    annotations: dict[str, str]  # by stem
    images: dict[str, str]  # by name; an image without a file has a blank path
    warnings: list[CodedWarning]


def list_of_split(root: Path, side: Side) -> Path:
    for folder in _FOLDERS_OF_LISTS:  # the split may have a folder, as Segmentation/val does
        listing = root / folder / f"{side.options['split']}.txt"
        if listing.is_file():
            return listing
    lists = _lists_in(root)
    split = wanted_split(lists, side)
    if split is not None:
        return lists[split]
    present = sorted(name for name in lists if "_" not in name)  # lists such as cat_val.txt are of one class
    raise InputError(
        f"{root}: {spell('split')} is {side.options['split']!r}, but ImageSets/Main has "
        f"{examples(present) or 'no lists'}. Give one that is there."
    )


def _lists_in(root: Path) -> dict[str, Path]:
    lists: dict[str, Path] = {}
    for folder in _FOLDERS_OF_LISTS:
        for file in sorted((root / folder).glob("*")):
            if plain_suffix(file) == ".txt" and file.is_file():
                lists.setdefault(plain_stem(file), file)
    return lists


def only_listed(listing: Path, annotations: dict[str, str], images: dict[str, str], side: Side) -> Listed:
    lines, warnings = _lines_of(listing, side)
    name_of_stem = {stem_of(name): name for name in images}
    annotated = _Stems(annotations, listing)
    pictured = _Stems(name_of_stem, listing)
    names = names_in_lines(lines, [*annotations, *images], lambda name: annotated.has(name) or pictured.has(name))
    listed = Listed({}, {}, [*warnings, *_warnings_of_uneven_lines(names.cut_unevenly, listing)])
    for name in names.known:
        image = pictured.find(name)
        image_name = None if image is None else name_of_stem[image]
        annotation = annotated.find(name) or annotated.find(image_name or name)
        if annotation is not None:
            listed.annotations[annotation] = annotations[annotation]
        listed.images[image_name or annotation or name] = images.get(image_name or "", "")
    unknown = names.unknown
    if unknown and not listed.images:
        raise InputError(f"{listing}: none of its lines, such as {unknown[0]!r}, names an XML file. Check the names.")
    listed.images.update(dict.fromkeys(unknown, ""))
    if unknown and (images or any(re.search(r"[\s,;]", name) for name in unknown)):
        listed.warnings.append(_warning_of_unknown(unknown, listing))
    return listed


def _warnings_of_uneven_lines(lines: list[str], listing: Path) -> list[CodedWarning]:
    if not lines:
        return []
    message = (
        f"In {counted(len(lines), 'line')} of {listing} ({examples(lines)}), only the start names a file, and the "
        "rest was passed over. If the whole line is the name, add its XML file; otherwise write all lines alike."
    )
    return [warning_codes.DATA_UNUSED.saying(message)]


def _warning_of_unknown(names: list[str], listing: Path) -> CodedWarning:
    return warning_codes.IMAGES_ASSUMED_EMPTY.saying(
        f"{counted(len(names), 'image')} of {listing} ({examples(names)}) counted as empty, having neither an XML file "
        "nor an image file. If they have objects, mend the names."
    )


def warnings_of_whole(root: Path, annotations: dict[str, str], side: Side) -> list[CodedWarning]:
    """For a root that was read without a split. Lists often come with a download that lacks their annotations."""
    splits = []
    lists = {name: file for name, file in _lists_in(root).items() if purpose_of(name)}
    for name, listing in lists.items():
        stems = _Stems(annotations, listing)
        lines, _ = _lines_of(listing, side)
        held = {stem for known in names_in_lines(lines, annotations, stems.has).known for stem in stems.fitting(known)}
        if len(held) == len(annotations) and purpose_of(name) != "train":
            return []
        if held:
            splits.append(name)
    folders = sorted({folder for stem in annotations for folder in stem.split("/")[:-1] if purpose_of(folder)})
    choosable = all(folder in lists for folder in folders if purpose_of(folder) != "train")
    return warnings_of_pooling([*splits, *folders], root, side, choosable=choosable)


def _lines_of(listing: Path, side: Side) -> tuple[list[str], list[CodedWarning]]:
    text, warnings = read_text(listing, side.options["encoding"])
    return [line for line in map(to_name, text.replace("\\", "/").splitlines()) if line], warnings


class _Stems:
    """Finds files by the names in one list, which may have fewer or more folders than the files' own."""

    def __init__(self, stems: Iterable[str], listing: Path) -> None:
        self._listing = listing
        self._exact = {to_name(stem) or stem: stem for stem in stems}
        self._by_last_part = defaultdict(list)
        for name in self._in_folder_of_split():
            self._by_last_part[name.rpartition("/")[2]].append(name)

    def _in_folder_of_split(self) -> list[str]:
        """ImageNet keeps the files of ImageSets/DET/val.txt under DET/val."""
        task = self._listing.parent.name
        split = plain_stem(self._listing)
        for folder in (f"{task}/{split}/", f"{task}/", f"{split}/"):
            if inside := [name for name in self._exact if name.startswith(folder)]:
                return inside
        return list(self._exact)

    def has(self, name: str) -> bool:
        return bool(self.fitting(name))

    def fitting(self, name: str) -> list[str]:
        """As it stands first, since the annotation of a.jpg may be a.jpg.xml."""
        bare = name.strip('",;').removesuffix(".xml")
        spellings = dict.fromkeys((name, bare, stem_of(bare)))
        return next(filter(None, map(self._fitting_as_spelt, spellings)), [])

    def _fitting_as_spelt(self, name: str) -> list[str]:
        if name in self._exact:
            return [self._exact[name]]
        namesakes = self._by_last_part.get(name.rpartition("/")[2], [])
        return [self._exact[own] for own in namesakes if own.endswith(f"/{name}") or name.endswith(f"/{own}")]

    def find(self, name: str) -> str | None:
        fits = self.fitting(name)
        if len(fits) > 1:
            raise InputError(f"{self._listing}: {name!r} could be any of {examples(fits)}. Name it with its folder.")
        return fits[0] if fits else None
