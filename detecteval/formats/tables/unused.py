"""Saying what was not used: the columns and keys that could bear on the score."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, examples
from detecteval.data.warning_codes import Code
from detecteval.formats.tables.shape_titles import ANGLES, IN_DEPTH
from detecteval.formats.tables.table import header_key
from detecteval.geometry.registry import SHAPE_KEYS, SOLID_BOXES, TURNED_BOXES


class Bearing(NamedTuple):
    """Something that a column or key may say, and that the score would depend on."""

    code: Code
    titles: tuple[str, ...]
    consequence: str  # and the remedy
    neutral: float = 0  # the value that changes nothing


# A bare "rad" may be a radiologist.
ANGLE = Bearing(
    warning_codes.TURNED_BOXES,
    (*(title for titles in ANGLES.values() for title in titles if title != "rad"), "rbox", SHAPE_KEYS[TURNED_BOXES]),
    "The boxes seem to be rotated, but are scored upright, so the numbers are not those of an oriented scorer.",
)
DEPTH = Bearing(
    warning_codes.SOLID_BOXES,
    ("zmin", "zmax", "z0", "z1", "z2", *IN_DEPTH["cz"], SHAPE_KEYS[SOLID_BOXES]),
    "The boxes seem to be three-dimensional, but are scored in the plane, where boxes at any depth overlap. "
    "If they are slices, make each an image of its own.",
)
TILE_OFFSET = Bearing(
    warning_codes.DATA_UNUSED,
    ("tile_x", "tile_y", "offset_x", "offset_y", "x_offset", "y_offset", "patch_x", "patch_y", "shift_amount"),
    "If the boxes are in the coordinates of a tile, add its offset to them.",
)
WEIGHT = Bearing(
    warning_codes.DATA_UNUSED,
    (
        *("count", "counts", "n", "freq", "frequency", "weight", "weights", "wt", "sample_weight", "case_weight"),
        *(prefix + noun for prefix in ("", "n_", "num_", "number_of_") for noun in ("cases", "patients", "samples")),
    ),
    "Each row counts once, whatever its count or weight. If a row stands for several cases, repeat it.",
    neutral=1,
)
OF_BOXES = (ANGLE, DEPTH, TILE_OFFSET)


def unused_warnings(
    origin: str, titles: Iterable[str], bearings: Sequence[Bearing], departs: Callable[[str, float], bool]
) -> list[CodedWarning]:
    """`titles` are the columns or keys that were not read. `departs(title, value)` says if one holds another number."""
    titles = list(titles)
    warnings = []
    for bearing in bearings:
        known = set(map(header_key, bearing.titles))
        unused = [title for title in titles if header_key(title) in known and departs(title, bearing.neutral)]
        if unused:
            verb = "was" if len(unused) == 1 else "were"
            message = f"In {origin}, {examples(unused)} {verb} not used. {bearing.consequence}"
            warnings.append(bearing.code.saying(message))
    return warnings
