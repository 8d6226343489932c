"""The one walk along a sequence's k-mers.

A k-mer is a number with two bits for each base, the first base highest, so that numbers sort as
the words do: AC is 0b0001, and GT 0b1011.
"""

import numpy as np

from ..runtime.jit import as_int, hot_step, inline, kernel_in_place

NO_KMER = -1
# Sequences are turned and compared by their 8-mers, whatever `k` the matrix has.
OCTAMER = 8
OCTAMERS = 4**OCTAMER
_AT_ONCE = 4


@hot_step
def walk(sequence: np.ndarray, k: int, kmers: np.ndarray) -> int:
    """Write the k-mer that starts at each base, or `NO_KMER` if it holds an ambiguous one.

    `kmers` has 32 bits, so k is at most 15.

    Returns how many were written, which is `len(sequence) - k + 1` or none.
    """
    kmers = kmers[: max(len(sequence) + 1 - k, 0)]
    for start in range(len(kmers)):
        kmers[start] = 0
    # Bases are added to all k-mers at a time, which unlike rolling a word along is vectorised.
    for place in range(k % _AT_ONCE):
        _append(sequence[place:], 1, kmers)
    for place in range(k % _AT_ONCE, k, _AT_ONCE):
        _append(sequence[place:], _AT_ONCE, kmers)
    for start in range(len(kmers)):
        kmers[start] = max(kmers[start], np.int32(NO_KMER))
    return len(kmers)


@inline
def _append(codes: np.ndarray, bases: int, kmers: np.ndarray) -> None:
    for start in range(len(kmers)):
        kmer, seen = kmers[start], np.int32(0)
        for place in range(bases):
            code = np.int32(codes[np.uint64(start + place)])
            kmer, seen = np.int32(kmer << 2 | code), np.int32(seen | code)
        # Only the ambiguous code has bit 2, whose negative is all ones. The sign then stays.
        kmers[start] = np.int32(kmer | -(seen >> 2))


@hot_step
def octamer_at(sequence: np.ndarray, start: int) -> int:
    """Return one of the 8-mers that `walk` would."""
    word = 0
    for place in range(OCTAMER):
        word |= as_int(sequence[np.uint64(start + place)]) << 8 * place
    if word & 0x0404040404040404:
        return NO_KMER
    # Each step joins neighbouring fields, the earlier above the later.
    word = (word << 2 | word >> 8) & 0x000F000F000F000F
    word = (word << 4 | word >> 16) & 0x000000FF000000FF
    return (word << 8 | word >> 32) & 0xFFFF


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
