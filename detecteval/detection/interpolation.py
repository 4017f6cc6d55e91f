"""Ways to turn a precision/recall curve into one number."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats


class Interpolation(NamedTuple):
    """The precision envelope is averaged at `steps` + 1 evenly spaced recalls; with no steps, its area is taken."""

    name: str
    steps: int = 0
    slack: float = 0.0  # some samples lie a last bit above i / steps; with slack, that recall still reaches them
    epsilon: float = 0.0  # what the reference adds to the denominator of precision

    @property
    def recalls(self) -> Floats:
        """The least recall that reaches each sample."""
        return np.linspace(0, 1, self.steps + 1) - self.slack if self.steps else np.empty(0)

    def average_precision(self, total: Floats) -> Floats:
        """From the envelope's sum over the samples, or its area."""
        return total / (self.steps + 1)


ALL_POINTS = Interpolation("all-points")
ELEVEN_POINT = Interpolation("11-point", 10, slack=1e-14)
COCO_POINTS = Interpolation("101-point", 100, epsilon=float(np.spacing(1)))
