"""Finding, within a group, the reads that share differences which errors cannot explain.

Unlike a count of exact copies this uses every read, so it serves where few are free of errors.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import AMBIGUOUS
from ..sequences.packed import GOOD, POOR
from .errors import VOTES_PER_NAT, ErrorModel
from .pileup import DELETION, KINDS, Pileup
from .tuning import APART, HOT_SPOT, HOT_SPOT_GAPS, LEAST_BOUND, LINKED, SIGNIFICANT, WELL_COVERED

STAYS = -1

_REGIONS = 64
_GROUPS_PER_TASK = 64
_END = -1

_ALLELE = np.dtype(
    [
        *((name, np.int64) for name in ("reads", "last", "together", "haplotype")),
        ("evidence", np.float64),
    ]
)
_LINK = np.dtype([("member", np.int32), ("previous", np.int32)])
_SITE = np.dtype([("grade", np.int64), ("reads", np.int64), ("run", np.int64)])


class _Workspace(NamedTuple):
    """One thread's space.

    Each allele heads a chain of `links`, one for each difference that tells of it. `together`
    counts are zero between uses, and `touched` lists those that are not.
    """

    alleles: np.ndarray
    sites: np.ndarray
    links: np.ndarray
    touched: np.ndarray
    chances: np.ndarray
    leaving: np.ndarray


class _Haplotype(NamedTuple):
    evidence: float
    reads: int
    size: int


def find_haplotypes(
    pileup: Pileup, model: ErrorModel, groups: np.ndarray, jobs: int = 1
) -> np.ndarray:
    """Return for each member an allele that stands for its haplotype, or `STAYS`."""
    leaving = np.full(len(pileup.copies), STAYS, np.int64)
    links = np.empty(len(pileup.differences), _LINK)
    positions = np.diff(pileup.positions).max() + 1

    def split(part: slice) -> None:
        alleles, sites = np.zeros(KINDS * positions, _ALLELE), np.zeros(positions, _SITE)
        touched, chances = np.empty(len(alleles) + 1, np.int64), np.empty(_REGIONS)
        _split(
            pileup,
            model,
            groups[part],
            _Workspace(alleles, sites, links, touched, chances, leaving),
        )

    list(
        map_in_threads(
            split, slices(len(groups), min(_GROUPS_PER_TASK, len(groups) // 8 + 1)), jobs
        )
    )
    return leaving


@kernel_in_place
def _split(pileup: Pileup, model: ErrorModel, groups: np.ndarray, space: _Workspace) -> None:
    alleles = space.alleles
    for group in groups:
        count = KINDS * _describe_sites(pileup, group, space.sites)
        for allele in range(count + KINDS):
            record = alleles[allele]
            record["reads"], record["last"], record["haplotype"] = 0, _END, STAYS
        members = range(pileup.first_members[group], pileup.first_members[group + 1])
        for member in members:
            for i in range(pileup.first_differences[member], pileup.first_differences[member + 1]):
                allele = pileup.differences[i]["allele"]
                space.links[i]["member"] = _END
                if pileup.differences[i]["grade"] >= space.sites[allele // KINDS]["grade"]:
                    space.links[i]["member"] = member
                    space.links[i]["previous"], alleles[allele]["last"] = alleles[allele]["last"], i
                    alleles[allele]["reads"] += pileup.copies[member]
        for allele in range(count):
            shared = alleles[allele]["reads"] > 1
            alleles[allele]["evidence"] = (
                _weigh(pileup, model, space, allele, as_int(STAYS)).evidence if shared else 0.0
            )

        while True:
            best = as_int(0)
            for allele in range(count):
                best = allele if alleles[allele]["evidence"] > alleles[best]["evidence"] else best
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


@step
def _describe_sites(pileup: Pileup, group: int, sites: np.ndarray) -> int:
    """Set each base's telling grade, the reads that reach it, and the homopolymer up to there."""
    first, run = pileup.positions[group], 0
    count = pileup.positions[group + 1] - first
    for position in range(count):
        coverage, code = pileup.coverage[first + position], pileup.centres[first + position]
        grade = GOOD
        while grade > POOR and coverage[grade] < WELL_COVERED * coverage[POOR]:
            grade -= 1
        site = sites[position]
        site["grade"], site["reads"] = GOOD + 1 if code == AMBIGUOUS else grade, coverage[grade]
        # A gap in a homopolymer is put at its last base, or just after it.
        before, run = (
            run,
            run + 1 if position and code == pileup.centres[first + position - 1] else 1,
        )
        site["run"] = max(before, run)
    sites[count]["grade"] = GOOD + 1
    return count


@step
def _bound(model: ErrorModel, sites: np.ndarray, allele: int) -> float:
    """Return the largest share of reads that errors could give an allele."""
    site = sites[allele // KINDS]
    gaps = model.gap_rate * (site["run"] ** 2 + 2 if allele % KINDS >= DELETION else 1)
    bound = HOT_SPOT * model.rates[site["grade"]] + HOT_SPOT_GAPS * gaps
    return min(max(bound, LEAST_BOUND), 0.6)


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
    expected = space.sites[allele // KINDS]["reads"] * _bound(model, space.sites, allele)
    reads, count = _count_together(pileup, space, allele, allele)
    alone = _Haplotype(_evidence(reads, expected), reads, as_int(1))
    partner, most = as_int(_END), 1
    for other in touched[:count]:
        together, alleles[other]["together"] = alleles[other]["together"], 0
        apart = abs(other // KINDS - allele // KINDS) >= APART
        if apart and (together > most or (together == most and other < partner)):
            partner, most = other, together
    alleles[allele]["haplotype"] = mark
    if partner == _END:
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
                    max(_bound(model, space.sites, other), LINKED),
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
    alleles, links = space.alleles, space.links
    link, reads, count = alleles[allele]["last"], 0, 0
    while link != _END:
        member, link = links[link]["member"], as_int(links[link]["previous"])
        first, last = pileup.first_differences[member], pileup.first_differences[member + 1]
        holds = partner == allele
        for i in range(first, first if holds else last):
            holds |= pileup.differences[i]["allele"] == partner and links[i]["member"] != _END
        if holds and space.leaving[member] == STAYS:
            reads += pileup.copies[member]
            for i in range(first, last):
                other = pileup.differences[i]["allele"]
                if links[i]["member"] != _END:
                    space.touched[count] = other
                    count += not alleles[other]["together"]
                    alleles[other]["together"] += pileup.copies[member]
    return reads, count
