"""Finding, within a group, the reads that share differences which errors cannot explain.

Unlike a count of exact copies this uses every read, so it serves where few are free of errors.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import prefetch
from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from .errors import VOTES_PER_NAT, ErrorModel
from .pileup import KINDS, Pileup
from .sites import SITE, bound_of, describe_sites
from .tuning import APART, LINKED, SIGNIFICANT

STAYS = -1

_REGIONS = 64
_GROUPS_PER_TASK = 64
_NONE = -1
_LOOKAHEAD = 4

_ALLELE = np.dtype(
    [
        *((name, np.int64) for name in ("reads", "first", "last", "together", "haplotype")),
        ("evidence", np.float64),
    ]
)


class _Workspace(NamedTuple):
    """One thread's space.

    `telling` marks the differences whose grade counts, and `holders[first:last]` are the members
    that have such a one of an allele. `together` counts are zero between uses, and `touched` lists
    those that are not.
    """

    alleles: np.ndarray
    sites: np.ndarray
    holders: np.ndarray
    telling: np.ndarray
    touched: np.ndarray
    shared: np.ndarray
    chances: np.ndarray
    leaving: np.ndarray


class _Haplotype(NamedTuple):
    evidence: float
    reads: int
    size: int


def find_haplotypes(
    pileup: Pileup, model: ErrorModel, proneness: np.ndarray, groups: np.ndarray, jobs: int = 1
) -> np.ndarray:
    """Return for each member an allele that stands for its haplotype, or `STAYS`.

    `proneness` is an error rate for each base of the pileup's centres.
    """
    leaving = np.full(len(pileup.copies), STAYS, np.int64)
    holders, telling = (np.empty(len(pileup.differences), kind) for kind in (np.int32, bool))
    positions = np.diff(pileup.positions).max() + 1

    def split(part: slice) -> None:
        alleles, sites = np.zeros(KINDS * positions, _ALLELE), np.zeros(positions, SITE)
        (touched, shared), chances = np.empty((2, len(alleles) + 1), np.int64), np.empty(_REGIONS)
        _split(
            pileup,
            model,
            proneness,
            groups[part],
            _Workspace(alleles, sites, holders, telling, touched, shared, chances, leaving),
        )

    list(
        map_in_threads(
            split, slices(len(groups), min(_GROUPS_PER_TASK, len(groups) // 8 + 1)), jobs
        )
    )
    return leaving


@kernel_in_place
def _split(
    pileup: Pileup, model: ErrorModel, proneness: np.ndarray, groups: np.ndarray, space: _Workspace
) -> None:
    alleles = space.alleles
    for record in alleles:
        record["reads"], record["last"], record["haplotype"] = 0, 0, STAYS
    for group in groups:
        members = range(pileup.first_members[group], pileup.first_members[group + 1])
        shared = space.shared[: _list_holders(pileup, proneness, group, space)]
        for allele in shared:
            alleles[allele]["evidence"] = _weigh(
                pileup, model, space, allele, as_int(STAYS)
            ).evidence

        while len(shared):
            best = shared[0]
            for allele in shared:
                lead = alleles[allele]["evidence"] - alleles[best]["evidence"]
                best = allele if lead > 0 or (lead == 0 and allele < best) else best
            if alleles[best]["evidence"] < SIGNIFICANT:
                break
            alleles[best]["evidence"] = 0.0
            # Its reads may have left with an earlier haplotype.
            haplotype = _weigh(pileup, model, space, best, best)
            if haplotype.evidence < SIGNIFICANT:
                continue
            site = space.sites[best // KINDS]
            prior = VOTES_PER_NAT * np.log(max(site["reads"] / haplotype.reads - 1, 1.0))
            for member in members:
                odds = -haplotype.size * model.votes[site["grade"]]
                for i in range(
                    pileup.first_differences[member], pileup.first_differences[member + 1]
                ):
                    if alleles[pileup.differences[i]["allele"]]["haplotype"] == best:
                        odds += (
                            model.votes[pileup.differences[i]["grade"]] + model.votes[site["grade"]]
                        )
                if odds > prior and space.leaving[member] == STAYS:
                    space.leaving[member] = best
        for i in range(
            pileup.first_differences[members.start], pileup.first_differences[members.stop]
        ):
            record = alleles[pileup.differences[i]["allele"]]
            record["reads"], record["last"], record["haplotype"] = 0, 0, STAYS


@step
def _list_holders(pileup: Pileup, proneness: np.ndarray, group: int, space: _Workspace) -> int:
    """List the members that have each allele which several reads share. Return how many do."""
    alleles, shared, starts = space.alleles, 0, pileup.first_differences
    for position in range(describe_sites(pileup, group, space.sites)):
        space.sites[position]["proneness"] = proneness[pileup.positions[group] + position]
    members = range(pileup.first_members[group], pileup.first_members[group + 1])
    for member in members:
        for i in range(starts[member], starts[member + 1]):
            allele, grade = pileup.differences[i]["allele"], pileup.differences[i]["grade"]
            space.telling[i] = grade >= space.sites[allele // KINDS]["grade"]
            if space.telling[i]:
                before, space.shared[shared] = alleles[allele]["reads"], allele
                alleles[allele]["reads"] += pileup.copies[member]
                alleles[allele]["last"] += 1
                shared += before <= 1 < alleles[allele]["reads"]
    used = starts[members.start]
    for allele in space.shared[:shared]:
        record = alleles[allele]
        record["first"], record["last"], used = used, used, used + record["last"]
    for member in members:
        for i in range(starts[member], starts[member + 1]):
            record = alleles[pileup.differences[i]["allele"]]
            if space.telling[i] and record["reads"] > 1:
                space.holders[record["last"]] = member
                record["last"] += 1
    return shared


@step
def _evidence(reads: int, expected: float) -> float:
    """Return the Poisson log-likelihood ratio of there being more reads than expected."""
    return reads * np.log(reads / expected) - reads + expected if reads > expected else 0.0


@step
def _weigh(
    pileup: Pileup, model: ErrorModel, space: _Workspace, allele: int, mark: int
) -> _Haplotype:
    """Weigh an allele alone, and with those that go with it. Give the better's alleles `mark`."""
    alleles, touched = space.alleles, space.touched
    expected = space.sites[allele // KINDS]["reads"] * bound_of(model, space.sites, allele)
    reads, count = _count_together(pileup, space, allele, allele)
    alone = _Haplotype(_evidence(reads, expected), reads, as_int(1))
    partner, most = as_int(_NONE), 1
    for other in touched[:count]:
        together, alleles[other]["together"] = alleles[other]["together"], 0
        apart = abs(other // KINDS - allele // KINDS) >= APART
        if apart and (together > most or (together == most and other < partner)):
            partner, most = other, together
    alleles[allele]["haplotype"] = mark
    if partner == _NONE:
        return alone

    reads, count = _count_together(pileup, space, allele, partner)
    width, size = max(APART, len(space.sites) // _REGIONS + 1), 0
    for region in range(_REGIONS):
        space.chances[region] = 1.0
    for place in range(count):
        other = touched[place]
        together, alleles[other]["together"] = alleles[other]["together"], 0
        if 2 * together > reads:
            touched[size] = other
            size += 1
            apart = abs(other // KINDS - allele // KINDS) >= APART
            # Among a few noisy reads, any two share some errors.
            if apart and 4 * together >= 3 * reads:
                region, chance = (
                    other // KINDS // width,
                    max(bound_of(model, space.sites, other), LINKED),
                )
                space.chances[region] = min(space.chances[region], chance)
    for region in range(_REGIONS):
        expected *= space.chances[region]
    # One of the reads chose the haplotype, so it is no evidence for it.
    linked = _Haplotype(_evidence(reads - 1, expected), reads, size)
    if linked.evidence <= alone.evidence:
        return alone
    for other in touched[:size]:
        alleles[other]["haplotype"] = mark
    return linked


@hot_step
def _count_together(
    pileup: Pileup, space: _Workspace, allele: int, partner: int
) -> tuple[int, int]:
    """Count the alleles of the reads that have these two. Return the reads, and the alleles."""
    alleles, starts, reads, count = space.alleles, pileup.first_differences, 0, 0
    holders = space.holders[alleles[allele]["first"] : alleles[allele]["last"]]
    for place in range(len(holders)):
        # In a deep group, each holder lies far from the last in memory.
        later = holders[min(place + 2 * _LOOKAHEAD, len(holders) - 1)]
        prefetch(starts, later)
        prefetch(pileup.copies, later)
        prefetch(space.leaving, later)
        coming = starts[holders[min(place + _LOOKAHEAD, len(holders) - 1)]]
        prefetch(pileup.differences, coming)
        prefetch(space.telling, coming)
        member = holders[place]
        first, last = starts[member], starts[member + 1]
        holds = partner == allele
        for i in range(first, first if holds else last):
            holds |= pileup.differences[i]["allele"] == partner and space.telling[i]
        if holds and space.leaving[member] == STAYS:
            reads += pileup.copies[member]
            for i in range(first, last):
                other = pileup.differences[i]["allele"]
                if space.telling[i]:
                    space.touched[count] = other
                    count += not alleles[other]["together"]
                    alleles[other]["together"] += pileup.copies[member]
    return reads, count
