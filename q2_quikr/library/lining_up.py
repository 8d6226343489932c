"""Keeping reads in step on both sides of a word that they share, though they have gaps."""

import numpy as np

from ..runtime.jit import as_int, kernel_in_place, step
from ..sequences.codes import AMBIGUOUS, COMPLEMENT, ScoredSequences
from ..sequences.cutting import cut
from .tuning import STEP_BASES

# A read may run so many bases ahead of its columns.
_SLACK = 24


def in_step(reads: ScoredSequences, leads: np.ndarray, before: int, after: int) -> ScoredSequences:
    """Return the columns around base `leads[i]` of each read. Lost bases are ambiguous.

    >>> from q2_quikr.sequences.codes import Sequences
    >>> gene = "GATTACAGCTCAAGGCTTAGCATGCC"
    >>> texts = [gene] * 3 + [gene[:6] + gene[7:], gene[:9] + "A" + gene[9:]]
    >>> in_step(ScoredSequences.of(Sequences.from_text(texts)), np.full(5, 2), 2, 12).to_text()[2:]
    ['GATTACAGCTCAAG', 'GATTACNGCTCAAG', 'GATTACAGCTCAAG']
    """
    sides = []
    for start, end, width in ((-before - _SLACK, 0, before), (0, after + _SLACK, after)):
        side = cut(reads, None, leads + start, leads + end, flipped=start < 0)
        lined_up = np.empty((2, len(leads), width), np.uint8)
        given = side.codes.reshape(len(leads), -1), side.qualities.reshape(len(leads), -1)
        _follow(
            given, np.zeros(len(leads), np.int64), np.empty((STEP_BASES + 1, 5), np.int64), lined_up
        )
        sides.append(lined_up)
    left, right = sides[0][..., ::-1], sides[1]
    left[0] = COMPLEMENT[left[0]]
    codes, qualities = np.concatenate([left, right], axis=2).reshape(2, -1)
    return ScoredSequences(codes, np.arange(len(leads) + 1) * (before + after), qualities)


@kernel_in_place
def _follow(
    reads: tuple[np.ndarray, np.ndarray],
    places: np.ndarray,
    votes: np.ndarray,
    lined_up: np.ndarray,
) -> None:
    """Take a column at a time. A read that is outvoted moves to where its next bases fit."""
    codes, qualities = reads
    for column in range(lined_up.shape[2]):
        for ahead in range(STEP_BASES + 1):
            for code in range(AMBIGUOUS + 1):
                votes[ahead, code] = 0
        for row in range(len(codes)):
            votes[0, codes[row, places[row]]] += 1
        usual = _commonest(votes[0])
        for row in range(0, len(codes), 1 + len(codes) // 100):
            for ahead in range(1, STEP_BASES + 1 if codes[row, places[row]] == usual else 0):
                votes[ahead, codes[row, places[row] + ahead]] += 1
        word = 0
        for ahead in range(1, STEP_BASES + 1):
            word |= _commonest(votes[ahead]) << 2 * ahead
        for row in range(len(codes)):
            place, shift = places[row], as_int(0)
            if codes[row, place] != usual and codes[row, place] != AMBIGUOUS:
                shift = _best_shift(codes[row], place, word)
            place += max(shift, 0)
            lined_up[0, row, column] = codes[row, place] if shift >= 0 else AMBIGUOUS
            lined_up[1, row, column] = qualities[row, place]
            places[row] = min(place + (shift >= 0), codes.shape[1] - STEP_BASES - 3)


@step
def _commonest(votes: np.ndarray) -> int:
    best = as_int(0)
    for code in range(AMBIGUOUS):
        best = code if votes[code] > votes[best] else best
    return best


@step
def _best_shift(read: np.ndarray, place: int, word: int) -> int:
    """A gap must explain nearly all of the next bases, and two more than a wrong base does."""
    best, most = as_int(0), 0
    for shift in (0, -1, 1, -2, 2):
        matched = 0
        for ahead in range(1, STEP_BASES + 1):
            matched += read[max(place + shift + ahead, 0)] == word >> 2 * ahead & 3
        if not shift:
            most = max(matched + 1, STEP_BASES - 2)
        elif matched > most:
            best, most = shift, matched
    return best
