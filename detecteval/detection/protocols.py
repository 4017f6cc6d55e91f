"""Protocols: a few constants and an assignment rule each, for the one matching engine."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.problems import InputError
from detecteval.detection.interpolation import (
    ALL_POINTS,
    COCO_POINTS,
    ELEVEN_POINT,
    TRAPEZOIDS,
    TRAPEZOIDS_WITH_TAIL,
    Interpolation,
)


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
    frequency: str | None = None  # only the classes that LVIS calls r, c or f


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
    crowds: str = "ignored"  # or "regions": the overlap is a share of the prediction alone; "ordinary"; "absent"
    federated: bool = False  # LVIS: the cap is per image, and only checked classes are judged
    single_precision: bool = False  # IoU in 32 bits, with ties going the other way
    geometry: str = "bbox"
    sigmas: tuple[float, ...] = ()
    ignores_difficult: bool = False
    named_ious: tuple[float, ...] = (0.5, 0.75)
    reports_recall: bool = False

    @property
    def cap(self) -> int | None:
        return self.max_dets[-1] if self.max_dets else None

    @property
    def thresholds(self) -> tuple[float, ...]:
        """An IoU of 1 is out of reach of rounded arithmetic, so the reference asks for a hair less."""
        if self.single_precision:
            return tuple(np.array(self.iou, np.float32).tolist())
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
        if self.federated:
            found |= {f"AP{frequency}": Measure(frequency=frequency) for frequency in "rcf"}
        if self.reports_recall:
            posed = self.geometry == "keypoints"
            found |= {
                "AR" if posed and cap == self.cap else f"AR{cap}": Measure(recall=True, cap=cap)
                for cap in self.max_dets
            }
            found |= {f"AR{round(100 * iou)}": Measure(recall=True, iou=iou) for iou in self.named_ious if posed}
            found |= {f"AR{suffix}": Measure(recall=True, size=index) for suffix, index in sizes}
        return found

    def settings(self) -> dict[str, Any]:
        return {
            "protocol": self.name,
            "iou_type": self.geometry,
            **({"sigmas": list(self.sigmas)} if self.sigmas else {}),
            **({"release": _RELEASES[self.name]} if self.name in _RELEASES else {}),
            # COCO's own grid has one level a last bit off. Any other is recorded as used, since that bit can matter.
            "iou": [round(threshold, 12) if self.iou == COCO_IOUS else threshold for threshold in self.iou],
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
_COCO = Protocol(
    name="coco",
    interpolation=COCO_POINTS,
    max_dets=(1, 10, 100),
    sizes=COCO_SIZES,
    crowds="regions",
    reports_recall=True,
)
_ULTRALYTICS = Protocol(name="ultralytics-8.4", interpolation=TRAPEZOIDS, crowds="absent", single_precision=True)
_RELEASES = {"ultralytics-8.4": "8.4.190", "ultralytics-8.3": "8.3.253"}
PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        _COCO,
        dataclasses.replace(_VOC12, name="voc07", interpolation=ELEVEN_POINT),
        _VOC12,
        dataclasses.replace(
            _COCO, name="lvis", max_dets=(300,), crowds="ordinary", ignores_difficult=True, federated=True
        ),
        _ULTRALYTICS,
        dataclasses.replace(
            _ULTRALYTICS, name="ultralytics-8.3", interpolation=TRAPEZOIDS_WITH_TAIL, second_choice=False
        ),
    )
}
# COCO's 17 keypoints: the nose, then eyes, ears, shoulders, elbows, wrists, hips, knees and ankles in pairs.
COCO_SIGMAS = tuple((np.repeat([0.26, 0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89], 2)[1:] / 10).tolist())


def _with_geometry(rules: Protocol, geometry: str, sigmas: Iterable[float] | None) -> Protocol:
    if geometry != "bbox" and rules.name != "coco" and (rules.name, geometry) != ("lvis", "segm"):
        raise InputError(f"--protocol {rules.name} does not define --iou-type {geometry}. Use --protocol coco.")
    if geometry != "keypoints":
        if sigmas is not None:
            raise InputError("--sigmas is for keypoints. Give --iou-type keypoints too.")
        return dataclasses.replace(rules, geometry=geometry)
    spreads = COCO_SIGMAS if sigmas is None else tuple(sigmas)
    return dataclasses.replace(
        rules, geometry=geometry, sigmas=spreads, max_dets=(20,), sizes=(COCO_SIZES[0], *COCO_SIZES[2:])
    )


def choose_protocol(
    protocol: str = "coco",
    iou: Iterable[float] | None = None,
    max_dets: Iterable[int] | None = None,
    iou_type: str = "bbox",
    sigmas: Iterable[float] | None = None,
) -> Protocol:
    """The named protocol, with its grids replaced where others are given."""
    rules = _with_geometry(PROTOCOLS[protocol], iou_type, sigmas)
    if iou is not None:
        rules = dataclasses.replace(rules, iou=tuple(sorted(set(iou))))
    if max_dets is not None:
        caps = set(max_dets)
        if rules.federated and len(caps) > 1:
            raise InputError("--protocol lvis has one cap, per image. Give --max-dets one number.")
        if rules.geometry == "keypoints" and {50, 75} & (caps - {max(caps)}):
            raise InputError("--max-dets: for keypoints, AR50 and AR75 name IoU thresholds. Give other small caps.")
        rules = dataclasses.replace(rules, max_dets=tuple(sorted(caps)))
    return rules
