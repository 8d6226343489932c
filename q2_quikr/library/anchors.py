"""Ends for sequences whose reads start in ragged places, and have no primer to cut them by."""

from collections.abc import Sequence

import numpy as np

from ..sequences.codes import ScoredSequences
from ..sequences.cutting import cut
from ..sequences.primer_sites import NO_SITE, find_sites_with_gaps
from .layout import Primer
from .matching import leniency
from .molecule_ends import after_flanks
from .tuning import LEAD


def cut_to_anchors(sequences: ScoredSequences, anchors: Sequence[str]) -> ScoredSequences:
    """Start each sequence, on either strand, at the anchor that matches it best.

    The sequences should be free of errors, so that one organism always takes the same anchor.

    >>> from q2_quikr.sequences.codes import Sequences
    >>> gene = "GATTACAGCTCAAGGCTTAGCATGCCGTA"
    >>> ragged = ScoredSequences.of(Sequences.from_text([gene, gene[3:]]))
    >>> set(cut_to_anchors(ragged, [gene[8:28]]).to_text()) == {gene[8:]}
    True
    """
    for _ in range(2 if anchors else 0):
        starts, fewest = np.zeros(len(sequences), np.int64), np.full(len(sequences), LEAD)
        for anchor in (Primer("", each) for each in anchors):
            edits, _ = leniency(anchor, noisy=True)
            reach = LEAD + len(anchor)
            sites = find_sites_with_gaps(sequences, anchor.allowed, reach, edits, len(anchor))
            better = (sites["end"] != NO_SITE) & (sites["misses"] < fewest)
            fewest[better] = sites["misses"][better]
            starts[better] = np.maximum(sites["end"][better] - len(anchor), 0)
        sequences = cut(sequences, None, starts, sequences.lengths, flipped=True)
    return sequences


def without_flanks(sequences: ScoredSequences) -> ScoredSequences:
    """Cut known adapters, and what lies outside them, off both ends.

    >>> from q2_quikr.sequences.codes import Sequences
    >>> text = "GGACTTCGTTCAGTTACGTATTGCT" + "GATTACA"
    >>> without_flanks(ScoredSequences.of(Sequences.from_text([text]))).to_text()
    ['GATTACA']
    """
    for _ in range(2):
        starts = after_flanks(sequences, sure=True)
        sequences = cut(sequences, None, starts, sequences.lengths, flipped=True)
    return sequences
