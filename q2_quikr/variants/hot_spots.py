"""Bases at which errors gather, though no quality says so.

They show in two ways. The errors of a motif, or of a primer's edge, recur in every organism. And
a sequencer's errors depend on the direction of reading, as a true difference does not.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from ..runtime.jit import kernel_in_place
from .errors import ErrorModel
from .pileup import DELETION, KINDS, PAD, Pileup
from .sites import SITE, describe_sites, usual_bound
from .tuning import (
    HOT_SPOT,
    LOPSIDED,
    LOPSIDED_CHANCE,
    MOST_BOUND,
    MOST_MOTIF_RATE,
    MOST_WITNESSES,
    MOTIF,
    MOTIF_QUORUM,
    WITNESS_READS,
    ZONES,
)

_MOTIFS = 5**MOTIF
# Before a base and after it; each over the whole amplicon, and in each of its zones.
_BY_MOTIF = 2 * (1 + ZONES) * _MOTIFS
# After those come the first places, and the last. Further in, relatives share true differences.
_PLACES = PAD + MOTIF + 1
_CONTEXTS = _BY_MOTIF + 2 * _PLACES
# Those that run past an end have unknown bases, and say nothing of a motif.
_WHOLE = np.all([np.arange(_BY_MOTIF) // 5**place % 5 < 4 for place in range(MOTIF)], axis=0)
# The last place stands for all that lie further in.
_TELLING = np.append(_WHOLE, np.tile(np.arange(_PLACES) < _PLACES - 1, 2))


class _Tally(NamedTuple):
    """For each base of some centres: its place in the pileup, the reads that tell of it, and those
    that have each allele there, on either strand.
    """

    places: np.ndarray
    reads: np.ndarray
    alleles: np.ndarray


def learn_motifs(pileup: Pileup, model: ErrorModel) -> np.ndarray:
    """Return each context's rate of substitutions: that which most of its bases reach, less one.

    The highest is left out, so that a true variant cannot pass for a motif's errors however few
    bases have its context.
    """
    groups, learnt = _commonest(pileup, MOST_WITNESSES), np.zeros(_CONTEXTS)
    tally = _tally(pileup, groups, np.zeros(len(pileup.copies), np.int32))
    rates = tally.alleles[:, :DELETION, 0].sum(axis=1) / np.maximum(tally.reads, 1)
    usable = np.flatnonzero((tally.reads >= WITNESS_READS) & (rates <= MOST_MOTIF_RATE))
    usable = usable[np.argsort(rates[usable], kind="stable")]
    unexplained = np.ones(len(usable), bool)
    for contexts in _contexts_of(pileup, groups)[:, usable]:
        order = np.flatnonzero(unexplained)[np.argsort(contexts[unexplained], kind="stable")]
        sites, own = usable[order], contexts[order]
        weights = tally.reads[sites] * (np.diff(own, append=-1) == 0)
        totals = np.bincount(own, weights, _CONTEXTS)
        seen = np.flatnonzero(totals)
        marks = np.searchsorted(
            np.cumsum(weights), (np.cumsum(totals) - MOTIF_QUORUM * totals)[seen]
        )
        learnt[seen] = rates[sites[marks]] * _TELLING[seen]
        # Related organisms share what lies around a motif, which must not be blamed as well.
        unexplained &= HOT_SPOT * learnt[contexts] <= np.maximum(rates[usable], usual_bound(model))
    return learnt


def proneness_of(pileup: Pileup, motifs: np.ndarray, flipped: np.ndarray) -> np.ndarray:
    """Return an error rate for each base of the centres. `flipped` counts each member's reads."""
    groups, proneness = _commonest(pileup, None), np.zeros(len(pileup.centres), np.float32)
    proneness[_places_of(pileup, groups)] = motifs.take(_contexts_of(pileup, groups)).max(axis=0)
    if not flipped.any():
        return proneness
    turned = np.add.reduceat(flipped, pileup.first_members[:-1])[groups] / _sizes(pileup)[groups]
    mixed = (turned > 0) & (turned < 1)
    if mixed.any():
        tally = _tally(pileup, groups[mixed], flipped)
        turned = np.repeat(turned[mixed], np.diff(pileup.positions)[groups[mixed]])
        sites, kinds = np.nonzero(tally.alleles.max(axis=2) > 2)
        strands = np.stack([1 - turned[sites], turned[sites]], axis=1)
        counts = tally.alleles[sites, kinds]
        fewer, reads = (counts / strands).argmin(axis=1), counts.sum(axis=1)
        seen, share = counts[np.arange(len(sites)), fewer], strands[np.arange(len(sites)), fewer]
        lopsided = (seen < LOPSIDED * share * reads) & (bdtr(seen, reads, share) < LOPSIDED_CHANCE)
        proneness[tally.places[sites[lopsided]]] = MOST_BOUND / HOT_SPOT
    return proneness


