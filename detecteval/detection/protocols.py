"""Protocols: a few constants and an assignment rule each, for the one matching engine."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.options import choice, numbers, whole_number
from detecteval.data.problems import InputError
from detecteval.detection.interpolation import ALL_POINTS, COCO_POINTS, ELEVEN_POINT, Interpolation


class SizeRange(NamedTuple):
    """Areas from `low` to `high`, both included."""

    suffix: str
    low: float
    high: float


class Measure(NamedTuple):
    """How one summary key is computed."""

    recall: bool = False
    size: int = 0  # which size range
    cap: int | None = None  # None: the largest
    iou: float | None = None  # None: the mean over all thresholds


ANY_SIZE = (SizeRange("", -math.inf, math.inf),)
COCO_SIZES = (
    SizeRange("", 0, 1e10),
    SizeRange("s", 0, 32**2),
    SizeRange("m", 32**2, 96**2),
    SizeRange("l", 96**2, 1e10),
)
COCO_IOUS = tuple(np.linspace(0.5, 0.95, 10).tolist())


@dataclass(frozen=True, kw_only=True)
class Protocol:
    name: str
    interpolation: Interpolation
    iou: tuple[float, ...] = COCO_IOUS
    max_dets: tuple[int, ...] = ()
    sizes: tuple[SizeRange, ...] = ANY_SIZE
    second_choice: bool = True  # a prediction whose closest object is taken may take another
    pixel: float = 0.0  # added to each side of a box
    crowd_regions: bool = False  # a crowd's overlap is a share of the prediction alone
    ignores_difficult: bool = False
    named_ious: tuple[float, ...] = (0.5, 0.75)
    reports_recall: bool = False

    @property
    def cap(self) -> int | None:
        return self.max_dets[-1] if self.max_dets else None

    @property
    def thresholds(self) -> tuple[float, ...]:
        """An IoU of 1 is out of reach of rounded arithmetic, so the reference asks for a hair less."""
        return tuple(min(threshold, 1 - 1e-10) for threshold in self.iou)

    def levels(self, iou: float | None) -> list[int]:
        """Which thresholds a measure averages over; none if its IoU is not in the grid."""
        return [level for level, value in enumerate(self.iou) if iou is None or abs(value - iou) < 1e-9]

    def measures(self) -> dict[str, Measure]:
        """The summary's keys, in order."""
        sizes = [(size.suffix, index) for index, size in enumerate(self.sizes) if index]
        found = {"AP": Measure()}
        found |= {f"AP{round(100 * iou)}": Measure(iou=iou) for iou in self.named_ious}
        found |= {f"AP{suffix}": Measure(size=index) for suffix, index in sizes}
        if self.reports_recall:
            found |= {f"AR{cap}": Measure(recall=True, cap=cap) for cap in self.max_dets}
            found |= {f"AR{suffix}": Measure(recall=True, size=index) for suffix, index in sizes}
        return found

    def settings(self) -> dict[str, Any]:
        return {
            "protocol": self.name,
            "iou_type": "bbox",
            "iou": [round(threshold, 12) for threshold in self.iou],
            "max_dets": list(self.max_dets) or None,
            "interpolation": self.interpolation.name,
        }


_VOC12 = Protocol(
    name="voc12",
    interpolation=ALL_POINTS,
    iou=(0.5,),
    second_choice=False,
    pixel=1.0,
    ignores_difficult=True,
    named_ious=(),
)
PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(
            name="coco",
            interpolation=COCO_POINTS,
            max_dets=(1, 10, 100),
            sizes=COCO_SIZES,
            crowd_regions=True,
            reports_recall=True,
        ),
        dataclasses.replace(_VOC12, name="voc07", interpolation=ELEVEN_POINT),
        _VOC12,
    )
}


def choose_protocol(
    protocol: str = "coco", iou: float | Iterable[float] | None = None, max_dets: int | Iterable[int] | None = None
) -> Protocol:
    """The named protocol, with its grids replaced where others are given."""
    rules = PROTOCOLS[choice("protocol", protocol, PROTOCOLS)]
    if iou is not None:
        grid = numbers("iou", iou)
        if not all(0 < threshold <= 1 for threshold in grid):
            raise InputError(f"--iou is {iou!r}. Give thresholds above 0 and at most 1, such as 0.5,0.75.")
        rules = dataclasses.replace(rules, iou=tuple(sorted(set(grid))))
    if max_dets is not None:
        caps = {whole_number("max_dets", cap, least=1) for cap in numbers("max_dets", max_dets)}
        rules = dataclasses.replace(rules, max_dets=tuple(sorted(caps)))
    return rules
