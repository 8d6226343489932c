"""Running a sink's Markov chains, and what they say."""

from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import lru_cache
from threading import Event

import numpy as np

from ..runtime.jit import kernel
from .settings import Settings
from .sweeps import run_sweeps

# A kernel cannot be interrupted, so each call gets a fraction of a second's work.
_CELLS_PER_CALL = 5_000_000
_FEWEST_ROWS = 1000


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
    starts, kept = _schedule(settings)
    features, columns = prior.profiles.shape
    split = np.zeros((features, columns), np.int64)
    assigned = np.zeros((features, columns))
    trace = np.zeros((settings.sweeps, columns))
    elsewhere = np.maximum(1 - prior.profiles.sum(axis=0), 0)
    model = (counts, prior.profiles, prior.concentrations, elsewhere, float(settings.beta))
    step = max(1, _CELLS_PER_CALL // (max(features, _FEWEST_ROWS // columns) * columns))
    for first in range(0, settings.sweeps, step):
        if stop.is_set():
            raise CancelledError
        part = slice(first, first + step)
        run_sweeps(rng, *model, starts[part], kept[part], split, assigned, trace[part])

    reads = counts.sum()
    trace /= reads
    draws = trace[kept]
    # The end of the burn-in is watched too, since a chain may give only one draw.
    first_watched = min(settings.burnin, settings.chain_length // 2)
    watched = trace.reshape(settings.restarts, -1, columns)[:, first_watched:]
    return Posterior(
        mean=draws.mean(axis=0),
        sd=draws.std(axis=0),
        rhat=split_rhat(watched, resolution=max(1 / reads, 1e-3)),
        chain_means=watched.mean(axis=1),
        assigned=assigned / len(draws),
    )


@lru_cache(maxsize=4)
def _schedule(settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    chain, sweep = np.divmod(np.arange(settings.sweeps), settings.chain_length)
    kept = (sweep >= settings.burnin) & ((sweep - settings.burnin) % settings.delay == 0)
    return np.where(sweep == 0, chain, -1), kept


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
