"""The `decontaminate` action."""

from typing import Any

import biom
import numpy as np
import pandas as pd
from q2_types.feature_table import FeatureTable, Frequency
from qiime2 import Metadata
from qiime2.plugin import Metadata as MetadataType
from qiime2.plugin import Plugin, Str

from ...defaults.contamination import CONTROL, NO_BATCH, SAMPLE
from ...runtime.messages import first_few
from .. import example_study
from ..counts import in_order_of_id
from ..described import CITATIONS, Described, signature
from ..examples import run
from ..metadata_cells import cells_of, key_of, shared_samples, stated_cells, tally
from ..types import decontamination_stats


def decontaminate(
    feature_table: biom.Table,
    sample_metadata: Metadata,
    control_column: str,
    control_value: str,
    batch_column: str | None = None,
) -> (biom.Table, biom.Table, pd.DataFrame):  # type: ignore[syntax]
    from ...contamination.batches import find_contamination

    counts, samples, features = in_order_of_id(feature_table)
    metadata = _described(sample_metadata.to_dataframe(), samples)
    is_control = _controls(metadata, control_column, control_value)
    batches = _batches(metadata, batch_column)
    removed, controls, leaked, notes = find_contamination(counts, is_control, batches)
    reads = counts.sum(axis=1).A1
    if not np.isin(batches[is_control], [NO_BATCH, *batches[~is_control]]).any():
        raise ValueError(
            f"No batch has both samples and a control. The samples are in "
            f"{tally(batches[~is_control])}, and the controls in {tally(batches[is_control])}. "
            "Correct the batches, or leave a control's batch empty so that it serves them all."
        )
    lost = removed.sum(axis=1).A1
    stats = pd.DataFrame(
        {
            "role": np.where(is_control, CONTROL, SAMPLE),
            "batch": batches,
            "reads": reads,
            "kept": (reads - lost) * ~is_control,
            "removed": lost,
            "set-aside": reads * is_control,
            "controls": controls,
            "contamination": lost / np.maximum(reads, 1),
            "leakage": leaked / np.maximum(reads, 1),
            "note": notes,
        },
        pd.Index(samples, name="id"),
    )
    held = np.flatnonzero(counts[~is_control].getnnz(axis=0))
    ids = [features[feature] for feature in held], list(stats.index[~is_control])
    kept, taken = (part[~is_control][:, held].T.tocsr() for part in (counts - removed, removed))
    taken.eliminate_zeros()
    return biom.Table(kept, *ids), biom.Table(taken, *ids), stats


def _described(metadata: pd.DataFrame, samples: list[str]) -> pd.DataFrame:
    missing = sorted(set(samples) - set(shared_samples(metadata, samples)))
    if missing:
        raise ValueError(
            f"The metadata has no row for {first_few(missing)}, which may be samples or controls. "
            "Add them, or filter them out of the table."
        )
    return metadata.loc[samples]


def _controls(metadata: pd.DataFrame, column: str, value: str) -> np.ndarray:
    cells = cells_of(metadata, column, "control_column")
    typed = [cells.get(sample, "") for sample in metadata.index]
    is_control = np.array([key_of(cell) == key_of(value) for cell in typed])
    if is_control.all() or not is_control.any():
        raise ValueError(
            f"{'Every' if is_control.any() else 'No'} sample of the table is marked {value!r} in "
            f"the column {column!r}, which holds {tally(typed)}. Set control_value to what marks "
            "the blanks alone, and give a table that holds both blanks and samples."
        )
    return is_control


def _batches(metadata: pd.DataFrame, column: str | None) -> np.ndarray:
    named = {} if column is None else stated_cells(metadata, column, "batch_column")
    return np.array([named.get(sample, NO_BATCH) for sample in metadata.index], object)


OUTPUTS: Described = {
    "table": (FeatureTable[Frequency], "The samples' own reads. The controls are left out."),
    "removed": (FeatureTable[Frequency], "The reads that were taken out of each sample."),
    "stats": (
        decontamination_stats.DecontaminationStats,
        "What became of every read of each sample and control, and which samples could not be "
        "cleaned. View it with plot-contaminants.",
    ),
}


def register(plugin: Plugin) -> None:
    # The method is our own. That blanks hold some of the samples is these authors' point.
    citations = [CITATIONS["austin2023scrub"]]
    plugin.methods.register_function(
        function=decontaminate,
        name="Remove the reads that blanks explain",
        description=(
            "Learns each batch's contaminants from its negative controls, after allowing for what "
            "leaked into them from the samples, and takes those reads out of each sample. A "
            "feature that is both a contaminant and a resident loses only part of its reads."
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
                "control_value": (Str, "What that column says of one, in any letter case."),
                "batch_column": (
                    Str,
                    "A metadata column, such as extraction kit or plate. Each sample is cleaned by "
                    "the controls of its batch, and by those whose cell is empty or NA.",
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
