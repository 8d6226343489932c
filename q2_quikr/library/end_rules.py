"""Where an amplicon's reads are cut, so that one organism ends in one place in every sample.

The lengths come from short lists, so that like runs get the same ones.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..defaults import MAX_SEQUENCE_LENGTH
from ..sequences.codes import Sequences
from . import tuning
from .columns import disagreement, twins_of
from .layout import Amplicon
from .molecule_ends import cycles_of

# Where a read stops short of the far primer, so many bases after the near one are kept: the first
# that its run allows. Runs of 250 and of 300 cycles then give the same sequences.
_FIXED_LENGTHS = (200, 100, 50)
# Reads that were trimmed by quality are cut to the first of these that most reach.
_RAGGED_LENGTHS = (400, 300, 250, 200, 150, 100, 75, 50)


@dataclass(frozen=True)
class SingleReads:
    """One amplicon's pooled reads.

    Attributes
    ----------
    inserts
        As they were read, between whichever primers they have.
    raw_lengths, leads
        The bases of each before it was cut, and those that came before its insert.
    ended
        Whether a primer or an adapter shows that it got to its molecule's end.
    """

    inserts: Sequences
    raw_lengths: np.ndarray
    leads: np.ndarray
    ended: np.ndarray
    samples: np.ndarray

    @cached_property
    def _unsettled(self) -> list[tuple[np.ndarray, float, float]]:
        """By sample: its open-ended reads, and how often twins end far or at all apart."""
        twins, _ = twins_of(self.inserts, 0)
        lengths, found = self.inserts.lengths, []
        for sample in np.unique(self.samples):
            rows = np.flatnonzero((self.samples == sample) & ~self.ended)
            _, own, sizes = np.unique(twins[rows], return_inverse=True, return_counts=True)
            if len(rows) - len(sizes) >= tuning.LEAST_SIGHTINGS:
                ordered = lengths[rows][np.lexsort((lengths[rows], own))]
                middles = 2 * np.cumsum(sizes) - sizes - 1
                usual = (ordered[middles // 2] + ordered[-(-middles // 2)]) / 2
                off = np.abs(lengths[rows] - usual[own])[sizes[own] > 1]
                found.append((rows, float(np.mean(off > 1)), disagreement(lengths[rows], own)))
        return found

    @cached_property
    def tidy(self) -> np.ndarray:
        """The open-ended reads of samples whose twins end together; none if few samples' do."""
        tidy = [rows for rows, off, _ in self._unsettled if off < tuning.RAGGED_READS]
        if not self._unsettled:
            return np.flatnonzero(~self.ended)
        return np.concatenate(tidy) if 2 * len(tidy) >= len(self._unsettled) else np.zeros(0, int)

    @property
    def jitter(self) -> float:
        tidy = [each for _, off, each in self._unsettled if off < tuning.RAGGED_READS]
        return float(np.median(tidy or [0]))


def fixed_length(longest: int) -> int:
    room = longest - tuning.ROOM_FOR_PRIMER
    return next((length for length in _FIXED_LENGTHS if length <= room), _FIXED_LENGTHS[-1])


def with_ends(
    amplicon: Amplicon, reads: SingleReads, trunc_len: int, anchored: bool, long_reads: bool
) -> Amplicon:
    """Give an amplicon of single reads its rule. If `anchored`, ragged ends need no length."""
    top = int(np.percentile(reads.raw_lengths, 99, method="lower"))
    at_top = reads.raw_lengths >= top - 2
    cycles = cycles_of(reads.raw_lengths[at_top & (reads.raw_lengths <= top + 1)])
    piled = np.mean(at_top & ~reads.ended) > tuning.PILED and reads.ended[at_top].mean() < 0.7
    stopped = piled or (cycles > 0 and np.mean(reads.raw_lengths >= cycles) > tuning.STOPPED)
    stopped = stopped and not long_reads
    reach = top - int(np.percentile(reads.leads, 99)) - tuning.LEAST_OVERLAP

    def cut_to(length: int, whole_up_to: int) -> Amplicon:
        return replace(
            amplicon, length=length, whole_up_to=max(whole_up_to, length), needs_end=True
        )

    reaching = reads.ended.mean() > tuning.REACHING and len(amplicon.primers) > 0
    if trunc_len:
        return cut_to(trunc_len, reach if stopped else MAX_SEQUENCE_LENGTH)
    starts_primed = len(amplicon.primers) > amplicon.starts_bare
    if starts_primed and stopped and (cycles or reaching):
        return cut_to(fixed_length(top), reach)
    if stopped and cycles and reads.ended.mean() > tuning.REACHING:
        return replace(amplicon, length=cycles, whole_up_to=reach)
    if reaching and not stopped:
        return amplicon
    if amplicon.starts_at_both_primers and not long_reads:
        return cut_to(fixed_length(top), reach)
    if long_reads or (anchored and not len(reads.tidy)):
        return _without_far_primer(amplicon)
    if not len(reads.tidy):
        length = np.percentile(reads.inserts.lengths, 100 * tuning.LOST_TO_LENGTH)
        ladder = (each for each in _RAGGED_LENGTHS if each <= length)
        return cut_to(fixed_length(top) if piled else next(ladder, _RAGGED_LENGTHS[-1]), 0)
    if starts_primed and stopped and np.ptp(np.percentile(reads.leads, [10, 90])) > 1:
        return cut_to(fixed_length(top), reach)

    # Reads end where they were stopped or trimmed. One base more or less is the sequencer's whim.
    lengths = reads.inserts.lengths[reads.tidy]
    counts = np.bincount(lengths)
    usual = int(counts.argmax())
    tight = np.mean(np.abs(lengths - usual) <= 1) > tuning.TIGHT
    length = 0
    if stopped and cycles and (tight or reads.jitter > tuning.JITTER or reads.ended.any()):
        length = cycles
    elif reads.jitter > tuning.RAGGED_READS:
        near = np.arange(usual - 1, usual + 1)
        length = int(near[counts[near] > tuning.JITTER * counts[usual]].min())
    amplicon = amplicon if length and amplicon.starts_bare else _without_far_primer(amplicon)
    usual = (length or usual) * bool(tight)
    return replace(
        amplicon, length=length, whole_up_to=max(min(reach, length), 0), usual_length=usual
    )


def _without_far_primer(amplicon: Amplicon) -> Amplicon:
    """A primer that hardly a read reaches must not be asked of them."""
    if len(amplicon.primers) == 2:
        return (
            replace(amplicon, reverse=None)
            if amplicon.turned < 0.5
            else replace(amplicon, forward=None)
        )
    return replace(amplicon, forward=None, reverse=None) if amplicon.starts_bare else amplicon
