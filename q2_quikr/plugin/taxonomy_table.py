"""Named features as FeatureData[Taxonomy] takes them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .. import lineages


def taxonomy_table(
    ids: Sequence[str],
    named: Sequence[lineages.Lineage],
    certainties: np.ndarray,
    identities: np.ndarray,
    candidates: Sequence[object],
) -> pd.DataFrame:
    columns = {
        "Taxon": list(map(lineages.join, named)),
        "Confidence": certainties.round(4),
        "Identity": identities.round(4),
        "Candidates": list(map(str, candidates)),
    }
    return pd.DataFrame(columns, pd.Index(ids, name="Feature ID"))
