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
    """`codes` gives each row's image."""
    naming_columns = [table.find(*IMAGE_ID)]
    if any(key.name for key in images):
        naming_columns.append(table.find(*IMAGE_NAME))

    def first_varying(titles: Sequence[str]) -> str | None:
        for column in table.columns_called(*titles):
            if column not in naming_columns and _varies(table.text(column), len(images), codes):
                return table.header[column]
        return None

    warnings = []
    if title := first_varying(_WHEREABOUTS):
        message = (
            f"In {table.origin}, rows with one image name or id differ in {title!r}, and were taken for one image all "
            "the same. If they are several, give each a name of its own, on both sides."
        )
        warnings.append(warning_codes.IMAGES_MERGED.saying(message))
    if not scored and (title := first_varying(_READER)):
        message = (
            f"In {table.origin}, the boxes of one image come from several of {title!r}, and each counts as an object. "
            "If they marked the same things, merge their boxes or keep one reader's."
        )
        warnings.append(warning_codes.SEVERAL_READERS.saying(message))
    return warnings


def _varies(cells: Coded, image_count: int, image: Indices) -> bool:
    """Whether the rows of some image differ in these cells, blanks aside."""
    values, codes = with_plain_numbers(identifiers(cells))
    if "" in values:
        is_filled = codes != values.index("")
        image = image[is_filled]
        codes = codes[is_filled]
    return not Coded([""] * image_count, image).decides(Coded(values, codes))
