"""The kit's profile, for a method that takes a blank as one of its sources."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..runtime.counts import checked_whole_counts
from .pooling import Well
from .removal import contaminant_reads, find_kit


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
    found = find_kit([Well.of_row(controls, row) for row in range(controls.shape[0])], counts)
    profile, in_samples = np.zeros(counts.shape[1]), np.zeros(counts.shape)
    if found.profile is None:
        return Kit(profile, 0, in_samples)
    profile[found.profile.features] = found.profile.mean
    for row in range(counts.shape[0]):
        sample = Well.of_row(counts, row)
        in_samples[row, sample.features] = contaminant_reads(sample, found.profile)
    return Kit(profile, int((controls.sum(axis=1).A1 - found.leaked)[found.used].sum()), in_samples)
