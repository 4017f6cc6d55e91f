"""LVIS's rules: a class is judged only in images that were checked for it."""

import numpy as np

from detecteval.data.arrays import Flags, Indices, Integers
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.data.problems import InputError
from detecteval.detection.ranking import Ranking


def listed_pairs(images: Images, classes: tuple[str, ...], field: str) -> tuple[Indices, Indices]:
    """The images and labels of one of the lists of `Checked`."""
    if images.checked is None:
        raise InputError(
            "--protocol lvis needs the truth's neg_category_ids and not_exhaustive_category_ids. Use --protocol coco."
        )
    label = {name: index for index, name in enumerate(classes)}
    pairs = [
        (image, label[name])
        for image, lists in enumerate(images.checked)
        for name in getattr(lists, field)
        if name in label
    ]
    table = np.array(pairs, np.int32).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def _keys(truth: Truth, image: Indices, label: Indices) -> Integers:
    return image.astype(np.int64) * len(truth.classes) + label


def within_image_cap(truth: Truth, predictions: Predictions, cap: int) -> Flags:
    """Per prediction, whether it is among the best of its image, of whatever class."""
    one = Ranking.of(
        np.zeros_like(predictions.image), predictions.image, predictions.score, images=1, classes=len(truth.images)
    )
    within = np.empty(len(one), bool)
    within[one.source] = one.rank < cap
    return within


def checked_rows(truth: Truth, ranking: Ranking, present: Flags) -> Flags:
    """The rows whose image holds their class, or is verified not to."""
    absent = _keys(truth, *listed_pairs(truth.images, truth.classes, "absent"))
    return np.isin(
        _keys(truth, ranking.image, ranking.label),
        np.concatenate([absent, _keys(truth, truth.image, truth.label)[present]]),
    )


def partly_labelled_rows(truth: Truth, ranking: Ranking) -> Flags:
    """The rows that may be on an object which nobody labelled."""
    return np.isin(
        _keys(truth, ranking.image, ranking.label), _keys(truth, *listed_pairs(truth.images, truth.classes, "partial"))
    )
