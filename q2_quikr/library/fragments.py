"""Reads that start all along their gene, as those of a tagmented library do."""

import numpy as np

from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.kmers import NO_KMER, kmers_of
from .tuning import END_WIDTH, LEAST_SIGHTINGS, RAGGED_START

_WORD = 15


def share_of_fragments(reads: Sequences) -> float:
    """Return the share of reads whose words mostly lie at other places in the other reads.

    Those that share no word with several others are left out.

    >>> gene = "".join(np.random.default_rng(0).choice(list("ACGT"), 600))
    >>> share_of_fragments(Sequences.from_text(gene[start % 9 :] for start in range(50)))
    0.0
    >>> share_of_fragments(Sequences.from_text(gene[start:] for start in range(0, 500, 10))) > 0.8
    True
    """
    kmers = kmers_of(cut(reads, ends=END_WIDTH).codes, _WORD).reshape(-1, END_WIDTH)[:, :-_WORD]
    rows, places = np.nonzero(kmers != NO_KMER)
    words = kmers[rows, places].astype(np.int64) * 2 * END_WIDTH
    ordered = np.sort(words + places)

    def others_within(distance: int) -> np.ndarray:
        first, last = np.maximum(places - distance, 0), places + distance
        return ordered.searchsorted(words + last, "right") - ordered.searchsorted(words + first) - 1

    others = others_within(END_WIDTH)
    shared = others >= LEAST_SIGHTINGS
    astray = shared & (2 * others_within(RAGGED_START) < others)
    of_read, astray_of_read = (np.bincount(rows, each, len(reads)) for each in (shared, astray))
    return float(np.count_nonzero(2 * astray_of_read > of_read) / max(np.count_nonzero(of_read), 1))
