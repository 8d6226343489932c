"""The places at the ends of a run's molecules where listed primers match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.primer_sites import NO_SITE, find_sites_of_each
from ..sequences.strands import spread
from . import tuning
from .columns import BEFORE, Columns
from .layout import Primer
from .matching import NO_PRIMER, find_primers
from .molecule_ends import MoleculeEnds

# A match is worth this much less for each of its misses.
_PER_MISS = 0.2
# Where a primer starts: with its read, behind something, or before its read does.
_FLUSH, _BEHIND, _CLIPPED = range(3)


class Rival(NamedTuple):
    """How many bases after the best one it starts, and its misses a read beyond those of errors."""

    offset: int
    misses: float


@dataclass(frozen=True)
class Site:
    """One place in a gene, and the primers that would match there.

    Attributes
    ----------
    rivals
        The one that matches best comes first.
    rows, starts
        The molecule ends that show it, and where the first rival starts in each.
    flush, deep
        Whether it is at the very start of those, or further in than barcodes alone would put it.
    """

    ends: MoleculeEnds
    rivals: dict[Primer, Rival]
    rows: np.ndarray
    starts: np.ndarray
    flush: bool
    deep: bool

    @property
    def best(self) -> Primer:
        return next(iter(self.rivals))

    @property
    def is_steady(self) -> bool:
        """Whether it starts near one place, as it does behind spacers and barcodes."""
        spread = np.ptp(np.percentile(self.starts, [10, 90]))
        return not self.deep and bool(spread <= tuning.STEADY_SPREAD * (1 if self.is_far else 2))

    @property
    def is_far(self) -> bool:
        """Whether single reads only end at it."""
        return self.ends.far_share(self.rows) > tuning.TIGHT

    @cached_property
    def columns(self) -> Columns:
        some = spread(len(self.rows), tuning.LINED_UP)
        rows = self.rows[some]
        return Columns(cut(self.ends.sequences, rows), self.starts[some], self.ends.samples[rows])

    def columns_of(self, primer: Primer) -> slice:
        first = BEFORE + self.rivals[primer].offset
        return slice(first, first + len(primer))

    def shows_a_library(self, primer: Primer) -> bool:
        own = self.columns_of(primer)
        return self.columns.show_a_library(own.start, own.stop)

    def is_misspelt(self, primer: Primer) -> bool:
        """Say whether most reads have a base that a rival lacks. A primer overwrites those."""
        wrong = self.columns.shares[self.columns_of(primer)] * ~primer.allowed[:, :4]
        return bool(wrong.sum(axis=1).max() > 0.5)

    def doubt_of(self, primer: Primer) -> float:
        """Count what speaks against a rival: misses, mixed bases that never vary, and a constant
        base that lies between it and a spacer or barcode.
        """
        if len(self.rivals) == 1:
            return 0.0
        first, variety = self.columns_of(primer).start, self.columns.variety
        constant = variety < tuning.LEAST_VARIETY + self.columns.noise
        unmixed = constant[first : first + len(primer)] & (primer.allowed[:, :4].sum(axis=1) > 1)
        apart = constant[first - 1] and self.columns.covered[first - 1] > tuning.LEAST_COVERED
        return (
            np.count_nonzero(unmixed)
            + tuning.LINKER_DOUBT * apart
            + tuning.MISS_DOUBT * self.rivals[primer].misses
            + first / 100
        )


def find_listed_sites(
    ends: MoleculeEnds, waiting: np.ndarray, primers: Sequence[Primer], deep: bool
) -> Iterator[Site]:
    """Yield sites, and strike the ends that they explain from `waiting`.

    All primers are tried on a few ends, and those that match on the rest. That repeats on what is
    left, among which the rarer amplicons are then common.
    """
    lead = tuning.WIDE_LEAD if deep else tuning.LEAD
    plain = Sequences(ends.sequences.codes, ends.sequences.offsets)
    while primers and np.count_nonzero(waiting) >= tuning.LEAST_SIGHTINGS:
        rows = np.flatnonzero(waiting)
        glimpse = cut(plain, rows[spread(len(rows), tuning.GLIMPSED_ENDS)])
        matches = _Matches(glimpse, primers, lead)
        seen = matches.by_primer(matches.close) > 1
        candidates = [primer for primer, is_seen in zip(primers, seen, strict=True) if is_seen]
        if not candidates:
            return
        # A panel's rarer primers would be hidden by those that lie inside them.
        candidates = list(primers) if len(candidates) > tuning.PANEL else candidates
        matches, found = _Matches(cut(plain, rows), candidates, lead), []
        for place in [_BEHIND] if deep else [_FLUSH, _CLIPPED, _BEHIND]:
            flush = place != _BEHIND
            while chosen := matches.take_site(place):
                rivals, shown, starts = chosen
                found.append(Site(ends, rivals, rows[shown], starts, flush, deep))
                waiting[rows[shown]] = False
            hits = find_primers(matches.reads, [site.best for site in found], lead, deep)
            matches.strike(hits.primers != NO_PRIMER)
        waiting[rows[hits.primers != NO_PRIMER]] = False
        yield from found
        if deep or not found or len(rows) <= tuning.GLIMPSED_ENDS:
            return


class _Matches:
    """Where each primer matches each read, with no gap.

    Few of the many primers match any one read, so the matches are also held as a list, of which the
    `close` ones have one miss at most, and are in reads that no site has taken.
    """

    def __init__(self, reads: Sequences, primers: Sequence[Primer], lead: int) -> None:
        clipped = tuning.CLIPPED_BASES
        padded = cut(reads, None, -clipped, lead + max(map(len, primers)))
        sites = find_sites_of_each(padded, [p.allowed for p in primers], clipped + lead)
        self.reads, self.primers, self.misses = reads, primers, sites["misses"]
        self.lengths = np.array(list(map(len, primers)))
        self.numbers, self.rows = listed = np.nonzero(sites["end"] != NO_SITE)
        self.starts = sites["end"][listed] - self.lengths[self.numbers] - clipped
        self.worth, self.close = _PER_MISS ** self.misses[listed], self.misses[listed] <= 1
        self._flush = self._in_reads_with(self.close & (self.starts == 0))

    def by_primer(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.numbers, values, len(self.primers))

    def strike(self, reads: np.ndarray) -> None:
        self.close &= ~reads[self.rows]

    def _of_reads(self, marked: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Give each read the value of its marked match, or else 0."""
        spread = np.zeros(len(self.reads), values.dtype)
        spread[self.rows[marked]] = values[marked]
        return spread

    def _in_reads_with(self, marked: np.ndarray) -> np.ndarray:
        return self._of_reads(marked, marked)[self.rows]

    def take_site(self, place: int) -> tuple[dict[Primer, Rival], np.ndarray, np.ndarray] | None:
        """Return the rivals at the commonest site that is left, its reads, and its starts in them.

        In a panel, primers overlap in the gene and each starts its own reads. Behind spacers, a
        primer starts a few reads only by chance.
        """
        starts, numbers = self.starts, self.numbers
        there = starts == 0 if place == _FLUSH else (starts < 0) == (place == _CLIPPED)
        if place == _CLIPPED:
            there &= ~self._in_reads_with(self.close & ~there & (starts <= tuning.SAME_SITE))
        close = self.close & there
        usable = self.by_primer(close) >= tuning.LEAST_SIGHTINGS
        if place != _BEHIND:
            flush_ends = self.by_primer(self.close & (self._flush if place == _FLUSH else there))
            spaced = flush_ends < tuning.MOSTLY_FLUSH * self.by_primer(self.close)
            # A spacer may spell the start of a longer primer than the one behind it. Further in,
            # that one's site follows another amplicon's primer, and is no sign of spacers.
            early_ends = self.by_primer(self.close & (starts < tuning.ROOM_FOR_ANOTHER))
            behind = self.close & (starts > 0) & (starts <= tuning.SAME_SITE)
            behind &= (flush_ends < tuning.MOSTLY_FLUSH * early_ends)[numbers]
            echoes = self.by_primer(close & self._in_reads_with(behind)) * (place == _FLUSH)
            usable &= ~spaced & (echoes < tuning.MOSTLY_FLUSH * self.by_primer(close))
        if not usable.any():
            return None
        struck = best = close & (numbers == (self.by_primer(close * self.worth) * usable).argmax())
        while True:
            beside = there & self._in_reads_with(best)
            offsets = starts - self._of_reads(best, starts)[self.rows]
            # The best match may be a part of the gene, behind the primer that was used.
            outer = beside & (offsets < -tuning.SAME_SITE)
            if self.by_primer(outer).max() < tuning.OUTER_SHARE * np.count_nonzero(best):
                break
            best = outer & (numbers == self.by_primer(outer * self.worth).argmax())
        same, shown = beside & (np.abs(offsets) <= tuning.SAME_SITE), self.rows[best]
        near = np.flatnonzero(self.by_primer(same) / len(shown) >= tuning.NEARLY)
        ahead = np.array([np.median(offsets[same & (numbers == each)]) for each in near])
        # Errors give a longer primer more misses. Any beyond those are bases that it lacks.
        misses = self.misses[np.ix_(near, shown)].mean(axis=1)
        expected = (misses / self.lengths[near]).min() * self.lengths[near]
        order = np.argsort(misses - expected, kind="stable")
        excess = np.maximum(misses - tuning.MISS_MARGIN * expected, 0)
        order = order[(excess <= tuning.SPARE_MISSES)[order]]
        first = near[order[0]]
        rivals = {
            self.primers[near[n]]: Rival(int(ahead[n] - ahead[order[0]]), excess[n]) for n in order
        }
        taken = struck | (close & np.isin(numbers, near[order]))
        self.strike(self._of_reads(taken, taken))
        own = (numbers == first) & (beside | close)
        return rivals, self.rows[own], starts[own]
