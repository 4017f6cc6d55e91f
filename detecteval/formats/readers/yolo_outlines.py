"""What the long rows of label files really are: polygons, boxes with keypoints, or turned boxes."""

from collections.abc import Sequence

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.formats.readers.yolo_rows import BOX_NUMBERS, CORNER_NUMBERS, VISIBILITIES, LabelRow

_REACH = 0.55  # keypoints lie within this share of a box's sides from its centre
_MOSTLY_INSIDE = 0.7  # the share of points inside their boxes, and
_OFTEN_APART = 0.1  # the share of rows that do not start as a polygon does, which together show keypoints
_BY_HAND = 0.15  # the share of its extent by which the opposite sides of a drawn rectangle may differ
_MOSTLY_RECTANGLES = 0.7  # the others may have been cut at the image's border
_NEARLY_FULL = 0.98  # a rectangle that fills more of the box around it is upright


def count_turned_boxes(outlines: Sequence[list[float] | None]) -> int:
    """0 unless the outlines as a whole are rectangles; ordinary polygons may hold one by chance."""
    stated = [outline for outline in outlines if outline]
    if set(map(len, stated)) != {CORNER_NUMBERS}:
        return 0
    corners = np.array(stated).reshape(-1, 4, 2)
    first, second, third, _ = (np.roll(corners, -1, axis=1) - corners).transpose(1, 0, 2)  # the sides
    extent = np.ptp(corners, axis=1)
    is_parallelogram = (np.abs(first + third) <= _BY_HAND * extent).all(axis=1)
    area = np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])
    is_upright = area >= _NEARLY_FULL * extent.prod(axis=1)
    # Fractions hide the image's proportions. The angle can be right if one side rises and the next falls.
    is_turned = is_parallelogram & ~is_upright & (first.prod(axis=1) * second.prod(axis=1) < 0)
    is_rectangle = is_turned | (is_parallelogram & is_upright)
    return int(is_turned.sum()) if is_rectangle.mean() >= _MOSTLY_RECTANGLES else 0


def are_poses(rows: Sequence[LabelRow]) -> bool:
    """A box with keypoints can have as many numbers as a polygon. Its points lie in the box, or end in 0, 1 or 2."""
    lengths = {len(row.outline or ()) for row in rows}
    if len(lengths) != 1 or lengths == {0}:
        return False
    numbers = np.array([row.outline for row in rows])
    box = numbers[:, :BOX_NUMBERS]
    keypoints = numbers[:, BOX_NUMBERS:]
    if _have_visibilities(keypoints):
        return True
    for stride in (2, 3):
        point_count, rest = divmod(keypoints.shape[1], stride)
        if rest or point_count <= 2:
            continue
        points = keypoints.reshape(len(rows), point_count, stride)[..., :2]
        if _lie_in_boxes(points, box):
            return True
    return False


def _have_visibilities(keypoints: Floats) -> bool:
    thirds = keypoints[:, 2::3]
    if keypoints.shape[1] % 3 or not np.isin(thirds, VISIBILITIES).all():
        return False
    return bool((thirds == max(VISIBILITIES)).any())


def _lie_in_boxes(points: Floats, box: Floats) -> bool:
    centre = box[:, :2]
    size = box[:, 2:]
    is_near = (np.abs(points - centre[:, None]) <= _REACH * size[:, None]).all(axis=2)
    is_unlabelled = (points == 0).all(axis=2)
    is_inside = is_near | is_unlabelled
    # A polygon's second point lies beside its first; a box's size is unrelated to its centre.
    spread = np.ptp(points, axis=1).max(axis=1)
    is_apart = np.abs(size - centre).max(axis=1) > 2 * spread
    if is_inside.all():
        return bool(is_apart.any())
    return bool(is_inside.mean() > _MOSTLY_INSIDE and is_apart.mean() > _OFTEN_APART)
