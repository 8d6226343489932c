"""The kit's profile, for a method that takes a blank as one of its sources."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..defaults.contamination import MIN_BLANK_READS
from ..runtime.counts import checked_whole_counts
from .model import fit_study
from .totals import kit_reads
from .tuning import HALF_WEIGHT_READS
from .wells import NO_BLANK, Wells


class Kit(NamedTuple):
    """What the reagents hold.

    Attributes
    ----------
    profile
        Each feature's share of the kit. All zero if no blank holds enough reads of its own.
    reads
        The blanks' reads that the profile rests on: those that did not leak into them.
    in_samples
        The reads of each sample and feature that are expected to be the kit's.
    """

    profile: np.ndarray
    reads: int
    in_samples: np.ndarray


def kit_of(blanks: ArrayLike, samples: ArrayLike) -> Kit:
    """Learn the kit from whole counts with a row per well, allowing for leakage and dropout."""
    controls = checked_whole_counts(blanks, "table of blanks")
    counts = checked_whole_counts(samples, "table of samples")
    is_blank = np.arange(controls.shape[0] + counts.shape[0]) < controls.shape[0]
    table = sparse.vstack([controls, counts], format="csr")
    wells = Wells(table, np.where(is_blank, 0, NO_BLANK), np.zeros(len(is_blank), int))
    fit = fit_study(wells, np.full(len(is_blank), np.nan))
    own = fit.in_blanks * (wells.by_well(fit.in_blanks) >= MIN_BLANK_READS)[wells.rows]
    cells = kit_reads(wells, fit) + own
    profile = wells.by_feature(cells / (wells.by_well(cells) + HALF_WEIGHT_READS)[wells.rows])
    in_samples = wells.table(cells)[~is_blank].toarray()
    return Kit(profile / max(profile.sum(), 1e-300), int(own.sum()), in_samples)
