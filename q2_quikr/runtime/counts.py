"""The one check of a table of read counts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .messages import first_few

# Sums stay exact in the floating point that BIOM stores.
MAX_SAMPLE_READS = 10**12


def checked_counts(
    table: ArrayLike, name: str, samples: Sequence[str] | np.ndarray | None = None
) -> sparse.csr_matrix:
    """Return a copy in floating point, or name the rows that cannot be reads. Fractions pass."""
    counts = sparse.csr_matrix(table, dtype=np.float64, copy=True)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    ids = np.arange(counts.shape[0]) if samples is None else np.asarray(samples)
    rows = rows_of_cells(counts)
    invalid = ~(np.isfinite(counts.data) & (counts.data > 0))
    if invalid.any():
        raise ValueError(
            f"The {name} holds {counts.data[invalid][0]}, in samples "
            f"{first_few(ids[np.unique(rows[invalid])])}. Give read counts."
        )
    too_deep = np.bincount(rows, counts.data, len(ids)) > MAX_SAMPLE_READS
    if too_deep.any():
        raise ValueError(
            f"Samples {first_few(ids[too_deep])} of the {name} hold more than "
            f"{MAX_SAMPLE_READS:,} reads, which is the limit. Give read counts."
        )
    return counts


def checked_whole_counts(table: ArrayLike, name: str) -> sparse.csr_matrix:
    """Return an array API's table as integers, and refuse fractions too.

    >>> checked_whole_counts([[1, 0.5]], "table of sinks")
    Traceback (most recent call last):
    ValueError: The table of sinks holds 0.5. Give whole read counts.
    """
    counts = checked_counts(table, name)
    fractions = counts.data[counts.data != np.rint(counts.data)]
    if len(fractions):
        raise ValueError(f"The {name} holds {fractions[0]}. Give whole read counts.")
    return counts.astype(np.int64)


def rows_of_cells(counts: sparse.csr_matrix) -> np.ndarray:
    return np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
