"""pycocotools' `COCO` and `COCOeval` on detecteval's engine. Only here does -1 stand for "undefined"."""

from pycocotools.cocoeval import Params

from detecteval.compat.dataset import COCO
from detecteval.compat.evaluation import COCOeval

__all__ = ["COCO", "COCOeval", "Params"]
