"""What `compare` shows."""

from collections.abc import Mapping

from detecteval.analysis.document import numbers_of
from detecteval.analysis.results.comparison import MACRO_AUC
from detecteval.analysis.schema import Change, ComparedModel, CompareDocument, DetectionClass, Message, Numbers
from detecteval.data.problems import counted
from detecteval.data.spelling import names_flags
from detecteval.report.blocks import Block, Table, difference_cells, figure, p_text, percent, span
from detecteval.report.records import FlatRow, change_row, detection_row, keyed_by_model, with_ends
from detecteval.report.views.base import View
from detecteval.report.views.detection_tables import detection_pr_facts, occurring, resamples_text
from detecteval.report.views.facts import Card, ClassChange, Estimate, Lead, OverlaidModel, Overlay, Standings
from detecteval.report.views.methods import of_detection

_MOST_CHANGES = 20
_MOST_REGRESSIONS = 5
_TITLES_BY_VERDICT = {
    "worse": "Classes that got worse",
    "better": "Classes that got better",
    "unclear": "Classes without a verdict",
}


class CompareView(View):
    """The names are the classes, which every model shares."""

    title = "Checkpoint comparison"

    document: CompareDocument

    def __init__(self, document: CompareDocument) -> None:
        super().__init__(document)
        self._models = document["models"]
        self._metric = document["metric"]
        self._classes = self._models[document["baseline"]]["classes"]

    def _estimate(self, model: str) -> Estimate:
        """A model's value of the metric."""
        record = self._models[model]
        is_auc = self._metric == MACRO_AUC
        numbers = record["one_vs_rest"]["macro"] if is_auc else record["summary"]
        return Estimate(numbers[self._metric], record["ci"][self._metric])

    def _class_value(self, record: DetectionClass) -> float | None:
        """A class's value of the metric."""
        if self._metric == MACRO_AUC:
            return record["one_vs_rest"]["auc"]
        value: float | None = numbers_of(record)[self._metric]
        return value

    def _class_changes(self) -> list[ClassChange]:
        """Every defined difference of a class from the baseline, the largest first."""
        changes = []
        for model, record in self._models.items():
            for name, change in _changes_by_class(record).items():
                if change["difference"] is not None:
                    changes.append(ClassChange(model, name, change["difference"], change))
        return sorted(changes, key=lambda row: -abs(row.difference))

    def _with_verdict(self, verdict: str) -> list[ClassChange]:
        return [row for row in self._class_changes() if row.change["verdict"] == verdict]

    # Text

    def body(self, details: bool) -> list[Block]:
        return [self.scope(), self._ranking_table(), *self._change_blocks(details)]

    def notes(self) -> list[Message]:
        return self.document["notes"]

    def _ranking_table(self) -> Table:
        estimates = {model: self._estimate(model) for model in self._models}
        rows = []
        for model in sorted(estimates, key=lambda model: -(estimates[model].value or 0)):
            value, interval = estimates[model]
            change = self._models[model].get("versus_baseline")
            against = ["", "", "baseline"] if change is None else [*difference_cells(change), change["verdict"]]
            rows.append([model, figure(value), span(interval), *against])
        interval_heading = self._interval_heading()
        header = ["model", self._metric, interval_heading, "change", interval_heading, "verdict"]
        return Table(f"Models by {self._metric}", header, rows, self._ranking_caption())

    def _ranking_caption(self) -> str:
        caption = (
            f"Differences from {self.document['baseline']}, on {resamples_text(self.settings, 'paired resamples')}, "
            "with Holm's correction. They cover the choice of evaluation images, not that of training seeds."
        )
        changes = [model["versus_baseline"] for model in self._models.values() if "versus_baseline" in model]
        if any(map(_verdict_and_interval_disagree, changes)):
            caption += " Where verdict and interval disagree, it is a near thing: they allow for different errors."
        return caption

    def _change_blocks(self, details: bool) -> list[Block]:
        verdicts = list(_TITLES_BY_VERDICT) if details else ["worse", "better"]
        tables = [self._change_table(verdict, details) for verdict in verdicts]
        blocks: list[Block] = [table for table in tables if table.rows]
        return blocks or ["No class is shown to be better or worse than in the baseline."]

    def _change_table(self, verdict: str, details: bool) -> Table:
        changes = self._with_verdict(verdict)
        shown = changes if details else changes[:_MOST_CHANGES]
        rows = []
        for model, name, _, change in shown:
            rows.append([name, model, *difference_cells(change), p_text(change["p_adjusted"])])
        caption = ""
        if len(shown) < len(changes):
            more = "--details" if names_flags() else "`per_class`"
            caption = f"{counted(len(changes) - len(shown), 'smaller change')} not shown; see {more}."
        header = ["class", "model", "change", self._interval_heading(), "Holm's p"]
        return Table(_TITLES_BY_VERDICT[verdict], header, rows, caption, labels=2)

    def _interval_heading(self) -> str:
        return f"{percent(self.settings['ci_level'])} interval"

    # Numbers

    def summary(self) -> FlatRow:
        return keyed_by_model({model: record["summary"] for model, record in self._models.items()})

    def names(self) -> list[str]:
        return list(self._classes)

    def model_rows(self) -> list[FlatRow]:
        rows = []
        for model, record in self._models.items():
            auc = record["one_vs_rest"]["macro"]["auc"]
            numbers = with_ends({**record["summary"], "auc": auc, "ci": record["ci"]})
            rows.append({"model": model, **numbers, **change_row(record.get("versus_baseline"))})
        return rows

    def model_class_rows(self) -> list[FlatRow]:
        rows = []
        for model, record in self._models.items():
            changes = _changes_by_class(record)
            for name, own in record["classes"].items():
                rows.append({"model": model, "class": name, **detection_row(own), **change_row(changes.get(name))})
        return rows

    def exported_rows(self) -> dict[str, list[FlatRow]]:
        return {"models": self.model_rows(), "classes": self.model_class_rows()}

    # Figures

    def class_overlay(self, name: str) -> Overlay:
        models = {}
        for model, record in self._models.items():
            own = record["classes"][name]
            pr = detection_pr_facts(own, self.settings)
            models[model] = OverlaidModel(pr, own["one_vs_rest"], merit=self._estimate(model).value)
        return Overlay(name, self.document["baseline"], models)

    def standings(self) -> Standings:
        return Standings(
            metric=self._metric,
            baseline=self.document["baseline"],
            best=self.document["best"],
            models={model: self._estimate(model) for model in self._models},
            changes=self._class_changes(),
        )

    # The page

    def cards(self) -> list[Card]:
        roles = {"Best": self.document["best"], "Baseline": self.document["baseline"]}
        return [Card(f"{role}: {model}", self._estimate(model), self._metric) for role, model in roles.items()]

    def scope(self) -> str:
        best = self.document["best"]
        verdict = f"Best: {best}, with {self._metric} {figure(self._estimate(best).value)}."
        rivals = self.document["not_shown_worse"]
        if rivals:
            return f"{verdict} Not shown to be worse: {', '.join(rivals)}."
        return f"{verdict} Every other model is shown to be worse."

    def listed_names(self) -> list[str]:
        return list(occurring(self._classes))

    def merits(self) -> Numbers:
        """Each class's worst change."""
        worst: Numbers = {}
        for row in sorted(self._class_changes(), key=lambda row: row.difference):
            worst.setdefault(row.name, row.difference)
        return worst

    def lead(self) -> Lead:
        regressions = []
        for model, name, difference, _ in self._with_verdict("worse")[:_MOST_REGRESSIONS]:
            sentence = f"is worse in {model} than in the baseline, by {figure(-difference)} {self._metric}."
            regressions.append((name, sentence))
        return Lead(self.scope(), "Largest regressions", regressions)

    def class_table(self) -> Table:
        rows = []
        for name in self.listed_names():
            values = [self._class_value(model["classes"][name]) for model in self._models.values()]
            rows.append([name, figure(self._classes[name]["objects"]), *map(figure, values)])
        return Table(f"{self._metric} per class", ["Class", "Objects", *self._models], rows)

    def overview(self) -> list[Block]:
        return [self._ranking_table(), *self._change_blocks(details=False)]

    def class_blocks(self, name: str) -> list[Block]:
        rows = []
        for model, record in self._models.items():
            own = record["classes"][name]
            row = [model, figure(self._class_value(own)), span(own["ci"][self._metric])]
            change = _changes_by_class(record).get(name)
            if change is None:
                row += ["", "", "", ""]
            else:
                row += [*difference_cells(change), p_text(change["p_adjusted"]), change["verdict"]]
            rows.append(row)
        header = ["model", self._metric, "interval", "change", "interval", "Holm's p", "verdict"]
        return [Table("By model", header, rows)]

    def methods(self) -> list[str]:
        return [
            *of_detection(self.settings),
            "Differences are paired and tested with Holm's correction; they cover the choice of evaluation images, "
            "not that of training seeds.",
        ]


def _changes_by_class(model: ComparedModel) -> Mapping[str, Change]:
    """Empty for the baseline."""
    change = model.get("versus_baseline")
    return {} if change is None else change["classes"]


def _verdict_and_interval_disagree(change: Change) -> bool:
    if change["ci"] is None:
        return False
    low, high = change["ci"]
    includes_zero = low <= 0 <= high
    is_unclear = change["verdict"] == "unclear"
    return includes_zero != is_unclear
