"""The `plot-sources` action."""

from dataclasses import replace

import biom
import pandas as pd
from qiime2 import Metadata

from ..io.taxonomy import TaxonomyTable
from ..runtime.messages import first_few
from ..types.uncertainty import Tracking
from .report_tables import ranks_of, rows_of


def plot_sources(
    output_dir: str,
    uncertainty: Tracking,
    per_sink_assignments: biom.Table = None,
    taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
    sample_metadata: Metadata = None,
) -> None:
    from ..reports.page import write_page
    from ..reports.sources import sources_page

    rows = uncertainty.uncertainty
    if rows.empty:
        raise ValueError("The uncertainty artifact has no sinks. Give the output of `gibbs`.")
    if taxonomy and per_sink_assignments is None:
        raise ValueError(
            "A taxonomy names the features of per_sink_assignments. Give that too, or neither."
        )
    metadata, notices = _of_sinks(sample_metadata, pd.Index(rows["sink"].unique()))
    assignments, ranks = None, []
    if per_sink_assignments is not None:
        assignments = rows_of(per_sink_assignments, rows.index, "per_sink_assignments")
        ranks = ranks_of(per_sink_assignments, taxonomy)
    page = sources_page(rows, uncertainty.notes, metadata, assignments, ranks)
    write_page(replace(page, notices=[*page.notices, *notices]), output_dir)


def _of_sinks(metadata: Metadata | None, sinks: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    """Return the metadata as a frame, and a notice if it lacks some sinks."""
    if metadata is None:
        return pd.DataFrame(index=sinks), []
    missing = sinks.difference(metadata.ids)
    if len(missing) == len(sinks):
        raise ValueError(
            f"The metadata has none of the sinks. Its ids are {first_few(metadata.ids)}, and the "
            f"sinks are {first_few(sinks)}. Give the metadata that `gibbs` was given."
        )
    notices = [f"The metadata has no row for {first_few(missing)}."] if len(missing) else []
    return metadata.to_dataframe(), notices
