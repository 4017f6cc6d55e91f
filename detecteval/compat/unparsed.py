"""A COCO file that has been scanned into columns, but not turned into Python objects."""

import json
from typing import Any, NamedTuple

from detecteval.data.arrays import Array, Flags, Floats, Indices
from detecteval.formats.source.object_ids import scanned_ids
from detecteval.geometry.scanned import parsed_texts
from detecteval.kernels import scan


class AnnotationColumns(NamedTuple):
    """`image` and `label` index ids that are spelt as given: 7 is not "7"."""

    image_ids: list[Any]
    class_ids: list[Any]
    image: Indices
    label: Indices
    box: Floats
    score: Floats  # empty for the truth
    area: Floats  # empty for a results file
    crowd: Flags
    ids: Array | None = None  # empty for results


class Unparsed(NamedTuple):
    text: bytes  # kept, since a temporary file may be gone before its objects are wanted
    scored: bool
    header: dict[str, Any]  # the document without its annotations; for results, the truth's
    columns: AnnotationColumns

    def values(self, key: str) -> list[Any]:
        """Each annotation's value under `key`, or None."""
        scanned = scan.scan_coco(self.text, scored=self.scored, shape=key, as_text=True)
        if scanned is not None:
            return list(parsed_texts(scanned.shapes.texts))
        document = json.loads(self.text)
        records = document if self.scored else document["annotations"]
        return [record.get(key) for record in records]


def scan_text(text: bytes, truth_header: dict[str, Any] | None = None) -> Unparsed | None:
    """The truth, or results for `truth_header`. None where only a full parse can decide."""
    scored = truth_header is not None
    scanned = scan.scan_coco(text, scored=scored, shape="")
    if scanned is None:  # records may lack a box only where a shape is asked for
        scanned = scan.scan_coco(text, scored=scored, shape="keypoints")
    if scanned is None:
        return None
    document = json.loads(scanned.rest)
    should_be_a_list = scored or isinstance(document, list)
    in_place_of_records = document if should_be_a_list else document.get("annotations")
    if in_place_of_records != scan.SCANNED:
        return None
    header = truth_header if scored else document
    if not isinstance(header, dict) or not {"images", "categories"} <= header.keys():
        return None
    columns = AnnotationColumns(
        image_ids=_ids_of(scanned.images),
        class_ids=_ids_of(scanned.classes),
        image=scanned.image,
        label=scanned.label,
        box=scanned.box,
        score=scanned.score,
        area=scanned.area,
        crowd=scanned.crowd,
        ids=scanned_ids(scanned),
    )
    return Unparsed(text, scored, header, columns)


def _ids_of(texts: list[bytes]) -> list[Any]:
    """Each text is the JSON of an id, which a comma and a name may follow."""
    return [json.loads(b"[" + text + b"]")[0] for text in texts]
