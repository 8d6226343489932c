"""The `decontaminate` action."""

import biom
import numpy as np
import pandas as pd
from qiime2 import Metadata

from ..defaults.sources import CONTROL, SAMPLE
from ..runtime.messages import first_few
from ..runtime.threads import with_progress
from .counts import in_order_of_id
from .metadata_cells import (
    cells_of,
    key_of,
    shared_samples,
    stated_cells,
    tally,
)

_NO_BATCH = "none"


def decontaminate(
    feature_table: biom.Table,
    sample_metadata: Metadata,
    control_column: str,
    control_value: str,
    batch_column: str | None = None,
) -> (biom.Table, biom.Table, pd.DataFrame):  # type: ignore[syntax]
    from ..sources.contamination import contaminant_reads, find_kit
    from ..sources.samples import Sample

    counts, samples, features = in_order_of_id(feature_table)
    metadata = _described(sample_metadata.to_dataframe(), samples)
    is_control = _controls(metadata, control_column, control_value)
    batches = _batches(metadata, batch_column)
    reads = counts.sum(axis=1).A1
    controls, leaked = np.zeros((2, len(samples)), np.int64)
    notes = np.where(is_control, "no-sample", "none").astype(object)
    removed = counts * 0

    of_samples = np.unique(batches[~is_control])
    for batch in with_progress(of_samples, len(of_samples), "batch"):
        members = np.flatnonzero(~is_control & (batches == batch))
        blanks = np.flatnonzero(is_control & ((batches == batch) | (batches == _NO_BATCH)))
        kit = find_kit([Sample.of_row(counts, row) for row in blanks], counts[members])
        leaked[blanks] = np.maximum(leaked[blanks], kit.leaked)
        notes[blanks[~kit.used & (notes[blanks] != "none")]] = "too-few-reads"
        notes[blanks[kit.used]] = "none"
        controls[members] = kit.used.sum()
        if kit.profile is None:
            notes[members] = "no-usable-control" if len(blanks) else "no-control"
            continue
        for row in members:
            cells = slice(*counts.indptr[row : row + 2])
            removed.data[cells] = contaminant_reads(Sample.of_row(counts, row), kit.profile)

    if (notes[~is_control] == "no-control").all():
        raise ValueError(
            f"No batch has both samples and a control. The samples are in "
            f"{tally(batches[~is_control])}, and the controls in {tally(batches[is_control])}. "
            "Correct the batches, or leave a control's batch empty so that it serves them all."
        )
    lost = removed.sum(axis=1).A1
    notes[2 * lost > reads] = "mostly-contamination"
    notes[reads == 0] = "empty"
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
    return np.array([named.get(sample, _NO_BATCH) for sample in metadata.index], object)
