"""Sequences as planes of bits, so that 64 bases are compared in a few instructions.

A block of 64 bases is four words: the low and the high bit of each base's code, and the low and
the high bit of its grade. Two stretches differ wherever either bit of the code does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..runtime.bits import (
    WORD,
    count_ones,
    last_bytes_between,
    low_bits,
    mix,
    splice,
    word_long,
)
from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from .codes import AMBIGUOUS, ScoredSequences, offsets_of

# How far a base can be believed. An ambiguous base is unknown, and matches anything.
UNKNOWN, POOR, FAIR, GOOD = range(4)
GRADES = 4
# The least quality of each grade. NovaSeq's four bins, 2, 11, 25 and 37, fall in one each.
LEAST_QUALITY = (0, 3, 14, 27)
GRADE_OF_QUALITY = np.searchsorted(LEAST_QUALITY, np.arange(256), "right") - 1
_POOR_FROM, _FAIR_FROM, _GOOD_FROM = LEAST_QUALITY[1:]
# `odd` and `fair` are the two bits of the grade.
BLOCK = np.dtype([(name, np.int64) for name in ("low", "high", "odd", "fair")])


class Packed(NamedTuple):
    """Sequence `i` fills `blocks[starts[i]:starts[i + 1]]`. Two spare blocks follow the last."""

    blocks: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray


class Stretch(NamedTuple):
    """64 bases: the two bits of their codes, and which are at least poor, fair and good."""

    low: int
    high: int
    known: int
    fair: int
    good: int


def pack(sequences: ScoredSequences) -> Packed:
    lengths = sequences.lengths
    starts = offsets_of(-(-lengths // WORD))
    packed = Packed(np.zeros(starts[-1] + 2, BLOCK), starts, lengths)
    _pack(word_long(sequences.codes), word_long(sequences.qualities), sequences.offsets, packed)
    return packed


def unpack(packed: Packed, rows: np.ndarray) -> ScoredSequences:
    """Return some of the sequences, each base with the least quality of its grade."""
    offsets = offsets_of(packed.lengths[rows])
    codes, qualities = np.empty((2, offsets[-1]), np.uint8)
    _unpack(packed, rows.astype(np.int64), codes, qualities)
    return ScoredSequences(codes, offsets, qualities)


def concatenated(parts: Sequence[Packed]) -> Packed:
    lengths = np.concatenate([part.lengths for part in parts])
    blocks = [*(part.blocks[: part.starts[-1]] for part in parts), np.zeros(2, BLOCK)]
    return Packed(np.concatenate(blocks), offsets_of(-(-lengths // WORD)), lengths)


def cap_qualities(packed: Packed, ceilings: np.ndarray) -> None:
    """Lower each base's grade to that of a quality for its place, but no further than poor."""
    ends = np.array([0, len(ceilings)])
    ceiling = pack(ScoredSequences(np.zeros(len(ceilings), np.uint8), ends, ceilings))
    _lower_grades(packed, ceiling.blocks)


def summaries(packed: Packed) -> tuple[np.ndarray, np.ndarray]:
    """Return a hash of each sequence and its grades, and how many bases of each grade it has."""
    hashes = np.empty(len(packed.lengths), np.int64)
    bases = np.zeros((len(hashes), GRADES), np.int32)
    _summarize(packed, hashes, bases)
    return hashes, bases


@hot_step
def stretch_at(blocks: np.ndarray, base: int) -> Stretch:
    """Return the 64 bases from `base` on, counted from the first block.

    They may run on into the next sequence, so callers mask what they do not want.
    """
    this, following = blocks[np.uint64(base >> 6)], blocks[np.uint64((base >> 6) + 1)]
    low, high = (
        splice(this["low"], following["low"], base),
        splice(this["high"], following["high"], base),
    )
    odd, fair = (
        splice(this["odd"], following["odd"], base),
        splice(this["fair"], following["fair"], base),
    )
    return Stretch(low, high, odd | fair, fair, odd & fair)


@step
def mismatches(a: Stretch, b: Stretch) -> int:
    """Mark where two known bases differ."""
    return ((a.low ^ b.low) | (a.high ^ b.high)) & a.known & b.known


