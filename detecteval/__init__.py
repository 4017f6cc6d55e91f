"""Evaluate multi-class detectors: AP, mAP, ROC and diagnostic statistics."""

import importlib
from typing import TYPE_CHECKING, Any

from detecteval.data import VERSION as __version__
from detecteval.data.problems import InputError, InputWarning

if TYPE_CHECKING:
    from detecteval import integrations as integrations
    from detecteval.api.check import check
    from detecteval.api.classify import classify
    from detecteval.api.compare import compare
    from detecteval.api.comparison import Comparison
    from detecteval.api.counts import counts
    from detecteval.api.evaluate import evaluate
    from detecteval.api.evaluator import Evaluator
    from detecteval.api.load import load
    from detecteval.api.ranked import ranked
    from detecteval.api.results import Result

__all__ = [
    "Comparison",
    "Evaluator",
    "InputError",
    "InputWarning",
    "Result",
    "__version__",
    "check",
    "classify",
    "compare",
    "counts",
    "evaluate",
    "load",
    "ranked",
]

# Loaded on first use, so that each command pays only for its own imports.
_HOMES = {"Result": "results", "Comparison": "comparison", "Evaluator": "evaluator"} | {
    name: name for name in ("check", "classify", "compare", "counts", "evaluate", "load", "ranked")
}


def __getattr__(name: str) -> Any:
    if name == "integrations":
        return importlib.import_module("detecteval.integrations")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"detecteval.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
