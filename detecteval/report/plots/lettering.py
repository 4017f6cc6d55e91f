"""Users' names as text in a figure: short enough, literal, and in a font that has their characters."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text

FONT = "DejaVu Sans"  # comes with matplotlib
POINTS = 8.0


def width_of(text: str, points: float = POINTS) -> float:
    """In inches."""
    return sum(map(_advance, text)) * points / 72


def shortened(name: str, inches: float, points: float = POINTS) -> str:
    """On one line, with the middle cut out: names tend to differ at their ends."""
    name = "".join(" " if unicodedata.category(char) in ("Cc", "Cs", "Cn", "Zl", "Zp") else char for char in name)
    text, kept = name, min(len(name) - 1, 80)
    while kept > 1 and width_of(text, points) > inches:
        text = f"{name[: (kept + 1) // 2]}…{name[-(kept // 2) :]}"
        kept -= 1
    return text


def as_written(texts: Iterable[Text]) -> None:
    """Set on each text, since a caller's figure is drawn after our style is gone."""
    for text in texts:
        text.set(parse_math=False, usetex=False)
        if not text.get_text().isascii():
            families = dict.fromkeys([FONT, *map(_family_with, text.get_text().replace("\n", ""))])
            text.set_fontfamily([*families, "sans-serif"])


@cache
def _advance(char: str) -> float:
    """In ems. Characters from other fonts count as square."""
    font = font_manager.get_font(font_manager.findfont(FONT))
    if not font.get_char_index(ord(char)):
        return 1.0
    font.set_size(100, 72)
    return font.load_char(ord(char), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


@lru_cache(maxsize=8192)
def _family_with(char: str) -> str:
    return next((family for family in _families() if ord(char) in _characters(family)), FONT)


@cache
def _families() -> list[str]:
    upright = {font.name for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)}
    usable = [name for name in upright if not name.startswith(("Last Resort", "cm", ".")) and "Emoji" not in name]
    return sorted(usable, key=lambda name: (name != FONT, "Sans CJK" not in name, "Sans" not in name, name))


@cache
def _characters(family: str) -> frozenset[int]:
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # an unreadable font only means trying the next
        return frozenset()
