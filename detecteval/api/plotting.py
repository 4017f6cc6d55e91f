"""The `plot_*` methods of a result. seaborn and matplotlib are loaded by the first call."""

from typing import TYPE_CHECKING

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.data.problems import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from detecteval.report.plots import Drawing


class Plotting:
    """Each method draws on `ax`, or on a new pyplot figure, and returns the axes. Global styles are left alone.

    `name` is a class or a score column, and may be left out where there is one.
    """

    if TYPE_CHECKING:

        @property
        def _document(self) -> Document: ...
        @property
        def _curves(self) -> Curves: ...
        def _name(self, name: str | int | None) -> str: ...
        def _explained(self) -> Document: ...

    def plot_pr(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Precision against recall. A comparison's models are overlaid, as are score columns without a name."""
        from detecteval.report.plots.overlays import overlaid_pr
        from detecteval.report.plots.precision_recall import precision_recall

        if name is None and self._has_score_columns():
            return _shown(overlaid_pr(self._document, self._curves, None), ax)
        describe = overlaid_pr if "models" in self._document else precision_recall
        return _shown(describe(self._document, self._curves, self._plotted(name)), ax)

    def plot_roc(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """The ROC curve with its operating point. Overlays as `plot_pr` does."""
        from detecteval.report.plots.overlays import overlaid_roc
        from detecteval.report.plots.roc import roc

        if name is None and self._has_score_columns():
            return _shown(overlaid_roc(self._document, self._curves, None), ax)
        describe = overlaid_roc if "models" in self._document else roc
        return _shown(describe(self._document, self._curves, self._plotted(name)), ax)

    def plot_thresholds(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Sensitivity and specificity against the threshold, with the chosen one and any target."""
        from detecteval.report.plots.scores import thresholds

        return _shown(thresholds(self._document, self._curves, self._plotted(name)), ax)

    def plot_scores(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """The score distributions of the positives and the negatives."""
        from detecteval.report.plots.scores import distributions

        return _shown(distributions(self._document, self._curves, self._plotted(name)), ax)

    def plot_confusion(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """With a name, or on a binary result, the 2x2 table; otherwise the matrix of classes."""
        from detecteval.report.plots.confusion import class_matrix, two_by_two

        if name is None and "classes" in self._document:
            return _shown(class_matrix(self._explained()), ax)
        return _shown(two_by_two(self._document, self._plotted(name)), ax)

    def plot_ap(self, *, ax: "Axes | None" = None) -> "Axes":
        """AP per class, with intervals where the result has them. Of more than 80 classes, the weakest."""
        from detecteval.report.plots.bars import ap_per_class

        return _shown(ap_per_class(self._document), ax)

    def plot_froc(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Objects found against false alarms per image. Without a name, of all classes together."""
        from detecteval.report.plots.roc import froc

        pooled = name is None and len(self._document.get("classes", ())) != 1
        return _shown(froc(self._document, self._curves, None if pooled else self._plotted(name)), ax)

    def plot_reliability(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """The observed share against the score. Without a name, of all classes together."""
        from detecteval.report.plots.scores import reliability

        pooled = name is None and "scores" not in self._document
        return _shown(reliability(self._explained(), None if pooled else self._plotted(name)), ax)

    def plot_errors(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """AP lost to each kind of error. Without a name, over all classes."""
        from detecteval.report.plots.bars import ap_lost

        return _shown(ap_lost(self._explained(), None if name is None else self._plotted(name)), ax)

    def plot_checkpoints(self, *, ax: "Axes | None" = None) -> "Axes":
        """A comparison's metric over its models, with intervals."""
        from detecteval.report.plots.changes import checkpoints

        return _shown(checkpoints(self._document), ax)

    def plot_differences(self, *, ax: "Axes | None" = None) -> "Axes":
        """A forest plot of each class's change from the baseline."""
        from detecteval.report.plots.changes import differences

        return _shown(differences(self._document), ax)

    def _has_score_columns(self) -> bool:
        return len(self._document.get("scores", ())) > 1

    def _plotted(self, name: str | int | None) -> str:
        from detecteval.report.plots.catalogue import WITHOUT_FIGURES

        if self._document["command"] in WITHOUT_FIGURES:
            raise InputError(f"The result of {self._document['command']} has no figures. Use evaluate or classify.")
        return self._name(name)


def _shown(drawing: "Drawing", ax: "Axes | None") -> "Axes":
    from detecteval.report.plots.rendering import paint_on

    return paint_on(drawing, ax)
