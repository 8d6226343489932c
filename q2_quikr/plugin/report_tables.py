"""Feature tables and taxonomies as the reports take them."""

from collections.abc import Sequence

import biom
import numpy as np
import pandas as pd
from scipy import sparse

from .. import lineages
from ..evaluation.taxa import Rank, ranks
from ..io.taxonomy import TaxonomyTable
from ..runtime.messages import first_few


def ids_of(table: biom.Table, axis: str) -> pd.Index:
    return pd.Index(table.ids(axis), dtype=object)


def rows_of(table: biom.Table, samples: Sequence[str], name: str) -> sparse.csr_matrix:
    """Return a row for each of `samples`, which the table called `name` must hold."""
    rows = ids_of(table, "sample").get_indexer(samples)
    if (rows < 0).any():
        raise ValueError(
            f"{name} lacks {first_few(pd.Index(samples)[rows < 0])}. Its samples are "
            f"{first_few(table.ids('sample')) or 'none'}. Give the outputs of one run together."
        )
    counts = sparse.csr_matrix(table.matrix_data.T, dtype=np.float64)[rows]
    invalid = ~(np.isfinite(counts.data) & (counts.data >= 0))
    if invalid.any():
        raise ValueError(f"{name} holds {counts.data[invalid][0]}. Give counts or proportions.")
    return counts


def ranks_of(table: biom.Table, taxonomy: TaxonomyTable | None) -> list[Rank]:
    """Return the ranks of a table's features; just the features, if they have no lineages."""
    ids = list(ids_of(table, "observation"))
    labels = taxonomy.labels_of(ids) if taxonomy else ids
    named = [] if labels == ids else list(ranks([lineages.split(label) for label in labels]))
    return named or [Rank.of_features(ids)]
