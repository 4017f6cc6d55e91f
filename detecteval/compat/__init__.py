"""pycocotools' `COCO` and `COCOeval` on detecteval's engine. Only here does -1 stand for "undefined"."""

import sys

from pycocotools import mask
from pycocotools.cocoeval import Params

from detecteval.compat.dataset import COCO
from detecteval.compat.evaluation import COCOeval
from detecteval.compat.installation import install

__all__ = ["COCO", "COCOeval", "Params", "install", "mask"]

# The module itself and no copy, so that a patch through either name reaches both.
sys.modules[f"{__name__}.mask"] = mask
