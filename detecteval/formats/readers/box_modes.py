"""Detectron2's bbox_mode, which says for each box what its list of numbers is."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from detecteval.data.keys import to_id
from detecteval.data.problems import quoted
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import to_xywh

TURNED_MODE = "XYWHA_ABS"
_NAMES = {"0": "XYXY_ABS", "1": "XYWH_ABS", "2": "XYXY_REL", "3": "XYWH_REL", "4": TURNED_MODE}
_LAYOUTS = {"XYXY_ABS": "xyxy", "XYWH_ABS": "xywh"}


def with_box_modes(source: Source, modes: Sequence[object]) -> Source:
    """`modes` has one for each row. Where it is blank, the row keeps the source's layout."""
    names = list(map(mode_name, modes))
    if not any(names):
        return source
    faults = {row: _fault(modes[row], name) for row, name in enumerate(names) if name and name not in _LAYOUTS}
    source = dataclasses.replace(source, faults={**source.faults, **faults})
    layouts = np.array([_LAYOUTS.get(name, source.layout) for name in names])
    in_use = set(layouts[~np.isnan(source.box[:, 0])].tolist())
    if len(in_use) == 1:  # the numbers stay as they are, so that an option can still name their layout
        return dataclasses.replace(source, layout=in_use.pop())
    box = source.box.copy()
    for layout in in_use:
        box[layouts == layout] = to_xywh(box[layouts == layout], layout)
    return dataclasses.replace(source, box=box, layout="xywh")


def mode_name(mode: object) -> str:
    """From its number, or from its name as in "BoxMode.XYXY_ABS"."""
    if mode is None or mode == "":
        return ""
    identifier = to_id(mode)
    word = str(mode if identifier is None else identifier).upper().removeprefix("BOXMODE.")
    return _NAMES.get(word, word)


def _fault(mode: object, name: str) -> str:
    shown = name if name in _NAMES.values() else quoted(mode)
    return f"bbox_mode is {shown}, which is not supported. Convert the box to XYXY_ABS (0) or XYWH_ABS (1)."
