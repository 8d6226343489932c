"""How often a run's reads gain or lose a base, which tells one instrument from another."""

import numpy as np

from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.kmers import kmers_of
from .tuning import LONGEST_UNLISTED

_FLANK, _WIDTH = 12, 160


def gap_rate(reads: Sequences) -> float:
    """Count the rare stretches that are a commoner one but for a gap in their middle.

    An organism's own gaps are in all of its reads, and seldom have the same bases on both sides.
    Primers are left out, since they lose bases as they are made.

    >>> gene = "".join(np.random.default_rng(0).choice(list("ACGT"), 200))
    >>> gap_rate(Sequences.from_text([gene] * 9 + [gene[:90] + gene[91:]])) > 0
    True
    >>> gap_rate(Sequences.from_text([gene] * 9 + [gene[:90] + gene[91:]] * 5))
    0.0
    """
    stretches = cut(reads, None, LONGEST_UNLISTED, LONGEST_UNLISTED + _WIDTH)
    words = kmers_of(stretches.codes, _FLANK).reshape(-1, _WIDTH).astype(np.int64)
    left, right, later = (words[:, at : at - 2 * _FLANK] for at in (0, _FLANK, _FLANK + 1))
    known = (left | right | later) >= 0
    plain, skipping = ((left << 2 * _FLANK | each)[known] for each in (right, later))

    def copies(among: np.ndarray, *keys: np.ndarray) -> list[np.ndarray]:
        ordered = np.sort(among)
        return [ordered.searchsorted(each, "right") - ordered.searchsorted(each) for each in keys]

    (own, gained), (lost,) = copies(plain, plain, skipping), copies(skipping, plain)
    gaps = (np.maximum(gained, lost) > own) & (own <= 2)
    return float(np.count_nonzero(gaps) / max(np.count_nonzero(gaps | (own > 1)), 1))
