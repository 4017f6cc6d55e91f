"""How the models of a comparison differ: over checkpoints, and class by class."""

import math

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from detecteval.analysis.document import Document
from detecteval.report.blocks import percent
from detecteval.report.plots.drawing import MOST_ROWS, Drawing, Layout
from detecteval.report.plots.lettering import as_written, shortened, width_of
from detecteval.report.plots.lookups import require
from detecteval.report.plots.rows import interval_lines, name_rows, row_layout
from detecteval.report.plots.style import BLUE, GREY, INK, ORANGE, label_axes, legend_below, titled
from detecteval.report.views.compare import changed_classes, value_of

_NEEDS_MODELS = "This figure needs several models. Use compare."
_VERDICTS = {"worse": ("<", ORANGE), "unclear": ("o", "white"), "better": (">", BLUE)}
_MOST_NAMED = 40


def checkpoints(document: Document) -> Drawing:
    require("models" in document, _NEEDS_MODELS)
    models, metric = document["models"], document["metric"]
    stride = math.ceil(len(models) / _MOST_NAMED)
    names = [shortened(name, 1.3) for name in models][::stride]
    width, longest = max(3.6, 0.2 * len(names)), max(map(width_of, names))
    upright = longest + 0.1 > width / len(names)

    def paint(ax: Axes) -> None:
        values = [value_of(model, metric) for model in models.values()]
        ax.plot(values, "o-", color=BLUE, markersize=4)
        for place, model in enumerate(models.values()):
            if interval := model["ci"][metric]:
                ax.plot([place, place], interval, color=BLUE, linewidth=0.9)
        best, baseline = (list(models).index(document[role]) for role in ("best", "baseline"))
        ax.axhline(values[baseline], color=GREY, linestyle="--", linewidth=1)
        ax.plot(best, values[best], "*", color=ORANGE, markeredgecolor=INK, markeredgewidth=0.6, markersize=11)
        ax.set_xticks(range(0, len(models), stride), names, rotation=90 if upright else 0)
        as_written(ax.get_xticklabels())
        ax.set(xlim=(-0.5, len(models) - 0.5), ylabel=metric)
        ax.locator_params(axis="y", nbins=5)
        titled(ax, f"{metric} with {_level(document)}\nStar: the best. Dashed: the baseline.")

    layout = Layout.around(width, 2.2, left=0.75, bottom=longest + 0.2 if upright else 0.3)
    return Drawing("checkpoints", f"{metric} of each checkpoint", paint, layout)


def differences(document: Document) -> Drawing:
    require("models" in document, _NEEDS_MODELS)
    every = changed_classes(document, unclear=True)
    require(every, "No class has a defined difference. Compare two or more models on truth that has objects.")
    clearest = sorted(every, key=lambda row: row[2]["verdict"] == "unclear")[:MOST_ROWS]
    rows = sorted(clearest, key=lambda row: row[2]["difference"])
    several = len(document["models"]) > 2
    names = [shortened(label, 1.3) + (f" · {shortened(model, 1.0)}" if several else "") for model, label, _ in rows]
    changes = [change for _, _, change in rows]
    subject = "Each model" if several else shortened(rows[0][0], 1.3)
    note = f"\n{len(rows)} of {len(every):,}: those with a verdict, then the largest" if len(rows) < len(every) else ""

    def paint(ax: Axes) -> None:
        ax.axvline(0, color=GREY, linewidth=1)
        interval_lines(ax, [change["ci"] for change in changes])
        entries = dict[str, Artist]()
        for verdict, (marker, color) in _VERDICTS.items():
            places = [row for row, change in enumerate(changes) if change["verdict"] == verdict]
            found = [changes[row]["difference"] for row in places]
            [entries[verdict]] = ax.plot(found, places, marker, color=color, markeredgecolor=INK, markeredgewidth=0.6)
        name_rows(ax, names)
        ax.locator_params(axis="x", nbins=5)
        label_axes(ax, f"Change in {document['metric']}, with {_level(document)}")
        titled(ax, f"{subject} against {shortened(document['baseline'], 1.3)}{note}")
        legend_below(ax, entries, columns=3)

    title = f"Change in each class's {document['metric']} from {document['baseline']}"
    return Drawing("differences", title, paint, row_layout(names, bottom=0.68))


def _level(document: Document) -> str:
    return f"{percent(document['settings']['ci_level'])} intervals"
