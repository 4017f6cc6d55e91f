"""The value of `pred_frame`: how an image was changed on its way into the network."""

import math
from typing import Any, NamedTuple

from detecteval.options.values import refusal

_TAKE_TWO_SIDES = ("letterbox", "yolo", "resize", "short-side")
_KINDS = (*_TAKE_TWO_SIDES, "rect", "long-side", "scale")
_LARGEST = 1e7
_WANTED = (
    "letterbox:640, yolo:640x384, rect:640, resize:512, resize:640x480, long-side:640, short-side:800 or scale:0.5"
)


class Frame(NamedTuple):
    """Where one number is given, such as a side or a factor, it is both the width and the height.

    For "short-side", a second number is the most that the long side may have.
    """

    kind: str
    width: float
    height: float

    @classmethod
    def parse(cls, text: str) -> "Frame":
        """Raises ValueError for anything but KIND:NUMBER and KIND:WIDTHxHEIGHT."""
        kind, _, size = text.lower().partition(":")
        numbers = [float(number) for number in size.split("x")]
        most_numbers = 2 if kind in _TAKE_TWO_SIDES else 1
        is_usable = all(math.isfinite(number) and 1 / _LARGEST < number < _LARGEST for number in numbers)
        if kind not in _KINDS or len(numbers) > most_numbers or not is_usable:
            raise ValueError(text)
        return cls(kind, numbers[0], numbers[-1])

    @property
    def needs_sizes(self) -> bool:
        return self.kind != "scale"

    def __str__(self) -> str:
        size = f"{self.width:g}" if self.width == self.height else f"{self.width:g}x{self.height:g}"
        return f"{self.kind}:{size}"


def checked_frame(option: str, value: Any) -> str:
    try:
        return str(Frame.parse(str(value)))
    except ValueError:
        raise refusal(option, value, f"one of these forms: {_WANTED}") from None
