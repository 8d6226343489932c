"""Sequences that the library made: those with an adapter or a primer inside them."""

from functools import cache

import numpy as np

from ..sequences.codes import AMBIGUOUS, Sequences
from ..sequences.cutting import cut
from ..sequences.iupac import other_strand
from ..sequences.kmers import NO_KMER, kmers_of
from ..sequences.primer_sites import NO_SITE, find_sites
from ..sequences.word_set import WordSet
from .layout import Amplicon
from .primer_list import adapters
from .tuning import DEAD_STRETCH, LEAST_ADAPTER_WORDS

_K = 13


def hold_adapters(sequences: Sequences, least_words: int = LEAST_ADAPTER_WORDS) -> np.ndarray:
    """Mark the sequences that have a stretch of an instrument's adapter, on either strand.

    >>> texts = ["ACGT" * 9, "TTTCTGTCTCTTATACACATCTCC", "TCCGAGCCCACGAG"]
    >>> hold_adapters(Sequences.from_text(texts)).tolist()
    [False, True, True]
    """
    return _adapter_words().count_in(sequences) >= np.clip(
        sequences.lengths + 1 - _K, 1, least_words
    )


def hold_primers(sequences: Sequences, amplicon: Amplicon) -> np.ndarray:
    """Mark the inserts that have one of their own primers: dimers of several, and chains."""
    marked = np.zeros(len(sequences), bool)
    for primer in amplicon.primers:
        allowed = primer.allowed & [True, True, True, True, False]
        for strand in (allowed, other_strand(allowed)):
            misses = int(primer.telling_bases >= 17)
            marked |= find_sites(sequences, strand, 0, sequences.lengths, misses)["end"] != NO_SITE
    return marked


@cache
def _adapter_words() -> WordSet:
    known = Sequences.from_text(adapter.sequence + "N" for adapter in adapters("after"))
    kmers = kmers_of(np.append(known.codes, cut(known, flipped=True).codes[1:]), _K)
    return WordSet(kmers[kmers != NO_KMER], _K)


def hold_dead_stretches(sequences: Sequences) -> np.ndarray:
    """Mark the sequences that repeat one base for longer than genes do, as a lost signal would.

    >>> hold_dead_stretches(Sequences.from_text(["GATC" + "A" * 25, "GATC" + "A" * 60])).tolist()
    [False, True]
    """
    codes = sequences.codes
    changes = np.diff(codes, prepend=AMBIGUOUS) != 0
    changes[sequences.offsets[:-1][sequences.lengths > 0]] = True
    starts = np.flatnonzero(changes)
    long = (np.diff(starts, append=len(codes)) >= DEAD_STRETCH) & (codes[starts] != AMBIGUOUS)
    return np.isin(
        np.arange(len(sequences)), sequences.offsets.searchsorted(starts[long], "right") - 1
    )
