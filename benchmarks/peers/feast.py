"""Our own implementation of FEAST's published EM (Shenhav et al. 2019), as a point of comparison.

It is not the FEAST package: it neither rarefies nor uses that package's rules for starting values.
"""

import numpy as np

_ITERATIONS = 1000
_TOLERANCE = 1e-6


def feast_em(sources: np.ndarray, sink: np.ndarray) -> np.ndarray:
    """Return the shares of the sources, one to a row, and then of the Unknown."""
    held = sink > 0
    reads = sink[held]
    observed = np.vstack([sources[:, held], np.zeros(len(reads))])
    depths = np.append(sources.sum(axis=1), 0)
    profiles = observed / np.maximum(depths, 1)[:, None]
    # The Unknown starts as what the sink holds more of than the sources together.
    surplus = np.maximum(reads / reads.sum() - profiles.sum(axis=0), 1e-12)
    profiles[-1] = surplus / surplus.sum()
    shares = np.full(len(profiles), 1 / len(profiles))
    for _ in range(_ITERATIONS):
        weights = shares[:, None] * profiles
        assigned = weights * (reads / weights.sum(axis=0))
        totals = assigned.sum(axis=1)
        profiles = (assigned + observed) / np.maximum(totals + depths, 1e-300)[:, None]
        previous, shares = shares, totals / reads.sum()
        if np.abs(shares - previous).max() < _TOLERANCE:
            break
    return shares
