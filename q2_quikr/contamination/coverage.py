"""How much of a well's kit the blanks show.

Each blank is asked how much of it the others show, with a dirty sample standing in for it.
"""

from collections.abc import Callable

import numpy as np

from .blanks import Blanks
from .scatter import weight_of
from .tuning import ENOUGH_IN_BLANKS, LEAST_COVERAGE
from .wells import Wells

_STAND_INS = 3


def coverage_of(blanks: Blanks, wells: Wells, kit_reads: np.ndarray) -> float:
    """Return the share that is in features which the blanks hold at all."""

    def shown(row: int) -> np.ndarray:
        return (blanks.holders + (wells.counts[row].toarray().ravel() > 0) > 1)[wells.features]

    return _averaged(blanks.cells, wells, kit_reads, shown)


def marker_coverage(blanks: Blanks, wells: Wells, weights: np.ndarray, marked: np.ndarray) -> float:
    """Return the share that is in features which they hold enough of, for those to be markers.

    Features count by their `weights` as markers, and `marked` has the samples' reads in those.
    """
    cells, kit_reads = blanks.cells * weights[wells.features], wells.by_well(marked)
    totals = wells.by_well(cells)
    say = (weight_of(totals) / (weight_of(totals).sum() + 1e-300))[wells.rows]
    parts = say * cells / (totals[wells.rows] + 1e-300)
    others = wells.by_feature(parts)[wells.features] - parts
    needed = wells.by_feature(marked)[wells.features] / (ENOUGH_IN_BLANKS * marked.sum() + 1e-300)

    def shown(row: int) -> np.ndarray:
        of_sample = wells.by_feature(marked * (wells.rows == row)) / (kit_reads[row] + 1e-300)
        return others + say * of_sample[wells.features] >= needed

    return _averaged(cells, wells, kit_reads, shown)


def _averaged(
    cells: np.ndarray, wells: Wells, kit_reads: np.ndarray, shown: Callable[[int], np.ndarray]
) -> float:
    """`shown` marks the blanks' `cells` that the others show, beside one sample."""
    totals, samples = wells.by_well(cells), np.flatnonzero(wells.is_sample)
    if not totals[: len(totals) - wells.has_stand_in].any():
        return LEAST_COVERAGE
    dirtiest = samples[np.argsort(-kit_reads[samples], kind="stable")[:_STAND_INS]]
    shares = [wells.by_well(cells * shown(row)) / np.maximum(totals, 1) for row in dirtiest]
    by_sample = np.average(shares, axis=1, weights=weight_of(totals))
    return max(float(np.average(by_sample, weights=kit_reads[dirtiest] + 1)), LEAST_COVERAGE)
