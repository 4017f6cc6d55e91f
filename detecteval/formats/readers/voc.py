"""PASCAL VOC and ImageNet XML: one file per image, in a folder or a dataset root."""

from collections.abc import Mapping
from pathlib import Path

from detecteval.data.keys import stem_of
from detecteval.data.problems import InputError, examples
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.folders import files_under, with_suffix
from detecteval.formats.files.markup import read_xml
from detecteval.formats.source.builder import SourceBuilder
from detecteval.formats.source.image_files import images_among, images_under, with_image_files, with_images_beside
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import files_of_split


def read(path: Path, side: Side) -> Source:
    if not path.is_dir():
        return _read_files({path.name.removesuffix(".gz").rpartition(".")[0]: str(path)}, str(path), side)
    folder, has_lists = path / "Annotations" if (path / "Annotations").is_dir() else path, (path / "ImageSets").is_dir()
    found, warnings = (files_under(folder), []) if has_lists else files_of_split(folder, ".xml", side)
    annotations = with_suffix(found, ".xml")
    if not annotations:
        raise InputError(f"{path}: holds no .xml files. Give the folder of annotations, or the dataset's root.")
    lists_all = (path / "JPEGImages").is_dir() and not side.scored and (has_lists or not side.options["split"])
    images = images_under(path / "JPEGImages") if lists_all else {}
    origin = path / "JPEGImages"
    if side.options["split"] and has_lists and not side.scored:
        origin = _split_file(path, side.options["split"])
        stems = [line.split()[0] for line in read_text(origin)[0].splitlines() if line.strip()]
        of_stem = {stem_of(name): name for name in images}
        images = {of_stem.get(stem, stem): images.get(of_stem.get(stem, ""), "") for stem in stems}
        annotations = {stem: annotations[stem] for stem in stems if stem in annotations}
    source = _read_files(annotations, str(path), side).with_warnings(*warnings)
    if images:
        return with_image_files(source, images, str(origin))
    return with_images_beside(source, annotations, images_among(found)) if side.seeks_images else source


def _split_file(root: Path, split: str) -> Path:
    for folder in ("ImageSets/Main", "ImageSets", "ImageSets/DET", "ImageSets/CLS-LOC"):
        if (found := root / folder / f"{split}.txt").is_file():
            return found
    there = sorted(path.stem for path in root.glob("ImageSets/Main/*.txt") if "_" not in path.stem)
    raise InputError(
        f"{root}: --split is {split!r}, but ImageSets/Main has {examples(there) or 'no lists'}. Give one that is there."
    )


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
                [item.findtext(f"bndbox/{corner}") for corner in ("xmin", "ymin", "xmax", "ymax")],
                item.findtext("score") or item.findtext("confidence"),
                item.findtext("difficult"),
                item.findtext("iscrowd"),
            )
    return builder.build(lists_images=False)
