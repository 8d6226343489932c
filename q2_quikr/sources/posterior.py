"""What either model says of a sink."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Posterior:
    """Each array has an entry for each source that was used, then one for the Unknown.

    Attributes
    ----------
    assigned
        Mean reads, with a row for each of the sink's features.
    chain_gap
        How far apart the chains' mean shares lie.
    evidence, unrelated, p_value, drift
        As in `Estimate`.
    supported, refuted
        Mark the sources that the sink has been shown to need, and not to need.
    """

    mean: np.ndarray
    sd: np.ndarray
    low: np.ndarray
    high: np.ndarray
    rhat: np.ndarray
    chain_gap: np.ndarray
    assigned: np.ndarray
    evidence: np.ndarray
    unrelated: np.ndarray
    p_value: np.ndarray
    drift: np.ndarray
    supported: np.ndarray
    refuted: np.ndarray

    @classmethod
    def unexplained(cls, counts: np.ndarray, sources: int) -> "Posterior":
        """Give all of a sink to the Unknown, as when it shares no feature with its sources."""
        assigned = np.zeros((len(counts), sources + 1))
        assigned[:, -1] = counts
        mean, zeros = assigned.any(axis=0).astype(float), np.zeros(sources + 1)
        # A source with more than three reads' worth would most likely have shown one.
        doubt = 3 / max(counts.sum(), 3)
        return cls(
            mean=mean,
            sd=zeros,
            low=np.maximum(mean - doubt, 0),
            high=np.minimum(mean + doubt, 1),
            rhat=zeros + 1,
            chain_gap=zeros,
            assigned=assigned,
            evidence=zeros + np.nan,
            unrelated=zeros + np.nan,
            p_value=zeros + np.nan,
            drift=zeros,
            supported=zeros > 0,
            refuted=zeros > 0,
        )


def split_rhat(chains: np.ndarray, resolution: float) -> np.ndarray:
    """Return Gelman and Rubin's R-hat over half chains, from an array of chain x sweep x source.

    Differences far below `resolution` do not count, so a share that never moves gives 1.
    """
    half = chains.shape[1] // 2
    if half < 2:
        return np.ones(chains.shape[2])
    halves = chains[:, -2 * half :].reshape(-1, half, chains.shape[2])
    within = halves.var(axis=1, ddof=1).mean(axis=0) + resolution**2 / 12
    return np.sqrt(1 + halves.mean(axis=1).var(axis=0, ddof=1) / within)
