"""Starting and running a mixture's chains."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...runtime.threads import slices, stop_if_abandoned
from ..settings import Settings
from .likelihood import Sourced, Terms
from .mixture import Mixture
from .reads import empty_tally
from .sampler import Chain, Draws, Point, run_sweeps
from .state import MASS, TRAITS, State

# Few shared features leave more accounts of a sink open, and make a pass cheap. So a sweep of the
# settings makes several passes, up to about this many features over all sources, and so many
# visits to a source.
_CELLS_PER_SWEEP, _MOST_PASSES, _MOST_VISITS = 1200, 4, 16
_EM_ITERATIONS = 20
_LEAST_START = 0.02
# A chain that fits this much worse than another, half way through its burn-in, joins that one.
_STRANDED = 6.0
# A kernel cannot be interrupted, so each call gets a fraction of a second's work.
_CELLS_PER_CALL = 2_000_000
_CELLS_PER_SOURCE = 100


class Run(NamedTuple):
    """The draws of chain after chain, mean reads by source and feature, and the last states."""

    draws: Draws
    reads: np.ndarray
    ends: list[State]


def sample(rng: np.random.Generator, mixture: Mixture, settings: Settings) -> Run:
    """Run the chains that the settings ask for."""
    typical = mixture.sources.typical
    affordable = min(_CELLS_PER_SWEEP // np.count_nonzero(typical), _MOST_VISITS // len(typical))
    passes = np.clip(affordable, 1, _MOST_PASSES)
    kept = np.kron(settings.kept, np.arange(passes) == passes - 1)
    early = passes * settings.burnin // 2
    return run_chains(rng, mixture, settled(rng, mixture, settings.restarts, early), kept[early:])


def shortened(settings: Settings) -> Settings:
    """Return the settings of a trial run, with at most two chains of half the length."""
    return replace(
        settings,
        restarts=min(settings.restarts, 2),
        burnin=settings.burnin // 2,
        draws_per_restart=(settings.draws_per_restart + 1) // 2,
    )


def starts(mixture: Mixture, count: int) -> list[State]:
    """Return states that take the sources as changed and as unchanged, in turn."""
    typical, priors, counts = mixture.sources.typical, mixture.priors, mixture.counts
    # Roots keep a few abundant features from deciding.
    roots, size = np.sqrt(counts.reads), np.full(len(typical), 1 / len(typical))
    for _ in range(_EM_ITERATIONS):
        size = size * (typical @ (roots / (size @ typical + 1e-4))) + 1e-9
        size /= size.sum()
    size[size < min(_LEAST_START, size.max())] = 0
    states = []
    for number in range(count):
        drift = (priors.unchanged if number % 2 else priors.changed).mean
        traits = np.array([drift, priors.loss.mean, priors.mass.mean, priors.richness.mean])
        traits[MASS] = np.log(0.3) if number % 2 else min(traits[MASS], -1)
        states.append(State(size * (1 - counts.novel) / 2, np.full(len(size), drift), traits))
    return states


def settled(rng: np.random.Generator, mixture: Mixture, count: int, sweeps: int) -> list[State]:
    """Return where so many chains are after their first sweeps, but for any that is stranded."""
    if sweeps < 2:
        return starts(mixture, count)
    run = run_chains(rng, mixture, starts(mixture, count), np.arange(sweeps) >= sweeps // 2)
    fits = run.draws.fit.reshape(count, -1).mean(axis=1)
    best = run.ends[fits.argmax()]
    return [
        end if fit > fits.max() - _STRANDED else best
        for end, fit in zip(run.ends, fits, strict=True)
    ]


def run_chains(
    rng: np.random.Generator,
    mixture: Mixture,
    states: Sequence[State],
    kept: np.ndarray,
    without: int | None = None,
) -> Run:
    """Run a chain from each state, `without` one source if given. `kept` marks the draws."""
    sources, features = mixture.sources.typical.shape
    count = len(states) * np.count_nonzero(kept)
    shares, size, drift = np.zeros((3, count, sources))
    draws, ends = Draws(shares, size, drift, np.zeros(count)), []
    tally = empty_tally(rng, sources, features)
    sourced = Sourced(np.zeros(features, np.uint32), *np.zeros((2, features), np.float32))
    rows = np.full((len(states), len(kept)), -1)
    rows[:, kept] = np.arange(count).reshape(len(states), -1)
    allowed = np.arange(sources) != without
    sweeps_per_call = 1 + _CELLS_PER_CALL // (sources * (features + _CELLS_PER_SOURCE))
    for state, of_chain in zip(states, rows, strict=True):
        start = state._replace(size=state.size * allowed)
        chain = Chain(_point(start, features), _point(start, features), allowed, sourced)
        for part in slices(len(kept), sweeps_per_call):
            stop_if_abandoned()
            run_sweeps(rng, mixture, chain, of_chain[part], draws, tally)
        ends.append(chain.current.state)
    return Run(draws, tally.reads / count, ends)


def _point(state: State, features: int) -> Point:
    sources = len(state.size)
    values = np.concatenate([*state, np.zeros(5 * features + sources + 1)])
    size, drift = values[: 2 * sources].reshape(2, sources)
    traits, terms = values[2 * sources :][:TRAITS], values[2 * sources + TRAITS :]
    lacking, rows = terms[: sources + 1], terms[sources + 1 :].reshape(5, features)
    return Point(
        State(size, drift, traits),
        Terms(rows[0], rows[1], rows[2:], lacking),
        values,
        values[: -3 * features],
    )
