"""From named sequences to a reference."""

from collections.abc import Sequence

import numpy as np

from .. import defaults as common
from ..defaults import composition as defaults
from ..runtime.jit import kernel
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import AMBIGUOUS, Sequences
from ..sequences.octamers import OCTAMERS, OTHER_STRAND, list_distinct_octamers
from ..sequences.primers import cut_amplicons
from ..sequences.reference import Reference, TrainingSummary

_STRAND_SETTERS = 1024
# Standard deviations of evidence needed to turn a sequence. Unrelated ones are left as given.
_CLEAR_EVIDENCE = 6.0
_SEQUENCES_PER_TASK = 8192


def train(
    ids: Sequence[str],
    sequences: Sequences,
    labels: Sequence[str] | None = None,
    k: int = defaults.K,
    f_primer: str | None = None,
    r_primer: str | None = None,
    jobs: int = common.JOBS,
) -> Reference:
    """Prepare reference sequences for `reconstruct`.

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
    """
    if not 1 <= k <= defaults.MAX_K:
        raise ValueError(f"k is {k}. Choose from 1 to {defaults.MAX_K}.")
    if len(ids) != len(sequences) or (labels is not None and len(labels) != len(ids)):
        raise ValueError("Give one id, and one label if any, for each sequence.")
    sequences.check()
    kept = np.arange(len(ids))
    if f_primer or r_primer:
        sequences, kept = cut_amplicons(sequences, f_primer, r_primer, jobs)
    countable = _hold_a_kmer(sequences.codes, sequences.offsets, k)
    if not countable.any():
        raise ValueError(
            f"None of the {len(sequences):,} references has {k} unambiguous bases in a row. "
            "Check that they are DNA or RNA, or lower k."
        )
    summary = TrainingSummary(
        len(ids), len(ids) - len(kept), int((~countable).sum()), f_primer, r_primer
    )
    if not countable.all():
        sequences, kept = sequences.take(np.flatnonzero(countable)), kept[countable]
    turned = _on_other_strand(sequences, jobs)
    return Reference(
        ids=[ids[index] for index in kept],
        sequences=sequences.flipped(turned),
        turned=turned,
        labels=None if labels is None else [labels[index] for index in kept],
        k=k,
        summary=summary,
    )


def _on_other_strand(sequences: Sequences, jobs: int) -> np.ndarray:
    """Mark the sequences that lie against the rest."""
    codes, offsets = sequences.codes, sequences.offsets
    holders = np.zeros(OCTAMERS, np.int64)
    turned = np.zeros(len(sequences), bool)
    setters = np.unique(np.linspace(0, len(sequences) - 1, _STRAND_SETTERS).astype(np.int64))
    # The first setters had little to compare with, so a second sweep lets them turn.
    for counted in (0, 1):
        _vote(codes, offsets, setters, OTHER_STRAND, holders, turned, counted, 1)
    others = np.setdiff1d(np.arange(len(sequences)), setters)

    def vote(part: slice) -> None:
        _vote(codes, offsets, others[part], OTHER_STRAND, holders, turned, 0, 0)

    list(map_in_threads(vote, slices(len(others), _SEQUENCES_PER_TASK), jobs))
    if 0.25 < turned.mean() < 0.75:
        # With no clear majority, take the strand richer in A and G, as ribosomal RNA is.
        bases = np.bincount(sequences.take(setters).flipped(turned[setters]).codes, minlength=4)
        return turned ^ (bases[0] + bases[2] < bases[1] + bases[3])
    return turned ^ (turned.mean() > 0.5)


@kernel
def _vote(
    codes: np.ndarray,
    offsets: np.ndarray,
    voters: np.ndarray,
    other_strand: np.ndarray,
    holders: np.ndarray,
    turned: np.ndarray,
    counted_before: int,
    count_after: int,
) -> None:
    """Turn each voter whose 8-mers are clearly commoner in `holders` on the other strand."""
    seen, octamers = np.zeros(OCTAMERS, np.uint8), np.empty(OCTAMERS + 1, np.uint16)
    worth = np.empty(_STRAND_SETTERS + 1, np.float64)
    for count in range(len(worth)):
        worth[count] = np.log(1.0 + count)
    for index in voters:
        found = list_distinct_octamers(codes[offsets[index] : offsets[index + 1]], seen, octamers)
        if counted_before:
            for octamer in octamers[:found]:
                holders[other_strand[octamer] if turned[index] else octamer] -= 1
        total = squares = 0.0
        for octamer in octamers[:found]:
            vote = worth[holders[other_strand[octamer]]] - worth[holders[octamer]]
            total += vote
            squares += vote * vote
        turned[index] = total > _CLEAR_EVIDENCE * np.sqrt(squares)
        if count_after:
            for octamer in octamers[:found]:
                holders[other_strand[octamer] if turned[index] else octamer] += 1


@kernel
def _hold_a_kmer(codes: np.ndarray, offsets: np.ndarray, k: int) -> np.ndarray:
    found = np.zeros(len(offsets) - 1, np.bool_)
    for index in range(len(found)):
        run = 0
        for code in codes[offsets[index] : offsets[index + 1]]:
            run = 0 if code == AMBIGUOUS else run + 1
            if run == k:
                found[index] = True
                break
    return found
