"""Ways to turn a precision/recall curve into one number."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Floats


class Interpolation(NamedTuple):
    """The precision envelope is averaged at `steps` + 1 evenly spaced recalls; with no steps, its area is taken."""

    name: str
    steps: int = 0
    slack: float = 0.0  # rounding puts some samples just above i / steps; with slack, that recall still reaches them
    epsilon: float = 0.0  # what the reference adds to the denominator of precision
    # Interpolating the envelope linearly gives its value at the first hit *beyond* each sample, since it is flat
    # between hits. The samples are then summed by trapezoids.
    linear: bool = False
    tail: bool = False  # a line from the curve's last point to precision 0 at recall 1

    @property
    def recalls(self) -> Floats:
        """The least recall that reaches each sample."""
        if not self.steps:
            return np.empty(0)
        samples = np.linspace(0, 1, self.steps + 1) - self.slack
        return np.nextafter(samples, np.inf) if self.linear else samples

    def average_precision(self, total: Floats, highest: Floats, found: Array, called: Array, recall: Floats) -> Floats:
        """From the envelope's sum over the samples (or its area) and its highest value, and the curve's last point.

        There, `found` objects were found by `called` predictions.
        """
        if not self.linear:
            return total / (self.steps + 1)
        total = total - highest / 2
        if self.tail:
            total += self._sum_along_tail(found, called, recall)
        return total / self.steps

    def _sum_along_tail(self, found: Array, called: Array, recall: Floats) -> Floats:
        unreached = self.steps - np.searchsorted(self.recalls, recall, "right")  # samples beyond the last hit
        with np.errstate(divide="ignore", invalid="ignore"):
            precision = found / called
            total = precision * unreached * (unreached + 1) / (2 * self.steps) / (1 - recall)
        return np.where(found * unreached > 0, total, 0)


ALL_POINTS = Interpolation("all-points")
ELEVEN_POINT = Interpolation("11-point", 10, slack=1e-14)
DOTA_POINTS = Interpolation("11-point-rounded", 10)  # three levels lie a last bit high, so 3/10 does not reach 0.3
COCO_POINTS = Interpolation("101-point", 100, epsilon=float(np.spacing(1)))
TRAPEZOIDS = Interpolation("trapezoid", 100, linear=True)
TRAPEZOIDS_WITH_TAIL = Interpolation("trapezoid-with-tail", 100, linear=True, tail=True)
