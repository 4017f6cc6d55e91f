"""Patterns such as runs/*.json, which arrive unexpanded from Python, from quotes and from Windows' shells."""

import glob
import os
from pathlib import Path


def matching(given: str | os.PathLike[str]) -> list[Path]:
    """The paths that fit, sorted. There are none if `given` itself exists, since it is then no pattern."""
    if os.path.lexists(given):
        return []
    pattern = os.fspath(given)
    with_literal_brackets = pattern.replace("[", "[[]")  # as in a folder called "run [2]"
    names = glob.glob(pattern, recursive=True) or glob.glob(with_literal_brackets, recursive=True)  # noqa: PTH207
    return [Path(name) for name in sorted(names)]
