"""The hot loops: C++ under native/, defined by their NumPy twins under twins/."""

from detecteval.kernels.engine import dispatched, native, thread_count, using_threads
from detecteval.kernels.twins import accumulate as _accumulate
from detecteval.kernels.twins import assign as _assign
from detecteval.kernels.twins import measure_masks as _measure_masks
from detecteval.kernels.twins import overlaps as _overlaps
from detecteval.kernels.twins import rank as _rank
from detecteval.kernels.twins import resample as _resample
from detecteval.kernels.twins.assign import FALSE, HIT, IGNORED

__all__ = [
    "FALSE",
    "HIT",
    "IGNORED",
    "accumulate",
    "assign",
    "measure_masks",
    "native",
    "overlaps",
    "rank",
    "resample",
    "thread_count",
    "using_threads",
]

accumulate = dispatched(_accumulate.accumulate)
assign = dispatched(_assign.assign)
measure_masks = dispatched(_measure_masks.measure_masks)
overlaps = dispatched(_overlaps.overlaps)
rank = dispatched(_rank.rank)
resample = dispatched(_resample.resample)
