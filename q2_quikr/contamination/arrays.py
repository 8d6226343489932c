"""Decontamination on plain arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ..defaults.contamination import CONTROL, MIN_BLANK_READS, NEARLY_HALF, NO_BATCH, SAMPLE
from ..runtime.counts import checked_whole_counts
from .model import fit_study
from .totals import whole_contamination
from .wells import EVERY_BATCH, NO_BLANK, Wells


class Decontamination(NamedTuple):
    """`removed` has the shape of the counts. `stats` has a row for each of theirs."""

    removed: sparse.csr_matrix
    stats: pd.DataFrame


def decontaminate(
    counts: ArrayLike,
    controls: Sequence[str | bool | None],
    batches: Sequence[str | None] | None = None,
    concentrations: ArrayLike | None = None,
    keep_features: Sequence[int] = (),
) -> Decontamination:
    """Find the reads of each sample that came from the reagents.

    Parameters
    ----------
    counts
        Whole read counts, dense or sparse, with a row for each sample and each negative control.
    controls
        For each row, its kind of control, or just True. None or False for a sample.
    batches
        Each row's batch. A control whose batch is None serves every batch.
    concentrations
        Each row's DNA concentration, in any one unit. NaN if unknown, and 0 if too low to measure.
    keep_features
        Columns that lose nothing and say nothing about the kit, such as spike-ins.

    Examples
    --------
    The kit is a fifth of the second sample. The third holds the kit's last feature of its own.

    >>> counts = [
    ...     [0, 0, 0, 0, 6000, 4000],
    ...     [800, 600, 400, 200, 2000, 6000],
    ...     [400, 300, 200, 4100, 5000, 0],
    ...     [4000, 3000, 2000, 1000, 0, 0],
    ... ]
    >>> removed, stats = decontaminate(counts, [False, False, False, True])
    >>> removed.toarray()[1:3].round(-2).tolist()
    [[800, 600, 400, 200, 0, 0], [400, 300, 200, 100, 0, 0]]
    >>> stats["contamination"].round(2).tolist()
    [0.0, 0.2, 0.1, 0.0]
    """
    table = checked_whole_counts(counts, "table")
    size, width = table.shape
    batches = [None] * size if batches is None else batches
    amounts = np.full(size, np.nan) if concentrations is None else np.array(concentrations, float)
    for name, values in (("controls", controls), ("batches", batches), ("concentrations", amounts)):
        if len(values) != size:
            raise ValueError(f"The table has {size:,} rows, but there are {len(values):,} {name}.")
    kinds = _numbered([kind or None for kind in controls])
    if (kinds == NO_BLANK).all() or (kinds != NO_BLANK).all():
        raise ValueError(
            "Give a table that holds both controls and samples, and mark the controls."
        )
    if strays := [column for column in keep_features if not 0 <= column < width]:
        raise ValueError(f"keep_features has {strays[0]}, but the table has {width:,} columns.")

    fitted = table.copy()
    fitted.data[np.isin(table.indices, keep_features)] = 0
    fitted.eliminate_zeros()
    wells = Wells(fitted, kinds, _batch_numbers(batches, kinds != NO_BLANK))
    fit = fit_study(wells, _with_low_ones(amounts, wells.is_sample))
    removed = wells.table(fit.removed.round().astype(np.int64))
    removed.eliminate_zeros()

    reads, lost, own = table.sum(axis=1).A1, removed.sum(axis=1).A1, wells.by_well(fit.in_blanks)
    whole, low, high = whole_contamination(wells, fit) * wells.is_sample / np.maximum(reads, 1)
    usable = own >= MIN_BLANK_READS
    cleaned = usable.any() or removed.nnz > 0
    stats = {
        "role": np.where(wells.is_blank, CONTROL, SAMPLE),
        "batch": [NO_BATCH if batch is None else str(batch) for batch in batches],
        "reads": reads,
        "kept": (reads - lost) * ~wells.is_blank,
        "removed": lost,
        "set-aside": reads * wells.is_blank,
        "controls": _in_batch(wells, usable) * ~wells.is_blank,
        "contamination": whole,
        "contamination-low": low,
        "contamination-high": high if usable.any() else 1.0 * wells.is_sample,
        "share-removed": lost / np.maximum(reads, 1),
        "leakage": (wells.depths - own) * wells.is_blank / np.maximum(reads, 1),
    }
    notes = {
        "empty": reads == 0,
        "too-few-reads": wells.is_blank & ~usable,
        "no-sample": wells.is_blank & ~np.isin(wells.batches, _served(wells)),
        "none": wells.is_blank,
        "no-usable-control": np.full(size, not cleaned),
        "mostly-contamination": (whole > NEARLY_HALF) & (high > 0.5),
        "by-concentration": np.full(size, not usable.any()),
        "borrowed-kit": stats["controls"] == 0,
    }
    note = np.select(list(notes.values()), list(notes), "none")
    return Decontamination(removed, pd.DataFrame(stats | {"note": note}))


def _numbered(names: Sequence[object]) -> np.ndarray:
    """Number names in alphabetical order, and None as -1."""
    texts = np.array([None if name is None else str(name) for name in names], object)
    return pd.factorize(texts, sort=True)[0]


def _batch_numbers(batches: Sequence[str | None], is_blank: np.ndarray) -> np.ndarray:
    """Samples of no batch are one of their own."""
    numbers = _numbered(batches)
    return np.where((numbers == EVERY_BATCH) & ~is_blank, numbers.max() + 1, numbers)


def _with_low_ones(concentrations: np.ndarray, is_sample: np.ndarray) -> np.ndarray:
    """What was too low to measure is taken for half of the least that was measured."""
    measured = concentrations[is_sample & (concentrations > 0)]
    return np.where(
        concentrations <= 0, measured.min() / 2 if len(measured) else np.nan, concentrations
    )


def _in_batch(wells: Wells, marked: np.ndarray) -> np.ndarray:
    """Count the marked wells that serve each well's batch."""
    counts = np.bincount(wells.batches + 1, marked).astype(np.int64)
    return counts[wells.batches + 1] + counts[0]


def _served(wells: Wells) -> np.ndarray:
    return np.append(wells.batches[~wells.is_blank], EVERY_BATCH)
