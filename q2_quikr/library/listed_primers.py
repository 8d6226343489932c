"""Which listed primers a run was made with, and which only match its genes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ..sequences.cutting import cut
from ..sequences.kmers import NO_KMER, kmers_of
from . import tuning
from .columns import BEFORE, Columns
from .layout import Primer
from .listed_sites import Site, find_listed_sites
from .lost_bases import last_lost_base
from .matching import find_primers
from .molecule_ends import MoleculeEnds, after_flanks
from .primer_list import PrimerPair

_NO_SITE = -1


@dataclass(frozen=True)
class Found:
    """Primers, each with the molecule ends that showed it, and the most bases before one.

    `doubtful` are the listed ones that match some ends, but may be a part of their gene.
    """

    primers: dict[Primer, np.ndarray] = field(default_factory=dict)
    lead: int = tuning.LEAD
    doubtful: tuple[Primer, ...] = ()


def recognise(ends: MoleculeEnds, pairs: Sequence[PrimerPair]) -> Found:
    """Look for the primers that were given, and then for the published ones."""
    given = _primers_of([pair for pair in pairs if pair.given])
    waiting = ends.seen.copy()
    sites = list(find_listed_sites(ends, waiting, given, deep=False))
    sites += find_listed_sites(ends, waiting, _primers_of(pairs), deep=False)
    if np.count_nonzero(waiting) > tuning.FLANKED * np.count_nonzero(ends.seen):
        sites += find_listed_sites(ends, waiting, given, deep=True)
        sites += find_listed_sites(ends, waiting, _primers_of(pairs) * ends.any_length, deep=True)
    least = 0 if ends.paired else tuning.LEAST_DOUBTFUL_SHARE * len(ends) / 2
    # Single reads that broke off end near some listed site by chance.
    sites = [
        s
        for s in sites
        if s.flush
        or (s.is_steady and not ends.any_length)
        or len(s.rows) > 4 * least
        or s.best in given
    ]
    sites = [s for s in sites if s.best in given or not _is_a_chance_stop(s)]
    partners = _partners(sites, len(ends))
    chosen = _choose(sites, partners, pairs)
    sure = _sure_sites(sites, partners, chosen, pairs)

    primers: dict[Primer, np.ndarray] = {}
    kit_of = {primer: pair.kit for pair in pairs for primer in pair.primers}
    for number in sorted(sure, key=lambda number: -len(sites[number].rows)):
        primer, rows = chosen[number], sites[number].rows
        others = {p: r for p, r in primers.items() if not kit_of[p] or kit_of[p] != kit_of[primer]}
        if primer in primers or primer in given or not is_a_remnant(ends, primer, rows, others):
            primers[primer] = np.append(primers.get(primer, rows[:0]), rows)
    wide = any(sites[number].deep for number in sure)
    doubtful = tuple(chosen[number] for number in sorted(chosen.keys() - sure))
    return Found(primers, tuning.WIDE_LEAD if wide else tuning.LEAD, doubtful)


def _sure_sites(
    sites: list[Site],
    partners: Counter[tuple[int, int]],
    chosen: dict[int, Primer],
    pairs: Sequence[PrimerPair],
) -> set[int]:
    """Return the numbers of the sites that are primers, and not parts of the gene."""
    given = _primers_of([pair for pair in pairs if pair.given])
    outer = {p for pair in pairs for p in pair.primers if p not in pair.inner}
    forward = {pair.forward for pair in pairs}
    listed = {frozenset(pair.primers) for pair in pairs}
    sure = {
        number
        for number, site in enumerate(sites)
        if chosen[number] in given or _is_sure_by_itself(site, sites, outer, forward)
    }
    sure |= _two_ended(sites, partners, sure)
    sure |= {
        a
        for a, b in partners
        if b in sure and frozenset((chosen[a], chosen[b])) in listed
        if sites[a].is_steady or (sites[a].deep and chosen[a] in outer)
        if chosen[a] in outer or not _could_follow_a_trimmed_primer(sites[a])
        if not sites[a].columns.show_a_gene(BEFORE)
    }
    partnered = {a for a, b in partners if b in sure}
    sure -= {
        number
        for number in sure
        if chosen[number] not in given
        and _is_the_genes(sites[number], chosen[number], outer, number in partnered)
    }
    # Noisy reads show the sites behind a primer wherever they miss the primer itself.
    for number in sorted((n for n in sure if sites[n].deep), key=lambda n: len(sites[n].rows)):
        outside = (
            sites[n].columns for n in sure if not sites[n].flush and chosen[n] != chosen[number]
        )
        if any(_lies_behind(chosen[number], columns) for columns in outside):
            sure.remove(number)
    return sure


def _is_sure_by_itself(
    site: Site, sites: list[Site], outer: set[Primer], forward: set[Primer | None]
) -> bool:
    if site.flush and not site.ends.paired:
        return True
    early = site.is_steady and np.median(site.starts) < tuning.ROOM_FOR_ANOTHER
    if early and not outer.isdisjoint(site.rivals):
        return True
    opposite = [s for s in sites if (s.best in forward) != (site.best in forward)]
    # What another site left is its reads with errors, which would pass for mixed bases.
    return _follows_a_library(site, opposite) and not any(
        is_a_remnant(site.ends, site.best, site.rows, {s.best: s.rows}) for s in sites
    )


def _two_ended(sites: list[Site], partners: Counter[tuple[int, int]], sure: set[int]) -> set[int]:
    """The reads of a trimmed run can start at a listed site, but hardly both ends of a molecule."""
    early = {
        number
        for number, site in enumerate(sites)
        if site.flush or np.median(site.starts) <= tuning.EARLY_START
    }
    counts: Counter[int] = Counter()
    for (a, b), molecules in partners.items():
        counts[a] += molecules * ({a, b} <= early | sure)
    usual = {a for a, count in counts.items() if count > tuning.FLANKED * len(sites[a].rows)}
    return {a for a, b in partners if a in usual and b in usual | sure}


def _is_the_genes(site: Site, primer: Primer, outer: set[Primer], partnered: bool) -> bool:
    """Say whether a site is more likely where trimmed single reads happen to start or stop."""
    ends = site.ends
    if ends.paired or ends.gappy or ends.at_adapter[site.rows].mean() > tuning.FLANKED:
        return False
    inner = outer.isdisjoint(site.rivals)
    if site.is_far and not partnered:
        # Molecules of many lengths all end at one site only if another primer was cut off there.
        alike = 2 * np.bincount(ends.read_lengths[site.rows]).max() > len(site.rows)
        return not site.flush or ((alike or inner) and not site.shows_a_library(primer))
    imperfect = inner and (np.median(site.starts) < 0 or site.is_misspelt(primer))
    return imperfect and not site.shows_a_library(primer)


def _could_follow_a_trimmed_primer(site: Site) -> bool:
    """Say whether short reads start with more bases before a site than a barcode has.

    A far primer says nothing of those: reads run through it, even if they never held a near one.
    """
    short = not (site.is_far or site.ends.long_reads)
    return bool(short and np.median(site.starts) > tuning.USUAL_BARCODE)


def _is_a_chance_stop(site: Site) -> bool:
    """Say whether single reads stop at every place around a site, and so a few exactly at it."""
    ends, half = site.ends, len(site.ends) // 2
    if not site.is_far or not (site.flush or site.is_steady):
        return False
    starts = find_primers(ends.sequences, [site.best], tuning.LEAD, False).starts[half:]
    starts = starts[(starts > 0) & ends.seen[half:]]
    return len(starts) > 2 * len(site.rows) and len(np.unique(starts)) > tuning.STEADY_SPREAD


def is_a_remnant(
    ends: MoleculeEnds, primer: Primer, rows: np.ndarray, others: dict[Primer, np.ndarray]
) -> bool:
    """Say whether a primer is a far commoner one that has lost or gained some bases."""
    own = cut(ends.sequences, rows[: tuning.FLANK_GLIMPSE])
    for other, theirs in others.items():
        if len(rows) < tuning.REMNANT_SHARE * len(theirs):
            reads = cut(ends.sequences, theirs[: tuning.FLANK_GLIMPSE])
            inside = find_primers(reads, [primer], 2 * tuning.LEAD, False).ends > 0
            around = find_primers(own, [other], tuning.LEAD, False).ends > 0
            # Even a site that few genes have shows in the reads whose real primer is damaged.
            behind = (inside.sum() - 1) / len(inside) * len(theirs)
            if behind > len(rows) or around.mean() > tuning.FLANKED:
                return True
    return False


def _lies_behind(primer: Primer, columns: Columns) -> bool:
    genes = cut(columns.reads, None, columns.leads + tuning.SAME_SITE, columns.reads.lengths)
    return bool(
        np.mean(find_primers(genes, [primer], tuning.WIDE_LEAD, False).ends > 0) > tuning.FLANKED
    )


def _primers_of(pairs: Sequence[PrimerPair]) -> list[Primer]:
    return list(dict.fromkeys(primer for pair in pairs for primer in pair.primers))


def _partners(sites: list[Site], count: int) -> Counter[tuple[int, int]]:
    """Count the molecules that have each two sites at their ends, in either order."""
    numbers = np.full(count, _NO_SITE)
    for number, site in enumerate(sites):
        numbers[site.rows] = number
    both = Counter(zip(numbers.tolist(), MoleculeEnds.opposite(numbers).tolist(), strict=True))
    return Counter(
        {
            (a, b): molecules
            for (a, b), molecules in both.items()
            if _NO_SITE not in (a, b) and a != b and molecules >= tuning.LEAST_SIGHTINGS / 2
        }
    )


def _choose(
    sites: list[Site], partners: Counter[tuple[int, int]], pairs: Sequence[PrimerPair]
) -> dict[int, Primer]:
    """Pick one rival at each site. Reads often cannot, so a listed pair is preferred."""
    place = {primer: row for row, primer in enumerate(_primers_of(pairs))}
    # A kit is likelier the more of the run's amplicons it would explain.
    kits = Counter(
        pair.kit
        for (a, b), pair in product(partners, pairs)
        if pair.kit and pair.forward in sites[a].rivals and pair.reverse in sites[b].rivals
    )
    credit = {
        frozenset(pair.primers): tuning.PAIR_CREDIT * max(kits[pair.kit], 1) - row / 1e3
        for row, pair in reversed(list(enumerate(pairs)))
    }
    doubts = [{p: site.doubt_of(p) + place[p] / 1e6 for p in site.rivals} for site in sites]
    for (a, b), _ in partners.most_common():
        first, second = min(
            product(doubts[a], doubts[b]),
            key=lambda two: doubts[a][two[0]] + doubts[b][two[1]] - credit.get(frozenset(two), 0),
        )
        doubts[a], doubts[b] = {first: 0.0}, {second: 0.0}
    return {number: min(each, key=each.__getitem__) for number, each in enumerate(doubts)}


def _follows_a_library(site: Site, opposed: list[Site]) -> bool:
    """Say whether a site is shown to be a primer, and not a part of the gene."""
    columns = site.columns
    if site.flush:
        return False
    if site.ends.at_adapter[site.rows].mean() > tuning.FLANKED and not site.deep:
        return True
    flanks = after_flanks(columns.reads)
    if np.mean((flanks > 0) & (np.abs(columns.leads - flanks) < 2 * tuning.LEAD)) > tuning.FLANKED:
        return True
    if columns.show_a_gene(BEFORE):
        return False
    if site.deep:
        # An adapter is the same before either primer, as a gene is not.
        own = _words_before(site)
        return any(len(own & _words_before(other)) > 2 for other in opposed)
    if not site.is_steady or np.median(site.starts) >= tuning.ROOM_FOR_ANOTHER:
        return False
    primer = cut(columns.reads, None, columns.leads, columns.reads.lengths)
    return site.shows_a_library(site.best) or last_lost_base(primer) > 0


def _words_before(site: Site) -> set[int]:
    """Return the 12-mers that are common before a site."""
    leads = cut(site.columns.reads, ends=site.columns.leads)
    kmers = kmers_of(cut(leads, ends=leads.lengths + 1).codes, 12)
    words, counts = np.unique(kmers[kmers != NO_KMER], return_counts=True)
    return set(words[counts > tuning.FLANKED * len(leads) / 2].tolist())
