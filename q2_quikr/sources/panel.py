"""The sources that may explain a sink, and the prior that they give it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .chains import Prior
from .pooling import Sample, Source
from .settings import Settings
from .sweeps import fitted_shares

# Evidence below this is one read, or one clump in one sample.
_SEEN_ONCE = 1.5
_MAX_DISCOUNT = 0.9
# Bhattacharyya coefficient from which two sources are reported as alike.
_ALIKE = 0.9
# A stranger shares a source's features more than their abundance, so both are taken to this power.
_FLATTENING = 0.75
_FEW_FEATURES = 10


class _Unseen(NamedTuple):
    """Good-Turing estimates, in units of evidence, of what each source holds but has not shown.

    `discount` is taken from each feature that it has shown. Each feature that it lacks gets
    `borrowed[other, source]` from each other source that holds it. `novel` is for the rest.
    """

    discount: np.ndarray
    borrowed: np.ndarray
    novel: np.ndarray
    total: np.ndarray


class Panel:
    """Pooled sources side by side."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        pools = [source.pool for source in sources]
        self.features, rows = np.unique(
            np.concatenate([pool.features for pool in pools]), return_inverse=True
        )
        columns = np.repeat(np.arange(len(pools)), [len(pool.features) for pool in pools])
        # A row per feature, then an empty one that stands for every feature outside the panel.
        self._evidence = sparse.csr_matrix(
            (np.concatenate([pool.counts for pool in pools]), (rows, columns)),
            shape=(len(self.features) + 1, len(pools)),
            dtype=float,
        )
        self.depths = np.array([pool.counts.sum() for pool in pools], float)

    def rows_of(self, features: np.ndarray) -> np.ndarray:
        """Return each feature's row, which is `len(self.features)` if no source holds it."""
        rows = np.searchsorted(self.features, features)
        found = self.features[np.minimum(rows, len(self.features) - 1)] == features
        return np.where(found, rows, len(self.features))

    def holds(self, features: np.ndarray) -> np.ndarray:
        return self.rows_of(features) < len(self.features)

    def prior(self, sink: Sample, settings: Settings, novelty: float) -> Prior:
        """Return the prior for a sink. Its feature space is the panel's features and its own.

        Unless alpha2 is set, the Unknown starts with `novelty` reads of features in no source.
        """
        rows = self.rows_of(sink.features)
        tau = len(self.features) + np.count_nonzero(rows == len(self.features))
        evidence = self._evidence[rows].toarray()
        profiles = np.empty((len(rows), len(self.sources) + 1))
        if settings.alpha1 is None:
            unseen = self._unseen
            seen = evidence > 0
            alpha1 = unseen.novel / tau
            smoothed = np.where(seen, evidence - unseen.discount, seen @ unseen.borrowed)
            profiles[:, :-1] = (smoothed + alpha1) / unseen.total
        else:
            alpha1 = np.full(len(self.sources), float(settings.alpha1))
            profiles[:, :-1] = (evidence + alpha1) / np.maximum(self.depths + tau * alpha1, 1e-300)

        reads = int(sink.counts.sum())
        profiles[:, -1] = 1 / tau
        if settings.alpha2 is None:
            # Were the Unknown not like the sources that are like the sink, they would take it all.
            likeness = fitted_shares(sink.counts, profiles, 0.2)[:-1] ** _FLATTENING
            weights = likeness / likeness.sum() / self._flattened_depths
            kin = np.einsum("fs,s->f", evidence**_FLATTENING, weights)
            # With few features to judge by, the Unknown could pass for any source.
            kinship = min(
                novelty * (1 / self._novel - 1), (np.count_nonzero(kin) / _FEW_FEATURES) ** 2
            )
            alpha2, concentration = novelty / tau / reads, novelty + kinship
            profiles[:, -1] = np.where(kin > 0, kinship * kin, novelty / tau) / concentration
        else:
            alpha2, concentration = settings.alpha2, tau * settings.alpha2 * reads
        concentrations = [source.concentration for source in self.sources] + [concentration]
        return Prior(profiles, np.array(concentrations, float), alpha1, alpha2)

    @cached_property
    def alike(self) -> list[list[int]]:
        """For each source, the others that are too alike to separate from it."""
        roots = (self._evidence @ sparse.diags(1 / np.maximum(self.depths, 1))).sqrt()
        affinity = (roots.T @ roots).toarray()
        np.fill_diagonal(affinity, 0)
        return [np.flatnonzero(row >= _ALIKE).tolist() for row in affinity]

    def _with(self, values: np.ndarray) -> sparse.csr_matrix:
        pattern = self._evidence
        return sparse.csr_matrix((values, pattern.indices, pattern.indptr), pattern.shape)

    @cached_property
    def _other_holders(self) -> np.ndarray:
        holders = np.diff(self._evidence.indptr)
        return np.repeat(holders - 1, holders)

    @cached_property
    def _unseen(self) -> _Unseen:
        """Leave out each feature that was seen once, and ask who else holds it."""
        count = len(self.sources)
        owner, once = self._evidence.indices, self._evidence.data < _SEEN_ONCE
        kinds = np.bincount(owner, minlength=count)
        present = self._with(np.ones(len(owner)))
        lacked = kinds[:, None] - (present.T @ present).toarray()
        credit = (present.T @ self._with(once / np.maximum(self._other_holders, 1))).toarray()
        borrowed = credit / np.maximum(lacked + credit, 1)
        novel = 1 + np.bincount(owner, once & (self._other_holders == 0), count)
        discount = np.minimum(np.bincount(owner, once, count) / kinds, _MAX_DISCOUNT)
        total = self.depths - discount * kinds + (borrowed * lacked).sum(axis=0) + novel
        return _Unseen(discount, borrowed, novel, total)

    @cached_property
    def _flattened_depths(self) -> np.ndarray:
        flattened = self._evidence.data**_FLATTENING
        return np.maximum(np.bincount(self._evidence.indices, flattened, len(self.sources)), 1)

    @cached_property
    def _novel(self) -> float:
        """Leave out each source, and ask how much of it no other holds."""
        alone = self._other_holders == 0
        depths = self._flattened_depths[self._evidence.indices[alone]]
        # Laplace's rule of succession, which also answers for a lone source.
        novel = (self._evidence.data[alone] ** _FLATTENING / depths).sum()
        return (novel + 1) / (len(self.sources) + 2)
