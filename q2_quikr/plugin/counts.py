"""Feature tables as whole read counts."""

import biom
import numpy as np
from scipy import sparse

from ..runtime.counts import checked_counts, rows_of_cells
from ..runtime.messages import first_few
from ..runtime.rounding import whole_counts

_SCALES = {100: "percentages", 1_000_000: "counts per million"}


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
    """Refuse fractions that were scaled to a round total, which says nothing of the depth."""
    proportions = fractional[totals[fractional] < 1.01]
    if len(proportions):
        raise ValueError(
            f"Samples {first_few(samples[proportions])} hold fractions that sum to 1 or less. "
            "Give read counts, not proportions."
        )
    filled = totals[totals > 0]
    for whole, name in _SCALES.items():
        # A spreadsheet rounds each cell, and filtering may have taken some features out since.
        tolerance = 0.02 if whole == 100 else 1e-4
        scaled = np.abs(filled / whole - 1) <= tolerance
        filtered = whole == 100 and (filled <= whole * (1 + tolerance)).all()
        if len(fractional) and (scaled.mean() > 0.5 or filtered):
            raise ValueError(
                f"Samples {first_few(samples[fractional])} hold fractions, and the table's samples "
                f"sum to {'at most' if filtered and not scaled.all() else 'about'} {whole:,}. "
                f"Give read counts, not {name}."
            )
