"""The model in which every source may drift, sampled by moving clumps of reads.

A source whose profile is Dirichlet emits reads in clumps: the tables of a Chinese restaurant
process. A move picks a read, draws the size of its clump, and offers the clump to another source.
Clumps grow with depth, so a deep sink needs no more moves than a shallow one.
"""

import math

import numpy as np
from numpy.random import Generator

from ..runtime.jit import kernel
from .draws import binomial, split_rows

# Each sweep makes one move for each feature, and up to this many more, shared by abundance.
_MOVES = 1000
_START_ITERATIONS = 20
_UNKNOWN_AT_START = (0.2, 0.5, 0.01, 0.9)
_SMALL_CLUMP = 12


@kernel
def sweep_clumps(
    rng: Generator,
    counts: np.ndarray,
    profiles: np.ndarray,
    concentrations: np.ndarray,
    beta: float,
    starts: np.ndarray,
    kept: np.ndarray,
    split: np.ndarray,
    assigned: np.ndarray,
    trace: np.ndarray,
) -> None:
    """Run one sweep for each row of `trace`. `chains.run_chains` describes the arguments."""
    features, columns = profiles.shape
    for sweep in range(len(trace)):
        if starts[sweep] >= 0:
            unknown_share = _UNKNOWN_AT_START[starts[sweep] % len(_UNKNOWN_AT_START)]
            split_rows(rng, counts, _start_weights(counts, profiles, unknown_share), split)
        totals = trace[sweep]
        for feature in range(features):
            for source in range(columns):
                totals[source] += split[feature, source]
        _move_clumps(rng, counts, profiles, concentrations, beta, split, totals)
        if kept[sweep]:
            for feature in range(features):
                for source in range(columns):
                    assigned[feature, source] += split[feature, source]


@kernel
def _start_weights(counts: np.ndarray, profiles: np.ndarray, unknown_share: float) -> np.ndarray:
    """Fit the sources' shares by EM while the Unknown's is held."""
    features, columns = profiles.shape
    weights = np.empty((features, columns))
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
    return weights


@kernel
def _move_clumps(
    rng: Generator,
    counts: np.ndarray,
    profiles: np.ndarray,
    concentrations: np.ndarray,
    beta: float,
    split: np.ndarray,
    totals: np.ndarray,
) -> None:
    features, columns = profiles.shape
    # Times a source's profile, this is its weight for a new clump of one read.
    appeal = np.empty(columns)
    reads = 0.0
    for source in range(columns):
        appeal[source] = _appeal(totals[source], concentrations[source], beta)
        reads += totals[source]
    moves_per_read = min(1.0, _MOVES / reads)

    for feature in range(features):
        pull = 0.0
        for source in range(columns):
            pull += profiles[feature, source] * appeal[source]
        for _ in range(math.ceil(counts[feature] * moves_per_read)):
            read, old = int(rng.random() * counts[feature]), 0
            while read >= split[feature, old]:
                read -= split[feature, old]
                old += 1
            point = rng.random() * pull - profiles[feature, old] * appeal[old]
            if point < 0.0:
                continue
            new = old
            for source in range(columns):
                if source != old:
                    new = source
                    point -= profiles[feature, source] * appeal[source]
                    if point < 0.0:
                        break

            size = 1
            if split[feature, old] > 1:
                shape = concentrations[old] * profiles[feature, old]
                joins = -math.expm1(-rng.standard_exponential() / shape)
                size += binomial(rng, split[feature, old] - 1, joins)
            old_appeal = _appeal(totals[old] - size, concentrations[old], beta)
            new_appeal = _appeal(totals[new] + size, concentrations[new], beta)
            next_pull = (
                pull
                + profiles[feature, old] * (old_appeal - appeal[old])
                + profiles[feature, new] * (new_appeal - appeal[new])
            )
            odds = _growth_odds(
                size,
                totals[new],
                concentrations[new],
                totals[old] - size,
                concentrations[old],
                beta,
            )
            if rng.random() * next_pull < odds * pull:
                split[feature, old] -= size
                split[feature, new] += size
                totals[old] -= size
                totals[new] += size
                appeal[old], appeal[new], pull = old_appeal, new_appeal, next_pull


@kernel
def _appeal(reads: float, concentration: float, beta: float) -> float:
    return concentration * (reads + beta) / (reads + concentration)


@kernel
def _growth_odds(
    size: int,
    new: float,
    new_concentration: float,
    old: float,
    old_concentration: float,
    beta: float,
) -> float:
    """Return how much likelier a clump is to grow from one read to `size` in the new source.

    `new` and `old` are the reads that the two sources hold without the clump.
    """
    if size <= _SMALL_CLUMP:
        above = below = 1.0
        for grown in range(1, size):
            above *= (new + beta + grown) / (new + new_concentration + grown)
            below *= (old + beta + grown) / (old + old_concentration + grown)
        return above / below
    return math.exp(
        _log_rise(new + beta, size)
        - _log_rise(new + new_concentration, size)
        - _log_rise(old + beta, size)
        + _log_rise(old + old_concentration, size)
    )


@kernel
def _log_rise(base: float, size: int) -> float:
    return math.lgamma(base + size) - math.lgamma(base + 1.0)
