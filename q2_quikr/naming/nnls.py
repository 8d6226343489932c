"""The paper's problem (NNLSQ): minimise (sum z)^2 + lambda^2 |Az - s|^2 over z >= 0.

This is Lawson and Hanson's active set method on the normal equations. Columns enter in blocks, the
Cholesky factor is updated as they come and go, and no dense matrix is formed. Everything is divided
by lambda^2, so the row of ones appears as `penalty` = 1 / lambda^2.
"""

from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, kernel_in_place, step
from ..runtime.threads import stop_if_abandoned
from .columns import Columns

# Gradients and pivots below these shares of their scale are rounding error.
_FLAT = 1e-13
_DEPENDENT = 1e-12
_BLOCK = 48
# Between passes over all columns, this many of the steepest are tried in several rounds.
_WORKING_SET = 1024
_ROUNDS_PER_PASS = 4


class Problem(NamedTuple):
    """A, the dense vector s as `target`, a list of its non-zero `rows`, and 1 / lambda^2."""

    columns: Columns
    target: np.ndarray
    rows: np.ndarray
    penalty: float


class Schedule(NamedTuple):
    """In each of some `rounds`, up to `block` of the `candidates` may enter the active set."""

    candidates: np.ndarray
    block: int
    rounds: int


class Solver(NamedTuple):
    """The active set, and working space for it.

    Attributes
    ----------
    weights
        The solution so far, by column.
    active, factor, projected
        The active columns; L, where LL' is their Gram matrix; and L^-1 A's.
    dense
        A vector over k-mers that is all zero between steps.
    """

    weights: np.ndarray
    gradient: np.ndarray
    active: np.ndarray
    factor: np.ndarray
    projected: np.ndarray
    trial: np.ndarray
    dense: np.ndarray


def new_solver(rows: int, columns: int, capacity: int) -> Solver:
    return Solver(
        weights=np.zeros(columns),
        gradient=np.zeros(columns),
        active=np.zeros(capacity, np.int64),
        factor=np.zeros((capacity, capacity)),
        projected=np.zeros(capacity),
        trial=np.zeros(capacity),
        dense=np.zeros(rows),
    )


def solve(columns: Columns, target: np.ndarray, regularization: float) -> np.ndarray:
    """Return the minimising weights. `target` is the dense vector s."""
    count = len(columns.scales)
    solver = new_solver(len(target), count, _BLOCK)
    rows = np.flatnonzero(target).astype(np.uint16)
    problem = Problem(columns, target, rows, regularization**-2.0)
    every, size, objective = np.arange(count), 0, np.inf
    while True:
        stop_if_abandoned()
        if len(solver.active) < size + _BLOCK * (_ROUNDS_PER_PASS + 1):
            solver = _enlarged(solver, size, 2 * size + _BLOCK * (_ROUNDS_PER_PASS + 1))
        size, reached = _descend(problem, solver, size, Schedule(every, _BLOCK, 1))
        # Each round lowers the objective, until rounding error is all that is left.
        if not reached < objective:
            return solver.weights
        objective = reached
        steepest = np.argpartition(-solver.gradient, min(_WORKING_SET, count - 1))[:_WORKING_SET]
        schedule = Schedule(np.sort(steepest), _BLOCK, _ROUNDS_PER_PASS)
        size, _ = _descend(problem, solver, size, schedule)


def _enlarged(solver: Solver, size: int, capacity: int) -> Solver:
    larger = new_solver(len(solver.dense), len(solver.weights), capacity)
    larger.weights[:] = solver.weights
    larger.active[:size], larger.projected[:size] = solver.active[:size], solver.projected[:size]
    larger.factor[:size, :size] = solver.factor[:size, :size]
    return larger


