"""Molecule ends that start alike, and where a primer would lie in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..sequences.codes import AMBIGUOUS, ScoredSequences, Sequences
from ..sequences.cutting import cut
from ..sequences.primer_sites import NO_SITE, find_sites
from ..sequences.strands import spread
from . import tuning
from .columns import AFTER, BEFORE, Columns
from .held_words import held_words
from .layout import Primer
from .lost_bases import last_lost_base
from .primer_list import unlisted

_SEED = 12


@dataclass(frozen=True)
class Family:
    """Some `rows` of the molecule ends, and the columns of a few of them."""

    rows: np.ndarray
    columns: Columns

    @cached_property
    def first(self) -> int:
        """The first column past any spacer and barcode: where a primer would start."""
        columns = self.columns
        loose = (columns.variety > tuning.BARCODE_VARIETY + 2 * columns.noise) | (
            columns.covered < tuning.MOSTLY_COVERED
        )
        loose |= columns.barcoded
        # A primer's mixed bases are fewer, and lie apart.
        total = np.cumsum(loose)
        few = (total[8:-8] - total[:-16] <= 4) & (total[16:] - total[:-16] <= 7)
        steady = ~loose[:-16] & ~loose[1:-15] & few
        first = int(steady.argmax()) if steady[: BEFORE + _SEED].any() else BEFORE
        # A primer may start with mixed bases, and so few are no barcode.
        start = int((columns.covered >= tuning.MOSTLY_COVERED).argmax())
        return start if first - start < tuning.LEAST_BARCODE and not columns.ragged else first

    @property
    def start_variety(self) -> float:
        start = int((self.columns.covered >= tuning.MOSTLY_COVERED).argmax())
        return float(self.columns.variety[start : start + tuning.USUAL_PRIMER].sum())

    @cached_property
    def divergence(self) -> int:
        """The first column past the shortest primer in which organisms differ."""
        start = self.first + tuning.SHORTEST_UNLISTED
        return start + int(np.append(self.columns.variable[start:], True).argmax())

    @cached_property
    def _lost_base(self) -> int:
        columns = self.columns
        starts = np.maximum(columns.leads + self.first - BEFORE, 0)
        return last_lost_base(cut(columns.reads, None, starts, columns.reads.lengths))

    @cached_property
    def _last_mixed(self) -> int:
        mixed = self.first
        for column in np.flatnonzero(self.columns.mixed[: self.divergence]):
            if (
                mixed
                < column
                < max(self.first + tuning.LONGEST_UNLISTED, mixed + tuning.PAST_MIXED_BASE)
            ):
                mixed = int(column)
        return mixed

    @cached_property
    def last(self) -> int:
        """The column after a primer's last.

        Where organisms start to differ would often be nearer the truth, but it depends on which
        organisms there are, and so would every id. A primer's start and mixed bases do not.
        """
        mixed = self._last_mixed
        last = max(self.first + tuning.USUAL_PRIMER, mixed + 3)
        if mixed + 3 > self.first + tuning.LONGEST_SPELLED:
            # No primer is so long. A barcode that every read has must hide its start.
            near = self.divergence <= mixed + tuning.PAST_MIXED_BASE
            last = self.divergence if near else mixed + tuning.PAST_MIXED_BASE // 2
        return min(last, BEFORE + AFTER)

    @cached_property
    def primer(self) -> Primer:
        """Those of its last bases that may be the gene's are spelled as Ns."""
        first = max(self.first, self.last - tuning.LONGEST_SPELLED)
        sure = max(self.last - tuning.UNSURE_BASES, self._last_mixed + 1)
        known = min(max(min(self.divergence, sure), first + tuning.SHORTEST_UNLISTED), self.last)
        return unlisted(self.columns.spell(first, known) + "N" * (self.last - known))

    def whole_primer(self, shift: int = 0) -> Primer:
        """Spell all of it, with its end moved. Noisy reads may hold no more than its last bases."""
        last = min(self.last + shift, BEFORE + AFTER)
        return unlisted(self.columns.spell(max(self.first, last - tuning.LONGEST_SPELLED), last))

    @cached_property
    def is_surely_primed(self) -> bool:
        shown = self.columns.show_a_library(self.first, self.last) or self._lost_base > 0
        return shown and self.columns.are_legible(self.first, self.last)

    @property
    def may_be_primed(self) -> bool:
        """Whether all organisms start alike, for as long as the shortest primer is."""
        start = slice(self.first + tuning.SHORTEST_UNLISTED)
        varied = (self.columns.variable & (self.columns.covered > 0.5))[start].any()
        return not varied and self.columns.are_legible(self.first, self.last)

    @property
    def diverges_soon(self) -> bool:
        soon = self.divergence <= self.first + tuning.LONGEST_UNLISTED
        return soon and self.columns.organisms > 2

    @property
    def diverges_sharply(self) -> bool:
        after = self.columns.variety[self.divergence : self.divergence + _SEED]
        return self.diverges_soon and after.mean() > tuning.SHARP_VARIETY

    @cached_property
    def anchor(self) -> str:
        """Return bases that every read holds, however late it starts; none if they tell little."""
        outer, inner = np.percentile(self.columns.leads, [96, 4]).astype(int)
        step = max(8, 1 << int(max(outer - inner - 1, 1)).bit_length())
        first = int(np.clip(BEFORE - outer + step, 0, BEFORE + AFTER - tuning.USUAL_PRIMER))
        # Gaps put noisy reads out of step, the more so the further from their seed.
        places = [*range(first, BEFORE, 8), max(first, BEFORE)]
        words = [unlisted(self.columns.spell(at, at + tuning.USUAL_PRIMER)) for at in places]
        best = max(word.telling_bases for word in words)
        least = max(tuning.NEARLY * best, tuning.LEAST_OVERLAP)
        return next((word.sequence for word in words if word.telling_bases >= least), "")


