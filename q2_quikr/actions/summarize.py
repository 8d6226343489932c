"""The `summarize` action."""

import biom
import pandas as pd

from ..io.taxonomy import TaxonomyTable
from ..runtime.messages import first_few
from .report_tables import ids_of, ranks_of, rows_of


def summarize(
    output_dir: str, table: biom.Table, taxonomy: TaxonomyTable, stats: pd.DataFrame
) -> None:
    from ..reports.composition import Contents
    from ..reports.page import write_page
    from ..reports.summary import summary_page

    samples = ids_of(table, "sample")
    if samples.empty:
        raise ValueError("The table has no samples. Check how it was filtered.")
    if not samples.isin(stats.index).all():
        raise ValueError(
            f"The stats lack samples {first_few(samples.difference(stats.index))}. Give the "
            "table and stats of one run together."
        )
    counts = rows_of(table, samples, "The table")
    features = ids_of(table, "observation")
    scores = {
        name.lower(): taxonomy.shares_of(features, name) for name in ("Confidence", "Identity")
    }
    known = pd.DataFrame({name: values for name, values in scores.items() if values})
    contents = Contents(samples, counts, ranks_of(table, taxonomy), known)
    write_page(summary_page(stats.loc[samples], contents), output_dir)
