"""Whole numbers that keep their total."""

import numpy as np


def whole_counts(weights: np.ndarray, total: int) -> np.ndarray:
    """Share `total` in proportion to `weights`, by largest remainder; ties go to the first.

    >>> whole_counts(np.array([1.0, 1.0, 1.0]), 10).tolist()
    [4, 3, 3]
    """
    shares = weights * (total / weights.sum())
    counts = np.floor(shares).astype(np.int64)
    counts[np.argsort(counts - shares, kind="stable")[: total - counts.sum()]] += 1
    return counts
