"""How far the kit differs from well to well, and from batch to batch."""

from itertools import product
from typing import NamedTuple

import numpy as np

from .chances import log_negative_binomial
from .tuning import HALF_WEIGHT_READS, OWN_CHANCE
from .wells import EVERY_BATCH, Wells

_MOLECULES = np.geomspace(2, 2e5, 11)
_VARIATIONS = np.geomspace(0.01, 3, 6)
_BORROWED = (0.01, 0.3, 10.0)
_MOST_WELLS, _MOST_FEATURES = 80, 50


class Scatter(NamedTuple):
    """A well draws so many `molecules` of the kit, whose own shares vary by this squared CV.

    A batch's kit is that of its wells, and of the whole study as if that were `borrowed` wells.
    """

    molecules: float
    variation: float
    borrowed: float

    def at(self, shares: np.ndarray) -> np.ndarray:
        """Return the squared CV in one well of features that are these shares of the kit.

        With 100 molecules, a feature of 1% is missing from many wells, and rich in others.

        >>> Scatter(100, 0.1, 1).at(np.array([0.5, 0.01])).round(2).tolist()
        [0.12, 1.1]
        """
        return self.variation + 1 / (self.molecules * shares)


def weight_of(kit_reads: np.ndarray) -> np.ndarray:
    """Return how much wells say about the kit, from 0 to 1."""
    return kit_reads / (kit_reads + HALF_WEIGHT_READS)


def fit_scatter(wells: Wells, cells: np.ndarray, loads: np.ndarray, by_batch: bool) -> Scatter:
    """Predict the kit's commonest features in each of the dirtiest wells from the other wells.

    `cells` are the reads known to be the kit's, and `loads` each well's kit reads in all. Unless
    `by_batch`, what sets batches apart counts as variation between wells.
    """
    dirtiness = weight_of(loads) * wells.share_of(loads)
    rows = np.argsort(-dirtiness, kind="stable")[: min(_MOST_WELLS, np.count_nonzero(loads))]
    table, loads, batches = wells.table(cells)[rows], loads[rows, None], wells.batches[rows]
    weights = weight_of(loads)
    totals = table.T @ (weights / loads).ravel()
    counts = table[:, np.argsort(-totals, kind="stable")[:_MOST_FEATURES]].toarray().round()
    weighted = counts * weights / loads
    others = 1 - np.eye(len(rows))
    # A little of each well's own counts keeps a feature that only it holds possible.
    study = (others @ weighted + 0.1 * weighted.mean(axis=0)) / (others @ weights + 0.1) + 1e-9
    mates = others * (batches[:, None] == batches) * (batches != EVERY_BATCH)
    stray = np.log(OWN_CHANCE / ((counts + 1) * np.log(loads + 2)))

    def fit(scatter: Scatter) -> float:
        shares = (mates @ weighted + scatter.borrowed * study) / (
            mates @ weights + scatter.borrowed
        )
        chances = log_negative_binomial(counts, loads * shares, scatter.at(shares))
        return np.logaddexp(chances, stray).sum()

    borrowed = _BORROWED if by_batch else _BORROWED[-1:]
    return max(map(Scatter._make, product(_MOLECULES, _VARIATIONS, borrowed)), key=fit)


def shares_in_batch(
    wells: Wells, cells: np.ndarray, loads: np.ndarray, borrowed: float
) -> np.ndarray:
    """Return the share of the kit that each cell's feature has in the other wells of its batch."""
    weights = weight_of(loads)
    weighted = cells / (loads + HALF_WEIGHT_READS)[wells.rows]
    own = weights[wells.rows]
    study = (wells.by_feature(weighted)[wells.features] - weighted) / (weights.sum() - own + 1e-9)
    # A blank of no batch counts in every batch.
    batches, everywhere = wells.batches + 1, wells.batches == EVERY_BATCH
    found = np.bincount(wells.batch_features, weighted)[wells.batch_features] - weighted
    found += wells.by_feature(weighted * everywhere[wells.rows])[wells.features]
    mates = np.bincount(batches, weights)[batches][wells.rows] - own + weights[everywhere].sum()
    return np.maximum((found + borrowed * study) / (mates + borrowed), 0) + 1e-9
