"""From mean reads per feature and source to whole ones."""

import numpy as np

from ..runtime.jit import kernel


@kernel
def whole_reads(assigned: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Round so that each feature keeps its count, and each source very nearly its total.

    Rounding each feature alone would hand every rare feature to the largest source.
    """
    features, columns = assigned.shape
    whole = np.empty((features, columns), np.int64)
    owed = np.zeros(columns)
    for feature in range(features):
        left = counts[feature]
        for source in range(columns):
            whole[feature, source] = int(assigned[feature, source])
            owed[source] += assigned[feature, source] - whole[feature, source]
            left -= whole[feature, source]
        for _ in range(left):
            chosen, most = 0, -np.inf
            for source in range(columns):
                if whole[feature, source] < assigned[feature, source] and owed[source] > most:
                    chosen, most = source, owed[source]
            whole[feature, chosen] += 1
            owed[chosen] -= 1.0
    return whole
