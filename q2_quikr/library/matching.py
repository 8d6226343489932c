"""Which of some primers each read starts with."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..runtime.bits import WORD
from ..runtime.jit import kernel_in_place
from ..sequences.codes import Sequences
from ..sequences.iupac import MAX_PRIMER_LENGTH
from ..sequences.primer_sites import (
    GAPPED_SEARCH,
    NO_SITE,
    PrimerTable,
    best_gapped_site,
    best_site,
    gapped_search,
    most_misses,
    show,
    table_of,
)
from .layout import Primer
from .tuning import LEAST_NOISY_OVERLAP, LEAST_OVERLAP, NOISY_BASES_PER_EDIT

NO_PRIMER = -1
_NOWHERE = 1 << 30


class Hits(NamedTuple):
    """For each read: its primer or `NO_PRIMER`, and where that starts and ends, or else 0."""

    primers: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


class _Search(NamedTuple):
    exact: PrimerTable
    gapped: np.ndarray
    possible: np.ndarray
    exact_leads: np.ndarray
    lead: int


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
        For each read, the primers that it may have.
    """
    found = np.full(len(reads), NO_PRIMER)
    hits = Hits(found, *np.zeros((2, len(reads)), np.int64))
    if primers:
        possible = np.ones((1, len(primers)), bool) if possible is None else possible
        leads = np.maximum(lead, exact_lead + hits.starts)
        window = np.empty(leads.max(initial=0) + MAX_PRIMER_LENGTH + WORD, np.uint8)
        search = _Search(*_tables_of(tuple(primers), noisy), possible, leads, lead)
        _find(reads.codes, reads.offsets, search, window, hits)
    return hits


@lru_cache(maxsize=16)
def _tables_of(primers: tuple[Primer, ...], noisy: bool) -> tuple[PrimerTable, np.ndarray]:
    allowed = [primer.allowed for primer in primers]
    gapped = [gapped_search(primer.allowed, *leniency(primer, noisy)) for primer in primers]
    return table_of(allowed, [*map(most_misses, allowed)]), np.array(gapped, GAPPED_SEARCH)


@kernel_in_place
def _find(
    codes: np.ndarray, offsets: np.ndarray, search: _Search, window: np.ndarray, hits: Hits
) -> None:
    for row in range(len(hits.primers)):
        bases, lead = codes[offsets[row] : offsets[row + 1]], search.exact_leads[row]
        possible = search.possible[min(row, len(search.possible) - 1)]
        size, lowest = show(bases[: lead + MAX_PRIMER_LENGTH], window), _NOWHERE
        for gaps in (False, True):
            # A rank is four times a start, plus its misses, so nothing beats 0.
            for number in range(len(possible) if lowest == _NOWHERE else 0):
                length = search.gapped[number]["length"]
                if not (possible[number] and lowest):
                    continue
                if gaps:
                    end, misses = best_gapped_site(
                        bases[: search.lead + length], search.gapped[number]
                    )
                else:
                    end, misses = best_site(
                        window, size, search.exact, number, min(lowest >> 2, lead)
                    )
                rank = (misses << 16) + end if gaps else 4 * (end - length) + misses
                if end != NO_SITE and rank < lowest:
                    hits.primers[row], hits.starts[row] = number, max(end - length, 0)
                    hits.ends[row], lowest = end, rank


def leniency(primer: Primer, noisy: bool) -> tuple[int, int]:
    """Return the edits that a primer may have, and the fewest of its bases that a read needs."""
    unknown = len(primer) - len(primer.sequence.rstrip("N"))
    if not noisy:
        return most_misses(primer.allowed), LEAST_OVERLAP + unknown
    return round(primer.telling_bases / NOISY_BASES_PER_EDIT), LEAST_NOISY_OVERLAP + unknown
