"""From named sequences to a reference."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import defaults as common
from ..defaults import composition as defaults
from ..naming.calibration import calibrate
from ..naming.evidence import IndexedReference
from ..runtime.messages import first_few
from ..sequences.codes import AMBIGUOUS, Sequences
from ..sequences.cutting import cut
from ..sequences.kmers import NO_KMER, kmers_of
from ..sequences.primers import cut_amplicons
from ..sequences.reference import Reference, TrainingSummary
from ..sequences.strands import against_the_rest

_FEW_TAXA = 10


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
        If `k` is out of range, the primers do not match, no sequence holds a k-mer, or the labels
        start with ids.

    Examples
    --------
    >>> reference = train(["a", "b"], Sequences.from_text(["ACGUACGUA", "ACG"]), ["A; B", "A; C"])
    >>> reference.ids, reference.summary.too_short, reference.calibration.fitted
    (['a'], 1, False)
    """
    _refuse_ids_as_taxa(labels or [])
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


def _refuse_ids_as_taxa(labels: Sequence[str]) -> None:
    """Every reference would be a domain of its own, and no query would get a name."""
    starts = [label.split(";", 2) for label in set(labels) if ";" in label]
    tops, seconds = ({start[level].strip() for start in starts} for level in (0, 1))
    if len(tops) > max(0.9 * len(labels), 2 * len(seconds), _FEW_TAXA):
        raise ValueError(
            f"The {len(labels):,} lineages have {len(tops):,} different top levels, such as "
            f"{first_few(sorted(tops), 3)}, which look like ids. Take them out, so that each "
            "lineage starts with its domain or kingdom."
        )


def _hold_a_kmer(sequences: Sequences, k: int) -> np.ndarray:
    # Nearly all start with one, which spares a walk along them.
    held = cut(sequences, ends=k).codes.reshape(-1, k).max(axis=1, initial=0) < AMBIGUOUS
    for row in np.flatnonzero(~held):
        held[row] = (kmers_of(sequences[row], k) != NO_KMER).any()
    return held
