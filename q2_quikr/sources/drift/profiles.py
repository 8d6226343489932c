"""What a source is expected to hold, from its samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import tuning
from ..samples import Sample

# However few its reads, a source keeps some mass on the features that it showed.
_MOST_MISSED = 0.9


class SourceProfile(NamedTuple):
    """In a further sample, a feature's log abundance is about `typical`'s, with variance `noise`.

    Attributes
    ----------
    mean
        Its mean abundance in the samples.
    fickleness
        The part of a source's drift by which each feature changes. Rare ones change more.
    missed
        The share that is expected in features which the samples lacked.
    variety
        The mean of that variance, less counting's: 0 for one sample, and over 1 for many people.
    """

    features: np.ndarray
    mean: np.ndarray
    typical: np.ndarray
    noise: np.ndarray
    fickleness: np.ndarray
    missed: float
    variety: float

    @property
    def identity(self) -> bytes:
        """Is the same for one sample that is listed twice, as a donor is for each recipient."""
        return self.mean.tobytes() + self.features.astype(np.int64).tobytes()


def source_profile(samples: Sequence[Sample]) -> SourceProfile:
    """Pool a source's samples, none of them empty.

    >>> days = [Sample(np.array([0, 1]), np.array(reads)) for reads in ([900, 100], [500, 500])]
    >>> profile = source_profile(days)
    >>> profile.mean.tolist(), profile.noise.round(2).tolist()
    ([0.7, 0.3], [0.06, 0.36])
    """
    depths = np.array([sample.reads for sample in samples])
    weights = depths / (depths + tuning.HALF_WEIGHT_READS)
    weights = weights / weights.sum()
    lengths = np.array([len(sample.features) for sample in samples])
    features, place = np.unique(
        np.concatenate([sample.features for sample in samples]), return_inverse=True
    )
    counts = np.concatenate([sample.counts for sample in samples])
    abundance, weight = counts / np.repeat(depths, lengths), np.repeat(weights, lengths)
    reads, mean = np.bincount(place, counts), np.bincount(place, weight * abundance)

    # The squared CV between samples comes from square roots, which one bloom does not dominate.
    # Counting alone makes samples differ, and that part shrinks as they are pooled.
    others = 1 / (weights @ weights) - 1
    roots = np.bincount(place, weight * np.sqrt(abundance))
    between = np.maximum(tuning.UNEVENNESS * (mean / roots**2 - 1) - others / reads, 0)
    noise = np.log1p(between + 1 / reads)

    # Good and Turing's estimate, from what was seen in one read or in one sample.
    private = mean[np.bincount(place) == 1].sum() * others / (others + 1)
    mean = mean * (1 - min(np.mean(reads == 1), _MOST_MISSED) / reads)
    missed = min(max(1 - mean.sum(), private, 1 / (depths.sum() + 1)), _MOST_MISSED)
    typical = mean * np.exp(-noise / 2)
    middling = np.exp(np.average(np.log(typical), weights=typical**0.25))
    return SourceProfile(
        features,
        mean / mean.sum(),
        typical / typical.sum(),
        noise,
        (typical / middling) ** -tuning.FICKLE_POWER,
        missed,
        mean @ np.log1p(between),
    )
