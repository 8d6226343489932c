"""The words in the starts of some reads, and how many reads hold each."""

import numpy as np

from ..runtime.jit import kernel_in_place
from ..sequences.codes import Sequences
from ..sequences.kmers import NO_KMER, kmers_of

# `places` is the sum of its first places in the reads that hold it.
HELD_WORD = np.dtype([(name, np.int32) for name in ("word", "reads", "places", "last_read")])


def held_words(starts: Sequences, width: int, k: int) -> np.ndarray:
    """Return the `HELD_WORD`s of starts that all have `width` bases. A repeat counts once.

    >>> held_words(Sequences.from_text(["AAAC", "TTAC"]), 4, 2)[["reads", "places"]].tolist()
    [(1, 0), (2, 4), (1, 0), (1, 1)]
    """
    kmers = kmers_of(starts.codes, k).reshape(-1, width)
    words = np.empty(kmers.size, HELD_WORD)
    table = np.zeros(2 << kmers.size.bit_length(), np.int32)
    return words[: _count(kmers, width + 1 - k, table, words)]


@kernel_in_place
def _count(kmers: np.ndarray, places: int, table: np.ndarray, words: np.ndarray) -> int:
    count = 0
    for row in range(len(kmers)):
        for place in range(places):
            kmer = kmers[row, place]
            if kmer == NO_KMER:
                continue
            slot = kmer * 0x9E3779B1 >> 16 & len(table) - 1
            while table[slot] and words[table[slot] - 1]["word"] != kmer:
                slot = slot + 1 & len(table) - 1
            if not table[slot]:
                new, table[slot], count = words[count], count + 1, count + 1
                new["word"], new["reads"], new["places"], new["last_read"] = kmer, 0, 0, -1
            word = words[table[slot] - 1]
            if word["last_read"] != row:
                word["reads"] += 1
                word["places"] += place
                word["last_read"] = row
    return count
