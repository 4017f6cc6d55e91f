"""What `compare` shows."""

from typing import Any

from detecteval.analysis.document import Document
from detecteval.analysis.results.comparison import MACRO_AUC
from detecteval.data.problems import counted
from detecteval.report.blocks import Block, Table, figure, p_text, percent, span

_MOST_CHANGES = 20


def value_of(model: Document, metric: str) -> Any:
    """A model's or a class's value of the metric."""
    if metric != MACRO_AUC:
        return model.get("summary", model)[metric]
    return model["one_vs_rest"].get("macro", model["one_vs_rest"])["auc"]


def comparison_blocks(document: Document, details: bool) -> list[Block]:
    return [verdict_line(document), ranking_table(document), *class_blocks(document, details)]


def verdict_line(document: Document) -> str:
    best, rivals, metric = document["best"], document["not_shown_worse"], document["metric"]
    rest = f"Not shown to be worse: {', '.join(rivals)}." if rivals else "Every other model is shown to be worse."
    return f"Best: {best}, with {metric} {figure(value_of(document['models'][best], metric))}. {rest}"


def ranking_table(document: Document) -> Table:
    metric, settings, rows = document["metric"], document["settings"], []
    for name, model in sorted(document["models"].items(), key=lambda item: -value_of(item[1], metric)):
        change = model.get("versus_baseline")
        against = (
            ["", "", "baseline"]
            if change is None
            else [figure(change["difference"], signed=True), span(change["ci"], signed=True), change["verdict"]]
        )
        rows.append([name, figure(value_of(model, metric)), span(model["ci"][metric]), *against])
    level = f"{percent(settings['ci_level'])} interval"
    caption = (
        f"Differences from {document['baseline']}, on {settings['bootstrap']:,} paired resamples of the "
        f"{settings['resampled']}s, with Holm's correction. They cover the choice of evaluation images, "
        "not that of training seeds."
    )
    if any(_disagree(model["versus_baseline"]) for model in document["models"].values() if "versus_baseline" in model):
        caption += " Where verdict and interval disagree, it is a near thing: they allow for different errors."
    return Table(f"Models by {metric}", ["model", metric, level, "change", level, "verdict"], rows, caption)


def _disagree(change: Document) -> bool:
    return change["ci"] is not None and (change["ci"][0] <= 0 <= change["ci"][1]) != (change["verdict"] == "unclear")


def changed_classes(document: Document, *, unclear: bool = False) -> list[tuple[str, str, Document]]:
    """Model, class and change; the largest first."""
    found = [
        (name, label, change)
        for name, model in document["models"].items()
        for label, change in model.get("versus_baseline", {}).get("classes", {}).items()
        if change["difference"] is not None and (unclear or change["verdict"] != "unclear")
    ]
    return sorted(found, key=lambda item: -abs(item[2]["difference"]))


def class_blocks(document: Document, details: bool) -> list[Block]:
    changes, blocks = changed_classes(document, unclear=details), list[Block]()
    titles = {
        "worse": "Classes that got worse",
        "better": "Classes that got better",
        "unclear": "Classes without a verdict",
    }
    for verdict, title in titles.items():
        rows = [
            [label, name, figure(c["difference"], signed=True), span(c["ci"], signed=True), p_text(c["p_adjusted"])]
            for name, label, c in changes
            if c["verdict"] == verdict
        ]
        shown = rows if details else rows[:_MOST_CHANGES]
        caption = (
            f"{counted(len(rows) - len(shown), 'smaller change')} not shown; see --details."
            if len(shown) < len(rows)
            else ""
        )
        header = ["class", "model", "change", f"{percent(document['settings']['ci_level'])} interval", "Holm's p"]
        blocks += [Table(title, header, shown, caption, labels=2)] if rows else []
    return blocks or ["No class is shown to be better or worse than in the baseline."]
