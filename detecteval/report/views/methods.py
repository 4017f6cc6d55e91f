"""The sentences of the page's Methods, for a reader who never saw the command."""

from detecteval.analysis.schema import Settings
from detecteval.detection.closeness import Closeness
from detecteval.detection.protocols import PROTOCOLS
from detecteval.report.blocks import percent, score_text
from detecteval.report.views.binary_tables import INTERVAL_NAMES
from detecteval.report.views.detection_tables import iou_text, resamples_text

_INTERPOLATIONS = {
    "all-points": "the area under the precision envelope",
    "11-point": "the mean of the precision envelope at 11 recall levels",
    "11-point-rounded": "the mean of the precision envelope at 11 recall levels, as DOTA's scorer rounds them",
    "101-point": "the mean of the precision envelope at 101 recall levels",
    "none": "precision at each hit, weighted by the recall gained",
}


_CHOICE = "The intervals do not cover that choice."
_PARDONS = {
    "repeats": "Further hits on an object were counted as neither right nor wrong.",
    "ignore": "Predictions that hit no object but a region to ignore were counted as neither right nor wrong.",
    "hierarchy": "Each true box also counted for all ancestors of its class.",
    "image_labels": "A class was judged only in the images where it has a box or a verified label.",
}
_CPM = "CPM is the mean sensitivity at 1/8, 1/4, 1/2, 1, 2, 4 and 8 false alarms per image, interpolated linearly."
_BOX_INTERVALS = (
    "Those of the boxes' precision and recall use Korn and Graubard's effective sample size, and those of false alarms "
    "and counts Fay and Feuer's gamma method, both with the variance between images or groups."
)


def of_detection(settings: Settings) -> list[str]:
    merging = ["Classes were merged on both sides before matching."] if settings.get("merge_classes") else []
    of_boxes = Closeness.of(settings).worded(_BOX_INTERVALS)
    if settings.get("unscored"):
        matching = [_unscored_matching(settings), *_pardons(settings)]
        return [*merging, *matching, _units(settings), intervals(settings), of_boxes]
    return [
        *merging,
        _matching(settings),
        *_pardons(settings),
        interpolation(settings),
        *([_CPM] if PROTOCOLS[settings["protocol"]].reports_cpm else []),
        *of_scores(settings, also_resampled="AP (widened for its bias)"),
        of_boxes,
    ]


def _pardons(settings: Settings) -> list[str]:
    return [sentence for key, sentence in _PARDONS.items() if settings.get(key)]


def of_differences(settings: Settings) -> str:
    sentence = "Differences are paired and tested with Holm's correction"
    if "recipes" in settings:
        return (
            f"{sentence}. Those of recipes follow Obuchowski and Rockette, and cover both training seeds and the "
            "choice of evaluation images."
        )
    return f"{sentence}; they cover the choice of evaluation images, not that of training seeds."


def _unscored_matching(settings: Settings) -> str:
    return (
        "Scores were not used. In each image and class, the largest one-to-one matching of predictions to objects was "
        f"taken, at {iou_text(settings)} under the {settings['protocol']} protocol."
    )


def of_scores(settings: Settings, also_resampled: str = "") -> list[str]:
    """Of the one-vs-rest statistics. `also_resampled` names other numbers whose intervals come from the bootstrap."""
    sentences = [_units(settings), _thresholds(settings), intervals(settings), _resampling(settings, also_resampled)]
    return [sentence for sentence in sentences if sentence]


def _matching(settings: Settings) -> str:
    cap = ""
    if settings["max_dets"]:
        per = "image" if PROTOCOLS[settings["protocol"]].caps_images else "image and class"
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
    if settings.get("unscored"):
        sentence = (
            f"Sensitivity and specificity take the {settings['unit']} as unit, which any prediction calls positive"
        )
    if settings["localized"]:
        sentence += ", counting for positives only predictions that hit an object"
    return sentence + "."


def _thresholds(settings: Settings) -> str:
    if settings["at"]:
        rule = settings["at"] + (", one for all classes" if settings.get("shared_threshold") else "")
        return f"Thresholds were chosen on these same data ({rule}), which flatters the results at them. " + _CHOICE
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
    elif settings.get("auc_interval") == "score" and not settings.get("unscored"):
        variance = "the resamples'" if settings["nested"] else "DeLong's"
        sentence += f", and detecteval's score interval, which extends Wilson's, for the AUC (with {variance} variance)"
    return sentence + "."


def _resampling(settings: Settings, also_resampled: str) -> str:
    uses = [also_resampled] if also_resampled else []
    if settings["nested"]:
        uses.append("the areas under the curves of the nested units")
    if not settings["bootstrap"] or not uses:
        return ""
    return f"Intervals for {' and for '.join(uses)} come from {resamples_text(settings)} (seed {settings['seed']})."
