"""The attributes of images, for `--slices`."""

from typing import Any

from detecteval.data.columns import Images
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.formats.join.image_attributes import per_image
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME
from detecteval.formats.tables.read import read_table

NOT_GIVEN = "(not given)"
_MOST_VALUES = 100


def read_slices(given: Any, images: Images, encoding: str | None) -> tuple[dict[str, list[str]], list[CodedWarning]]:
    """Each attribute's value for each image."""
    table = read_table(given, [IMAGE_NAME + IMAGE_ID], origin="the slices", encoding=encoding)
    naming = (table.find(*IMAGE_NAME), table.find(*IMAGE_ID))
    listed = per_image(
        table, [column for column, title in enumerate(table.header) if column not in naming and title.strip()]
    )
    keys = list(map(Key, images.ids, images.names))
    rows = listed.rows_for(keys, "the truth")
    if not listed.columns or set(rows) <= {ABSENT}:
        raise InputError(
            f"{table.origin}: gives no attribute for any evaluated image. Give an image column, then others."
        )
    attributes = {
        name: [values[row] or NOT_GIVEN if row != ABSENT else NOT_GIVEN for row in rows]
        for name, values in listed.columns.items()
    }
    for name, values in attributes.items():
        if len(set(values)) > _MOST_VALUES:
            raise InputError(
                f"{table.origin}: {name} has {counted(len(set(values)), 'value')}; the limit is {_MOST_VALUES}. "
                "Group them, or drop the column."
            )
    return attributes, [
        *listed.warnings,
        *ImageIndex(keys, "the truth").ambiguous_number_warnings(listed.images, table.origin),
    ]
