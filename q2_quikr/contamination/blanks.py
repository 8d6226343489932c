"""What the blanks show of the kit."""

from typing import NamedTuple

import numpy as np

from ..defaults.contamination import MIN_BLANK_READS
from .scatter import weight_of
from .tuning import (
    AGREEING_BLANKS,
    CLEARLY_RICHER,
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
    holders
        How many of them hold each feature.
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
    holders: np.ndarray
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
    holders = wells.by_feature(cells > 0)
    agreed |= _of_one_lot(wells, cells, totals, holders, agreed)
    if (agreed & richer) @ profile < LEAST_AGREED:
        # Blanks that share next to nothing may have a kit each.
        agreed |= (profile > 0) & _widespread(wells, cells)
    return Blanks(cells, totals, holders, profile, np.max(rich, axis=0), richer, agreed)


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


def _of_one_lot(
    wells: Wells, cells: np.ndarray, totals: np.ndarray, holders: np.ndarray, agreed: np.ndarray
) -> np.ndarray:
    """Mark what a few odd blanks of many hold, as they would a kit that only some plates met.

    No sample is nearly as rich in it, so it has not spilt. And about as large a part of the samples
    holds it as of the blanks. A fair part of the blanks must show it, or one whose batch does.
    """
    odd = 2 * wells.by_well(cells * agreed[wells.features]) < totals
    richest = wells.most(wells.shares * wells.in_sample)[wells.features]
    rich = odd[wells.rows] & (cells > CLEARLY_RICHER * richest * totals[wells.rows])
    of_blanks = holders / np.count_nonzero(totals)
    of_samples = wells.by_feature(wells.in_sample) / wells.is_sample.sum()
    several = (holders > 1) & (of_blanks >= WIDESPREAD)
    shown = rich & (several[wells.features] | _in_most_of_batch(wells))
    alike = (of_samples <= 2 * of_blanks) & (of_blanks <= 2 * of_samples)
    return alike & (wells.by_feature(shown) > 0)


def _widespread(wells: Wells, cells: np.ndarray) -> np.ndarray:
    """Mark the features that a fair part of the samples hold, or most of their blank's batch."""
    common = wells.by_feature(wells.in_sample) >= WIDESPREAD * wells.is_sample.sum()
    return common | (wells.by_feature((cells > 0) & _in_most_of_batch(wells)) > 0)


def _in_most_of_batch(wells: Wells) -> np.ndarray:
    """Mark the cells whose feature most samples of their batch hold."""
    holders = np.bincount(wells.batch_features, wells.in_sample)[wells.batch_features]
    sizes = np.bincount(wells.batches + 1, wells.is_sample)[wells.batches + 1][wells.rows]
    return 2 * holders > sizes
