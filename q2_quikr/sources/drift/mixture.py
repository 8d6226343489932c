"""One sink beside everything that may have contributed to it, laid out for the kernels.

The components are the sources, then a stranger who is like them, then an alien that is not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..samples import Sample, values_at
from .profiles import Profile, alien_profile, wariness

STRANGER, ALIEN = -2, -1

# A larger count is scaled down to this, with its exposure. That bounds the work for a feature,
# and how exactly any one feature is believed.
CAP = 16
# Features do not change independently, so with this many each counts for a half.
_HALF_WEIGHT_FEATURES = 200
# The chance that a feature is lost outright, as when a denoiser merges it with another.
_DROPOUT = 0.03

# The most of a component's new mass that lands on features which the study's sources hold,
# and on any one of them.
_KNOWN_LANDING = 0.5
_MOST_LANDING_ON_ONE = 0.005
# Each other feature is one of very many.
_NOVEL_LANDING = 1e-4
_LEAST_RICHNESS = 5

_SOURCE_LOG_ODDS, _STRANGER_LOG_ODDS, _ALIEN_LOG_ODDS = -0.5, 0.5, -1.5
_CHANGED_CHANCE = 0.65


class Counts(NamedTuple):
    """The sink's features, the largest first.

    Attributes
    ----------
    order
        Where each stands in the sink as it was given.
    capped, exposure
        Its count, and the sink's `total`, scaled alike so that the count is at most `CAP`.
    reaching
        For each number from 0, how many capped counts are at least that.
    """

    order: np.ndarray
    reads: np.ndarray
    capped: np.ndarray
    exposure: np.ndarray
    reaching: np.ndarray
    total: float


class Held(NamedTuple):
    """Components by the sink's features: a `Profile`'s values, and where new mass lands."""

    mean: np.ndarray
    noise: np.ndarray
    sensitivity: np.ndarray
    landing: np.ndarray


class Lacked(NamedTuple):
    """What the components hold and the sink lacks, in bins of so many like `features`.

    A component's bins run from its entry in `starts` to the next. `landing` is by component.
    """

    starts: np.ndarray
    features: np.ndarray
    mean: np.ndarray
    noise: np.ndarray
    sensitivity: np.ndarray
    landing: np.ndarray
    dropout: float


class Components(NamedTuple):
    """`missed` is in odds. `log_odds` is of being in the sink, and minus infinity bars one."""

    missed: np.ndarray
    richness: np.ndarray
    log_odds: np.ndarray
    changed_chance: float


class Mixture(NamedTuple):
    """`weight` is the power to which the likelihood is raised."""

    counts: Counts
    held: Held
    lacked: Lacked
    components: Components
    weight: float


def lay_out(
    sink: Sample, sources: Sequence[Profile], stranger: Profile, barred: np.ndarray
) -> Mixture:
    """`barred` marks, for each source, the features of the sink that it cannot have given."""
    counts = _counts(sink)
    features, profiles = sink.features[counts.order], [*sources, stranger, alien_profile(stranger)]
    mean, noise, sensitivity = np.zeros((3, len(profiles), len(features)))
    for row, profile in enumerate(profiles):
        mean[row] = values_at(features, profile.features, profile.mean)
        noise[row] = values_at(features, profile.features, profile.noise)
        sensitivity[row] = values_at(features, profile.features, profile.sensitivity)
    landing = _landing(features, profiles) * (mean == 0)
    for values in (mean, landing):
        values[:STRANGER][barred[:, counts.order]] = 0

    bins = [_lacked_bins(profile, sink) for profile in profiles]
    sizes, *of_bins = np.hstack(bins)
    lacked = Lacked(
        np.cumsum([0, *(each.shape[1] for each in bins)]),
        sizes,
        of_bins[0],
        of_bins[1],
        of_bins[2],
        landing=np.maximum(1 - landing.sum(axis=1), 0),
        dropout=_DROPOUT,
    )
    components = Components(
        missed=np.array([each.missed / (1 - each.missed) for each in profiles]),
        richness=_LEAST_RICHNESS + np.array([each.richness for each in profiles], float),
        log_odds=np.array(
            [_SOURCE_LOG_ODDS] * len(sources) + [_STRANGER_LOG_ODDS, _ALIEN_LOG_ODDS]
        ),
        changed_chance=_CHANGED_CHANCE / wariness(len(stranger.features)) ** 2,
    )
    weight = 1 / (1 + len(features) / _HALF_WEIGHT_FEATURES)
    return Mixture(counts, Held(mean, noise, sensitivity, landing), lacked, components, weight)


def _counts(sink: Sample) -> Counts:
    order = np.argsort(-sink.counts, kind="stable")
    reads = sink.counts[order]
    capped = np.minimum(reads, CAP)
    reaching = np.bincount(capped)[::-1].cumsum()[::-1].copy()
    total = float(sink.reads)
    return Counts(order, reads.astype(float), capped, total * (capped / reads), reaching, total)


def _landing(features: np.ndarray, profiles: Sequence[Profile]) -> np.ndarray:
    """Return the part of each component's new mass that would fall on each of `features`."""
    stranger = profiles[STRANGER]
    roots = np.sqrt(stranger.mean)
    known = np.minimum(_KNOWN_LANDING * roots / roots.sum(), _MOST_LANDING_ON_ONE)
    taken = [values_at(each.features, stranger.features, known).sum() for each in profiles]
    novel = _NOVEL_LANDING * (1 - known.sum() + np.array(taken))
    here = values_at(features, stranger.features, known)
    return np.where(here > 0, here, novel[:, None])


def _lacked_bins(profile: Profile, sink: Sample) -> np.ndarray:
    """Group features whose mean and noise agree to about a factor of two."""
    lacked = values_at(profile.features, *sink) == 0
    values = [each[lacked] for each in (profile.mean, profile.noise, profile.sensitivity)]
    keys = np.round(1.5 * np.log(values[0])) * 1000 + np.round(1.5 * np.log1p(values[1]))
    _, bins, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return np.array([sizes, *(np.bincount(bins, each) / sizes for each in values)], float)
