"""PASCAL VOC and ImageNet XML: one file per image, in a folder or a dataset root."""

from collections.abc import Mapping
from pathlib import Path

from detecteval.data.keys import stem_of
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.folders import files_under, with_suffix
from detecteval.formats.files.markup import read_xml
from detecteval.formats.source.builder import SourceBuilder
from detecteval.formats.source.image_files import images_among, images_under, with_image_files, with_images_beside
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import files_of_split, refuse_split_of_one_file

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_FOLDERS_OF_LISTS = ("ImageSets/Main", "ImageSets", "ImageSets/DET", "ImageSets/CLS-LOC")


def read(path: Path, side: Side) -> Source:
    if path.is_dir():
        return _read_folder(path, side)
    refuse_split_of_one_file(path, side)
    stem = path.name.removesuffix(".gz").rpartition(".")[0]
    return _read_files({stem: str(path)}, str(path), side)


def _read_folder(root: Path, side: Side) -> Source:
    """A split is a list under ImageSets or, where there are none, a subfolder."""
    has_lists = (root / "ImageSets").is_dir()
    files, warnings = _annotation_folder_files(root, side, has_lists=has_lists)
    annotations = with_suffix(files, ".xml")
    if not annotations:
        raise InputError(f"{root}: holds no .xml files. Give the folder of annotations, or the dataset's root.")
    if side.scored:
        return _read_files(annotations, str(root), side)

    split = side.options["split"]
    lister = root / "JPEGImages"  # what tells which images there are
    images = {}
    if lister.is_dir() and (has_lists or not split):
        images = images_under(lister)
    if split and has_lists:
        lister = _list_of_split(root, split)
        annotations, images = _only_listed(lister, annotations, images)
    source = _read_files(annotations, str(root), side).with_warnings(*warnings)
    if images:
        return with_image_files(source, images, str(lister))
    if side.seeks_images:
        return with_images_beside(source, annotations, images_among(files))
    return source


def _annotation_folder_files(root: Path, side: Side, *, has_lists: bool) -> tuple[dict[str, str], list[CodedWarning]]:
    folder = root / "Annotations" if (root / "Annotations").is_dir() else root
    if has_lists:
        return files_under(folder), []
    return files_of_split(folder, ".xml", side)


def _list_of_split(root: Path, split: str) -> Path:
    for folder in _FOLDERS_OF_LISTS:
        listing = root / folder / f"{split}.txt"
        if listing.is_file():
            return listing
    # Lists such as cat_val.txt are of one class.
    present = sorted(path.stem for path in root.glob("ImageSets/Main/*.txt") if "_" not in path.stem)
    raise InputError(
        f"{root}: {spell('split')} is {split!r}, but ImageSets/Main has {examples(present) or 'no lists'}. "
        "Give one that is there."
    )


def _only_listed(
    listing: Path, annotations: dict[str, str], images: dict[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The annotations and the images that the list names. An image without a file has a blank path."""
    text, _ = read_text(listing)
    stems = [line.split()[0] for line in text.splitlines() if line.strip()]
    name_of_stem = {stem_of(name): name for name in images}
    names = [name_of_stem.get(stem, stem) for stem in stems]
    listed_annotations = {stem: annotations[stem] for stem in stems if stem in annotations}
    return listed_annotations, {name: images.get(name, "") for name in names}


def _read_files(annotations: Mapping[str, str], origin: str, side: Side) -> Source:
    builder = SourceBuilder(origin, "voc")
    for name, path in annotations.items():
        root, warnings = read_xml(path, side.options["encoding"])
        builder.warnings += warnings
        if root.tag != "annotation":
            raise InputError(
                f"{path}: its root is <{root.tag}>, not VOC's <annotation>. Move it away, or give it alone."
            )
        builder.start_image(name, root.findtext("size/width"), root.findtext("size/height"), root.findtext("filename"))
        for number, item in enumerate(root.iter("object"), 1):  # a <part> is not an object
            builder.add(
                f"{path}, object {number}",
                item.findtext("name"),
                [item.findtext(f"bndbox/{corner}") for corner in _CORNERS],
                score=item.findtext("score") or item.findtext("confidence"),
                difficult=item.findtext("difficult"),
                crowd=item.findtext("iscrowd"),
            )
    return builder.build(lists_images=False)
