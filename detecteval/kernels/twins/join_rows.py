"""Long tables as text."""

import itertools
import math

from detecteval.data.arrays import Bytes, Floats, Integers

FLOAT = 0
WHOLE = 1
TEXT = 2  # the cell is the number of a text


def join_rows(cells: Floats, kinds: Bytes, texts: Bytes, text_starts: Integers) -> bytes:
    """Commas between the cells, and CRLF after each row. `cells` are by [column, row].

    A float is written as by `repr`, but NaN as nothing. Texts are copied as they are.
    """
    pieces = [texts[start:end].tobytes() for start, end in itertools.pairwise(text_starts.tolist())]
    writers = {
        FLOAT: lambda cell: b"" if math.isnan(cell) else b"%r" % cell,
        WHOLE: lambda cell: b"%d" % cell,
        TEXT: lambda cell: pieces[int(cell)],
    }
    columns = [map(writers[kind], column) for kind, column in zip(kinds.tolist(), cells.tolist(), strict=True)]
    return b"".join(b",".join(row) + b"\r\n" for row in zip(*columns, strict=True))
