"""Which of a sample's variants are exact, with ends that any other sample would give them too."""

from dataclasses import dataclass

import numpy as np

from ..library import mates
from ..library.ends import fixed_length
from ..library.phix import is_phix
from ..sequences.codes import SPACER, ScoredSequences
from ..sequences.cutting import cut, find_spacers
from ..sequences.packed import FAIR, LEAST_QUALITY
from .chimeras import NO_PARENT
from .finding import Variants, unite
from .tuning import LEAST_READS, POOR_READ, READS_FOR_GAPS

FATES = ("kept", "no-primer", "low-quality", "phix", "off-target", "chimeric", "rare")
KEPT, NO_PRIMER, LOW_QUALITY, PHIX, OFF_TARGET, CHIMERIC, RARE = range(len(FATES))

# Ends are unknown if this share of the reads, and so many, end elsewhere than their variant does.
_RAGGED, _RAGGED_READS = 0.3, 30
_PRIMER = 25


@dataclass(frozen=True)
class Judged:
    """Each variant's sequence with its final ends, and its fate as a place in `FATES`."""

    sequences: ScoredSequences
    fates: np.ndarray


def judge(variants: Variants, trunc_len: int) -> Judged:
    sequences, reads = variants.sequences, variants.reads
    phix = is_phix(sequences)
    if variants.layout.paired and variants.joined.any():
        sequences = _rejoin(sequences, variants.joined, trunc_len or fixed_length(variants.layout))
    spacer_starts, spacer_ends = find_spacers(sequences)
    poor = sequences.count(sequences.qualities < LEAST_QUALITY[FAIR]) - (
        spacer_ends - spacer_starts
    )
    if variants.layout.paired:
        # A spacer longer than the one put in is the place of bases that a mate lacks.
        poor += np.maximum(spacer_ends - spacer_starts - SPACER, 0)
    least = max(LEAST_READS, READS_FOR_GAPS * np.sqrt(variants.model.gap_rate))
    reasons = {
        PHIX: phix,
        NO_PRIMER: variants.layout.primed & (2 * variants.primed < reads),
        CHIMERIC: variants.chimera_of != NO_PARENT,
        LOW_QUALITY: np.where(reads < least, poor > POOR_READ * sequences.lengths, poor > 0),
        RARE: reads < least,
    }
    return Judged(sequences, np.select(list(reasons.values()), list(reasons), KEPT))


def ends_are_ragged(variants: Variants, fates: np.ndarray) -> bool:
    """Say whether the reads of one variant differ in length, with no primer to show its ends."""
    layout, distinct = variants.layout, variants.distinct
    if layout.long_reads or layout.far_primers or (layout.paired and layout.primed):
        return False
    off = np.abs(distinct.packed.lengths - variants.sequences.lengths[variants.of_read])
    # Gaps are errors, not ends.
    ragged = off > 3 * variants.model.gap_rate * distinct.packed.lengths
    kept = distinct.copies * ((fates == KEPT) & ~variants.joined)[variants.of_read]
    return bool(kept @ ragged > max(_RAGGED * kept.sum(), _RAGGED_READS))


def ends_are_degenerate(sequences: ScoredSequences, reads: np.ndarray) -> bool:
    """Say whether many variants differ only where a primer would be, as its mixed bases do."""
    inner, numbers = unite(cut(sequences, None, _PRIMER, sequences.lengths - _PRIMER), reads)
    commonest = np.zeros(len(inner), np.int64)
    np.maximum.at(commonest, numbers, reads)
    return len(inner) > 1 and bool(commonest.sum() < (1 - _RAGGED) * reads.sum())


def _rejoin(sequences: ScoredSequences, joined: np.ndarray, length: int) -> ScoredSequences:
    """Cut both mates of each joined pair to one length."""
    rows, ends = np.flatnonzero(joined), sequences.lengths[joined]
    spacer_starts, spacer_ends = (each[rows] for each in find_spacers(sequences))
    first = cut(sequences, rows, 0, np.minimum(length, spacer_starts))
    second = cut(sequences, rows, np.maximum(ends - length, spacer_ends), ends)
    pairs = mates.combine(first, second, np.full(len(rows), mates.NO_OVERLAP), length)
    return mates.with_replaced(sequences, rows, pairs)
