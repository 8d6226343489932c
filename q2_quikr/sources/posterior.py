"""What either model says of a sink."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from ..defaults.sources import INTERVAL_LEVEL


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
    rivals
        How many other groups' samples of the source fit the sink as well.
    look_alike
        The share that resembles the source, but is in the Unknown.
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
    rivals: np.ndarray
    look_alike: np.ndarray

    @classmethod
    def unexplained(cls, counts: np.ndarray, sources: int) -> "Posterior":
        """Give all of a sink to the Unknown, as when it shares no feature with its sources."""
        assigned = np.zeros((len(counts), sources + 1))
        assigned[:, -1] = counts
        mean = assigned.any(axis=0).astype(float)
        low, high = interval(mean[None], mean, counts.sum())
        sd, chain_gap, drift, rivals, look_alike = np.zeros((5, len(mean)))
        evidence, unrelated, p_value = np.full((3, len(mean)), np.nan)
        return cls(
            mean=mean,
            sd=sd,
            low=low,
            high=high,
            rhat=np.ones(len(mean)),
            chain_gap=chain_gap,
            assigned=assigned,
            evidence=evidence,
            unrelated=unrelated,
            p_value=p_value,
            drift=drift,
            rivals=rivals,
            look_alike=look_alike,
        )

    def leave_out(self, places: list[int]) -> None:
        """Give some sources' reads to the Unknown. Their intervals still end where they did."""
        self.assigned[:, -1] += self.assigned[:, places].sum(axis=1)
        self.mean[-1] += self.mean[places].sum()
        self.high[-1] = max(self.high[-1], self.mean[-1])
        self.assigned[:, places] = self.mean[places] = self.low[places] = 0


def interval(draws: np.ndarray, mean: np.ndarray, reads: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the draws' central interval, widened as Clopper and Pearson's for so many reads.

    >>> [end.round(3).tolist() for end in interval(np.array([[0, 0.5]]), np.array([0, 0.5]), 100)]
    [[0.0, 0.398], [0.036, 0.602]]
    """
    tail = (1 - INTERVAL_LEVEL) / 2
    least, most = np.quantile(draws, [tail, 1 - tail], axis=0)
    # The upper end is the lower end of the rest.
    found = reads * np.array([np.minimum(least, mean), 1 - np.maximum(most, mean)]).clip(0, 1)
    ends = np.where(found > 0.1, betaincinv(found.clip(0.1), reads - found + 1, tail), 0)
    return ends[0], 1 - ends[1]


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
