"""What is reported of one sink."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Estimate:
    """Where one sink came from. Each array has an entry for each of `sources`.

    Attributes
    ----------
    sources
        The sources that may explain this sink, then `Unknown`.
    proportion, sd
        The mean and standard deviation of each share over the draws.
    low, high
        An interval for each true share.
    rhat
        Gelman and Rubin's statistic, near 1 where the chains agree.
    reads
        How many of the sink's reads were used.
    assignments
        Whole reads, with a row per source and a column per feature. They add up to `reads`.
    alpha1, drift, alpha2, beta
        The priors. `drift` is one over the concentration of a source's profile.
    method
        How the priors and the interval were chosen.
    flags
        Why the sink needs care, if it does.
    similar
        For each source that has any, those too alike to separate from it.
    shallow_sources
        The depth of each pooled source that had too few reads to rarefy.
    """

    sources: list[str]
    proportion: np.ndarray
    sd: np.ndarray
    low: np.ndarray
    high: np.ndarray
    rhat: np.ndarray
    reads: int
    assignments: sparse.csr_matrix
    alpha1: np.ndarray
    drift: np.ndarray
    alpha2: float
    beta: float
    method: str
    flags: list[str]
    similar: dict[str, list[str]] = field(default_factory=dict)
    shallow_sources: dict[str, int] = field(default_factory=dict)
