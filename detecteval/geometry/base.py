"""What every kind of shape declares.

A new kind is a subclass of `Geometry` in a module of its own, and one line in `registry`. It sets `plural` and
`batch_key`, and writes `gather` and `similarity`. All else has a default.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.columns import Predictions, Shapes, Truth
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell

Place = Callable[[int], str]  # a row's file and position, for messages
Faults = dict[int, str]  # the rows that cannot be read, with cause and remedy
AreaRange = tuple[str, float, float]  # the suffix of its summary keys, and its least and greatest area

ANY_AREA: AreaRange = ("", -math.inf, math.inf)
ALL_AREAS: AreaRange = ("", 0, 1e10)
SMALL_AREAS: AreaRange = ("s", 0, 32**2)
MEDIUM_AREAS: AreaRange = ("m", 32**2, 96**2)
LARGE_AREAS: AreaRange = ("l", 96**2, 1e10)

TOUCHING = 1e-300  # the least IoU that is not 0


class Reach(NamedTuple):
    """How near to an object a point must lie."""

    distance: float | None  # None: strictly inside the object's own radius
    unmeasured_radius: float | None = None  # what a negative radius stands for; None: it is refused


class Criterion(NamedTuple):
    """What a protocol asks of the comparison of a prediction with an object."""

    least: float  # pairs of lower similarity are not wanted
    crowd: Flags  # per object: its overlap is a share of the prediction alone
    sigmas: tuple[float, ...]
    single_precision: bool
    probabilistic: bool = False  # turned boxes are compared as Gaussians
    reach: Reach | None = None


class Bounds(NamedTuple):
    """Upright boxes. Only pairs whose boxes reach an IoU of `least_iou` are compared."""

    predicted: Floats
    true: Floats
    least_iou: float
    is_similarity: bool = False  # the IoU of these boxes is the answer, so nothing more is computed


class Sketch(NamedTuple):
    """Shapes of so few numbers that every row can be drawn."""

    corners: Floats | None = None  # [row, corner, x y], drawn in place of the box; a point has one corner
    reach: Floats | None = None  # the radius of a circle around that point
    depth: Floats | None = None  # [row, least and greatest z], which the drawing cannot show

    def take(self, rows: Any) -> "Sketch":
        return Sketch._make(None if column is None else column[rows] for column in self)


class GatheredShapes:
    """One side's shapes between reading and joining. This class serves those that are complete as they are read.

    A subclass serves those that wait for the size of their image. Sizes are width and height, NaN where unknown.
    """

    def __init__(self, geometry: "Geometry", columns: Shapes) -> None:
        self.geometry = geometry
        self.columns = columns

    def __getitem__(self, rows: Any) -> "GatheredShapes":
        return type(self)(self.geometry, self.columns[rows])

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

    A similarity runs from 0 to 1 like an IoU, so a distance is mapped onto that scale. Bounds only propose pairs, so a
    solid can give its shadow on the image plane.
    """

    plural: str
    noun = "box"  # what running text calls one prediction
    similarity_name = "IoU"

    batch_key: str  # under which a training loop's batch holds the shapes
    is_plain_box = False  # the box is the whole shape, so there is nothing to gather
    takes_polygons = False  # a reader that has outlines may give them as its shapes
    takes_corners = False  # likewise the four corners of a turned box, x and y in turn
    takes_depth = False  # likewise a solid box: xmin, ymin, zmin, xmax, ymax, zmax
    takes_points = False  # likewise x, y, z and the radius, of which the last two may be NaN
    takes_boxes = False  # where a side has only plain boxes, `of_boxes` makes shapes of them
    lies_in_pixels = True  # its boxes are those of a flat image, so the checks and the mending of boxes apply

    protocols: tuple[str, ...] = ("coco",)  # those that define it
    default_caps: tuple[int, ...] | None = None  # None: the protocol's
    default_size_ranges: tuple[AreaRange, ...] | None = None  # None: the protocol's
    fixed_threshold: float | None = None  # the one similarity that makes a hit, where IoU thresholds mean nothing
    recall_by_threshold = False  # the summary has AR, AR50 and AR75, and the largest cap is not named

    def __init__(self, name: str, record_key: str) -> None:
        self.name = name
        self.record_key = record_key  # under which a COCO record holds the shape

    @property
    def is_told_by_its_box(self) -> bool:
        """Whether two shapes with nearly one box are nearly one. Ships side by side on a diagonal are not."""
        return self.lies_in_pixels and not self.takes_corners

    @property
    def is_few_numbers(self) -> bool:
        """Then the shape, not a box that is given beside it, says where a row is and how large."""
        return self.takes_corners or self.takes_depth or self.takes_points

    def chosen_sigmas(self, given: Iterable[float] | None) -> tuple[float, ...]:
        if given is not None:
            raise InputError(f"{spell('sigmas')} is for keypoints. Give {spell('iou_type', 'keypoints')} too.")
        return ()

    def chosen_reach(self, given: float | str | None, usual: Reach | None) -> Reach | None:
        """From the option `within`, and what the protocol has."""
        if given is not None:
            raise InputError(f"{spell('within')} is for points. Give {spell('iou_type', 'point')} too.")
        return None

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        """From each row's value in a record or batch: the shapes, the xywh box around each, and the broken rows."""
        raise NotImplementedError

    def of_boxes(self, box: Floats) -> Shapes:
        """The shapes that xywh boxes stand for. Only with `takes_boxes`."""
        raise NotImplementedError

    def concatenated(self, parts: Sequence[Shapes]) -> Shapes:
        """Their rows end to end. The default serves an array, or a dataclass of arrays with one row for each shape."""
        first = parts[0]
        if not dataclasses.is_dataclass(first):
            return np.concatenate([np.asarray(part) for part in parts])
        names = [field.name for field in dataclasses.fields(first)]
        return type(first)(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})

    def refuse_unfit(self, truth: Shapes, predicted: Shapes, reach: Reach | None, places: tuple[Place, Place]) -> None:
        """Raises InputError if shapes that are each sound cannot be compared. Neither side need have rows."""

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

    def nearness(self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices) -> Floats:
        """Only with a `Reach`: of pairs within it, numbers from `fixed_threshold` to 1 that rise as they near."""
        raise NotImplementedError

    def in_reaches(self, similarity: Any) -> Any:
        """Only with a `Reach`: the distance that a similarity stands for, as a multiple of it."""
        raise NotImplementedError

    def as_regions(self, shapes: Shapes, box: Floats) -> Shapes:
        """The shapes of regions to ignore, with whatever their boxes make needless filled in."""
        return shapes

    def of_regions(self) -> "Geometry":
        """The shape of the regions to ignore."""
        return self

    def sketch(self, side: Truth | Predictions, reach: Reach | None) -> Sketch | None:
        """How all rows are drawn. None: as their boxes, and as many as there is room for with their `outline`."""
        return None

    def outline(self, side: Truth | Predictions, row: int) -> Floats:
        """Lines to draw, as [line, end, x y]; a point is a line of no length. The default is the row's box."""
        return box_outline(side.box[row])


def box_outline(box: Floats) -> Floats:
    left, top, width, height = box
    right = left + width
    bottom = top + height
    return closed_outline(np.array([(left, top), (right, top), (right, bottom), (left, bottom)]))


def closed_outline(corners: Floats) -> Floats:
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
