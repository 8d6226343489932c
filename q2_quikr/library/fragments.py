"""Reads that start all along their gene, as those of a tagmented library do."""

import numpy as np

from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.kmers import NO_KMER, kmers_of
from .tuning import END_WIDTH, LEAD, LEAST_SIGHTINGS

_WORD, _NEAR = 15, LEAD // 2


def share_of_fragments(reads: Sequences) -> float:
    """Return the share of reads whose first words mostly lie deeper in the others.

    Those whose first words no others hold are left out.

    >>> gene = "".join(np.random.default_rng(0).choice(list("ACGT"), 600))
    >>> share_of_fragments(Sequences.from_text(gene[start % 9 :] for start in range(50)))
    0.0
    >>> share_of_fragments(Sequences.from_text(gene[start:] for start in range(0, 500, 10))) > 0.8
    True
    """
    kmers = kmers_of(cut(reads, ends=END_WIDTH).codes, _WORD).reshape(-1, END_WIDTH)[:, :-_WORD]
    rows, places = np.nonzero(kmers != NO_KMER)
    words = kmers[rows, places].astype(np.int64) * 2 * END_WIDTH
    ordered, first = np.sort(words + places), places < _NEAR

    def others_before(limits: np.ndarray | int) -> np.ndarray:
        holders = ordered.searchsorted(words[first] + limits) - ordered.searchsorted(words[first])
        return np.bincount(rows[first], holders - 1, len(reads))

    near, every = others_before(places[first] + _NEAR), others_before(END_WIDTH)
    telling = every >= LEAST_SIGHTINGS * _NEAR
    return float(np.count_nonzero(telling & (2 * near < every)) / max(telling.sum(), 1))
