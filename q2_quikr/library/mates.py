"""Two mates to one sequence: merged where they overlap, and else joined by ambiguous bases."""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import (
    WORD,
    bytes_between,
    count_ones,
    low_bits,
    splice,
    trailing_zeros,
    without_lowest_one,
)
from ..runtime.jit import as_int, hot_step, kernel_in_place
from ..sequences.alignment import Pair, pair_of
from ..sequences.codes import AMBIGUOUS, SPACER, ScoredSequences, offsets_of
from ..sequences.cutting import cut
from ..sequences.packed import Packed, mismatches, pack, stretch_at
from .tuning import FAIR_MISMATCH_COST, LEAST_OVERLAP_SCORE, SURE_OVERLAP_SCORE

NO_OVERLAP = 0

_BEST_QUALITY = np.uint8(60)


class _Scored(NamedTuple):
    codes: np.ndarray
    offsets: np.ndarray
    qualities: np.ndarray


def find_lengths(first: ScoredSequences, second: ScoredSequences) -> np.ndarray:
    """Return the length of each pair's molecule, or `NO_OVERLAP`. `second` is turned already."""
    lengths = np.empty(len(first), np.int64)
    longest = max(mate.lengths.max(initial=0) for mate in (first, second))
    _find_lengths(pack(first), pack(second), np.empty(2 * longest + 3 * WORD, np.uint8), lengths)
    return lengths


def combine(
    first: ScoredSequences,
    second: ScoredSequences,
    lengths: np.ndarray,
    longest: int,
    primers: tuple[np.ndarray | int, np.ndarray | int] = (0, 0),
) -> ScoredSequences:
    """Lay the mates at the two ends of their molecule, which cuts off what runs past it.

    Every joined pair gets one length, with room for two mates of `longest` bases, so that joined
    pairs line up at both ends. Where mates agree their qualities add up. Where they differ the
    better base is kept, at the difference of the two. `primers` are the bases to leave off each
    end.
    """
    lengths = np.where(lengths == NO_OVERLAP, 2 * longest + SPACER, lengths - sum(primers))
    offsets = offsets_of(np.maximum(lengths, 0))
    codes, qualities = np.empty((2, offsets[-1]), np.uint8)
    left, right = (_Scored(mate.codes, mate.offsets, mate.qualities) for mate in (first, second))
    starts, stops = (0 * lengths + each for each in primers)
    _combine(left, right, starts, stops, _Scored(codes, offsets, qualities))
    return ScoredSequences(codes, offsets, qualities)


def with_replaced(
    sequences: ScoredSequences, rows: np.ndarray, others: ScoredSequences
) -> ScoredSequences:
    latest = np.arange(len(sequences))
    latest[rows] = len(sequences) + np.arange(len(rows))
    return cut(ScoredSequences.concatenate([sequences, others]), latest)


@kernel_in_place
def _combine(
    first: _Scored, second: _Scored, starts: np.ndarray, stops: np.ndarray, whole: _Scored
) -> None:
    for row in range(len(starts)):
        begin, end = whole.offsets[row], whole.offsets[row + 1]
        codes, qualities = whole.codes[begin:end], whole.qualities[begin:end]
        for i in range(len(codes)):
            codes[i], qualities[i] = AMBIGUOUS, 0
        start = first.offsets[row] + starts[row]
        count = min(first.offsets[row + 1] - start, len(codes))
        _lay(first.codes[start:], first.qualities[start:], count, codes, qualities)
        stop = second.offsets[row + 1] - stops[row]
        count = max(min(stop - second.offsets[row], len(codes)), 0)
        start, place = stop - count, len(codes) - count
        _lay(
            second.codes[start:], second.qualities[start:], count, codes[place:], qualities[place:]
        )


