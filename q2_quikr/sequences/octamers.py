"""8-mers, by which reads are turned and matched whatever `k` is.

An 8-mer is a 16-bit number with its first base in the lowest bits, so it can be read from a word.
"""

import numpy as np

from ..runtime.jit import step
from .codes import AMBIGUOUS

OCTAMERS = 1 << 16

_BASES = (np.arange(OCTAMERS)[:, None] >> 2 * np.arange(8)) & 3
OTHER_STRAND = ((3 - _BASES[:, ::-1]) << 2 * np.arange(8)).sum(axis=1).astype(np.uint16)
# Poly-G tails and the like say nothing about strand.
LOW_COMPLEXITY = np.any([(base == _BASES).sum(axis=1) >= 7 for base in range(4)], axis=0)


@step
def list_distinct_octamers(sequence: np.ndarray, seen: np.ndarray, octamers: np.ndarray) -> int:
    """Write each 8-mer with no ambiguous base once, and return how many.

    `seen` is scratch space that is all zero before and after.
    """
    octamer = run = found = 0
    for position in range(len(sequence)):
        code = sequence[position]
        octamer = (octamer >> 2 | (code & 3) << 14) & 0xFFFF
        run = 0 if code == AMBIGUOUS else run + 1
        if run >= 8:
            octamers[np.uint64(found)] = octamer
            found += 1 - seen[octamer]
            seen[octamer] = 1
    for listed in octamers[:found]:
        seen[listed] = 0
    return found
