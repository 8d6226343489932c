"""The one walk along a sequence's k-mers.

A k-mer is a number with two bits for each base, the first base highest, so that numbers sort as
the words do: AC is 0b0001, and GT 0b1011.
"""

import numpy as np

from ..runtime.jit import as_int, kernel_in_place, step
from .codes import AMBIGUOUS

NO_KMER = -1
# Sequences are turned and compared by their 8-mers, whatever `k` the matrix has.
OCTAMER = 8
OCTAMERS = 4**OCTAMER


@step
def walk(sequence: np.ndarray, k: int, kmers: np.ndarray) -> int:
    """Write the k-mer that starts at each base, or `NO_KMER` if it holds an ambiguous one.

    Returns how many were written, which is `len(sequence) - k + 1` or none.
    """
    mask = (1 << 2 * k) - 1
    kmer, clean_from = 0, k - 1
    for end in range(len(sequence)):
        code = as_int(sequence[end])
        # The new base comes in at the bottom, and the mask drops the oldest from the top.
        kmer = kmer << 2 | code & 3
        clean_from = end + k if code == AMBIGUOUS else clean_from
        kmers[np.uint64(max(end + 1 - k, 0))] = kmer & mask if end >= clean_from else NO_KMER
    return max(len(sequence) + 1 - k, 0)


def kmers_of(codes: np.ndarray, k: int) -> np.ndarray:
    """Return the k-mer that starts at each base; `NO_KMER` where there is none.

    >>> kmers_of(np.array([0, 1, 2, 3, 4], np.uint8), 2).tolist()
    [1, 6, 11, -1, -1]
    """
    kmers = np.full(len(codes), NO_KMER, np.int32)
    _walk(codes, k, kmers)
    return kmers


def bases_of_kmers(k: int) -> np.ndarray:
    """Return a row of base codes for every k-mer."""
    return (np.arange(4**k)[:, None] >> 2 * np.arange(k)[::-1] & 3).astype(np.uint8)


@kernel_in_place
def _walk(codes: np.ndarray, k: int, kmers: np.ndarray) -> None:
    walk(codes, k, kmers)
