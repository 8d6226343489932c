"""A study's samples, each cleaned by the blanks of its batch."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..defaults.contamination import NO_BATCH
from ..runtime.threads import with_progress
from .pooling import Well
from .removal import contaminant_reads, find_kit


class Contamination(NamedTuple):
    """For each well: the reads `removed`, the `controls` used, the reads `leaked` in, a note."""

    removed: sparse.csr_matrix
    controls: np.ndarray
    leaked: np.ndarray
    notes: np.ndarray


def find_contamination(
    counts: sparse.csr_matrix, is_control: np.ndarray, batches: np.ndarray
) -> Contamination:
    reads = counts.sum(axis=1).A1
    controls, leaked = np.zeros((2, len(reads)), np.int64)
    notes = np.where(is_control, "no-sample", "none").astype(object)
    removed = counts * 0

    of_samples = np.unique(batches[~is_control])
    for batch in with_progress(of_samples, len(of_samples), "batch"):
        members = np.flatnonzero(~is_control & (batches == batch))
        blanks = np.flatnonzero(is_control & ((batches == batch) | (batches == NO_BATCH)))
        kit = find_kit([Well.of_row(counts, row) for row in blanks], counts[members])
        leaked[blanks] = np.maximum(leaked[blanks], kit.leaked)
        notes[blanks[~kit.used & (notes[blanks] != "none")]] = "too-few-reads"
        notes[blanks[kit.used]] = "none"
        controls[members] = kit.used.sum()
        if kit.profile is None:
            notes[members] = "no-usable-control" if len(blanks) else "no-control"
            continue
        for row in members:
            cells = slice(*counts.indptr[row : row + 2])
            removed.data[cells] = contaminant_reads(Well.of_row(counts, row), kit.profile)

    notes[reads < 2 * removed.sum(axis=1).A1] = "mostly-contamination"
    notes[reads == 0] = "empty"
    return Contamination(removed, controls, leaked, notes)
