"""One sink beside its sources and the background, laid out for the kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import tuning
from ..samples import Sample, values_at
from .background import Background
from .chances import count_chances
from .profiles import SourceProfile
from .state import Priors, priors_for

# Features that the sink lacks are taken together if their logs agree to about this.
_BIN_WIDTH = 0.9


class Counts(NamedTuple):
    """The sink's features that the background has too.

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
    fickleness: np.ndarray
    variety: float
    missed: float
    bins: np.ndarray


class Sources(NamedTuple):
    """A row for each source's profile. The first three have a column for each of `Counts`.

    What the sink lacks of a source is in the rows of `bins` from its entry in `starts` to the next.
    A bin is its features' summed weight, and their `typical`, `noise` and `fickleness`.
    """

    typical: np.ndarray
    noise: np.ndarray
    fickleness: np.ndarray
    variety: np.ndarray
    missed: np.ndarray
    starts: np.ndarray
    bins: np.ndarray


class Newcomers(NamedTuple):
    """The background at each of `Counts`, and then at bins of so many `features` that it lacks.
    A bin has their summed `weight`.

    With `stray_chance`, a feature is instead one of the Unknown's own, which a source holds by
    accident. `stray` has the columns of `chances` for that, times that chance, at each of
    `Counts`. `holders` is the background's, and `chances` the table for a newcomer.
    """

    features: np.ndarray
    weight: np.ndarray
    commonness: np.ndarray
    level: np.ndarray
    stray: np.ndarray
    stray_chance: float
    holders: float
    chances: np.ndarray


class Mixture(NamedTuple):
    """Everything that a chain reads."""

    counts: Counts
    sources: Sources
    newcomers: Newcomers
    priors: Priors
    chances: np.ndarray


class Stage:
    """A sink and its background, beside which any of the study's sources can be put."""

    def __init__(self, sink: Sample, background: Background) -> None:
        self._sink, self._background = sink, background
        weight = values_at(sink.features, background.features, background.weight)
        known = np.flatnonzero(weight)
        self._features, reads, total = sink.features[known], sink.counts[known], float(sink.reads)
        capped, novel = np.minimum(reads, tuning.CAP), 1 - reads.sum() / total
        exposure, weight = np.array([total * (capped / reads), weight[known]], np.float32)
        self.counts = Counts(
            known, reads / 1, capped.astype(np.uint32), exposure, weight, total, novel
        )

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
            stray * tuning.STRAY_CHANCE * novel,
            tuning.STRAY_CHANCE * novel,
            background.holders,
            count_chances(tuning.CAP, tuning.NEWCOMER_TAIL, tuning.NEWCOMER_VARIANCE),
        )

    def source(self, profile: SourceProfile) -> Source:
        features, background = profile.features, self._background
        # Only a source that shares nothing with the sink is not part of the background.
        weight = values_at(features, background.features, background.weight)
        weight[weight == 0] = 1
        logs = np.log(profile.typical), profile.noise, np.log(profile.fickleness)
        bins = self._lacked(features, weight, *logs)[:, 1:]
        bins[:, 1::2] = np.exp(bins[:, 1::2])
        values = np.array([profile.typical, profile.noise, profile.fickleness], np.float32)
        held = np.ascontiguousarray(values_at(self._features, features, values))
        return Source(held[0], held[1], held[2], profile.variety, profile.missed, bins)

    def mixture(self, sources: Sequence[Source]) -> Mixture:
        *values, bins = zip(*sources, strict=True)
        starts, holders = np.cumsum([0, *map(len, bins)]), self._background.holders
        return Mixture(
            self.counts,
            Sources._make([*map(np.array, values), starts, np.vstack(bins)]),
            self._newcomers,
            priors_for(self.counts.novel, len(self._features), holders, len(sources)),
            count_chances(tuning.CAP, tuning.TAIL),
        )

    def _lacked(self, features: np.ndarray, weight: np.ndarray, *values: np.ndarray) -> np.ndarray:
        """Bin what the sink lacks by two `values`. A row is a number, a weight and their means."""
        lacked = values_at(features, *self._sink) == 0
        kept = np.array(values)[:, lacked]
        keys = np.array([1000, 1]) @ np.round(kept[:2] / _BIN_WIDTH)
        _, bins, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        means = (np.bincount(bins, each) / sizes for each in kept)
        return np.column_stack([sizes, np.bincount(bins, weight[lacked]), *means]).astype(float)