def _sizes(pileup: Pileup) -> np.ndarray:
    return np.add.reduceat(pileup.copies, pileup.first_members[:-1])


def _commonest(pileup: Pileup, most: int | None) -> np.ndarray:
    sizes = _sizes(pileup)
    groups = np.flatnonzero(sizes >= WITNESS_READS)
    return groups[np.argsort(-sizes[groups], kind="stable")[:most]]


def _places_of(pileup: Pileup, groups: np.ndarray) -> np.ndarray:
    lengths = np.diff(pileup.positions)[groups]
    shifts = pileup.positions[groups] - (np.cumsum(lengths) - lengths)
    return np.arange(lengths.sum()) + np.repeat(shifts, lengths)


def _contexts_of(pileup: Pileup, groups: np.ndarray) -> np.ndarray:
    """Return six for each base. Zones part the bases that one mate reads from the other's."""
    contexts = np.empty((6, np.diff(pileup.positions)[groups].sum()), np.int16)
    _find_contexts(pileup.centres, pileup.positions, groups, contexts)
    return contexts


@kernel_in_place
def _find_contexts(
    centres: np.ndarray, positions: np.ndarray, groups: np.ndarray, contexts: np.ndarray
) -> None:
    first = 0
    for group in groups:
        centre = centres[positions[group] : positions[group + 1]]
        for side in range(2):
            motif = _MOTIFS - 1
            for passed in range(len(centre)):
                place = len(centre) - 1 - passed if side else passed
                own = side * (1 + ZONES) * _MOTIFS + motif
                contexts[side, first + place] = own
                contexts[2 + side, first + place] = (
                    own + (1 + ZONES * place // len(centre)) * _MOTIFS
                )
                contexts[4 + side, first + place] = (
                    _BY_MOTIF + side * _PLACES + min(passed, _PLACES - 1)
                )
                motif = (5 * motif + centre[place]) % _MOTIFS
        first += len(centre)


def _tally(pileup: Pileup, groups: np.ndarray, flipped: np.ndarray) -> _Tally:
    places = _places_of(pileup, groups)
    tally = _Tally(
        places, np.zeros(len(places), np.int64), np.zeros((len(places), KINDS, 2), np.int32)
    )
    _count(pileup, groups, flipped, np.zeros(np.diff(pileup.positions).max() + 1, SITE), tally)
    return tally


@kernel_in_place
def _count(
    pileup: Pileup, groups: np.ndarray, flipped: np.ndarray, sites: np.ndarray, tally: _Tally
) -> None:
    first = 0
    for group in groups:
        count = describe_sites(pileup, group, sites)
        for position in range(count):
            tally.reads[first + position] = sites[position]["reads"]
        for member in range(pileup.first_members[group], pileup.first_members[group + 1]):
            for i in range(pileup.first_differences[member], pileup.first_differences[member + 1]):
                position, kind = divmod(pileup.differences[i]["allele"], KINDS)
                if pileup.differences[i]["grade"] >= sites[position]["grade"]:
                    own = tally.alleles[first + position, kind]
                    own[0] += pileup.copies[member] - flipped[member]
                    own[1] += flipped[member]
        first += count
