"""The compiled loop of the sampler."""

import numpy as np
from numpy.random import Generator

from ..runtime.jit import kernel
from .blocked import resplit
from .clumps import move_clumps
from .draws import split_rows

_START_ITERATIONS = 20
_UNKNOWN_AT_START = (0.2, 0.5, 0.01, 0.9)


@kernel
def run_sweeps(
    rng: Generator,
    counts: np.ndarray,
    profiles: np.ndarray,
    concentrations: np.ndarray,
    elsewhere: np.ndarray,
    beta: float,
    starts: np.ndarray,
    kept: np.ndarray,
    split: np.ndarray,
    assigned: np.ndarray,
    trace: np.ndarray,
) -> None:
    """Run one sweep for each row of `trace`, and write there the reads that each source then holds.

    For each sweep, `starts` holds the number of the chain that begins there or -1, and `kept`
    whether it is a draw. `split` is the state: the reads of each feature in each source. Draws of
    it are added to `assigned`.
    """
    features, columns = profiles.shape
    drifting = concentrations[0] < np.inf
    weights = np.empty((features, columns))
    totals = np.empty(columns)
    _add_up(split, totals)
    for sweep in range(len(trace)):
        if starts[sweep] >= 0:
            # The published sampler starts from a source chosen at random for each read.
            weights[:] = 1.0
            if drifting:
                unknown_share = _UNKNOWN_AT_START[starts[sweep] % len(_UNKNOWN_AT_START)]
                _fit_weights(counts, profiles, unknown_share, weights)
            split_rows(rng, counts, weights, split)
            _add_up(split, totals)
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
    for source in range(split.shape[1]):
        total = 0
        for feature in range(split.shape[0]):
            total += split[feature, source]
        totals[source] = total


@kernel
def _fit_weights(counts: np.ndarray, profiles: np.ndarray, unknown_share: float, weights: np.ndarray) -> None:
    """Fit the sources' shares by EM while the Unknown's is held."""
    features, columns = profiles.shape
    reads = np.empty(columns)
    shares = np.empty(columns)
    reads[:] = 1.0
    for _ in range(_START_ITERATIONS):
        known = 0.0
        for source in range(columns - 1):
            known += reads[source]
        for source in range(columns):
            shares[source] = (1.0 - unknown_share) * reads[source] / known
        shares[columns - 1] = unknown_share
        reads[:] = 1e-3
        for feature in range(features):
            total = 0.0
            for source in range(columns):
                weights[feature, source] = shares[source] * profiles[feature, source]
                total += weights[feature, source]
            scale = counts[feature] / total
            for source in range(columns):
                reads[source] += weights[feature, source] * scale