@hot_step
def _lay(
    read: np.ndarray, scores: np.ndarray, count: int, codes: np.ndarray, qualities: np.ndarray
) -> None:
    """Add `count` bases of a mate to what is known of their molecule."""
    # With no branch, the compiler takes many bases at once.
    for i in range(count):
        base, code, old = read[i], codes[i], qualities[i]
        new = np.uint8(min(scores[i], _BEST_QUALITY) * (base != AMBIGUOUS))
        quality = np.uint8(old + new - 2 * min(old, new) * (base != code))
        code = np.uint8(code ^ (code ^ base) * (new > old))
        codes[i], qualities[i] = max(code, np.uint8(AMBIGUOUS * (quality == 0))), quality


@kernel_in_place
def _find_lengths(
    first: Packed, second: Packed, plausible: np.ndarray, lengths: np.ndarray
) -> None:
    """`plausible` is room for a mark at each length that a molecule could have."""
    for row in range(len(lengths)):
        pair, turned = pair_of(first, row, second, row), pair_of(second, row, first, row)
        # The second mate starts `offset` bases into the first, and so ends its own length later.
        origin = pair.other_length + WORD
        _glimpse(first.blocks, second.blocks, pair, plausible[origin:])
        _glimpse(second.blocks, first.blocks, turned, plausible[origin::-1])
        lengths[row], best, sure = NO_OVERLAP, LEAST_OVERLAP_SCORE - 1, False
        # From mates that cover each other to those that barely meet, and then those that overrun.
        usual = max(
            min(pair.read_length, pair.other_length) - LEAST_OVERLAP_SCORE, LEAST_OVERLAP_SCORE
        )
        longest = pair.read_length + pair.other_length - LEAST_OVERLAP_SCORE
        for low, high in (
            (usual, longest + 1),
            (as_int(LEAST_OVERLAP_SCORE), min(usual, longest + 1)),
        ):
            for shortest in range(low, high, WORD):
                marks = bytes_between(plausible, shortest + WORD, 1, 1, 1) & low_bits(
                    high - shortest
                )
                while marks and not sure:
                    length, marks = shortest + trailing_zeros(marks), without_lowest_one(marks)
                    offset, score = length - pair.other_length, 0
                    start, end = max(offset, 0), min(pair.read_length, length)
                    for base in range(start, end, WORD):
                        score += _score(first, second, pair, offset, base, end)
                    if score > best:
                        lengths[row], best = length, score
                        sure = score >= max(SURE_OVERLAP_SCORE, (end - start) // 2)


@hot_step
def _glimpse(reads: np.ndarray, others: np.ndarray, pair: Pair, marks: np.ndarray) -> None:
    """Mark the bases of the read at which the other could start, by 64 bases of their overlap.

    The middle of a long overlap is its best part. It stays put for 64 starts, which lets the
    compiler try several at once.
    """
    for first in range(0, pair.read_length, WORD):
        room = pair.read_length - first
        middle = max(min(room - WORD, pair.other_length) - WORD, 0) // 2
        other = stretch_at(others, pair.other_base + middle)
        this = stretch_at(reads, pair.read_base + first + middle)
        following = stretch_at(reads, pair.read_base + first + min(middle + WORD, room))
        theirs, ours = (
            other.known & low_bits(pair.other_length - middle),
            this.known & low_bits(room - middle),
        )
        later, own = following.known & low_bits(room - middle - WORD), marks[first:]
        for shift in range(WORD):
            known = splice(ours, later, shift) & theirs
            low = splice(this.low, following.low, shift) ^ other.low
            high = splice(this.high, following.high, shift) ^ other.high
            score = count_ones(known) - 2 * count_ones((low | high) & known)
            whole = room - shift <= WORD
            own[shift] = score >= (LEAST_OVERLAP_SCORE if whole else 1 - LEAST_OVERLAP_SCORE)


@hot_step
def _score(first: Packed, second: Packed, pair: Pair, offset: int, base: int, end: int) -> int:
    """Score up to 64 bases of the first mate, with the second starting at `offset` of it."""
    a = stretch_at(first.blocks, pair.read_base + base)
    b = stretch_at(second.blocks, pair.other_base + base - offset)
    within = low_bits(end - base)
    differing = mismatches(a, b) & within
    score = count_ones(a.known & b.known & within) - 2 * count_ones(differing)
    return score - FAIR_MISMATCH_COST * count_ones(differing & a.fair & b.fair)
