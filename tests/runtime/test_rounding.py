from itertools import product

import numpy as np
import pytest

from q2_quikr.runtime.rounding import whole_counts


@pytest.mark.parametrize("seed", range(8))
def test_no_other_whole_numbers_with_that_total_are_nearer(seed):
    rng = np.random.default_rng(seed)
    weights, total = rng.random(4), int(rng.integers(1, 9))
    ways = np.array([way for way in product(range(total + 1), repeat=4) if sum(way) == total])
    nearest = ways[((ways - total * weights / weights.sum()) ** 2).sum(axis=1).argmin()]
    assert whole_counts(weights, total).tolist() == nearest.tolist()
