"""The sentences of the page's Methods, for a reader who never saw the command."""

from detecteval.analysis.schema import Settings
from detecteval.report.blocks import percent, score_text
from detecteval.report.views.binary_tables import INTERVAL_NAMES
from detecteval.report.views.detection_tables import iou_text, resamples_text

_INTERPOLATIONS = {
    "all-points": "the area under the precision envelope",
    "11-point": "the mean of the precision envelope at 11 recall levels",
    "101-point": "the mean of the precision envelope at 101 recall levels",
    "none": "precision at each hit, weighted by the recall gained",
}


def of_detection(settings: Settings) -> list[str]:
    return [
        _matching(settings),
        interpolation(settings),
        *of_scores(settings, also_resampled="AP, widened for its bias"),
    ]


def of_scores(settings: Settings, also_resampled: str = "") -> list[str]:
    """Of the one-vs-rest statistics. `also_resampled` names other numbers whose intervals come from the bootstrap."""
    sentences = [_units(settings), _thresholds(settings), intervals(settings), _resampling(settings, also_resampled)]
    return [sentence for sentence in sentences if sentence]


def _matching(settings: Settings) -> str:
    cap = ""
    if settings["max_dets"]:
        per = "image" if settings["protocol"] == "lvis" else "image and class"
        cap = f", with at most {settings['max_dets'][-1]} predictions per {per}"
    return (
        f"Predictions were matched to objects in order of confidence under the {settings['protocol']} protocol, "
        f"at {iou_text(settings)}{cap}."
    )


def interpolation(settings: Settings) -> str:
    name = settings["interpolation"]
    how = _INTERPOLATIONS.get(name, f"the {name} area under the precision envelope")
    return f"AP is {how}; mAP is its mean over the classes that have objects."


def _units(settings: Settings) -> str:
    sentence = f"Sensitivity, specificity and ROC take the {settings['unit']} as unit, scored by its top confidence"
    if settings["localized"]:
        sentence += ", counting for positives only predictions that hit an object"
    return sentence + "."


def _thresholds(settings: Settings) -> str:
    if settings["at"]:
        return f"Thresholds were chosen on these same data ({settings['at']}), which flatters the results at them."
    if settings["thresholds"]:
        return "Thresholds were taken from an earlier result."
    if settings["threshold"] is not None:
        return f"A score of {score_text(settings['threshold'])} or more is positive."
    return ""


def intervals(settings: Settings) -> str:
    level = percent(settings["ci_level"])
    proportions = INTERVAL_NAMES[settings["interval"]]
    sentence = f"Intervals are {level}: {proportions} for proportions, the log method for ratios"
    few = settings.get("delong_on_logit_under")
    if few:
        sentence += f", and DeLong for the AUC (on the logit scale under {few} positives or negatives)"
    return sentence + "."


def _resampling(settings: Settings, also_resampled: str) -> str:
    uses = [also_resampled] if also_resampled else []
    if settings["nested"]:
        uses.append("the nested units, through their effective sample size")
    if not settings["bootstrap"] or not uses:
        return ""
    return f"Intervals for {' and for '.join(uses)} come from {resamples_text(settings)} (seed {settings['seed']})."
