"""Ways to turn a precision/recall curve into one number."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats


class Interpolation(NamedTuple):
    name: str
    recalls: tuple[float, ...] = ()  # the envelope is averaged at these; without any, its area is taken
    epsilon: float = 0.0  # what the reference adds to the denominator of precision

    def average_precision(self, sampled: Floats, area: Floats) -> Floats:
        return np.asarray(sampled.mean(axis=-1)) if self.recalls else area


ALL_POINTS = Interpolation("all-points")
# i / 10 and hits / objects round alike when they are equal, so 3/10 reaches 0.3.
ELEVEN_POINT = Interpolation("11-point", tuple(level / 10 for level in range(11)))
# COCO's own levels, some of which lie a last bit above i / 100.
COCO_POINTS = Interpolation("101-point", tuple(np.linspace(0, 1, 101).tolist()), float(np.spacing(1)))
