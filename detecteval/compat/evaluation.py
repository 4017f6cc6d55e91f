"""`COCOeval`: the engine's matches behind pycocotools' three calls."""

import copy
import itertools
import time
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from detecteval.compat.accumulation import accumulated, outcomes_in_entries, outcomes_in_matches
from detecteval.compat.parameters import check_accumulation, class_ids_of, protocol_of
from detecteval.compat.per_image import PerImage
from detecteval.compat.scene import scene_of
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import InputError
from detecteval.detection.interpolation import COCO_POINTS
from detecteval.detection.matches import Matches
from detecteval.detection.matching import match
from detecteval.geometry.registry import geometry_named

if TYPE_CHECKING:
    from detecteval.api.results import Result

_STEPS = ("_prepare", "computeIoU", "computeOks", "evaluateImg")
_ON_DEMAND = ("evalImgs", "ious", "_gts", "_dts")


@dataclass(eq=False, repr=False)
class _Run:
    """What one `evaluate()` leaves; each `_ON_DEMAND` attribute is worked out from it at first use."""

    datasets: tuple[Any, Any]
    params: Any
    scene: tuple[Truth, Predictions]
    matches: Matches

    @cached_property
    def steps(self) -> PerImage:
        steps = PerImage()
        steps.cocoGt, steps.cocoDt = self.datasets
        params = self.params
        steps.params = params
        steps._prepare()
        compare = steps.computeOks if params.iouType == "keypoints" else steps.computeIoU
        labels = class_ids_of(params)
        steps.ious = {(image, label): compare(image, label) for image in params.imgIds for label in labels}
        return steps

    @cached_property
    def entries(self) -> list[Any]:
        params = self.params
        judge = self.steps.evaluateImg
        cap = params.maxDets[-1]
        cases = itertools.product(class_ids_of(params), params.areaRng, params.imgIds)
        return [judge(image, label, size, cap) for label, size, image in cases]

    @cached_property
    def result(self) -> "Result":
        from detecteval.analysis.matched import Matched
        from detecteval.api.pipeline import default_plan, result_of

        return result_of(Matched(self.matches, (), {}, self.scene), default_plan())


class COCOeval(PerImage):
    """Takes this package's `COCO` objects or pycocotools' own."""

    _run: _Run | None = None

    def __getattr__(self, name: str) -> Any:
        if name in _ON_DEMAND and self._run is not None:
            if name == "evalImgs":
                self.evalImgs = self._run.entries
            else:
                setattr(self, name, getattr(self._run.steps, name))
                self._given_ids = self._run.steps._given_ids
        return object.__getattribute__(self, name)

    def evaluate(self) -> None:
        start = time.perf_counter()
        params = self.params
        self._run = None
        if params.useSegm is not None:
            params.iouType = "segm" if params.useSegm == 1 else "bbox"
        protocol = protocol_of(params)
        _sort_lists(params)
        scene = None if self._has_own_steps() else scene_of(self.cocoGt, self.cocoDt, params)
        if scene is None or _counts_invisible_poses(scene[0], params):
            super().evaluate()
            return
        print("Running per image evaluation...")
        if params.useSegm is not None:
            print(f"useSegm (deprecated) is not None. Running {params.iouType} evaluation")
        print(f"Evaluate annotation type *{params.iouType}*")
        self._paramsEval = copy.deepcopy(params)
        self.eval = {}
        matches = match(*scene, protocol)
        self._run = _Run((self.cocoGt, self.cocoDt), self._paramsEval, scene, matches)
        for name in _ON_DEMAND:
            self.__dict__.pop(name, None)
        print(f"DONE (t={time.perf_counter() - start:.2f}s).")

    def accumulate(self, p: Any = None) -> None:
        print("Accumulating evaluation results...")
        start = time.perf_counter()
        params = self.params if p is None else p
        if not self._paramsEval:
            raise InputError("Nothing has been evaluated. Call evaluate(), or assign evalImgs and _paramsEval.")
        check_accumulation(params, self._paramsEval)
        if not params.useCats:
            params.catIds = [-1]
        # A list that has been handed out may have been edited, so it counts as assigned.
        if "evalImgs" not in vars(self) and self._run is not None and self._run.params is self._paramsEval:
            by_size = outcomes_in_matches(self._run.matches, params)
        else:
            by_size = outcomes_in_entries(self.evalImgs, params)
        arrays = accumulated(by_size, params)
        counts = list(arrays["precision"].shape)
        self.eval = {"params": params, "counts": counts, "date": time.strftime("%Y-%m-%d %H:%M:%S"), **arrays}
        print(f"DONE (t={time.perf_counter() - start:.2f}s).")

    @property
    def result(self) -> "Result":
        """The full detecteval result of the last `evaluate()`."""
        run = self._run
        if run is None or vars(self).get("evalImgs") is not vars(run).get("entries"):
            raise InputError(
                "There is a result only after evaluate() has used detecteval's engine, and while evalImgs is not "
                "replaced. Give all predictions to detecteval.evaluate instead."
            )
        if not np.array_equal(self.params.recThrs, COCO_POINTS.recalls):
            raise InputError(
                "The result has COCO's 101 recall levels, but params.recThrs differs. Read `eval` instead."
            )
        return run.result

    def _has_own_steps(self) -> bool:
        """Whether a subclass or a patch replaces a step that the engine would pass by."""
        return any(name in vars(self) or getattr(type(self), name) is not getattr(PerImage, name) for name in _STEPS)


def _sort_lists(params: Any) -> None:
    """In place, as pycocotools does."""
    params.imgIds = list(np.unique(params.imgIds))
    params.maxDets = sorted(params.maxDets)
    if params.useCats:
        params.catIds = list(np.unique(params.catIds))


def _counts_invisible_poses(truth: Truth, params: Any) -> bool:
    """The engine ignores an object without visible keypoints; pycocotools believes its `num_keypoints`."""
    ignored_by_the_engine = geometry_named(params.iouType).never_counts(truth)
    ignored_by_pycocotools = truth.difficult | truth.crowd
    return bool((ignored_by_the_engine & ~ignored_by_pycocotools).any())
