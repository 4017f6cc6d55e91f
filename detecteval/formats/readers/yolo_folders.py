"""Where a YOLO data set keeps its labels, images and names, as its folders show."""

from pathlib import Path

from detecteval.data.keys import stem_of
from detecteval.data.problems import InputError
from detecteval.formats.files.folders import files_under, folders_in
from detecteval.formats.readers.yolo_lists import files_of_list
from detecteval.formats.readers.yolo_paths import (
    DataSetFiles,
    files_of_image_tree,
    image_twins,
    label_files,
    label_folders,
    lists_images,
)
from detecteval.formats.source.class_names import Names, read_names
from detecteval.formats.source.image_files import images_among
from detecteval.formats.source.image_paths import IMAGE_FOLDERS, LABEL_FOLDER, path_parts, place_of
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import no_such_split, purpose_of, usual_splits, wanted_split, warnings_of_pooling

_NAME_FILES = [stem + suffix for stem in ("classes", "names", "labels", "_darknet") for suffix in (".txt", ".labels")]


def files_of_root(root: Path, side: Side) -> DataSetFiles:
    """Of a folder that no settings file describes. Its splits are folders or, failing that, lists of images."""
    folders = _folders_of_splits(root)
    folder = _folder_of_split(root, folders, side)
    if folder is not None:
        return files_in_folder(folder, root, side)
    lists = {} if side.scored else _lists_of_splits(root)
    asked = side.options["split"]
    if asked and (split := wanted_split(lists, side)):
        return files_of_list(lists[split], side)._replace(names=_names_in(root, root, {}, side))
    if usual_splits(folders) or (asked and not side.scored):
        raise no_such_split(root, filter(purpose_of, folders | lists), side)
    files = files_in_folder(_subfolder_or_itself(root, LABEL_FOLDER), root, side)
    if side.scored:
        return files
    labelled = {name.partition("/")[0] for name in files.labels}
    return files._replace(warnings=warnings_of_pooling([*sorted(labelled & folders.keys()), *lists], root, side))


def _folder_of_split(root: Path, folders: dict[str, Path], side: Side) -> Path | None:
    """The folder with the labels of the wanted split, or of the only one."""
    asked = side.options["split"]
    if asked:  # it may lie deeper, as val/day does
        for folder in (root / LABEL_FOLDER / asked, root / asked / LABEL_FOLDER, root / asked):
            if folder.is_dir():
                return folder
    split = wanted_split(folders, side)
    if split:
        return folders[split]
    present = usual_splits(folders)
    return folders[present[0]] if len(present) == 1 and asked is None else None


def _folders_of_splits(root: Path) -> dict[str, Path]:
    """By name, each folder that may hold a split: NAME, NAME/labels or labels/NAME."""
    folders = {name: _subfolder_or_itself(path, LABEL_FOLDER) for name, path in folders_in(root).items()}
    labels = root / LABEL_FOLDER
    if usual_splits(folders) and labels.is_dir() and label_files(files_under(labels)):
        folders = {name: path for name, path in folders.items() if path.name == LABEL_FOLDER}  # the others hold none
    return folders | folders_in(labels)


def _lists_of_splits(root: Path) -> dict[str, Path]:
    files = {file.stem.removeprefix("autosplit_"): file for file in sorted(root.glob("[aAtTvV]*.txt"))}
    return {name: file for name, file in files.items() if purpose_of(name) and lists_images(file)}


def _subfolder_or_itself(folder: Path, *names: str) -> Path:
    return next((folder / name for name in names if (folder / name).is_dir()), folder)


def files_of_image_folder(place: Path, origin: Path) -> DataSetFiles:
    """`place` is what the settings file `origin` gives as a split. It may be missing, if its labels are there."""
    if (place / LABEL_FOLDER).is_dir():
        folders = [place / LABEL_FOLDER]
        place = _subfolder_or_itself(place, *IMAGE_FOLDERS)
    else:
        folders = label_folders(place)
    for folder in filter(Path.is_dir, folders):
        if labels := label_files(files_under(folder)):
            return files_of_image_tree(place, labels)
    if not folders[0].is_dir():
        raise InputError(f"{origin}: the labels of {place} belong in {folders[0]}, which is missing. Put them there.")
    return files_of_image_tree(place, {})


def files_in_folder(folder: Path, root: Path, side: Side) -> DataSetFiles:
    """`folder` holds the labels. It is the data set's `root`, or lies under it."""
    files = files_under(folder)
    labels = label_files(files)
    names = _names_in(folder, root, labels, side)
    for twin in image_twins(folder.relative_to(root)):
        if (root / twin).is_dir():
            if side.scored:  # what lies beside the images is the truth
                return DataSetFiles(labels, {}, names)
            return files_of_image_tree(root / twin, labels)._replace(names=names)
    images = images_among(files)
    if labels.keys() <= set(map(stem_of, images)):
        return DataSetFiles(labels, images, names)
    of_sites = {name: path for name, path in images.items() if set(path_parts(name)) & set(IMAGE_FOLDERS)}
    if of_sites and set(map(place_of, labels)) <= set(map(place_of, of_sites)):
        return DataSetFiles(labels, of_sites, names)
    return DataSetFiles(labels, {}, names, some_images=images)


def _names_in(folder: Path, root: Path, labels: dict[str, str], side: Side) -> Names | None:
    for place in dict.fromkeys((folder, root)):
        candidates = sorted(place.glob("*.names")) + [place / name for name in _NAME_FILES]
        for file in candidates:
            if file.is_file() and str(file) not in labels.values():
                return read_names(file, side.options["encoding"])
    return None
