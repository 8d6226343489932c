"""Ends for an organism on which its primer slips.

A degenerate primer that ends in a run of one base can sit a base or two along it (Elbrecht et al.
2018). Half of an organism's molecules may then be short or long, so a majority would give it other
ends in one sample than in the next. The length of the run's other inserts settles it.
"""

from dataclasses import replace

import numpy as np

from ..library.mates import with_replaced
from ..sequences.codes import ScoredSequences
from ..sequences.cutting import cut
from .consensus import find_consensus
from .dereplication import DistinctReads
from .groups import MEMBER, Groups, by_group, select
from .pileup import pile_up
from .refinement import Refined
from .tuning import LEAST_UNSLIPPED, MOST_SLIP


def with_usual_ends(refined: Refined, reads: DistinctReads, length: int) -> ScoredSequences:
    """Return the centres. One that is nearly `length` long takes the ends of its reads that are."""
    centres, of_read = refined.centres, refined.of_read
    slipped = (np.abs(centres.lengths - length) <= MOST_SLIP) & (centres.lengths != length)
    rows = np.flatnonzero(slipped[of_read] & (reads.packed.lengths == length))
    unslipped = np.bincount(of_read[rows], reads.copies[rows], len(centres))
    slipped &= unslipped > LEAST_UNSLIPPED * np.bincount(of_read, reads.copies, len(centres))
    if not slipped.any():
        return centres
    members = np.zeros(len(rows), MEMBER)
    members["read"], members["group"] = rows, of_read[rows]
    groups = select(Groups(centres, by_group(members)), slipped)
    pileup = pile_up(groups, reads.packed, reads.copies, refined.model)
    usual = find_consensus(pileup, refined.model).sequences
    # Reads that have the length by a gap further in are just wrong.
    pairs = zip(groups.centres.to_text(), usual.to_text(), strict=True)
    same = np.flatnonzero([old in new or new in old for old, new in pairs])
    usual = cut(usual, same)
    sure = np.minimum.reduceat(groups.centres.qualities, groups.centres.offsets[:-1])[same]
    usual = replace(usual, qualities=np.maximum(usual.qualities, np.repeat(sure, usual.lengths)))
    return with_replaced(centres, np.flatnonzero(slipped)[same], usual)
