"""Reading one side, whatever its format."""

import os
from pathlib import Path
from typing import Any

from detecteval.data.progress import announce
from detecteval.formats.coco import read_coco, read_coco_file
from detecteval.formats.source import Source
from detecteval.formats.validate import without_broken_rows


def read_side(given: Any, *, scored: bool) -> Source:
    if isinstance(given, str | os.PathLike):
        announce(f"Reading {given}")
        source = read_coco_file(Path(given), scored=scored)
    else:
        source = read_coco(given, "the predictions" if scored else "the truth", scored=scored)
    return without_broken_rows(source, scored=scored, skip_invalid=False)
