"""The splits that a table of all images says."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning
from detecteval.formats.source.image_index import ABSENT
from detecteval.formats.source.image_lists import lines_or_table, names_in, spelt_as_in
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import chosen_split
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.identifiers import group_names
from detecteval.formats.tables.image_columns import PERSON
from detecteval.formats.tables.splits import blank_split_warnings, shared_group_warnings, splits_in
from detecteval.formats.tables.table import Table

if TYPE_CHECKING:
    from detecteval.formats.join.image_attributes import ImageTable


class ImageSplits(NamedTuple):
    table: Table
    splits: Coded  # by row
    chosen: str | None  # None stands for all
    warnings: list[CodedWarning]

    @classmethod
    def read(cls, path: Path, reading: Reading) -> "ImageSplits | None":
        """None unless the list of images is a table with a column of splits."""
        table = lines_or_table(path, reading.options["encoding"])
        if not isinstance(table, Table) or not table.row_count or (splits := splits_in(table)) is None:
            return None
        if reading.options["only_images"] is not None:
            return cls(table, splits, None, [])
        chosen, warnings = chosen_split(splits.values, path, reading.side(scored=False))
        return cls(table, splits, chosen, warnings if chosen is None else blank_split_warnings(table, splits))

    def images_of(self, split: str, truth: Source) -> list[Key]:
        names = names_in(self.table)
        own = [names.values[code] for code in names.codes[self.splits.rows_holding(split)].tolist()]
        return [Key(None, name) for name in spelt_as_in(truth, own)]

    def overlap_warnings(self, truth: Source, groups: "ImageTable | None") -> list[CodedWarning]:
        """Without `groups`, the table's own patients count, or else its images."""
        if groups is not None:
            return shared_group_warnings(self._pairs_by(groups, truth), self.chosen, "group", self.table.origin)
        people = self.table.columns_called(*PERSON)
        cells = group_names(self.table.text(people[0]), self.table.origin)[0] if people else names_in(self.table)
        pairs, _ = Coded.pairs(cells, self.splits)
        return shared_group_warnings(pairs, self.chosen, "patient" if people else "image", self.table.origin)

    def _pairs_by(self, groups: "ImageTable", truth: Source) -> list[tuple[str, str]]:
        """Each image's group and split."""
        (group_of_row,) = groups.columns.values()
        return [
            (group_of_row[row], split)
            for split in self.splits.values
            for row in groups.rows_for(self.images_of(split, truth), self.table.origin)
            if row != ABSENT
        ]
