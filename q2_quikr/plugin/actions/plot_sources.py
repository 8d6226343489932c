"""The `plot-sources` action."""

from dataclasses import replace
from typing import Any

import biom
import numpy as np
import pandas as pd
from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency
from qiime2 import Artifact, Metadata
from qiime2.plugin import Metadata as MetadataType
from qiime2.plugin import Plugin, Str

from ...io.taxonomy import TaxonomyTable
from ...runtime.messages import first_few
from .. import example_study
from ..described import (
    CITATIONS,
    signature,
)
from ..examples import visualize
from ..metadata_cells import column_named, stated_cells
from ..report_tables import ranks_of, rows_of
from ..types import uncertainty
from ..types.uncertainty import Tracking


def plot_sources(
    output_dir: str,
    uncertainty: Tracking,
    per_sink_assignments: biom.Table = None,
    taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
    sample_metadata: Metadata = None,
    subject_column: str | None = None,
    time_column: str | None = None,
) -> None:
    from ...reports.page import write_page
    from ...reports.source_groups import groupings_of
    from ...reports.sources import sources_page
    from ...sources.findings import SinkMetadata, findings_of

    rows = uncertainty.uncertainty
    if rows.empty:
        raise ValueError("The uncertainty artifact has no sinks. Give the output of `gibbs`.")
    if taxonomy and per_sink_assignments is None:
        raise ValueError(
            "A taxonomy names the features of per_sink_assignments. Give that too, or neither."
        )
    if (subject_column or time_column) and sample_metadata is None:
        raise ValueError("subject_column and time_column are columns of sample_metadata. Give it.")
    if time_column and not subject_column:
        raise ValueError("A time course follows each subject. Give subject_column too.")
    sinks = pd.Index(rows["sink"].unique())
    metadata, notices = _of_sinks(sample_metadata, sinks)
    described = SinkMetadata(
        groupings_of(metadata, sinks),
        _subjects(metadata, subject_column) if subject_column else None,
        _times(metadata, time_column) if time_column else None,
    )
    assignments, ranks = None, []
    if per_sink_assignments is not None:
        assignments = rows_of(per_sink_assignments, rows.index, "per_sink_assignments")
        _check_one_run(rows, assignments.sum(axis=1).A1)
        ranks = ranks_of(per_sink_assignments, taxonomy)
    page = sources_page(
        findings_of(rows, described), uncertainty.notes, described, assignments, ranks
    )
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
    return metadata.to_dataframe().reindex(
        sinks.difference(missing).rename(metadata.id_header)
    ), notices


def _check_one_run(rows: pd.DataFrame, assigned: np.ndarray) -> None:
    totals = pd.Series(assigned, rows.index).groupby(rows["sink"]).transform("sum")
    # Whole reads match a share to within a few.
    strays = np.abs(assigned - rows["proportion"] * rows["reads"]) > 5 + 0.001 * rows["reads"]
    wrong = rows.loc[strays | (totals != rows["reads"]), "sink"].unique()
    if len(wrong):
        raise ValueError(
            f"The reads of {first_few(wrong)} in per_sink_assignments do not give the shares in "
            "uncertainty. Give the outputs of one run of `gibbs`, unfiltered."
        )


def _stated(metadata: pd.DataFrame, column: str, parameter: str) -> pd.Series:
    stated = stated_cells(metadata, column, parameter)
    if not stated:
        raise ValueError(f"No sink has a value in the column {column!r}. Check {parameter}.")
    return pd.Series(stated, name=column_named(metadata, column, parameter))


def _subjects(metadata: pd.DataFrame, column: str) -> pd.Series:
    if column == metadata.index.name:
        return metadata.index.to_series()
    return _stated(metadata, column, "subject_column")


def _times(metadata: pd.DataFrame, column: str) -> pd.Series:
    typed = _stated(metadata, column, "time_column")
    times = pd.to_numeric(typed, errors="coerce")
    if not np.isfinite(times).all():
        raise ValueError(
            f"The column {column!r} holds {first_few(typed[~np.isfinite(times)].unique())}. Give "
            "times as numbers, such as days."
        )
    return times


def register(plugin: Plugin) -> None:
    citations = [CITATIONS["knights2011bayesian"]]
    plugin.visualizers.register_function(
        function=plot_sources,
        name="Plot where each sink came from",
        description=(
            "Shows the result of `gibbs`: each source's verdicts, shares and intervals, groups of "
            "sinks, and the sinks that need care. After a leave-one-out run it opens with the "
            "samples that look mislabelled."
        ),
        citations=citations,
        examples={"plot_sources": _plot_sources_example},
        **signature(
            inputs={
                "uncertainty": (uncertainty.SourceUncertainty, "The uncertainty made by `gibbs`."),
                "per_sink_assignments": (
                    FeatureTable[Frequency],
                    "The assignments made with it, to show what each source brought to a sink.",
                ),
                "taxonomy": (FeatureData[Taxonomy], "Lineages of the assignments' features."),
            },
            parameters={
                "sample_metadata": (MetadataType, "Columns to group and sort the sinks by."),
                "subject_column": (
                    Str,
                    "The column that says whose sample each sink is. It shows in whom each source "
                    "was found, and adds tests between groups, in which a subject counts once. "
                    "If every sink is independent, name the column of ids.",
                ),
                "time_column": (Str, "A column of numbers, to follow each subject over time."),
            },
        ),
    )


def _plot_sources_example(use: Any) -> None:
    def output(name: str) -> Any:
        def make() -> Artifact:
            from qiime2.plugins import quikr

            return getattr(
                quikr.actions.gibbs(example_study.table(), example_study.metadata()), name
            )

        return use.init_artifact(name, make)

    report = visualize(
        use,
        "plot_sources",
        uncertainty=output("uncertainty"),
        per_sink_assignments=output("per_sink_assignments"),
        sample_metadata=use.init_metadata("metadata", example_study.metadata),
    )
    report.assert_has_line_matching("proportions.tsv", "door-handle\tskin\t.*")
