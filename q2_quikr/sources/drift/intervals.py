"""From draws of the shares to 95% intervals. The constants were set on mixtures of real samples."""

from collections.abc import Sequence

import numpy as np

from .mixture import ALIEN
from .sampler import Draws

# An interval leaves out this part of the draws on each side, over the root of the number of
# sources, since more of them give more ways to err.
_TAIL, _MOST_SOURCES = 0.027, 9
# Beside a source whose drift and variety are under this, the draws can be taken at their word.
_UNCHANGED, _TAIL_IF_UNCHANGED = 0.02, 0.025
# No model of a community is right to a percent.
_LEAST_MARGIN, _MARGIN_PER_VARIANCE = 0.005, 0.08


def typical_drift(draws: Draws) -> np.ndarray:
    """Return the geometric mean for each source and the stranger, or 0 for one that is never in."""
    present = draws.size[:, :ALIEN] > 0
    log_drift = (draws.drift[:, :ALIEN] * present).sum(axis=0) / present.sum(axis=0).clip(1)
    return np.exp(log_drift) * present.any(axis=0)


def tail_for(draws: Draws, variety: np.ndarray) -> float:
    sources = len(variety)
    always = (draws.size[:, :sources] > 0).all(axis=0)
    if (always & (typical_drift(draws)[:sources] + variety < _UNCHANGED)).any():
        return _TAIL_IF_UNCHANGED
    return _TAIL / np.sqrt(min(sources, _MOST_SOURCES))


def intervals(
    readings: Sequence[np.ndarray], mean: np.ndarray, tail: float, reads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return ends that cover each reading's draws, and the error of counting so many reads."""
    ends = np.vstack([mean, *(np.quantile(each, [tail, 1 - tail], axis=0) for each in readings)])
    variance = (mean * (1 - mean)).clip(0)
    counting = (1 + np.sqrt(reads * variance)) / reads
    margin = counting + _LEAST_MARGIN + _MARGIN_PER_VARIANCE * variance
    return (ends.min(axis=0) - margin).clip(0, 1), (ends.max(axis=0) + margin).clip(0, 1)
