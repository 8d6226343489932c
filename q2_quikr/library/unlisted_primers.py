"""Primers that no list has, and the ends of molecules that have none."""

from typing import NamedTuple

import numpy as np

from ..sequences.cutting import cut
from . import tuning
from .artefacts import hold_adapters
from .columns import BEFORE, hashes_of
from .families import Family, find_families
from .layout import Primer
from .listed_primers import Found, is_a_remnant
from .matching import NO_PRIMER, Hits, find_primers
from .molecule_ends import MoleculeEnds, after_flanks, after_twin_tags, primers_at
from .phix import is_phix


class Discovery(NamedTuple):
    """All primers, and the families of ends that start with their gene."""

    found: Found
    bare: list[Family]


def discover(ends: MoleculeEnds, listed: Found, noisy: bool) -> Discovery:
    """Look into the ends that the listed primers leave unexplained."""
    hits = primers_at(ends, list(listed.primers), listed.lead, noisy)
    usual = [np.median(hits.starts[rows]) for rows in listed.primers.values()]
    # Far behind its usual place, a listed primer's site is in the gene, after some other primer.
    inside = hits.starts - np.append(usual, 0)[hits.primers] >= tuning.ROOM_FOR_ANOTHER
    near = (np.arange(len(ends)) < len(ends) // 2) | ends.paired
    primed = (hits.ends > 0) & ~(inside & near & (not noisy))
    waiting = ends.seen & ~primed
    rows = np.flatnonzero(waiting)
    if len(rows) < ends.least_seen:
        return Discovery(listed, [])
    unexplained = cut(ends.sequences, rows, 0, np.minimum(ends.sequences.lengths[rows], 150))
    waiting[rows[is_phix(unexplained)]] = False
    flanks = np.zeros(len(ends), np.int64)
    flanks[rows] = after_flanks(cut(ends.sequences, rows))
    wide = np.count_nonzero(flanks) > tuning.FLANKED * np.count_nonzero(ends.seen) / 2
    flanks[rows] = np.maximum(flanks[rows] * wide, after_twin_tags(ends))
    flanked = flanks.any()
    reads = ends.sequences
    if flanked:
        reads, waiting = cut(reads, None, flanks, reads.lengths), waiting & (flanks > 0)

    # Noisy reads often miss their primer by its errors, and then show the gene behind it.
    share = tuning.LEAST_NOISY_SHARE if noisy or wide else 0
    least = max(ends.least_seen, int(share * np.count_nonzero(ends.seen)))
    families = list(find_families(reads, ends.samples, waiting, least, ends.any_length))
    primers, bare = dict(listed.primers), []
    sure = [flanked or family.is_surely_primed for family in families]
    sharp, maybe = np.zeros((2, len(ends)), bool)
    for family, is_sure in zip(families, sure, strict=True):
        primed[family.rows], maybe[family.rows] = is_sure, family.may_be_primed
        sharp[family.rows] = family.may_be_primed and family.diverges_sharply
    for family, is_sure in zip(families, sure, strict=True):
        if ends.paired and len(family.rows) < tuning.FLANKED * np.count_nonzero(ends.seen) / 2:
            # A few gene copies can pass for mixed bases, but hardly at both ends of a pair.
            is_sure = is_sure and ends.opposite(primed | maybe)[family.rows].mean() > 0.5
        if _is_an_adapter(family) or is_a_remnant(ends, family.primer, family.rows, primers):
            continue
        if not (is_sure or _primed_by_its_company(family, ends, primed, sharp)):
            bare.append(family)
        elif not (
            _is_known(family, primers, ends, noisy or wide) or _is_a_break(family, ends, primers)
        ):
            shift = _shift_to_a_listed_end(family, ends, hits)
            own = family.whole_primer(shift) if wide or shift else family.primer
            primers[_listed_as(family, listed.doubtful) or own] = family.rows
    return Discovery(Found(primers, tuning.WIDE_LEAD if wide else listed.lead), bare)


def _primed_by_its_company(
    family: Family, ends: MoleculeEnds, primed: np.ndarray, sharp: np.ndarray
) -> bool:
    """A start that all organisms share may be their gene's. It is a primer if nothing was trimmed.

    Mates are trimmed together, as a sample's reads are. The two ends of a single read are not,
    and it may run into a far primer though it never held the near one.
    """
    rows, seen = family.rows, ends.seen
    if not family.may_be_primed or len(rows) < tuning.LEAST_DOUBTFUL_SHARE * len(ends) / 2:
        return False
    if ends.far_share(rows) < 1 - tuning.TIGHT and not (ends.paired or ends.gappy):
        return False
    in_sample = np.bincount(ends.samples, primed & seen) / np.maximum(
        np.bincount(ends.samples, seen), 1
    )
    untrimmed = in_sample[ends.samples[rows]].mean() > tuning.FLANKED
    if ends.opposite(primed)[rows].mean() > 0.5 or untrimmed:
        return ends.paired or family.diverges_soon or ends.at_adapter[rows].mean() > 0.5
    at_an_end = ends.opposite(sharp) | ends.at_adapter
    return bool(sharp[rows].all() and at_an_end[rows].mean() > 0.5)


def _listed_as(family: Family, doubtful: tuple[Primer, ...]) -> Primer | None:
    """Return the listed primer that starts where it does, and so tells where it ends."""
    columns = family.columns
    hits = find_primers(columns.reads, doubtful, tuning.LEAD, False)
    there = np.abs(hits.starts - (columns.leads + family.first - BEFORE)) <= tuning.EARLY_START
    counts = np.bincount(hits.primers[there & (hits.primers != NO_PRIMER)], minlength=1)
    return doubtful[counts.argmax()] if counts.max() > tuning.NEARLY * len(there) else None


def _shift_to_a_listed_end(family: Family, ends: MoleculeEnds, listed: Hits) -> int:
    """Return how far its end must move, if it shares a listed primer's place in a cocktail.

    Both then amplify the same organisms, which must have one id.
    """
    rows, columns = np.flatnonzero(listed.ends > 0), family.columns
    genes = hashes_of(cut(ends.sequences, rows), listed.ends[rows], tuning.USUAL_PRIMER)
    shifts = np.arange(-tuning.COCKTAIL_SHIFT, tuning.COCKTAIL_SHIFT + 1)
    starts = (columns.leads + family.last - BEFORE + shift for shift in shifts)
    own = (hashes_of(columns.reads, each, tuning.USUAL_PRIMER) for each in starts)
    shared = np.array([np.isin(each, genes).mean() for each in own])
    return int(shifts[shared.argmax()]) if shared.max() > tuning.FLANKED else 0


def _is_a_break(family: Family, ends: MoleculeEnds, primers: dict[Primer, np.ndarray]) -> bool:
    """Say whether these are the few of a primer's molecules that broke off at one place."""
    own = np.zeros(len(ends), bool)
    own[family.rows] = True
    shared = [(ends.opposite(own)[rows].sum(), len(rows)) for rows in primers.values()]
    molecules, theirs = max(shared, default=(0, 0))
    partnered = 2 * molecules > len(family.rows)
    if ends.paired:
        return partnered and molecules < tuning.REMNANT_SHARE * theirs
    far = ends.far_share(family.rows) > 0.75
    whole = theirs if partnered else far * len(ends) / 2
    ran_on = ends.at_adapter[family.rows].mean() > 0.5
    return not ran_on and len(family.rows) < tuning.REACHING * whole


def _is_an_adapter(family: Family) -> bool:
    columns = family.columns
    starts = cut(columns.reads, ends=np.maximum(columns.leads + family.last - BEFORE, 0))
    return bool(hold_adapters(starts, 1).mean() > 0.5)


def _is_known(
    family: Family, primers: dict[Primer, np.ndarray], ends: MoleculeEnds, noisy: bool
) -> bool:
    """Say whether its place in the gene is that of a primer found before."""
    columns = family.columns
    hits = find_primers(columns.reads, list(primers), tuning.LEAD, noisy)
    apart = np.abs(hits.ends - (columns.leads + family.last - BEFORE))
    if np.mean((hits.primers != NO_PRIMER) & (apart <= tuning.SAME_SITE)) > 0.5:
        return True
    others = (cut(ends.sequences, rows[: tuning.FLANK_GLIMPSE]) for rows in primers.values())
    behind = (find_primers(each, [family.primer], tuning.WIDE_LEAD, False).ends for each in others)
    return noisy and any(np.mean(each > 0) > tuning.FLANKED for each in behind)
