"""Sequences as planes of bits, so that 64 bases are compared in a few instructions.

A block is two words: the low and the high bit of the codes of 64 bases, or of their grades. Two
stretches differ wherever either bit of the code does.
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
BLOCK = np.dtype([("low", np.int64), ("high", np.int64)])
START = np.dtype([("codes", np.int64), ("grades", np.int64)])
# A stretch that starts at a sequence's end reads this far.
SPARE_BLOCKS = 2


class Packed(NamedTuple):
    """Each sequence's `START` among the blocks. Sequences may share their grades."""

    blocks: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray


class Start(NamedTuple):
    """The first block of a sequence's codes, and of its grades."""

    codes: int
    grades: int


class Summaries(NamedTuple):
    """Each sequence's hash with its grades, the hash of those alone, and its bases by grade."""

    hashes: np.ndarray
    grade_hashes: np.ndarray
    bases: np.ndarray


class Stretch(NamedTuple):
    """64 bases: the two bits of their codes, and which are at least poor, fair and good."""

    low: int
    high: int
    known: int
    fair: int
    good: int


def pack(sequences: ScoredSequences) -> Packed:
    lengths = sequences.lengths
    blocks = np.zeros(2 * (-(-lengths // WORD)).sum() + SPARE_BLOCKS, BLOCK)
    packed = Packed(blocks, np.empty(len(lengths), START), lengths)
    _pack(word_long(sequences.codes), word_long(sequences.qualities), sequences.offsets, packed)
    return packed


def unpack(packed: Packed, rows: np.ndarray) -> ScoredSequences:
    """Return some of the sequences, each base with the least quality of its grade."""
    offsets = offsets_of(packed.lengths[rows])
    codes, qualities = np.empty((2, offsets[-1]), np.uint8)
    _unpack(packed, rows.astype(np.int64), codes, qualities)
    return ScoredSequences(codes, offsets, qualities)


def concatenated(parts: Sequence[Packed]) -> Packed:
    blocks, starts, lengths = zip(*parts, strict=True)
    firsts = offsets_of(np.array([len(each) for each in blocks]))
    moved = [each.view(np.int64) + first for each, first in zip(starts, firsts, strict=False)]
    return Packed(
        np.concatenate(blocks), np.concatenate(moved).view(START), np.concatenate(lengths)
    )


def cap_qualities(packed: Packed, ceilings: np.ndarray) -> None:
    """Lower each base's grade to that of a quality for its place, but no further than poor."""
    ends = np.array([0, len(ceilings)])
    ceiling = pack(ScoredSequences(np.zeros(len(ceilings), np.uint8), ends, ceilings))
    _lower_grades(packed, ceiling.blocks[ceiling.starts["grades"][0] :])


def summaries(packed: Packed) -> Summaries:
    count = len(packed.lengths)
    hashes, grade_hashes = np.empty((2, count), np.int64)
    found = Summaries(hashes, grade_hashes, np.zeros((count, GRADES), np.int32))
    _summarize(packed, found)
    return found


@hot_step
def blocks_in(bases: int) -> int:
    return (bases + WORD - 1) >> 6


@hot_step
def start_of(packed: Packed, row: int) -> Start:
    start = packed.starts[row]
    return Start(start["codes"], start["grades"])


@hot_step
def stretch_at(blocks: np.ndarray, start: Start, base: int) -> Stretch:
    """Return the 64 bases of a sequence from `base` on.

    They may run on past its end, so callers mask what they do not want.
    """
    low, high = _planes_at(blocks, start.codes, base)
    odd, fair = _planes_at(blocks, start.grades, base)
    return Stretch(low, high, odd | fair, fair, odd & fair)


@hot_step
def _planes_at(blocks: np.ndarray, first: int, base: int) -> tuple[int, int]:
    number = first + (base >> 6)
    this, following = blocks[np.uint64(number)], blocks[np.uint64(number + 1)]
    low = splice(this["low"], following["low"], base)
    return low, splice(this["high"], following["high"], base)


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
    first = start_of(packed, row).grades
    for number in range(np.uint64(first), np.uint64(first + blocks_in(packed.lengths[row]))):
        block = packed.blocks[number]
        poor += count_ones(block["low"] & ~block["high"])
        fair += count_ones(~block["low"] & block["high"])
        good += count_ones(block["low"] & block["high"])
    return poor, fair, good


@kernel_in_place
def _pack(codes: np.ndarray, qualities: np.ndarray, offsets: np.ndarray, packed: Packed) -> None:
    block = 0
    for row in range(len(packed.lengths)):
        size = blocks_in(packed.lengths[row])
        packed.starts[row]["codes"], packed.starts[row]["grades"] = block, block + size
        for base in range(offsets[row], offsets[row + 1], WORD):
            known = last_bytes_between(codes, base, AMBIGUOUS, 0, 0) & low_bits(
                offsets[row + 1] - base
            )
            known &= last_bytes_between(qualities, base, 255, _POOR_FROM, 255)
            fair = last_bytes_between(qualities, base, 255, _FAIR_FROM, 255) & known
            good = last_bytes_between(qualities, base, 255, _GOOD_FROM, 255) & known
            packed.blocks[block]["low"] = last_bytes_between(codes, base, 1, 1, 1) & known
            packed.blocks[block]["high"] = last_bytes_between(codes, base, 2, 2, 2) & known
            _set_grades(packed.blocks[block + size], known, fair, good)
            block += 1
        block += size


@hot_step
def _set_grades(block: np.void, known: int, fair: int, good: int) -> None:
    # Poor and good are the odd grades: those that pass one or three of the tests.
    block["low"], block["high"] = known ^ fair ^ good, fair


@kernel_in_place
def _lower_grades(packed: Packed, ceiling: np.ndarray) -> None:
    for row in range(len(packed.lengths)):
        for number in range(blocks_in(packed.lengths[row])):
            own, most = packed.blocks[start_of(packed, row).grades + number], ceiling[number]
            fair = own["high"] & most["high"]
            _set_grades(own, own["low"] | own["high"], fair, fair & own["low"] & most["low"])


@kernel_in_place
def _unpack(packed: Packed, rows: np.ndarray, codes: np.ndarray, qualities: np.ndarray) -> None:
    used = 0
    for row in rows:
        for start in range(0, packed.lengths[row], WORD):
            stretch = stretch_at(packed.blocks, start_of(packed, row), start)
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
def _summarize(packed: Packed, found: Summaries) -> None:
    hashes, grade_hashes, bases = found
    for row in range(len(hashes)):
        # Two chains of products, so that neither waits for the other.
        codes = grades = as_int(packed.lengths[row])
        start = start_of(packed, row)
        for number in range(blocks_in(packed.lengths[row])):
            block = packed.blocks[start.codes + number]
            codes = mix(mix(codes, block["low"]), block["high"])
            block = packed.blocks[start.grades + number]
            grades = mix(mix(grades, block["low"]), block["high"])
        hashes[row] = mix(codes, splice(grades, grades, 31))
        # The first bases' grades can cancel the length that the chain began with.
        grade_hashes[row] = mix(grades, as_int(packed.lengths[row]))
        poor, fair, good = count_grades(packed, row)
        bases[row, POOR], bases[row, FAIR], bases[row, GOOD] = poor, fair, good
        bases[row, UNKNOWN] = packed.lengths[row] - poor - fair - good
