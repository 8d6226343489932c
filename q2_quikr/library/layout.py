"""How a sample's library was built, as its first reads show: primers, adapter and lengths."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..sequences.codes import ScoredSequences, Sequences
from ..sequences.cutting import cut
from ..sequences.primers import NO_SITE, find_sites
from ..sequences.strands import spread
from .primer_list import ADAPTERS, Primer

NO_PRIMER = -1
# Reads this long are whole molecules from PacBio or Nanopore.
LONG_READ = 600

_SURVEYED = 100
# A primer or an adapter is in use if this share of the reads hold it.
_IN_USE = 0.03
# Of primers that match nearly as often as the best, the one that starts first was used. The
# others match since their sites overlap its own.
_NEARLY = 0.7
# The most bases of barcode and spacer before a primer; in long reads, of adapter too.
_LEAD, _INNER_LEAD, _FAR_LEAD, _LONG_LEAD = 40, 12, 32, 150
_LONGEST_PRIMER = 60
# Runs have these lengths, or one more. The sequencer stopped the reads if this share got so far.
_CYCLES = (75, 100, 125, 150, 200, 250, 300)
_STOPPED = 0.3


@dataclass(frozen=True)
class Layout:
    """What is to be cut from a sample's reads.

    Attributes
    ----------
    primers, far_primers
        Those that reads start with, and those that single reads end with.
    adapter
        That which single reads run into. Mates are cut where they pass each other.
    primed
        Whether most reads have a primer, so that one without is suspect.
    longest
        The longest read or mate.
    cycles
        The round length at which the sequencer stopped most reads, or 0 if their lengths are
        those of their molecules.
    quality_shift
        What the qualities are too high by: 31 where Phred+64 was imported as Phred+33.
    """

    primers: tuple[Primer, ...] = ()
    far_primers: tuple[Primer, ...] = ()
    adapter: np.ndarray | None = None
    primed: bool = False
    paired: bool = False
    long_reads: bool = False
    longest: int = 0
    cycles: int = 0
    quality_shift: int = 0


class Hits(NamedTuple):
    """For each read: which primer it starts with, or `NO_PRIMER`, and how many bases to cut."""

    primers: np.ndarray
    ends: np.ndarray


def survey(mates: Sequence[ScoredSequences], sought: Sequence[Primer]) -> Layout:
    """Learn the layout from a sample's first reads, or first pairs."""
    rows = spread(len(mates[0]), _SURVEYED // len(mates))
    reads = ScoredSequences.concatenate([cut(mate, rows) for mate in mates])
    if not len(reads.codes):
        return Layout(paired=len(mates) > 1)
    long_reads = bool(np.median(reads.lengths) > LONG_READ)
    primers, share = _primers_in(reads, sought, lead_of(long_reads, far=False))
    adapter = None
    far_primers: tuple[Primer, ...] = ()
    if len(mates) == 1:
        adapter = None if long_reads else _adapter_in(reads)
        lead = lead_of(long_reads, far=True)
        far_ends = far_ends_of(reads, before_adapter(reads, adapter), lead)
        far_primers, _ = _primers_in(far_ends, sought, lead)
    longest = max(int(mate.lengths.max()) for mate in mates)
    cycles = next((cycles for cycles in _CYCLES if longest - cycles in (0, 1)), 0)
    lowest, highest = reads.qualities.min(), reads.qualities.max()
    return Layout(
        primers=primers,
        far_primers=far_primers,
        adapter=adapter,
        primed=share > 0.5,
        paired=len(mates) > 1,
        long_reads=long_reads,
        longest=longest,
        cycles=cycles if np.mean(reads.lengths >= cycles) > _STOPPED else 0,
        quality_shift=31 * bool(lowest >= 31 and 60 < highest < 76 and not long_reads),
    )


def lead_of(long_reads: bool, far: bool) -> int:
    return _LONG_LEAD if long_reads else _FAR_LEAD if far else _LEAD


def before_adapter(reads: Sequences, adapter: np.ndarray | None) -> np.ndarray:
    """Return how many bases of each read come before the adapter."""
    if adapter is None:
        return reads.lengths
    ends = find_sites(reads, adapter, 0, reads.lengths)["end"]
    return np.where(ends == NO_SITE, reads.lengths, ends - len(adapter))


def far_ends_of(reads: Sequences, ends: np.ndarray, lead: int) -> Sequences:
    """Return the last bases of each read as the other strand would start with them."""
    starts = np.maximum(ends - lead - _LONGEST_PRIMER, 0)
    return cut(Sequences(reads.codes, reads.offsets), None, starts, ends, flipped=True)


def find_primers(reads: Sequences, primers: Sequence[Primer], lead: int) -> Hits:
    """Give each read the first of the primers that it starts with; failing that, with gaps."""
    hits = Hits(np.full(len(reads), NO_PRIMER), np.zeros(len(reads), np.int64))
    for gaps in (False, True):
        for number, primer in enumerate(primers):
            reach = _reach_of(primer, lead) * (hits.primers == NO_PRIMER)
            ends = find_sites(reads, primer.allowed, 0, reach, gaps)["end"]
            found = ends != NO_SITE
            hits.primers[found], hits.ends[found] = number, ends[found]
    return hits


def _reach_of(primer: Primer, lead: int) -> int:
    return (max(_INNER_LEAD, lead // 4) if primer.inner else lead) + len(primer.allowed)


def _primers_in(
    reads: Sequences, sought: Sequence[Primer], lead: int
) -> tuple[tuple[Primer, ...], float]:
    """Return the primers in use, the commonest first, and the share of reads that have one."""
    sites = np.array([find_sites(reads, p.allowed, 0, _reach_of(p, lead)) for p in sought])
    close = (sites["end"] != NO_SITE) & (sites["misses"] <= 1)
    starts = sites["end"] - np.array([len(primer.allowed) for primer in sought])[:, None]
    found: list[Primer] = []
    unexplained = np.ones(len(reads), bool)
    while True:
        close &= unexplained
        in_use = close.mean(axis=1) >= _IN_USE
        if not in_use.any():
            return tuple(found), 1 - unexplained.mean()
        scores = (close * 0.2 ** sites["misses"]).sum(axis=1) * in_use
        best = scores.argmax()
        together = close & close[best]
        rivals = np.flatnonzero(
            (together * 0.2 ** sites["misses"]).sum(1) >= _NEARLY * scores[best]
        )
        ahead = ((starts - starts[best]) * together).sum(axis=1)[rivals] / together[rivals].sum(1)
        found.append(sought[rivals[np.lexsort((-scores[rivals], np.rint(ahead)))[0]]])
        unexplained &= (find_primers(reads, found[-1:], lead).primers == NO_PRIMER) & ~close[best]


def _adapter_in(reads: Sequences) -> np.ndarray | None:
    """Return the adapter that cuts most off the reads."""
    kept = np.array([before_adapter(reads, adapter) for adapter in ADAPTERS])
    best = kept.sum(axis=1).argmin()
    return ADAPTERS[best] if (kept[best] < reads.lengths).mean() >= _IN_USE else None
