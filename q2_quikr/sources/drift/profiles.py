"""What a source, or a stranger, is expected to hold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..samples import Sample, values_at

# A sample of this depth counts half as much in a pool as a very deep one.
_HALF_WEIGHT_READS = 1000
# However few its reads, a source keeps some mass on the features that it showed.
_MOST_MISSED = 0.9
# Rare features change more: drift's effect goes with abundance to this power.
_RARITY, _TYPICAL_ABUNDANCE = -0.15, 0.01
# Turns the unevenness of square roots into a squared coefficient of variation.
_UNEVENNESS = 2.0
_FEW_FEATURES = 15


class Profile(NamedTuple):
    """A feature's abundance has this `mean`, and a squared CV of `noise + drift * sensitivity`.

    Attributes
    ----------
    missed
        The share that is expected in features which the samples lacked.
    richness
        How many features a sample holds.
    variety
        The mean squared CV between samples: 0 for one sample, and several for many people.
    """

    features: np.ndarray
    mean: np.ndarray
    noise: np.ndarray
    sensitivity: np.ndarray
    missed: float
    richness: float
    variety: float

    @property
    def identity(self) -> bytes:
        """Is the same for one sample that is listed twice, as a donor is for each recipient."""
        return self.features.tobytes() + self.mean.tobytes()


def source_profile(samples: Sequence[Sample]) -> Profile:
    """Pool a source's samples, none of them empty.

    >>> days = [Sample(np.array([0, 1]), np.array(reads)) for reads in ([900, 100], [500, 500])]
    >>> profile = source_profile(days)
    >>> profile.mean.tolist(), profile.noise.round(2).tolist()
    ([0.7, 0.3], [0.04, 0.29])
    """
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

    # Good and Turing's estimate, from what was seen in one read or in one sample.
    private = mean[np.bincount(place) == 1].sum() * others / (others + 1)
    mean = mean * (1 - min(np.mean(reads == 1), _MOST_MISSED) / reads)
    missed = min(max(1 - mean.sum(), private, 1 / (depths.sum() + 1)), _MOST_MISSED)
    mean = mean / mean.sum()
    sensitivity = (1 + noise) * (mean / _TYPICAL_ABUNDANCE) ** _RARITY
    return Profile(features, mean, noise, sensitivity, missed, weights @ lengths, mean @ between)


def stranger_profile(sink: Sample, known: Sequence[Profile]) -> Profile:
    """Blend the study's sources, each as far as it is like the sink.

    A feature that many of them hold is one that a stranger holds too, however far it drifts.
    """
    owner = np.repeat(np.arange(len(known)), [len(profile.features) for profile in known])
    held, abundance, within, sensitivity = (
        np.concatenate([getattr(profile, name) for profile in known])
        for name in ("features", "mean", "noise", "sensitivity")
    )
    weights = np.bincount(owner, np.sqrt(abundance * values_at(held, *sink))) + 1e-9
    weights /= weights.sum()
    features, place = np.unique(held, return_inverse=True)
    mean = np.bincount(place, weights[owner] * abundance)
    part = weights[owner] * abundance / mean[place]
    holders = np.bincount(place, np.sqrt(part)) ** 2
    between = _variation(place, weights[owner], abundance)
    return Profile(
        features,
        mean,
        noise=between + np.bincount(place, part * within) / holders,
        sensitivity=np.bincount(place, part * sensitivity) / holders * wariness(len(features)),
        missed=weights @ [profile.missed for profile in known],
        richness=len(sink.features),
        variety=mean @ between,
    )


def alien_profile(stranger: Profile) -> Profile:
    """Describe a community that holds the study's features only by chance."""
    ones = np.ones(len(stranger.features))
    sensitivity = ones * wariness(len(ones))
    return stranger._replace(mean=ones / len(ones), noise=0 * ones, sensitivity=sensitivity)


def wariness(features: int) -> float:
    """Return near 1 for a real study, and far more for a handful of features.

    Those cannot show whether a source has changed, so it is presumed that neither a changed source
    nor a look-alike is at work.
    """
    return 1 + (_FEW_FEATURES / features) ** 4


def _variation(place: np.ndarray, weight: np.ndarray, abundance: np.ndarray) -> np.ndarray:
    """Estimate each feature's squared CV from square roots, which one bloom does not dominate."""
    mean = np.bincount(place, weight * abundance)
    root = np.bincount(place, weight * np.sqrt(abundance))
    return _UNEVENNESS * np.maximum(mean / root**2 - 1, 0)
