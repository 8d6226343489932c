"""What the blanks show of the kit."""

from typing import NamedTuple

import numpy as np

from ..defaults.contamination import MIN_BLANK_READS
from .scatter import weight_of
from .tuning import (
    AGREEING_BLANKS,
    LEAST_AGREED,
    RICH_BLANKS,
    START_RICHER,
    WIDESPREAD,
)
from .wells import Wells

_QUORUM = 3


class Blanks(NamedTuple):
    """The blanks that hold enough reads of their own.

    Attributes
    ----------
    cells, totals
        Those reads, by cell and by well.
    profile, rich
        Each feature's mean share, with every kind of blank counting alike; and its share in the
        kind, or the part of the blanks, that is richest in it.
    richer
        Marks those that are about as rich as in the samples or richer, by mean square root.
    agreed
        Marks the features that enough blanks hold for them to measure the kit by.
    """

    cells: np.ndarray
    totals: np.ndarray
    profile: np.ndarray
    rich: np.ndarray
    richer: np.ndarray
    agreed: np.ndarray


def pool_blanks(wells: Wells, own: np.ndarray) -> Blanks | None:
    used = wells.by_well(own) >= MIN_BLANK_READS
    if not used.any():
        return None
    cells = own * used[wells.rows]
    totals = wells.by_well(cells)
    shares = wells.table(cells / np.maximum(totals, 1)[wells.rows])
    shares.eliminate_zeros()
    means, rich, roots, weights = [], [], [], []
    for kind in np.unique(wells.kinds[used]):
        rows = np.flatnonzero(used & (wells.kinds == kind))
        some, parts = shares[rows], weight_of(totals[rows]) / weight_of(totals[rows]).sum()
        means.append(parts @ some)
        roots.append(parts @ some.sqrt())
        weights.append(weight_of(totals[rows].sum()))
        common = some.getnnz(axis=0) >= (1 - RICH_BLANKS) * len(rows)
        upper = np.zeros(len(common))
        upper[common] = np.quantile(some[:, common].toarray(), RICH_BLANKS, axis=0, method="lower")
        rich.append(np.maximum(upper, means[-1]))
        roots[-1] = np.maximum(roots[-1], np.sqrt(upper))
    profile = np.average(means, axis=0, weights=weights)
    in_samples = wells.by_feature(np.sqrt(wells.shares) * wells.in_sample) / wells.is_sample.sum()
    richer, agreed = np.max(roots, axis=0) > START_RICHER * in_samples, _agreed(wells, cells, used)
    if (agreed & richer) @ profile < LEAST_AGREED:
        # Blanks that share next to nothing may have a kit each.
        agreed |= (profile > 0) & _widespread(wells, cells)
    return Blanks(cells, totals, profile, np.max(rich, axis=0), richer, agreed)


def _agreed(wells: Wells, cells: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Mark what a good part of a kind of blank holds.

    What a few blanks hold may have spilt from one kind of sample, which would then seem all kit.
    """
    held, agreed = cells > 0, np.zeros(wells.counts.shape[1], bool)
    for kind in np.unique(wells.kinds[used]):
        size = np.count_nonzero(used & (wells.kinds == kind))
        holders = wells.by_feature(held & (wells.kinds == kind)[wells.rows])
        agreed |= holders >= (max(AGREEING_BLANKS * size, 2) if size > _QUORUM else 1)
    return agreed


def _widespread(wells: Wells, cells: np.ndarray) -> np.ndarray:
    """Mark the features that a fair part of the samples hold, or most of their blank's batch."""
    marks = wells.by_feature(wells.in_sample) >= WIDESPREAD * wells.is_sample.sum()
    holders = np.bincount(wells.batch_features, wells.in_sample)[wells.batch_features]
    sizes = np.bincount(wells.batches + 1, wells.is_sample)[wells.batches + 1][wells.rows]
    marks[wells.features[(cells > 0) & (2 * holders > sizes)]] = True
    return marks