@step
def code_in(stretch: Stretch, place: int) -> int:
    return (stretch.low >> place & 1) | (stretch.high >> place & 1) << 1


@step
def grade_in(stretch: Stretch, place: int) -> int:
    return (stretch.known >> place & 1) + (stretch.fair >> place & 1) + (stretch.good >> place & 1)


@hot_step
def count_grades(packed: Packed, row: int) -> tuple[int, int, int]:
    """Return how many of a sequence's bases are poor, fair and good."""
    poor = fair = good = 0
    for number in range(np.uint64(packed.starts[row]), np.uint64(packed.starts[row + 1])):
        block = packed.blocks[number]
        poor += count_ones(block["odd"] & ~block["fair"])
        fair += count_ones(~block["odd"] & block["fair"])
        good += count_ones(block["odd"] & block["fair"])
    return poor, fair, good


@kernel_in_place
def _pack(codes: np.ndarray, qualities: np.ndarray, offsets: np.ndarray, packed: Packed) -> None:
    for row in range(len(packed.lengths)):
        block = packed.starts[row]
        for base in range(offsets[row], offsets[row + 1], WORD):
            known = last_bytes_between(codes, base, AMBIGUOUS, 0, 0) & low_bits(
                offsets[row + 1] - base
            )
            known &= last_bytes_between(qualities, base, 255, _POOR_FROM, 255)
            fair = last_bytes_between(qualities, base, 255, _FAIR_FROM, 255) & known
            good = last_bytes_between(qualities, base, 255, _GOOD_FROM, 255) & known
            packed.blocks[block]["low"] = last_bytes_between(codes, base, 1, 1, 1) & known
            packed.blocks[block]["high"] = last_bytes_between(codes, base, 2, 2, 2) & known
            _set_grades(packed.blocks[block], known, fair, good)
            block += 1


@hot_step
def _set_grades(block: np.void, known: int, fair: int, good: int) -> None:
    # Poor and good are the odd grades: those that pass one or three of the tests.
    block["odd"], block["fair"] = known ^ fair ^ good, fair


@kernel_in_place
def _lower_grades(packed: Packed, ceiling: np.ndarray) -> None:
    for row in range(len(packed.lengths)):
        for number in range(packed.starts[row + 1] - packed.starts[row]):
            own, most = packed.blocks[packed.starts[row] + number], ceiling[number]
            fair = own["fair"] & most["fair"]
            _set_grades(own, own["odd"] | own["fair"], fair, fair & own["odd"] & most["odd"])


@kernel_in_place
def _unpack(packed: Packed, rows: np.ndarray, codes: np.ndarray, qualities: np.ndarray) -> None:
    used = 0
    for row in rows:
        for start in range(0, packed.lengths[row], WORD):
            stretch = stretch_at(packed.blocks, WORD * packed.starts[row] + start)
            count = min(WORD, packed.lengths[row] - start)
            own_codes, own_qualities = codes[used : used + count], qualities[used : used + count]
            # Choices, unlike a table, let the compiler spell many bases at once.
            for place in range(count):
                known, good = stretch.known >> place & 1, stretch.good >> place & 1
                lesser = _FAIR_FROM if stretch.fair >> place & 1 else _POOR_FROM * known
                own_codes[place] = code_in(stretch, place) if known else AMBIGUOUS
                own_qualities[place] = _GOOD_FROM if good else lesser
            used += count


@kernel_in_place
def _summarize(packed: Packed, hashes: np.ndarray, bases: np.ndarray) -> None:
    for row in range(len(hashes)):
        # Two chains of products, so that neither waits for the other.
        codes = grades = as_int(packed.lengths[row])
        for number in range(packed.starts[row], packed.starts[row + 1]):
            block = packed.blocks[number]
            codes = mix(mix(codes, block["low"]), block["high"])
            grades = mix(mix(grades, block["odd"]), block["fair"])
        hashes[row] = mix(codes, splice(grades, grades, 31))
        poor, fair, good = count_grades(packed, row)
        bases[row, POOR], bases[row, FAIR], bases[row, GOOD] = poor, fair, good
        bases[row, UNKNOWN] = packed.lengths[row] - poor - fair - good
