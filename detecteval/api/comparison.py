"""The result of `compare`."""

from typing import TYPE_CHECKING, cast

from detecteval.api.frames import frame_of_columns, frame_of_rows
from detecteval.api.results import Result
from detecteval.data.problems import InputError

if TYPE_CHECKING:
    import pandas as pd

    from detecteval.report.views.compare import CompareView


class Comparison(Result):
    """What `compare` returns: a `Result` of several models.

    Its `summary` has keys such as "epoch30/AP". Its curves have a `model` column, and keep only their corners. What
    needs more of one model, such as `errors` or `threshold_table`, raises `InputError`: use `evaluate` on that model.

    Examples
    --------
    >>> import detecteval
    >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
    >>> new = truth | {"score": [0.9, 0.8]}
    >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
    >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
    >>> comparison.summary["new/AP"]
    1.0
    """

    @property
    def best(self) -> str:
        """The model with the highest value of the metric.

        Returns
        -------
        str
            Its name. See `not_shown_worse` before relying on it.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> new = truth | {"score": [0.9, 0.8]}
        >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
        >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
        >>> comparison.best
        'new'
        """
        return self._view().document["best"]

    @property
    def not_shown_worse(self) -> tuple[str, ...]:
        """The other models that may be as good as the best.

        Returns
        -------
        tuple[str, ...]
            Their names, by falling metric. Empty if every other model is shown to be worse.

        Examples
        --------
        Two images are too few to show a difference:

        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> new = truth | {"score": [0.9, 0.8]}
        >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
        >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
        >>> comparison.not_shown_worse
        ('old',)
        """
        return tuple(self._view().document["not_shown_worse"])

    @property
    def per_class(self) -> "pd.DataFrame":
        """Every number of each model and class, with the change from the baseline.

        Returns
        -------
        pandas.DataFrame
            A row is one class of one model. Beside the columns below, it has those that `evaluate` gives in
            `Result.per_class`. An undefined number is NaN, and so is the change of the baseline and of a class without
            objects. A number that has an interval is followed by its ends, named with `_low` and `_high`.

        Columns
        -------
        model, class
            The names of the model and of the class.
        difference
            The class's metric minus that of the same class in the baseline.
        p, p_adjusted
            The p value of the difference, and the same after Holm's correction over all models and classes.
        verdict
            "better", "worse" or "unclear".

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> new = truth | {"score": [0.9, 0.8]}
        >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
        >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
        >>> comparison.per_class[["model", "class", "recall"]].to_numpy().tolist()
        [['old', 'can', 0.5], ['new', 'can', 1.0]]
        """
        return frame_of_rows(self._view().model_class_rows())

    @property
    def per_model(self) -> "pd.DataFrame":
        """The headline numbers of each model, with the change from the baseline.

        Returns
        -------
        pandas.DataFrame
            A row is a model, and the index holds its name. An undefined number is NaN, and so is the change of the
            baseline. A number that has an interval is followed by its ends, named with `_low` and `_high`.

        Columns
        -------
        AP
            The mean AP over the classes with objects.
        AP50, AP75, APs, APm, APl, APr, APc, APf, AR1, AR10, AR100, AR300, AR, AR50, AR75, ARs, ARm, ARl
            The means over the classes of these columns of `Result.per_class`, where the protocol reports them.
        CPM
            That of all classes pooled, under the protocol "luna16".
        auc, sensitivity, specificity
            The macro averages of these statistics against the rest.
        froc_mean
            The mean of the pooled FROC.
        threshold
            The confidence threshold, where all classes share one.
        box_tp, box_fp, box_fn, box_precision, box_recall, box_f1, under_threshold, never_found
            These columns of `Result.per_class`, for all classes pooled.
        false_alarms_per_image, false_alarms_per_group, count_error, count_bias
            Likewise.
        difference
            The model's metric minus the baseline's.
        p, p_adjusted
            The p value of the difference, and the same after Holm's correction over the models.
        verdict
            "better", "worse" or "unclear".
        detectable
            The least difference that these data would show four times in five.
        non_inferior
            Whether the model is shown to be less than `margin` worse. With that option.
        objects_gained, objects_lost
            The objects that it finds at the threshold and the baseline does not, and the reverse.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> new = truth | {"score": [0.9, 0.8]}
        >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
        >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
        >>> comparison.per_model["AR100"].to_dict()
        {'old': 0.5, 'new': 1.0}
        """
        return frame_of_rows(self._view().model_rows()).set_index("model")

    @property
    def changes(self) -> "pd.DataFrame":
        """The objects that each model gained and lost against the baseline, at the threshold.

        Returns
        -------
        pandas.DataFrame
            A row is an object that only one of a model and the baseline finds. Each model's lost ones come first.

        Columns
        -------
        model, image, class
            The names of the model, and of the object's image and class.
        change
            "lost" or "gained".
        baseline_score, score
            The score of the baseline's and of the model's prediction on it, also under the threshold; NaN for none.
        x, y, w, h
            The object's box. Not where every model was read in shards or on workers.

        Raises
        ------
        InputError
            If the comparison was stored by a release that did not keep them.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> new = truth | {"score": [0.9, 0.8]}
        >>> old = new | {"bbox": [[0, 0, 20, 20], [50, 50, 20, 20]]}
        >>> comparison = detecteval.compare(truth, {"old": old, "new": new})
        >>> comparison.changes[["change", "image"]].to_numpy().tolist()
        [['gained', 'b.jpg']]
        """
        changes = self._curves.long_tables(self._document).get("changes")
        if changes is None:
            raise InputError("This comparison was stored without its objects. Run compare again.")
        return frame_of_columns(changes)

    def _view(self) -> "CompareView":
        return cast("CompareView", super()._view())
