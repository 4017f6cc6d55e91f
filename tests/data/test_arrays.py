import numpy as np
import pytest

from detecteval.data.arrays import stable_order


@pytest.mark.parametrize("highest", [1, 3, 1000, 2**31 - 1, 2**62])
@pytest.mark.parametrize("count", [0, 1, 128, 5000])
def test_stable_order_equals_a_lexical_sort(highest, count):
    rng = np.random.default_rng(count)
    first, second = rng.integers(0, highest, (2, count))
    for columns in [first], [np.sort(first)], [first, second], [np.sort(first), second]:
        assert stable_order(*columns).tolist() == np.lexsort(columns[::-1]).tolist()