def find_families(
    reads: ScoredSequences, samples: np.ndarray, waiting: np.ndarray, least: int, gappy: bool
) -> Iterator[Family]:
    """Yield families of at least `least` ends, the largest first, struck from `waiting`."""
    plain = Sequences(reads.codes, reads.offsets)
    reach = np.where(waiting, BEFORE, -BEFORE)

    def family_of(members: np.ndarray, leads: np.ndarray) -> Family:
        usual = _of_the_usual_lead(leads, samples[members])
        members, leads = members[usual], leads[usual]
        some = spread(len(members), tuning.LINED_UP)
        lined_up = members[some]
        return Family(members, Columns(cut(reads, lined_up), leads[some], samples[lined_up], gappy))

    bare = 0
    for _ in range(tuning.MOST_FAMILIES):
        if bare == tuning.ENOUGH_BARE:
            least = max(
                least, 3 * tuning.LEAST_SIGHTINGS, int(tuning.LEAST_DOUBTFUL_SHARE * len(reads) / 2)
            )
        left = np.flatnonzero(waiting)
        seed = _seed_of(cut(plain, left[spread(len(left), tuning.LINED_UP)], 0, BEFORE))
        found = find_sites(plain, seed, 0, BEFORE * waiting, misses=0)["end"]
        members = np.flatnonzero(found != NO_SITE)
        if len(members) < least:
            return
        leads = found[members] - _SEED
        family = first = family_of(members, leads)
        if np.bincount(leads).max() < (1 - tuning.LEAST_VARIETY / 2) * len(leads) and not gappy:
            # A gap before the seed puts primers out of step, though each starts its read.
            family = min(first, family_of(members, 0 * leads), key=lambda each: each.start_variety)
        # The seed may be one organism's. Its primer gathers the rest, which show more.
        for _ in range(2 if family.is_surely_primed or family.may_be_primed else 0):
            primer = family.primer
            found = find_sites(plain, primer.allowed, 0, reach + len(primer))["end"]
            if family.is_surely_primed:
                found = _with_other_barcodes(plain, samples, reach > 0, primer, found)
            if np.count_nonzero(found != NO_SITE) >= least:
                members = np.flatnonzero(found != NO_SITE)
                family = family_of(members, found[members] - len(primer))
        # What an earlier family left is its reads with errors, which would pass for mixed bases.
        is_new = waiting[family.rows].mean() > 0.5
        waiting[first.rows] = waiting[family.rows] = False
        bare += not (family.is_surely_primed or family.may_be_primed)
        if is_new:
            yield family


def _with_other_barcodes(
    reads: Sequences, samples: np.ndarray, usable: np.ndarray, primer: Primer, ends: np.ndarray
) -> np.ndarray:
    """Add the reads with a primer's last bases in their usual place, in samples that lack it.

    Where a primer has many mixed bases, the commonest word is in one sample's barcode, which is
    then spelled as its start.
    """
    held, last_bases = ends != NO_SITE, primer.allowed[-tuning.SHORTEST_UNLISTED :]
    lacking = usable & ~held & (np.bincount(samples, held) < tuning.LEAST_SIGHTINGS)[samples]
    usual = int(np.bincount(ends[held], minlength=1).argmax())
    others = find_sites(reads, last_bases, max(usual - len(last_bases), 0), usual * lacking)
    return np.where(lacking, others["end"], ends)


def _seed_of(starts: Sequences) -> np.ndarray:
    """Return a word that about the most reads hold; of several, the one nearest their starts.

    It comes as the bases that each of its places accepts, which are none if there is no word.
    """
    words = held_words(starts, BEFORE, _SEED)
    if not len(words):
        return np.zeros((_SEED, AMBIGUOUS + 1), bool)
    words = words[words["reads"] >= tuning.NEARLY * words["reads"].max()]
    seed = words["word"][np.lexsort((words["word"], words["places"] / words["reads"]))[0]]
    return (seed >> 2 * np.arange(_SEED)[::-1, None] & 3) == np.arange(AMBIGUOUS + 1)


def _of_the_usual_lead(leads: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Mark one primer's reads, where a panel's overlap in the gene and each has a lead of its own.

    Spacers give many leads, and barcodes give each sample its own. Those are all one primer's.
    """
    counts = np.bincount(leads)
    usual = np.abs(leads - counts.argmax()) <= tuning.SAME_SITE
    if counts.max() < tuning.USUAL_LEAD * np.count_nonzero(usual):
        return leads >= 0
    return usual | (np.bincount(samples, usual) < tuning.FLANKED * np.bincount(samples))[samples]
