"""What became of every prediction and every object, as one table."""

import numpy as np

from detecteval.analysis.errors import KINDS, NO_OBJECT, Errors
from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Array, Flags, Floats, Integers
from detecteval.data.columns import BOX_COLUMNS
from detecteval.detection.closeness import Closeness
from detecteval.kernels.loops import HIT

_NO_ROW = -1
_OF_PREDICTIONS = ("false alarm", "hit", "ignored")
_OF_OBJECTS = ("ignored", "missed", "found")


class Outcomes:
    def __init__(self, matched: Matched, errors: Errors, *, called: Flags, found: Flags, missed: Flags) -> None:
        """At the threshold: `called` is per row, and `found` and `missed` are per object."""
        self._matched = matched
        self._matches = matched.matches
        self._errors = errors
        self._called = called
        self._found = found
        self._missed = missed

    def whole(self) -> dict[str, Array]:
        """Every judged prediction and then every object. `partner` is a row of this same table, or -1."""
        return self._table(slice(None))

    def at_threshold(self) -> dict[str, Array]:
        """Without the predictions under the threshold, which are most. `row` is the place in `whole`."""
        called = np.flatnonzero(self._called)
        of_objects = self._called.size + np.arange(self._found.size)
        return {"row": np.concatenate([called, of_objects]), **self._table(called)}

    def _table(self, rows: Integers | slice) -> dict[str, Array]:
        of_predictions = self._of_predictions(rows)
        of_objects = self._of_objects()
        table = {key: np.concatenate([of_predictions[key], of_objects[key]]) for key in of_predictions}
        for key, words in self._vocabularies().items():
            table[key] = words.take(table[key])
        if self._matches.protocol.unscored:
            table["score"] = np.full_like(table["score"], np.nan)
        closeness = Closeness.of(self._matches.protocol.settings())
        if closeness.is_distance:
            table["distance"] = closeness.shown(table.pop("iou"))
        if self._matched.scene is not None:
            truth, predictions = self._matched.scene
            boxes = np.vstack([predictions.box.take(self._matches.ranking.source[rows], axis=0), truth.box])
            table |= zip(BOX_COLUMNS, boxes.T, strict=True)
        if depths := self._matched.depths():
            true, predicted = depths
            table |= zip(("z", "d"), np.vstack([predicted[rows], true]).T, strict=True)
        return table

    def _vocabularies(self) -> dict[str, Array]:
        """Columns of text are built as codes, since copying text is slow."""
        return {
            "kind": _words("prediction", "object"),
            "image": _words(*self._matches.images.titles()),
            "class": _words(*self._matches.classes),
            "outcome": _words(*_OF_PREDICTIONS, *_OF_OBJECTS),
            "miss": _words(None, "never found", "under threshold"),
            "error": _words(*KINDS, None),  # NO_ERROR, being -1, picks the None
        }

    def _of_predictions(self, rows: Integers | slice) -> dict[str, Array]:
        ranking = self._matches.ranking
        target = self._errors.target[rows]
        return {
            "kind": np.zeros(target.size, np.int8),
            "image": ranking.image[rows],
            "class": ranking.label[rows],
            "score": ranking.score[rows],
            "at_threshold": self._called[rows],
            "outcome": self._matches.verdict[rows],
            "miss": np.zeros(target.size, np.int8),
            "error": self._errors.kind[rows],
            "partner": np.where(target == NO_OBJECT, _NO_ROW, target + len(ranking)),
            "iou": self._errors.iou[rows],
        }

    def _of_objects(self) -> dict[str, Array]:
        """An object has the score and the IoU of the prediction that found it."""
        matches = self._matches
        objects = matches.object_label.size
        hits = np.flatnonzero(matches.verdict == HIT)
        finder = np.full(objects, _NO_ROW)
        finder[self._errors.target[hits]] = hits
        outcome = matches.counted().astype(int) + (finder != _NO_ROW)
        return {
            "kind": np.ones(objects, np.int8),
            "image": matches.object_image,
            "class": matches.object_label,
            "score": _at_rows(matches.ranking.score, finder),
            "at_threshold": self._found,
            "outcome": len(_OF_PREDICTIONS) + outcome,
            "miss": np.where(self._missed, outcome, 0),
            "error": self._errors.object_kind,
            "partner": finder,
            "iou": _at_rows(self._errors.iou, finder),
        }


def _words(*words: str | None) -> Array:
    return np.array(words, object)


def _at_rows(values: Floats, rows: Integers) -> Floats:
    """_NO_ROW, being -1, picks the NaN at the end."""
    return np.append(values, np.nan)[rows]
