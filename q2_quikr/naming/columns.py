"""K-mer frequencies: the paper's equations (4) and (6)."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..defaults.composition import MAX_MATRIX_ENTRIES
from ..runtime.jit import kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import Sequences, offsets_of
from ..sequences.cutting import cut
from ..sequences.kmers import NO_KMER, walk
from ..sequences.reference import Reference

_SEQUENCES_PER_TASK = 4096


class Columns(NamedTuple):
    """Sparse columns that each sum to 1.

    Column `j` holds `scales[j] * counts[i]` in row `kmers[i]`, for `i` from `offsets[j]` to
    `offsets[j + 1]`. A row that is listed twice adds up.
    """

    offsets: np.ndarray
    kmers: np.ndarray
    counts: np.ndarray
    scales: np.ndarray


def kmer_names(k: int) -> list[str]:
    """Name the matrix's rows.

    >>> kmer_names(2)[:5]
    ['AA', 'AC', 'AG', 'AT', 'CA']
    """
    return ["".join(letters) for letters in product("ACGT", repeat=k)]


def kmer_matrix(reference: Reference) -> sparse.csc_matrix:
    """Return the paper's matrix A for the sequences on the strands they were given on.

    K-mers that hold an ambiguous base are not counted, so every column sums to 1.
    """
    columns = count_columns(cut(reference.sequences, flipped=reference.turned), reference.k)
    matrix = as_sparse(columns, reference.k)
    matrix.sort_indices()
    return matrix


def count_columns(sequences: Sequences, k: int, jobs: int = 1) -> Columns:
    """Return a column for each whole sequence."""
    room = int(np.minimum(sequences.lengths, 4**k).sum())
    if room > MAX_MATRIX_ENTRIES:
        raise ValueError(
            f"At k = {k} the matrix could have {room:,} entries; the limit is "
            f"{MAX_MATRIX_ENTRIES:,}. Train with primers, fewer references or a lower k. "
            "With fit_window on, `reconstruct` never forms the matrix."
        )
    # Pages that stay untouched take no memory, and nothing is held twice.
    kmers, counts = np.empty(room, np.uint16), np.empty(room, np.float32)
    sizes, scales, used = [], [], 0

    def count(part: slice) -> Columns:
        offsets = sequences.offsets[part.start : part.stop + 1]
        some = new_columns(len(offsets) - 1, offsets[-1] - offsets[0])
        walked = np.empty(np.diff(offsets).max(initial=0), np.int32)
        _count(sequences.codes, offsets, k, walked, np.zeros(4**k, np.float32), some)
        return some

    for part in map_in_threads(count, slices(len(sequences), _SEQUENCES_PER_TASK), jobs):
        size = part.offsets[-1]
        kmers[used : used + size], counts[used : used + size] = (
            part.kmers[:size],
            part.counts[:size],
        )
        sizes.append(np.diff(part.offsets))
        scales.append(part.scales)
        used += size
    offsets = offsets_of(np.concatenate(sizes))
    return Columns(offsets, kmers[:used], counts[:used], np.concatenate(scales))


def new_columns(count: int, entries: int) -> Columns:
    offsets = np.zeros(count + 1, np.int64)
    return Columns(
        offsets, np.empty(entries, np.uint16), np.ones(entries, np.float32), np.empty(count)
    )


def as_sparse(columns: Columns, k: int) -> sparse.csc_matrix:
    frequencies = np.repeat(columns.scales, np.diff(columns.offsets))
    frequencies *= columns.counts
    shape = (4**k, len(columns.scales))
    return sparse.csc_matrix((frequencies, columns.kmers, columns.offsets), shape)


@step
def list_kmers(sequence: np.ndarray, k: int, walked: np.ndarray, kmers: np.ndarray) -> int:
    """Write the row of each k-mer with no ambiguous base to `kmers`, and return how many."""
    found = 0
    for kmer in walked[: walk(sequence, k, walked)]:
        # Writing always, and moving on only for a k-mer, spares a branch.
        kmers[np.uint64(found)] = kmer
        found += kmer != NO_KMER
    return found


@kernel_in_place
def _count(
    codes: np.ndarray,
    offsets: np.ndarray,
    k: int,
    walked: np.ndarray,
    tally: np.ndarray,
    columns: Columns,
) -> None:
    """`tally` has a count for each k-mer, and is zero between sequences."""
    for column in range(len(columns.scales)):
        used = columns.offsets[column]
        listed = columns.kmers[used:]
        total = list_kmers(codes[offsets[column] : offsets[column + 1]], k, walked, listed)
        for row in listed[:total]:
            tally[row] += 1
        for row in listed[:total]:
            if tally[row]:
                columns.kmers[used], columns.counts[used], tally[row] = row, tally[row], 0
                used += 1
        columns.offsets[column + 1], columns.scales[column] = used, 1 / max(total, 1)
