"""`attach`: a `Result` for every validation of an Ultralytics model. Ultralytics itself is never imported."""

import re
import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Unpack

from detecteval.api.keywords import checked, taking
from detecteval.api.results import Result
from detecteval.data.problems import InputError, InputWarning
from detecteval.data.spelling import spell
from detecteval.detection.protocols import PROTOCOLS
from detecteval.geometry.registry import TURNED_BOXES
from detecteval.integrations.ultralytics_boxes import SeenImage, Validation
from detecteval.integrations.ultralytics_validations import Validations
from detecteval.options import values
from detecteval.options.commands import DetectionOptions, ErrorsOption, SlicesOption
from detecteval.options.option import Option
from detecteval.options.reading import GroupsOption
from detecteval.options.scoring import BootstrapOption

__all__ = ["Validations", "attach"]

_TURNED_TASK = "obb"
_GEOMETRY_OF_TASK = {"detect": "bbox", "segment": "bbox", "pose": "bbox", _TURNED_TASK: TURNED_BOXES}
_UNSCORED_OF_TASK = {"segment": "masks", "pose": "poses"}
_MATCHING_METHOD = "_process_batch"  # a validator calls it once per image, with both sides as it scores them
_SAME_NUMBER = 1e-6
_SEVERAL_PROCESSES = (
    "attach records nothing while several processes validate, as in training on several GPUs. "
    "Training goes on; call model.val() after it for a result."
)


class _AttachOptions(DetectionOptions, BootstrapOption, ErrorsOption, GroupsOption, SlicesOption, total=False):
    keep_mb: Annotated[
        float,
        Option(1000, values.positive_number, "The megabytes that the boxes of all kept validations may take.", "MB"),
    ]


@taking(_AttachOptions)
def attach(model: Any, **options: Unpack[_AttachOptions]) -> Validations:
    """Evaluate every validation of a model from now on, in `model.train()` and in `model.val()`.

    The boxes are taken from inside the validator, before it clips them, so AP is the mAP50-95 that it prints. The
    protocol is that of the installed release, unless another is given. Of segment and pose models, the boxes are
    scored. Nothing is recorded while several processes validate. A failure here gives a warning, and training goes on.

    Parameters
    ----------
    model : ultralytics.YOLO
        Or another of Ultralytics' detectors, such as RTDETR. Only its callbacks change, and no checkpoint holds them.
    **options

    Returns
    -------
    Validations
        It fills as the model validates. Attaching again with the same options gives the same object.

    Raises
    ------
    InputError
        If the model finds no boxes, or an option cannot be used.
    """
    task = _task_of(model)
    settled = _settled(options, task)
    for callback in model.callbacks["on_val_start"]:
        earlier = getattr(callback, "__self__", None)
        if isinstance(earlier, _Recorder) and _are_same(earlier.validations._options, settled):
            return earlier.validations
    recorder = _Recorder(Validations(settled))
    if task in _UNSCORED_OF_TASK:
        message = f"attach scores the boxes of a {task} model, not its {_UNSCORED_OF_TASK[task]}: AP is its Box mAP."
        warnings.warn(message, InputWarning, stacklevel=2)
    model.add_callback("on_pretrain_routine_start", recorder.start_training)
    model.add_callback("on_train_epoch_start", recorder.start_epoch)
    model.add_callback("on_val_start", recorder.start_validation)
    # First, so that the user's callbacks see the result, and so that taps come off in the reverse order of going on.
    model.callbacks["on_val_end"].insert(0, recorder.end_validation)
    return recorder.validations


def _task_of(model: Any) -> str:
    if "ultralytics" not in sys.modules or not isinstance(getattr(model, "callbacks", None), Mapping):
        raise InputError(f"attach was given a {type(model).__name__}. Give a model such as ultralytics.YOLO(...).")
    task = getattr(model, "task", None)
    if task not in _GEOMETRY_OF_TASK:
        raise InputError(f"attach scores boxes, and this model's task is {task!r}. Give a detect or obb model.")
    return str(task)


def _installed_protocol() -> str:
    release = tuple(map(int, re.findall(r"\d+", sys.modules["ultralytics"].__version__)[:2]))
    return "ultralytics-8.4" if release >= (8, 4) else "ultralytics-8.3"


def _settled(given: Mapping[str, Any], task: str) -> Mapping[str, Any]:
    geometry = _GEOMETRY_OF_TASK[task]
    if given.get("iou_type") not in (None, geometry):
        raise InputError(f"For a {task} model, attach scores {spell('iou_type', geometry)} alone. Leave it out.")
    chosen = {"protocol": given.get("protocol") or _installed_protocol(), "iou_type": geometry}
    options = checked(_AttachOptions, {**given, **chosen}, "attach")
    if options["strata"] or PROTOCOLS[options["protocol"]].federated:
        option = spell("strata") if options["strata"] else spell("protocol", options["protocol"])
        raise InputError(f"{option} needs the truth's own files. Give those and a result of attach to evaluate.")
    return options


