"""The compiled loop of the sampler, and where a chain starts."""

import numpy as np
from numpy.random import Generator

from ..runtime.jit import kernel
from .blocked import resplit
from .clumps import move_clumps

_EM_ITERATIONS = 20


@kernel
def run_sweeps(
    rng: Generator,
    counts: np.ndarray,
    profiles: np.ndarray,
    concentrations: np.ndarray,
    elsewhere: np.ndarray,
    beta: float,
    kept: np.ndarray,
    split: np.ndarray,
    assigned: np.ndarray,
    trace: np.ndarray,
) -> None:
    """Run one sweep for each row of `trace`, and write there the reads that each source then holds.

    `split` is the state: the reads of each feature in each source. It need not add up to `counts`
    until the first sweep has run. After each sweep that is `kept`, it is added to `assigned`.
    """
    features, columns = profiles.shape
    drifting = concentrations[0] < np.inf
    weights = np.empty((features, columns))
    totals = np.empty(columns)
    _add_up(split, totals)
    for sweep in range(len(trace)):
        resplit(rng, counts, profiles, concentrations, elsewhere, beta, split, totals, weights)
        _add_up(split, totals)
        if drifting:
            move_clumps(rng, counts, profiles, concentrations, beta, split, totals)
        for source in range(columns):
            trace[sweep, source] = totals[source]
        if kept[sweep]:
            for feature in range(features):
                for source in range(columns):
                    assigned[feature, source] += split[feature, source]


@kernel
def _add_up(split: np.ndarray, totals: np.ndarray) -> None:
    totals[:] = 0.0
    for feature in range(split.shape[0]):
        for source in range(split.shape[1]):
            totals[source] += split[feature, source]


@kernel
def fitted_shares(counts: np.ndarray, profiles: np.ndarray, unknown_share: float) -> np.ndarray:
    """Fit the sources' shares by EM, while their profiles and the Unknown's share are held."""
    features, columns = profiles.shape
    reads, shares = np.empty(columns), np.empty(columns)
    reads[:] = 1.0
    for _ in range(_EM_ITERATIONS):
        known = 0.0
        for source in range(columns - 1):
            known += reads[source]
        for source in range(columns):
            shares[source] = (1.0 - unknown_share) * reads[source] / known
        shares[-1] = unknown_share
        reads[:] = 1e-3
        for feature in range(features):
            total = 0.0
            for source in range(columns):
                total += shares[source] * profiles[feature, source]
            scale = counts[feature] / total
            for source in range(columns):
                reads[source] += shares[source] * profiles[feature, source] * scale
    return shares
