"""The distributions that counts are weighed by."""

import numpy as np
from scipy.special import betainc, gammaln


def log_negative_binomial(
    counts: np.ndarray | float, means: np.ndarray, scatter: np.ndarray | float
) -> np.ndarray:
    """Return the log chance of counts whose rates have these means and this squared CV."""
    shape, odds = 1 / scatter, means * scatter
    ways = gammaln(counts + shape) - gammaln(shape) - gammaln(counts + 1)
    return ways + counts * np.log(odds) - (counts + shape) * np.log1p(odds)


def chance_of_as_many(
    counts: np.ndarray, means: np.ndarray, scatter: np.ndarray | float
) -> np.ndarray:
    """Return the negative binomial's chance of at least these counts."""
    odds = means * scatter
    return np.where(counts > 0, betainc(np.maximum(counts, 1), 1 / scatter, odds / (1 + odds)), 1)


def chance_of_no_excess(
    counts: np.ndarray,
    means: np.ndarray,
    scatter: np.ndarray | float,
    excess_chance: float,
    depths: np.ndarray | float,
    given_presence: bool = False,
) -> np.ndarray:
    """Weigh a negative binomial alone against that plus an excess which is uniform in its log.

    >>> chance_of_no_excess(np.array([0, 110, 900]), np.full(3, 100.0), 0.1, 0.2, 1e4).round(2)
    array([1.  , 0.98, 0.  ])
    """
    alone = np.exp(log_negative_binomial(counts, means, scatter))
    if given_presence:
        alone /= -np.expm1(-np.log1p(means * scatter) / scatter)
    below = 1 - chance_of_as_many(counts, means, scatter)
    excess = excess_chance * below / (np.maximum(counts, 1) * np.log(depths + 2))
    return 1 - excess / ((1 - excess_chance) * alone + excess + 1e-300)
