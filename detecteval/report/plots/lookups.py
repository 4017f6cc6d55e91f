"""Where each command's document keeps what the figures show."""

from detecteval.analysis.document import Document
from detecteval.report.plots.drawing import NotDrawable
from detecteval.report.records import named_records


def require(condition: object, message: str) -> None:
    if not condition:
        raise NotDrawable(message)


def binary_record(document: Document, name: str) -> Document:
    """A class against the rest, a score column, or the one confusion matrix."""
    record: Document = named_records(document)[name]
    return dict(record.get("one_vs_rest", record))


def scored_record(document: Document, name: str) -> Document:
    """A binary record that has a sweep behind it."""
    require(
        document["command"] in ("evaluate", "classify"),
        "This figure needs one model's scores of positives and negatives. Use evaluate or classify.",
    )
    return binary_record(document, name)


def require_both_labels(record: Document, name: str) -> None:
    for label in ("positives", "negatives"):
        require(record[label], f"{name!r} has no {label}, so this curve is undefined. Use data that has both.")


def overlap_of(document: Document) -> str:
    """The overlap at which boxes' curves are taken."""
    settings = document["settings"]
    return f"{'OKS' if settings.get('iou_type') == 'keypoints' else 'IoU'} {min(settings['iou']):g}"


def curve_ap(document: Document, record: Document) -> tuple[str, float | None]:
    """The name and value of the AP that belongs to the curve. COCO's own AP averages ten curves."""
    if document["command"] == "classify":
        return "AP", record.get("one_vs_rest", record)["average_precision"]
    ious = document["settings"].get("iou", [])
    key = f"AP{round(100 * min(ious))}" if len(ious) > 1 else "AP"
    return key, record.get(key)
