"""Where a read stops being its molecule: at an adapter, or where its cluster went dark."""

import numpy as np

from ..runtime.bits import WORD, count_ones, last_bytes_between, low_bits, word_long
from ..runtime.jit import kernel_in_place
from ..sequences.codes import AMBIGUOUS, ScoredSequences, Sequences
from ..sequences.iupac import allowed_bases
from ..sequences.packed import LEAST_QUALITY, POOR
from ..sequences.primer_sites import NO_SITE, find_sites
from .tuning import DARK_SCORE, LEAST_LIVE_BASES, NOT_DARK_COST

LIFE = np.dtype([("end", np.int64), ("alive", np.bool_)], align=True)

_G = 2
_KNOWN_FROM = LEAST_QUALITY[POOR]
# So many last bases nearly always show that a tail is not dark.
_GLIMPSE = 40


def lives_of(reads: ScoredSequences) -> np.ndarray:
    """Return the `LIFE` of each read: where its tail of Gs starts, and whether it was ever read.

    Two-colour instruments call G, at a high quality, where they see nothing.

    >>> texts = ["ACT" * 9 + "G" * 30, "GGGGA" * 20, "N" * 35, "ACT" * 9 + "GG"]
    >>> lives_of(ScoredSequences.of(Sequences.from_text(texts))).tolist()
    [(27, True), (0, False), (35, False), (29, True)]
    """
    lives: np.ndarray = np.empty(len(reads), LIFE)
    _find_lives(word_long(reads.codes), word_long(reads.qualities), reads.offsets, lives)
    return lives


def before_adapter(reads: Sequences, adapter: str, ends: np.ndarray) -> np.ndarray:
    """Return how many of each read's first `ends` bases come before the adapter."""
    if not adapter:
        return ends
    found = find_sites(reads, allowed_bases(adapter), 0, ends, misses=0)["end"]
    return np.where(found == NO_SITE, ends, found - len(adapter))


@kernel_in_place
def _find_lives(
    codes: np.ndarray, qualities: np.ndarray, offsets: np.ndarray, lives: np.ndarray
) -> None:
    for row in range(len(lives)):
        first = offsets[row]
        end, score, best = offsets[row + 1], 0, 0
        glimpse, stop = max(end - _GLIMPSE, first), first - 1
        if end > first:
            dark = last_bytes_between(codes, glimpse, 255, _G, _G)
            dark |= last_bytes_between(codes, glimpse, 255, AMBIGUOUS, AMBIGUOUS)
            gs = count_ones(dark & low_bits(end - glimpse))
            if gs < DARK_SCORE and gs - NOT_DARK_COST * (_GLIMPSE - gs) < -DARK_SCORE:
                stop = end - 1
        for position in range(end - 1, stop, -1):
            code = codes[position]
            score += 1 if code == _G else 0 if code == AMBIGUOUS else -NOT_DARK_COST
            if score >= max(best, DARK_SCORE):
                end = position
            best = max(best, score)
            if score < best - DARK_SCORE:
                break
        known = 0
        for position in range(first, end, WORD):
            bases = last_bytes_between(codes, position, AMBIGUOUS, 0, 0) & low_bits(end - position)
            known += count_ones(
                bases & last_bytes_between(qualities, position, 255, _KNOWN_FROM, 255)
            )
            if known >= LEAST_LIVE_BASES:
                break
        lives[row]["end"], lives[row]["alive"] = end - first, known >= LEAST_LIVE_BASES
