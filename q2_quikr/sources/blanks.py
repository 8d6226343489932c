"""Blanks as sources. `contamination` says which of a sink's reads are theirs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from ..contamination.kit import kit_of
from . import tuning
from .cases import Case, Lineup
from .posterior import Posterior, interval
from .samples import Sample, values_at
from .settings import Settings

_DRAWS = 400
_LEAST_OWN = 0.2


class Kits:
    """Each source of blanks is fitted once, beside all the sinks that it serves.

    One sink alone cannot show whether it is like a blank because it is all kit, or because it
    leaked into that blank.
    """

    def __init__(
        self, counts: sparse.csr_matrix, cases: Sequence[Case], settings: Settings
    ) -> None:
        self._counts = counts
        self._served: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for case in cases:
            for name, wells in case.lineup:
                if settings.is_blank(name):
                    self._served[wells].append(case.row)
        self._fitted = lru_cache(len(self._served))(self._fit)

    def reads(self, row: int, sink: Sample, blanks: Lineup) -> np.ndarray:
        """Return whole reads for each feature (rows) of a sink, rarefied or not, and each blank."""
        whole, parts = Sample.of_row(self._counts, row), np.zeros((len(sink.counts), len(blanks)))
        for column, (_, wells) in enumerate(blanks):
            rows, reads, _ = self._fitted(wells)
            of_sink = reads[rows.index(row)].toarray()[0, sink.features]
            parts[:, column] = of_sink / values_at(sink.features, *whole)
        # Two kinds of blank may both account for the same reads.
        parts /= np.maximum(parts.sum(axis=1, keepdims=True), 1)
        ends = (parts.cumsum(axis=1) * sink.counts[:, None]).round()
        return np.diff(ends, prepend=0).astype(np.int64)

    def are_doubtful(self, blanks: Lineup) -> np.ndarray:
        """Mark those that seem to be mostly leakage. They may as well be like sinks of pure kit."""
        own = [self._fitted(wells)[2] / self._counts[list(wells)].sum() for _, wells in blanks]
        return np.array(own) < _LEAST_OWN

    def _fit(self, wells: tuple[int, ...]) -> tuple[list[int], sparse.csr_matrix, int]:
        served = self._served[wells]
        # A blank that is left out in turn stands beside the sinks that it serves with the others.
        rows = sorted({*served, *self._served.get(tuple(sorted({*wells, *served})), ())})
        kit = kit_of(self._counts[list(wells)], self._counts[rows])
        return rows, sparse.csr_matrix(kit.in_samples), kit.reads


def with_blanks(
    rng: np.random.Generator, sink: Sample, kit: np.ndarray, doubtful: np.ndarray, rest: Posterior
) -> Posterior:
    """Put the blanks first, before what was found of the reads that `kit` leaves."""
    left = sink.counts - kit.sum(axis=1)
    part, mean = left.sum() / sink.reads, kit.sum(axis=0) / sink.reads
    # In a draw, each feature is the blank's whole or not at all.
    draws = np.zeros((_DRAWS, len(mean)))
    for column, of_blank in enumerate(kit.T):
        counts = sink.counts[of_blank > 0]
        taken = rng.random((_DRAWS, len(counts))) * counts < of_blank[of_blank > 0]
        draws[:, column] = taken @ counts / sink.reads
    low, high = interval(draws, mean, sink.reads)
    unseen = np.where(doubtful, 1, (tuning.BLANK_SHORTFALL - 1) * mean)
    high = np.maximum(high, mean + np.minimum(unseen, part * rest.mean[-1]))
    rest_low, rest_high = part * rest.low, part * rest.high
    rest_low[-1] = max(rest_low[-1] - (high - mean).sum(), 0)
    rest_high[-1] = min(rest_high[-1] + (mean - low).sum(), 1)
    assigned = np.zeros((len(left), len(rest.mean)))
    assigned[left > 0] = rest.assigned

    def after(value: object, values: np.ndarray) -> np.ndarray:
        return np.append(np.full(len(mean), value), values)

    return Posterior(
        mean=after(mean, part * rest.mean),
        sd=after(draws.std(axis=0), part * rest.sd),
        low=after(low, rest_low),
        high=after(high, rest_high),
        rhat=after(1, rest.rhat),
        chain_gap=after(0, part * rest.chain_gap),
        assigned=np.column_stack([kit, assigned]),
        evidence=after(np.nan, rest.evidence),
        unrelated=after(np.nan, part * rest.unrelated),
        p_value=after(np.nan, rest.p_value),
        drift=after(0, rest.drift),
        rivals=after(0, rest.rivals),
        look_alike=after(0, part * rest.look_alike),
    )
