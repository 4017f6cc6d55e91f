"""The members of a result that are tables, as DataFrames. pandas is loaded by the first call."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from detecteval.analysis.curves import Columns
from detecteval.api.result_base import ResultBase
from detecteval.data.problems import InputError

if TYPE_CHECKING:
    import pandas as pd

    from detecteval.report.records import FlatRow


class Frames(ResultBase):
    """The tables of a `Result`."""

    @property
    def per_class(self) -> "pd.DataFrame":
        """Every number of each class.

        Returns
        -------
        pandas.DataFrame
            A row is a class, and the index holds its name. For `classify` on two classes, a row is a column of
            scores; `counts` has the one row "positive". An undefined number is NaN. A number that has an interval
            is followed by its ends, named with `_low` and `_high`; AP, the boxes' numbers and FROC have them only
            with `bootstrap`. The columns from `threshold` to `youden` come from `evaluate`, `classify` and `counts`,
            and count units: images, groups, objects or rows.

        Columns
        -------
        objects
            The class's true objects. From `evaluate`, `ranked` and `check`.
        predictions
            The class's predictions, also those beyond the cap. From `evaluate`, `ranked`, and `check` with predictions.
        images, crowd, difficult
            The images that hold the class, and its objects that are marked as crowds or as difficult. From `check`.
        AP
            Average precision under the protocol, averaged over its IoU thresholds. From `evaluate` and `ranked`.
        AP50, AP75
            AP at IoU 0.5 and at 0.75. From `evaluate`, where the protocol reports them.
        CPM
            The mean sensitivity at 1/8 to 8 false alarms per image. From `evaluate` under the protocol "luna16".
        APs, APm, APl
            AP on small, medium and large objects. From `evaluate`, where the protocol reports them.
        APr, APc, APf
            The class's AP if it is rare, common or frequent. From `evaluate` under the protocol "lvis".
        AR1, AR10, AR100, AR300
            Recall averaged over the IoU thresholds, at each cap on the predictions; the names follow `max_dets`.
            From `evaluate`, where the protocol reports recall.
        AR, AR50, AR75
            Recall at the highest cap: averaged over the OKS thresholds, at 0.5 and at 0.75. From `evaluate` on
            keypoints.
        ARs, ARm, ARl
            Average recall on small, medium and large objects. From `evaluate`, where the protocol reports them.
        box_tp, box_fp, box_fn
            The hits, the false alarms and the missed objects, at the threshold and the lowest IoU. From `evaluate`.
        box_precision, box_recall, box_f1
            The statistics of those three counts. From `evaluate`.
        precision, recall
            The same as `box_precision` and `box_recall`. Unlike them, `f1` counts units.
        under_threshold, never_found
            The missed objects that a lower threshold would find, and the others. From `evaluate`.
        false_alarms_per_image, false_alarms_per_group
            The false boxes, divided by the images and by the groups. From `evaluate`.
        false_alarms_per_positive, false_alarms_per_negative
            The false boxes per image that holds the class, and per image that does not; per group where that is the
            unit. From `evaluate`.
        count_error, count_bias
            The mean over the images of the absolute, and of the signed, difference: boxes at the threshold minus
            objects. From `evaluate`.
        froc_mean
            The share of objects found, averaged over FROC's rates of false alarms. From `evaluate`.
        threshold
            The score at or above which a unit or a box is called positive. It is NaN for `counts`, where no threshold
            meets the rule, and where `classify` calls each row its top class.
        positives, negatives
            The units that truly are of the class, and those that are not.
        prevalence
            The share of the units that are positives.
        auc
            The area under the ROC curve. NaN for `counts`.
        average_precision
            The area under the units' precision/recall curve, without interpolation. NaN for `counts`.
        tp, fp, fn, tn
            The true positives, false positives, false negatives and true negatives at the threshold.
        sensitivity, specificity
            The share of the positives that are called positive, and of the negatives that are called negative.
        fpr
            The false positive rate, 1 - specificity.
        ppv, npv
            The share of the positive calls that are right, and that of the negative calls.
        accuracy, balanced_accuracy
            The share of all calls that are right, and the mean of sensitivity and specificity.
        f1, mcc
            The harmonic mean of PPV and sensitivity, and Matthews' correlation coefficient.
        unit_f1
            The same as `f1`. From `evaluate`.
        lr_positive, lr_negative, odds_ratio
            The likelihood ratios of a positive and of a negative call, and the first divided by the second.
        youden
            Youden's J, sensitivity + specificity - 1.
        partial_auc, partial_auc_standardized
            The area under the ROC curve up to `max_fpr`, as it is and with McClish's correction. With `max_fpr`.
        ppv_at_prevalence, npv_at_prevalence
            The predictive values in a population with the given `prevalence`, and only with that option. Their ends
            are named as in `ppv_low_at_prevalence`.
        ece, brier
            The expected calibration error and the Brier score. With `errors` or after `with_errors()`, for scores
            between 0 and 1.
        difference
            This column's AUC minus the first column's. From `classify` on several columns of scores.
        p, p_adjusted, verdict
            The p value of that difference, the same after Holm's correction, and "better", "worse" or "unclear".
        detectable
            The least difference that these data would show four times in five.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.per_class.loc["score", ["tp", "fp", "auc"]].tolist()
        [1.0, 0.0, 0.75]
        """
        return _indexed_by_class(self._view().class_rows())

    @property
    def per_slice(self) -> "pd.DataFrame":
        """The numbers of `evaluate` or `compare` on each slice of the images, at the thresholds of the whole.

        Returns
        -------
        pandas.DataFrame
            A row is one class on the images that share one value of one attribute. Without `slices`, there are none.
            After the columns below come those of `per_class`, with their `_low` and `_high` ends. In the rows of the
            class "(all)", they hold the slice's totals and its means over the classes, and otherwise NaN.

        Columns
        -------
        model
            The model's name. From `compare`, whose rows also have the change from the baseline, as in its `per_model`.
        attribute, value
            The column of the table of slices, and the value in it that the images share.
        class
            The class, or "(all)" for the slice as a whole.
        images
            The number of images in the slice, in the rows of "(all)".
        groups
            The number of groups in the slice, in the rows of "(all)". With `groups`.
        pooled_COLUMN
            For each column of boxes at the threshold, such as `box_recall`: that of all classes pooled, in the rows
            of "(all)".

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> sites = {"image": ["a.jpg", "b.jpg"], "site": ["north", "south"]}
        >>> table = detecteval.evaluate(truth, predictions, slices=sites).per_slice
        >>> table.loc[table["class"] == "can", ["value", "recall"]].to_numpy().tolist()
        [['north', 1.0], ['south', 0.0]]
        """
        return frame_of_rows(self._view().slice_rows())

    @property
    def per_stratum(self) -> "pd.DataFrame":
        """Recall at the threshold, for each value of the objects' attributes that `strata` names.

        Returns
        -------
        pandas.DataFrame
            A row is one class among the objects that share one value of one attribute. Without `strata`, there are
            none. An undefined number is NaN.

        Columns
        -------
        model
            The model's name. From `compare`.
        attribute, value
            The attribute, and its value or range.
        class
            The class, or "(all)" for the stratum as a whole.
        objects, found
            The true objects, and those of them that are found at the threshold and the lowest IoU.
        recall
            The share that is found. It is followed by the ends of its interval, `recall_low` and `recall_high`.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20], [0, 0, 5, 5]]}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> table = detecteval.evaluate(truth, predictions, strata="area:100").per_stratum
        >>> table.loc[table["class"] == "can", ["value", "recall"]].to_numpy().tolist()
        [['<100', 0.0], ['>=100', 1.0]]
        """
        return frame_of_rows(self._view().stratum_rows())

    @property
    def errors(self) -> "pd.DataFrame":
        """The AP lost to each kind of error, and how often each occurs.

        Returns
        -------
        pandas.DataFrame
            A row is a class, and the index holds its name. The last, "(all)", has the means over the classes with
            objects and the sums of the counts. A loss is the AP that repairing that kind alone would add, so losses
            do not add up.

        Columns
        -------
        AP
            The AP at the lowest IoU threshold, which the losses start from.
        classification, localization, both
            The AP lost to boxes of the wrong class, to loose boxes, and to boxes with both faults.
        duplicate, background, missed
            The AP lost to second boxes on one object, to boxes on nothing, and to unseen objects: those with no
            box near them at any score.
        classification_count, localization_count, both_count, duplicate_count, background_count, missed_count
            The errors of each kind, also those under the threshold.

        Raises
        ------
        InputError
            If the result is not from `evaluate`.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).errors["missed_count"].to_dict()
        {'can': 1, '(all)': 1}
        """
        self._curves.diagnosis(self._document)  # refuses a result without boxes
        return _indexed_by_class(self._explained_view().error_rows())

    @property
    def confusion(self) -> "pd.DataFrame":
        """The confusion matrix of the classes, from `evaluate` or from `classify` on many classes.

        Returns
        -------
        pandas.DataFrame
            A row is a true class, and the index holds its name. `evaluate` counts boxes at each class's threshold,
            leaves out a class that has none, and adds the row "(background)" for the false alarms on no object.
            Of over 3,000 classes it names the 500 most confused, and sums the rest in a row and a column called
            "(other classes)".

        Columns
        -------
        CLASS
            One column for each class, under its name: how many objects or rows were called that class.
        (background)
            The objects that were called nothing. From `evaluate`.

        Raises
        ------
        InputError
            If the result has no such matrix.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).confusion.loc["can"].to_dict()
        {'can': 1, '(background)': 1}
        """
        import pandas as pd

        matrix = self._explained_view().class_matrix()
        if matrix is None:
            raise InputError("This result has no class confusion matrix. Its counts are in per_class.")
        return pd.DataFrame(matrix.counts, index=matrix.labels, columns=matrix.labels)

    @property
    def outcomes(self) -> "pd.DataFrame":
        """What became of every prediction and every object, at the lowest IoU threshold.

        Returns
        -------
        pandas.DataFrame
            A row is a prediction within the cap; after those, a row is a true object.

        Columns
        -------
        kind
            "prediction" or "object".
        image, class
            The names of its image and its class.
        score
            A prediction's score. For an object, that of the prediction which found it, or NaN.
        at_threshold
            Whether a prediction reaches its class's threshold, or an object is found by one that does.
        outcome
            At any score: "hit", "false alarm" or "ignored" for a prediction; "found", "missed" or "ignored" for an
            object. So here "missed" is what `miss` calls "never found".
        miss
            For an object that is missed at the threshold, "under threshold" or "never found"; otherwise missing.
        error
            The kind of error, as named in `errors`; missing where there is none. For an object, it is the error of
            the prediction whose repair would find it, or "missed".
        partner
            The row of the object that a prediction hit or aimed at, or of the prediction that found an object; or -1.
        iou
            The overlap with that partner.
        distance
            For points, in place of `iou`. It is in radii of the object where `within` is "radius".
        x, y, w, h
            The box's left edge, top edge, width and height. Only where the result has kept the boxes.
            Of another shape, it is the upright box around it.
        z, d
            In three dimensions: the least z, and the extent along it.

        Raises
        ------
        InputError
            If the result is not from `evaluate`.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).outcomes["outcome"].tolist()
        ['hit', 'found', 'missed']
        """
        return frame_of_columns(self._curves.diagnosis(self._document).outcomes().whole())

    @property
    def worst_images(self) -> "pd.DataFrame":
        """The images on which the detector errs, at each class's threshold.

        Returns
        -------
        pandas.DataFrame
            A row is an image with a false alarm or a miss. The image with the most of both together is first.

        Columns
        -------
        image
            The image's name.
        objects
            Its true objects, without the ignored ones.
        missed, false_alarms
            Its objects that are not found, and its predictions that are wrong.

        Raises
        ------
        InputError
            If the result is not from `evaluate`.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = {"image": ["a.jpg"], "class": ["can"], "bbox": [[0, 0, 20, 20]], "score": [0.9]}
        >>> detecteval.evaluate(truth, predictions).worst_images.to_dict("records")
        [{'image': 'b.jpg', 'objects': 1, 'missed': 1, 'false_alarms': 0}]
        """
        return frame_of_columns(self._curves.diagnosis(self._document).worst_images())

    @property
    def label_suspects(self) -> "pd.DataFrame":
        """The true labels to look at again, the likeliest fault first. No threshold on the scores plays a part.

        Returns
        -------
        pandas.DataFrame
            A row is a label that may be wrong, or a prediction that may lack one. No object has two rows. There are
            at most 1,000 rows, or one for every five objects if that is more.

        Columns
        -------
        image
            The image's name.
        kind
            "missing", "wrong_class", "bad_box", "spurious", "duplicate" or "degenerate".
        class
            The label's class; for "missing", the prediction's.
        suggested_class
            The prediction's class, for "missing" and "wrong_class"; otherwise missing.
        object_id
            The annotation's id, or else its place in its file, counted from 1. None for "missing".
        x, y, w, h
            The label's box; for "missing", the prediction's. NaN where the result has not kept the boxes.
        z, d
            In three dimensions: its least z, and the extent along it.
        suspicion
            From 0 to 1. It orders the rows, and is not a calibrated probability.
        reason
            The evidence, in one sentence.

        Raises
        ------
        InputError
            If the result is not from `evaluate`, or has kept neither boxes nor overlaps.

        Examples
        --------
        >>> import detecteval
        >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "cup"], "bbox": [[0, 0, 20, 20]] * 2}
        >>> predictions = truth | {"class": ["can", "can"], "score": [0.8, 0.9]}
        >>> suspects = detecteval.evaluate(truth, predictions).label_suspects
        >>> suspects[["image", "kind", "suggested_class", "object_id"]].to_numpy().tolist()
        [['b.jpg', 'wrong_class', 'can', 2]]
        """
        return frame_of_columns(self._curves.label_suspect_table())


def frame_of_rows(rows: "Iterable[FlatRow]") -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame([_with_nan(row) for row in rows])


def _with_nan(row: "FlatRow") -> "FlatRow":
    """None would make its whole column one of objects."""
    return {key: float("nan") if value is None else value for key, value in row.items()}


def _indexed_by_class(rows: "Mapping[str, FlatRow]") -> "pd.DataFrame":
    return frame_of_rows(rows.values()).set_axis(list(rows)).rename_axis("class")


def frame_of_columns(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)
