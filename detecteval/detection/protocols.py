"""Protocols: a few constants and an assignment rule each, for the one matching engine."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.detection.interpolation import (
    ALL_POINTS,
    COCO_POINTS,
    DOTA_POINTS,
    ELEVEN_POINT,
    TRAPEZOIDS,
    TRAPEZOIDS_WITH_TAIL,
    Interpolation,
)
from detecteval.geometry.base import ALL_AREAS, ANY_AREA, LARGE_AREAS, MEDIUM_AREAS, SMALL_AREAS, Geometry, Reach
from detecteval.geometry.registry import POINTS, TURNED_BOXES, geometry_named
from detecteval.options.option import Unstated

_HIGHEST_THRESHOLD = 1 - 1e-10
_SAME_THRESHOLD = 1e-9  # thresholds that differ by less are one
_LVIS_FREQUENCIES = ("r", "c", "f")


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


ANY_SIZE = (SizeRange(*ANY_AREA),)
COCO_SIZES = tuple(SizeRange(*areas) for areas in (ALL_AREAS, SMALL_AREAS, MEDIUM_AREAS, LARGE_AREAS))
COCO_IOUS = tuple(np.linspace(0.5, 0.95, 10).tolist())


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The constants and rules by which one benchmark scores."""

    name: str
    interpolation: Interpolation
    iou: tuple[float, ...] = COCO_IOUS
    max_dets: tuple[int, ...] = ()
    sizes: tuple[SizeRange, ...] = ANY_SIZE
    second_choice: bool = True  # a prediction whose closest object is taken may take another
    pixel: float = 0.0  # added to each side of a box
    # Or "regions": the overlap is a share of the prediction alone; "groups": likewise, but each is one object;
    # "ordinary"; "absent".
    crowds: str = "ignored"
    federated: bool = False  # LVIS and Open Images: the cap is per image, and only checked classes are judged
    single_precision: bool = False  # IoU in 32 bits, with ties going the other way
    geometry: str = "bbox"  # a name in the registry of geometries
    sigmas: tuple[float, ...] = ()
    ignores_difficult: bool = False
    named_ious: tuple[float, ...] = (0.5, 0.75)
    reports_recall: bool = False
    unscored: bool = False  # the largest matching decides, and nothing is ranked
    strict: bool = False  # a hit lies above the threshold, not on it
    probabilistic: bool = False  # turned boxes are compared as Gaussians
    reach: Reach | None = None  # for points
    ignores_repeats: bool = False  # a second hit on one object is neither right nor wrong
    shares_hits: bool = False  # each object takes its best prediction, so one prediction may find several
    cap_drops_ties: bool = False  # the cap is per image, and scores that equal the first one beyond it go too
    reports_cpm: bool = False
    hierarchical: bool = False  # Open Images: what was checked comes from image labels and a tree of classes

    @property
    def cap(self) -> int | None:
        return self.max_dets[-1] if self.max_dets else None

    @property
    def thresholds(self) -> tuple[float, ...]:
        """An IoU of 1 is out of reach of rounded arithmetic, so the reference asks for a hair less."""
        if self.single_precision:
            return tuple(np.array(self.iou, np.float32).tolist())
        reachable = [min(threshold, _HIGHEST_THRESHOLD) for threshold in self.iou]
        return tuple(math.nextafter(threshold, 1) if self.strict else threshold for threshold in reachable)

    @property
    def needs_pixels(self) -> bool:
        """Whether stretching an image would change the matches, so that fractions of it will not do."""
        return bool(self.pixel) or self.probabilistic or self.reach is not None

    @property
    def caps_images(self) -> bool:
        """Whether the cap is on an image's predictions of all classes together."""
        return self.federated or self.cap_drops_ties

    def compares_gaussians(self, geometry: Geometry) -> bool:
        """Ultralytics takes turned boxes for Gaussians."""
        return self.name in _RELEASES and geometry.takes_corners

    @property
    def scores_unclipped_boxes(self) -> bool:
        """Ultralytics scores plain boxes before it clips them to the image, and saves them afterwards."""
        return self.name in _RELEASES and geometry_named(self.geometry).is_plain_box

    def levels(self, iou: float | None) -> list[int]:
        """Which thresholds a measure averages over; none if its IoU is not in the grid."""
        if iou is None:
            return list(range(len(self.iou)))
        return [level for level, value in enumerate(self.iou) if abs(value - iou) < _SAME_THRESHOLD]

    def measures(self) -> dict[str, Measure]:
        """The summary's keys, in order."""
        measures = {"AP": Measure()}
        for iou in self.named_ious:
            measures[f"AP{_percent(iou)}"] = Measure(iou=iou)
        measures |= self._by_size("AP", recall=False)
        if self.federated and not self.hierarchical:
            for frequency in _LVIS_FREQUENCIES:
                measures[f"AP{frequency}"] = Measure(frequency=frequency)
        if self.reports_recall:
            measures |= self._recall_measures()
        return measures

    def _recall_measures(self) -> dict[str, Measure]:
        by_threshold = geometry_named(self.geometry).recall_by_threshold
        measures = {}
        for cap in self.max_dets:
            key = "AR" if by_threshold and cap == self.cap else f"AR{cap}"
            measures[key] = Measure(recall=True, cap=cap)
        if by_threshold:
            for iou in self.named_ious:
                measures[f"AR{_percent(iou)}"] = Measure(recall=True, iou=iou)
        return measures | self._by_size("AR", recall=True)

    def _by_size(self, prefix: str, *, recall: bool) -> dict[str, Measure]:
        """The first range holds all sizes, and has no key of its own."""
        ranges = enumerate(self.sizes[1:], start=1)
        return {prefix + size.suffix: Measure(recall=recall, size=index) for index, size in ranges}

    def settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"protocol": self.name, "iou_type": self.geometry}
        if self.sigmas:
            settings["sigmas"] = list(self.sigmas)
        if self.name in _RELEASES:
            settings["release"] = _RELEASES[self.name]
        if self.reach is not None:
            settings["within"] = "radius" if self.reach.distance is None else self.reach.distance
            settings["iou"] = None
        elif self.iou == COCO_IOUS:  # one level of it is off by a rounding error; any other grid is recorded as used
            settings["iou"] = [round(threshold, 12) for threshold in self.iou]
        else:
            settings["iou"] = list(self.iou)
        settings["max_dets"] = list(self.max_dets) or None
        settings["interpolation"] = self.interpolation.name
        if self.ignores_repeats:
            settings["repeats"] = "ignore"
        return settings


