"""The tables and sentences of differences from a baseline."""

from collections.abc import Mapping

from detecteval.analysis.metrics import Metric
from detecteval.analysis.schema import Change, ComparedModel, ModelChange, Settings
from detecteval.data.problems import counted
from detecteval.data.spelling import names_flags
from detecteval.report.blocks import Block, Table, difference_cells, figure, p_text, percent, span
from detecteval.report.views.facts import ClassChange, Estimate

_MOST_CHANGES = 20
_MOST_UNCLEAR = 3
_ROUND_DIFFERENCES = [digit / 10**power for power in range(-1, 6) for digit in (5, 2, 1)]
_TITLES_BY_VERDICT = {
    "worse": "Classes that got worse",
    "better": "Classes that got better",
    "unclear": "Classes without a verdict",
}


def interval_heading(settings: Settings) -> str:
    return f"{percent(settings['ci_level'])} interval"


def against_cells(change: Change | None) -> list[str]:
    """The difference, its interval and the verdict."""
    return ["", "", "baseline"] if change is None else [*difference_cells(change), change["verdict"]]


def ranking_table(
    noun: str, estimates: Mapping[str, Estimate], changes: Mapping[str, Change], settings: Settings, caption: str
) -> Table:
    metric = settings["metric"]
    rows = [
        [name, figure(value), span(interval), *against_cells(changes.get(name))]
        for name, (value, interval) in estimates.items()
    ]
    header = [noun, metric, interval_heading(settings), "change", interval_heading(settings), "verdict"]
    return Table(f"{noun.capitalize()}s by {metric}", header, rows, caption)


def class_change_blocks(changes: list[ClassChange], noun: str, settings: Settings, *, details: bool) -> list[Block]:
    blocks: list[Block] = []
    for verdict in list(_TITLES_BY_VERDICT) if details else ["worse", "better"]:
        own = [row for row in changes if row.change["verdict"] == verdict]
        shown = own if details else own[:_MOST_CHANGES]
        rows = [
            [name, model, *difference_cells(change), p_text(change["p_adjusted"])] for model, name, _, change in shown
        ]
        caption = ""
        if len(shown) < len(own):
            more = "--details" if names_flags() else "`per_class`"
            caption = f"{counted(len(own) - len(shown), 'more change')} not shown; see {more}."
        header = ["class", noun, "change", interval_heading(settings), "Holm's p"]
        blocks += [Table(_TITLES_BY_VERDICT[verdict], header, rows, caption, labels=2)] if rows else []
    return blocks or ["No class is shown to be better or worse than in the baseline."]


def unclear_lines(changes: Mapping[str, ModelChange], clusters: int, settings: Settings) -> list[str]:
    """What the data could have shown. A difference half as large needs four times as much of them."""
    lines = []
    for name, change in changes.items():
        detectable = change.get("detectable")
        if change["verdict"] != "unclear" or not detectable:
            continue
        if detectable >= 1 and Metric.named(settings["metric"], settings).is_share:
            lines.append(f"{name} is unclear: these data could hide a difference of any size.")
            continue
        smaller = next((value for value in _ROUND_DIFFERENCES if value <= detectable / 2), detectable / 2)
        factor = (detectable / smaller) ** 2
        needed = f"up to about {float(f'{clusters * factor:.2g}'):,.0f} {settings['resampled']}s"
        if "recipes" in settings:
            needed = f"up to {factor:.0f} times as many runs and {settings['resampled']}s"
        lines.append(
            f"{name} is unclear: these data would show a difference of {figure(detectable)} four times in five. "
            f"One of {smaller:g} would need {needed}."
        )
    if len(lines) > _MOST_UNCLEAR + 1:
        lines[_MOST_UNCLEAR:] = [f"{len(lines) - _MOST_UNCLEAR:,} more are unclear; see `detectable` in the JSON."]
    return ["\n".join(lines)] if lines else []


def objects_line(changes: Mapping[str, ModelChange]) -> list[str]:
    moves = [
        f"{name} gains {change['objects']['gained']:,} and loses {change['objects']['lost']:,}"
        for name, change in changes.items()
        if "objects" in change
    ]
    return [f"Of the objects found at the threshold, {'; '.join(moves)}."] if moves else []


def slice_change_table(attribute: str, models: Mapping[str, ComparedModel], settings: Settings) -> Table:
    metric = Metric.named(settings["metric"], settings)
    rows = []
    for value in next(iter(models.values()))["slices"][attribute]:
        for name, model in models.items():
            part = model["slices"][attribute][value]
            cells = [figure(part["data"]["images"]), figure(metric.value(part))]
            rows.append([value, name, *cells, *against_cells(part.get("versus_baseline"))])
    header = [attribute, "model", "images", metric.name, "change", interval_heading(settings), "verdict"]
    return Table(f"By {attribute}", header, rows, "With Holm's correction over all models and slices.", labels=2)
