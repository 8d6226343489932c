"""K-mer frequencies: the paper's equations (4) and (6)."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..defaults.composition import MAX_MATRIX_ENTRIES
from ..runtime.jit import kernel, step
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import AMBIGUOUS, Sequences, offsets_of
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
    columns = count_columns(reference.sequences.flipped(reference.turned), reference.k)
    frequencies = np.repeat(columns.scales, np.diff(columns.offsets))
    frequencies *= columns.counts
    shape = (4**reference.k, len(reference.ids))
    matrix = sparse.csc_matrix((frequencies, columns.kmers, columns.offsets), shape)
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
    sizes, totals, used = [], [], 0

    def count(part: slice) -> tuple[np.ndarray, ...]:
        return _count(sequences.codes, sequences.offsets[part.start : part.stop + 1], k)

    for part in map_in_threads(count, slices(len(sequences), _SEQUENCES_PER_TASK), jobs):
        end = used + len(part[0])
        kmers[used:end], counts[used:end] = part[:2]
        sizes.append(part[2])
        totals.append(part[3])
        used = end
    scales = 1 / np.maximum(np.concatenate(totals), 1)
    return Columns(offsets_of(np.concatenate(sizes)), kmers[:used], counts[:used], scales)


@step
def list_kmers(sequence: np.ndarray, k: int, kmers: np.ndarray) -> int:
    """Write the row of each k-mer with no ambiguous base to `kmers`, and return how many."""
    mask = (1 << 2 * k) - 1
    row = run = found = 0
    for position in range(len(sequence)):
        code = sequence[position]
        row = (row << 2 | code & 3) & mask
        run = 0 if code == AMBIGUOUS else run + 1
        if run >= k:
            kmers[np.uint64(found)] = row
            found += 1
    return found


@step
def drain(tally: np.ndarray, listed: np.ndarray, kmers: np.ndarray, counts: np.ndarray) -> int:
    """Move the listed rows of a dense tally to a sparse column, and return its size."""
    size = 0
    for row in listed:
        if tally[row]:
            kmers[size], counts[size] = row, tally[row]
            tally[row] = 0
            size += 1
    return size


@kernel
def _count(codes: np.ndarray, offsets: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    room = offsets[-1] - offsets[0]
    listed, kmers = np.empty(room, np.uint16), np.empty(room, np.uint16)
    counts = np.empty(room, np.float32)
    sizes, totals = np.zeros(len(offsets) - 1, np.int64), np.zeros(len(offsets) - 1, np.int64)
    tally = np.zeros(1 << 2 * k, np.float64)
    used = 0
    for index in range(len(sizes)):
        totals[index] = list_kmers(codes[offsets[index] : offsets[index + 1]], k, listed)
        for row in listed[: totals[index]]:
            tally[row] += 1
        sizes[index] = drain(tally, listed[: totals[index]], kmers[used:], counts[used:])
        used += sizes[index]
    return kmers[:used], counts[:used], sizes, totals