@step
def solve_products(products: np.ndarray, count: int, penalty: float, solver: Solver) -> None:
    """Solve a small problem from the `products` of `count` vectors with each other.

    The first is s, and keeps a weight of 0. The rest are the columns.
    """
    weights, gains, size = solver.weights, products[0], as_int(0)
    for column in range(count):
        weights[column] = 0.0
    for _ in range(3 * count):
        steepest, slope = as_int(0), _FLAT * gains[0]
        for column in range(1, count):
            gradient = gains[column] if weights[column] == 0 else 0.0
            for other in solver.active[: size if gradient else 0]:
                gradient -= (products[column, other] + penalty) * weights[other]
            steepest, slope = (column, gradient) if gradient > slope else (steepest, slope)
        if not steepest:
            break
        for i in range(size):
            solver.factor[size, i] = products[steepest, solver.active[i]] + penalty
        norm = products[steepest, steepest] + penalty
        if _extend(solver, size, steepest, norm, gains[steepest]):
            size = _settle(solver, size + 1)
        else:
            gains[steepest] = 0.0


@kernel_in_place
def _descend(problem: Problem, solver: Solver, size: int, schedule: Schedule) -> tuple[int, float]:
    """Let candidates enter an active set of `size`, until none would lower the objective.

    Returns the set's new size, and the objective as it was before the last round.
    """
    candidates, block, rounds = schedule
    gradient, objective, flat = solver.gradient, 0.0, 0.0
    for row in problem.rows:
        flat += _FLAT * problem.target[row] ** 2
    for _ in range(rounds):
        objective = _find_gradient(problem, solver, size, candidates)
        before = size
        for _ in range(block):
            steepest, slope = as_int(-1), flat
            for column in candidates:
                if gradient[column] > slope:
                    steepest, slope = column, gradient[column]
            if steepest < 0:
                break
            gradient[steepest] = 0.0
            size += _admit(problem, solver, size, steepest)
        if size == before:
            break
        size = _settle(solver, size)
    return size, objective


@step
def _add(columns: Columns, column: int, weight: float, dense: np.ndarray) -> None:
    weight *= columns.scales[column]
    for i in range(np.uint64(columns.offsets[column]), np.uint64(columns.offsets[column + 1])):
        dense[columns.kmers[i]] += weight * columns.counts[i]


@step
def _take_squares(rows: np.ndarray, dense: np.ndarray) -> float:
    """Zero the listed rows, and return the sum of their squares."""
    total = 0.0
    for row in rows:
        total += dense[row] ** 2
        dense[row] = 0.0
    return total


@step
def _take_column(columns: Columns, column: int, dense: np.ndarray) -> float:
    return _take_squares(
        columns.kmers[columns.offsets[column] : columns.offsets[column + 1]], dense
    )


