"""The suspected labels that the page offers for review: `Suspects` in `script/types.d.ts`."""

from typing import NamedTuple

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.suspects import Suspects
from detecteval.data.arrays import Array
from detecteval.data.problems import printable
from detecteval.report.page.scene import ABSENT, Part, Scene
from detecteval.report.writers.csv_text import lines_of

_MOST_SUSPECTS = 2_000


class Review(NamedTuple):
    first: Suspects
    table: Columns  # of all

    @classmethod
    def of(cls, curves: Curves) -> "Review":
        suspects = curves.label_suspects()
        return cls(suspects.take(np.arange(min(suspects.image.size, _MOST_SUSPECTS))), curves.label_suspect_table())

    def rows(self) -> Array:
        """The predictions that speak against them."""
        return self.first.row[self.first.row >= 0]

    def columns(self, scene: Scene) -> Part:
        kept = np.flatnonzero(scene.image_place[self.first.image] != ABSENT)
        suspects = self.first.take(kept)
        table = {key: column[kept] for key, column in self.table.items()}
        header, *lines = lines_of([table, *zip(*(column.tolist() for column in table.values()), strict=True)])
        return {
            "header": header,
            "lines": lines,
            "image": scene.image_place[suspects.image],
            "label": suspects.label,
            # A suspect without an object or a row has -1 for it, which picks the last.
            "object": np.append(scene.object_place, np.int64(ABSENT))[suspects.object],
            "row": np.append(scene.row_place(), np.int64(ABSENT))[suspects.row],
            "id": ["" if given is None else printable(str(given)) for given in table["object_id"].tolist()],
            "kind": table["kind"].tolist(),
            "reason": list(map(printable, table["reason"].tolist())),
            "suspicion": suspects.suspicion,
            "total": self.table["kind"].size,
        }
