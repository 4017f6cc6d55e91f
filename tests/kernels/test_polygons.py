import platform

import numpy as np
import pytest
from fused_rounding import SIDE, TRIANGLES, pycocotools_fuses

from detecteval.data.arrays import spans_of
from detecteval.kernels import loops


@pytest.mark.usefixtures("native")
def test_polygons_get_the_same_pixels_on_every_processor():
    count = len(TRIANGLES)
    numbers = np.array(list(TRIANGLES), float).ravel()
    size = np.full((count, 2), SIDE)
    codes, lengths = loops.draw_polygons(numbers, spans_of(np.full(count, 6)), spans_of(np.full(count, 1)), size, False)
    area, _ = loops.measure_masks(codes, spans_of(lengths), size)
    assert area.tolist() == list(TRIANGLES.values())


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="the areas were recorded on x86-64")
def test_the_recorded_areas_are_those_of_pycocotools():
    assert not pycocotools_fuses()
