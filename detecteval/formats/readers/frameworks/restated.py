"""What a framework's object becomes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data.arrays import Flags, Floats, as_array, as_floats
from detecteval.data.problems import CodedWarning, InputError
from detecteval.geometry.registry import KEYPOINTS, SHAPE_KEYS, TURNED_BOXES

TURNED_KEY = SHAPE_KEYS[TURNED_BOXES]  # under which a dict holds turned boxes
KEYPOINTS_KEY = SHAPE_KEYS[KEYPOINTS]


class Restated(dict[str, Any]):
    """One image's dict, with what its object knows beyond the usual keys."""

    layout = "xyxy"  # of its `boxes`
    own_format = "xyxy"  # what the object had, which an option may repeat but not contradict
    vocabulary: Mapping[int, str]  # the names of its class numbers
    warnings: Sequence[CodedWarning] = ()
    unpadded_share: Floats | None = None  # of the width and height, at most, if the labels may be of a padded image

    def __init__(self, content: Mapping[str, Any]) -> None:
        super().__init__(content)
        self.vocabulary = {}


def rows_of(given: Any, width: int, what: str) -> Floats:
    numbers = as_floats(given)
    if numbers is None or (numbers.size and numbers.shape[-1:] != (width,)):
        raise InputError(f"{what} must hold {width} numbers for each label. Check their shape.")
    return numbers.reshape(-1, width)


class EnlargedMasks:
    """Masks of a network's input, brought to the image's own pixels one at a time, and only if they are wanted."""

    def __init__(self, masks: Any, corner: Sequence[int], content: Sequence[int], size: Sequence[int]) -> None:
        """The image fills `content` from `corner` on, and the rest is padding. All three have the height first."""
        self._masks = masks
        self._window = tuple(slice(start, start + length) for start, length in zip(corner, content, strict=True))
        self._size = size

    def __len__(self) -> int:
        return len(self._masks)

    def __iter__(self) -> Iterator[Flags]:
        height, width = self._size
        for mask in self._masks:
            pixels = np.asarray(as_array(mask[self._window]), np.float32)
            yield _stretched(_stretched(pixels, height).T, width).T > 0.5


def _stretched(pixels: Any, length: int) -> Any:
    """To so many rows, linearly between the centres of the old ones."""
    old = len(pixels)
    if old == length:
        return pixels
    position = ((np.arange(length) + 0.5) * old / length - 0.5).clip(0, old - 1)
    before = position.astype(int)
    share = (position - before).astype(np.float32)[:, None]
    return pixels[before] * (1 - share) + pixels[np.minimum(before + 1, old - 1)] * share
