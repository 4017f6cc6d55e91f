"""The warnings and notes of `compare`. A contestant is a model or, where there are recipes, a recipe."""

from collections.abc import Iterable, Mapping

from detecteval.analysis.differences import Pair
from detecteval.analysis.measuring import FEWEST_FOR_RESAMPLING
from detecteval.analysis.metrics import Metric
from detecteval.analysis.schema import Change, EvaluateDocument, Message, ModelChange, Settings
from detecteval.binary.intervals import quantile
from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.spelling import spell

_FIX_IS_FOR_ALL = " In compare, that would apply to every model, so mend this one's file instead."
_LEAST_MOVE = 0.05  # on a large set, every difference is shown, but a smaller one is no cause for alarm


def models(evaluations: Mapping[str, EvaluateDocument]) -> list[CodedWarning]:
    """The models' own warnings. One that all share is about the truth, and needs no model's name."""
    by_model = {name: evaluation["warnings"] for name, evaluation in evaluations.items()}
    warnings: list[CodedWarning] = []
    for name, own in by_model.items():
        for warning in own:
            is_shared = all(warning in of_other for of_other in by_model.values())
            prefix = "" if is_shared else f"{name}: "
            fix = _fix_for_all(warning, by_model.values())
            caveat = _FIX_IS_FOR_ALL if "fix" in warning and not fix else ""
            warnings.append(CodedWarning(warning["code"], prefix + warning["message"] + caveat, fix))
    repeats = [warning for warning in warnings if warning.code == warning_codes.AP_BIASED.name][1:]  # of one cause
    return [warning for warning in warnings if not any(warning is repeat for repeat in repeats)]


def _fix_for_all(warning: Message, of_models: Iterable[list[Message]]) -> tuple[str, ...]:
    """An option applies to every model, so it would break those that do not need it."""
    fix = warning.get("fix", [])
    is_needed_by_all = all(any(other.get("fix") == fix for other in own) for own in of_models)
    return tuple(fix) if is_needed_by_all else ()


def few_clusters(clusters: int, changes: Mapping[str, ModelChange], settings: Settings) -> list[CodedWarning]:
    if clusters >= FEWEST_FOR_RESAMPLING:
        return []
    is_tested = any(change["p"] is not None for change in changes.values())
    effect = "only a large difference can be shown" if is_tested else "no difference can be shown, however large"
    message = f"The metric rests on only {counted(clusters, settings['resampled'])}, so {effect}. Compare on more."
    return [warning_codes.FEW_IMAGES.saying(message)]


def bias(pairs: Mapping[str, Pair], level: float) -> list[CodedWarning]:
    gaps = {name: pair.gap(rows) for name, pair in pairs.items() if (rows := pair.rows_and_clusters(None)[0])}
    names = [name for name, gap in gaps.items() if abs(gap.excess) > quantile(level) * gap.error]
    if not names:
        return []
    message = (
        f"For {examples(names)}, the difference from the baseline may be biased by more than chance moves it, as "
        "happens with rare classes and very unequal models. The interval is widened for that, but may still miss the "
        "true size of the difference. Evaluate on more objects of the rare classes."
    )
    return [warning_codes.DIFFERENCE_BIASED.saying(message)]


def moved_threshold(
    changes: Mapping[str, ModelChange],
    watched: Mapping[str, Mapping[str, Change]],
    fallen: Mapping[str, Mapping[str, float]],
    metric: Metric,
    settings: Settings,
) -> list[CodedWarning]:
    """`watched` has the changes of pooled recall, precision and F1, and `fallen` the falls in the classes' recall."""
    warnings = []
    for name, change in changes.items():
        pooled = {statistic: of_contestants[name] for statistic, of_contestants in watched.items()}
        surprise = _pooled_surprise(change, pooled, metric) or _class_surprise(change, fallen.get(name, {}), metric)
        if surprise:
            statement, better_metric = surprise
            remedy = _remedy(better_metric, metric, settings)
            warnings.append(warning_codes.THRESHOLD_MOVED.saying(f"In {name}, {statement}. {remedy}"))
    return warnings


def _pooled_surprise(change: Change, pooled: Mapping[str, Change], metric: Metric) -> tuple[str, str] | None:
    """What moved, and the metric that would show it."""
    moves = {
        statistic: difference
        for statistic, own in pooled.items()
        if own["verdict"] != "unclear" and abs(difference := own["difference"] or 0) >= _LEAST_MOVE
    }
    has_lost = moves.pop("f1", 0) < 0
    # A better model often trades some precision for much recall, so there it takes a net loss.
    is_surprise = change["verdict"] == "unclear" or (change["verdict"] == "better" and has_lost)
    if not (moves and is_surprise):
        return None
    moved = [f"{key} {'fell' if move < 0 else 'rose'} by {abs(move):.3f}" for key, move in moves.items()]
    outcome = "is better" if change["verdict"] == "better" else "shows no difference"
    statement = f"{' and '.join(moved)} at the threshold, though {metric.name} {outcome}"
    return statement, "f1" if has_lost else min(moves, key=moves.__getitem__)


def _class_surprise(change: ModelChange, falls: Mapping[str, float], metric: Metric) -> tuple[str, str] | None:
    hidden = [name for name in falls if change["classes"][name]["verdict"] != "worse"]
    if not hidden or change["verdict"] == "worse" or metric.name == "recall":
        return None
    by = f"{'by' if len(hidden) == 1 else 'by up to'} {max(falls[name] for name in hidden):.3f}"
    fell = f"recall at the threshold fell {by} for {counted(len(hidden), 'class')} ({examples(hidden)})"
    return f"{fell}, which {metric.name} does not show", "recall"


def _remedy(better_metric: str, metric: Metric, settings: Settings) -> str:
    gate = spell("metric", better_metric)
    if settings.get("unscored"):
        return f"If that matters more than {metric.name}, gate on {gate}."
    return f"Its scores may be on another scale: choose its threshold anew before deploying it, or gate on {gate}."


def shared_notes(baseline: EvaluateDocument) -> list[Message]:
    """The baseline's notes hold for every model, but for the one that quotes its own AUC."""
    return [note for note in baseline["notes"] if note["code"] != warning_codes.RARE_POSITIVES.name]


def untested(changes: Mapping[str, ModelChange], settings: Settings) -> list[CodedWarning]:
    of_classes = [item for change in changes.values() for item in change["classes"].items()]
    names = list(dict.fromkeys(name for name, own in of_classes if own["p"] is None and own["difference"] is not None))
    if not names:
        return []
    message = (
        f"No verdict for {counted(len(names), 'class')} in so few {settings['resampled']}s that not even a collapse "
        f"could be shown: {examples(names)}."
    )
    return [warning_codes.CLASSES_UNTESTED.saying(message)]
