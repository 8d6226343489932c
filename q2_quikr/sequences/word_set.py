"""Counting a few known words in many sequences."""

import numpy as np

from ..runtime.jit import as_int, kernel_in_place
from .codes import Sequences
from .kmers import walk

_ENDINGS = 1 << 16


class WordSet:
    """Some k-mers, as `kmers_of` gives them."""

    def __init__(self, words: np.ndarray, k: int) -> None:
        self._words, self._k = np.unique(words).astype(np.int32), k
        # A table of the words' last bases spares nearly every k-mer the search among them.
        self._endings = np.bincount(self._words % _ENDINGS, minlength=_ENDINGS) > 0

    def count_in(self, sequences: Sequences) -> np.ndarray:
        """
        >>> WordSet(np.array([0b0001]), 2).count_in(Sequences.from_text(["ACAC", "TA", "CN"]))
        array([2, 0, 0])
        """
        counts = np.zeros(len(sequences), np.int64)
        kmers = np.empty(sequences.lengths.max(initial=0), np.int32)
        known = self._words, self._endings
        _count(sequences.codes, sequences.offsets, self._k, known, kmers, counts)
        return counts


@kernel_in_place
def _count(
    codes: np.ndarray,
    offsets: np.ndarray,
    k: int,
    known: tuple[np.ndarray, np.ndarray],
    kmers: np.ndarray,
    counts: np.ndarray,
) -> None:
    words, endings = known
    for row in range(len(counts)):
        for kmer in kmers[: walk(codes[offsets[row] : offsets[row + 1]], as_int(k), kmers)]:
            if endings[np.uint16(kmer & _ENDINGS - 1)]:
                for word in words:
                    counts[row] += word == kmer
