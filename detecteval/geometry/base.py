"""What every kind of shape declares.

A new kind is a subclass of `Geometry` in a module of its own, and one line in `registry`. It sets `plural` and
`batch_key`, and writes `gather` and `similarity`. All else has a default.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.columns import Predictions, Shapes, Truth
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell

Place = Callable[[int], str]  # a row's file and position, for messages
Faults = dict[int, str]  # the rows that cannot be read, with cause and remedy
AreaRange = tuple[str, float, float]  # the suffix of its summary keys, and its least and greatest area

ALL_AREAS: AreaRange = ("", 0, 1e10)
SMALL_AREAS: AreaRange = ("s", 0, 32**2)
MEDIUM_AREAS: AreaRange = ("m", 32**2, 96**2)
LARGE_AREAS: AreaRange = ("l", 96**2, 1e10)

TOUCHING = 1e-300  # the least IoU that is not 0


class Criterion(NamedTuple):
    """What a protocol asks of the comparison of a prediction with an object."""

    least: float  # pairs of lower similarity are not wanted
    crowd: Flags  # per object: its overlap is a share of the prediction alone
    sigmas: tuple[float, ...]
    single_precision: bool


class Bounds(NamedTuple):
    """Upright boxes. Only pairs whose boxes reach an IoU of `least_iou` are compared."""

    predicted: Floats
    true: Floats
    least_iou: float
    is_similarity: bool = False  # the IoU of these boxes is the answer, so nothing more is computed


class GatheredShapes:
    """One side's shapes between reading and joining. This class serves those that are complete as they are read.

    A subclass serves those that wait for the size of their image. Sizes are width and height, NaN where unknown.
    """

    def __init__(self, geometry: "Geometry", columns: Shapes) -> None:
        self.geometry = geometry
        self.columns = columns

    def __getitem__(self, rows: Any) -> "GatheredShapes":
        return GatheredShapes(self.geometry, self.columns[rows])

    def image_sizes(self, image: Indices, known_sizes: Floats) -> Floats:
        """The images' sizes, with the unknown ones filled in where the shapes state them. `image` is each row's."""
        return known_sizes

    def drawn_where_sized(self, row_sizes: Floats, place: Place, *, fractions: bool) -> "GatheredShapes":
        """With the rows completed whose image has a known size."""
        return self

    def finished(self, row_sizes: Floats, place: Place, *, fractions: bool) -> Shapes:
        """Every row in the form in which it is compared. A row that cannot be completed is refused."""
        return self.columns


class Geometry:
    """One kind of shape: how it is given, which protocols score it, and how two of them are compared.

    The engine asks only that a higher similarity is closer, so a distance can be given as its negative. Bounds only
    propose pairs, so a solid can give its shadow on the image plane.
    """

    plural: str
    similarity_name = "IoU"

    batch_key: str  # under which a training loop's batch holds the shapes
    is_plain_box = False  # the box is the whole shape, so there is nothing to gather
    takes_polygons = False  # a reader that has outlines may give them as its shapes

    protocols: tuple[str, ...] | None = ("coco",)  # those that define it; None: all
    default_caps: tuple[int, ...] | None = None  # None: the protocol's
    default_size_ranges: tuple[AreaRange, ...] | None = None  # None: the protocol's
    recall_by_threshold = False  # the summary has AR, AR50 and AR75, and the largest cap is not named

    def __init__(self, name: str, record_key: str) -> None:
        self.name = name
        self.record_key = record_key  # under which a COCO record holds the shape

    def chosen_sigmas(self, given: Iterable[float] | None) -> tuple[float, ...]:
        if given is not None:
            raise InputError(f"{spell('sigmas')} is for keypoints. Give {spell('iou_type', 'keypoints')} too.")
        return ()

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        """From each row's value in a record or batch: the shapes, the xywh box around each, and the broken rows."""
        raise NotImplementedError

    def areas(self, shapes: Shapes) -> Floats | None:
        """What places each shape in a size range. None: the area of its box."""
        return None

    def never_counts(self, truth: Truth) -> Flags:
        """The objects that are ignored for their shape alone."""
        return np.zeros(truth.label.size, bool)

    def bounds(self, truth: Truth, predictions: Predictions, criterion: Criterion) -> Bounds:
        """Boxes that propose every pair which may meet the criterion.

        The default takes the rows' own boxes, and is right if each shape lies within its box.
        """
        return Bounds(predictions.box, truth.box, TOUCHING if criterion.least else 0)

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        """Of each pair of `objects[i]` and `predicted[i]`. Under `criterion.least`, it need not be exact."""
        raise NotImplementedError

    def outline(self, side: Truth | Predictions, row: int) -> Floats:
        """Lines to draw, as [line, end, x y]; a point is a line of no length. The default is the row's box."""
        return box_outline(side.box[row])


def box_outline(box: Floats) -> Floats:
    left, top, width, height = box
    right = left + width
    bottom = top + height
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
