"""Putting the facade where other code looks for pycocotools."""

import copyreg
import importlib
import importlib.machinery
import importlib.util
import sys
from types import ModuleType
from typing import Any

from pycocotools import coco, cocoeval

from detecteval.compat.dataset import COCO
from detecteval.compat.evaluation import COCOeval
from detecteval.compat.originals import OriginalCOCO, OriginalCOCOeval

_FASTER = "faster_coco_eval"


def install(*, faster_coco_eval: bool = False) -> None:
    """From now on, whoever takes `COCO` or `COCOeval` from pycocotools in this process gets detecteval's.

    With `faster_coco_eval`, so does `from faster_coco_eval import COCO, COCOeval_faster`.
    """
    # The modules stay, so that earlier imports of them see the change and everything else in them still works.
    coco.COCO = COCO
    cocoeval.COCOeval = COCOeval
    for original in (OriginalCOCO, OriginalCOCOeval):
        copyreg.pickle(original, _reduced)
    if faster_coco_eval:
        vars(_imported_or_empty(_FASTER)).update(COCO=COCO, COCOeval_faster=COCOeval)


def _reduced(original: Any) -> tuple[Any, ...]:
    """Pickle refuses an object whose class is no longer found under its name, so it travels as ours."""
    replacement = COCO if isinstance(original, OriginalCOCO) else COCOeval
    return object.__new__, (replacement,), vars(original)


def _imported_or_empty(name: str) -> ModuleType:
    if name not in sys.modules and importlib.util.find_spec(name) is None:
        sys.modules[name] = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
    return importlib.import_module(name)