def _percent(iou: float) -> int:
    return round(100 * iou)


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
_VOC07 = dataclasses.replace(_VOC12, name="voc07", interpolation=ELEVEN_POINT)
_LVIS = dataclasses.replace(
    _COCO, name="lvis", max_dets=(300,), crowds="ordinary", ignores_difficult=True, federated=True
)
_OLDER_ULTRALYTICS = dataclasses.replace(
    _ULTRALYTICS, name="ultralytics-8.3", interpolation=TRAPEZOIDS_WITH_TAIL, second_choice=False
)
_DOTA = dataclasses.replace(
    _VOC12, name="dota", interpolation=DOTA_POINTS, pixel=0.0, geometry=TURNED_BOXES, strict=True
)
_NEWER_DOTA = dataclasses.replace(_DOTA, name="dota-1.5", ignores_difficult=False)
_LUNA16 = Protocol(
    name="luna16",
    interpolation=ALL_POINTS,
    max_dets=(100,),
    geometry=POINTS,
    reach=Reach(distance=None, unmeasured_radius=5.0),
    ignores_repeats=True,
    shares_hits=True,
    cap_drops_ties=True,
    reports_cpm=True,
)
_OPEN_IMAGES = dataclasses.replace(
    _VOC12, name="openimages", pixel=0.0, ignores_difficult=False, crowds="groups", federated=True, hierarchical=True
)
PROTOCOLS = {
    rules.name: rules
    for rules in (
        *(_COCO, _VOC07, _VOC12, _LVIS, _ULTRALYTICS, _OLDER_ULTRALYTICS),
        *(_DOTA, _NEWER_DOTA, _LUNA16, _OPEN_IMAGES),
    )
}


