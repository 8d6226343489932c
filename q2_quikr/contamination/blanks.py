"""What the blanks show of the kit."""

from typing import NamedTuple

import numpy as np

from ..defaults.contamination import MIN_BLANK_READS
from .scatter import weight_of
from .tuning import LEAST_COVERAGE, RICH_BLANKS
from .wells import Wells

_STAND_INS = 3


class Blanks(NamedTuple):
    """The blanks that hold enough reads of their own.

    Attributes
    ----------
    cells, totals
        Those reads, by cell and by well.
    profile, rich
        Each feature's mean share, with every kind of blank counting alike; and its share in the
        kind, or the part of the blanks, that is richest in it.
    roots
        The mean square root of its share, in which no single blank counts for much.
    """

    cells: np.ndarray
    totals: np.ndarray
    profile: np.ndarray
    rich: np.ndarray
    roots: np.ndarray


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
    return Blanks(cells, totals, profile, np.max(rich, axis=0), np.max(roots, axis=0))


def coverage_of(blanks: Blanks, wells: Wells, kit_reads: np.ndarray) -> float:
    """Return the share of a well's kit that is in features which the blanks hold.

    Each blank is asked how much of it the others show, with a dirty sample standing in for it.
    """
    if wells.has_stand_in and not blanks.totals[:-1].any():
        return LEAST_COVERAGE
    holders, samples = wells.by_feature(blanks.cells > 0), np.flatnonzero(wells.is_sample)
    shown, dirtiest = [], samples[np.argsort(-kit_reads[samples], kind="stable")[:_STAND_INS]]
    for row in dirtiest:
        elsewhere = holders + (wells.counts[row].toarray().ravel() > 0) > 1
        shared = wells.by_well(blanks.cells * elsewhere[wells.features])
        shares = shared / np.maximum(blanks.totals, 1)
        shown.append(np.average(shares, weights=weight_of(blanks.totals)))
    return max(float(np.average(shown, weights=kit_reads[dirtiest] + 1)), LEAST_COVERAGE)
