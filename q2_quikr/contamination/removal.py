"""Taking the kit's reads out of samples, given blanks that the samples have leaked into.

docs/blanks.md has the equations.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import betainc, gammaln

from ..defaults.contamination import MIN_BLANK_READS
from ..runtime.rounding import whole_counts
from .pooling import KitProfile, Well, pool_blanks, values_at

# Counts differ plainly when their square roots differ by this much: three standard deviations.
_PLAINLY = 1.5
# Features chosen for being scarce in a blank understate its leakage by up to this factor, and a
# shallow blank has too few of them. So the first fit counts as this many reads in the second.
_UNDERSTATED, _START_READS = 1.5, 3
# A feature that is this much richer in the mean sample than in a blank is never the kit's.
_RESIDENT = 2
# How far a leaked feature strays from its expected count, as a squared CV.
_LEAK_NOISE = 0.3
# The prior chance that a feature which leaked is in the kit too.
_IN_KIT_TOO = 0.2
_LEAK_ITERATIONS = 30

# The grid on which a sample is fitted: the kit's share, how far the kit differs from well to well
# as a squared CV, and the part of the kit's features that the sample holds of its own.
_SHARES = np.geomspace(1e-5, 1, 52)
_DRIFTS = np.array([0.01, 0.1, 0.5, 2.0, 6.0])
_OWN_CHANCES = np.array([0.01, 0.1, 0.4])


class Kit(NamedTuple):
    """What a batch's blanks hold of their own.

    Attributes
    ----------
    profile
        None if no blank holds enough reads of its own.
    leaked
        How many of each blank's reads came from the samples.
    used
        Marks the blanks that held enough reads of their own.
    """

    profile: KitProfile | None
    leaked: np.ndarray
    used: np.ndarray


def find_kit(blanks: Sequence[Well], samples: sparse.csr_matrix) -> Kit:
    """Take what leaked from `samples`, a row of counts each, out of the blanks, and pool them."""
    depths = np.asarray(samples.sum(axis=1)).ravel()
    abundance = (sparse.diags(1 / np.maximum(depths, 1)) @ samples).tocsc()
    own = [_without_leakage(blank, abundance) for blank in blanks]
    used = np.array([each.reads >= MIN_BLANK_READS for each in own], bool)
    kept = [each for each, enough in zip(own, used, strict=True) if enough]
    leaked = np.array([blank.reads - each.reads for blank, each in zip(blanks, own, strict=True)])
    return Kit(pool_blanks(kept) if kept else None, leaked, used)


def contaminant_reads(sample: Well, kit: KitProfile) -> np.ndarray:
    """Return how many of each feature's reads came from the kit.

    Examples
    --------
    The kit is a fifth of this sample, which also holds the kit's last feature of its own.

    >>> kit = pool_blanks([Well(np.arange(4), np.array([4000, 3000, 2000, 1000]))])
    >>> sample = Well(np.arange(5), np.array([80, 60, 40, 320, 500]))
    >>> contaminant_reads(sample, kit).round(-1).tolist()
    [80, 60, 40, 20, 0]
    """
    counts = values_at(kit.features, *sample) if sample.reads else np.zeros(1)
    if not counts.any():
        return np.zeros_like(sample.counts)
    # The axes are own chances, drifts, shares and the kit's features.
    expected = _SHARES[:, None] * (sample.reads * kit.mean)
    noise = kit.noise + _DRIFTS[:, None, None] * (1 + kit.noise)
    only_kit, also_own = _chances(counts, expected, noise, sample.reads)
    own_chance = _OWN_CHANCES[:, None, None, None]
    only_kit = (1 - own_chance) * only_kit
    either = only_kit + own_chance * also_own + 1e-300
    log_fit = np.log(either).sum(axis=-1)
    posterior = np.exp(log_fit - log_fit.max())
    beside_own = np.minimum(counts, expected)
    mean = beside_own + only_kit / either * (counts - beside_own)
    removed = np.tensordot(posterior / posterior.sum(), mean, axes=3)
    removed = values_at(sample.features, kit.features, removed)
    if removed.sum() < 0.5:
        return np.zeros_like(sample.counts)
    return np.minimum(whole_counts(removed, round(removed.sum())), sample.counts)


def _without_leakage(blank: Well, abundance: sparse.csc_matrix) -> Well:
    """Fit the blank as a blend of the samples, and return what that leaves unexplained.

    A contaminated sample is like the blank without having leaked into it. So a sample's part is
    bounded by a second fit, on the features that are plainly richer in some sample than in the
    blank. Those cannot be the kit's alone, since the blank holds nothing but the kit.
    """
    if not blank.reads:
        return blank
    counts = np.zeros(abundance.shape[1])
    counts[blank.features] = blank.counts
    richest = abundance.max(axis=0).toarray().ravel() * blank.reads
    reads = _blend(abundance[:, richest > 0], counts[richest > 0])
    telling = richest > (np.sqrt(counts) + _PLAINLY) ** 2
    bound = _refitted(reads, abundance[:, telling], counts[telling], blank.reads)
    reads = np.minimum(reads, _UNDERSTATED * bound)
    held = abundance[:, blank.features]
    expected = held.T @ reads + 1e-9
    own = (1 - _only_leak(blank.counts, expected, blank.reads)) * (blank.counts - expected)
    own[held.mean(axis=0).A1 * blank.reads > _RESIDENT * blank.counts] = 0
    return Well(blank.features, own.round().astype(np.int64)).without_zeros()


def _blend(abundance: sparse.csc_matrix, counts: np.ndarray) -> np.ndarray:
    """Return the reads of each sample that best explain all the counts, by EM."""
    reads = np.ones(abundance.shape[0])
    for _ in range(_LEAK_ITERATIONS):
        reads = reads * (abundance @ (counts / (abundance.T @ reads + 1e-9)))
    return reads


def _refitted(
    start: np.ndarray, abundance: sparse.csc_matrix, counts: np.ndarray, depth: int
) -> np.ndarray:
    """Fit each sample's reads again, passing over features that the kit holds too."""
    reads = start
    for _ in range(_LEAK_ITERATIONS):
        expected = abundance.T @ reads + 1e-9
        # The negative binomial's own weights, so that no abundant feature decides alone. But
        # one that the blank lacks outright does count by its size: no noise explains that.
        weights = _only_leak(counts, expected, depth) / (1 + _LEAK_NOISE * expected * (counts > 0))
        found = reads * (abundance @ (weights * counts / expected)) + _START_READS
        reads = start * found / (start * (abundance @ weights) + _START_READS)
    return reads


def _only_leak(counts: np.ndarray, expected: np.ndarray, depth: int) -> np.ndarray:
    """Return the chance that all of a feature's reads in a blank leaked into it."""
    leak, also_kit = _chances(counts, expected, _LEAK_NOISE, depth)
    return 1 - _IN_KIT_TOO * also_kit / ((1 - _IN_KIT_TOO) * leak + _IN_KIT_TOO * also_kit + 1e-300)


def _chances(
    counts: np.ndarray, expected: np.ndarray, noise: np.ndarray | float, depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each count's chance as a negative binomial, and as that plus a log-uniform excess."""
    shape, odds = 1 / noise, expected * noise
    log_ways = gammaln(counts + shape) - gammaln(shape) - gammaln(counts + 1)
    alone = np.exp(log_ways + counts * np.log(odds) - (counts + shape) * np.log1p(odds))
    held, shape = counts > 0, np.broadcast_to(shape, alone.shape)
    below = np.zeros(alone.shape)
    below[..., held] = betainc(shape[..., held], counts[held], 1 / (1 + odds[..., held]))
    return alone, below / (np.maximum(counts, 1) * np.log(depth + 2))
