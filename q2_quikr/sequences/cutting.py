"""Cutting pieces out of many sequences at once, and turning them."""

from typing import NamedTuple, TypeVar

import numpy as np

from ..runtime.jit import kernel_in_place
from .codes import AMBIGUOUS, SPACER, ScoredSequences, Sequences, offsets_of

Cut = TypeVar("Cut", bound=Sequences)


class _Pieces(NamedTuple):
    rows: np.ndarray
    starts: np.ndarray
    flipped: np.ndarray
    offsets: np.ndarray


def cut(
    sequences: Cut,
    rows: np.ndarray | None = None,
    starts: np.ndarray | int = 0,
    ends: np.ndarray | int | None = None,
    flipped: np.ndarray | bool = False,
) -> Cut:
    """Return `starts:ends` of each row, then reverse-complemented if `flipped`.

    What lies beyond a sequence's ends is ambiguous.

    >>> cut(Sequences.from_text(["AACG"]), starts=1, ends=5, flipped=True).to_text()
    ['NCGT']
    """
    rows = np.arange(len(sequences)) if rows is None else rows
    ends = sequences.offsets[rows + 1] - sequences.offsets[rows] if ends is None else ends
    each = np.zeros(len(rows), np.int64)
    offsets = offsets_of(np.maximum(each + ends - starts, 0))
    pieces = _Pieces(each + rows, each + starts, each + flipped, offsets)

    def copied(values: np.ndarray, beyond: int) -> np.ndarray:
        result = np.empty(offsets[-1], np.uint8)
        _copy(values, sequences.offsets, pieces, beyond, result)
        return result

    codes = copied(sequences.codes, AMBIGUOUS)
    if isinstance(sequences, ScoredSequences):
        return type(sequences)(codes, offsets, copied(sequences.qualities, 0))
    return type(sequences)(codes, offsets)


def find_spacers(sequences: Sequences) -> tuple[np.ndarray, np.ndarray]:
    """Return where each joined pair's first mate ends, and where its second starts.

    The spacer is the longest inner run of `SPACER` or more ambiguous bases. Where there is none,
    both are the sequence's length.

    >>> [ends.tolist() for ends in find_spacers(Sequences.from_text(["AC" + "N" * 10 + "G", "T"]))]
    [[2, 1], [12, 1]]
    """
    starts, ends = sequences.lengths, sequences.lengths
    places = np.flatnonzero(sequences.codes == AMBIGUOUS)
    rows = np.searchsorted(sequences.offsets, places, "right") - 1
    firsts = np.flatnonzero(np.diff(places + rows, prepend=-2) > 1)
    sizes, rows = np.diff(firsts, append=len(places)), rows[firsts]
    places = places[firsts] - sequences.offsets[rows]
    spacers = np.flatnonzero((sizes >= SPACER) & (places > 0) & (places + sizes < ends[rows]))
    longest_last = spacers[np.argsort(sizes[spacers], kind="stable")]
    starts[rows[longest_last]] = places[longest_last]
    ends[rows[longest_last]] = (places + sizes)[longest_last]
    return starts, ends


@kernel_in_place
def _copy(
    values: np.ndarray, offsets: np.ndarray, pieces: _Pieces, beyond: int, result: np.ndarray
) -> None:
    for piece in range(len(pieces.rows)):
        row, start = pieces.rows[piece], pieces.starts[piece]
        target = result[pieces.offsets[piece] : pieces.offsets[piece + 1]]
        source = values[offsets[row] : offsets[row + 1]][
            max(start, 0) : max(start + len(target), 0)
        ]
        if len(source) < len(target):
            for i in range(len(target)):
                target[i] = beyond
        before = max(-start, 0)
        if pieces.flipped[piece]:
            target = target[max(len(target) - before - len(source), 0) :]
            for i in range(len(source)):
                value = source[np.uint64(len(source) - 1 - i)]
                # Flipping both bits complements a base. No quality is below its `beyond`, 0.
                target[i] = value ^ 3 if value < beyond else value
        else:
            target = target[before:]
            for i in range(len(source)):
                target[i] = source[i]
