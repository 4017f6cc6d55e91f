"""PASCAL VOC and ImageNet XML: one file per image, in a folder or a dataset root."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.formats.files.decoding import plain_stem
from detecteval.formats.files.folders import files_under, with_suffix
from detecteval.formats.files.markup import read_xml
from detecteval.formats.readers.voc_boxes import is_rotated, tag_of_stray_angle, turned_outline, upright_corners
from detecteval.formats.readers.voc_lists import list_of_split, only_listed, warnings_of_whole
from detecteval.formats.source.builder import SourceBuilder
from detecteval.formats.source.image_files import images_among, images_under, with_image_files, with_images_beside
from detecteval.formats.source.outlines import corners_of
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import files_of_split, refuse_split_of_one_file


def read(path: Path, side: Side) -> Source:
    if path.is_dir():
        return _read_folder(_inner_root(path), side)
    refuse_split_of_one_file(path, side)
    return _read_files({plain_stem(path): str(path)}, str(path), side)


def _inner_root(folder: Path) -> Path:
    """The folder itself, unless all its annotations are those of one root inside it, as in VOCdevkit/VOC2007."""
    roots = [lists.parent for lists in folder.glob("*/ImageSets")]
    if len(roots) != 1:
        return folder
    stems = with_suffix(files_under(folder), ".xml")
    return roots[0] if all(stem.startswith(f"{roots[0].name}/Annotations/") for stem in stems) else folder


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
        lister = list_of_split(root, side)
        annotations, images, warnings = only_listed(lister, annotations, images, side)
    elif has_lists:
        warnings = warnings_of_whole(root, annotations, side)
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


def _read_files(annotations: Mapping[str, str], origin: str, side: Side) -> Source:
    builder = SourceBuilder(origin, "voc", side)
    turned = []
    for name, path in annotations.items():
        root, warnings = read_xml(path, side.options["encoding"])
        builder.warnings += warnings
        if root.tag != "annotation":
            raise InputError(
                f"{path}: its root is <{root.tag}>, not VOC's <annotation>. Move it away, or give it alone."
            )
        builder.start_image(name, root.findtext("size/width"), root.findtext("size/height"), root.findtext("filename"))
        for number, item in enumerate(root.iter("object"), 1):  # a <part> is not an object
            place = f"{path}, object {number}"
            attributes = _attributes_of(item)
            if builder.geometry.is_plain_box and is_rotated(item, attributes):
                turned.append(place)
            outline = turned_outline(item, attributes) if builder.geometry.takes_corners else None
            builder.add(
                place,
                number,
                item.findtext("name"),
                upright_corners(item) if outline is None else corners_of(outline),
                score=item.findtext("score") or item.findtext("confidence"),
                details=_tags_of(item, side) | attributes,
            )
            if outline is not None:
                builder.set_corners(outline)
            elif builder.geometry.takes_corners and (tag := tag_of_stray_angle(item)):
                builder.refuse_as_oriented(f"its <{tag}> has no known unit or direction")
    return builder.build(lists_images=False).with_warnings(*_warnings_of_turning(turned, origin))


def _tags_of(item: Element, side: Side) -> dict[str, object]:
    """Such as <truncated> and <pose>. They lie under "flags", where no tag is taken for a mark of difficulty."""
    return {"flags": {tag.tag: tag.text for tag in item if not len(tag)}} if side.wanted_attributes else {}


def _attributes_of(item: Element) -> dict[str, object]:
    """Its flags, and what CVAT lists under <attributes>."""
    attributes: dict[str, object] = {}
    if (listed := item.find("attributes")) is not None:
        attributes = {entry.findtext("name", ""): entry.findtext("value") for entry in listed}
    return attributes | {flag: text for flag in ("difficult", "iscrowd") if (text := item.findtext(flag))}


def _warnings_of_turning(places: list[str], origin: str) -> list[CodedWarning]:
    if not places:
        return []
    message = (
        f"{origin} has {counted(len(places), 'rotated object')}, the first at {places[0]}. Each was scored as its "
        "<bndbox> or, lacking one, as the upright box around it, so an oriented scorer gives other numbers."
    )
    return [warning_codes.TURNED_BOXES.saying(message)]
