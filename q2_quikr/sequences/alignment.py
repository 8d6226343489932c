"""Aligning a read with a similar sequence, as gapless runs.

Both ends are free: the alignment starts where either sequence starts and stops where either stops.
A diagonal is a position in the other sequence minus that in the read.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import WORD, bytes_meeting, count_ones, interleave, low_bits, trailing_zeros
from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from .packed import Packed, Start, mismatches, start_of, stretch_at
from .tuning import BUNCHED_EDITS, FREE_START, GAP_SIGNS, GAP_SIGNS_WHEN_POOR, MOST_LAG

RUN = np.dtype([("start", np.int64), ("end", np.int64), ("diagonal", np.int64)])
NOT_ALIGNED = -1

_BAND = 64
_NOWHERE = -(1 << 30)


class Pair(NamedTuple):
    """Two packed sequences: where each starts, and its length."""

    read: Start
    read_length: int
    other: Start
    other_length: int


class Aligner(NamedTuple):
    """One thread's working space. An alignment is left in `runs`, from its end to its start.

    `fronts[edits, diagonal - lowest[edits]]` is how far along the read so many edits get.
    `bases` has a byte for each base of the read, with a bit for its code, and `strangers` one for
    each of the other's, with a bit for every code but its own. Two differ if they share a bit.
    """

    fronts: np.ndarray
    lowest: np.ndarray
    runs: np.ndarray
    bases: np.ndarray
    strangers: np.ndarray


def new_aligner(longest: int) -> Aligner:
    most = longest // 2 + 16
    fronts, spelled = np.empty((most, _BAND), np.int32), np.empty((2, longest + 2 * WORD), np.uint8)
    return Aligner(fronts, np.empty(most, np.int64), np.empty(most, RUN), *spelled)


def edit_distances(reads: Packed, others: Packed) -> np.ndarray:
    """Return the edits between each read and the other of its row, which start about together."""
    edits = np.empty(len(reads.lengths), np.int64)
    longest = max(reads.lengths.max(initial=0), others.lengths.max(initial=0))
    _edit_distances(reads, others, new_aligner(longest), edits)
    return edits


@hot_step
def pair_of(reads: Packed, read: int, others: Packed, other: int) -> Pair:
    return Pair(
        start_of(reads, read),
        reads.lengths[read],
        start_of(others, other),
        others.lengths[other],
    )


@hot_step
def align_without_gaps(
    reads: np.ndarray, others: np.ndarray, pair: Pair, diagonal: int, runs: np.ndarray
) -> bool:
    """Leave one run along a diagonal in `runs`, and say whether it looks free of gaps."""
    start = max(-diagonal, 0)
    end = max(min(pair.read_length, pair.other_length - diagonal), start)
    runs[0]["start"], runs[0]["end"], runs[0]["diagonal"] = start, end, diagonal
    for base in range(start, end, WORD):
        a = stretch_at(reads, pair.read, base)
        b = stretch_at(others, pair.other, base + diagonal)
        differing = mismatches(a, b) & low_bits(end - base)
        if count_ones(differing & a.fair & b.fair) >= GAP_SIGNS:
            return False
        if count_ones(differing) >= GAP_SIGNS_WHEN_POOR:
            return False
    return True


@step
def align_with_gaps(
    reads: np.ndarray, others: np.ndarray, pair: Pair, diagonal: int, most: int, aligner: Aligner
) -> tuple[int, int]:
    """Return the edits and the runs of the best alignment; past `most` edits, `NOT_ALIGNED`.

    This is Ukkonen's method, with the pruning of the wavefront algorithm (Marco-Sola et al. 2021).
    """
    fronts, lowest = aligner.fronts, aligner.lowest
    _spell(reads, pair.read, pair.read_length, as_int(0), aligner.bases)
    _spell(others, pair.other, pair.other_length, as_int(-1), aligner.strangers)
    low, high = diagonal - FREE_START, diagonal + FREE_START
    for edits in range(min(most + 1, len(lowest))):
        # Two spare diagonals on each side spare the next row any test of its bounds.
        lowest[edits], front = low - 2, fronts[edits]
        for place in range(_BAND):
            front[place] = _NOWHERE
        before = fronts[max(edits - 1, 0), low - 1 - lowest[edits - 1] if edits else 0 :]
        furthest, finished = as_int(_NOWHERE), as_int(_NOWHERE)
        for place in range(high - low + 1):
            here = low + place
            reach = max(before[place + 1] + 1, before[place], before[place + 2] + 1)
            reach = reach if edits else max(-here, 0)
            end = min(pair.read_length, pair.other_length - here)
            if 0 <= reach <= end:
                reach = _slide(aligner, reach, here, end)
                if reach >= end:
                    reach = end
                    finished = here if abs(here - diagonal) < abs(finished - diagonal) else finished
                front[place + 2], furthest = reach, max(furthest, 2 * reach + here)
        if finished != _NOWHERE:
            return edits, _trace_back(aligner, edits, finished)
        # Edits may bunch, but a pair that has used them up so far ahead of its pace will not fit.
        if (edits - BUNCHED_EDITS) * pair.read_length > most * max(
            furthest - diagonal, 0
        ) // 2 or furthest == _NOWHERE:
            break
        first = low - 2
        while 2 * front[low - first] + low < furthest - MOST_LAG:
            low += 1
        while 2 * front[high - first] + high < furthest - MOST_LAG or high - low > _BAND - 7:
            high -= 1
        low, high = low - 1, high + 1
    return NOT_ALIGNED, 0


@hot_step
def _spell(
    blocks: np.ndarray, start: Start, length: int, inverted: int, octets: np.ndarray
) -> None:
    for base in range(0, length, WORD):
        low, high, known, _, _ = stretch_at(blocks, start, base)
        a, c = (~low & ~high ^ inverted) & known, (low & ~high ^ inverted) & known
        g, t = (~low & high ^ inverted) & known, (low & high ^ inverted) & known
        interleave(octets, base, (a, c, g, t))


@hot_step
def _slide(aligner: Aligner, reach: int, diagonal: int, end: int) -> int:
    """Return the first base from `reach` on that differs along a diagonal, or any from `end` on."""
    while True:
        differing = bytes_meeting(aligner.bases, reach, aligner.strangers, reach + diagonal)
        reach += trailing_zeros(differing)
        if differing or reach >= end:
            return reach


@step
def _trace_back(aligner: Aligner, edits: int, diagonal: int) -> int:
    """Follow the fronts back. A substitution is preferred to a gap, and does not end a run."""
    runs, count = aligner.runs, 0
    end = as_int(aligner.fronts[edits, diagonal - aligner.lowest[edits]])
    for row in range(edits - 1, -1, -1):
        before, place = aligner.fronts[row], diagonal - aligner.lowest[row]
        deleted, inserted = as_int(before[place - 1]), as_int(before[place + 1]) + 1
        start = max(deleted, inserted)
        if start > before[place] + 1:
            runs[count]["start"], runs[count]["end"], runs[count]["diagonal"] = start, end, diagonal
            count += 1
            diagonal, end = (diagonal - 1, start) if start == deleted else (diagonal + 1, start - 1)
    runs[count]["start"], runs[count]["end"] = max(-diagonal, 0), end
    runs[count]["diagonal"] = diagonal
    return count + 1


@kernel_in_place
def _edit_distances(reads: Packed, others: Packed, aligner: Aligner, edits: np.ndarray) -> None:
    for row in range(len(edits)):
        pair = pair_of(reads, row, others, row)
        most = pair.read_length // 2
        found, _ = align_with_gaps(reads.blocks, others.blocks, pair, as_int(0), most, aligner)
        edits[row] = most if found == NOT_ALIGNED else found
