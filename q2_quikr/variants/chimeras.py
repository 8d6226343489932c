"""Sequences that commoner ones explain: as a copy of one, or the start of one and end of another.

Both ends of an amplicon are fixed, so no alignment is needed: a start is compared with starts, and
an end with ends.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import WORD, count_ones, low_bits, trailing_zeros, without_lowest_one
from ..runtime.jit import hot_step, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from ..sequences.alignment import Pair, pair_of
from ..sequences.codes import SPACER, ScoredSequences
from ..sequences.cutting import cut
from ..sequences.packed import FAIR, Packed, mismatches, pack, stretch_at, summaries
from .tuning import (
    CLOSE_PARENT,
    GAIN_PER_ERROR,
    GLIMPSE,
    LEAST_AGREEMENT,
    LEAST_BOUND,
    LINKED,
    LONE_ERRORS,
    MOST_PARENTS,
    SKEW,
    SKEW_WHEN_CLOSE,
    UNRELATED_GLIMPSE,
)

NO_PARENT = -1

# Mismatches that are counted from each end.
_COUNTED = 7
_PAIRS_PER_TASK = 2_000_000

_FINDING = np.dtype(
    [(name, np.int64) for name in ("nearest", "alone", "covered", "major", "together")]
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
    """The sequences, and the same read from their ends, and how many fair bases each has."""

    forward: Packed
    backward: Packed
    fair: np.ndarray


class _Workspace(NamedTuple):
    """By end and by mismatches allowed: how far this parent matches, and the `_BEST` so far."""

    reaches: np.ndarray
    best: np.ndarray


def find_parents(
    sequences: ScoredSequences, reads: np.ndarray, joined: np.ndarray, jobs: int = 1
) -> Parentage:
    """`sequences` are in order of `reads`, most first."""
    forward = pack(sequences)
    fair = summaries(forward)[1][:, FAIR:].sum(axis=1)
    strands = _Strands(forward, pack(cut(sequences, flipped=True)), fair)

    def findings_at(skew: int, rows: np.ndarray) -> np.ndarray:
        parents = np.minimum(np.searchsorted(-reads, -skew * reads, "right"), MOST_PARENTS)
        findings = np.zeros(len(reads), _FINDING)

        def compare(part: slice) -> None:
            space = _Workspace(np.empty((2, _COUNTED), np.int64), np.empty((2, _COUNTED), _BEST))
            _compare(strands, rows[part], parents, space, findings)

        list(map_in_threads(compare, slices(len(rows), _PAIRS_PER_TASK // MOST_PARENTS), jobs))
        return findings

    def two_explain(findings: np.ndarray) -> np.ndarray:
        alone, together = findings["alone"], findings["together"]
        return (together <= allowed) & (alone > together * (1 + GAIN_PER_ERROR))

    allowed = np.where(reads > 1, 1, LONE_ERRORS)
    found = findings_at(SKEW, np.arange(len(reads)))
    close = (found["alone"] <= CLOSE_PARENT) & (reads > 1)
    stricter = findings_at(SKEW_WHEN_CLOSE, np.flatnonzero(close))
    chimeras = np.where(close, two_explain(stricter), two_explain(found))

    # A true variant may differ by a gap alone, but mates that fit one parent just failed to merge.
    copies = (found["covered"] > 0) | (joined & (found["alone"] < allowed))
    # Reads that strayed into other clusters were never weighed against their own sequence's errors.
    errors = reads[found["nearest"]] * share_of_errors(found["alone"])
    copies |= (close | (found["alone"] == 1)) & (reads <= errors + 2 * np.sqrt(errors) + 2)
    return Parentage(
        np.where(copies, found["nearest"], NO_PARENT),
        np.where(chimeras & ~copies, np.where(close, stricter["major"], found["major"]), NO_PARENT),
        np.where(close, found["nearest"], NO_PARENT),
    )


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
                for allowed in range(LONE_ERRORS + 1):
                    if reaches[end, allowed] > best[end, allowed]["reach"]:
                        best[end, allowed]["reach"] = reaches[end, allowed]
                        best[end, allowed]["parent"] = parent
        finding["major"], finding["together"] = NO_PARENT, _COUNTED
        for left in range(LONE_ERRORS + 1):
            for right in range(min(LONE_ERRORS + 1, finding["together"] - left)):
                a, b = best[0, left], best[1, right]
                if a["reach"] + b["reach"] >= length:
                    finding["major"] = a["parent"] if a["reach"] >= b["reach"] else b["parent"]
                    finding["together"] = left + right
                    break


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
        a, b = stretch_at(blocks, pair.read_base + base), stretch_at(blocks, pair.other_base + base)
        same += count_ones(a.known & b.known & ~mismatches(a, b) & low_bits(shorter - base))
    return same >= LEAST_AGREEMENT * shorter


@hot_step
def _starts_differ(sequences: Packed, a: int, b: int) -> bool:
    first, second = (
        stretch_at(sequences.blocks, WORD * sequences.starts[a]),
        stretch_at(sequences.blocks, WORD * sequences.starts[b]),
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
        a, b = stretch_at(blocks, pair.read_base + base), stretch_at(blocks, pair.other_base + base)
        blind = ~b.known if count_ones(~a.known & low_bits(shorter - base)) == 0 else 0
        differing = (mismatches(a, b) | blind) & a.fair & low_bits(shorter - base)
        while differing:
            reaches[found], differing = (
                base + trailing_zeros(differing),
                without_lowest_one(differing),
            )
            found += 1
            if found == _COUNTED:
                return
    for allowed in range(found, _COUNTED):
        reaches[allowed] = shorter
