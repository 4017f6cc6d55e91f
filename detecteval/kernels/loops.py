"""Each loop over arrays, as its compiled kernel where there is one and otherwise as its twin."""

from detecteval.kernels.engine import dispatched
from detecteval.kernels.twins import accumulate as _accumulate
from detecteval.kernels.twins import assign as _assign
from detecteval.kernels.twins import join_rows as _join_rows
from detecteval.kernels.twins import masks as _masks
from detecteval.kernels.twins import overlaps as _overlaps
from detecteval.kernels.twins import quadrilaterals as _quadrilaterals
from detecteval.kernels.twins import rank as _rank
from detecteval.kernels.twins import resample as _resample
from detecteval.kernels.twins import resample_sweep as _resample_sweep
from detecteval.kernels.twins import turned_boxes as _turned_boxes
from detecteval.kernels.twins.assign import FALSE, HIT, IGNORED

__all__ = [
    "FALSE",
    "HIT",
    "IGNORED",
    "accumulate",
    "assign",
    "join_rows",
    "mask_iou",
    "measure_masks",
    "overlaps",
    "quadrilateral_iou",
    "rank",
    "resample",
    "resample_sweep",
    "turn_boxes",
]

accumulate = dispatched(_accumulate.accumulate)
assign = dispatched(_assign.assign)
join_rows = dispatched(_join_rows.join_rows)
mask_iou = dispatched(_masks.mask_iou)
measure_masks = dispatched(_masks.measure_masks)
overlaps = dispatched(_overlaps.overlaps)
quadrilateral_iou = dispatched(_quadrilaterals.quadrilateral_iou)
rank = dispatched(_rank.rank)
resample = dispatched(_resample.resample)
resample_sweep = dispatched(_resample_sweep.resample_sweep)
turn_boxes = dispatched(_turned_boxes.turn_boxes)
