"""Finding, within a group, the reads that share differences which errors cannot explain.

Unlike a count of exact copies this uses every read, so it serves where few are free of errors.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from .errors import VOTES_PER_NAT, ErrorModel
from .pileup import KINDS, Pileup
from .sites import SITE, bound_of, describe_sites
from .tuning import APART, LINKED, SIGNIFICANT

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


class _Workspace(NamedTuple):
    """One thread's space.

    Each allele heads a chain of `links`, one for each difference that tells of it. `together`
    counts are zero between uses, and `touched` lists those that are not.
    """

    alleles: np.ndarray
    sites: np.ndarray
    links: np.ndarray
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
    links = np.empty(len(pileup.differences), _LINK)
    positions = np.diff(pileup.positions).max() + 1

    def split(part: slice) -> None:
        alleles, sites = np.zeros(KINDS * positions, _ALLELE), np.zeros(positions, SITE)
        (touched, shared), chances = np.empty((2, len(alleles) + 1), np.int64), np.empty(_REGIONS)
        _split(
            pileup,
            model,
            proneness,
            groups[part],
            _Workspace(alleles, sites, links, touched, shared, chances, leaving),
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
        record["reads"], record["last"], record["haplotype"] = 0, _END, STAYS
    for group in groups:
        members = range(pileup.first_members[group], pileup.first_members[group + 1])
        shared = space.shared[: _link(pileup, proneness, group, space)]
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
            record["reads"], record["last"], record["haplotype"] = 0, _END, STAYS


@step
def _link(pileup: Pileup, proneness: np.ndarray, group: int, space: _Workspace) -> int:
    """Chain a group's differences to their alleles. Return how many alleles several reads share."""
    alleles, shared = space.alleles, 0
    for position in range(describe_sites(pileup, group, space.sites)):
        space.sites[position]["proneness"] = proneness[pileup.positions[group] + position]
    for member in range(pileup.first_members[group], pileup.first_members[group + 1]):
        for i in range(pileup.first_differences[member], pileup.first_differences[member + 1]):
            allele = pileup.differences[i]["allele"]
            space.links[i]["member"] = _END
            if pileup.differences[i]["grade"] >= space.sites[allele // KINDS]["grade"]:
                space.links[i]["member"] = member
                space.links[i]["previous"], alleles[allele]["last"] = alleles[allele]["last"], i
                before, space.shared[shared] = alleles[allele]["reads"], allele
                alleles[allele]["reads"] += pileup.copies[member]
                shared += before <= 1 < alleles[allele]["reads"]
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
