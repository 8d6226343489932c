"""A sample's counts, and the ways to pool and thin them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

# NumPy's hypergeometric sampler refuses totals from here up.
_HYPERGEOMETRIC_LIMIT = 10**9


class Sample(NamedTuple):
    """The features that a sample holds, in ascending order, and the reads of each."""

    features: np.ndarray
    counts: np.ndarray

    @classmethod
    def of_row(cls, counts: sparse.csr_matrix, row: int) -> "Sample":
        cells = slice(*counts.indptr[row : row + 2])
        return cls(counts.indices[cells], counts.data[cells])

    @property
    def reads(self) -> int:
        return int(self.counts.sum())

    def without_zeros(self) -> "Sample":
        return Sample(self.features[self.counts > 0], self.counts[self.counts > 0])


def summed(samples: Sequence[Sample]) -> Sample:
    """Add up the reads of each feature."""
    features, place = np.unique(
        np.concatenate([sample.features for sample in samples]), return_inverse=True
    )
    counts = np.bincount(place, np.concatenate([sample.counts for sample in samples]))
    return Sample(features, counts.astype(np.int64))


def values_at(wanted: np.ndarray, features: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Look up `wanted` among ascending `features`. One that is not there has the value 0.

    >>> values_at(np.array([7, 2, 9]), np.array([2, 7]), np.array([0.4, 0.6])).tolist()
    [0.6, 0.4, 0.0]
    """
    places = np.minimum(np.searchsorted(features, wanted), len(features) - 1)
    return np.where(features[places] == wanted, values[..., places], 0)


def rarefy(rng: np.random.Generator, sample: Sample, depth: int, replace: bool) -> Sample:
    """Draw `depth` of the reads. All are kept if `depth` is 0 or there are too few."""
    counts, total = sample.counts, sample.reads
    if depth == 0 or total < depth:
        return sample
    if replace:
        counts = rng.multinomial(depth, counts / total)
    elif total < _HYPERGEOMETRIC_LIMIT:
        counts = rng.multivariate_hypergeometric(counts, depth)
    else:
        reads = rng.choice(total, depth, replace=False)
        drawn = np.searchsorted(counts.cumsum(), reads, "right")
        counts = np.bincount(drawn, minlength=len(counts))
    return Sample(sample.features, counts)
