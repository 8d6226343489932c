"""The `summarize` action."""

import biom
import pandas as pd

from ..io.taxonomy import TaxonomyTable
from ..runtime.messages import first_few
from .report_tables import ids_of, ranks_of, rows_of


def summarize(
    output_dir: str, table: biom.Table, taxonomy: TaxonomyTable, stats: pd.DataFrame
) -> None:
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
    write_page(summary_page(stats.loc[samples], counts, ranks_of(table, taxonomy)), output_dir)
