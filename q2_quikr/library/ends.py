"""Where exact variants end, so that any other sample would give them the same ends."""

from collections.abc import Sequence

import numpy as np

from ..sequences.cutting import cut
from ..sequences.strands import against_the_rest, spread, strand_votes
from .batches import ScoredBatch
from .layout import Layout, survey
from .preparation import Recipe, trim
from .primer_list import Primer

# Where a read stops short of the far primer, so many bases after the near one are kept: the first
# that its run allows. Runs of 250 and of 300 cycles then give the same sequences.
_FIXED_LENGTHS = (200, 100, 50)
_ROOM_FOR_PRIMER = 45
# Strands are mixed if this share of some reads lie against the rest.
_MIXED = 0.04
_STRAND_SETTERS = 64


def plan_exact(
    first: ScoredBatch, sought: Sequence[Primer], votes: np.ndarray | None, trunc_len: int
) -> Recipe:
    """Choose ends that depend on the primers and the run, and never on qualities."""
    layout = survey(first, sought)
    limit = 0 if layout.paired else trunc_len or limit_of(layout)
    if votes is None and not layout.primed and len(first[0]):
        # With neither primers nor a reference, the reads can only be turned to match each other.
        rows = spread(len(first[0]), _STRAND_SETTERS)
        inserts = trim([cut(mate, rows) for mate in first], Recipe(layout, None)).inserts
        against = against_the_rest(inserts)
        if _MIXED < against.mean() < 1 - _MIXED:
            votes = strand_votes(cut(inserts, flipped=against))
    return Recipe(layout, votes, limit)


def limit_of(layout: Layout) -> int:
    """Reads that the sequencer did not stop are taken to be whole amplicons."""
    if not layout.cycles:
        return 0
    return fixed_length(layout) if layout.primers else layout.cycles


def fixed_length(layout: Layout) -> int:
    room = layout.longest - _ROOM_FOR_PRIMER
    return next((length for length in _FIXED_LENGTHS if length <= room), _FIXED_LENGTHS[-1])
