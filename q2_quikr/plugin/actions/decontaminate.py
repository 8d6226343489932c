"""The `decontaminate` action."""

from typing import Any

import biom
import numpy as np
import pandas as pd
from q2_types.feature_table import FeatureTable, Frequency
from qiime2 import Metadata
from qiime2.plugin import Metadata as MetadataType
from qiime2.plugin import Plugin, Str

from ...defaults.contamination import NO_BATCH
from ...runtime.messages import first_few
from .. import example_study
from ..concentrations import concentrations_in
from ..counts import in_order_of_id
from ..described import CITATIONS, Described, signature
from ..examples import run
from ..metadata_cells import cells_of, key_of, listed, shared_samples, stated_cells, tally
from ..types import decontamination_stats


def decontaminate(
    feature_table: biom.Table,
    sample_metadata: Metadata,
    control_column: str,
    control_value: str,
    batch_column: str | None = None,
    concentration_column: str | None = None,
    keep_features: str | None = None,
) -> (biom.Table, biom.Table, pd.DataFrame):  # type: ignore[syntax]
    from ... import contamination

    counts, samples, features = in_order_of_id(feature_table)
    metadata = _described(sample_metadata.to_dataframe(), samples)
    controls = _controls(metadata, control_column, control_value)
    is_control = np.array([kind is not None for kind in controls])
    removed, stats = contamination.decontaminate(
        counts,
        controls,
        _batches(metadata, batch_column, is_control),
        _concentrations(metadata, concentration_column),
        _columns_of(keep_features, features),
    )
    stats.index = pd.Index(samples, name="id")
    held = np.flatnonzero(counts[~is_control].getnnz(axis=0))
    ids = [features[feature] for feature in held], list(stats.index[~is_control])
    kept, taken = (part[~is_control][:, held].T.tocsr() for part in (counts - removed, removed))
    return biom.Table(kept, *ids), biom.Table(taken, *ids), stats


def _described(metadata: pd.DataFrame, samples: list[str]) -> pd.DataFrame:
    missing = sorted(set(samples) - set(shared_samples(metadata, samples)))
    if missing:
        raise ValueError(
            f"The metadata has no row for {first_few(missing)}, which may be samples or controls. "
            "Add them, or filter them out of the table."
        )
    return metadata.loc[samples]


def _controls(metadata: pd.DataFrame, column: str, values: str) -> list[str | None]:
    """Return each row's kind of control, or None."""
    cells = cells_of(metadata, column, "control_column")
    typed = [cells.get(sample, "") for sample in metadata.index]
    keys = list(map(key_of, typed))
    named = listed(values, keys) or [values]
    absent = [value for value in named if key_of(value) not in keys]
    kinds = set(map(key_of, named))
    if absent or kinds.issuperset(keys):
        raise ValueError(
            f"{'No' if absent else 'Every'} sample of the table is marked "
            f"{first_few(absent or named)} in the column {column!r}, which holds {tally(typed)}. "
            "Set control_value to what marks the blanks alone, and give a table that holds both "
            "blanks and samples."
        )
    return [key or "unmarked" if key in kinds else None for key in keys]


def _batches(
    metadata: pd.DataFrame, column: str | None, is_control: np.ndarray
) -> list[str | None]:
    named = {} if column is None else stated_cells(metadata, column, "batch_column")
    batches = np.array([named.get(sample, NO_BATCH) for sample in metadata.index], object)
    if set(batches[is_control]).isdisjoint([NO_BATCH, *batches[~is_control]]):
        raise ValueError(
            f"No batch has both samples and a control. The samples are in "
            f"{tally(batches[~is_control])}, and the controls in {tally(batches[is_control])}. "
            "Correct the batches, or leave a control's batch empty so that it serves them all."
        )
    return [named.get(sample) for sample in metadata.index]


def _concentrations(metadata: pd.DataFrame, column: str | None) -> list[float] | None:
    if column is None:
        return None
    found = concentrations_in(cells_of(metadata, column, "concentration_column"), column)
    return [found.get(sample, np.nan) for sample in metadata.index]


def _columns_of(ids: str | None, features: list[str]) -> list[int]:
    column_of = {feature: column for column, feature in enumerate(features)}
    named = [] if ids is None else listed(ids, set(map(key_of, features)))
    if absent := [name for name in named if name not in column_of]:
        raise ValueError(
            f"keep_features names {first_few(absent)}, which the table lacks. Its features are "
            f"{first_few(features)}. Give their ids, with commas between them."
        )
    return [column_of[name] for name in named]


OUTPUTS: Described = {
    "table": (FeatureTable[Frequency], "The samples' own reads. The controls are left out."),
    "removed": (FeatureTable[Frequency], "The reads that were taken out of each sample."),
    "stats": (
        decontamination_stats.DecontaminationStats,
        "What became of every read, and each sample's whole contamination with an interval. "
        "View it with plot-contaminants.",
    ),
}


def register(plugin: Plugin) -> None:
    # The method is our own. That blanks hold some of the samples, and that contaminants grow as
    # DNA dwindles, are these authors' points.
    citations = [CITATIONS["austin2023scrub"], CITATIONS["davis2018decontam"]]
    plugin.methods.register_function(
        function=decontaminate,
        name="Remove the reads that blanks explain",
        description=(
            "Learns a study's contaminants from its negative controls, and from how features rise "
            "and fall with them, and takes those reads out of each sample. It allows for what "
            "leaked into the controls. A feature that is both a contaminant and a resident loses "
            "only part of its reads."
        ),
        citations=citations,
        examples={"remove_what_a_blank_explains": _remove_what_a_blank_explains_example},
        **signature(
            {
                "feature_table": (
                    FeatureTable[Frequency],
                    "Read counts of the samples and controls together. Do not rarefy or normalise "
                    "them first.",
                )
            },
            {
                "sample_metadata": (MetadataType, "Has a row for each sample and control."),
                "control_column": (Str, "The metadata column that marks the negative controls."),
                "control_value": (
                    Str,
                    "What that column says of one, in any letter case. Name several kinds, such as "
                    "extraction and PCR blanks, with commas between them.",
                ),
                "batch_column": (
                    Str,
                    "A metadata column, such as extraction kit or plate. Batches borrow from each "
                    "other as far as their kits are alike. A control whose cell is empty or NA "
                    "serves every batch.",
                ),
                "concentration_column": (
                    Str,
                    "A metadata column of DNA concentrations, measured before the libraries were "
                    "evened out. They reveal contaminants that no control caught. Cells may be "
                    "empty, '<0.1' or 'too low'.",
                ),
                "keep_features": (
                    Str,
                    "Ids of features that must lose nothing, such as spike-ins, with commas "
                    "between them.",
                ),
            },
            OUTPUTS,
        ),
    )


def _remove_what_a_blank_explains_example(use: Any) -> None:
    cleaned, _, stats = run(
        use,
        "decontaminate",
        ("table", "removed", "stats"),
        feature_table=use.init_artifact("counts", lambda: example_study.with_blank()[0]),
        sample_metadata=use.init_metadata("metadata", lambda: example_study.with_blank()[1]),
        control_column="kind",
        control_value="blank",
    )
    cleaned.assert_output_type("FeatureTable[Frequency]")
    stats.assert_has_line_matching("stats.tsv", "stool\tsample\tnone\t10000\t10000\t0\t.*")
