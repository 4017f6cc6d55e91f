"""The `plot_*` methods of a result. matplotlib is loaded by the first call."""

from typing import TYPE_CHECKING

from detecteval.api.result_base import ResultBase
from detecteval.data.problems import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from detecteval.report.plots import Drawing
    from detecteval.report.views.facts import Overlay


class Plotting(ResultBase):
    """The figures of a `Result`."""

    def plot_pr(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw precision against recall, and shade the area that is the AP. A comparison's models are overlaid.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. It may be left out where there is only one.
            Without it, several columns are overlaid.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result has no scores, or the class is unknown or never occurs in the truth.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.plot_pr().figure.savefig("pr.png")
        """
        from detecteval.report.plots.overlays import overlaid_pr
        from detecteval.report.plots.precision_recall import precision_recall

        overlay = self._overlay(name)
        if overlay:
            return _shown(overlaid_pr(self._curves, overlay), ax)
        return _shown(precision_recall(self._view(), self._curves, self._plotted(name)), ax)

    def plot_roc(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the ROC curve, with its operating point and any target. A comparison's models are overlaid.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. It may be left out where there is only one.
            Without it, several columns are overlaid.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the class is unknown, or does not have both positives and negatives with scores.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.plot_roc().figure.savefig("roc.png")
        """
        from detecteval.report.plots.overlays import overlaid_roc
        from detecteval.report.plots.roc import roc

        overlay = self._overlay(name)
        if overlay:
            return _shown(overlaid_roc(self._view(), self._curves, overlay), ax)
        return _shown(roc(self._view(), self._curves, self._plotted(name)), ax)

    def plot_thresholds(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the units' sensitivity and specificity against the threshold, with the chosen one and any target.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. It may be left out where there is only one.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `evaluate` or `classify`, or the class is unknown or lacks positives or negatives.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.plot_thresholds().figure.savefig("thresholds.png")
        """
        from detecteval.report.plots.scores import thresholds

        return _shown(thresholds(self._view(), self._curves, self._plotted(name)), ax)

    def plot_confidence(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the boxes' precision, recall and F1 against the confidence threshold, with the chosen one.

        Parameters
        ----------
        name : str or int, optional
            The class. Without it, all classes together.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `evaluate` with scores, or the class is unknown or has no objects.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).plot_confidence().figure.savefig("confidence.png")
        """
        from detecteval.report.plots.confidence import by_confidence

        return _shown(by_confidence(self._view(), self._curves, self._name_or_pooled(name)), ax)

    def plot_scores(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the distributions of the positives' and the negatives' scores.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. It may be left out where there is only one.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `evaluate` or `classify`, or has no such class.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.plot_scores().figure.savefig("scores.png")
        """
        from detecteval.report.plots.scores import distributions

        return _shown(distributions(self._view(), self._curves, self._plotted(name)), ax)

    def plot_confusion(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw a confusion matrix, with the truth in its rows.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores whose 2x2 table to draw. Without it, a result with classes gives the
            matrix of its classes (of more than 80, the most confused), and any other its only 2x2 table.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result has no such matrix, or no threshold to count at.

        Examples
        --------
        >>> import detecteval
        >>> detecteval.counts(tp=45, fp=10, fn=5, tn=40).plot_confusion().figure.savefig("confusion.png")
        """
        from detecteval.report.plots.confusion import class_matrix, two_by_two

        view = self._view()
        if name is None and view.has_classes:
            return _shown(class_matrix(self._explained_view()), ax)
        return _shown(two_by_two(view, self._plotted(name)), ax)

    def plot_ap(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw each class's AP as a bar, with intervals where the result has them. Of more than 80, the weakest.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `evaluate`, `ranked`, or `classify` on many classes.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.ranked([0.9, 0.8], [True, True], classes=["can", "jar"], objects={"can": 1, "jar": 2})
        >>> result.plot_ap().figure.savefig("ap.png")
        """
        from detecteval.report.plots.bars import ap_per_class

        return _shown(ap_per_class(self._view()), ax)

    def plot_froc(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the share of objects found against the false alarms per image or group.

        Of a comparison, the baseline and the best three other models are overlaid.

        Parameters
        ----------
        name : str or int, optional
            The class. Without it, all classes together.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result has no scored boxes, or the class is unknown or has no objects.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).plot_froc().figure.savefig("froc.png")
        """
        from detecteval.report.plots.froc import froc

        return _shown(froc(self._view(), self._curves, self._name_or_pooled(name)), ax)

    def plot_reliability(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the share that is truly positive against the mean score, for each bin of scores.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. Without it, `evaluate` gives all classes together, and `classify` its
            only column.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `evaluate` or `classify`, has no such class, or has scores outside 0 to 1.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.plot_reliability().figure.savefig("reliability.png")
        """
        from detecteval.report.plots.scores import reliability

        view = self._explained_view()
        is_pooled = name is None and not view.names_are_models
        return _shown(reliability(view, None if is_pooled else self._plotted(name)), ax)

    def plot_errors(self, name: str | int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the AP lost to each kind of error, as in `errors`.

        Parameters
        ----------
        name : str or int, optional
            The class. Without it, all classes together.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `evaluate`, or the class is unknown or has no objects.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).plot_errors().figure.savefig("errors.png")
        """
        from detecteval.report.plots.bars import ap_lost

        return _shown(ap_lost(self._explained_view(), None if name is None else self._plotted(name)), ax)

    def plot_checkpoints(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw a comparison's metric over its models, with intervals. The best and the baseline are marked.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `compare`.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> new = truth | {"score": [0.9, 0.8]}
        >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
        >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
        >>> comparison.plot_checkpoints().figure.savefig("checkpoints.png")
        """
        from detecteval.report.plots.changes import checkpoints

        return _shown(checkpoints(self._view()), ax)

    def plot_differences(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw each class's change from the baseline, with its interval and verdict. Of more than 80, the clearest.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the result is not from `compare`, or no class has a defined difference.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> new = truth | {"score": [0.9, 0.8]}
        >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
        >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
        >>> comparison.plot_differences().figure.savefig("differences.png")
        """
        from detecteval.report.plots.changes import differences

        return _shown(differences(self._view()), ax)

    def plot_image(self, image: str | int, *, ax: "Axes | None" = None) -> "Axes":
        """Draw one image with its objects and predictions, by their outcome at the threshold.

        Parameters
        ----------
        image : str or int
            Its name, as in `worst_images` and `label_suspects`, or its id. Without its file, the boxes alone are drawn.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, those of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Raises
        ------
        InputError
            If the image is unknown, or the result does not hold one model's boxes.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg"], "class": ["can"], "bbox": [[5, 5, 20, 20]]}
        >>> result = detecteval.evaluate(truth, truth | {"score": [0.9]})
        >>> result.plot_image("a.jpg").figure.savefig("a.png")
        """
        from detecteval.report.plots.image import image_with_outcomes

        is_scored = not self._view().settings.get("unscored")
        return _shown(image_with_outcomes(self._curves.evidence(self._document), image, is_scored=is_scored), ax)

    def _overlay(self, name: str | int | None) -> "Overlay | None":
        """The models that share the figure which the caller means, if there are several."""
        view = self._view()
        overall = view.overall_overlay() if name is None else None
        return overall or view.class_overlay(self._plotted(name))

    def _plotted(self, name: str | int | None) -> str:
        view = self._view()
        if not view.has_figures:
            raise InputError(f"The result of {view.command} has no figures. Use evaluate or classify.")
        return self._name(name)


def _shown(drawing: "Drawing", ax: "Axes | None") -> "Axes":
    from detecteval.report.plots.rendering import paint_on

    return paint_on(drawing, ax)
