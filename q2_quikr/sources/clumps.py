"""Moves of whole clumps of reads, which the blocked sweep would shift only a few at a time.

A source whose profile is Dirichlet emits reads in clumps: the tables of a Chinese restaurant
process. A move picks a read, draws the size of its clump, and offers the clump to another source.
Clumps grow with depth, so a deep sink needs no more moves than a shallow one.
"""

import math

import numpy as np
from numpy.random import Generator

from ..runtime.jit import kernel
from .draws import binomial

# Each sweep makes one move for each feature, and up to this many more, shared by abundance.
_MOVES = 200
_SMALL_CLUMP = 12


@kernel
def move_clumps(
    rng: Generator,
    counts: np.ndarray,
    profiles: np.ndarray,
    concentrations: np.ndarray,
    beta: float,
    split: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Update `split` and its column sums, `totals`. Every concentration must be finite."""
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
