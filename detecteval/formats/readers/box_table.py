"""Boxes in a table with a header, Open Images' among them."""

import re
from typing import Any

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, examples, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import is_missing, to_flag
from detecteval.formats.readers.box_columns import CLASS_ID, CLASS_NAME, NUMBERS, ONLY_CLASS, ROLES, find_box, role_of
from detecteval.formats.readers.box_header import with_usual_header
from detecteval.formats.readers.empty_rows import without_markers
from detecteval.formats.readers.other_columns import varying_within_images
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import rows_of_split
from detecteval.formats.tables.identifiers import are_whole_numbers, identifiers
from detecteval.formats.tables.image_columns import distinct_images, image_keys
from detecteval.formats.tables.read import read_table
from detecteval.formats.tables.table import Coded, Table


def read(given: Any, side: Side) -> Source:
    numeric, encoding = [*NUMBERS.values(), ("x0", "y0")], side.options["encoding"]
    table = read_table(given, list(ROLES.values()), numeric=numeric, origin=side.name, encoding=encoding, lenient=True)
    table = with_usual_header(table, side)
    faults = dict(table.faults)

    def numbers(*names: str) -> Any:
        """None where there is no such column."""
        if (column := table.find(*names)) is None:
            return None
        values, bad = table.numbers_and_faults(column)
        faults.update(bad)
        return values

    if found := find_box({role_of(title) for title in table.header}):
        layout, box = found[0], np.column_stack([numbers(*ROLES[role]) for role in found[1]])
    elif (column := table.find(*ROLES["bbox"])) is not None:
        layout, box = "xywh", _packed_boxes(table.text(column), faults)
    else:
        raise InputError(
            f"{table.origin}: no four columns make a box; the header has {examples(table.header, most=12)}. Name them "
            f"xmin, ymin, xmax, ymax or x, y, w, h; or give their order with {spell(side.columns_option)}."
        )
    its_header = None not in (table.find("LabelName"), table.find("ImageID"))
    open_images = side.format == "openimages" or (its_header and layout == "xyxy" and _mostly_fractions(box))
    # Predictions keep id and name as they stand, for the truth to tell which of them fits.
    images, image, warnings = (*image_keys(table), []) if side.scored else distinct_images(table)
    warnings += varying_within_images(table, images, image, scored=side.scored)
    classes, label = _class_keys(table, warnings)
    for codes, keys, what in ((image, images, "image"), (label, classes, "class")):
        for row in np.flatnonzero(codes == keys.index(Key(None))).tolist() if Key(None) in keys else ():
            faults.setdefault(row, f"the {what} is blank or NaN. Fill it in.")
    sizes = _image_sizes(table, numbers, box, layout, image, len(images))
    score = numbers(*ROLES["score"]) if side.scored else _stray_scores(table)
    if side.scored and score is not None:
        warnings += _rival_scores(table, score)
    area, crowd, difficult = (
        (None, None, None)
        if side.scored
        else (numbers("area"), _flags(table, "crowd", faults), _flags(table, "difficult", faults))
    )
    source = Source(
        origin=table.origin,
        format="openimages" if open_images else "table",
        images=images,
        sizes=sizes,
        classes=classes,
        indexed=table.find("category_id") is None and all(key.name is None for key in classes),
        image=image,
        label=label,
        box=box,
        layout=layout.removesuffix("n") + "n" if open_images else layout,
        score=score,
        area=area,
        crowd=crowd,
        difficult=difficult,
        place=table.place,
        faults=faults,
        warnings=[*table.warnings, *warnings],
    )
    source = rows_of_split(source, table, side)
    if np.isnan(box[:, 0]).any():
        return without_markers(source, classless="class" not in map(role_of, table.header))
    return source


def _mostly_fractions(box: Floats) -> bool:
    finite = np.isfinite(box).all(axis=1)
    return bool(2 * ((box > 2).any(axis=1) & finite).sum() <= finite.sum())


def _rival_classes(table: Table, columns: list[int]) -> list[CodedWarning]:
    """A coarser or finer column, such as a supercategory, is no rival."""

    def cuts_across(column: int) -> bool:
        ours, theirs = table.text(columns[0]), table.text(column)
        return not (ours.decides(theirs) or theirs.decides(ours))

    return table.rivals(columns[0], columns, "class", cuts_across)


