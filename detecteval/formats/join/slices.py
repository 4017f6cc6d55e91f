"""The attributes of images, by which a result is sliced."""

from detecteval.data.columns import Images
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.formats.join.image_attributes import per_image
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME
from detecteval.formats.tables.read import read_table
from detecteval.options.inputs import TableInput

NOT_GIVEN = "(not given)"
_MOST_VALUES = 100


def read_slices(
    given: TableInput, images: Images, encoding: str | None
) -> tuple[dict[str, list[str]], list[CodedWarning]]:
    """Each attribute's value for each image."""
    table = read_table(given, [IMAGE_NAME + IMAGE_ID], origin="the slices", encoding=encoding)
    image_columns = (table.find(*IMAGE_NAME), table.find(*IMAGE_ID))
    others = [column for column, title in enumerate(table.header) if column not in image_columns and title.strip()]
    listed = per_image(table, others)
    keys = list(map(Key, images.ids, images.names))
    rows = listed.rows_for(keys, "the truth")
    if not listed.columns or set(rows) <= {ABSENT}:
        raise InputError(
            f"{table.origin}: gives no attribute for any evaluated image. Give an image column, then others."
        )
    attributes = {name: _at_rows(values, rows, f"{table.origin}: {name}") for name, values in listed.columns.items()}
    ambiguous = ImageIndex(keys, "the truth").ambiguous_number_warnings(listed.images, table.origin)
    return attributes, [*listed.warnings, *ambiguous]


def _at_rows(values: list[str], rows: list[int], place: str) -> list[str]:
    chosen = [NOT_GIVEN if row == ABSENT or not values[row] else values[row] for row in rows]
    distinct = len(set(chosen))
    if distinct > _MOST_VALUES:
        raise InputError(
            f"{place} has {counted(distinct, 'value')}; the limit is {_MOST_VALUES}. Group them, or drop the column."
        )
    return chosen
