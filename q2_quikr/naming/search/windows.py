"""Finding the stretch of each candidate that a query covers, and comparing the two.

A query has two parts if it is a joined pair, and each part has its own window. A diagonal is a
position in the reference minus that in the query.
"""

from typing import NamedTuple

import numpy as np

from ...defaults.composition import MIN_READ_LENGTH
from ...runtime.bits import prefetch
from ...runtime.jit import as_int, hot_step, kernel_in_place, step
from ...sequences.codes import Sequences
from ...sequences.cutting import find_spacers
from ...sequences.kmers import NO_KMER, OCTAMER, OCTAMERS, walk
from ..tuning import (
    DRIFT,
    DRIFT_PER_BASE,
    EXCUSED,
    GIVE_UP,
    LEAST_COMPARED,
    LEAST_DEMANDED,
    MISMATCH_COST,
    NEARBY,
    SHORTLIST,
    SURE_ANCHORS,
)

# A part's bounds in its query; its span, which is what matches any candidate, or is empty if the
# part fails; and the largest share of its 8-mers that a window holds.
PART = np.dtype(
    [*((n, np.int64) for n in ("start", "end", "span_start", "span_end")), ("similarity", float)]
)
# What of the query matches this reference, on which diagonals; the reference's bases that lie
# against the span; how many 8-mers the two share, of how many; and a hash of the window.
WINDOW = np.dtype(
    [
        *((name, np.int64) for name in ("query_start", "query_end", "first", "last")),
        *((name, np.int64) for name in ("start", "end", "shared", "compared", "unmatched", "hash")),
    ]
)

_STRIDE = 4
_HIT = np.dtype([("diagonal", np.int32), ("position", np.int32)])
_NO_DIAGONAL = 1 << 30


class Comparisons(NamedTuple):
    """Queries with their candidates' references, and the `PART`s and `WINDOW`s that are found."""

    codes: np.ndarray
    offsets: np.ndarray
    query_codes: np.ndarray
    query_offsets: np.ndarray
    first_candidates: np.ndarray
    references: np.ndarray
    parts: np.ndarray
    windows: np.ndarray


class _Workspace(NamedTuple):
    """`where` has one more than the last start of each 8-mer in the part, or zero.

    `known_before` counts the part's 8-mers that start before each base.
    """

    where: np.ndarray
    known_before: np.ndarray
    own: np.ndarray
    octamers: np.ndarray
    hits: np.ndarray


