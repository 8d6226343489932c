"""What it costs to take a read for a copy of another sequence."""

import numpy as np

from ..runtime.bits import WORD, count_ones, low_bits
from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from ..sequences.alignment import Pair, pair_of
from ..sequences.packed import POOR, Packed, grade_in, mismatches, stretch_at
from .errors import ErrorModel, cost_of
from .tuning import RADIUS, SPARE_EDITS

UNLIKE = 1 << 20


def good_mismatches(reads: Packed, others: Packed, of_read: np.ndarray) -> np.ndarray:
    """Count each read's good bases that differ from its other's. Other lengths are `UNLIKE`."""
    counts = np.full(len(of_read), UNLIKE)
    _count_good_mismatches(reads, others, of_read.astype(np.int64), counts)
    return counts


@kernel_in_place
def _count_good_mismatches(
    reads: Packed, others: Packed, of_read: np.ndarray, counts: np.ndarray
) -> None:
    for read in range(len(counts)):
        if of_read[read] >= 0 and reads.lengths[read] == others.lengths[of_read[read]]:
            pair, counts[read] = pair_of(reads, read, others, of_read[read]), 0
            for base in range(0, pair.read_length, WORD):
                a = stretch_at(reads.blocks, pair.read, base)
                b = stretch_at(others.blocks, pair.other, base)
                within = low_bits(pair.read_length - base)
                counts[read] += count_ones(mismatches(a, b) & a.good & within)


@step
def most_edits(pair: Pair, expected_errors: float) -> int:
    """Return the edits past which an alignment is not worth finishing."""
    return (
        int(RADIUS * pair.read_length + expected_errors + 4 * np.sqrt(expected_errors))
        + SPARE_EDITS
    )


@hot_step
def cost_of_runs(
    model: ErrorModel, reads: np.ndarray, others: np.ndarray, pair: Pair, runs: np.ndarray
) -> float:
    """Add up the mismatches in an alignment's runs, and each base of the gaps between them."""
    cost = 0.0
    for number in range(len(runs)):
        run = runs[number]
        for base in range(run["start"], run["end"], WORD):
            a = stretch_at(reads, pair.read, base)
            b = stretch_at(others, pair.other, base + run["diagonal"])
            cost += cost_of(model, mismatches(a, b) & low_bits(run["end"] - base), a, b)
        if number:
            a = stretch_at(reads, pair.read, run["end"])
            b = stretch_at(others, pair.other, run["end"] + run["diagonal"])
            grade = min(grade_in(a, as_int(0)), grade_in(b, as_int(0)))
            cost += model.costs[max(grade, POOR)]
    return cost


@step
def blind_bases(reads: np.ndarray, others: np.ndarray, pair: Pair, runs: np.ndarray) -> int:
    """Count the read's known bases that an alignment lays on unknown ones of the other."""
    blind = 0
    for number in range(len(runs)):
        run = runs[number]
        for base in range(run["start"], run["end"], WORD):
            a = stretch_at(reads, pair.read, base)
            b = stretch_at(others, pair.other, base + run["diagonal"])
            blind += count_ones(a.known & ~b.known & low_bits(run["end"] - base))
    return blind
