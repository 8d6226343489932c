"""Quikr for one query: the paper's read-by-read analysis (appendix C), on its candidates.

The solve needs only the products of the query's and the windows' k-mer counts with each other.
A k-mer's counts in all of them lie side by side, each in its lane of a few words, so one pass over
a window gives its products with all that came before it.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import prefetch
from ..runtime.jit import as_int, kernel_in_place, step
from ..sequences.kmers import NO_KMER, walk
from .nnls import Solver, new_solver, solve_products
from .search.candidates import Candidates
from .search.windows import Comparisons

_LANE_BITS, _LANES_PER_WORD, _WORDS = 16, 4, 4
_FULL_LANE = (1 << _LANE_BITS) - 1
# The query has the first lane, and each distinct window one more while any are left.
_LANES = _LANES_PER_WORD * _WORDS
_QUERY = 0


class _Fit(NamedTuple):
    """The matrix's k, 1 / lambda^2, and for each candidate its distance, lane and weight."""

    k: int
    penalty: float
    distances: np.ndarray
    lanes: np.ndarray
    weights: np.ndarray


class _Workspace(NamedTuple):
    """`counts` has `_WORDS` for each k-mer, and is zero between queries.

    `kmers` lists those of every lane in turn, from its `starts`. For each lane there are also its
    `totals` of k-mers, and the `firsts` candidate that had its window.
    """

    counts: np.ndarray
    kmers: np.ndarray
    starts: np.ndarray
    products: np.ndarray
    totals: np.ndarray
    firsts: np.ndarray


def fit(candidates: Candidates, k: int, regularization: float) -> np.ndarray:
    """Return each candidate's weight in the mixture of windows that best makes its query.

    References with the same window are one column, and share its weight.
    """
    found, count = candidates.comparisons, len(candidates.distances)
    windows = (found.windows["end"] - found.windows["start"]).ravel().max(initial=0)
    longest = max(2 * windows, np.diff(found.query_offsets).max(initial=0))
    space = _Workspace(
        counts=np.zeros(4**k * _WORDS, np.int64),
        kmers=np.empty(_LANES * longest, np.int32),
        starts=np.zeros(_LANES + 1, np.int64),
        products=np.empty((_LANES, _LANES)),
        totals=np.empty(_LANES, np.int64),
        firsts=np.empty(_LANES, np.int64),
    )
    fitted = _Fit(
        k, regularization**-2.0, candidates.distances, np.zeros(count, np.int64), np.zeros(count)
    )
    _fit(found, fitted, space, new_solver(0, _LANES, _LANES))
    columns = candidates.queries * _LANES + fitted.lanes
    sharing = np.bincount(columns, candidates.stands_for)[columns]
    return fitted.weights * candidates.stands_for / sharing


@kernel_in_place
def _fit(found: Comparisons, fitted: _Fit, space: _Workspace, solver: Solver) -> None:
    """A candidate that is left out keeps the query's lane, which gets no weight."""
    for query in range(len(found.parts)):
        candidates = range(found.first_candidates[query], found.first_candidates[query + 1])
        for candidate in candidates:
            start, window = found.offsets[found.references[candidate]], found.windows[candidate, 0]
            for base in range(window["start"], window["end"] + 63, 64):
                prefetch(found.codes, start + base)
        listed, lanes = as_int(0), as_int(1)
        for side in range(2):
            part = found.parts[query, side]
            read = found.query_codes[found.query_offsets[query] + part["start"] :]
            span = read[part["span_start"] : part["span_end"]]
            listed += walk(span, fitted.k, space.kmers[listed:])
        _fill_lane(as_int(_QUERY), listed, space)
        for candidate in candidates:
            lane = _lane_of(found.windows, candidate, space.firsts[:lanes])
            if fitted.distances[candidate] == np.inf or lane == _LANES:
                continue
            fitted.lanes[candidate] = lane
            if lane == lanes:
                bases = found.codes[found.offsets[found.references[candidate]] :]
                for side in range(2):
                    window = found.windows[candidate, side]
                    stretch = bases[window["start"] : window["end"]]
                    listed += walk(stretch, fitted.k, space.kmers[listed:])
                _fill_lane(lane, listed, space)
                space.firsts[lane], lanes = candidate, lanes + 1
        _empty_lanes(lanes, space)
        solve_products(space.products, lanes, fitted.penalty, solver)
        for candidate in candidates:
            fitted.weights[candidate] = solver.weights[fitted.lanes[candidate]]


@step
def _lane_of(windows: np.ndarray, candidate: int, firsts: np.ndarray) -> int:
    """Return the lane that has a candidate's window, or else the first free one."""
    for lane in range(_QUERY + 1, len(firsts)):
        same = windows[firsts[lane], 0]["hash"] == windows[candidate, 0]["hash"]
        if same and windows[firsts[lane], 1]["hash"] == windows[candidate, 1]["hash"]:
            return lane
    return len(firsts)


@step
def _fill_lane(lane: int, end: int, space: _Workspace) -> None:
    """Count the `kmers` up to `end` in the next lane, and set the products of its frequencies."""
    counts, products, total = space.counts, space.products[lane], 0
    kmers, space.starts[lane + 1] = space.kmers[space.starts[lane] : end], end
    word, one = lane // _LANES_PER_WORD, 1 << lane % _LANES_PER_WORD * _LANE_BITS
    for other in range(_LANES):
        products[other] = 0
    # No count is larger than its lane's total, so no sum of this many overflows its lane.
    largest = max(len(kmers), 1)
    for other in range(lane):
        largest = max(largest, space.totals[other])
    at_once = max(_FULL_LANE // largest, 1)
    for start in range(0, len(kmers), at_once):
        some, a, b, c, d = kmers[start : start + at_once], 0, 0, 0, 0
        for i in range(len(some)):
            if some[i] != NO_KMER:
                row = as_int(np.uint32(some[i])) * _WORDS
                a, b = a + counts[row], b + counts[row + 1]
                c, d = c + counts[row + 2], d + counts[row + 3]
                counts[np.uint64(row + word)] += one
                total += 1
        for place in range(_LANES_PER_WORD):
            for number, sums in enumerate((a, b, c, d)):
                product = sums >> place * _LANE_BITS & _FULL_LANE
                products[number * _LANES_PER_WORD + place] += product
    # A k-mer that comes n times met 0 + 1 + ... + (n - 1) of itself, which is (n^2 - n) / 2.
    products[lane], space.totals[lane] = 2 * products[lane] + total, max(total, 1)
    for other in range(lane + 1):
        products[other] /= space.totals[lane] * space.totals[other]
        space.products[other, lane] = products[other]


@step
def _empty_lanes(lanes: int, space: _Workspace) -> None:
    for lane in range(lanes):
        kmers = space.kmers[space.starts[lane] : space.starts[lane + 1]]
        words = space.counts[lane // _LANES_PER_WORD :]
        for i in range(len(kmers)):
            words[np.uint64(max(kmers[i], 0) * _WORDS)] = 0
