"""Each loop over arrays, as its compiled kernel where there is one and otherwise as its twin."""

from typing import TYPE_CHECKING

from detecteval.kernels.engine import Kernel
from detecteval.kernels.twins.assign import FALSE as FALSE
from detecteval.kernels.twins.assign import HIT as HIT
from detecteval.kernels.twins.assign import IGNORED as IGNORED

if TYPE_CHECKING:  # a kernel has its twin's signature, but loads the twin only if it must
    from detecteval.kernels.twins.accumulate import accumulate as accumulate
    from detecteval.kernels.twins.assign import assign as assign
    from detecteval.kernels.twins.codes import count_codes as count_codes
    from detecteval.kernels.twins.codes import look_up as look_up
    from detecteval.kernels.twins.join_rows import join_rows as join_rows
    from detecteval.kernels.twins.keypoint_distances import keypoint_boxes as keypoint_boxes
    from detecteval.kernels.twins.keypoint_distances import keypoint_errors as keypoint_errors
    from detecteval.kernels.twins.masks import mask_iou as mask_iou
    from detecteval.kernels.twins.masks import measure_masks as measure_masks
    from detecteval.kernels.twins.overlaps import overlaps as overlaps
    from detecteval.kernels.twins.polygons import draw_polygons as draw_polygons
    from detecteval.kernels.twins.quadrilaterals import quadrilateral_iou as quadrilateral_iou
    from detecteval.kernels.twins.rank import rank as rank
    from detecteval.kernels.twins.resample import resample as resample
    from detecteval.kernels.twins.resample_sweep import resample_sweep as resample_sweep
    from detecteval.kernels.twins.turned_boxes import turn_boxes as turn_boxes
else:
    accumulate = Kernel("accumulate", "accumulate")
    assign = Kernel("assign", "assign")
    count_codes = Kernel("codes", "count_codes")
    look_up = Kernel("codes", "look_up")
    join_rows = Kernel("join_rows", "join_rows")
    keypoint_boxes = Kernel("keypoint_distances", "keypoint_boxes")
    keypoint_errors = Kernel("keypoint_distances", "keypoint_errors")
    mask_iou = Kernel("masks", "mask_iou")
    measure_masks = Kernel("masks", "measure_masks")
    overlaps = Kernel("overlaps", "overlaps")
    draw_polygons = Kernel("polygons", "draw_polygons")
    quadrilateral_iou = Kernel("quadrilaterals", "quadrilateral_iou")
    rank = Kernel("rank", "rank")
    resample = Kernel("resample", "resample")
    resample_sweep = Kernel("resample_sweep", "resample_sweep")
    turn_boxes = Kernel("turned_boxes", "turn_boxes")
