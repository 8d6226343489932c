"""Starting and running a mixture's chains, and what they say of each source's worth."""

from typing import NamedTuple

import numpy as np

from ...runtime.threads import slices, stop_if_abandoned
from . import state as priors
from .likelihood import Recursion, Terms
from .mixture import ALIEN, STRANGER, Mixture
from .sampler import Chain, Draws, Point, run_sweeps
from .state import State

# Chains start from unlike accounts of the sink: the Unknown's share, and the sources' drift.
_STARTS = ((0.5, -4.0), (0.2, 0.0), (0.2, -4.0), (0.7, -1.0))
_EM_ITERATIONS = 10
_LEAST_START = 0.03
# A kernel cannot be interrupted, so each call gets a fraction of a second's work.
_CELLS_PER_CALL = 2_000_000
_CELLS_PER_COMPONENT = 100
# If a source is missing from this part of the draws, they show how the sink fits without it.
_OFTEN = 0.25


class Run(NamedTuple):
    """The draws of chain after chain, mean reads by component and feature, and the last states."""

    draws: Draws
    reads: np.ndarray
    ends: list[State]


def starts(mixture: Mixture, count: int) -> list[State]:
    """Return states whose sources have the shares that fit best if nothing has changed."""
    mean = mixture.held.mean[:STRANGER]
    shares = np.full(len(mean), 1 / len(mean))
    for _ in range(_EM_ITERATIONS):
        shares = shares * (mean @ (mixture.counts.reads / (shares @ mean + 1e-4))) + 1e-9
        shares /= shares.sum()
    shares[shares < min(_LEAST_START, shares.max())] = 0
    unknown_drift = [priors.STRANGER_DRIFT.mean, priors.ALIEN_DRIFT.mean]
    states = []
    for number in range(count):
        unknown, of_sources = _STARTS[number % len(_STARTS)]
        size = np.append((1 - unknown) * shares / shares.sum(), [0.8 * unknown, 0.2 * unknown])
        drift = np.append(np.full(len(mean), of_sources), unknown_drift)
        gained = np.exp(priors.TURNOVER_INTERCEPT + priors.TURNOVER_SLOPE * drift)
        richness = np.full(len(size), priors.RICHNESS.mean)
        states.append(State(size, drift, np.log(mixture.components.missed + gained), richness))
    return states


def run_chains(
    rng: np.random.Generator, mixture: Mixture, states: list[State], kept: np.ndarray
) -> Run:
    """Run a chain from each state. `kept` marks the sweeps that are draws."""
    components, features = cells = mixture.held.mean.shape
    count = len(states) * np.count_nonzero(kept)
    shares, size, drift, turnover = np.zeros((4, count, components))
    run = Run(Draws(shares, size, drift, turnover, np.zeros(count)), np.zeros(cells), [])
    rows = np.full((len(states), len(kept)), -1)
    rows[:, kept] = np.arange(count).reshape(len(states), -1)
    recursion = Recursion(np.ones((len(mixture.counts.reaching), features)), np.zeros(cells))
    sweeps_per_call = 1 + _CELLS_PER_CALL // (components * (features + _CELLS_PER_COMPONENT))

    def point(state: State) -> Point:
        terms = Terms(np.zeros(cells), np.zeros(cells), np.zeros(components))
        return Point(State(*np.array(state)), terms)

    for state, of_chain in zip(states, rows, strict=True):
        # The current point starts empty, so that all of the trial's terms are worked out.
        chain = Chain(point(state._replace(size=0 * state.size)), point(state), recursion)
        for part in slices(len(kept), sweeps_per_call):
            stop_if_abandoned()
            run_sweeps(rng, mixture, chain, of_chain[part], run.draws, run.reads)
        run.ends.append(chain.current.state)
    return run._replace(reads=run.reads / count)


def evidence(
    rng: np.random.Generator, mixture: Mixture, run: Run, source: int, kept: np.ndarray
) -> float:
    """Return the mean log-likelihood that is lost without a source, or without the Unknown.

    The Unknown's number is that of the sources. If further chains are needed, `kept` is theirs.
    """
    is_unknown = source == len(run.reads) + STRANGER
    barred = [STRANGER, ALIEN] if is_unknown else [source]
    missing = ~run.draws.size[:, barred].any(axis=1)
    fit = _fit(mixture, run.draws)
    if missing.mean() >= _OFTEN:
        return fit.mean() - fit[missing].mean()

    log_odds = mixture.components.log_odds.copy()
    log_odds[barred] = -np.inf
    reduced = mixture._replace(components=mixture.components._replace(log_odds=log_odds))
    states = []
    for end in run.ends[:2]:
        size = end.size.copy()
        heir = np.argmax(size[:STRANGER]) if is_unknown else STRANGER
        size[heir] += size[barred].sum()
        size[barred] = 0
        states.append(end._replace(size=size))
    return fit.mean() - _fit(mixture, run_chains(rng, reduced, states, kept).draws).mean()


def _fit(mixture: Mixture, draws: Draws) -> np.ndarray:
    """A stranger can stand in for a source by being unusually like it. That counts against it."""
    scores = (draws.drift[:, STRANGER] - priors.STRANGER_DRIFT.mean) / priors.STRANGER_DRIFT.sd
    surprise = np.minimum(scores, 0) ** 2 / 2 * (draws.size[:, STRANGER] > 0)
    return draws.fit - surprise / mixture.weight
