"""Random splits of counts, at a cost that does not follow the counts."""

import math

import numpy as np
from numpy.random import Generator

from ...runtime.jit import kernel

# Rejection sampling holds from a mean of 10; inversion is the quicker one up to here.
_INVERSION_MEAN = 20
_SINGLE_DRAWS = 6


@kernel
def binomial(rng: Generator, trials: int, chance: float) -> int:
    """Draw a binomial exactly. numba's own takes time in proportion to the mean, or is absent."""
    rarer = min(chance, 1.0 - chance)
    if trials * rarer >= _INVERSION_MEAN:
        hits = _binomial_by_rejection(rng, trials, rarer)
    else:
        hits = 0
        left = rng.random()
        # No hit has a chance of at least 1 - mean, which mostly spares the logarithm.
        if left > 1.0 - trials * rarer:
            mass = math.exp(trials * math.log1p(-rarer))
            odds = rarer / (1.0 - rarer)
            while left > mass > 0.0 and hits < trials:
                left -= mass
                hits += 1
                mass *= odds * (trials - hits + 1) / hits
    return hits if chance <= 0.5 else trials - hits


@kernel
def _binomial_by_rejection(rng: Generator, trials: int, chance: float) -> int:
    """Hörmann's transformed rejection with a squeeze (BTRS, 1993), in that paper's letters."""
    spread = math.sqrt(trials * chance * (1.0 - chance))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * chance
    while True:
        u, v = rng.random() - 0.5, rng.random()
        edge = 0.5 - abs(u)
        hits = np.floor((2.0 * a / edge + b) * u + trials * chance + 0.5)
        if hits < 0 or hits > trials:
            continue
        if edge >= 0.07 and v <= 0.92 - 4.2 / b:
            return int(hits)
        mode = np.floor((trials + 1) * chance)
        log_mass = (
            math.lgamma(mode + 1.0)
            - math.lgamma(hits + 1.0)
            + math.lgamma(trials - mode + 1.0)
            - math.lgamma(trials - hits + 1.0)
            + (hits - mode) * math.log(chance / (1.0 - chance))
        )
        if math.log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b)) <= log_mass:
            return int(hits)


@kernel
def split_rows(rng: Generator, counts: np.ndarray, weights: np.ndarray, split: np.ndarray) -> None:
    """Fill each row of `split` with a multinomial draw. `weights` is used up."""
    columns = weights.shape[1]
    split[:] = 0
    for row in range(len(counts)):
        left = counts[row]
        # The heaviest column takes its reads first, so that few are left to place one by one.
        while left:
            heaviest, most, others = 0, weights[row, 0], 0.0
            for column in range(1, columns):
                weight = weights[row, column]
                others += min(weight, most)
                # A row of zeros thus goes to the last column, which is the Unknown.
                heaviest = column if weight >= most else heaviest
                most = max(weight, most)
            passed = binomial(rng, left, others / (others + most)) if others > 0.0 else 0
            split[row, heaviest] = left - passed
            weights[row, heaviest] = 0.0
            left = passed
            if left <= _SINGLE_DRAWS:
                for _ in range(left):
                    point, chosen = rng.random() * others, 0
                    for column in range(columns - 1):
                        point -= weights[row, column]
                        chosen += point >= 0.0
                    split[row, chosen] += 1
                left = 0
