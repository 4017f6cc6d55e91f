"""What the columns that are not read say against taking a table's rows as they stand."""

from collections.abc import Collection, Sequence

from detecteval.data.arrays import Indices
from detecteval.data.problems import Notice
from detecteval.formats.cells import identifiers, with_plain_numbers
from detecteval.formats.image_tables import IMAGE_ID, IMAGE_NAME, PERSON, with_ids
from detecteval.formats.numbers import is_missing
from detecteval.formats.source import Key
from detecteval.formats.table import Coded, Table

# These have one value per image, unless the image's name is not the whole of it.
_WHEREABOUTS = (
    *("path", "file_path", "image_path", "folder", "directory", "z", "view", "view_position", "instance_number"),
    *(name + ending for name in ("frame", "slice", "page") for ending in ("", "_id", "_number", "_index", "_idx")),
    *with_ids("camera", "video", "sequence", "scene", "study", "series", "patient"),
)
_READER = with_ids("rad", "radiologist", "reader", "rater", "annotator", "labeler", "labeller", "observer")


def varying_within_images(table: Table, images: Sequence[Key], codes: Indices, *, scored: bool) -> list[Notice]:
    naming = table.find(*IMAGE_ID), table.find(*IMAGE_NAME) if any(key.name for key in images) else None

    def varies(column: int) -> bool:
        values, cells = with_plain_numbers(identifiers(table.text(column)))
        filled = cells != values.index("") if "" in values else slice(None)
        return not Coded([""] * len(images), codes[filled]).decides(Coded(values, cells[filled]))

    def varying(names: Sequence[str]) -> list[str]:
        columns = (column for column in table.columns_called(*names) if column not in naming)
        return [table.header[column] for column in columns if varies(column)]

    notices = []
    for title in varying(_WHEREABOUTS)[:1]:
        message = (
            f"In {table.origin}, rows with one image name or id differ in {title!r}, and were taken for one image all "
            "the same. If they are several, give each a name of its own, on both sides."
        )
        notices.append(Notice("images-merged", message))
    for title in [] if scored else varying(_READER)[:1]:
        message = (
            f"In {table.origin}, the boxes of one image come from several of {title!r}, and each counts as an object. "
            "If they marked the same things, merge their boxes or keep one reader's."
        )
        notices.append(Notice("several-readers", message))
    return notices


def repeated_cases(table: Table, taken: Collection[int]) -> list[Notice]:
    """For a classifier's rows without groups, which are taken to be independent."""
    for column in table.columns_called(
        *(name for name in PERSON if name != "subject"), "id", "image", "file_name", *IMAGE_ID
    ):
        values, codes = table.text(column) if column not in taken else Coded.of([])
        if 1 < len(values) < 0.95 * codes.size and not any(map(is_missing, values)):
            message = (
                f"The {codes.size:,} rows of {table.origin} have only {len(values):,} values of "
                f"{table.header[column]!r}, but were taken as independent, which makes the intervals too narrow. "
                f"Give --group {table.header[column].strip()!r}, or remove the copies."
            )
            return [Notice("cases-repeated", message)]
    return []
