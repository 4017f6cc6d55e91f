"""Quick forms of `copy.deepcopy`, which training scripts call on the truth each epoch and on `params` each batch."""

import contextlib
import copy
import gc
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np
from pycocotools.cocoeval import Params

_IMMUTABLE = frozenset({int, float, str, np.int32, np.int64, np.float64, np.str_})


class QuickParams(Params):  # type: ignore[misc]
    def __deepcopy__(self, memo: dict[int, Any]) -> "QuickParams":
        twin = object.__new__(type(self))
        memo[id(self)] = twin
        twin.__dict__.update({name: _copied(value, memo) for name, value in vars(self).items()})
        return twin


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    if type(value) is list:
        is_flat = _IMMUTABLE.issuperset(map(type, value))
        return value.copy() if is_flat else [_copied(part, memo) for part in value]
    return copy.deepcopy(value, memo)


def copied_data(data: dict[str, Any]) -> dict[str, Any]:
    """Pickle makes the same copy several times faster, where it can."""
    try:
        with _collector_paused():
            return dict(pickle.loads(pickle.dumps(data, pickle.HIGHEST_PROTOCOL)))
    except (pickle.PicklingError, AttributeError, TypeError):
        return copy.deepcopy(data)


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """It would search the growing copy for garbage again and again."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
