"""A few odd lines, or decimal commas, change neither what a table holds nor which reader takes the other lines."""

import random

import numpy as np
import pytest
from writers import write

from detecteval import InputError
from detecteval.formats.readers import box_table
from detecteval.formats.source.request import Reading
from detecteval.formats.tables import delimited
from detecteval.formats.tables.read import read_table
from detecteval.options.option import declarations
from detecteval.options.reading import ReadingOptions

HEADER = "image,class,x,y,w,h,score"
ODD_LINES = ["e.jpg,,,,,,", "e.jpg,NA,NA,NA,NA,NA,NA", ",,,,,,", "", "# a comment", "# padded,,,,,,", HEADER]
SPELLINGS = [(",", "{}.5"), (";", "{},5"), ("\t", "{},5"), (",", '"{},5"'), (",", '"{}.5"')]


def read_boxes(path, columns=None):
    options = dict.fromkeys(declarations(ReadingOptions)) | {"pred_columns": columns}
    return box_table.read(path, Reading.of(options).side(scored=True))


@pytest.mark.usefixtures("native")
@pytest.mark.parametrize("columns", [None, HEADER])
@pytest.mark.parametrize("odd", ODD_LINES)
@pytest.mark.parametrize(("separator", "number"), SPELLINGS)
def test_only_odd_lines_take_the_slow_way(separator, number, odd, columns, tmp_path, monkeypatch):
    general = delimited.table_of_rows

    def few_rows(header, rows, *more, **options):
        rows = list(rows)
        assert len(rows) <= 1
        return general(header, rows, *more, **options)

    monkeypatch.setattr(delimited, "table_of_rows", few_rows)
    lines = [separator.join([f"{row}.jpg", "cat", *[number.format(row)] * 5]) for row in range(20)]
    lines.insert(7, odd.replace(",", separator))
    source = read_boxes(write(tmp_path / "p.csv", "\n".join([HEADER.replace(",", separator), *lines])), columns)
    assert source.box.tolist() == [[row + 0.5] * 4 for row in range(20)]
    assert source.place(6).endswith("line 8")
    assert source.place(7).endswith("line 10")
    assert len(source.images) == 20 + odd.startswith("e.jpg")


def random_text(rng):
    separator, number = rng.choice(SPELLINGS)
    strays = ["1,234", "1.234", "2.5", "2,5", "oops", "", "NA", '"', '"a,b"', 'a"b', " 3", "5%", "#1", "-"]
    lines = [HEADER.replace(",", separator)]
    for _ in range(rng.randint(0, 12)):
        cells = [f"{rng.randrange(4)}.jpg", rng.choice("ab"), *(number.format(rng.randrange(9)) for _ in range(5))]
        if rng.random() < 0.1:
            cells[rng.randrange(7)] = rng.choice(strays)
        odd = rng.choice([*ODD_LINES, "a.jpg,a,1", "  ", "#1.jpg,a,1,1,1,1,1"]).replace(",", separator)
        lines.append(odd if rng.random() < 0.15 else separator.join(cells))
    return rng.choice(["\n", "\r\n"]).join(lines) + rng.choice(["", "\n"])


def boxes_of(path):
    source = read_boxes(path)
    rows = np.column_stack([source.image, source.label, source.box, source.score]).tolist()
    return source.images, source.classes, rows, sorted(source.faults.items()), list(map(source.place, range(len(rows))))


def names_of(path):
    table = read_table(path, [["image"], ["class"]])
    return [(table.cell(row, 0), table.cell(row, 6), table.place(row)) for row in range(table.row_count)]


@pytest.mark.usefixtures("native")
@pytest.mark.parametrize("read", [boxes_of, names_of])
def test_both_ways_give_one_table(read, tmp_path, monkeypatch):
    def outcome(path, kernels):
        monkeypatch.setenv("DETECTEVAL_KERNELS", kernels)
        try:
            return repr(read(path))
        except InputError as error:
            return str(error)

    rng = random.Random(0)
    for _ in range(200):
        text = random_text(rng)
        path = write(tmp_path / "p.csv", text)
        assert outcome(path, "native") == outcome(path, "numpy"), text
