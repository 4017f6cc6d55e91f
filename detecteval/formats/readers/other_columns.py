"""What the columns that are not read say against taking a table's rows as they stand."""

from collections.abc import Sequence

from detecteval.data import warning_codes
from detecteval.data.arrays import Indices
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning
from detecteval.formats.tables.identifiers import identifiers, with_plain_numbers
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME, with_ids
from detecteval.formats.tables.table import Coded, Table

# These have one value per image, unless the image's name is not the whole of it.
_WHEREABOUTS = (
    *("path", "file_path", "image_path", "folder", "directory", "z", "view", "view_position", "instance_number"),
    *(name + ending for name in ("frame", "slice", "page") for ending in ("", "_id", "_number", "_index", "_idx")),
    *with_ids("camera", "video", "sequence", "scene", "study", "series", "patient"),
)
_READER = with_ids("rad", "radiologist", "reader", "rater", "annotator", "labeler", "labeller", "observer")


def varying_within_images(table: Table, images: Sequence[Key], codes: Indices, *, scored: bool) -> list[CodedWarning]:
    naming = table.find(*IMAGE_ID), table.find(*IMAGE_NAME) if any(key.name for key in images) else None

    def varies(column: int) -> bool:
        values, cells = with_plain_numbers(identifiers(table.text(column)))
        filled = cells != values.index("") if "" in values else slice(None)
        return not Coded([""] * len(images), codes[filled]).decides(Coded(values, cells[filled]))

    def varying(names: Sequence[str]) -> list[str]:
        columns = (column for column in table.columns_called(*names) if column not in naming)
        return [table.header[column] for column in columns if varies(column)]

    warnings = []
    for title in varying(_WHEREABOUTS)[:1]:
        message = (
            f"In {table.origin}, rows with one image name or id differ in {title!r}, and were taken for one image all "
            "the same. If they are several, give each a name of its own, on both sides."
        )
        warnings.append(warning_codes.IMAGES_MERGED.saying(message))
    for title in [] if scored else varying(_READER)[:1]:
        message = (
            f"In {table.origin}, the boxes of one image come from several of {title!r}, and each counts as an object. "
            "If they marked the same things, merge their boxes or keep one reader's."
        )
        warnings.append(warning_codes.SEVERAL_READERS.saying(message))
    return warnings