def _rival_scores(table: Table, score: Floats) -> list[CodedWarning]:
    used = table.need(*ROLES["score"])

    def ranks_otherwise(column: int) -> bool:
        theirs = table.numbers_and_faults(column)[0]
        both = np.isfinite(theirs) & np.isfinite(score)
        return bool((np.diff(theirs[both][np.lexsort((theirs[both], score[both]))]) < 0).any())

    return table.rivals(used, table.columns_called(*ROLES["score"]), "score", ranks_otherwise)


def _stray_scores(table: Table) -> Floats | None:
    """A truth's scores serve only to warn of them, so a cell that is no number is no fault."""
    columns = [column for column, title in enumerate(table.header) if role_of(title) == "score"]
    try:
        return table.numbers_and_faults(columns[0])[0] if columns else None
    except InputError:
        return None


def _class_keys(table: Table, warnings: list[CodedWarning]) -> tuple[list[Key], Indices]:
    """Of the columns that say the class, one of whole numbers gives the ids and one of other text the names."""
    roles = {role_of(title) for title in table.header if title.strip()}
    if not roles & {"class", None}:  # no column could be a class under some other name
        return [Key(None, ONLY_CLASS)], np.zeros_like(image_keys(table)[1])
    table.need("class", "label", *CLASS_NAME, *CLASS_ID)
    cells: dict[int, Coded] = {}
    of_ids, of_names = list[int](), list[int]()  # the first of each is used
    for title in (*CLASS_NAME, *CLASS_ID):
        if (column := table.find(title)) is not None:
            cells[column] = identifiers(table.text(column))
            if are_whole_numbers(cells[column]) and not title.endswith("name"):
                of_ids.insert(0 if title in CLASS_ID else len(of_ids), column)
            elif title not in CLASS_ID or any(cells[column].values):
                of_names.append(column)
    if candidates := of_names or of_ids:
        warnings += _rival_classes(table, candidates)
    ids, names = (cells[columns[0]] if columns else None for columns in (of_ids, of_names))
    pairs, codes = Coded.pairs(ids, names)
    return [Key(to_id(number), name or None) for number, name in pairs], codes


def _packed_boxes(cells: Coded, faults: dict[int, str]) -> Floats:
    """A column such as "[10, 20, 30, 40]"."""
    boxes, bad = np.full((len(cells.values), 4), np.nan), np.zeros(len(cells.values), bool)
    for code, cell in enumerate(cells.values):
        try:
            if not is_missing(cell.strip("[]() ")):
                x, y, third, fourth = map(float, re.split(r"[\s,;]+", cell.strip("[]() ")))
                boxes[code] = x, y, third, fourth
        except ValueError:
            bad[code] = True
    for row in np.flatnonzero(bad[cells.codes]).tolist():
        faults[row] = f"the box is {quoted(cells.values[cells.codes[row]])}. Give four numbers."
    return boxes[cells.codes]


def _flags(table: Table, role: str, faults: dict[int, str]) -> Flags | None:
    if (column := table.find(*ROLES[role])) is None:
        return None
    values, codes = table.text(column)
    flags = np.zeros(len(values), bool)
    for code, value in enumerate(values):
        try:
            flags[code] = value != "-1" and not is_missing(value) and to_flag(value)  # Open Images' -1 is "not known"
        except ValueError:
            faults |= dict.fromkeys(np.flatnonzero(codes == code).tolist(), f"{role} is {quoted(value)}. Give 0 or 1.")
    return flags[codes]


def _image_sizes(table: Table, numbers: Any, box: Floats, layout: str, image: Indices, images: int) -> Floats | None:
    """`width` and `height` are the image's where the box is made of other columns and they do not repeat its sides."""
    sides = [numbers(*ROLES["image_width"]), numbers(*ROLES["image_height"])]
    spare = (
        layout.startswith("xyxy")
        or table.find(*ROLES["w"], *ROLES["wn"]) != table.find("width")
        or layout.endswith("n")
    )
    if sides[0] is None and spare:
        sides = [numbers("width"), numbers("height")]
        own = box[:, 2] - box[:, 0] if layout.startswith("xyxy") else box[:, 2]
        if sides[0] is not None and not (np.abs(sides[0] - own) > 1.5).any():
            return None
    if sides[0] is None or sides[1] is None:
        return None
    given, sizes = np.column_stack(sides), np.full((images, 2), np.nan)
    known = ~np.isnan(given).any(axis=1)
    sizes[image[known]] = given[known]
    return sizes if np.array_equal(sizes[image[known]], given[known]) else None
