"""The attributes of images, by which a result is sliced."""

from detecteval.data import warning_codes
from detecteval.data.attributes import MOST_VALUES, NOT_GIVEN, alike_value_warnings, are_too_many, refuse_too_many
from detecteval.data.columns import Images
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.formats.join.image_attributes import per_image
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME, PERSON, with_image_column
from detecteval.formats.tables.read import read_table
from detecteval.formats.tables.table import Table
from detecteval.options.inputs import TableInput


def read_slices(
    given: TableInput, images: Images, encoding: str | None
) -> tuple[dict[str, list[str]], list[CodedWarning]]:
    """Each attribute's value for each image."""
    table = read_table(given, [IMAGE_NAME + IMAGE_ID], origin="the slices", encoding=encoding)
    table = with_image_column(table)
    image_columns = (table.find(*IMAGE_NAME), table.find(*IMAGE_ID))
    others = [column for column, title in enumerate(table.header) if column not in image_columns and title.strip()]
    listed = per_image(table, others)
    keys = list(map(Key, images.ids, images.names))
    rows = listed.rows_for(keys, "the truth")
    if not listed.columns or set(rows) <= {ABSENT}:
        raise InputError(
            f"{table.origin}: gives no attribute for any evaluated image. Give an image column, then others."
        )
    attributes = {name: _at_rows(values, rows) for name, values in listed.columns.items()}
    attributes, left_out = _with_few_values(attributes, table)
    ambiguous = ImageIndex(keys, "the truth").ambiguous_number_warnings(listed.images, table.origin)
    warnings = [*listed.warnings, *left_out, *ambiguous]
    for name, values in attributes.items():
        warnings += alike_value_warnings(values, name, table.origin, "slices")
    return attributes, warnings


def _at_rows(values: list[str], rows: list[int]) -> list[str]:
    chosen = [NOT_GIVEN if row == ABSENT or not values[row] else values[row] for row in rows]
    return _with_one_spelling_of_numbers(chosen)


def _with_few_values(attributes: dict[str, list[str]], table: Table) -> tuple[dict[str, list[str]], list[CodedWarning]]:
    """A column of patients is there for `groups`, so nobody misses it."""
    usable = {name: values for name, values in attributes.items() if not are_too_many(set(values))}
    if not usable:
        name, values = next(iter(attributes.items()))
        refuse_too_many(set(values), f"{table.origin}: {name}", "Group them, or give another column.")
    people = {table.header[column].strip() for column in table.columns_called(*PERSON)}
    missed = [name for name in attributes if name not in usable and name not in people]
    if not missed:
        return usable, []
    message = (
        f"{table.origin}: no slices were made by {examples(missed)}, with over {MOST_VALUES} values. "
        "Group them, or drop the column."
    )
    return usable, [warning_codes.DATA_UNUSED.saying(message)]


def _with_one_spelling_of_numbers(values: list[str]) -> list[str]:
    """Where both 1 and 1.0 occur, the first of them stands for both."""
    first: dict[object, str] = {}
    spelling = {value: first.setdefault(to_id(value), value) for value in dict.fromkeys(values)}
    return [spelling[value] for value in values]
