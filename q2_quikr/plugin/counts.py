"""Feature tables as whole read counts."""

import biom
import numpy as np
from scipy import sparse

from ..runtime.counts import checked_counts, rows_of_cells
from ..runtime.messages import first_few
from ..runtime.rounding import whole_counts

_SCALES = {100: "percentages", 1_000_000: "counts per million"}
# A spreadsheet rounds each cell, so scaled samples miss their total by up to these shares of it.
_ROUNDED_PERCENTAGES, _ROUNDED = 0.02, 1e-3


def read_counts(table: biom.Table) -> sparse.csr_matrix:
    """Return the table with a row per sample, fractions rounded so that each keeps its total."""
    samples, features = table.ids("sample"), table.ids("observation")
    counts = checked_counts(table.matrix_data.T, "table", samples)
    sample_of_cell = rows_of_cells(counts)
    totals = np.bincount(sample_of_cell, counts.data, len(samples))
    fractional = np.unique(sample_of_cell[counts.data != np.rint(counts.data)])
    _refuse_shares(samples, totals, fractional)
    for sample in fractional:
        cells = np.arange(counts.indptr[sample], counts.indptr[sample + 1])
        # Ties are broken by feature id, so that the order of the table does not matter.
        cells = cells[np.argsort(features[counts.indices[cells]])]
        counts.data[cells] = whole_counts(counts.data[cells], round(totals[sample]))
    counts.eliminate_zeros()
    return counts.astype(np.int64)


def in_order_of_id(table: biom.Table) -> tuple[sparse.csr_matrix, list[str], list[str]]:
    """Return the counts, samples and features, sorted so that the table's order cannot matter."""
    samples, features = table.ids("sample"), table.ids("observation")
    rows, columns = np.argsort(samples), np.argsort(features)
    counts = read_counts(table)[rows][:, columns].sorted_indices()
    return counts, samples[rows].tolist(), features[columns].tolist()


def _refuse_shares(samples: np.ndarray, totals: np.ndarray, fractional: np.ndarray) -> None:
    """Refuse fractions that were scaled to one total, which says nothing of the depth."""
    proportions = fractional[totals[fractional] < 1.01]
    if len(proportions):
        raise ValueError(
            f"Samples {first_few(samples[proportions])} hold fractions that sum to 1 or less. "
            "Give read counts, not proportions."
        )
    if len(fractional) and (scale := _common_total(totals, fractional)):
        how, total = scale
        raise ValueError(
            f"Samples {first_few(samples[fractional])} hold fractions, and the table's samples "
            f"sum to {how} {total:,}. Give read counts, not {_SCALES.get(total, 'scaled ones')}."
        )


def _common_total(totals: np.ndarray, fractional: np.ndarray) -> tuple[str, int] | None:
    """Return the total that most samples were scaled to: a power of ten, or any that three share.

    >>> [_common_total(np.array([999.7, 1000.2, last]), np.arange(3)) for last in (812, 0)]
    [('about', 1000), ('about', 1000)]
    """
    usual = np.median(totals[fractional])
    for total, fewest in ((10 ** round(np.log10(usual)), 1), (round(usual), 3)):
        tolerance = _ROUNDED_PERCENTAGES if total == 100 else _ROUNDED
        scaled = np.abs(totals / total - 1) <= tolerance
        if 2 * scaled.sum() > np.count_nonzero(totals) and scaled[fractional].sum() >= fewest:
            return "about", int(total)
    # Filtering may have taken features out of percentages since.
    return ("at most", 100) if totals.max() <= 100 * (1 + _ROUNDED_PERCENTAGES) else None
