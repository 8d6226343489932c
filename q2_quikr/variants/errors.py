"""How often a base of each grade is wrong, and how far that lets a read stray."""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import count_ones
from ..runtime.jit import hot_step
from ..sequences.packed import (
    FAIR,
    GOOD,
    GRADE_OF_QUALITY,
    GRADES,
    POOR,
    Packed,
    Stretch,
    count_grades,
)
from .tuning import (
    ALLOWED_DEVIATIONS,
    LEAST_RATE,
    ORDINARY_LONG_RATE,
    ORDINARY_RATE,
    PRIOR_BASES,
    RELATIVE_DISTANCE,
)

# Votes are whole numbers, which add up the same in any order.
VOTES_PER_NAT = 8
_USUAL_RATES = (0.0, 0.1, 0.01, LEAST_RATE)


class ErrorModel(NamedTuple):
    """Arrays by grade, each 0 for unknown bases.

    Attributes
    ----------
    rates
        Errors a base, gaps included.
    costs
        What a mismatch costs, with that of the best bases as 1.
    votes
        A base's say in a consensus: the log odds of its being right against one wrong base.
    gap_rate
        Gaps a base, over all grades.
    """

    rates: np.ndarray
    costs: np.ndarray
    votes: np.ndarray
    gap_rate: float


class Tolerance(NamedTuple):
    """A read's cost if every base differed, the cost that its errors explain, their number, and
    its unknown bases.
    """

    whole: float
    explained: float
    errors: float
    unknown: int


def are_flat(histogram: np.ndarray) -> bool:
    """Say whether reads have one quality throughout, which merging makes two."""
    return np.count_nonzero(histogram[1:]) <= 2


def model_from_qualities(histogram: np.ndarray, long_reads: bool) -> ErrorModel:
    grades = GRADE_OF_QUALITY
    errors = np.bincount(grades, histogram * 10 ** (-np.arange(len(histogram)) / 10), GRADES)
    rates = (errors + _USUAL_RATES) / (np.bincount(grades, histogram, GRADES) + 1)
    if are_flat(histogram):
        rates = np.maximum(rates, ORDINARY_LONG_RATE if long_reads else ORDINARY_RATE)
    return _model_of(rates, 0.0)


def model_from_counts(
    prior: ErrorModel, errors: np.ndarray, bases: np.ndarray, gaps: float
) -> ErrorModel:
    """Return the rates that reads showed against their consensus."""
    rates = (errors + PRIOR_BASES * prior.rates) / (bases + PRIOR_BASES)
    return _model_of(rates, gaps / (bases.sum() + PRIOR_BASES))


def at_least(model: ErrorModel, rate: float) -> ErrorModel:
    return _model_of(np.maximum(model.rates, rate), model.gap_rate)


def mean_rate(model: ErrorModel, histogram: np.ndarray) -> float:
    """Return the errors of a known base, in reads with this histogram of qualities."""
    bases = np.bincount(GRADE_OF_QUALITY, histogram, GRADES)[POOR:]
    return float(bases @ model.rates[POOR:] / max(bases.sum(), 1))


def _model_of(rates: np.ndarray, gap_rate: float) -> ErrorModel:
    known = np.arange(GRADES) >= POOR
    # A better grade is never worse than the one below it.
    rates = np.maximum.accumulate(np.clip(rates, 1e-4, 0.5)[::-1])[::-1]
    costs = np.log1p(RELATIVE_DISTANCE / np.maximum(rates, LEAST_RATE))
    votes = np.rint(VOTES_PER_NAT * np.log(3 / rates)).astype(np.int64)
    return ErrorModel(rates * known, costs / costs[GOOD] * known, votes * known, float(gap_rate))


@hot_step
def cost_of(model: ErrorModel, differing: int, a: Stretch, b: Stretch) -> float:
    """Weigh each marked mismatch by the lower of its two grades."""
    fair, good = count_ones(differing & a.fair & b.fair), count_ones(differing & a.good & b.good)
    costs = model.costs
    return (count_ones(differing) - fair) * costs[POOR] + (fair - good) * costs[FAIR] + good


@hot_step
def tolerance_of(model: ErrorModel, reads: Packed, read: int) -> Tolerance:
    counts = count_grades(reads, read)
    whole = mean = variance = errors = 0.0
    for grade in range(POOR, GRADES):
        bases = counts[grade - POOR]
        whole += bases * model.costs[grade]
        errors += bases * model.rates[grade]
        mean += bases * model.rates[grade] * model.costs[grade]
        variance += bases * model.rates[grade] * model.costs[grade] ** 2
    return Tolerance(
        whole,
        mean + ALLOWED_DEVIATIONS * np.sqrt(variance),
        errors,
        reads.lengths[read] - counts[0] - counts[1] - counts[2],
    )
