"""The result of `evaluate`, from matches."""

from collections.abc import Iterable

from detecteval.analysis.averages import averages
from detecteval.analysis.boxes import at_threshold, box_sweep, judged_boxes
from detecteval.analysis.document import Document, new_document
from detecteval.analysis.units import ImageUnits
from detecteval.binary.record import describe
from detecteval.data.arrays import defined, mean_of_defined
from detecteval.data.problems import Notice
from detecteval.data.progress import announce
from detecteval.detection.matches import Matches
from detecteval.detection.scoring import score_classes


def describe_evaluation(matches: Matches, threshold: float, notices: Iterable[Notice]) -> Document:
    announce("Scoring the classes")
    scores = score_classes(matches)
    columns = {key: values.tolist() for key, values in scores.items()}
    objects, predictions = matches.objects().tolist(), matches.predictions().tolist()
    units = ImageUnits(matches)
    classes = {}
    for label, name in enumerate(matches.classes):
        sweep = units.sweep(label)
        classes[name] = {
            "objects": objects[label],
            "predictions": predictions[label],
            **{key: defined(values[label]) for key, values in columns.items()},
            "at_threshold": at_threshold(box_sweep(*judged_boxes(matches, label), objects[label]), threshold),
            "one_vs_rest": describe(sweep.at(threshold), sweep, threshold),
        }
    return new_document(
        "evaluate",
        matches.protocol.settings() | {"threshold": threshold, "unit": "image"},
        notices,
        data={"images": len(matches.images), "objects": sum(objects), "predictions": sum(predictions)},
        summary={key: defined(mean_of_defined(values)) for key, values in scores.items()},
        classes=classes,
        one_vs_rest={"unit": "image", **averages([record["one_vs_rest"] for record in classes.values()])},
    )
