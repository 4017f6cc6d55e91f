"""Where a DOTA data set keeps its labels and images."""

from collections import defaultdict
from pathlib import Path

from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import first_text
from detecteval.formats.files.folders import files_under, folders_in, with_suffix
from detecteval.formats.readers.dota_signs import holds_labels, label_folders
from detecteval.formats.readers.yolo_paths import DataSetFiles, label_files
from detecteval.formats.source.image_files import images_among, images_under
from detecteval.formats.source.image_paths import IMAGE_FOLDERS
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import no_such_split, purpose_of, wanted_split


def files_of_truth(folder: Path, side: Side) -> DataSetFiles:
    """`folder` holds the labels, or is a root. Splits may lie above its folder of labels, or in it."""
    outer = None if label_folders(folders_in(folder)) else _split_in(folder, side)
    root = folder / (outer or "")
    labels = _folder_of_labels(root)
    inner = None if outer else _split_in(labels, side)
    if side.options["split"] and not (outer or inner):
        raise no_such_split(folder, [], side)
    files = files_under(labels / (inner or ""))
    pictures = [root / name / (inner or "") for name in IMAGE_FOLDERS]
    images = next((images_under(place) for place in pictures if place.is_dir()), {})
    return DataSetFiles(by_image(files, labels), images, some_images=images_among(files))


def _split_in(folder: Path, side: Side) -> str | None:
    """The subfolder of the wanted split, or of the only one. None where there are no splits."""
    asked = side.options["split"]
    subfolders = folders_in(folder)
    splits = [name for name in subfolders if purpose_of(name)]
    if split := wanted_split(subfolders, side):
        return split
    if len(splits) > 1 or (splits and asked):
        raise no_such_split(folder, splits, side)
    return splits[0] if splits else None


def _folder_of_labels(root: Path) -> Path:
    folders = [folder for folder in label_folders(folders_in(root)) if with_suffix(files_under(folder), ".txt")]
    if len(folders) > 1:
        raise _several_sets(root, f"has several folders of labels ({examples([folder.name for folder in folders])})")
    return folders[0] if folders else root


def by_image(files: dict[str, str], folder: Path | str) -> dict[str, str]:
    """The label files by their bare stems, which is how results name an image."""
    without_notes = label_files(files)
    paths_of = defaultdict(list)
    for name, path in with_suffix(files, ".txt").items():
        if name in without_notes or holds_labels(first_text(Path(path))):
            paths_of[name.rpartition("/")[2]].append(path)
    for image, paths in paths_of.items():
        if len(paths) > 1:
            raise _several_sets(folder, f"has several files for the image {image} ({paths[0]} and {paths[1]})")
    return {image: paths[0] for image, paths in paths_of.items()}


def _several_sets(folder: Path | str, cause: str) -> InputError:
    return InputError(
        f"{folder}: {cause}. Give the one folder that is meant, and any images with "
        f"{spell('images', placeholder='DIR')}."
    )
