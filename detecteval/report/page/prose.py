"""The page's words, for a reader who never saw the terminal."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.document import Document
from detecteval.data.problems import counted
from detecteval.report.blocks import figure, percent, score_text, span
from detecteval.report.page.content import weakest_first
from detecteval.report.views import compare
from detecteval.report.views.binary_tables import INTERVAL_NAMES, LABELS
from detecteval.report.views.error_tables import CAUSES
from detecteval.report.views.evaluate import iou_text, scope_line

_TITLES = {
    "evaluate": "Detector evaluation",
    "compare": "Checkpoint comparison",
    "classify": "Classifier evaluation",
    "counts": "Diagnostic statistics",
    "ranked": "Ranked predictions",
    "check": "Input check",
    "demo": "Constructed examples",
}
_MEANINGS = {
    "AP": ("mAP", "precision, averaged over recall, classes and box tightness; 1 is perfect"),
    "AP50": ("AP50", "the same, for boxes that overlap their object by half"),
    "AP75": ("AP75", "the same, for tight boxes"),
    "accuracy": ("Accuracy", "share of all calls that are right"),
    "macro_auc": ("Mean AUC", "how well each class is told from the rest; 0.5 is chance"),
    "auc": ("AUC", "how well scores tell positives from negatives; 0.5 is chance"),
    "sensitivity": ("Sensitivity", "share of the positives that are found"),
    "specificity": ("Specificity", "share of the negatives that are cleared"),
    "ppv": (LABELS["ppv"], "share of the positive calls that are right"),
}
_INTERPOLATIONS = {
    "all-points": "the area under the precision envelope",
    "11-point": "the mean of the precision envelope at 11 recall levels",
    "101-point": "the mean of the precision envelope at 101 recall levels",
    "none": "precision at each hit, weighted by the recall gained",
}


def title(document: Document) -> str:
    return _TITLES[document["command"]]


def headline(document: Document) -> list[dict[str, str]]:
    """The few numbers that open the page."""
    cards: list[tuple[str, Any, Any, str]] = []
    if "models" in document:
        metric = document["metric"]
        for role, name in dict.fromkeys([("Best", document["best"]), ("Baseline", document["baseline"])]):
            model = document["models"][name]
            cards.append((f"{role}: {name}", compare.value_of(model, metric), model["ci"][metric], metric))
    elif len(document.get("scores", ())) > 1:
        cards = [
            (f"AUC: {name}", r["auc"], r["ci"]["auc"], _MEANINGS["auc"][1]) for name, r in document["scores"].items()
        ]
    elif document["command"] not in ("check", "demo"):
        record = document.get("statistics") or next(iter(document.get("scores", {}).values()), None)
        values, intervals = record or document["summary"], (record or document).get("ci", {})
        cards = [
            (name, values[key], intervals.get(key), meaning)
            for key, (name, meaning) in _MEANINGS.items()
            if values.get(key) is not None
        ]
        if document["command"] == "ranked" or len(document["settings"].get("iou", "..")) == 1:
            cards = [
                ("mAP", values["AP"], intervals.get("AP"), "precision, averaged over recall and classes; 1 is perfect")
            ]
    level = percent(document["settings"].get("ci_level", 0.95))
    return [
        {
            "name": name,
            "value": figure(value),
            "interval": f"{level} interval {span(ends)}" if ends else "",
            "meaning": meaning,
        }
        for name, value, ends, meaning in cards
    ]


def lead(document: Document, records: Mapping[str, Any]) -> dict[str, Any]:
    """A sentence on what was evaluated, and the weakest classes."""
    if "models" in document:
        worse = [item for item in compare.changed_classes(document) if item[2]["verdict"] == "worse"][:5]
        items = [
            (label, f"is worse in {name} than in the baseline, by {figure(-c['difference'])} {document['metric']}.")
            for name, label, c in worse
        ]
        return {"scope": compare.verdict_line(document), "heading": "Largest regressions", "weakest": items}
    names = [name for name in weakest_first(document, records) if about_class(document, records[name])]
    shown = names[: min(3, len(names) // 2)] if "classes" in document else []
    return {
        "scope": scope_line(document) if "data" in document else "",
        "heading": "Weakest classes",
        "weakest": [(name, about_class(document, records[name])) for name in shown],
    }


def about_class(document: Document, record: Mapping[str, Any]) -> str:
    """What follows the class's name."""
    if "models" in document or not record.get("objects", record.get("one_vs_rest", record).get("positives")):
        return ""
    if "at_threshold" not in record:
        binary = record.get("one_vs_rest", record)
        if "AP" in record or binary["tp"] is None:
            return f"has AP {figure(record['AP'])}." if "AP" in record else ""
        return (
            f"finds {binary['tp']:,} of {counted(binary['positives'], 'positive')}, and wrongly flags {binary['fp']:,} "
            f"of {counted(binary['negatives'], 'negative')}."
        )
    boxes, words = record["at_threshold"], f"has AP {figure(record['AP'])}."
    if boxes["threshold"] is not None:
        words += (
            f" At confidence {score_text(boxes['threshold'])}, the detector finds {boxes['tp']:,} of its "
            f"{counted(record['objects'], 'object')} and raises {counted(boxes['fp'], 'false alarm')}."
        )
    if (lost := record.get("errors", {}).get("ap_lost")) and max(lost.values()) > 0.005:
        words += f" Its costliest error: {CAUSES[max(lost, key=lost.__getitem__)]}."
    return words + (" So few objects say little." if record["objects"] < 10 else "")


