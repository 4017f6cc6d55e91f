"""Splitting the ragged lines of label files into cells, each line on its own."""

from collections.abc import Sequence

from detecteval.formats.tables.delimited import split_rows

FEWEST_FIELDS = 5  # of a line in a label file
_PADDING = " \t,;\x1a"  # the last is the end-of-file mark of DOS


def is_padding(text: str) -> bool:
    return not text.strip(_PADDING)


def label_lines(text: str) -> list[tuple[int, str]]:
    """The lines of a label file with their numbers, except comments and those without content."""
    lines = enumerate(text.splitlines(), 1)
    return [(number, line) for number, line in lines if not is_padding(line) and not line.lstrip().startswith("#")]


def split_line(line: str, width: int = 0) -> list[str]:
    """The cells of a line on its own. Blank ones at its end are kept only as far as they fill the `width`."""
    cells = _split_at_likeliest_separator(line)
    if len(cells) < width and max(map(line.count, ",;\t")) >= width - 1:
        return cells + [""] * (width - len(cells))
    return cells


def _split_at_likeliest_separator(line: str) -> list[str]:
    """Tabs, semicolons, spaces or commas, whichever first gives the fields that every line has."""
    for separator in ("\t", ";"):
        if line.count(separator) >= FEWEST_FIELDS - 1:
            cells = line.strip().rstrip(separator).split(separator)
            return [cell.strip().strip('"') for cell in cells]
    words = line.split()
    if line.count(",") < FEWEST_FIELDS - 1:
        return words
    if len(words) >= FEWEST_FIELDS and _commas_are_decimal(words):
        return words
    _, cells = next(split_rows(line.strip().rstrip(","), ","), (1, words))
    return [cell.strip() for cell in cells]


def _commas_are_decimal(words: Sequence[str]) -> bool:
    return not any(word.endswith(",") or word.count(",") > 1 for word in words)


def split_anew(cells: list[str], separator: str, width: int) -> tuple[list[str], bool]:
    """A row that does not fit its table, split as a line on its own; and whether spaces are what split it."""
    if any(separator in cell for cell in cells):  # it has quotes, which show that the separator is right
        return cells, separator == " "
    line = separator.join(cells)
    cells = split_line(line, width)
    return cells, cells == line.split() and line.count("\t") < FEWEST_FIELDS - 1