@step
def _dot(columns: Columns, column: int, dense: np.ndarray) -> float:
    kmers = columns.kmers[columns.offsets[column] : columns.offsets[column + 1]]
    counts = columns.counts[columns.offsets[column] :]
    # Four sums, so that no addition waits for the one before.
    a = b = c = d = 0.0
    for quarter in range(len(kmers) // 4):
        i = np.uint64(4 * quarter)
        a += dense[kmers[i]] * counts[i]
        b += dense[kmers[i + np.uint64(1)]] * counts[i + np.uint64(1)]
        c += dense[kmers[i + np.uint64(2)]] * counts[i + np.uint64(2)]
        d += dense[kmers[i + np.uint64(3)]] * counts[i + np.uint64(3)]
    for rest in range(len(kmers) // 4 * 4, len(kmers)):
        a += dense[kmers[rest]] * counts[rest]
    return (a + b + c + d) * columns.scales[column]


@step
def _find_gradient(problem: Problem, solver: Solver, size: int, candidates: np.ndarray) -> float:
    """Set the candidates' downhill gradient, and return the objective."""
    columns, target, rows, penalty = problem
    residual, total = solver.dense, 0.0
    for row in rows:
        residual[row] = target[row]
    for column in solver.active[:size]:
        _add(columns, column, -solver.weights[column], residual)
        total += solver.weights[column]
    for column in candidates:
        inactive = solver.weights[column] == 0
        solver.gradient[column] = (
            _dot(columns, column, residual) - penalty * total if inactive else 0
        )
    objective = penalty * total**2 + _take_squares(rows, residual)
    for column in solver.active[:size]:
        objective += _take_column(columns, column, residual)
    return objective


@step
def _inner(x: np.ndarray, y: np.ndarray, length: int) -> float:
    a = b = c = d = 0.0
    for quarter in range(length // 4):
        i = np.uint64(4 * quarter)
        a += x[i] * y[i]
        b += x[i + np.uint64(1)] * y[i + np.uint64(1)]
        c += x[i + np.uint64(2)] * y[i + np.uint64(2)]
        d += x[i + np.uint64(3)] * y[i + np.uint64(3)]
    for rest in range(length // 4 * 4, length):
        a += x[rest] * y[rest]
    return a + b + c + d


@step
def _admit(problem: Problem, solver: Solver, size: int, column: int) -> bool:
    columns, target, _, penalty = problem
    _add(columns, column, 1.0, solver.dense)
    for i in range(size):
        solver.factor[size, i] = _dot(columns, solver.active[i], solver.dense) + penalty
    norm = _take_column(columns, column, solver.dense) + penalty
    return _extend(solver, size, column, norm, _dot(columns, column, target))


@step
def _extend(solver: Solver, size: int, column: int, norm: float, gain: float) -> bool:
    """Add a row to the factor, unless the columns that entered before this one do its work.

    The row comes with the column's products with those. `norm` is that with itself, and `gain`
    that with s.
    """
    factor, row = solver.factor, solver.factor[size]
    for i in range(size):
        row[i] = (row[i] - _inner(factor[i], row, i)) / factor[i, i]
    pivot = norm - _inner(row, row, size)
    gain -= _inner(row, solver.projected, size)
    if pivot <= _DEPENDENT * norm or gain <= 0:
        return False
    row[size] = np.sqrt(pivot)
    solver.active[size], solver.projected[size] = column, gain / row[size]
    return True


@step
def _settle(solver: Solver, size: int) -> int:
    """Move toward the active set's free optimum, dropping each column that reaches zero."""
    weights, active, trial = solver.weights, solver.active, solver.trial
    while True:
        for i in range(size):
            trial[i] = solver.projected[i]
        for i in range(size - 1, -1, -1):
            row = solver.factor[i]
            value = trial[i] = trial[i] / row[i]
            for j in range(i):
                trial[j] -= value * row[j]
        stride, blocker = 1.0, as_int(-1)
        for i in range(size):
            if trial[i] <= 0:
                weight = weights[active[i]]
                reach = weight / (weight - trial[i]) if weight > 0 else 0.0
                if reach <= stride:
                    stride, blocker = reach, i
        for i in range(size):
            weights[active[i]] += stride * (trial[i] - weights[active[i]])
        if blocker < 0:
            return size
        weights[active[blocker]] = 0.0
        size -= 1
        _drop(solver, blocker, size)


@step
def _drop(solver: Solver, place: int, size: int) -> None:
    """Close the gap at `place`, restoring the factor's triangle by Givens rotations."""
    factor, projected = solver.factor, solver.projected
    for i in range(place, size):
        solver.active[i] = solver.active[i + 1]
        target, source = factor[i], factor[i + 1]
        for j in range(i + 2):
            target[j] = source[j]
    for j in range(place, size):
        radius = np.sqrt(factor[j, j] ** 2 + factor[j, j + 1] ** 2)
        cosine, sine = factor[j, j] / radius, factor[j, j + 1] / radius
        for i in range(j, size):
            x, y = factor[i, j], factor[i, j + 1]
            factor[i, j], factor[i, j + 1] = cosine * x + sine * y, cosine * y - sine * x
        x, y = projected[j], projected[j + 1]
        projected[j], projected[j + 1] = cosine * x + sine * y, cosine * y - sine * x
