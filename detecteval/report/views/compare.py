"""What `compare` shows."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from detecteval.analysis.froc import FrocRules
from detecteval.analysis.gates import contestants_of
from detecteval.analysis.metrics import Metric
from detecteval.analysis.schema import (
    BinaryRecord,
    Change,
    CompareDocument,
    ComparedSlice,
    Froc,
    Message,
    ModelChange,
)
from detecteval.data.problems import counted
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Block, Table, difference_cells, figure, p_text, span
from detecteval.report.records import (
    ALL_CLASSES,
    FlatRow,
    change_row,
    detection_row,
    keyed_by_model,
    logged_pooled,
    macro_row,
    pooled_row,
    rows_of_slice,
    rows_of_strata,
    with_ends,
)
from detecteval.report.views.base import View
from detecteval.report.views.change_tables import (
    class_change_blocks,
    objects_line,
    ranking_table,
    slice_change_table,
    unclear_lines,
)
from detecteval.report.views.detection_tables import (
    data_sizes,
    detection_pr_facts,
    froc_table,
    occurring,
    protocol_text,
    resamples_text,
)
from detecteval.report.views.facts import Card, ClassChange, Estimate, Lead, OverlaidModel, Overlay, Standings
from detecteval.report.views.methods import of_detection, of_differences
from detecteval.report.views.sentences import VERDICTS
from detecteval.report.views.threshold_tables import pooled_table, strata_of_models_table

_MOST_REGRESSIONS = 5
_MACRO_COLUMNS = ("auc", "sensitivity", "specificity")


class CompareView(View):
    """The names are the classes, which every model shares."""

    title = "Checkpoint comparison"

    document: CompareDocument

    def __init__(self, document: CompareDocument) -> None:
        super().__init__(document)
        self._models = document["models"]
        self._metric = Metric.named(document["metric"], self.settings)
        self._classes = self._models[document["baseline"]]["classes"]
        self._recipes = document.get("recipes", {})
        self._noun = "recipe" if self._recipes else "model"

    def _estimate(self, model: str) -> Estimate:
        """A model's value of the metric."""
        record = self._models[model]
        return Estimate(self._metric.value(record), record["ci"][self._metric.name])

    def _merit(self, estimate: Estimate) -> float:
        return self._metric.merit(estimate.value or 0)

    def _best_first(self, estimates: Mapping[str, Estimate] | None = None) -> dict[str, Estimate]:
        """Of the models, unless others are given."""
        estimates = estimates or {model: self._estimate(model) for model in self._models}
        return dict(sorted(estimates.items(), key=lambda item: -self._merit(item[1])))

    def _model_changes(self) -> dict[str, ModelChange]:
        return {name: model["versus_baseline"] for name, model in self._models.items() if "versus_baseline" in model}

    def _recipe_estimates(self) -> dict[str, Estimate]:
        return {name: Estimate(recipe["mean"], recipe["ci"]) for name, recipe in self._recipes.items()}

    def _class_changes(self) -> list[ClassChange]:
        """Every defined difference of a class from the baseline, the largest first. They are the recipes', if any."""
        changes = []
        for contestant, of_contestant in contestants_of(self.document).items():
            for name, change in of_contestant["classes"].items():
                if change["difference"] is not None:
                    changes.append(ClassChange(contestant, name, change["difference"], change))
        return sorted(changes, key=lambda row: -abs(row.difference))

    def models_by_interest(self) -> list[str]:
        """All but the baseline: the best, the latest, and then the others, from late to early."""
        models = dict.fromkeys([self.document["best"], *reversed(self._models)])
        return [model for model in models if model != self.document["baseline"]]

    def _candidates(self) -> list[str]:
        """What one would deploy: the best and the latest model or, where there are any, recipe."""
        standings = self.standings()
        names = dict.fromkeys([standings.best, next(reversed(standings.models))])
        return [name for name in names if name != standings.baseline]

    def _changes_by_interest(self) -> list[ClassChange]:
        """An early checkpoint is worse at everything, which must not bury what the one to deploy has lost."""
        order = self.models_by_interest()
        if self._recipes:
            order = [*self._candidates(), *reversed(self._recipes)]
        return sorted(self._class_changes(), key=lambda row: order.index(row.model))

    # Text

    def body(self, details: bool) -> list[Block]:
        return [self.verdict(), *self._verdict_blocks(details), *self._operating_tables(details)]

    def notes(self) -> list[Message]:
        return self.document["notes"]

    def _verdict_blocks(self, details: bool) -> list[Block]:
        changes = contestants_of(self.document)
        data: Mapping[str, Any] = self._models[self.document["baseline"]]["data"]
        models = ranking_table("model", self._best_first(), self._model_changes(), self.settings, self._model_caption())
        blocks: list[Block] = [self._recipe_table() if self._recipes else models]
        blocks += unclear_lines(changes, data[f"{self.settings['resampled']}s"], self.settings)
        blocks += class_change_blocks(self._changes_by_interest(), self._noun, self.settings, details=details)
        blocks += [models] if self._recipes else []
        for attribute in self._models[self.document["baseline"]].get("slices", ()):
            blocks.append(slice_change_table(attribute, self._models, self.settings))
        return blocks

    def _model_caption(self) -> str:
        caption = (
            f"Differences from {self.document['baseline']}, on {resamples_text(self.settings, 'paired resamples')}, "
            "with Holm's correction. They cover the choice of evaluation images, not that of training seeds"
        )
        chooses_threshold = self.settings["at"] and self._metric.is_at_threshold
        return caption + (", nor that of the thresholds." if chooses_threshold else ".")

    def _recipe_table(self) -> Table:
        changes = contestants_of(self.document)
        runs = ", ".join(f"{len(recipe['models'])} of {name}" for name, recipe in self._recipes.items())
        caption = f"Means over the runs ({runs}). The intervals cover both training seeds and evaluation images."
        return ranking_table("recipe", self._best_first(self._recipe_estimates()), changes, self.settings, caption)

    def _operating_tables(self, details: bool) -> list[Block]:
        """What each model does at the threshold. A released result has none of it."""
        baseline = self._models[self.document["baseline"]]
        if "at_threshold" not in baseline:
            return []
        tables: list[Block] = [
            pooled_table(Closeness.of(self.settings).worded("All boxes"), "model", self._models, self.settings)
        ]
        tables += objects_line(self._model_changes())
        for attribute in baseline.get("strata", ()):
            strata = {model: record["strata"][attribute] for model, record in self._models.items()}
            tables.append(strata_of_models_table(attribute, strata))
        if not self.settings.get("unscored") and (details or FrocRules.of(self.settings).settings()):
            pooled = {model: record["froc"] for model, record in self._models.items()}
            tables.append(froc_table(pooled, "model", self.settings))
        return tables

    def held_to_target(self) -> dict[str, BinaryRecord]:
        return {
            f"{model}/{name}": own["one_vs_rest"]
            for model, record in self._models.items()
            for name, own in record["classes"].items()
            if own["objects"]
        }

    # Numbers

    def summary(self) -> FlatRow:
        return keyed_by_model({model: record["summary"] for model, record in self._models.items()})

    def logged_numbers(self) -> dict[str, float]:
        means = {f"recipes/{name}/{self._metric.name}": recipe["mean"] for name, recipe in self._recipes.items()}
        return super().logged_numbers() | means

    def names(self) -> list[str]:
        return list(self._classes)

    def model_rows(self) -> list[FlatRow]:
        rows = []
        for model, record in self._models.items():
            macro = {key: value for key, value in macro_row(record).items() if key.startswith(_MACRO_COLUMNS)}
            froc = {f"froc_{key}": value for key, value in with_ends(record["froc"]).items()}
            numbers = with_ends({**record["summary"], "ci": record["ci"]}) | macro | froc | pooled_row(record)
            if self._metric.name in macro:  # a released result has the interval only here
                numbers |= with_ends({self._metric.name: macro[self._metric.name], "ci": record["ci"]})
            rows.append({"model": model, **numbers, **change_row(record.get("versus_baseline"))})
        return rows

    def model_class_rows(self) -> list[FlatRow]:
        rows = []
        for model, record in self._models.items():
            changes = _changes_by_class(record)
            for name, own in record["classes"].items():
                rows.append({"model": model, "class": name, **detection_row(own), **change_row(changes.get(name))})
        return rows

    def stratum_rows(self) -> list[FlatRow]:
        rows = []
        for model, record in self._models.items():
            rows += [{"model": model, **row} for row in rows_of_strata(record.get("strata", {}))]
        return rows

    def pooled_numbers(self) -> FlatRow:
        return keyed_by_model({model: logged_pooled(record) for model, record in self._models.items()})

    def exported_rows(self) -> dict[str, list[FlatRow]]:
        return {
            "models": self.model_rows(),
            "classes": self.model_class_rows(),
            "strata": self.stratum_rows(),
            "slices": self.slice_rows(),
        }

    def slice_rows(self) -> list[FlatRow]:
        rows = []
        for model, record in self._models.items():
            for attribute, parts in record.get("slices", {}).items():
                for value, part in parts.items():
                    changes = {ALL_CLASSES: part.get("versus_baseline"), **_changes_by_class(part)}
                    for name, row in rows_of_slice(part).items():
                        where = {"model": model, "attribute": attribute, "value": value, "class": name}
                        rows.append(where | row | change_row(changes.get(name)))
        return rows

    # Figures

    def class_overlay(self, name: str) -> Overlay | None:
        if self.settings.get("unscored"):
            return None
        models = {}
        for model, record in self._models.items():
            own = record["classes"][name]
            pr = detection_pr_facts(own, self.settings)
            models[model] = OverlaidModel(pr, own["one_vs_rest"], merit=self._merit(self._estimate(model)))
        return Overlay(name, self.document["baseline"], models)

    def froc_of_models(self, name: str | None) -> dict[str, Froc]:
        baseline = self.document["baseline"]
        if self.settings.get("unscored") or "at_threshold" not in self._models[baseline]:  # no curves were kept
            return {}
        parts = {model: self._models[model] for model in dict.fromkeys([baseline, *self._best_first()])}
        return {model: (part if name is None else part["classes"][name])["froc"] for model, part in parts.items()}

    def standings(self) -> Standings:
        return self._standings

    @cached_property
    def _standings(self) -> Standings:
        estimates = self._recipe_estimates() or {model: self._estimate(model) for model in self._models}
        (baseline,) = estimates.keys() - contestants_of(self.document).keys()
        best = next(iter(self._best_first(estimates))) if self._recipes else self.document["best"]
        return Standings(self._metric.name, baseline, best, estimates, self._class_changes())

    # The page

    def cards(self) -> list[Card]:
        standings = self.standings()
        roles = {"Best": standings.best, "Baseline": standings.baseline}
        return [Card(f"{role}: {name}", standings.models[name], standings.metric) for role, name in roles.items()]

    def scope(self) -> str:
        data = self._models[self.document["baseline"]]["data"]
        models = counted(len(self._models), "model")
        if self._recipes:
            models += f" of {counted(len(self._recipes), 'recipe')}"
        sizes = [size for noun, size in data_sizes(data).items() if noun != "predictions"]
        baseline = self.standings().baseline
        return f"{protocol_text(self.settings)}: {', '.join([models, *sizes])}. The baseline is {baseline}."

    def verdict(self) -> str:
        if self._recipes:
            baseline = self.standings().baseline
            return " ".join(
                f"The recipe {name} is {VERDICTS[change['verdict']]} {baseline} in {self._metric.name}."
                for name, change in contestants_of(self.document).items()
            )
        best = self.document["best"]
        verdict = f"Best: {best}, with {self._metric.name} {figure(self._estimate(best).value)}."
        rivals = self.document["not_shown_worse"]
        if rivals:
            return f"{verdict} Not shown to be worse: {', '.join(rivals)}."
        return f"{verdict} Every other model is shown to be worse."

    def listed_names(self) -> list[str]:
        return list(occurring(self._classes))

    def weakest_first(self) -> list[str]:
        """Those shown to be worse in a candidate, and then the others by their change in the first model."""
        candidates = self._candidates()
        regressions = [row for row in self._regressions() if row.model in candidates]
        changes = self._changes_by_interest()
        of_first = [row for row in changes if row.model == changes[0].model]
        worst_first = sorted(of_first, key=lambda row: self._metric.merit(row.difference))
        names = dict.fromkeys(row.name for row in [*regressions, *worst_first])
        listed = dict.fromkeys(self.listed_names())
        return [name for name in names | listed if name in listed]

    def _regressions(self) -> list[ClassChange]:
        return [row for row in self._changes_by_interest() if row.change["verdict"] == "worse"]

    def lead(self) -> Lead:
        worse = self._regressions()[:_MOST_REGRESSIONS]
        regressions = [
            (name, f"is worse in {model} than in the baseline, by {figure(abs(difference))} {self._metric.name}.")
            for model, name, difference, _ in worse
        ]
        candidates = self._candidates()
        heading = "Regressions"
        if worse and candidates and worse[0].model not in candidates:
            heading = f"Regressions of other {self._noun}s; none is shown for {' or '.join(candidates)}"
        return Lead(self.scope(), heading, regressions)

    def class_table(self) -> Table:
        rows = []
        for name in self.listed_names():
            values = [self._metric.class_value(model["classes"][name]) for model in self._models.values()]
            rows.append([name, figure(self._classes[name]["objects"]), *map(figure, values)])
        return Table(f"{self._metric.name} per class", ["Class", "Objects", *self._models], rows)

    def overview(self) -> list[Block]:
        return [*self._verdict_blocks(details=False), *self._operating_tables(details=True)]

    def class_blocks(self, name: str) -> list[Block]:
        rows = []
        for model, record in self._models.items():
            own = record["classes"][name]
            row = [model, figure(self._metric.class_value(own)), span(own["ci"][self._metric.name])]
            change = _changes_by_class(record).get(name)
            if change is None:
                row += ["", "", "", ""]
            else:
                row += [*difference_cells(change), p_text(change["p_adjusted"]), change["verdict"]]
            rows.append(row)
        header = ["model", self._metric.name, "interval", "change", "interval", "Holm's p", "verdict"]
        return [Table("By model", header, rows)]

    def methods(self) -> list[str]:
        return [*of_detection(self.settings), of_differences(self.settings)]


def _changes_by_class(model: ComparedSlice) -> Mapping[str, Change]:
    """Empty for the baseline."""
    change = model.get("versus_baseline")
    return {} if change is None else change["classes"]
