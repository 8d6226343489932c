"""A primer shows by its faults: a few of its molecules lack a base, as a gene's hardly ever do."""

from collections import Counter

import numpy as np

from ..sequences.codes import Sequences
from .tuning import LEAST_LOSSES, USUAL_PRIMER

_COMPARED = 80
_COMMONEST = 30


def last_lost_base(reads: Sequences) -> int:
    """Return how far in reads lack single bases at many places, or 0 if they do not.

    The reads should start with what may be a primer. Some instruments lose bases everywhere, so the
    bases further in must have lost far fewer.
    """
    text, offsets = reads.codes.tobytes(), reads.offsets.tolist()
    rows = np.flatnonzero(reads.lengths > _COMPARED).tolist()
    starts = Counter(text[offsets[row] : offsets[row] + _COMPARED + 1] for row in rows)
    shortened = Counter(start[:-1] for start in starts.elements())
    places = {
        place
        for start, reads in starts.most_common(_COMMONEST)
        if reads > 4
        for place in range(1, 3 * USUAL_PRIMER)
        if start[place] != start[place - 1]
        and 0 < shortened[start[:place] + start[place + 1 :]] < reads / 4
    }
    early = [place for place in places if place < USUAL_PRIMER]
    later = len(places) - len(early)
    return max(early) if len(early) >= max(LEAST_LOSSES, 1.5 * later) else 0