def left_out(shown: int, others: int) -> str:
    return (
        f"The {shown} weakest classes have a section here. The other {others:,} are left to the table above, "
        "and to tables/classes.csv and tables/statistics.csv."
    )


def methods(document: Document) -> str:
    settings, parts = document["settings"], []
    if document["command"] == "check":
        return "The files were read and checked. Nothing was scored."
    if "protocol" in settings:
        cap = f", with at most {settings['max_dets'][-1]} predictions per image" if settings["max_dets"] else ""
        cap += " and class" if cap and settings["protocol"] != "lvis" else ""
        parts.append(
            f"Predictions were matched to objects in order of confidence under the {settings['protocol']} protocol, "
            f"at {iou_text(document)}{cap}."
        )
    if "interpolation" in settings:
        how = _INTERPOLATIONS.get(
            settings["interpolation"], f"the {settings['interpolation']} area under the precision envelope"
        )
        parts.append(f"AP is {how}; mAP is its mean over the classes that have objects.")
    if "unit" in settings:
        hit = ", counting for positives only predictions that hit an object" if settings["localized"] else ""
        parts.append(
            f"Sensitivity, specificity and ROC take the {settings['unit']} as unit, scored by its top confidence{hit}."
        )
        if settings["at"]:
            parts.append(
                f"Thresholds were chosen on these same data ({settings['at']}), which flatters the results at them."
            )
        elif settings["thresholds"]:
            parts.append("Thresholds were taken from an earlier result.")
        elif settings["threshold"] is not None:
            parts.append(f"A score of {score_text(settings['threshold'])} or more is positive.")
    if "ci_level" in settings:
        proportions = INTERVAL_NAMES[settings["interval"]]
        few = settings.get("delong_on_logit_under")
        auc = f", and DeLong for the AUC (on the logit scale under {few} positives or negatives)" if few else ""
        parts.append(
            f"Intervals are {percent(settings['ci_level'])}: {proportions} for proportions, the log "
            f"method for ratios{auc}."
        )
    if settings.get("bootstrap"):
        uses = ["AP, widened for its bias"] * ("protocol" in settings) + [
            "the nested units, through their effective sample size"
        ] * settings["nested"]
        parts.append(
            f"Intervals for {' and for '.join(uses)} come from {settings['bootstrap']:,} resamples of the "
            f"{settings['resampled']}s (seed {settings['seed']})." * bool(uses)
        )
    if "models" in document:
        parts.append(
            "Differences are paired and tested with Holm's correction; they cover the choice of evaluation images, "
            "not that of training seeds."
        )
    if "errors" in document:
        parts.append(
            "Error kinds follow TIDE (Bolya et al., 2020): each loss is the AP regained by repairing that kind "
            "alone, so losses do not add up."
        )
    return " ".join(filter(None, parts))
