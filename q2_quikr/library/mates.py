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
from ..runtime.jit import hot_step, kernel_in_place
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
    _find_lengths(pack(first), pack(second), np.empty(WORD, np.uint8), lengths)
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
def _find_lengths(first: Packed, second: Packed, marks: np.ndarray, lengths: np.ndarray) -> None:
    for row in range(len(lengths)):
        lengths[row], best, sure = NO_OVERLAP, LEAST_OVERLAP_SCORE - 1, False
        # From mates that cover each other to those that barely meet, and then those that overrun.
        for overrun in (False, True):
            early, late = (second, first) if overrun else (first, second)
            pair = pair_of(early, row, late, row)
            for nearest in range(0, pair.read_length, WORD):
                offsets = 0 if sure else _glimpse(early.blocks, late.blocks, pair, nearest, marks)
                while offsets and not sure:
                    offset, offsets = nearest + trailing_zeros(offsets), without_lowest_one(offsets)
                    end = min(pair.read_length, offset + pair.other_length)
                    score, base = 0, offset
                    while base < end and score + end - base > best:
                        score, base = (
                            score + _score(early, late, pair, offset, base, end),
                            base + WORD,
                        )
                    if base >= end and score > best:
                        lengths[row] = (
                            pair.read_length - offset if overrun else offset + pair.other_length
                        )
                        best, sure = score, score >= max(SURE_OVERLAP_SCORE, (end - offset) // 2)


@hot_step
def _glimpse(
    reads: np.ndarray, others: np.ndarray, pair: Pair, nearest: int, marks: np.ndarray
) -> int:
    """Mark which of 64 bases of the read the other could start at, by 64 bases of their overlap.

    The middle of a long overlap is its best part. It stays put for all those starts, which lets
    the compiler try several at once.
    """
    room = pair.read_length - nearest
    middle = max(min(room - WORD, pair.other_length) - WORD, 0) // 2
    other = stretch_at(others, pair.other, middle)
    this = stretch_at(reads, pair.read, nearest + middle)
    following = stretch_at(reads, pair.read, nearest + min(middle + WORD, room))
    theirs = other.known & low_bits(pair.other_length - middle)
    ours, later = (
        this.known & low_bits(room - middle),
        following.known & low_bits(room - middle - WORD),
    )
    for shift in range(WORD):
        known = splice(ours, later, shift) & theirs
        low = splice(this.low, following.low, shift) ^ other.low
        high = splice(this.high, following.high, shift) ^ other.high
        score = count_ones(known) - 2 * count_ones((low | high) & known)
        whole = room - shift <= WORD
        marks[shift] = score >= (LEAST_OVERLAP_SCORE if whole else 1 - LEAST_OVERLAP_SCORE)
    return bytes_between(marks, 0, 1, 1, 1)


@hot_step
def _score(first: Packed, second: Packed, pair: Pair, offset: int, base: int, end: int) -> int:
    """Score up to 64 bases of the first mate, with the second starting at `offset` of it."""
    a = stretch_at(first.blocks, pair.read, base)
    b = stretch_at(second.blocks, pair.other, base - offset)
    within = low_bits(end - base)
    differing = mismatches(a, b) & within
    score = count_ones(a.known & b.known & within) - 2 * count_ones(differing)
    return score - FAIR_MISMATCH_COST * count_ones(differing & a.fair & b.fair)
