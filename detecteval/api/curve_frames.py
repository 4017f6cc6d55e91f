"""The members of a result that give its curves as DataFrames."""

from typing import TYPE_CHECKING

from detecteval.api.frames import frame_of_columns
from detecteval.api.result_base import ResultBase

if TYPE_CHECKING:
    import pandas as pd


class CurveFrames(ResultBase):
    """The curves of a `Result`."""

    def pr_curve(self, name: str | int | None = None) -> "pd.DataFrame":
        """A class's precision/recall curve.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. It may be left out where there is only one.

        Returns
        -------
        pandas.DataFrame
            A row is a prediction, the best score first; `evaluate` judges it at the lowest IoU threshold, and leaves
            out ignored ones. For `classify`, a row is a distinct score. For `compare`, it is a hit of one model.

        Columns
        -------
        model
            The model's name. From `compare`.
        rank
            The prediction's place, from 1. From `evaluate` and `ranked`.
        confidence
            The prediction's score. From `evaluate`, `ranked` and `compare`.
        threshold
            The score at or above which a row is called positive. From `classify`.
        correct
            Whether the prediction is a hit. From `evaluate` and `ranked`.
        tp, fp
            The true and the false positives down to this row. Not from `compare`.
        precision, recall
            The share of the calls so far that are right, and the share of the objects or positives that they find.
        envelope
            The highest precision in this row or a later one. Not from `classify`.

        Raises
        ------
        InputError
            If the result has no scores, or no such class.

        Examples
        --------
        >>> import detecteval
        >>> curve = detecteval.ranked([0.9, 0.8], [True, False], objects=2).pr_curve()
        >>> curve[["precision", "recall"]].to_numpy().tolist()
        [[1.0, 0.5], [0.5, 0.5]]
        """
        return frame_of_columns(self._curves.precision_recall(self._name(name)))

    def roc_curve(self, name: str | int | None = None) -> "pd.DataFrame":
        """A class's ROC curve against the rest, from `evaluate`, `classify` or `compare`.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. It may be left out where there is only one.

        Returns
        -------
        pandas.DataFrame
            A row is a point of the curve, from (0, 0) to (1, 1). `compare` keeps only each model's corners.

        Columns
        -------
        model
            The model's name. From `compare`.
        threshold
            The score at or above which a unit is called positive. The first is infinite, and the last is minus
            infinity if some units have no score.
        fpr, sensitivity
            The shares of the negatives and of the positives that are called positive.

        Raises
        ------
        InputError
            If the result has no scored negatives, or no such class.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.roc_curve()["sensitivity"].tolist()
        [0.0, 0.5, 0.5, 1.0, 1.0]
        """
        return frame_of_columns(self._curves.roc(self._name(name)))

    def froc_curve(self, name: str | int | None = None) -> "pd.DataFrame":
        """The share of objects found, against the false alarms per image.

        Parameters
        ----------
        name : str or int, optional
            The class. Without it, all classes together.

        Returns
        -------
        pandas.DataFrame
            A row is a distinct score of the predictions, the highest first. `compare` keeps only each model's corners,
            and ends the pooled curve beyond FROC's last rate.

        Columns
        -------
        model
            The model's name. From `compare`.
        threshold
            The score at or above which a prediction counts.
        fp_per_image, fp_per_group
            The false alarms, divided by the number of images and, with `groups`, by that of groups.
        sensitivity
            The share of the objects that are found, at the lowest IoU threshold.

        Raises
        ------
        InputError
            If the result has no scored boxes, or no such class.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).froc_curve().to_numpy().tolist()
        [[0.9, 0.0, 0.5]]
        """
        return frame_of_columns(self._curves.froc(self._name_or_pooled(name)))

    def confidence_table(self, name: str | int | None = None) -> "pd.DataFrame":
        """The boxes' counts, precision, recall and F1 at every confidence threshold.

        Parameters
        ----------
        name : str or int, optional
            The class. Without it, all classes together.

        Returns
        -------
        pandas.DataFrame
            A row is a distinct score, the highest first. Boxes are judged at the lowest IoU threshold.

        Columns
        -------
        threshold
            The score at or above which a prediction counts.
        box_tp, box_fp, box_fn
            The hits, the false alarms and the missed objects.
        box_precision, box_recall, box_f1
            The statistics of those three counts.
        false_alarms_per_image, false_alarms_per_group
            The false alarms, divided by the number of images and, with `groups`, by that of groups.

        Raises
        ------
        InputError
            If the result is not from `evaluate` with scores, or has no such class.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = truth | {"score": [0.9, 0.4]}
        >>> detecteval.evaluate(truth, predictions).confidence_table()["box_recall"].tolist()
        [0.5, 1.0]
        """
        return frame_of_columns(self._curves.confidence_table(self._name_or_pooled(name)))

    def threshold_table(self, name: str | int | None = None) -> "pd.DataFrame":
        """A class's units against the rest, at every threshold. For its boxes, see `confidence_table`.

        Parameters
        ----------
        name : str or int, optional
            The class or the column of scores. It may be left out where there is only one.

        Returns
        -------
        pandas.DataFrame
            A row is a distinct score, the highest first. An undefined number is NaN.

        Columns
        -------
        threshold
            The score at or above which a unit is called positive.
        tp, fp, fn, tn
            The true positives, false positives, false negatives and true negatives.
        sensitivity, specificity
            The share of the positives that are called positive, and of the negatives that are called negative.
        ppv, npv
            The share of the positive calls that are right, and that of the negative calls.
        f1, accuracy, balanced_accuracy, mcc, fpr, lr_positive, lr_negative, odds_ratio, youden
            As in `per_class`. A ratio may be infinite.

        Raises
        ------
        InputError
            If the result is not from `evaluate` or `classify`, or has no such class.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.threshold_table().query("sensitivity == 1")["threshold"].tolist()
        [0.35, 0.1]
        """
        return frame_of_columns(self._curves.threshold_table(self._name(name)))
