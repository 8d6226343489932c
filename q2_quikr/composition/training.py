"""From named sequences to a reference."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import defaults as common
from ..defaults import composition as defaults
from ..naming.calibration import calibrate
from ..naming.evidence import IndexedReference
from ..sequences.codes import AMBIGUOUS, Sequences
from ..sequences.cutting import cut
from ..sequences.kmers import NO_KMER, kmers_of
from ..sequences.primers import cut_amplicons
from ..sequences.reference import Reference, TrainingSummary
from ..sequences.strands import against_the_rest


def train(
    ids: Sequence[str],
    sequences: Sequences,
    labels: Sequence[str] | None = None,
    k: int = defaults.K,
    f_primer: str | None = None,
    r_primer: str | None = None,
    jobs: int = common.JOBS,
) -> Reference:
    """Prepare reference sequences for `reconstruct` and `classify`, and calibrate their names.

    Parameters
    ----------
    labels
        The lineage of each sequence, with ranks separated by semicolons.
    f_primer, r_primer
        If given, sequences are cut to the amplicon, and those without one are left out.

    Raises
    ------
    ValueError
        If `k` is out of range, the primers do not match, or no sequence holds a k-mer.

    Examples
    --------
    >>> reference = train(["a", "b"], Sequences.from_text(["ACGUACGUA", "ACG"]), ["A; B", "A; C"])
    >>> reference.ids, reference.summary.too_short, reference.calibration.fitted
    (['a'], 1, False)
    """
    reference = select(ids, sequences, labels, k, (f_primer, r_primer), jobs)
    return replace(reference, calibration=calibrate(IndexedReference(reference, jobs), jobs))


def select(
    ids: Sequence[str],
    sequences: Sequences,
    labels: Sequence[str] | None,
    k: int,
    primers: tuple[str | None, str | None],
    jobs: int,
) -> Reference:
    """Return the usable references, cut to the primers and turned to one strand."""
    f_primer, r_primer = primers
    if not 1 <= k <= defaults.MAX_K:
        raise ValueError(f"k is {k}. Choose from 1 to {defaults.MAX_K}.")
    if len(ids) != len(sequences) or (labels is not None and len(labels) != len(ids)):
        raise ValueError("Give one id, and one label if any, for each sequence.")
    sequences.check()
    kept = np.arange(len(ids))
    if f_primer or r_primer:
        sequences, kept = cut_amplicons(sequences, f_primer, r_primer, jobs)
    countable = _hold_a_kmer(sequences, k)
    if not countable.any():
        raise ValueError(
            f"None of the {len(sequences):,} references has {k} unambiguous bases in a row. "
            "Check that they are DNA or RNA, or lower k."
        )
    summary = TrainingSummary(
        len(ids), len(ids) - len(kept), int((~countable).sum()), f_primer, r_primer
    )
    if not countable.all():
        sequences, kept = cut(sequences, np.flatnonzero(countable)), kept[countable]
    turned = against_the_rest(sequences, jobs)
    return Reference(
        ids=[ids[index] for index in kept],
        sequences=cut(sequences, flipped=turned) if turned.any() else sequences,
        turned=turned,
        labels=None if labels is None else [labels[index] for index in kept],
        k=k,
        summary=summary,
    )


def _hold_a_kmer(sequences: Sequences, k: int) -> np.ndarray:
    # Nearly all start with one, which spares a walk along them.
    held = cut(sequences, ends=k).codes.reshape(-1, k).max(axis=1, initial=0) < AMBIGUOUS
    for row in np.flatnonzero(~held):
        held[row] = (kmers_of(sequences[row], k) != NO_KMER).any()
    return held
