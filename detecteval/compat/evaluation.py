"""`COCOeval`: the engine's matches behind pycocotools' three calls."""

import copy
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import numpy as np

from detecteval.compat.accumulation import accumulated, outcomes_in_entries, outcomes_in_matches
from detecteval.compat.copying import QuickParams
from detecteval.compat.federation import FREQUENCIES, frequencies_of
from detecteval.compat.named_stats import named_stats
from detecteval.compat.originals import is_changed, is_known, is_mask_iou_changed
from detecteval.compat.pairing import scene_depends_on_id_zero, warn_of_id_zero
from detecteval.compat.parameters import check_accumulation, class_ids_of, protocol_of
from detecteval.compat.per_image import STEPS, PerImage
from detecteval.compat.printing import PrintFunction, printing_of
from detecteval.compat.scene import scene_of
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import InputError
from detecteval.detection.interpolation import COCO_POINTS
from detecteval.detection.matches import Matches
from detecteval.detection.matching import match
from detecteval.geometry.registry import geometry_named

if TYPE_CHECKING:
    from detecteval.api.results import Result

_Value = TypeVar("_Value")
_ON_DEMAND = ("evalImgs", "ious", "_gts", "_dts")


@dataclass(eq=False, repr=False)
class _Run:
    """What one `evaluate()` leaves; each `_ON_DEMAND` attribute is worked out from it at first use."""

    datasets: tuple[Any, Any]
    params: Any
    scene: tuple[Truth, Predictions]
    lvis_style: bool = False

    @cached_property
    def matches(self) -> Matches:
        """Not needed by a script that collects `evalImgs` batch by batch."""
        return match(*self.scene, protocol_of(self.params))

    @cached_property
    def steps(self) -> PerImage:
        steps = PerImage()
        steps.cocoGt, steps.cocoDt = self.datasets
        params = self.params
        steps.params = params
        steps.lvis_style = self.lvis_style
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


class _OnDemand:
    """An attribute that is worked out from the last run at its first use, unless it has been assigned."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, evaluation: Any, owner: type) -> Any:
        if evaluation is None:
            return self
        run = evaluation._run
        if run is None:
            raise AttributeError(self.name)
        value = run.entries if self.name == "evalImgs" else getattr(run.steps, self.name)
        setattr(evaluation, self.name, value)
        return value


class _Assignable(Generic[_Value]):
    """A property whose name pycocotools leaves free, so that a subclass may store something of its own under it."""

    def __init__(self, getter: Callable[[Any], _Value]) -> None:
        self.getter = getter
        self.__doc__ = getter.__doc__

    def __get__(self, evaluation: Any, owner: type) -> _Value:
        return cast("_Value", self) if evaluation is None else self.getter(evaluation)


class COCOeval(PerImage):
    """Takes this package's `COCO` objects or pycocotools' own."""

    evalImgs: Any = _OnDemand()
    ious: Any = _OnDemand()
    _gts: Any = _OnDemand()
    _dts: Any = _OnDemand()
    print_function: PrintFunction | None = None
    _run: _Run | None = None

    def __init__(
        self,
        cocoGt: Any = None,
        cocoDt: Any = None,
        iouType: str = "segm",
        *,
        print_function: PrintFunction | None = None,
        lvis_style: bool = False,
    ) -> None:
        super().__init__(cocoGt, cocoDt, iouType)
        if type(self.params) is QuickParams.__base__:
            self.params.__class__ = QuickParams
        if print_function is not None:
            self.print_function = print_function
        if lvis_style and iouType != "keypoints":  # LVIS has none
            self.lvis_style = True

    def evaluate(self) -> None:
        with printing_of(self):
            self._evaluate_images()

    def accumulate(self, p: Any = None) -> None:
        with printing_of(self):
            if is_known(super().accumulate, "accumulate"):
                self._accumulate_for(self.params if p is None else p)
            else:
                super().accumulate(*([] if p is None else [p]))

    def summarize(self) -> None:
        with printing_of(self):
            super().summarize()
            if self.lvis_style:
                stats = self.stats_as_dict
                for frequency in FREQUENCIES:
                    print(f" Average Precision  (AP) @[ frequency={frequency} ] = {stats[f'AP{frequency}']:.3f}")

    @_Assignable
    def stats_as_dict(self) -> dict[str, float]:
        """The summary under faster-coco-eval's names."""
        if not self.eval:
            raise InputError("There are no statistics yet. Call evaluate() and accumulate() first.")
        params = self.eval["params"]
        return named_stats(self.eval, params, frequencies_of(self.cocoGt, params) if self.lvis_style else None)

    @_Assignable
    def result(self) -> "Result":
        """The full detecteval result of the last `evaluate()`."""
        run = self._run
        if run is None or vars(self).get("evalImgs") is not vars(run).get("entries"):
            raise InputError(
                "There is a result only after evaluate() has used detecteval's engine, and while evalImgs is not "
                "replaced. Give all predictions to detecteval.evaluate instead."
            )
        if run.lvis_style:
            raise InputError("There is no result under lvis_style. Call detecteval.evaluate with protocol='lvis'.")
        if not np.array_equal(self.params.recThrs, COCO_POINTS.recalls):
            raise InputError(
                "The result has COCO's 101 recall levels, but params.recThrs differs. Read `eval` instead."
            )
        return run.result

    def _evaluate_images(self) -> None:
        start = time.perf_counter()
        params = self.params
        self._run = None
        if params.useSegm is not None:
            params.iouType = "segm" if params.useSegm == 1 else "bbox"
        protocol = protocol_of(params)
        _sort_lists(params)
        if self.lvis_style:
            frequencies_of(self.cocoGt, params)  # refuses another kind of truth before the work is done
        datasets = self.cocoGt, self.cocoDt
        scene = None if self._has_own_steps() else scene_of(*datasets, params, lvis_style=self.lvis_style)
        if scene is None or _counts_invisible_poses(scene.truth, params):
            super().evaluate()
            return
        print("Running per image evaluation...")
        if params.useSegm is not None:
            print(f"useSegm (deprecated) is not None. Running {params.iouType} evaluation")
        print(f"Evaluate annotation type *{params.iouType}*")
        self._paramsEval = copy.deepcopy(params)
        self.eval = {}
        self._run = _Run(datasets, self._paramsEval, (scene.truth, scene.predictions), self.lvis_style)
        for name in (*_ON_DEMAND, "_cells"):
            self.__dict__.pop(name, None)
        if scene_depends_on_id_zero(*scene, protocol):
            warn_of_id_zero()
        print(f"DONE (t={time.perf_counter() - start:.2f}s).")

    def _accumulate_for(self, params: Any) -> None:
        print("Accumulating evaluation results...")
        start = time.perf_counter()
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

    def _has_own_steps(self) -> bool:
        """Whether a subclass or a patch replaces a step that the engine would pass by."""
        draws_masks = self.params.iouType == "segm"
        has_own_masks = draws_masks and any(is_changed(side, "annToRLE") for side in (self.cocoGt, self.cocoDt))
        has_own_loop = not is_known(super().evaluate, "evaluate")
        return is_changed(self, *STEPS) or has_own_loop or has_own_masks or is_mask_iou_changed()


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
