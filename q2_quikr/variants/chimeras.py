"""Sequences that commoner ones explain: as a copy of one, or the start of one and end of another.

Both ends of an amplicon are fixed, so no alignment is needed: a start is compared with starts, and
an end with ends.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import WORD, count_ones, low_bits, trailing_zeros, without_lowest_one
from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from ..sequences.alignment import Pair, pair_of
from ..sequences.codes import SPACER, ScoredSequences
from ..sequences.cutting import cut
from ..sequences.packed import FAIR, Packed, mismatches, pack, start_of, stretch_at, summaries
from .tuning import (
    CLOSE_PARENT,
    GAIN_PER_ERROR,
    GLIMPSE,
    LEAST_AGREEMENT,
    LEAST_BOUND,
    LINKED,
    LONE_ERRORS,
    MOST_CROSSING,
    MOST_PARENTS,
    SKEW,
    UNRELATED_GLIMPSE,
)

NO_PARENT = -1

# Mismatches that are counted from each end.
_COUNTED = 7
_PAIRS_PER_TASK = 2_000_000

_FINDING = np.dtype(
    [(name, np.int64) for name in ("nearest", "alone", "covered", "major", "together", "crossings")]
)
_BEST = np.dtype([("reach", np.int64), ("parent", np.int64)])


class Parentage(NamedTuple):
    """For each sequence: the parent that it is a copy of, that of a chimera's longer part, and that
    from which it differs by a base or two.
    """

    copy_of: np.ndarray
    chimera_of: np.ndarray
    near_to: np.ndarray


class _Strands(NamedTuple):
    """The sequences, and the same read from their ends, and each one's fair bases and reads."""

    forward: Packed
    backward: Packed
    fair: np.ndarray
    reads: np.ndarray


class _Workspace(NamedTuple):
    """By end and by mismatches allowed: how far this parent matches, and the `_BEST` so far.

    `spelling` has, by end, the reads of the parents that match for each number of bases.
    """

    reaches: np.ndarray
    best: np.ndarray
    spelling: np.ndarray


