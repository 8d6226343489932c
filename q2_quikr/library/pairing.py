"""A run's primers, paired into amplicons by the molecules that have them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..sequences.cutting import cut
from ..sequences.primer_sites import NO_SITE, find_sites
from . import tuning
from .layout import Amplicon, Primer
from .listed_primers import Found
from .molecule_ends import MoleculeEnds, primers_at
from .primer_list import PrimerPair

_Ends = tuple[Primer | None, Primer | None]


def pair_up(
    ends: MoleculeEnds, found: Found, noisy: bool, pairs: Sequence[PrimerPair]
) -> list[Amplicon]:
    """Return the amplicons that have a primer, the commonest first.

    Where no list says which primer is the forward one, it is that which most reads start with.
    """
    real = [each for each in found.primers if not (noisy and _is_a_stop(each, ends, found))]
    primers: list[Primer | None] = [*real, None]
    numbers, _, stops = primers_at(ends, real, found.lead, noisy)
    count = len(ends) // 2
    # Some primers are each other's other strand. A read of one alone then seems to have both.
    apart = stops[:count] + stops[count:] < ends.sequences.lengths[:count] + tuning.LEAST_OVERLAP
    usable = ends.seen[:count] & (ends.seen[count:] if ends.paired else apart | ends.long_reads)
    near, far = numbers[:count], np.where(ends.seen[count:], numbers[count:], -1)
    molecules = Counter(
        (primers[a], primers[b]) for a, b in zip(near[usable], far[usable], strict=True) if a != b
    )
    either_way: Counter[_Ends] = Counter()
    for (a, b), seen in sorted(molecules.items(), key=lambda item: (-item[1], str(item[0]))):
        either_way[(b, a) if (b, a) in either_way else (a, b)] += seen
    totals = Counter({p: sum(n for both, n in either_way.items() if p in both) for p in primers})

    two_sided = [
        both for both, seen in either_way.most_common() if all(both) and seen >= ends.least_seen / 2
    ]
    if noisy:
        # A lenient search finds any primer now and then, where a read broke off.
        listed = {frozenset(pair.primers) for pair in pairs}
        least = {both: tuning.REACHING * min(totals[p] for p in both) for both in two_sided}
        two_sided = [
            both
            for both in two_sided
            if either_way[both]
            >= max(
                least[both],
                tuning.REMNANT_SHARE
                * max(totals[p] for p in both)
                * (frozenset(both) not in listed),
            )
        ]
    kept = list(two_sided)
    for both, seen in either_way.most_common():
        primer = both[0] or both[1]
        # A single read may stop short of its other primer. A start has none only if most have none.
        partnered = ends.paired or any(primer in each for each in two_sided)
        alone = not partnered or (2 * seen > totals[primer] and (ends.paired or not both[0]))
        if primer and not all(both) and seen >= ends.least_seen and alone:
            starting = near == primers.index(primer)
            unread = not (ends.paired or ends.long_reads) and both[0]
            kept.append((primer, _implied(primer, ends, starting, pairs)) if unread else both)
    amplicons = {_oriented(both, pairs): either_way[both] or totals[both[0]] for both in kept}
    return sorted((each for each in amplicons if each), key=lambda each: -amplicons[each])


def _is_a_stop(primer: Primer, ends: MoleculeEnds, found: Found) -> bool:
    """Say whether a site only ends a few reads, and so is where they stopped and no primer."""
    rows, most = found.primers[primer], max(map(len, found.primers.values()))
    return ends.far_share(rows) > tuning.TIGHT and len(rows) < tuning.LEAST_NOISY_SHARE * most


def _implied(
    primer: Primer, ends: MoleculeEnds, starting: np.ndarray, pairs: Sequence[PrimerPair]
) -> Primer | None:
    """Return the listed partner of a primer whose single reads were stopped before their ends.

    A few organisms may yet be short enough to reach it. It is not one whose site is in the gene.
    """
    partners = [p for pair in pairs if primer in pair.primers for p in pair.primers if p != primer]
    given = [p for pair in pairs if pair.given for p in pair.primers]
    far_ends = cut(ends.sequences, len(starting) + np.flatnonzero(starting)[: tuning.LINED_UP])
    support = {}
    for partner in dict.fromkeys(partners):
        found = find_sites(far_ends, partner.allowed, 0, far_ends.lengths)["end"]
        inside = found > tuning.LEAD + len(partner)
        if partner in given:
            return partner
        if inside.mean() < tuning.FLANKED:
            support[partner] = np.mean((found != NO_SITE) & ~inside) // tuning.FLANKED
    return max(support, key=support.__getitem__, default=None)


def _oriented(both: _Ends, pairs: Sequence[PrimerPair]) -> Amplicon | None:
    """Return None for two primers that point the same way, whose products are artefacts."""
    ways, markers = [], []
    for primer in both:
        rows = [pair for pair in pairs if primer in pair.primers]
        ways.append(0 if not rows else 1 if rows[0].forward == primer else -1)
        markers.append(dict.fromkeys(row.marker for row in rows if row.marker != "unknown"))
    if ways[0] and ways[0] == ways[1]:
        return None
    forward, reverse = both if ways[0] >= ways[1] else both[::-1]
    own = [p.marker for p in pairs if p.primers == [forward, reverse] and p.marker != "unknown"]
    common = [m for each in markers for m in each if all(m in other for other in markers if other)]
    return Amplicon(forward, reverse, next(iter(own + common), "unknown"))
