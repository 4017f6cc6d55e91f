"""A classifier's true labels: one spelling for each, and which of two is the positive one."""

from detecteval.data import warning_codes
from detecteval.data.keys import to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.table import Table

_NEGATIVE_AND_POSITIVE = (("0", "1"), ("-1", "1"), ("false", "true"))


def canonical(value: object) -> str:
    """1, 1.0 and "1" are one label, and so are True and "TRUE". A missing label is blank."""
    text = to_name(value) or ""
    if is_missing(text):
        return ""
    if text.lower() in ("true", "false"):
        return text.lower()
    if text.endswith(",000"):  # 1,000 may be a thousand
        return text
    number = to_id(text.removeprefix("+").replace("−", "-").replace(",0", ".0"))
    return str(number) if isinstance(number, int) else text


def present_labels(labels: Coded) -> list[str]:
    return [label for label in labels.values if label]


def positive_label(table: Table, labels: Coded, given: object) -> str:
    """The label that a high score stands for: the one `given`, or else the usual one."""
    present = present_labels(labels)
    if len(present) > 2:
        raise _too_many_labels(table, labels)
    if given is None:
        return _usual_positive(present, table.origin)

    wanted = canonical(given)
    if wanted in present:
        return wanted
    in_another_case = [label for label in present if label.casefold() == wanted.casefold()]
    if len(in_another_case) == 1:
        return in_another_case[0]
    if len(present) == 2:
        raise InputError(
            f"{table.origin}: {spell('positive')} is {wanted!r}, but the labels are {examples(present)}. Give one."
        )
    return wanted


def _usual_positive(present: list[str], origin: str) -> str:
    for negative, positive in _NEGATIVE_AND_POSITIVE:
        if set(present) <= {negative, positive}:
            return positive
    raise InputError(f"{origin}: the labels are {examples(present)}. Say which is positive with {spell('positive')}.")


def _too_many_labels(table: Table, labels: Coded) -> InputError:
    """Points at the rarest label, which is the likeliest slip."""
    present = present_labels(labels)
    rarest = min(present, key=lambda label: int(labels.rows_holding(label).sum()))
    return InputError(
        f"{table.place(labels.first_row(rarest))}: the label {rarest!r} is one of {len(present):,} "
        f"({examples(present)}), but a score column tells two apart. Mend the labels; or, for more classes, "
        f"give each a column of its name and leave out {spell('score')}."
    )


def absent_positive_warnings(labels: Coded, positive: str | None, origin: str) -> list[CodedWarning]:
    """For a positive label that the user named."""
    present = present_labels(labels)
    if positive in present:
        return []
    message = (
        f"{spell('positive')} is {positive!r}, but the only label in {origin} is {present[0]!r}, so every row counts "
        "as negative. Check the spelling."
    )
    return [warning_codes.POSITIVE_ABSENT.saying(message)]
