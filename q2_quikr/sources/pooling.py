"""One source from its samples, and how much it differs from sample to sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from .draws import rarefy
from .settings import Settings

# However deep a source is, another extraction and PCR of it differ about this much.
MAX_CONCENTRATION = 4000.0
_CONCENTRATIONS = np.geomspace(2, MAX_CONCENTRATION, 13)
_FIT_ITERATIONS = 3


class Sample(NamedTuple):
    """The features that a sample holds, in ascending order, and how much of each."""

    features: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True)
class Source:
    """A source's samples and their pool.

    Attributes
    ----------
    evidence
        What each sample adds to the pool, feature by feature.
    concentration
        Of the Dirichlet distribution that a new sample's profile follows. Infinite if it is fixed.
    """

    samples: Sequence[Sample]
    evidence: Sequence[np.ndarray]
    pool: Sample
    concentration: float

    def hold_out(self, rng: np.random.Generator) -> tuple["Source", Sample]:
        """Return the source without one sample, or without half of a lone sample, and that part."""
        if len(self.samples) == 1:
            features, counts = self.pool
            taken = np.minimum(rng.binomial(counts, 0.5), counts - (counts == counts.max()))
            rest = _lone(_nonzero(features, counts - taken), np.isinf(self.concentration))
            return rest, _nonzero(features, taken)
        chosen = rng.integers(len(self.samples))
        held_out = self.samples[chosen]
        counts = self.pool.counts.astype(float)
        counts[np.searchsorted(self.pool.features, held_out.features)] -= self.evidence[chosen]
        return replace(self, pool=_nonzero(self.pool.features, counts)), held_out


def pool_source(rng: np.random.Generator, samples: Sequence[Sample], settings: Settings) -> Source:
    """Pool samples, none of them empty, as the settings ask."""
    fixed = settings.alpha1 is not None
    features, counts = summed(samples)
    if settings.classic or settings.source_rarefaction_depth:
        if settings.classic:
            counts //= len(samples)
        counts = rarefy(
            rng, counts, settings.source_rarefaction_depth, settings.sample_with_replacement
        )
        # Features that drop to zero stay in the published model's count of features.
        return _lone(Sample(features, counts) if fixed else _nonzero(features, counts), fixed)
    if len(samples) == 1:
        return _lone(samples[0], fixed)
    if fixed:
        return Source(samples, [each.counts for each in samples], Sample(features, counts), np.inf)
    return _fit_replicates(samples, features)


def summed(samples: Sequence[Sample]) -> Sample:
    features, place = np.unique(
        np.concatenate([sample.features for sample in samples]), return_inverse=True
    )
    counts = np.bincount(place, np.concatenate([sample.counts for sample in samples]))
    return Sample(features, counts.astype(np.int64))


def _log_rise(shapes: np.ndarray | float, reads: np.ndarray) -> float:
    """Return the sum of log rising factorials, of which a Dirichlet-multinomial is made."""
    return np.sum(gammaln(shapes + reads) - gammaln(shapes))


def _nonzero(features: np.ndarray, counts: np.ndarray) -> Sample:
    held = counts > 0.5
    return Sample(features[held], counts[held])


def _lone(sample: Sample, fixed: bool) -> Source:
    """One sample cannot show how a source varies, so its drift follows from its depth."""
    concentration = np.inf if fixed else 1 / (0.5 / sample.counts.sum() + 1 / MAX_CONCENTRATION)
    return Source([sample], [sample.counts], sample, concentration)


def _fit_replicates(samples: Sequence[Sample], features: np.ndarray) -> Source:
    """Choose the concentration under which the other samples best predict each left-out one.

    A sample's evidence for a feature is its expected number of clumps (Minka's fixed point), so
    that one person's bloom or one deep sample does not dominate the pool.
    """
    lengths = [len(sample.features) for sample in samples]
    owner = np.repeat(np.arange(len(samples)), lengths)
    place = np.searchsorted(features, np.concatenate([sample.features for sample in samples]))
    reads = np.concatenate([sample.counts for sample in samples]).astype(float)
    depths = np.bincount(owner, reads)

    def fit(concentration: float) -> tuple[float, float, np.ndarray, np.ndarray]:
        pool = np.bincount(place, reads / depths[owner])
        for _ in range(_FIT_ITERATIONS):
            shape = (concentration / pool.sum() * pool)[place]
            clumps = np.maximum(shape * (digamma(shape + reads) - digamma(shape)), 1.0)
            pool = np.bincount(place, clumps)
        others = np.maximum(pool[place] - clumps - 0.5, 0.5)
        shape = concentration * others / (pool.sum() - np.bincount(owner, clumps))[owner]
        likelihood = _log_rise(shape, reads) - _log_rise(concentration, depths)
        return likelihood, concentration, clumps, pool

    _, concentration, clumps, pool = max(map(fit, _CONCENTRATIONS), key=lambda each: each[0])
    evidence = np.split(clumps, np.cumsum(lengths)[:-1])
    return Source(samples, evidence, Sample(features, pool), concentration)
