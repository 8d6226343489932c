"""A well's counts, and several blanks as one profile."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

# A blank of this depth counts half as much in a pool as a very deep one.
_HALF_WEIGHT_READS = 1000
_MOST_MISSED = 0.9
# Turns the unevenness of square roots into a squared coefficient of variation.
_UNEVENNESS = 2.0


class Well(NamedTuple):
    """The features that a well holds, in ascending order, and the reads of each."""

    features: np.ndarray
    counts: np.ndarray

    @classmethod
    def of_row(cls, counts: sparse.csr_matrix, row: int) -> "Well":
        cells = slice(*counts.indptr[row : row + 2])
        return cls(counts.indices[cells], counts.data[cells])

    @property
    def reads(self) -> int:
        return int(self.counts.sum())

    def without_zeros(self) -> "Well":
        return Well(self.features[self.counts > 0], self.counts[self.counts > 0])


class KitProfile(NamedTuple):
    """A feature's abundance has this `mean`, and a squared CV of `noise`."""

    features: np.ndarray
    mean: np.ndarray
    noise: np.ndarray


def pool_blanks(samples: Sequence[Well]) -> KitProfile:
    depths = np.array([sample.reads for sample in samples])
    weights = depths / (depths + _HALF_WEIGHT_READS)
    weights = weights / weights.sum()
    lengths = np.array([len(sample.features) for sample in samples])
    features, place = np.unique(
        np.concatenate([sample.features for sample in samples]), return_inverse=True
    )
    counts = np.concatenate([sample.counts for sample in samples])
    abundance, weight = counts / np.repeat(depths, lengths), np.repeat(weights, lengths)
    reads, mean = np.bincount(place, counts), np.bincount(place, weight * abundance)
    others = 1 / (weights @ weights) - 1
    # Counting alone makes samples differ, and that part shrinks as they are pooled.
    between = np.maximum(_variation(place, weight, abundance) - others / reads, 0)
    noise = between + 1 / reads
    mean = mean * (1 - min(np.mean(reads == 1), _MOST_MISSED) / reads)
    return KitProfile(features, mean / mean.sum(), noise)


def values_at(wanted: np.ndarray, features: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Look up `wanted` among ascending `features`. One that is not there has the value 0.

    >>> values_at(np.array([7, 2, 9]), np.array([2, 7]), np.array([0.4, 0.6])).tolist()
    [0.6, 0.4, 0.0]
    """
    places = np.minimum(np.searchsorted(features, wanted), len(features) - 1)
    return np.where(features[places] == wanted, values[places], 0)


def _variation(place: np.ndarray, weight: np.ndarray, abundance: np.ndarray) -> np.ndarray:
    """Estimate each feature's squared CV from square roots, which one bloom does not dominate."""
    mean = np.bincount(place, weight * abundance)
    root = np.bincount(place, weight * np.sqrt(abundance))
    return _UNEVENNESS * np.maximum(mean / root**2 - 1, 0)
