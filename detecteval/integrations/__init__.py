"""detecteval inside other frameworks: one module for each, named after it.

None of the frameworks is a dependency. A module is loaded on first use, and only then may it import its framework.
"""

import importlib
from types import ModuleType

_FRAMEWORKS = ("torchmetrics", "transformers", "ultralytics")


def __getattr__(name: str) -> ModuleType:
    if name not in _FRAMEWORKS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
