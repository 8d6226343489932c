"""Which of some primers each read starts with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..sequences.codes import Sequences
from ..sequences.primers import NO_SITE, find_sites, find_sites_with_gaps, most_misses
from .layout import Primer
from .tuning import LEAST_NOISY_OVERLAP, LEAST_OVERLAP, NOISY_BASES_PER_EDIT

NO_PRIMER = -1
_NOWHERE = 1 << 30


class Hits(NamedTuple):
    """For each read: its primer or `NO_PRIMER`, and where that starts and ends, or else 0."""

    primers: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def find_primers(
    reads: Sequences,
    primers: Sequence[Primer],
    lead: int,
    noisy: bool,
    possible: np.ndarray | None = None,
    exact_lead: np.ndarray | int = 0,
) -> Hits:
    """Give each read the primer that starts first in it, or failing that the best with gaps.

    Parameters
    ----------
    lead, exact_lead
        The most bases before a primer. One with no gaps may have the larger of the two.
    possible
        For each primer, the reads that may have it.
    """
    found, ends = np.full(len(reads), NO_PRIMER), np.zeros(len(reads), np.int64)
    ranks = np.full(len(reads), _NOWHERE)
    waiting = np.ones((len(primers), 1), bool) if possible is None else possible

    def enter(number: int, sites: np.ndarray, rank: np.ndarray) -> None:
        better = (sites["end"] != NO_SITE) & (rank < ranks)
        found[better], ends[better], ranks[better] = number, sites["end"][better], rank[better]

    # A rank is four times a start, plus its misses, so nothing beats 0.
    for number, primer in enumerate(primers):
        reach = np.minimum(ranks >> 2, np.maximum(lead, exact_lead)) + len(primer)
        sites = find_sites(reads, primer.allowed, 0, reach * (waiting[number] & (ranks > 0)))
        enter(number, sites, 4 * (sites["end"] - len(primer)) + sites["misses"])
    unmatched = found == NO_PRIMER
    for number, primer in enumerate(primers if unmatched.any() else ()):
        reach = (lead + len(primer)) * (waiting[number] & unmatched)
        sites = find_sites_with_gaps(reads, primer.allowed, reach, *leniency(primer, noisy))
        enter(number, sites, (sites["misses"] << 16) + sites["end"])
    lengths = np.array([*map(len, primers), 0])
    return Hits(found, np.maximum(ends - lengths[found], 0), ends)


def leniency(primer: Primer, noisy: bool) -> tuple[int, int]:
    """Return the edits that a primer may have, and the fewest of its bases that a read needs."""
    unknown = len(primer) - len(primer.sequence.rstrip("N"))
    if not noisy:
        return most_misses(primer.allowed), LEAST_OVERLAP + unknown
    return round(primer.telling_bases / NOISY_BASES_PER_EDIT), LEAST_NOISY_OVERLAP + unknown