def compare(
    sequences: Sequences,
    queries: Sequences,
    first_candidates: np.ndarray,
    references: np.ndarray,
    min_similarity: float,
) -> Comparisons:
    parts = np.zeros((len(queries), 2), PART)
    parts["end"][:, 0], parts["start"][:, 1] = find_spacers(queries)
    parts["end"][:, 1] = queries.lengths
    windows = np.zeros((len(references), 2), WINDOW)
    found = Comparisons(
        sequences.codes,
        sequences.offsets,
        queries.codes,
        queries.offsets,
        first_candidates,
        references,
        parts,
        windows,
    )
    longest = queries.lengths.max(initial=0) + 1
    longest_reference = (sequences.offsets[references + 1] - sequences.offsets[references]).max(
        initial=0
    )
    space = _Workspace(
        where=np.zeros(OCTAMERS + 1, np.uint16),
        known_before=np.zeros(longest, np.int64),
        own=np.empty(longest, np.int32),
        octamers=np.empty(longest_reference, np.int32),
        hits=np.empty(longest_reference // _STRIDE + 4, _HIT),
    )
    _compare(found, float(min_similarity), space)
    return found


@kernel_in_place
def _compare(found: Comparisons, min_similarity: float, space: _Workspace) -> None:
    offsets = found.offsets
    for query in range(len(found.parts)):
        first, last = found.first_candidates[query], found.first_candidates[query + 1]
        # The next query's references are fetched meanwhile: its first will be searched whole.
        for candidate in range(last, min(last + SHORTLIST, len(found.references))):
            prefetch(offsets, found.references[candidate])
        for reference in found.references[last : last + 1]:
            for base in range(offsets[reference], offsets[reference + 1], 64):
                prefetch(found.codes, base)
        for side in range(2 if last > first else 0):
            part = found.parts[query, side]
            read = found.query_codes[found.query_offsets[query] :][part["start"] : part["end"]]
            count = walk(read, as_int(OCTAMER), space.own)
            if not count:
                continue
            for start in range(count):
                space.where[space.own[start]] = start + 1
                space.known_before[start + 1] = space.known_before[start] + (
                    space.own[start] != NO_KMER
                )
            space.where[NO_KMER] = 0

            # References of one gene start alike, so each search starts where the last one ended.
            span_start, span_end, likely = len(read), as_int(0), as_int(0)
            for candidate in range(first, last):
                for coming in range(candidate, last if candidate == first + 1 else 0):
                    start = offsets[found.references[coming]] + likely
                    for base in range(start - NEARBY, start + len(read) + NEARBY + 64, 64):
                        prefetch(found.codes, base)
                reference, window = found.references[candidate], found.windows[candidate, side]
                _anchor(
                    read,
                    found.codes[offsets[reference] : offsets[reference + 1]],
                    likely,
                    space,
                    window,
                )
                if window["query_end"]:
                    likely = window["first"]
                    span_start = min(span_start, window["query_start"])
                    span_end = max(span_end, window["query_end"])
            best = first
            for candidate in range(first, last):
                reference, window = found.references[candidate], found.windows[candidate, side]
                if window["query_end"]:
                    bases = found.codes[offsets[reference] : offsets[reference + 1]]
                    _count_shared(bases, (span_start, span_end, count), space, window)
                best = candidate if window["shared"] > found.windows[best, side]["shared"] else best
            for start in range(count):
                space.where[space.own[start]] = 0

            window, reference = found.windows[best, side], found.references[best]
            beyond = offsets[reference + 1] - offsets[reference] - window["last"]
            known = space.known_before[min(max(beyond - OCTAMER + 1, 0), count)]
            known -= space.known_before[min(max(-window["first"], 0), count)]
            known = max(known, min(space.known_before[count], LEAST_COMPARED), 1)
            part["similarity"] = min(window["shared"] / known, 1.0)
            long_enough = window["query_end"] - window["query_start"] >= MIN_READ_LENGTH
            if long_enough and window["shared"] >= min_similarity * max(known, LEAST_DEMANDED):
                part["span_start"], part["span_end"] = span_start, span_end


@step
def _anchor(
    read: np.ndarray, reference: np.ndarray, likely: int, space: _Workspace, window: np.void
) -> None:
    """Set the part of the read that matches the reference, and its diagonals, if there is one.

    An anchor is a shared 8-mer with a neighbour on its diagonal, near the median diagonal.
    """
    low = max(likely - NEARBY, 0) // _STRIDE * _STRIDE
    high = max(likely + len(read) + NEARBY, low)
    kept = median = 0
    for _ in range(2):
        kept, median = _find_anchors(reference[low:high], low, space)
        if kept >= SURE_ANCHORS and abs(median - likely) <= NEARBY - DRIFT // 2:
            break
        low, high = 0, len(reference)
    if not kept:
        return
    start, end, first, last = len(read), as_int(0), as_int(0), as_int(0)
    for place in range(kept):
        diagonal, position = (
            as_int(space.hits[place]["diagonal"]),
            as_int(space.hits[place]["position"]),
        )
        if abs(diagonal - median) <= DRIFT + DRIFT_PER_BASE * len(read):
            if position < start:
                start, first = position, diagonal
            if position + OCTAMER > end:
                end, last = position + OCTAMER, diagonal
    window["query_start"] = start - _reach(read, reference, start - 1, first, as_int(-1))
    window["query_end"] = end + _reach(read, reference, end, last, as_int(1))
    window["first"], window["last"] = first, last


@step
def _find_anchors(bases: np.ndarray, start: int, space: _Workspace) -> tuple[int, int]:
    """Leave the anchors in `hits`, and return how many there are and their median diagonal."""
    hits, found = space.hits, 0
    for place in range(0, walk(bases, as_int(OCTAMER), space.octamers), _STRIDE):
        position = _where(space.octamers[np.uint64(place)], space.where) - 1
        hit = hits[np.uint64(found)]
        hit["diagonal"], hit["position"] = start + place - position, position
        found += position >= 0
    hits[found]["diagonal"] = hits[found + 1]["diagonal"] = _NO_DIAGONAL
    kept, before, two_before, low, high = 0, _NO_DIAGONAL, _NO_DIAGONAL, _NO_DIAGONAL, -_NO_DIAGONAL
    for i in range(found):
        diagonal = as_int(hits[i]["diagonal"])
        near = (diagonal == before) | (diagonal == two_before)
        near |= (diagonal == hits[i + 1]["diagonal"]) | (diagonal == hits[i + 2]["diagonal"])
        before, two_before = diagonal, before
        hits[np.uint64(kept)] = hits[i]
        kept += near
    for i in range(kept):
        low, high = min(low, hits[i]["diagonal"]), max(high, hits[i]["diagonal"])
    # Bisecting on the value finds the median with no sort. Few values occur, so each step is long.
    while low < high:
        middle, below, under, over = (low + high) >> 1, 0, low, high
        for i in range(kept):
            diagonal = as_int(hits[i]["diagonal"])
            below += diagonal <= middle
            under = max(under, diagonal if diagonal <= middle else low)
            over = min(over, high if diagonal <= middle else diagonal)
        low, high = (low, under) if 2 * below >= kept else (over, high)
    return kept, low


@hot_step
def _where(octamer: int, where: np.ndarray) -> int:
    """Return `where[octamer]`, with no test of the index's sign."""
    return as_int(where[np.uint64(min(np.uint32(octamer), OCTAMERS))])


@step
def _reach(read: np.ndarray, reference: np.ndarray, start: int, diagonal: int, way: int) -> int:
    """Return how many bases from `start` on still match well along a diagonal."""
    score = best = reach = 0
    position = start
    while 0 <= position < len(read) and 0 <= position + diagonal < len(reference):
        score += 1 if read[position] == reference[position + diagonal] else -MISMATCH_COST
        position += way
        if score >= best:
            best, reach = score, abs(position - start)
        elif score < best - GIVE_UP:
            break
    return reach


@step
def _count_shared(
    reference: np.ndarray, span: tuple[int, int, int], space: _Workspace, window: np.void
) -> None:
    """Cut the window that lies against the span's start and end, in a part of so many 8-mers."""
    span_start, span_end, count = span
    start = max(span_start + window["first"], 0)
    end = max(min(span_end + window["last"], len(reference)), start)
    shared = unknown = hashed = 0
    octamers = space.octamers[: walk(reference[start:end], as_int(OCTAMER), space.octamers)]
    # Apart from the look-ups, these sums are vectorised.
    for i in range(len(octamers)):
        unknown += octamers[i] == NO_KMER
        hashed += as_int(octamers[i]) * (as_int(octamers[i]) + (1 << 31))
    for i in range(len(octamers)):
        shared += _where(octamers[i], space.where) > 0
    compared = space.known_before[min(max(end - window["last"] - OCTAMER + 1, 0), count)]
    compared -= space.known_before[min(max(start - window["first"], 0), count)]
    window["start"], window["end"], window["hash"] = start, end, hashed
    window["shared"] = min(shared, max(compared, 0))
    window["compared"] = max(compared - unknown, window["shared"])
    # Ends that match nothing, although the reference goes on beside them.
    before = space.known_before[min(span_start, count)]
    after = space.known_before[count] - space.known_before[min(span_end, count)]
    window["unmatched"] = max(min(before, start) - EXCUSED, 0)
    window["unmatched"] += max(min(after, len(reference) - end) - EXCUSED, 0)
