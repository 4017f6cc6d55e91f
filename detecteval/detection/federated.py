"""The rule of LVIS and Open Images: a class is judged only in images that were checked for it."""

import numpy as np

from detecteval.data.arrays import Flags, Indices, Integers
from detecteval.data.columns import Images, Truth
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.detection.ranking import Ranking


def listed_pairs(images: Images, classes: tuple[str, ...], field: str) -> tuple[Indices, Indices]:
    """The images and labels of one of the lists of `Checked`."""
    if images.checked is None:
        raise InputError(
            f"{spell('protocol', 'lvis')} needs the truth's neg_category_ids and not_exhaustive_category_ids. "
            f"Use {spell('protocol', 'coco')}."
        )
    label_of = {name: index for index, name in enumerate(classes)}
    pairs = []
    for image, lists in enumerate(images.checked):
        pairs += [(image, label_of[name]) for name in getattr(lists, field) if name in label_of]
    table = np.array(pairs, np.int32).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def checked_rows(truth: Truth, ranking: Ranking, present: Flags) -> Flags:
    """The rows whose image holds their class, or was checked for it."""
    held = _pair_codes(truth, truth.image, truth.label)[present]
    checked = np.concatenate([_listed_codes(truth, "absent"), _listed_codes(truth, "boxless"), held])
    return np.isin(_pair_codes(truth, ranking.image, ranking.label), checked)


def partly_labelled_rows(truth: Truth, ranking: Ranking) -> Flags:
    """The rows that may be on an object which nobody labelled."""
    return np.isin(_pair_codes(truth, ranking.image, ranking.label), _listed_codes(truth, "partial"))


def _pair_codes(truth: Truth, image: Indices, label: Indices) -> Integers:
    """One number for each pair of image and class."""
    return image.astype(np.int64) * len(truth.classes) + label


def _listed_codes(truth: Truth, field: str) -> Integers:
    image, label = listed_pairs(truth.images, truth.classes, field)
    return _pair_codes(truth, image, label)
