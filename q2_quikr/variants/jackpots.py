"""Errors from the first cycles of a PCR, which a sample of few templates turns into variants.

A copy made one cycle later has half the descendants, and twice as many copies are made then. So a
sequence of n reads has about a n / m errors of m to 2m reads each (Luria and Delbrück 1943), up
to a ceiling of half a template's reads. No organism has so few, and that tells the two apart.
"""

import numpy as np
from scipy.special import softmax

from .errors import ErrorModel
from .sites import usual_bound
from .tuning import LEAST_READS, MOST_PCR_ERRORS, SIGNIFICANT, SPARE_ORGANISMS

_FIDELITIES = 2.0 ** -np.arange(0, 6, 0.5)
# The true neighbours that a sequence may have, for each doubling of their reads.
_VARIETIES = np.append(0, 2.0 ** -np.arange(10))[:, None, None]
_STEPS_PER_DOUBLING = 8


def find_jackpots(
    reads: np.ndarray, is_near: np.ndarray, length: float, model: ErrorModel
) -> np.ndarray:
    """Mark the sequences that are more likely a PCR's errors than organisms.

    Parameters
    ----------
    reads, is_near
        For each sequence that is no chimera: its reads, and whether it is a base or two from one
        with twice as many.
    """
    counted = reads >= LEAST_READS
    near, organisms = counted & is_near, np.sort(reads[counted & ~is_near])
    if not near.any() or not len(organisms):
        return np.zeros(len(reads), bool)
    steps = (_STEPS_PER_DOUBLING * np.log2(np.maximum(reads, 1))).astype(int)
    observed = np.bincount(steps[near], minlength=steps.max())
    sizes = 2 ** ((np.arange(len(observed)) + 0.5) / _STEPS_PER_DOUBLING)

    # An error is seen only if it stands out from its parent's others.
    hidden = usual_bound(model) * organisms
    seen = (sizes[:, None] >= hidden + np.sqrt(2 * SIGNIFICANT * hidden) + LEAST_READS) & (
        2 * sizes[:, None] <= organisms
    )
    most = MOST_PCR_ERRORS * length * (seen @ organisms) / sizes / _STEPS_PER_DOUBLING
    false = _FIDELITIES[:, None] * most
    # True neighbours are as many as other organisms of their abundance, and some for each parent.
    alike = np.searchsorted(organisms, sizes * 2**0.5) - np.searchsorted(organisms, sizes / 2**0.5)
    true = (alike + SPARE_ORGANISMS + _VARIETIES * seen.sum(axis=1)) / _STEPS_PER_DOUBLING
    without = (observed * np.log(true) - true).sum(axis=2, keepdims=True)
    likelihoods = without + np.cumsum(observed * np.log1p(false / true) - false, axis=2)
    if likelihoods.max() - without.max() < SIGNIFICANT:
        return np.zeros(len(reads), bool)
    # Over every variety, fidelity and ceiling: the chance that a neighbour of each size is false.
    under_ceiling = np.cumsum(softmax(likelihoods)[..., ::-1], axis=2)[..., ::-1]
    chances = (under_ceiling * false / (false + true)).sum(axis=(0, 1))
    return near & (steps <= np.flatnonzero(chances > 0.5).max(initial=-1))
