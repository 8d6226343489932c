"""Both ends of each pooled molecule, each as it is read from the outside in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..sequences.codes import AMBIGUOUS, ScoredSequences, Sequences
from ..sequences.cutting import cut
from ..sequences.primer_sites import NO_SITE, find_sites_with_gaps
from ..sequences.strands import spread
from .artefacts import hold_adapters
from .gaps import gap_rate
from .layout import Primer
from .matching import Hits, find_primers
from .primer_list import adapters
from .sampling import Pool
from .tails import before_adapter, lives_of
from .tuning import (
    END_WIDTH,
    FLANK_GLIMPSE,
    FLANKED,
    GAP_READS,
    LEAD,
    LEAST_LIVE_BASES,
    LEAST_SHARE,
    LEAST_SIGHTINGS,
    LEAST_TWIN_TAG,
    LONG_READ,
    NOISY_GAPS,
    PILED,
    ROUND_CYCLES,
    TRIMMED_BY_CHANCE,
    WIDE_LEAD,
)

_ADAPTER_START = 13


@dataclass(frozen=True)
class MoleculeEnds:
    """The ends that the pool's reads start with, and then the others, in the same order.

    Attributes
    ----------
    seen
        Not so for a dead read, an adapter dimer, or the far end of a read that the sequencer
        stopped.
    at_adapter
        Whether a single read ran on past this end, so that nothing was trimmed from it.
    adapter
        The one that most single reads run into, if any do.
    any_length
        Whether these are single reads that have no usual length, as Nanopore's have none.
    """

    sequences: ScoredSequences
    samples: np.ndarray
    read_lengths: np.ndarray
    seen: np.ndarray
    at_adapter: np.ndarray
    adapter: str
    paired: bool
    long_reads: bool
    any_length: bool

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def least_seen(self) -> int:
        """How many ends must show a primer. Those of one sample of a large study are enough."""
        fullest = np.bincount(self.samples).max(initial=0) // 2
        return int(max(LEAST_SIGHTINGS, min(LEAST_SHARE * len(self) / 2, fullest / 4)))

    @cached_property
    def gappy(self) -> bool:
        """Whether its instrument may be one that puts gaps in primers, and breaks reads off."""
        if self.long_reads or not self.any_length:
            return self.long_reads
        return gap_rate(cut(self.sequences, spread(len(self) // 2, GAP_READS))) > NOISY_GAPS

    def far_share(self, rows: np.ndarray) -> float:
        """Return the share of some ends that single reads stop at. Mates only start."""
        return 0.0 if self.paired else float(np.mean(rows >= len(self) // 2))

    @staticmethod
    def opposite(values: np.ndarray) -> np.ndarray:
        """Give each end the value of its molecule's other end."""
        return np.roll(values, len(values) // 2)


def ends_of(pool: Pool) -> MoleculeEnds:
    paired = len(pool.mates) == 2
    reads = ScoredSequences.concatenate(pool.mates)
    lives = lives_of(reads)
    long_reads = not paired and bool(np.median(reads.lengths) > LONG_READ)
    adapter = "" if paired or long_reads else _adapter_in(reads, lives["end"])
    stops = before_adapter(reads, adapter, lives["end"])
    seen = lives["alive"] & (stops >= LEAST_LIVE_BASES)
    # Any later, and the adapter follows a molecule. A primer dimer still shows its primers.
    seen &= ~hold_adapters(cut(reads, ends=LEAST_LIVE_BASES + 8)) | (not paired)
    sequences = cut(reads, ends=np.minimum(stops, END_WIDTH))
    at_adapter = np.zeros(2 * len(pool), bool)
    if not paired:
        far = cut(reads, None, np.maximum(stops - END_WIDTH, 0), stops, flipped=True)
        sequences = ScoredSequences.concatenate([sequences, far])
        at_adapter[len(pool) :] = stops < lives["end"]
        cycles = 0 if long_reads else cycles_of(reads.lengths)
        stopped = cycles > 0 and np.mean(reads.lengths >= cycles) > PILED
        seen = np.append(seen, seen & ((stops < cycles - TRIMMED_BY_CHANCE) | (not stopped)))
    samples, lengths = np.tile(pool.samples, 2), np.resize(reads.lengths, len(seen))
    any_length = not paired and 2 * np.bincount(reads.lengths).max() < len(reads)
    return MoleculeEnds(
        sequences, samples, lengths, seen, at_adapter, adapter, paired, long_reads, bool(any_length)
    )


def primers_at(ends: MoleculeEnds, primers: Sequence[Primer], lead: int, noisy: bool) -> Hits:
    """Find primers as the cutting will, which looks further in at a short read's far end."""
    exact_leads = np.zeros(len(ends), np.int64)
    exact_leads[len(ends) // 2 :] = 0 if ends.paired or ends.long_reads else 2 * LEAD
    return find_primers(ends.sequences, primers, lead, noisy, exact_lead=exact_leads)


def after_flanks(ends: Sequences, sure: bool = False) -> np.ndarray:
    """Return where the last known adapter or tail ends in each read's start, or else 0.

    Reads may have many errors there, so a good share must show it. `sure` sequences have few.
    """
    found = np.zeros(len(ends), np.int64)
    glimpse = cut(ends, spread(len(ends), FLANK_GLIMPSE))
    for flank in adapters("before"):
        edits = (len(flank) - flank.sequence.count("N") - 10) // (10 if sure else 3)
        search = partial(
            find_sites_with_gaps,
            allowed=flank.allowed,
            ends=WIDE_LEAD,
            most_edits=edits,
            least_overlap=len(flank),
        )
        if sure or np.count_nonzero(search(glimpse)["end"] != NO_SITE) > FLANKED * len(glimpse) / 2:
            found = np.maximum(found, search(ends)["end"])
    return found


def after_twin_tags(ends: MoleculeEnds) -> int:
    """Return how many bases most molecules have the same at both ends, if those are a barcode."""
    starts = cut(ends.sequences, ends=LEAD).codes.reshape(2, -1, LEAD)
    same = (starts[0] == starts[1]) & (starts[0] != AMBIGUOUS)
    both_seen = (ends.seen & ends.opposite(ends.seen))[: len(same)]
    usual = int(np.median(same[both_seen].argmin(axis=1))) if both_seen.any() else 0
    return usual if usual >= LEAST_TWIN_TAG else 0


def cycles_of(lengths: np.ndarray) -> int:
    """Return the round length at which a sequencer seems to have stopped reads, or else 0.

    >>> cycles_of(np.array([251, 250, 180])), cycles_of(np.array([253, 252]))
    (250, 0)
    """
    longest = int(lengths.max(initial=0))
    return longest - longest % ROUND_CYCLES if longest % ROUND_CYCLES < 2 else 0


def _adapter_in(reads: ScoredSequences, ends: np.ndarray) -> str:
    """Return the start of the adapter that cuts most off the reads, if any is seen."""
    starts = dict.fromkeys(each.sequence[:_ADAPTER_START] for each in adapters("after"))
    stops = {adapter: before_adapter(reads, adapter, ends) for adapter in starts}
    adapter = min(stops, key=lambda each: stops[each].sum())
    cut_short = np.count_nonzero(stops[adapter] < ends)
    # So short a word turns up in a gene now and then, but the rest of the adapter does not.
    certain = hold_adapters(cut(reads, None, stops[adapter], ends))
    return adapter if np.count_nonzero(certain) >= max(LEAST_SIGHTINGS, FLANKED * cut_short) else ""
