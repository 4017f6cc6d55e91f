"""Points, solid boxes and turned boxes in one text file per image, whose columns the user has named."""

import re
from collections.abc import Mapping
from pathlib import Path

from detecteval.data.problems import counted
from detecteval.formats.files.decoding import read_text
from detecteval.formats.readers.box_columns import looks_numeric, named_columns
from detecteval.formats.readers.box_table import as_label_rows, source_of_table
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.lines import label_lines
from detecteval.formats.tables.table import Table


def read_shape_files(labels: Mapping[str, str], origin: str, side: Side) -> Source:
    """As one table with a column of images, in which a file without rows leaves a blank one."""
    names = named_columns(side)
    blank = [""] * len(names)
    rows: list[list[str]] = []
    places = []
    faults = {}
    warnings = []
    for image, path in labels.items():
        text, decoding_warnings = read_text(Path(path), side.options["encoding"])
        warnings += decoding_warnings
        lines = [(number, _cells(line, len(names))) for number, line in label_lines(text)]
        if lines and not any(map(looks_numeric, lines[0][1])):  # a header
            del lines[0]
        for number, cells in lines or [(1, blank)]:
            if len(cells) != len(names):
                faults[len(rows)] = f"{counted(len(cells), 'field')}, but {len(names)} are named. Mend the line."
            rows.append([image, *(cells if len(cells) == len(names) else blank)])
            places.append((path, number))
    table = Table(
        origin=origin,
        header=["image", *names],
        columns={column: Coded.of([row[column] for row in rows]) for column in range(len(names) + 1)},
        place=lambda row: "{}, line {}".format(*places[row]),
        measured=range(1, len(names) + 1),
        warnings=warnings,
        is_headerless=True,
        faults=faults,
    )
    reading = side.reading.with_options(split=None)  # the split has chosen the files already
    return as_label_rows(source_of_table(table, side._replace(columns=table.header, reading=reading)))


def _cells(line: str, width: int) -> list[str]:
    """By the first separator that gives the row its width."""
    line = line.strip(" \t,;")
    splits = [re.split(separator, line) for separator in (r"\t", ";", r",?\s+", ",")]
    cells = next((cells for cells in splits if len(cells) == width), max(splits, key=len))
    return [cell.strip().strip('"') for cell in cells]
