"""Grades for reads that came without true qualities, from where their errors lie."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from ..sequences.packed import FAIR, GOOD, LEAST_QUALITY, POOR, cap_qualities
from .dereplication import DistinctReads
from .pileup import KINDS, PAD, Pileup
from .tuning import LEAST_RATE, SMOOTHED_CYCLES, WORSE_CYCLE


def regraded(reads: DistinctReads, pileup: Pileup) -> DistinctReads:
    """Lower the grades at the cycles where a pileup of some reads is far the worst.

    The bases are changed in place, since a copy would double a deep sample's memory.
    """
    longest = int(reads.packed.lengths.max())
    rates, depths = _errors_by_cycle(pileup, longest)
    qualities = np.clip(-10 * np.log10(rates), LEAST_QUALITY[POOR], None).astype(np.uint8)
    bad = rates > WORSE_CYCLE * np.quantile(rates, 0.25)
    if not (qualities[bad] < LEAST_QUALITY[FAIR]).any():
        return reads
    qualities[~bad] = np.maximum(qualities[~bad], LEAST_QUALITY[GOOD])
    histogram = np.bincount(qualities, depths, len(reads.qualities))
    cap_qualities(reads.packed, qualities)
    return replace(reads, qualities=np.rint(histogram).astype(np.int64))


def _errors_by_cycle(pileup: Pileup, cycles: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each cycle's rate and reads. A median passes over the few true differences."""
    sizes, lengths = np.diff(pileup.first_members), np.diff(pileup.positions)
    # Two reads cannot show which of them is wrong.
    copies = pileup.copies * np.repeat(sizes > 2, sizes)
    weights = np.repeat(copies, np.diff(pileup.first_differences))
    errors = np.bincount(pileup.differences["allele"] // KINDS, weights, cycles + PAD)
    places = np.arange(len(pileup.centres)) - np.repeat(pileup.positions[:-1], lengths)
    depths = np.bincount(
        places, pileup.coverage[:-1, POOR] * np.repeat(sizes > 2, lengths), cycles + PAD
    )
    errors, depths = errors[PAD : PAD + cycles], depths[PAD : PAD + cycles]
    rates = median_filter(errors / np.maximum(depths, 1), SMOOTHED_CYCLES, mode="nearest")
    return np.maximum(rates, LEAST_RATE), depths
