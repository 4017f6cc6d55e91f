import csv
import io

import numpy as np

from detecteval.report.writers.csv_text import columns_as_csv


def test_long_tables_are_written_as_the_csv_module_writes_them(either_kernel):
    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, 1.0, 1e-4, 9.99e-5, 1e16, 1e16 - 2, 5e-324, -1.7976931348623157e308, np.inf, -np.inf, np.nan]
    floats = np.concatenate([edges, rng.normal(size=5000) * 10.0 ** rng.integers(-20, 20, 5000)])
    texts = np.array(["a,b", 'say "x"', "two\nlines", "", None, "고양이", 2**70, "=1+1"], object)
    columns = {
        "text": rng.choice(texts, floats.size),
        "float": floats,
        "whole": rng.integers(-(2**40), 2**40, floats.size),
        "flag": rng.random(floats.size) < 0.5,
    }
    expected = io.StringIO()
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    safe = [["'=1+1" if cell == "=1+1" else None if cell != cell else cell for cell in row] for row in rows]
    csv.writer(expected).writerows([list(columns), *safe])
    assert columns_as_csv(columns) == expected.getvalue().encode("utf-8-sig")
    assert (
        columns_as_csv({key: column[:0] for key, column in columns.items()}) == b"\xef\xbb\xbftext,float,whole,flag\r\n"
    )
