"""What leaked from the samples into each blank."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from .blanks import Blanks
from .chances import chance_of_no_excess
from .strays import beyond_strays
from .tuning import (
    CLEARLY_RICHER,
    DIRTIEST_DONOR,
    DONORS,
    IN_KIT_TOO,
    LEAK_SCATTER,
    LEAST_OWN_SHARE,
    PLAINLY,
    SHALLOWEST_DONOR,
    START_READS,
    SUSPECT_OWN_SHARE,
    UNDERSTATED,
)
from .wells import EVERY_BATCH, Wells

_STEPS = 25


def own_reads_of_blanks(wells: Wells, blanks: Blanks, firmly_kit: np.ndarray) -> np.ndarray:
    """Return by cell the reads that are a blank's own. `blanks` are pooled as they were sequenced.

    Features that are `firmly_kit` say nothing of which sample leaked.
    """
    own = np.zeros(len(wells.reads))
    firm = firmly_kit[wells.features]
    leaking = wells.table(wells.shares)
    # A failed well is all kit, and would seem to be the origin of every blank. A sample that is
    # just richer than the blanks in one of their features is no such well.
    deep = wells.depths >= SHALLOWEST_DONOR * np.median(wells.depths[wells.is_sample])
    deep &= wells.is_sample
    as_blanks = np.minimum(wells.shares, CLEARLY_RICHER * blanks.rich[wells.features])
    able = deep & (wells.by_well(as_blanks * firm) < DIRTIEST_DONOR)
    for members, of_batch in _batches(wells, able):
        donors = leaking[members]
        mean = sparse.csr_matrix(np.full((1, len(members)), 1 / max(len(members), 1))) @ donors
        donors = sparse.vstack([donors, mean], format="csr")
        richest, roots = donors.max(axis=0).toarray().ravel(), donors.sqrt().T.tocsr()
        for blank in of_batch:
            cells = slice(*wells.counts.indptr[blank : blank + 2])
            features, counts = wells.features[cells], wells.reads[cells]
            likeness = (np.sqrt(counts) * ~firmly_kit[features]) @ roots[features]
            likeness[-1] = np.inf
            chosen = donors[np.argsort(-likeness, kind="stable")[: DONORS + 1]]
            columns = np.union1d(chosen.indices, features)
            places, found = np.searchsorted(columns, features), np.zeros(len(columns))
            found[places] = counts
            shares, free = chosen[:, columns].toarray(), ~firmly_kit[columns]
            given = _reads_given(shares[:, free], found[free], richest[columns[free]], counts.sum())
            leaked = given @ shares[:, places] + 1e-9
            only_leak = _only_leak(counts, leaked, counts.sum())
            own[cells] = (1 - only_leak) * np.maximum(counts - leaked, 0)
    richest = wells.most(wells.shares * deep[wells.rows])[wells.features]
    trusted = ~_suspect(wells, own, wells.shares > richest)[wells.rows]
    leaked = 1 - wells.share_of(wells.by_well(own))[wells.is_filled_blank]
    borne_out, stray = beyond_strays(wells, blanks, firmly_kit, leaked)
    own *= trusted & borne_out[wells.features] | (wells.shares > CLEARLY_RICHER * richest)
    own *= ~stray[wells.features]
    # What little is left of a blank that is nearly all leakage is the error of the fit.
    return own.round() * (wells.share_of(wells.by_well(own)) >= LEAST_OWN_SHARE)[wells.rows]


def _suspect(wells: Wells, own: np.ndarray, richer: np.ndarray) -> np.ndarray:
    """Mark the blanks that speak only for features that they are `richer` in than any sample.

    One that is mostly leakage keeps a good part of it, whatever the fit. And where nearly all
    blanks are empty the reagents are clean, so the one that is not has met with an accident.
    """
    filled = wells.is_filled_blank
    are_few = filled.sum() <= min(2, wells.is_blank.sum() / 3)
    owned, unlike = wells.share_of(wells.by_well(own)), wells.by_well(wells.shares * richer)
    leaky = np.maximum(owned, unlike) < SUSPECT_OWN_SHARE
    return filled & (are_few | leaky)


def _batches(wells: Wells, able: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pair the blanks of each batch with its samples. Blanks of every batch have them all."""
    blanks = wells.is_blank & (wells.depths > 0)
    for batch in np.unique(wells.batches[blanks]):
        mates = wells.batches == batch
        yield (
            np.flatnonzero(able & (mates | (batch == EVERY_BATCH))),
            np.flatnonzero(blanks & mates),
        )


def _reads_given(
    shares: np.ndarray, counts: np.ndarray, richest: np.ndarray, depth: float
) -> np.ndarray:
    """Fit a blank as a blend of its donors by EM, and return the reads that each gave.

    A contaminated sample is like the blank without having leaked into it. So its part is bounded by
    a second fit, on the features that are plainly richer in some sample than in the blank. Those
    cannot be the kit's alone, and a leak would have brought them along.
    """
    start, singles = np.ones(len(shares)), shares[1:]
    # The mean sample, which comes first, must not take what one donor explains as well.
    start[0] = counts @ (shares[0] > 0) + 1e-9
    for _ in range(_STEPS):
        found = singles @ (counts / (start[1:] @ singles + 1e-9))
        start[1:] *= found / (singles.sum(axis=1) + 1e-9)
    telling = richest * depth > (np.sqrt(counts) + PLAINLY) ** 2
    some, counts, reads = shares[:, telling], counts[telling], start
    held = counts > 0
    for _ in range(_STEPS):
        expected = reads @ some + 1e-9
        # The negative binomial's own weights, so that no abundant feature decides alone. But one
        # that the blank lacks outright does count by its size: no noise explains that.
        weights = np.ones(len(counts))
        weights[held] = _only_leak(counts[held], expected[held], depth)
        weights[held] /= 1 + LEAK_SCATTER * expected[held]
        found = reads * (some @ (weights * counts / expected)) + START_READS
        reads = start * found / (start * (some @ weights) + START_READS)
    return np.clip(start, reads, UNDERSTATED * reads)


def _only_leak(counts: np.ndarray, expected: np.ndarray, depth: float) -> np.ndarray:
    return chance_of_no_excess(counts, expected, LEAK_SCATTER, IN_KIT_TOO, depth)