def choose_protocol(
    protocol: str = "coco",
    iou: Iterable[float] | None = None,
    max_dets: Iterable[int] | None = None,
    iou_type: str | None = None,
    sigmas: Iterable[float] | None = None,
    unscored: bool = False,
    within: float | str | None = None,
    repeats: str | None = None,
) -> Protocol:
    """The named protocol, with its grids replaced where others are given."""
    rules = PROTOCOLS[protocol]
    geometry = geometry_named(rules.geometry if iou_type is None or isinstance(iou_type, Unstated) else iou_type)
    rules = _for_geometry(rules, geometry)
    rules = dataclasses.replace(
        rules, sigmas=geometry.chosen_sigmas(sigmas), reach=geometry.chosen_reach(within, rules.reach)
    )
    if repeats is not None and not isinstance(repeats, Unstated):
        rules = _with_repeats(rules, repeats)
    if iou is not None:
        if geometry.fixed_threshold is not None:
            raise InputError(f"{spell('iou')} is not for {geometry.plural}. Give {spell('within')} alone.")
        rules = dataclasses.replace(rules, iou=tuple(sorted(set(iou))))
    if max_dets is not None:
        rules = dataclasses.replace(rules, max_dets=tuple(sorted(set(max_dets))))
        _check_caps(rules)
    if unscored:  # a cap would need an order, and only AP looks at other thresholds and at sizes
        rules = dataclasses.replace(
            rules, unscored=True, iou=rules.iou[:1], max_dets=(), sizes=rules.sizes[:1], reports_recall=False
        )
    return rules


def _for_geometry(rules: Protocol, geometry: Geometry) -> Protocol:
    if rules.name not in geometry.protocols:
        raise InputError(
            f"{spell('protocol', rules.name)} does not define {spell('iou_type', geometry.name)}. "
            f"Use {spell('protocol', geometry.protocols[0])}."
        )
    changes: dict[str, Any] = {"geometry": geometry.name}
    changes["probabilistic"] = rules.compares_gaussians(geometry)
    if geometry.default_caps is not None and not rules.caps_images:
        changes["max_dets"] = geometry.default_caps
    if geometry.default_size_ranges is not None:
        changes["sizes"] = tuple(SizeRange(*areas) for areas in geometry.default_size_ranges)
    if geometry.fixed_threshold is not None:
        changes |= {"iou": (geometry.fixed_threshold,), "named_ious": ()}
    return dataclasses.replace(rules, **changes)


def _with_repeats(rules: Protocol, repeats: str) -> Protocol:
    if rules.shares_hits and repeats != "ignore":
        raise InputError(
            f"{spell('protocol', rules.name)} ignores repeated hits. To count them as false, give "
            f"{spell('iou_type', rules.geometry)} and {spell('within', 'radius')} in its place."
        )
    return dataclasses.replace(rules, ignores_repeats=repeats == "ignore")


def _check_caps(rules: Protocol) -> None:
    smaller_caps = set(rules.max_dets[:-1])
    if rules.caps_images and smaller_caps:
        raise InputError(
            f"{spell('protocol', rules.name)} has one cap, per image. Give {spell('max_dets')} one number."
        )
    geometry = geometry_named(rules.geometry)
    percents = [_percent(iou) for iou in rules.named_ious]
    if geometry.recall_by_threshold and smaller_caps.intersection(percents):
        keys = " and ".join(f"AR{percent}" for percent in percents)
        raise InputError(
            f"{spell('max_dets')}: for {geometry.plural}, {keys} name IoU thresholds. Give other small caps."
        )
