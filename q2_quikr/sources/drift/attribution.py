"""Whose reads a component's are.

The sampler finds how far the reads that resemble a source have drifted from it. It cannot tell
whether they are that source on another day or a stranger of the same kind, since both drift. So
each draw credits a random part of each component to the sources, by logistic models that were
fitted to mixtures of real samples: `python -m benchmarks.sources_calibration`.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from .mixture import ALIEN, STRANGER
from .sampler import Draws
from .state import STRANGER_DRIFT

# A source is as good as unchanged below this log of its drift and variety together.
_UNCHANGED_BELOW = -2.1
# Unchanged sources that hold this much of a sink make it half sure that the rest is foreign.
_HALF_SURE_SHARE = 0.05
# A source is in a draw if it has more than this share.
_TRACE = 0.005
# The models were fitted on no more sources than this.
_MOST_SOURCES = 10
# The share that a source counts as having, for its likeness to the sink, when claims are split.
_LIKENESS_SHARE = 0.1


class Coefficients(NamedTuple):
    """Of the log odds that a source keeps a read of its own component, or claims an Unknown one."""

    keep: float = 1.3
    keep_drift: float = -1.1
    keep_turnover: float = -2.0
    keep_unchanged: float = -4.0
    keep_surely: float = -3.0
    keep_mostly: float = -3.5
    keep_sources: float = -2.0
    keep_luck: float = 2.9
    claim: float = -1.1
    claim_drift: float = -2.7
    claim_unchanged: float = -6.3
    claim_surely: float = -2.7
    claim_sources: float = -2.8
    claim_strangers: float = -8.0
    claim_strangers_luck: float = 3.6
    claim_luck: float = 3.2
    claim_alien: float = 0.3


FITTED = Coefficients()


class Context(NamedTuple):
    """What is known of the sources apart from the draws.

    Attributes
    ----------
    variety
        Of each source's `Profile`.
    likeness
        How like the sink each source is. These add up to 1.
    strangers
        Whether other groups' sources show what a stranger is like.
    """

    variety: np.ndarray
    likeness: np.ndarray
    strangers: bool


class Credit(NamedTuple):
    """Draws by sources: the part of its own component, the stranger and the alien that each has."""

    own: np.ndarray
    stranger: np.ndarray
    alien: np.ndarray

    def shares(self, of_components: np.ndarray) -> np.ndarray:
        """Return draws by the sources' shares, then the Unknown's."""
        known = (
            self.own * of_components[..., :STRANGER]
            + self.stranger * of_components[..., [STRANGER]]
            + self.alien * of_components[..., [ALIEN]]
        )
        return np.concatenate([known, 1 - _total(known)], axis=-1).clip(0, 1)


def attribute(
    draws: Draws, context: Context, luck: np.ndarray, fitted: Coefficients = FITTED
) -> Credit:
    """Credit each draw, by its standard normal `luck`: the higher, the more goes to the sources.

    Arrays are draws by components, or a stack of those for several sinks.
    """
    shares, drift = draws.shares[..., :STRANGER], draws.drift[..., :STRANGER]
    changed = _beyond_unchanged(np.log(np.exp(drift) + context.variety))
    # Where some sources are unchanged, the rest were likely sampled as closely, and whatever only
    # resembles one is a stranger. That is judged by this draw, and in two ways by all of them.
    exact = _total(shares * (1 - changed))
    unchanged = exact / (exact + _HALF_SURE_SHARE)
    surely = _mean((1 - changed) * (shares > _TRACE)).max(axis=-1, keepdims=True) ** 3
    mostly = _mean(exact) / (_mean(_total(shares)) + 0.01)
    # The more sources there are, the likelier it is that a stranger resembles one.
    sources = np.log(min(shares.shape[-1], _MOST_SOURCES))

    doubt = (
        fitted.keep_unchanged * unchanged
        + fitted.keep_surely * surely
        + fitted.keep_mostly * mostly
        + fitted.keep_sources * sources
    )
    own = expit(
        fitted.keep
        + fitted.keep_drift * drift
        + fitted.keep_turnover * draws.turnover[..., :STRANGER]
        + _beyond_unchanged(drift) * doubt
        + fitted.keep_luck * luck
    )
    # A stranger who is very like the sources is suspect, unless real strangers are like that too.
    distance = draws.drift[..., [STRANGER]] - STRANGER_DRIFT.mean
    beside_strangers = fitted.claim_strangers + fitted.claim_strangers_luck * luck
    stranger = expit(
        fitted.claim
        + (beside_strangers if context.strangers else fitted.claim_drift * distance)
        + fitted.claim_unchanged * unchanged
        + fitted.claim_surely * surely
        + fitted.claim_sources * sources
        + fitted.claim_luck * luck
    )
    # A feature that blooms in a changed source looks alien.
    alien = _total(own * shares * changed) * expit(fitted.claim_alien + luck)
    split = own * shares + _LIKENESS_SHARE * context.likeness
    split /= _total(split)
    return Credit(own, stranger * split, alien * split)


def luck_for(rng: np.random.Generator, draws: int) -> np.ndarray:
    """Return a column of evenly spread normal values, which add less noise than random ones."""
    return rng.permutation(ndtri((np.arange(draws) + 0.5) / draws))[:, None]


def _beyond_unchanged(log_drift: np.ndarray) -> np.ndarray:
    return expit(2 * (log_drift - _UNCHANGED_BELOW))


def _mean(values: np.ndarray) -> np.ndarray:
    return values.mean(axis=-2, keepdims=True)


def _total(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=-1, keepdims=True)
