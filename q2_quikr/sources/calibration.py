"""Cross-validation: the Unknown's prior, and the width of intervals, from held-out mixtures."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event
from typing import NamedTuple

import numpy as np

from .fitting import Fit, fit_sink
from .mixtures import Mixture
from .settings import Settings

MIXTURES = 32
# The candidates for `Panel.prior`. Where they tie, the first is chosen.
_NOVELTIES = (8.0, 4.0, 20.0, 60.0)
_DEPTHS = (100, 1_000, 10_000)
_BRIEF_CHAIN = {"restarts": 1, "burnin": 30, "draws_per_restart": 30, "delay": 1}
_QUANTILE = 0.95


class Score(NamedTuple):
    """A mixture's total error, and its contributors' errors in units of their expected size."""

    l1: float
    excess: np.ndarray
    shortfall: np.ndarray


class Calibration(NamedTuple):
    """The chosen prior, the factors on `Fit.excess` and `Fit.shortfall`, and the mean error."""

    novelty: float
    excess: float
    shortfall: float
    l1: float

    def interval(self, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        below, above = self.excess * fit.excess, self.shortfall * fit.shortfall
        # What the sources have too much of, the Unknown lacks.
        below[-1], above[-1] = above[-1], below[-1]
        return fit.posterior.mean - below, fit.posterior.mean + above


def depth_class(reads: int) -> int:
    """Return the depth of the mixtures that stand for a sink. Errors change little beyond them."""
    return min(_DEPTHS, key=lambda depth: abs(np.log(depth / reads)))


def score_mixture(
    rng: np.random.Generator, mixture: Mixture, settings: Settings, stop: Event
) -> dict[float, Score]:
    """Explain a mixture under each candidate prior."""
    brief = replace(settings, **_BRIEF_CHAIN)  # type: ignore[arg-type]
    contributes = mixture.shares > 0
    scores = {}
    for novelty in _NOVELTIES if settings.alpha2 is None else _NOVELTIES[:1]:
        fit = fit_sink(rng, mixture.sink, mixture.panel, brief, novelty, stop)
        errors = fit.posterior.mean - mixture.shares
        errors[-1] *= -1
        scores[novelty] = Score(
            np.abs(errors).sum(),
            (errors / fit.excess)[contributes],
            (-errors / fit.shortfall)[contributes],
        )
    return scores


def choose(mixtures: Sequence[dict[float, Score]]) -> Calibration:
    """Take the prior with the least error, and factors that hold nearly all of its errors."""
    novelty = min(mixtures[0], key=lambda novelty: sum(each[novelty].l1 for each in mixtures))
    l1, excess, shortfall = zip(*(each[novelty] for each in mixtures), strict=True)
    return Calibration(novelty, _factor(excess), _factor(shortfall), float(np.mean(l1)))


def _factor(errors: Sequence[np.ndarray]) -> float:
    """Held-out reads can be easier than any real sink, so they may widen but never shrink."""
    return max(float(np.quantile(np.concatenate(errors), _QUANTILE)), 1.0)
