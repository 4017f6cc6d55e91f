"""A COCO file that has been scanned into columns, but not turned into Python objects."""

import json
from typing import Any, NamedTuple

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.geometry.scanned import parsed_texts
from detecteval.kernels import scan


class Rows(NamedTuple):
    """Annotations as columns. `image` and `label` index ids that are spelt as given: 7 is not "7"."""

    image_ids: list[Any]
    class_ids: list[Any]
    image: Indices
    label: Indices
    box: Floats
    score: Floats  # empty for the truth
    area: Floats  # empty for a results file
    crowd: Flags


class Unparsed(NamedTuple):
    text: bytes  # kept, since a temporary file may be gone before its objects are wanted
    scored: bool
    header: dict[str, Any]  # the document without its annotations; for results, the truth's
    rows: Rows

    def values(self, key: str) -> list[Any]:
        """Each annotation's value under `key`, or None."""
        found = scan.scan_coco(self.text, scored=self.scored, shape=key, as_text=True)
        if found is None:
            document = json.loads(self.text)
            return [record.get(key) for record in (document if self.scored else document["annotations"])]
        return list(parsed_texts(found.shapes.texts))


def scan_text(text: bytes, truth_header: dict[str, Any] | None = None) -> Unparsed | None:
    """The truth, or results for `truth_header`. None where only a full parse can decide."""
    scored = truth_header is not None
    # Records may lack a box only where a shape is asked for.
    found = scan.scan_coco(text, scored=scored, shape="") or scan.scan_coco(text, scored=scored, shape="keypoints")
    if found is None:
        return None
    document = json.loads(found.rest)
    if (document if scored or isinstance(document, list) else document.get("annotations")) != scan.SCANNED:
        return None
    header = document if truth_header is None else truth_header
    if not isinstance(header, dict) or not {"images", "categories"} <= header.keys():
        return None
    image_ids, class_ids = (
        [json.loads(b"[" + key + b"]")[0] for key in keys] for keys in (found.images, found.classes)
    )
    return Unparsed(text, scored, header, Rows(image_ids, class_ids, *found[3:9]))
