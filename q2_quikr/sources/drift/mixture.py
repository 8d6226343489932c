"""One sink beside its sources and the background, laid out for the kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import tuning
from ..samples import Sample, values_at
from .background import Background
from .chances import MEDIANS, count_chances
from .profiles import SourceProfile
from .state import Priors, priors_for

# Features that the sink lacks are taken together if their logs agree to about this.
_BIN_WIDTH = 0.9


class Counts(NamedTuple):
    """The sink's features that the background has too, in order of `weight`.

    Attributes
    ----------
    known
        Their places among all of the sink's features.
    capped, exposure
        Each count, and the sink's `total`, scaled alike so that the count is at most the cap.
    novel
        The share of the sink that is in other features.
    """

    known: np.ndarray
    reads: np.ndarray
    capped: np.ndarray
    exposure: np.ndarray
    weight: np.ndarray
    total: float
    novel: float


class Source(NamedTuple):
    """A profile at the features of `Counts`, and its other features in bins, as `Sources` has."""

    typical: np.ndarray
    noise: np.ndarray
    variety: float
    missed: float
    bins: np.ndarray


class Sources(NamedTuple):
    """A row for each source's profile. `typical` and `noise` have a column for each of `Counts`.

    What the sink lacks of a source is in the rows of `bins` from its entry in `starts` to the next.
    A bin is its number of features, their summed weight, their abundance and their noise.
    """

    typical: np.ndarray
    noise: np.ndarray
    variety: np.ndarray
    missed: np.ndarray
    starts: np.ndarray
    bins: np.ndarray


class Newcomers(NamedTuple):
    """The background at each of `Counts`, and then at bins of so many `features` that it lacks.
    A bin has their summed `weight`.

    With `stray_chance`, a feature is instead one of the Unknown's own, which a source holds by
    accident. `stray` has the columns of `chances` for that, at each of `Counts`.
    """

    features: np.ndarray
    weight: np.ndarray
    commonness: np.ndarray
    level: np.ndarray
    stray: np.ndarray
    stray_chance: float


class Mixture(NamedTuple):
    """Everything that a chain reads.

    Attributes
    ----------
    frailty
        How the odds of loss go with abundance, at each of `MEDIANS`.
    """

    counts: Counts
    sources: Sources
    newcomers: Newcomers
    priors: Priors
    chances: np.ndarray
    frailty: np.ndarray


class Stage:
    """A sink and its background, beside which any of the study's sources can be put."""

    def __init__(self, sink: Sample, background: Background) -> None:
        self._sink, self._background = sink, background
        weight = values_at(sink.features, background.features, background.weight)
        known = np.argsort(-weight, kind="stable")[: np.count_nonzero(weight)]
        self._features, reads, total = sink.features[known], sink.counts[known], float(sink.reads)
        capped, novel = np.minimum(reads, tuning.CAP), 1 - reads.sum() / total
        exposure = total * (capped / reads)
        self.counts = Counts(known, reads / 1, capped, exposure, weight[known], total, novel)
        self._priors = priors_for(novel, len(reads), background.holders)

        values = [background.weight, np.log(background.commonness), np.log(background.level)]
        held = [values_at(self._features, background.features, each) for each in values]
        rows = np.hstack(
            [[np.ones(len(reads)), *held], self._lacked(background.features, *values).T]
        )
        features, weight, log_commonness, log_level = np.ascontiguousarray(rows)
        # A stray's count is log-uniform.
        stray = np.column_stack([1 / capped, np.log(reads), capped - 1]) / np.log1p(total)
        self._newcomers = Newcomers(
            features,
            weight,
            np.exp(log_commonness),
            np.exp(log_level),
            stray,
            tuning.STRAY_CHANCE * novel,
        )

    def source(self, profile: SourceProfile) -> Source:
        features, background = profile.features, self._background
        # Only a source that shares nothing with the sink is not part of the background.
        weight = values_at(features, background.features, background.weight)
        weight[weight == 0] = 1
        bins = self._lacked(features, weight, np.log(profile.typical), profile.noise)
        bins[:, 2] = np.exp(bins[:, 2])
        return Source(
            values_at(self._features, features, profile.typical),
            values_at(self._features, features, profile.noise),
            profile.variety,
            profile.missed,
            bins,
        )

    def mixture(self, sources: Sequence[Source]) -> Mixture:
        *values, bins = zip(*sources, strict=True)
        starts = np.cumsum([0, *map(len, bins)])
        return Mixture(
            self.counts,
            Sources._make([*map(np.array, values), starts, np.vstack(bins)]),
            self._newcomers,
            self._priors,
            count_chances(tuning.CAP, tuning.TAIL),
            MEDIANS**-tuning.LOSS_SLOPE,
        )

    def _lacked(
        self, features: np.ndarray, weight: np.ndarray, first: np.ndarray, second: np.ndarray
    ) -> np.ndarray:
        """Bin what the sink lacks by two values. A row is a number, a weight and two means."""
        lacked = values_at(features, *self._sink) == 0
        weight, first, second = weight[lacked], first[lacked], second[lacked]
        keys = 1000 * np.round(first / _BIN_WIDTH) + np.round(second / _BIN_WIDTH)
        _, bins, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        means = (np.bincount(bins, each) / sizes for each in (first, second))
        return np.column_stack([sizes, np.bincount(bins, weight), *means]).astype(float)
