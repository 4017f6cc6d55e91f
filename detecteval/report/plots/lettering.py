"""Users' names as text in a figure: short enough, literal, and in a font that has their characters."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text

from detecteval.data.problems import printable

FONT = "DejaVu Sans"  # comes with matplotlib
POINTS = 8.0
NAME_WIDTH = 1.3  # inches that a user's name may take, as a rule
POINTS_PER_INCH = 72
_MOST_CHARACTERS = 80
_UNPRINTABLE = ("Cc", "Cs", "Cn", "Zl", "Zp")  # Unicode's categories of controls, non-characters and line breaks
_MEASURING_POINTS = 100
_FIXED_POINT_ONE = 65536  # FreeType measures in 16.16 fixed point
_REGULAR_WEIGHT = 400


def width_of(text: str, points: float = POINTS) -> float:
    """In inches."""
    return sum(map(_advance, text)) * points / POINTS_PER_INCH


def shortened(name: str, inches: float, points: float = POINTS) -> str:
    """On one line, with the middle cut out: names tend to differ at their ends."""
    name = "".join(" " if unicodedata.category(char) in _UNPRINTABLE else char for char in name)
    name = printable(name)  # what is left of the controls would reorder the text
    text = name
    kept = min(len(name) - 1, _MOST_CHARACTERS)
    while kept > 1 and width_of(text, points) > inches:
        from_end = kept // 2
        from_start = kept - from_end
        text = f"{name[:from_start]}…{name[-from_end:]}"
        kept -= 1
    return text


def as_written(texts: Iterable[Text]) -> None:
    """Set on each text, since a caller's figure is drawn after our style is gone."""
    for text in texts:
        text.set(parse_math=False, usetex=False)
        if not text.get_text().isascii():
            text.set_fontfamily([*families_for(text.get_text()), "sans-serif"])


def families_for(text: str) -> list[str]:
    """Our own font, and those that have the characters that it lacks."""
    if text.isascii():
        return [FONT]
    return list(dict.fromkeys([FONT, *map(_family_with, text.replace("\n", ""))]))


@cache
def _advance(char: str) -> float:
    """In ems. Characters from other fonts count as square."""
    font = font_manager.get_font(font_manager.findfont(FONT))
    if not font.get_char_index(ord(char)):
        return 1.0
    font.set_size(_MEASURING_POINTS, POINTS_PER_INCH)
    glyph = font.load_char(ord(char), LoadFlags.NO_HINTING)
    return glyph.linearHoriAdvance / _FIXED_POINT_ONE / _MEASURING_POINTS


@lru_cache(maxsize=8192)
def _family_with(char: str) -> str:
    for family in _families():
        if ord(char) in _characters(family):
            return family
    return FONT


@cache
def _families() -> list[str]:
    """The installed families that can set text, the most fitting first."""
    fonts = font_manager.fontManager.ttflist
    regular = {font.name for font in fonts if font.style == "normal" and font.weight == _REGULAR_WEIGHT}
    return sorted(filter(_is_for_text, regular), key=_preference)


def _is_for_text(family: str) -> bool:
    """Not a font of placeholders, of TeX's symbols or of emoji, nor one that the system hides."""
    return not family.startswith(("Last Resort", "cm", ".")) and "Emoji" not in family


def _preference(family: str) -> tuple[bool, bool, bool, str]:
    """Sorts our own font first, then those without serifs for Chinese, Japanese and Korean, then others without."""
    return family != FONT, "Sans CJK" not in family, "Sans" not in family, family


@cache
def _characters(family: str) -> frozenset[int]:
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # an unreadable font only means trying the next
        return frozenset()
