"""Which strand a sequence lies on, judged by its 8-mers."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, hot_step, kernel_in_place
from ..runtime.threads import map_in_threads, slices
from .codes import AMBIGUOUS, Sequences
from .cutting import cut
from .kmers import NO_KMER, OCTAMER, OCTAMERS, bases_of_kmers, kmers_of, octamer_at, walk
from .tuning import CLEAR_EVIDENCE, LANDSLIDE, STRAND_SETTERS

# The votes of so many bases at each end settle a strand, if they add up to a landslide.
# Every seventh 8-mer of those votes, counted from the outside in.
_END, _END_STRIDE = 71, 7
_BASES_PER_TASK = 8_000_000


class _Holders(NamedTuple):
    """The setters that hold each 8-mer, the last change that met it, and `log1p` of any count."""

    counts: np.ndarray
    stamps: np.ndarray
    logs: np.ndarray


def strand_votes(sequences: Sequences) -> np.ndarray:
    """Return how strongly each 8-mer speaks for the strand that these sequences share."""
    kmers = kmers_of(sequences.codes, OCTAMER)
    return _votes_of(np.bincount(kmers[kmers != NO_KMER], minlength=OCTAMERS))


def votes_of_some(sequences: Sequences) -> np.ndarray:
    """Return the `strand_votes` of a few of many sequences, which say as much as all do."""
    return strand_votes(cut(sequences, spread(len(sequences), STRAND_SETTERS)))


def lie_backward(sequences: Sequences, votes: np.ndarray) -> np.ndarray:
    """Mark the sequences to turn. A sequence and its reverse complement end up the same."""
    backward = np.zeros(len(sequences), bool)
    kmers = np.empty(sequences.lengths.max(initial=0), np.int32)
    _mark_backward(sequences.codes, sequences.offsets, votes, kmers, backward)
    return backward


def against_the_rest(sequences: Sequences, jobs: int = 1) -> np.ndarray:
    """Mark the sequences that clearly lie on the other strand than most."""
    setters = cut(sequences, spread(len(sequences), STRAND_SETTERS))
    turned, holders = np.zeros(len(setters), bool), np.zeros(OCTAMERS, np.int64)
    counts = _Holders(holders, np.zeros(OCTAMERS, np.int32), np.log1p(np.arange(len(setters) + 1)))
    _settle(kmers_of(setters.codes, OCTAMER), setters.offsets, _tables()[0], counts, turned)
    votes = _votes_of(holders)

    def vote(part: slice) -> np.ndarray:
        offsets = sequences.offsets[part.start : part.stop + 1]
        evidence = np.empty(len(offsets) - 1)
        _weigh(sequences.codes, offsets, votes, np.empty(longest, np.int32), evidence)
        return evidence < -CLEAR_EVIDENCE

    longest = sequences.lengths.max(initial=1)
    tasks = slices(len(sequences), 1 + _BASES_PER_TASK // longest)
    against = np.concatenate(list(map_in_threads(vote, tasks, jobs)))
    if 0.25 < against.mean() < 0.75:
        # With no clear majority, take the strand richer in A and G, as ribosomal RNA is.
        bases = np.bincount(cut(setters, flipped=turned).codes, minlength=4)
        return against ^ (bases[0] + bases[2] < bases[1] + bases[3])
    return against ^ (against.mean() > 0.5)


def spread(count: int, most: int) -> np.ndarray:
    """Return at most `most` of `count` rows, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)


def _votes_of(holders: np.ndarray) -> np.ndarray:
    other_strand, telling = _tables()
    worth = np.rint(8 * np.log1p(holders)).astype(np.int16) * telling
    # `NO_KMER` finds the last entry, and so has no vote.
    return np.append(worth - worth[other_strand], 0).astype(np.int16)


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    """Return each 8-mer's reverse complement, and whether it says more than a poly-G tail does."""
    bases = bases_of_kmers(OCTAMER)
    other_strand = (3 - bases) @ (1 << 2 * np.arange(OCTAMER))
    return other_strand, np.all([(bases == base).sum(axis=1) < 7 for base in range(4)], axis=0)


@kernel_in_place
def _settle(
    kmers: np.ndarray,
    offsets: np.ndarray,
    other_strand: np.ndarray,
    holders: _Holders,
    turned: np.ndarray,
) -> None:
    """Turn each setter to match the others.

    The first had little to compare with, so a second sweep lets them turn.
    """
    counts, logs = holders.counts, holders.logs
    for turn in range(2 * len(turned)):
        setter = turn % len(turned)
        own = kmers[offsets[setter] : max(offsets[setter + 1] - OCTAMER + 1, 0)]
        if turn >= len(turned):
            _recount(own, other_strand, turned[setter], (-1, 2 * turn), holders)
        total = squares = 0.0
        for kmer in own:
            if kmer != NO_KMER:
                vote = logs[counts[kmer]] - logs[counts[other_strand[kmer]]]
                total, squares = total + vote, squares + vote * vote
        turned[setter] = -total > CLEAR_EVIDENCE * np.sqrt(squares)
        _recount(own, other_strand, turned[setter], (1, 2 * turn + 1), holders)


@hot_step
def _recount(
    kmers: np.ndarray,
    other_strand: np.ndarray,
    turned: bool,
    change: tuple[int, int],
    holders: _Holders,
) -> None:
    """Change the count of each 8-mer once. `change` is by how much, and a stamp not used before."""
    amount, stamp = change
    for kmer in kmers:
        word = other_strand[kmer] if turned else kmer
        if kmer != NO_KMER and holders.stamps[word] != stamp:
            holders.counts[word] += amount
            holders.stamps[word] = stamp


@hot_step
def _tally(sequence: np.ndarray, votes: np.ndarray, kmers: np.ndarray) -> tuple[int, int]:
    """Return the sum of the votes of every 8-mer, and of their squares."""
    total = squares = 0
    for place in range(walk(sequence, as_int(OCTAMER), kmers)):
        vote = as_int(votes[kmers[place]])
        total += vote
        squares += vote * vote
    return total, squares


@kernel_in_place
def _weigh(
    codes: np.ndarray, offsets: np.ndarray, votes: np.ndarray, kmers: np.ndarray, z: np.ndarray
) -> None:
    for row in range(len(z)):
        total, squares = _tally(codes[offsets[row] : offsets[row + 1]], votes, kmers)
        z[row] = total / np.sqrt(max(squares, 1))


@kernel_in_place
def _mark_backward(
    codes: np.ndarray, offsets: np.ndarray, votes: np.ndarray, kmers: np.ndarray, marks: np.ndarray
) -> None:
    for row in range(len(marks)):
        sequence, total = codes[offsets[row] : offsets[row + 1]], 0
        if len(sequence) >= _END:
            for start in range(0, _END - OCTAMER + 1, _END_STRIDE):
                total += votes[octamer_at(sequence, start)]
                total += votes[octamer_at(sequence, len(sequence) - OCTAMER - start)]
        if abs(total) < LANDSLIDE:
            total = _tally(sequence, votes, kmers)[0]
        # A tie goes to whichever strand comes first in the alphabet.
        for i in range(len(sequence)):
            if total:
                break
            mirror = as_int(sequence[len(sequence) - 1 - i])
            total = (mirror if mirror == AMBIGUOUS else mirror ^ 3) - as_int(sequence[i])
        marks[row] = total < 0
