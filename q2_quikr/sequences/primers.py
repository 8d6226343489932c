"""The region of a reference that a pair of primers amplifies."""

import numpy as np

from ..runtime.threads import map_in_threads, slices
from .codes import Sequences
from .cutting import cut
from .iupac import MAX_PRIMER_LENGTH, allowed_bases, other_strand
from .primer_sites import find_sites

# Below this share of matching references, the primers are wrong rather than selective.
MIN_MATCHED_SHARE = 0.05
_SEQUENCES_PER_TASK = 2048


def cut_amplicons(
    sequences: Sequences, f_primer: str | None, r_primer: str | None, jobs: int = 1
) -> tuple[Sequences, np.ndarray]:
    """Cut each sequence to what lies between the primers, on whichever strand holds them.

    Parameters
    ----------
    f_primer, r_primer
        Both 5' to 3', as ordered from a supplier. Without one, that end is left as it is.
        One mismatch is allowed for every eight bases.

    Returns
    -------
    amplicons
        Without the primers, and starting at the forward one.
    matched
        The index in `sequences` of each amplicon.

    Raises
    ------
    ValueError
        If a primer is not DNA, or almost no sequence holds the primers.
    """
    forward, reverse = allowed_bases(f_primer), allowed_bases(r_primer)
    starts, ends, backward = _find_amplicons(sequences, forward, other_strand(reverse), jobs)
    matched = np.flatnonzero(ends > starts)
    if len(matched) < MIN_MATCHED_SHARE * len(sequences):
        raise ValueError(
            f"The primers match only {len(matched):,} of {len(sequences):,} references. "
            + _likely_cause(sequences, f_primer, r_primer)
        )
    if f_primer and r_primer and backward[matched].mean() > 0.9:
        raise ValueError(
            f"The primers look swapped: {f_primer!r} and {r_primer!r} match almost only the "
            "references' other strand. Exchange f_primer and r_primer."
        )
    return cut(sequences, matched, starts[matched], ends[matched], backward[matched]), matched


def _find_amplicons(
    sequences: Sequences, left: np.ndarray, right: np.ndarray, jobs: int
) -> np.ndarray:
    """Return rows of each amplicon's start, end and strand; zeros where there is none."""

    def between(some: Sequences, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        starts, ends, misses = 0 * some.lengths, some.lengths, 0 * some.lengths
        if len(left):
            sites = find_sites(some, left, 0, ends)
            starts, misses = sites["end"], sites["misses"]
        if len(right):
            sites = find_sites(some, right, np.where(starts < 0, ends, starts), ends)
            ends, misses = sites["end"] - len(right), misses + sites["misses"]
        found = (starts >= 0) & (ends > starts)
        return np.array([starts * found, ends * found, np.where(found, misses, MAX_PRIMER_LENGTH)])

    def find(part: slice) -> np.ndarray:
        some = Sequences(sequences.codes, sequences.offsets[part.start : part.stop + 1])
        ahead, behind = between(some, left, right), between(some, *map(other_strand, (right, left)))
        backward = behind[2] < ahead[2]
        return np.vstack([np.where(backward, behind, ahead)[:2], backward])

    tasks = slices(len(sequences), _SEQUENCES_PER_TASK)
    return np.hstack(list(map_in_threads(find, tasks, jobs)))


def _likely_cause(sequences: Sequences, f_primer: str | None, r_primer: str | None) -> str:
    sample = sequences.take(range(0, len(sequences), max(1, len(sequences) // 500)))

    def binds(left: np.ndarray, right: np.ndarray) -> bool:
        starts, ends, _ = _find_amplicons(sample, left, right, jobs=1)
        return bool(np.mean(ends > starts) >= MIN_MATCHED_SHARE)

    if binds(allowed_bases(f_primer), allowed_bases(r_primer)):
        return f"The r_primer {r_primer!r} looks reverse-complemented. Give both 5' to 3'."
    for name, primer in (("f_primer", f_primer), ("r_primer", r_primer)):
        if primer and not binds(allowed_bases(primer), allowed_bases(None)):
            return (
                f"The {name} {primer!r} is not found. It may target another gene or carry an "
                "adapter, or the references may be cut to the region already: then give no primers."
            )
    return "Each primer is found, but they do not face each other. Give both 5' to 3'."
