"""Running a sink's Markov chains, and what they say."""

from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event

import numpy as np

from ..runtime.jit import kernel
from ..runtime.threads import slices
from .draws import split_rows
from .settings import Settings
from .sweeps import fitted_shares, run_sweeps

# A kernel cannot be interrupted, so each call gets a fraction of a second's work.
_CELLS_PER_CALL = 5_000_000
_CELLS_PER_SWEEP = 1000
_UNKNOWN_AT_START = (0.2, 0.5, 0.01, 0.9)
_WARM_UP_DEPTHS = np.array([500, 1_000, 2_000, 5_000, 20_000, 100_000])
_WARM_UP_SWEEPS = 30


@dataclass(frozen=True)
class Prior:
    """What is believed of each source before seeing a sink. The Unknown comes last.

    Attributes
    ----------
    profiles
        The expected share of each of the sink's features (rows) in each source (columns).
    concentrations
        Of each profile's Dirichlet distribution. Infinite for all the known sources, or for none.
    alpha1, alpha2
        The part of the profiles that is the same for every feature, on the published scales.
    """

    profiles: np.ndarray
    concentrations: np.ndarray
    alpha1: np.ndarray
    alpha2: float


@dataclass(frozen=True)
class Posterior:
    """Each source's share of a sink, over all draws. `assigned` is in mean reads per feature."""

    mean: np.ndarray
    sd: np.ndarray
    rhat: np.ndarray
    chain_means: np.ndarray
    assigned: np.ndarray


def run_chains(
    rng: np.random.Generator, counts: np.ndarray, prior: Prior, settings: Settings, stop: Event
) -> Posterior:
    """Sample the sources of a sink whose features hold `counts` reads, until done or stopped."""
    sampler = _Sampler(rng, prior, settings.beta, stop)
    kept = np.zeros(settings.chain_length, bool)
    kept[settings.burnin :: settings.delay] = True
    trace = np.empty((settings.restarts, len(kept), prior.profiles.shape[1]))
    for chain in range(settings.restarts):
        sampler.start(counts, _UNKNOWN_AT_START[chain % len(_UNKNOWN_AT_START)])
        trace[chain] = sampler.sweep(counts, kept)

    reads = counts.sum()
    trace /= reads
    draws = np.concatenate(trace[:, kept])
    # The end of the burn-in is watched too, since a chain may give only one draw.
    watched = trace[:, min(settings.burnin, settings.chain_length // 2) :]
    return Posterior(
        mean=draws.mean(axis=0),
        sd=draws.std(axis=0),
        rhat=split_rhat(watched, resolution=max(1 / reads, 1e-3)),
        chain_means=watched.mean(axis=1),
        assigned=sampler.assigned / len(draws),
    )


class _Sampler:
    """The state of one chain after another, and the sum of their draws."""

    def __init__(self, rng: np.random.Generator, prior: Prior, beta: float, stop: Event) -> None:
        self.rng, self.prior, self.stop = rng, prior, stop
        elsewhere = np.maximum(1 - prior.profiles.sum(axis=0), 0)
        self.model = (prior.profiles, prior.concentrations, elsewhere, float(beta))
        self.split = np.zeros(prior.profiles.shape, np.int64)
        self.assigned = np.zeros(prior.profiles.shape)

    def start(self, counts: np.ndarray, unknown_share: float) -> None:
        if np.isinf(self.prior.concentrations[0]):
            # The published sampler starts from a source chosen at random for each read.
            split_rows(self.rng, counts, np.ones(self.split.shape), self.split)
            return
        # A chain's steps shrink with depth, so it first finds its way on ever more of the reads.
        reads, offsets = counts.sum(), self.rng.random(len(counts))
        depths = _WARM_UP_DEPTHS[reads > _WARM_UP_DEPTHS]
        stages = [(counts * (depth / reads) + offsets).astype(np.int64) for depth in depths]
        weights = self.prior.profiles * fitted_shares(counts, self.prior.profiles, unknown_share)
        split_rows(self.rng, stages[0] if stages else counts, weights, self.split)
        for stage in stages:
            self.sweep(stage, np.zeros(_WARM_UP_SWEEPS, bool))

    def sweep(self, counts: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """Run a sweep for each of `kept`. Return the reads that each source held after each."""
        trace = np.empty((len(kept), self.split.shape[1]))
        for part in slices(len(kept), 1 + _CELLS_PER_CALL // (self.split.size + _CELLS_PER_SWEEP)):
            if self.stop.is_set():
                raise CancelledError
            run_sweeps(
                self.rng, counts, *self.model, kept[part], self.split, self.assigned, trace[part]
            )
        return trace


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


@kernel
def whole_reads(assigned: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Round so that each feature keeps its count, and each source very nearly its total.

    Rounding each feature alone would hand every rare feature to the largest source.
    """
    features, columns = assigned.shape
    whole = np.empty((features, columns), np.int64)
    owed = np.zeros(columns)
    for feature in range(features):
        left = counts[feature]
        for source in range(columns):
            whole[feature, source] = int(assigned[feature, source])
            owed[source] += assigned[feature, source] - whole[feature, source]
            left -= whole[feature, source]
        for _ in range(left):
            chosen, most = 0, -np.inf
            for source in range(columns):
                if whole[feature, source] < assigned[feature, source] and owed[source] > most:
                    chosen, most = source, owed[source]
            whole[feature, chosen] += 1
            owed[chosen] -= 1.0
    return whole
