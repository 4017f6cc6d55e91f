"""Pieces of the sentences that several views say."""

from collections.abc import Sequence

from detecteval.analysis.schema import AtThreshold, BinaryRecord
from detecteval.data.problems import counted
from detecteval.report.blocks import score_text

VERDICTS = {"better": "better than", "worse": "worse than", "unclear": "not shown to differ from"}


def share_text(share: float) -> str:
    """In whole percent. Only none is 0%, and only all is 100%."""
    text = f"{share:.0%}"
    if text == "0%" and share > 0:
        return "<1%"
    return ">99%" if text == "100%" and share < 1 else text


def listed(parts: Sequence[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def boxes_sentence(record: AtThreshold, *, is_scored: bool) -> str:
    """Empty without a threshold."""
    tp, fp, fn = record["tp"], record["fp"], record["fn"]
    if tp is None or fp is None or fn is None:
        return ""
    start = "At each class's threshold the" if is_scored else "The"
    if record["threshold"] is not None:
        start = f"At confidence {score_text(record['threshold'])} the"
    finds = f"finds {part_of(tp, tp + fn, 'object')}" if tp + fn else "has no object to find"
    if not tp + fp:
        return f"{start} detector {finds}, since it gives no box."
    verb = "is" if fp == 1 or tp + fp == 1 else "are"
    return f"{start} detector {finds}, and {fp:,} of its {counted(tp + fp, 'box')} {verb} false."


def calls_sentence(subject: str, record: BinaryRecord) -> str:
    """Empty without a threshold."""
    if record["tp"] is None or record["fp"] is None:
        return ""
    start = "The" if record["threshold"] is None else f"At threshold {score_text(record['threshold'])} the"
    return (
        f"{start} {subject} finds {part_of(record['tp'], record['positives'], 'positive')}, "
        f"and wrongly flags {part_of(record['fp'], record['negatives'], 'negative')}."
    )


def part_of(part: int, whole: int, noun: str) -> str:
    share = f" ({share_text(part / whole)})" if whole else ""
    return f"{part:,} of {counted(whole, noun)}{share}"


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
