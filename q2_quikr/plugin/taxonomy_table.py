"""Named features as FeatureData[Taxonomy] takes them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .. import lineages

METHOD_COLUMNS = ("Reference size", "Least confidence")


def taxonomy_table(
    ids: Sequence[str],
    named: Sequence[lineages.Lineage],
    certainties: np.ndarray,
    identities: np.ndarray,
    candidates: Sequence[object],
    method: tuple[int, float],
) -> pd.DataFrame:
    """`method` is the size of the reference and the confidence asked for, which reports quote."""
    columns = {
        "Taxon": list(map(lineages.join, named)),
        "Confidence": certainties.round(4),
        "Identity": identities.round(4),
        "Candidates": list(map(str, candidates)),
        **dict(zip(METHOD_COLUMNS, method, strict=True)),
    }
    return pd.DataFrame(columns, pd.Index(ids, name="Feature ID"))
