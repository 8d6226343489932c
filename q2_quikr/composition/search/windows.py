"""Finding the stretch of a reference that a read covers, and comparing the two."""

import numpy as np

from ...runtime.jit import as_int, step
from ...runtime.words import mix, squeeze, word_at
from ...sequences.codes import AMBIGUOUS

# The fields of a window. A diagonal is a position in the reference minus that in the read.
READ_START, READ_END, FIRST_DIAGONAL, LAST_DIAGONAL = range(4)
START, END, SHARED, DIFFERENCES, EVIDENCE, CONTENT = range(4, 10)
FIELDS = 10

_STRIDE = 4
_NEARBY = 96
_SURE_ANCHORS = 6
_DRIFT = 40
_DRIFT_PER_BASE = 0.05
_MISMATCH_COST = 2
_GIVE_UP = 12


def longest_window(read_length: int) -> int:
    return read_length + 2 * int(_DRIFT + _DRIFT_PER_BASE * read_length) + 2


@step
def mark_octamers(read: np.ndarray, where: np.ndarray, erase: int) -> None:
    """Set `where[octamer]` to one more than the 8-mer's last start in the read, or back to zero."""
    octamer = run = 0
    for position in range(len(read)):
        code = read[position]
        octamer = (octamer >> 2 | (code & 3) << 14) & 0xFFFF
        run = 0 if code == AMBIGUOUS else run + 1
        if run >= 8:
            where[octamer] = 0 if erase else position - 6


@step
def anchor(
    read: np.ndarray,
    where: np.ndarray,
    reference: np.ndarray,
    likely: int,
    hits: np.ndarray,
    window: np.ndarray,
) -> None:
    """Set the part of the read that matches the reference, and its diagonals; else an empty part.

    An anchor is a shared 8-mer with a neighbour on its diagonal, near the median diagonal. The
    search starts around the `likely` diagonal, since references of one gene start alike.
    """
    low = max(likely - _NEARBY, 0) // _STRIDE * _STRIDE
    high = min(likely + len(read) + _NEARBY, len(reference))
    kept, median = _find_anchors(where, reference, low, high, hits)
    if kept < _SURE_ANCHORS or abs(median - likely) > _NEARBY - _DRIFT // 2:
        kept, median = _find_anchors(where, reference, as_int(0), len(reference), hits)
    window[READ_START], window[READ_END] = len(read), 0
    if not kept:
        return
    drift = _DRIFT + _DRIFT_PER_BASE * len(read)
    start, end, first, last = len(read), 0, 0, 0
    for hit in hits[:kept]:
        diagonal, position = hit >> 16, (hit & 0xFFFF) - 1
        if abs(diagonal - median) <= drift:
            if position < start:
                start, first = position, diagonal
            if position + 8 > end:
                end, last = position + 8, diagonal
    window[READ_START] = start - _reach(read, reference, start - 1, first, -1)
    window[READ_END] = end + _reach(read, reference, end, last, 1)
    window[FIRST_DIAGONAL], window[LAST_DIAGONAL] = first, last


@step
def _find_anchors(
    where: np.ndarray, reference: np.ndarray, start: int, end: int, hits: np.ndarray
) -> tuple[int, int]:
    """Write anchors to `hits` as `diagonal << 16 | mark`; return how many, and the median one."""
    found = 0
    for position in range(max(start, 0), end - 7, _STRIDE):
        mark = where[np.uint64(squeeze(word_at(reference, position)))]
        hits[np.uint64(found)] = (position - mark + 1) << 16 | mark
        found += mark > 0
    kept, before, two_before = 0, 1 << 40, 1 << 40
    hits[found] = hits[found + 1] = 1 << 60
    for i in range(found):
        diagonal = hits[i] >> 16
        near = (diagonal == before) | (diagonal == two_before)
        near |= (diagonal == hits[i + 1] >> 16) | (diagonal == hits[i + 2] >> 16)
        before, two_before = diagonal, before
        hits[np.uint64(kept)] = hits[i]
        kept += near
    low = high = hits[0] >> 16
    for i in range(kept):
        low, high = min(low, hits[i] >> 16), max(high, hits[i] >> 16)
    while low < high:
        middle, below = (low + high) >> 1, 0
        for i in range(kept):
            below += hits[i] >> 16 <= middle
        low, high = (low, middle) if 2 * below >= kept else (middle + 1, high)
    return kept, low


@step
def _reach(read: np.ndarray, reference: np.ndarray, start: int, diagonal: int, way: int) -> int:
    """Return how many bases from `start` on still match well along a diagonal."""
    score = best = reach = 0
    position = start
    while 0 <= position < len(read) and 0 <= position + diagonal < len(reference):
        score += 1 if read[position] == reference[position + diagonal] else -_MISMATCH_COST
        position += way
        if score >= best:
            best, reach = score, abs(position - start)
        elif score < best - _GIVE_UP:
            break
    return reach


@step
def cut(reference: np.ndarray, span_start: int, span_end: int, window: np.ndarray) -> None:
    """Set the window that lies against a span of the read, and a hash of its bases."""
    start = end = 0
    if window[READ_END]:
        start = max(span_start + window[FIRST_DIAGONAL], 0)
        end = max(min(span_end + window[LAST_DIAGONAL], len(reference)), start)
    content = end - start
    if end - start >= 8:
        for position in range(start, end, 8):
            content = mix(content, word_at(reference, min(position, end - 8)))
    window[START], window[END], window[CONTENT] = start, end, content


@step
def compare(where: np.ndarray, bases: np.ndarray, window: np.ndarray) -> None:
    """Count the 8-mers of a window that the read has, hash them, and count the differences.

    One difference spoils eight 8-mers in a row, so each such run counts as one.
    """
    octamer = run = shared = evidence = differences = spoiled = 0
    for position in range(len(bases)):
        code = bases[position]
        octamer = (octamer >> 2 | (code & 3) << 14) & 0xFFFF
        run = 0 if code == AMBIGUOUS else run + 1
        found = as_int((where[octamer] > 0) & (run >= 8))
        missing = (1 - found) * (position >= 7)
        shared += found
        evidence += found * (((octamer + 1) * 0x9E3779B1 & 0xFFFFFFFF) * (octamer + 77) >> 8)
        differences += missing & (spoiled & 7 == 0)
        spoiled = missing * (spoiled + 1)
    window[SHARED], window[EVIDENCE], window[DIFFERENCES] = shared, evidence, differences
