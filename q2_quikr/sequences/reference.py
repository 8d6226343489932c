"""A trained reference: what a KmerMatrix holds."""

from dataclasses import dataclass

import numpy as np

from .codes import Sequences


@dataclass(frozen=True)
class TrainingSummary:
    """What became of the sequences given to `train`."""

    given: int
    without_primers: int
    too_short: int
    f_primer: str | None
    r_primer: str | None


@dataclass(frozen=True)
class Calibration:
    """For each level of the taxonomy, the coefficients of the chance that a name is right.

    Attributes
    ----------
    fitted
        Whether they were fitted to the reference. One that is too small keeps cautious ones.
    """

    coefficients: list[list[float]]
    fitted: bool


@dataclass(frozen=True)
class Reference:
    """The sequences behind the matrix's columns, which are quicker to count than to unzip.

    Attributes
    ----------
    sequences
        All on one strand.
    turned
        Which of them were reverse-complemented to get there.
    labels
        The taxonomic label of each, if a taxonomy was given.
    calibration
        None in a matrix of format version 1, which is calibrated as it is used.
    """

    ids: list[str]
    sequences: Sequences
    turned: np.ndarray
    labels: list[str] | None
    k: int
    summary: TrainingSummary
    calibration: Calibration | None = None