def find_parents(
    sequences: ScoredSequences, reads: np.ndarray, joined: np.ndarray, jobs: int = 1
) -> Parentage:
    """`sequences` are in order of `reads`, most first."""
    forward = pack(sequences)
    fair = summaries(forward).bases[:, FAIR:].sum(axis=1)
    strands = _Strands(forward, pack(cut(sequences, flipped=True)), fair, reads)

    parents = np.minimum(np.searchsorted(-reads, -SKEW * reads, "right"), MOST_PARENTS)
    found: np.ndarray = np.zeros(len(reads), _FINDING)

    def compare(part: slice) -> None:
        spelling = np.empty((2, forward.lengths.max(initial=0) + 1), np.int64)
        reaches, best = np.empty((2, 2 * _COUNTED), np.int64), np.empty((2, _COUNTED), _BEST)
        rows = np.arange(part.start, part.stop)
        _compare(strands, rows, parents, _Workspace(reaches, best, spelling), found)

    list(map_in_threads(compare, slices(len(reads), _PAIRS_PER_TASK // MOST_PARENTS), jobs))
    allowed, alone = np.where(reads > 1, 1, LONE_ERRORS), found["alone"]
    chimeras = (found["together"] <= allowed) & (alone > found["together"] * (1 + GAIN_PER_ERROR))
    # Some relative or other has the base or two by which a true variant differs from its neighbour.
    close = (alone <= CLOSE_PARENT) & (reads > 1)
    chimeras &= ~close | _are_within(reads, MOST_CROSSING * found["crossings"] / reads.sum())

    # A true variant may differ by a gap alone, but mates that fit one parent just failed to merge.
    copies = (found["covered"] > 0) | (joined & (alone < allowed))
    # Reads that strayed into other clusters were never weighed against their own sequence's errors.
    errors = reads[found["nearest"]] * share_of_errors(alone)
    copies |= (close | (alone == 1)) & _are_within(reads, errors)
    return Parentage(
        np.where(copies, found["nearest"], NO_PARENT),
        np.where(chimeras & ~copies, found["major"], NO_PARENT),
        np.where(close, found["nearest"], NO_PARENT),
    )


def _are_within(reads: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return reads <= expected + 2 * np.sqrt(expected) + 2


def share_of_errors(differences: np.ndarray) -> np.ndarray:
    """Return the most of a sequence's reads that errors could give one set of differences."""
    return LEAST_BOUND * LINKED ** np.maximum(differences - 1, 0)


@kernel_in_place
def _compare(
    strands: _Strands,
    rows: np.ndarray,
    parents: np.ndarray,
    space: _Workspace,
    findings: np.ndarray,
) -> None:
    """Find the fewest mismatches that one parent leaves, `alone`, and that two leave, `together`.

    `major` is the parent of the longer part.
    """
    reaches, best = space.reaches, space.best
    for row in rows:
        length, finding = strands.forward.lengths[row], findings[row]
        finding["nearest"], finding["alone"], finding["covered"] = NO_PARENT, _COUNTED + 2, 0
        for end in range(2):
            for bases in range(length + 1):
                space.spelling[end, bases] = 0
            for allowed in range(_COUNTED):
                best[end, allowed]["reach"], best[end, allowed]["parent"] = 0, NO_PARENT
        for parent in range(parents[row]):
            if _starts_differ(strands.forward, row, parent) and _starts_differ(
                strands.backward, row, parent
            ):
                continue
            pair = pair_of(strands.forward, row, strands.forward, parent)
            _reach(strands.forward.blocks, pair, reaches[0])
            _reach(strands.backward.blocks, pair, reaches[1])
            shorter = min(length, pair.other_length)
            if _is_covered(strands, row, pair, reaches):
                finding["nearest"], finding["alone"], finding["covered"] = parent, 0, 1
                break
            if reaches[0, _COUNTED - 1] + reaches[1, _COUNTED - 1] >= shorter and (
                _agree(strands.forward.blocks, pair)
                or _agree(strands.backward.blocks, pair)
                or strands.fair[row] == length
            ):
                for left in range(_COUNTED):
                    for right in range(min(_COUNTED, finding["alone"] - left)):
                        if reaches[0, left] + reaches[1, right] >= shorter:
                            finding["nearest"], finding["alone"] = parent, left + right
                            break
            for end in range(2):
                space.spelling[end, reaches[end, 0]] += strands.reads[parent]
                for allowed in range(LONE_ERRORS + 1):
                    if reaches[end, allowed] > best[end, allowed]["reach"]:
                        best[end, allowed]["reach"] = reaches[end, allowed]
                        best[end, allowed]["parent"] = parent
        if finding["alone"] <= CLOSE_PARENT:
            finding["crossings"] = _crossings(space.spelling, length)
        finding["major"], finding["together"] = NO_PARENT, _COUNTED
        for left in range(LONE_ERRORS + 1):
            for right in range(min(LONE_ERRORS + 1, finding["together"] - left)):
                a, b = best[0, left], best[1, right]
                if a["reach"] + b["reach"] >= length:
                    finding["major"] = a["parent"] if a["reach"] >= b["reach"] else b["parent"]
                    finding["together"] = left + right
                    break


@step
def _crossings(spelling: np.ndarray, length: int) -> int:
    """Count the pairs of reads that would spell a sequence, on average over where they cross."""
    for bases in range(length - 1, -1, -1):
        spelling[1, bases] += spelling[1, bases + 1]
    starts, pairs = 0, 0.0
    for place in range(length - 1, 0, -1):
        starts += spelling[0, place]
        pairs += starts / length * spelling[1, length - place]
    return int(pairs)


@hot_step
def _is_covered(strands: _Strands, row: int, pair: Pair, reaches: np.ndarray) -> bool:
    """Say whether one of the two is the other, or the other cut short at one end."""
    shorter = min(pair.read_length, pair.other_length)
    if 2 * shorter <= pair.read_length:
        return False
    # Past a spacer, a joined pair's other mate is compared only from its own end.
    if (
        strands.fair[row] + SPACER <= pair.read_length
        and min(reaches[0, 0], reaches[1, 0]) < shorter
    ):
        return False
    return (reaches[0, 0] == shorter and _agree(strands.forward.blocks, pair)) or (
        reaches[1, 0] == shorter and _agree(strands.backward.blocks, pair)
    )


@step
def _agree(blocks: np.ndarray, pair: Pair) -> bool:
    """Unknown and poor bases differ from nothing, so enough bases must be seen to be the same."""
    shorter, same = min(pair.read_length, pair.other_length), 0
    for base in range(0, shorter, WORD):
        a, b = stretch_at(blocks, pair.read, base), stretch_at(blocks, pair.other, base)
        same += count_ones(a.known & b.known & ~mismatches(a, b) & low_bits(shorter - base))
    return same >= LEAST_AGREEMENT * shorter


@hot_step
def _starts_differ(sequences: Packed, a: int, b: int) -> bool:
    first, second = (
        stretch_at(sequences.blocks, start_of(sequences, a), as_int(0)),
        stretch_at(sequences.blocks, start_of(sequences, b), as_int(0)),
    )
    return (
        count_ones(mismatches(first, second) & first.fair & second.fair & (1 << GLIMPSE) - 1)
        >= UNRELATED_GLIMPSE
    )


@hot_step
def _reach(blocks: np.ndarray, pair: Pair, reaches: np.ndarray) -> None:
    """Set how many bases match from the start, for each number of fair ones that do not.

    A parent's unknown base matches nothing, unless it is near a spacer that the two share.
    """
    shorter, found = min(pair.read_length, pair.other_length), 0
    for base in range(0, shorter, WORD):
        a, b = stretch_at(blocks, pair.read, base), stretch_at(blocks, pair.other, base)
        blind = ~b.known if count_ones(~a.known & low_bits(shorter - base)) == 0 else 0
        differing = (mismatches(a, b) | blind) & a.fair & low_bits(shorter - base)
        places, found = reaches[found:], found + count_ones(differing)
        # Writing too many is quicker than guessing how many there are.
        for place in range(_COUNTED):
            places[place] = base + trailing_zeros(differing)
            differing = without_lowest_one(differing)
        if found >= _COUNTED:
            return
    for allowed in range(found, _COUNTED):
        reaches[allowed] = shorter
