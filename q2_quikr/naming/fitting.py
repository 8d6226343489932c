"""Quikr for one query: the paper's read-by-read analysis (appendix C), on its candidates."""

from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, kernel_in_place, step
from .columns import Columns, list_kmers, new_columns
from .nnls import Problem, Schedule, Solver, descend, new_solver
from .search.candidates import Candidates
from .search.windows import Comparisons
from .tuning import MOST_COLUMNS

_BLOCK = 4
_NO_COLUMN = -1


class _Fit(NamedTuple):
    """The matrix's k, 1 / lambda^2, and for each candidate its distance, column and weight."""

    k: int
    penalty: float
    distances: np.ndarray
    column_of: np.ndarray
    weights: np.ndarray


class _Workspace(NamedTuple):
    """`target` is zero between queries. `firsts` has the candidate that each column came from."""

    columns: Columns
    target: np.ndarray
    rows: np.ndarray
    walked: np.ndarray
    firsts: np.ndarray
    numbers: np.ndarray


def fit(candidates: Candidates, k: int, regularization: float) -> np.ndarray:
    """Return each candidate's weight in the mixture of windows that best makes its query.

    References with the same window are one column, and share its weight.
    """
    found, count = candidates.comparisons, len(candidates.distances)
    windows = (found.windows["end"] - found.windows["start"]).sum(axis=1).max(initial=0)
    longest = max(windows, np.diff(found.query_offsets).max(initial=0)) + 1
    space = _Workspace(
        columns=new_columns(MOST_COLUMNS, MOST_COLUMNS * longest),
        target=np.zeros(4**k),
        rows=np.empty(longest, np.uint16),
        walked=np.empty(longest, np.int32),
        firsts=np.empty(MOST_COLUMNS, np.int64),
        numbers=np.arange(MOST_COLUMNS),
    )
    fitted = _Fit(
        k, regularization**-2.0, candidates.distances, np.empty(count, np.int64), np.zeros(count)
    )
    _fit(found, fitted, space, new_solver(4**k, MOST_COLUMNS, MOST_COLUMNS + 1))
    columns = candidates.queries * (MOST_COLUMNS + 1) + fitted.column_of - _NO_COLUMN
    sharing = np.bincount(columns, candidates.stands_for)[columns]
    return fitted.weights * candidates.stands_for / sharing


@kernel_in_place
def _fit(found: Comparisons, fitted: _Fit, space: _Workspace, solver: Solver) -> None:
    for query in range(len(found.parts)):
        candidates = range(found.first_candidates[query], found.first_candidates[query + 1])
        count = as_int(0)
        for candidate in candidates:
            column = _NO_COLUMN
            if fitted.distances[candidate] < np.inf:
                column = _column_for(found, candidate, fitted.k, space, count)
            fitted.column_of[candidate], count = column, max(count, column + 1)
        listed = 0
        for side in range(2 if count else 0):
            part = found.parts[query, side]
            read = found.query_codes[found.query_offsets[query] + part["start"] :]
            span = read[part["span_start"] : part["span_end"]]
            listed += list_kmers(span, fitted.k, space.walked, space.rows[listed:])
        for row in space.rows[:listed]:
            space.target[row] += 1 / listed
        for column in range(count):
            solver.weights[column] = 0.0
        problem = Problem(space.columns, space.target, space.rows[:listed], fitted.penalty)
        descend(
            problem, solver, as_int(0), Schedule(space.numbers[:count], as_int(_BLOCK), 3 * count)
        )
        for row in space.rows[:listed]:
            space.target[row] = 0.0
        for candidate in candidates:
            if fitted.column_of[candidate] != _NO_COLUMN:
                fitted.weights[candidate] = solver.weights[fitted.column_of[candidate]]


@step
def _column_for(found: Comparisons, candidate: int, k: int, space: _Workspace, count: int) -> int:
    """Return the column of a candidate's window, which is added after `count` if it is new."""
    windows, columns = found.windows, space.columns
    for column in range(count):
        same = windows[space.firsts[column], 0]["hash"] == windows[candidate, 0]["hash"]
        if same and windows[space.firsts[column], 1]["hash"] == windows[candidate, 1]["hash"]:
            return column
    if count == MOST_COLUMNS:
        return _NO_COLUMN
    bases = found.codes[found.offsets[found.references[candidate]] :]
    start = end = columns.offsets[count]
    for side in range(2):
        window = bases[windows[candidate, side]["start"] : windows[candidate, side]["end"]]
        end += list_kmers(window, k, space.walked, columns.kmers[end:])
    columns.offsets[count + 1], columns.scales[count] = end, 1 / max(end - start, 1)
    space.firsts[count] = candidate
    return count
