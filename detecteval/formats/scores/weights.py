"""Naming a column of counts or weights, which `classify` and `ranked` do not apply."""

from collections.abc import Collection

import numpy as np

from detecteval.data.arrays import Flags
from detecteval.data.problems import CodedWarning, InputError
from detecteval.formats.scores.class_columns import counts_rows
from detecteval.formats.tables.table import Table
from detecteval.formats.tables.unused import WEIGHT, unused_warnings

_OF_A_BODY = ("height", "bmi", "age", "sex", "gender")  # beside these, "weight" is the patient's


def weight_warnings(table: Table, taken: Collection[int | None], kept: Flags) -> list[CodedWarning]:
    """The columns in `taken` have other roles."""
    of_patient = table.columns_called("weight") if table.columns_called(*_OF_A_BODY) else []
    spare = {
        title: column for column, title in enumerate(table.header) if column not in taken and column not in of_patient
    }

    def departs(title: str, neutral: float) -> bool:
        try:
            values = table.numbers(spare[title])
        except InputError:
            return False
        used = values[kept]
        return bool((used[~np.isnan(used)] != neutral).any()) and not counts_rows(title, values)

    return unused_warnings(table.origin, spare, [WEIGHT], departs)
