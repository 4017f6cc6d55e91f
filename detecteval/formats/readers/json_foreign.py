"""Well-known JSON that is not supported. It is refused by name, before its numbers can be taken for boxes."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from detecteval.data.problems import InputError

_AS_COCO = "Export or convert it to COCO JSON."
# What it is, the keys that give it away, and the remedy.
_FOREIGN = (
    ("COCO's panoptic format", ("segments_info",), "Give the instances file, or make each segment an annotation."),
    ("Label Studio's JSON", ("from_name", "rectanglelabels", "polygonlabels"), _AS_COCO),
    ("the VGG Image Annotator's (VIA) JSON", ("shape_attributes", "_via_img_metadata", "vid_list"), _AS_COCO),
    ("Supervisely's JSON", ("classTitle",), _AS_COCO),
    ("Labelbox's JSON", ("data_row", "Labeled Data"), _AS_COCO),
    ("Datumaro's JSON", ("dm_format_version",), _AS_COCO),
    ("V7 Darwin's JSON", ("schema_ref",), _AS_COCO),
    ("FiftyOne's JSON", ("_cls",), _AS_COCO),
    ("a SageMaker manifest", ("source-ref",), _AS_COCO),
    ("Vertex AI's JSON", ("boundingBoxAnnotations", "displayNames"), _AS_COCO),
    ("BDD100K's JSON", ("box2d",), _AS_COCO),
    ("CrowdHuman's ODGT", ("gtboxes",), _AS_COCO),
    ("nuScenes' JSON of boxes in 3D", ("sample_token",), "Give boxes in the image, as COCO JSON."),
    ("GeoJSON", ("FeatureCollection",), "Give boxes in pixels, as COCO JSON."),
    ("YouTube-VIS's JSON of tracks", ("segmentations",), "Give each frame as an image, in COCO JSON."),
    ("TensorFlow's output, with y before x", ("detection_boxes",), "Write the boxes as xmin, ymin, xmax and ymax."),
)
_ITEMS_SEEN = 5  # of each list
_VALUES_SEEN = 12  # of each dictionary
_LEVELS_SEEN = 7
_MOST_KEYS = 20_000


def refuse_foreign(document: Any, origin: str) -> None:
    keys = set(itertools.islice(_first_keys(document, _LEVELS_SEEN), _MOST_KEYS))
    if isinstance(document, Mapping) and isinstance(document.get("type"), str):
        keys.add(document["type"])
    for title, marks, remedy in _FOREIGN:
        if mark := next((mark for mark in marks if mark in keys), None):
            raise InputError(f'{origin}: it has "{mark}", so it is {title}, which is not supported. {remedy}')


def _first_keys(node: Any, levels: int) -> Iterator[object]:
    children: Any = ()
    if isinstance(node, Mapping):
        yield from itertools.islice(node, _VALUES_SEEN * _ITEMS_SEEN)
        children = itertools.islice(node.values(), _VALUES_SEEN)
    elif isinstance(node, list | tuple):
        children = node[:_ITEMS_SEEN]
    for child in children if levels else ():
        yield from _first_keys(child, levels - 1)
