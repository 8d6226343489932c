"""The `plot-contaminants` action."""

import biom
import pandas as pd

from ..defaults.sources import SAMPLE
from ..io.taxonomy import TaxonomyTable
from ..runtime.messages import first_few
from .report_tables import ids_of, ranks_of, rows_of

_ONE_RUN = "Give the three outputs of one run of `decontaminate`, unfiltered."


def plot_contaminants(
    output_dir: str,
    table: biom.Table,
    removed: biom.Table,
    stats: pd.DataFrame,
    taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
) -> None:
    from ..reports.contaminants import contaminants_page
    from ..reports.page import write_page

    samples = stats[stats["role"] == SAMPLE]
    kept, taken = rows_of(table, samples.index, "table"), rows_of(removed, samples.index, "removed")
    if not ids_of(table, "observation").equals(ids_of(removed, "observation")):
        raise ValueError(f"table and removed have different features. {_ONE_RUN}")
    differs = (samples["kept"] != kept.sum(axis=1).A1) | (
        samples["removed"] != taken.sum(axis=1).A1
    )
    if differs.any():
        raise ValueError(
            f"The reads of {first_few(samples.index[differs])} in table and removed are not those "
            f"in stats. {_ONE_RUN}"
        )
    write_page(contaminants_page(stats, kept, taken, ranks_of(table, taxonomy)), output_dir)
