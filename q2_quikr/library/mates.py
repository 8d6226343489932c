"""Two mates to one sequence: merged where they overlap, and else joined by ambiguous bases."""

import numpy as np

from ..runtime.bits import WORD, count_ones, low_bits
from ..runtime.jit import hot_step, kernel_in_place
from ..sequences.alignment import Pair, pair_of
from ..sequences.codes import AMBIGUOUS, SPACER, ScoredSequences
from ..sequences.cutting import cut
from ..sequences.packed import Packed, mismatches, pack, stretch_at
from .tuning import FAIR_MISMATCH_COST, LEAST_OVERLAP_SCORE, SURE_OVERLAP_SCORE

NO_OVERLAP = 0

_BEST_QUALITY = 60


def find_lengths(first: ScoredSequences, second: ScoredSequences) -> np.ndarray:
    """Return the length of each pair's molecule, or `NO_OVERLAP`. `second` is turned already."""
    lengths = np.empty(len(first), np.int64)
    _find_lengths(pack(first), pack(second), lengths)
    return lengths


def combine(
    first: ScoredSequences,
    second: ScoredSequences,
    lengths: np.ndarray,
    longest: int,
    primers: tuple[np.ndarray | int, np.ndarray | int] = (0, 0),
) -> ScoredSequences:
    """Lay the mates at the two ends of their molecule, which cuts off what runs past it.

    Every joined pair gets one length, with room for two mates of `longest` bases, so that joined
    pairs line up at both ends. Where mates agree their qualities add up. Where they differ the
    better base is kept, at the difference of the two. `primers` are the bases to leave off each
    end.
    """
    lengths = np.where(lengths == NO_OVERLAP, 2 * longest + SPACER, lengths - sum(primers))
    ends = second.lengths - primers[1]
    left = cut(first, starts=primers[0], ends=primers[0] + lengths)
    right = cut(second, starts=ends - lengths, ends=ends)
    a, b = (
        np.minimum(mate.qualities, np.uint8(_BEST_QUALITY)) * (mate.codes != AMBIGUOUS)
        for mate in (left, right)
    )
    # Products with masks, which NumPy runs several times faster than `where`.
    codes = left.codes ^ (left.codes ^ right.codes) * (b > a)
    qualities = a + b - np.uint8(2) * np.minimum(a, b) * (left.codes != right.codes)
    unknown = qualities == 0
    return ScoredSequences(
        codes * ~unknown + unknown * np.uint8(AMBIGUOUS), left.offsets, qualities
    )


def with_replaced(
    sequences: ScoredSequences, rows: np.ndarray, others: ScoredSequences
) -> ScoredSequences:
    latest = np.arange(len(sequences))
    latest[rows] = len(sequences) + np.arange(len(rows))
    return cut(ScoredSequences.concatenate([sequences, others]), latest)


@kernel_in_place
def _find_lengths(first: Packed, second: Packed, lengths: np.ndarray) -> None:
    for row in range(len(lengths)):
        pair = pair_of(first, row, second, row)
        lengths[row], best = NO_OVERLAP, LEAST_OVERLAP_SCORE - 1
        # From mates that cover each other to those that barely meet, and then those that overrun.
        offsets = pair.read_length + pair.other_length - 2 * LEAST_OVERLAP_SCORE + 1
        skipped = max(min(pair.read_length, pair.other_length) - 2 * LEAST_OVERLAP_SCORE, 0)
        for turn in range(offsets):
            offset = turn + skipped if turn + skipped < offsets else turn + skipped - offsets
            offset += LEAST_OVERLAP_SCORE - pair.other_length
            start, end = max(offset, 0), min(pair.read_length, offset + pair.other_length)
            # The middle of a long overlap is its best part, and rules most offsets out.
            middle = max(start, (start + end - WORD) // 2)
            glimpse = _score(first, second, pair, offset, middle, min(middle + WORD, end))
            if end - start > best and glimpse > -LEAST_OVERLAP_SCORE:
                score = 0
                for base in range(start, end, WORD):
                    score += _score(first, second, pair, offset, base, end)
                if score > best:
                    lengths[row], best = offset + pair.other_length, score
                    if score >= max(SURE_OVERLAP_SCORE, (end - start) // 2):
                        break


@hot_step
def _score(first: Packed, second: Packed, pair: Pair, offset: int, base: int, end: int) -> int:
    """Score up to 64 bases of the first mate, with the second starting at `offset` of it."""
    a = stretch_at(first.blocks, pair.read_base + base)
    b = stretch_at(second.blocks, pair.other_base + base - offset)
    within = low_bits(end - base)
    differing = mismatches(a, b) & within
    score = count_ones(a.known & b.known & within) - 2 * count_ones(differing)
    return score - FAIR_MISMATCH_COST * count_ones(differing & a.fair & b.fair)
