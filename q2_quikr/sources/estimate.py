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
        A 95% interval for each true share.
    evidence
        The weighted log-likelihood that is lost without each source. NaN for a blank and the
        Unknown, and under SourceTracker's model.
    verdict
        `present`, `absent` or `undetermined`.
    unrelated, p_value
        The mean share that other groups' samples of a source get in its place, and the chance of
        so good a fit from one of them. NaN where no other group holds that source.
    rhat
        Gelman and Rubin's statistic, near 1 where the chains agree.
    reads
        How many of the sink's reads were used.
    assignments
        Whole reads, with a row per source and a column per feature. They add up to `reads`.
    alpha1, drift, alpha2, beta
        SourceTracker's priors, or how far the default model finds each source to have changed.
        Those that the model lacks are 0.
    method
        How the priors and the interval were chosen.
    flags, flag_codes
        Why the sink needs care, if it does: in words, and as fixed codes.
    similar
        For each source that has any, those too alike to separate from it.
    shallow_sources, unused_sources
        The depth of each pooled source that had too few reads to rarefy, and to use at all.
    """

    sources: list[str]
    proportion: np.ndarray
    sd: np.ndarray
    low: np.ndarray
    high: np.ndarray
    evidence: np.ndarray
    verdict: list[str]
    unrelated: np.ndarray
    p_value: np.ndarray
    rhat: np.ndarray
    reads: int
    assignments: sparse.csr_matrix
    alpha1: np.ndarray
    drift: np.ndarray
    alpha2: float
    beta: float
    method: str
    flags: list[str]
    flag_codes: list[str]
    similar: dict[str, list[str]] = field(default_factory=dict)
    shallow_sources: dict[str, int] = field(default_factory=dict)
    unused_sources: dict[str, int] = field(default_factory=dict)
