"""Which of an amplicon's variants are exact, and why the others are set aside."""

from dataclasses import dataclass

import numpy as np

from ..library import mates
from ..library.artefacts import hold_adapters, hold_dead_stretches, hold_primers
from ..library.layout import Amplicon, Layout
from ..library.phix import is_phix
from ..library.tuning import RAGGED_READS
from ..sequences.codes import SPACER, ScoredSequences
from ..sequences.cutting import cut, find_spacers
from ..sequences.packed import FAIR, LEAST_QUALITY
from .chimeras import NO_PARENT
from .finding import Variants
from .tuning import LEAST_READS, POOR_READ, READS_FOR_GAPS

FATES = ("kept", "too-short", "no-primer", "low-quality", "phix", "off-target", "chimeric", "rare")
KEPT, TOO_SHORT, NO_PRIMER, LOW_QUALITY, PHIX, OFF_TARGET, CHIMERIC, RARE = range(len(FATES))


@dataclass(frozen=True)
class Judged:
    """An amplicon's variants, each one's sequence with its final ends, and its place in `FATES`.

    `ragged` marks those whose reads end in different places, with no primer to show the true one.
    """

    variants: Variants
    sequences: ScoredSequences
    fates: np.ndarray
    ragged: np.ndarray


def judge(variants: Variants, amplicon: Amplicon, layout: Layout) -> Judged:
    sequences, reads = variants.sequences, variants.reads
    phix, (made, dead) = is_phix(sequences), np.zeros((2, len(reads)), bool)
    several = np.flatnonzero(reads > 1)
    some = cut(sequences, several)
    made[several] = hold_adapters(some) | hold_primers(some, amplicon)
    dead[several] = hold_dead_stretches(some)
    if layout.paired:
        sequences = with_fixed_mates(sequences, amplicon.length)
    poor, ragged = count_poor_bases(sequences, layout.paired), _ragged(variants, amplicon, layout)
    least = least_reads(variants.model.gap_rate)
    reasons = [
        (PHIX, phix),
        (TOO_SHORT, made),
        (NO_PRIMER, 2 * variants.primed <= reads),
        (LOW_QUALITY, dead),
        (CHIMERIC, variants.chimera_of != NO_PARENT),
        (LOW_QUALITY, np.where(reads < least, poor > POOR_READ * sequences.lengths, poor > 0)),
        (RARE, reads < least),
        (TOO_SHORT, ragged),
    ]
    fates = np.select([marked for _, marked in reasons], [fate for fate, _ in reasons], KEPT)
    return Judged(variants, sequences, fates, ragged)


def least_reads(gap_rate: float) -> float:
    return max(LEAST_READS, READS_FOR_GAPS * np.sqrt(gap_rate))


def count_poor_bases(sequences: ScoredSequences, paired: bool) -> np.ndarray:
    starts, ends = find_spacers(sequences)
    # A spacer longer than the one put in is the place of bases that a mate lacks.
    spacers = np.minimum(ends - starts, SPACER) * paired
    return sequences.count(sequences.qualities < LEAST_QUALITY[FAIR]) - spacers


def with_fixed_mates(sequences: ScoredSequences, length: int) -> ScoredSequences:
    """Cut both mates of each joined pair to one length."""
    spacer_starts, spacer_ends = find_spacers(sequences)
    rows = np.flatnonzero(spacer_starts < sequences.lengths)
    if not len(rows):
        return sequences
    ends = sequences.lengths[rows]
    first = cut(sequences, rows, 0, np.minimum(length, spacer_starts[rows]))
    second = cut(sequences, rows, np.maximum(ends - length, spacer_ends[rows]), ends)
    pairs = mates.combine(first, second, np.full(len(rows), mates.NO_OVERLAP), length)
    return mates.with_replaced(sequences, rows, pairs)


def _ragged(variants: Variants, amplicon: Amplicon, layout: Layout) -> np.ndarray:
    lengths, distinct = variants.sequences.lengths, variants.distinct
    marked = amplicon.needs_end or len(amplicon.primers) == 2 or amplicon.anchors
    if layout.paired or layout.long_reads or marked:
        return np.zeros(len(lengths), bool)
    off = np.abs(distinct.packed.lengths - lengths[variants.of_read])
    # Gaps are errors, not ends.
    astray = off > 1 + 3 * variants.model.gap_rate * distinct.packed.lengths
    reads = np.bincount(variants.of_read, distinct.copies * astray, len(lengths))
    return (reads > RAGGED_READS * variants.reads) & (
        lengths != (amplicon.length or amplicon.usual_length)
    )
