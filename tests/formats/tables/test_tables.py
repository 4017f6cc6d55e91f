import random

import pytest
from scanner_cases import table_scanner_accepts
from writers import write

from detecteval.formats.tables.read import read_table


def scores(tmp_path, cells, separator=";"):
    text = f"id{separator}score\n" + "".join(f"007{separator}{cell}\n" for cell in cells)
    table = read_table(write(tmp_path / "a.csv", text), [["id"], ["score"]], numeric=[["score"]])
    assert table.text(0).values == ["007"]
    return table.numbers(1).tolist()


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,5", "1,234"], [0.5, 1.234]),
        (["0,5", "1.234"], [0.5, 1234]),
        (["0.5", "1,234"], [0.5, 1234]),
        (["1.234", "2"], [1.234, 2]),
        (["1.234,5", "1 234,5", "1'234.5"], [1234.5] * 3),
        (["22.6%", ".5", "+1E-2", "−3", " ５ "], [0.226, 0.5, 0.01, -3, 5]),
    ],
)
def test_number_spellings(tmp_path, cells, expected):
    assert scores(tmp_path, cells) == expected


@pytest.mark.usefixtures("native")
def test_the_table_scanner_equals_the_general_readers():
    rng = random.Random(0)
    assert 100 < sum(table_scanner_accepts(rng) for _ in range(1000)) < 900
