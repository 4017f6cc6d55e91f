"""Trying other readings of the predictions. One that puts far more of them on objects is probably what was meant."""

from collections import Counter

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices, Integers, stable_order, starts_of
from detecteval.data.problems import CodedWarning
from detecteval.data.spelling import spell
from detecteval.data.warning_codes import Code
from detecteval.formats.join.link import Linked
from detecteval.formats.readers.registry import format_named
from detecteval.formats.source.image_index import ImageIndex
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import LAYOUTS, is_fractional, to_xywh
from detecteval.kernels import loops

_PROBES = 1000


class _Probe:
    """Some of the most confident predictions, and the objects that they land on, of whatever class."""

    def __init__(self, linked: Linked, score: Floats) -> None:
        step = score.size // (20 * _PROBES) + 1
        wanted = min(_PROBES, max(50, 2 * linked.truth.image.size // step))
        self.rows = np.argsort(-score[::step], kind="stable")[:wanted] * step
        self.image = linked.image[self.rows]
        self._order = stable_order(linked.truth.image)
        starts = starts_of(linked.truth.image, len(linked.truth.images))
        blank = np.zeros(self._order.size, np.int32)
        self._objects = starts, blank, linked.truth_box.take(self._order, axis=0), blank > 0

    def pairs(self, box: Floats, image: Indices | None = None) -> tuple[Indices, Integers]:
        count = self.rows.size
        anything, each = np.full(count, -1, np.int32), np.arange(count, dtype=np.int32)
        image = self.image if image is None else image
        row, found, _ = loops.overlaps(image, anything, each, np.ascontiguousarray(box), *self._objects, 0.0, 0.5)
        return row, self._order[found]

    def hits(self, box: Floats, image: Indices | None = None) -> int:
        return len(set(self.pairs(box, image)[0].tolist()))


def _clearly_more(other: int, literal: int, probes: int) -> bool:
    return other > 2 * literal and other >= max(min(2, probes), probes // 50)


def has_columns(side: Source) -> bool:
    """Whether an option can say what its columns are."""
    return "columns" in format_named(side.format).accepts


def _truth_as_corners(linked: Linked, score: Floats, literal: int) -> CodedWarning | None:
    truth, box = linked.truth, linked.truth_box
    if not truth.layout.startswith("xywh") or not (box[:, 2:] > box[:, :2]).all():
        return None
    probe = _Probe(linked._replace(truth_box=to_xywh(box, "xyxy")), score)
    hits = probe.hits(linked.box[probe.rows])
    remedy = "Write them as x, y, width, height."
    if has_columns(truth):
        remedy = f"Give {spell('truth_columns')} with xmin,ymin,xmax,ymax."
    message = (
        f"The true boxes of {truth.origin} look like corners (xyxy) given as sizes: read so, {hits:,} of the "
        f"{probe.rows.size:,} most confident predictions would land on an object, against {literal:,} now. {remedy}"
    )
    return warning_codes.BOX_FORMAT.saying(message) if _clearly_more(hits, literal, probe.rows.size) else None


def misreadings(linked: Linked, *, explained: bool, boxes_matter: bool = True) -> list[CodedWarning]:
    """`explained`: another warning already says why nothing overlaps."""
    predictions = linked.predictions
    if predictions.score is None or not linked.truth.image.size:
        return []
    probe = _Probe(linked, predictions.score)
    box = linked.box[probe.rows]
    row, partner = probe.pairs(box)
    literal = len(set(row.tolist()))
    found = _other_classes(linked, probe, row, partner)
    if boxes_matter and 2 * literal < probe.rows.size:
        if suspect := _truth_as_corners(linked, predictions.score, literal):
            return [*found, suspect]
        hits, code, reading = max(_other_boxes(linked, probe, predictions.score) + _other_images(linked, probe, box))
        if _clearly_more(hits, literal, probe.rows.size):
            counts = (
                f"{hits:,} of the {probe.rows.size:,} most confident would land on an object, against {literal:,} now"
            )
            found.append(code.saying(f"The predictions of {predictions.origin} {reading.format(counts=counts)}"))
        elif not literal and probe.rows.size >= 3 and not explained:
            message = (
                f"None of the {probe.rows.size:,} most confident predictions of {predictions.origin} lands on any "
                "object. Check that the boxes are in the truth's coordinates (not those of a resized "
                "image), and the image ids."
            )
            found.append(warning_codes.NOTHING_OVERLAPS.saying(message))
    return found


def _other_boxes(linked: Linked, probe: _Probe, score: Floats) -> list[tuple[int, Code, str]]:
    side = linked.predictions
    raw, sizes = side.box[probe.rows], np.nan_to_num(linked.truth.known_sizes(), nan=1.0)[probe.image]
    tried = []
    for layout in LAYOUTS:
        if is_fractional(layout) == (np.abs(raw).max() <= 1.5):
            kind = {"xyxy": "corners", "xywh": "a corner and sizes", "cxcy": "a centre and sizes"}[layout[:4]]
            text = (
                f"look like {kind} ({layout}), but were read as {side.layout}: {{counts}}. "
                f"Give {spell('box_format', layout)}."
            )
            tried.append((probe.hits(to_xywh(raw, layout, sizes)), warning_codes.BOX_FORMAT, text))
        if format_named(side.format).positional_rows:
            second, last = (
                np.column_stack([raw[:, 1:], score[probe.rows]]),
                np.column_stack([score[probe.rows], raw[:, :3]]),
            )
            names = {"xyxy": "xmin,ymin,xmax,ymax", "xywh": "x,y,w,h", "cxcy": "cx,cy,w,h"}[layout[:4]].split(",")
            box = ",".join(name + "n" * is_fractional(layout) for name in names)
            for moved, where, columns in (
                (second, "second", f"class,score,{box}"),
                (last, "last", f"class,{box},score"),
            ):
                text = (
                    f"seem to have the score in the {where} column: {{counts}}. Give {spell('pred_columns', columns)}."
                )
                tried.append((probe.hits(to_xywh(moved, layout, sizes)), warning_codes.SCORE_COLUMN, text))
    text = "seem to have x and y swapped: {counts}. Write x first."
    return [*tried, (probe.hits(to_xywh(raw[:, [1, 0, 3, 2]], side.layout, sizes)), warning_codes.AXES_SWAPPED, text)]


def _other_images(linked: Linked, probe: _Probe, box: Floats) -> list[tuple[int, Code, str]]:
    side = linked.predictions
    if side.lists_images or any(key.name is not None for key in side.images):
        return []
    as_stems = ImageIndex(linked.truth.images, linked.truth.origin).by_stem_numbers(side.images)
    if as_stems is None:
        return []
    text = (
        "seem to use the numbers in the file names as image ids, not the truth's ids: {counts}. Add file_name to each."
    )
    return [
        (probe.hits(box, np.array(as_stems, np.int32)[side.image[probe.rows]]), warning_codes.IMAGE_IDS_ARE_STEMS, text)
    ]


def _other_classes(linked: Linked, probe: _Probe, row: Indices, partner: Integers) -> list[CodedWarning]:
    truth, side = linked.truth, linked.predictions
    label, true_label = linked.label[probe.rows][row], truth.label[partner]
    landed, agreeing = len(set(row.tolist())), len(set(row[label == true_label].tolist()))
    if 2 * agreeing >= landed:
        return []
    meetings = Counter(zip(side.label[probe.rows][row].tolist(), true_label.tolist(), strict=True))
    numbers = _numbers_of_true_classes(truth, side)
    shifts: Counter[int] = Counter()
    for (code, true), count in meetings.items():
        if isinstance(theirs := side.classes[code].id, int) and isinstance(ours := numbers[true], int):
            shifts[ours - theirs] += count
    shift = max((-1, 1), key=shifts.__getitem__)
    if shifts[shift] > max(2 * agreeing, landed / 2) and (shifts[shift] > 1 or label.min() < 0):
        message = (
            f"The class numbers of {side.origin} look off by one, as when one side counts from 0 and the other from 1: "
            f"shifted, {min(shifts[shift], landed):,} of {landed:,} boxes on an object would have its class, against "
            f"{agreeing:,} now. Give {spell('class_offset', shift + side.offset)}."
        )
        return [warning_codes.CLASS_OFFSET.saying(message)]
    usual = {code: (count, true) for (code, true), count in reversed(meetings.most_common())}
    if landed < 4 or sum(count for count, _ in usual.values()) < max(0.7 * landed, 2 * len(usual)):
        return []  # no other naming would fit either: the detector is just poor
    code, true = Counter(
        zip(side.label[probe.rows][row][label != true_label], true_label[label != true_label], strict=True)
    ).most_common(1)[0][0]
    message = (
        f"Only {agreeing:,} of {landed:,} confident boxes of {side.origin} that land on an object have its class; for "
        f"example, {str(side.classes[code])!r} keeps landing on {str(truth.classes[true])!r}. The two sides seem to "
        f"number or name their classes differently. Check {spell('names')}, or give {spell('rename')}."
    )
    return [warning_codes.CLASSES_MISMATCHED.saying(message)]


def _numbers_of_true_classes(truth: Source, side: Source) -> list[object]:
    """For each class of the truth, the number that a prediction needs in order to join it."""
    if side.has_class_names and truth.has_class_names:
        of_name = {key.name: key.id for key in side.classes} if side.indexed else {}
        return [of_name.get(key.name) for key in truth.classes]
    return [index if side.indexed and not truth.indexed else key.id for index, key in enumerate(truth.classes)]