def _are_same(options: Mapping[str, Any], others: Mapping[str, Any]) -> bool:
    """Tables are the same only if they are one object."""
    pairs = ((value, others[name]) for name, value in options.items())
    return all(one is two or (not hasattr(one, "shape") and (one == two) is True) for one, two in pairs)


class _Tap:
    """Stands in for a validator's matching method during one validation, and copies what passes through."""

    def __init__(self, recorder: "_Recorder", method: Callable[..., Any]) -> None:
        self.recorder = recorder
        self.method = method
        self.seen: list[SeenImage] = []
        self.failure: Exception | None = None

    def __call__(self, *sides: Any, **keywords: Any) -> Any:
        try:
            self.seen.append(SeenImage.of(*sides, *keywords.values()))
        except Exception as error:  # whatever another release passes, its validation must go on
            self.failure = error
        return self.method(*sides, **keywords)


class _Recorder:
    """The callbacks. They hold no trainer and no validator, since Ultralytics pickles them for other processes."""

    def __init__(self, validations: Validations) -> None:
        self.validations = validations
        self._trainings = 0
        self._calls_of_val = 0
        self._epoch: int | None = None
        self._said: set[str] = set()

    def start_training(self, trainer: Any) -> None:
        self._epoch = None
        if getattr(trainer, "world_size", 1) > 1:
            self._warn_once("processes", _SEVERAL_PROCESSES)

    def start_epoch(self, trainer: Any) -> None:
        is_first = self._epoch is None
        self._epoch = trainer.epoch + 1
        if is_first and (self._epoch == 1 or not self._trainings):  # otherwise, the last training is resumed
            self._trainings += 1
            self.validations._training = f"train {self._trainings}, " if self._trainings > 1 else ""

    def start_validation(self, validator: Any) -> None:
        if _is_one_of_several_processes():  # each sees only its share of the images
            self._warn_once("processes", _SEVERAL_PROCESSES)
        elif hasattr(validator, _MATCHING_METHOD):
            setattr(validator, _MATCHING_METHOD, _Tap(self, getattr(validator, _MATCHING_METHOD)))
        else:
            self._warn_once("validator", f"attach records nothing: a {type(validator).__name__} matches no boxes.")

    def end_validation(self, validator: Any) -> None:
        tap = getattr(validator, _MATCHING_METHOD, None)
        if not isinstance(tap, _Tap) or tap.recorder is not self:
            return
        delattr(validator, _MATCHING_METHOD)
        if getattr(validator, _MATCHING_METHOD, None) != tap.method:  # it was not the class's own
            setattr(validator, _MATCHING_METHOD, tap.method)
        name = self._name_of(validator)
        try:
            result = self.validations._add(name, _validation_of(tap, validator))
            printed = float(validator.metrics.box.map)
        except Exception as error:  # hours of training must not be lost to their evaluation
            warnings.warn(f"attach has no result for {name}: {error}", InputWarning, stacklevel=2)
            return
        for warning in result.warnings:
            self._warn_once(warning["code"], f"{warning['code']}: {name}: {warning['message']}")
        self._hold_against(printed, result, name)

    def _name_of(self, validator: Any) -> str:
        if validator.args.mode != "train":
            self._calls_of_val += 1
            return f"val {self._calls_of_val}"
        if validator.training:
            return self.validations._name_of(self._epoch or 0)
        return f"{self.validations._training}best.pt"

    def _hold_against(self, printed: float, result: Result, name: str) -> None:
        """Other releases and custom validators may score in their own way."""
        options = self.validations._options
        has_own_rules = any(options[option] for option in ("iou", "max_dets")) or options["repeats"] == "ignore"
        own = result.summary["AP"] or 0
        if options["protocol"] == _installed_protocol() and not has_own_rules and abs(own - printed) > _SAME_NUMBER:
            message = (
                f"For {name}, AP is {own:.6f} and Ultralytics' mAP is {printed:.6f}. Its validator scores otherwise "
                f"than release {result.to_dict()['settings']['release']} does in 32 bits. Cite the signature with AP."
            )
            self._warn_once("difference", message)

    def _warn_once(self, kind: str, message: str) -> None:
        """Not once in each of 300 epochs."""
        if kind not in self._said:
            self._said.add(kind)
            warnings.warn(message, InputWarning, stacklevel=2)


def _is_one_of_several_processes() -> bool:
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not distributed.is_available() or not distributed.is_initialized():
        return False
    return bool(distributed.get_world_size() > 1)


def _validation_of(tap: _Tap, validator: Any) -> Validation:
    if tap.failure is not None or len(tap.seen) != validator.seen:
        raise InputError(
            f"this validator does not pass each image's boxes as release 8.3.253 and later do ({tap.failure!r}). "
            "Upgrade Ultralytics, or evaluate its saved predictions."
        )
    names = validator.names if isinstance(validator.names, Mapping) else dict(enumerate(validator.names))
    if validator.args.single_cls and len(names) > 1:
        names = {0: "item"}  # what Ultralytics calls it in training
    return Validation.of(tap.seen, names)
