"""Where the rows of a side lie, as the columns of `Drawn` in `script/types.d.ts`."""

from typing import Any

import numpy as np

from detecteval.analysis.evidence import Evidence
from detecteval.data.arrays import Floats, Indices
from detecteval.geometry.base import Sketch
from detecteval.report.page.packing import Noisy, single_precision


def origins_of(evidence: Evidence) -> Floats | None:
    """Per image, what to take off its coordinates, since a map's have more digits than a browser draws with.

    It is 0 where a size or a file fixes the frame. Elsewhere, only the marks' places among each other show.
    """
    objects = evidence.objects
    if objects.sketch is None:
        return None
    images = evidence.images
    origins = np.zeros((len(images), 2))
    for model in evidence.models.values():
        if model.boxes is not None:
            origins[model.image] = model.boxes[model.source, :2]
    if objects.box is not None:
        origins[objects.image] = objects.box[:, :2]
    is_fixed = (images.sizes > 0).all(axis=1) | (not objects.in_pixels)
    if images.files:
        is_fixed |= np.array(list(map(bool, images.files)))
    origins[is_fixed] = 0
    return origins


def drawn_columns(image: Indices, box: Floats | None, sketch: Sketch | None, origins: Floats | None) -> dict[str, Any]:
    """Corners take the place of the box, which the script finds from them."""
    corners, reach, depth = sketch or Sketch()
    if origins is not None and corners is not None:
        corners = corners - origins[image, None]
    elif origins is not None and box is not None:
        box = np.hstack([box[:, :2] - origins[image], box[:, 2:]])
    columns = {"box": box} if corners is None else {"corners": corners}
    columns |= {"reach": reach, "depth": depth}
    packed = {name: Noisy(single_precision(values)) for name, values in columns.items() if values is not None}
    return packed if corners is None else {**packed, "cornerCount": corners.shape[1]}
