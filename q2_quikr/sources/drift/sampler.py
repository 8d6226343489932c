"""Gibbs sweeps: each source in turn, and the sink's traits, by Metropolis steps; then the reads."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...runtime.jit import as_int, hot_step, kernel_in_place, step
from .likelihood import Sourced, Terms, log_likelihood, mix_in, update_lacking, update_newcomers
from .mixture import Mixture
from .moves import NO_MOVE, SINK_MOVES, SOURCE_MOVES, move_sink, move_source, redraw_common_drift
from .reads import Tally, draw_reads
from .state import LOSS, MASS, RICHNESS, State, log_newcomer_prior


class Point(NamedTuple):
    """A state and its terms, which are all views of `values`, so that one loop copies them.

    `of_sources` is the part of those that a move of a source can change.
    """

    state: State
    terms: Terms
    values: np.ndarray
    of_sources: np.ndarray


class Chain(NamedTuple):
    """Moves are made on `trial`. Then one point is made like the other again.

    The sources marked in `allowed` are moved.
    """

    current: Point
    trial: Point
    allowed: np.ndarray
    sourced: Sourced


class Draws(NamedTuple):
    """A row for each draw and a column for each source.

    Attributes
    ----------
    shares
        The part of the sink that the source gave in features which its samples hold.
    fit
        The weighted log-likelihood of the counts and of the novel share.
    """

    shares: np.ndarray
    size: np.ndarray
    drift: np.ndarray
    fit: np.ndarray


@kernel_in_place
def run_sweeps(
    rng: Generator,
    mixture: Mixture,
    chain: Chain,
    rows: np.ndarray,
    draws: Draws,
    tally: Tally,
) -> None:
    """Run a sweep for each of `rows`, and record it in that row of `draws` unless that is -1."""
    current, trial, priors = chain.current, chain.trial, mixture.priors
    sources = len(chain.allowed)
    update_newcomers(mixture, trial.state, trial.terms)
    _mix_anew(mixture, trial)
    _copy(trial.values, current.values)
    fit = _fit(mixture, current, chain.sourced)
    for row in rows:
        for turn in range(sources * SOURCE_MOVES + SINK_MOVES):
            source, move = turn // SOURCE_MOVES, turn % SOURCE_MOVES
            if source >= sources:
                odds = move_sink(rng, priors, trial.state, as_int(turn - sources * SOURCE_MOVES))
                _follow_sink(mixture, current.state, trial)
            elif chain.allowed[source]:
                odds = move_source(rng, priors, trial.state, source, move)
                if odds == NO_MOVE:
                    continue
                _follow_sources(mixture, current, trial)
            else:
                continue
            proposed = _fit(mixture, trial, chain.sourced)
            moved, unmoved = trial.values, current.values
            if source < sources:
                moved, unmoved = trial.of_sources, current.of_sources
            if proposed - fit + odds > -rng.standard_exponential():
                fit = proposed
                _copy(moved, unmoved)
            else:
                _copy(unmoved, moved)
        redraw_common_drift(rng, priors, trial.state)
        _copy(trial.state.traits, current.state.traits)
        if row >= 0:
            draws.fit[row] = fit
            _copy(current.state.size, draws.size[row])
            _copy(current.state.drift, draws.drift[row])
            shares = draws.shares[row]
            draw_reads(rng, mixture, current.state, current.terms, chain.sourced, tally, shares)


@hot_step
def _fit(mixture: Mixture, point: Point, sourced: Sourced) -> float:
    newcomers = log_newcomer_prior(mixture.priors, point.state)
    return newcomers + log_likelihood(mixture, point.state, point.terms, sourced)


@step
def _mix_anew(mixture: Mixture, point: Point) -> None:
    state, terms = point.state, point.terms
    for feature in range(len(terms.mixed)):
        terms.mixed[feature], terms.variance[feature] = 0.0, 0.0
    for source in range(len(state.size)):
        update_lacking(mixture, state, source, terms)
        if state.size[source] > 0:
            mix_in(mixture, source, state.size[source], state.drift[source], terms)


@hot_step
def _follow_sink(mixture: Mixture, before: State, trial: Point) -> None:
    traits, changed = trial.state.traits, False
    if traits[MASS] != before.traits[MASS] or traits[RICHNESS] != before.traits[RICHNESS]:
        update_newcomers(mixture, trial.state, trial.terms)
    for source in range(len(before.size)):
        changed |= _differs(before, trial.state, source)
    if changed or traits[LOSS] != before.traits[LOSS]:
        _mix_anew(mixture, trial)


@hot_step
def _follow_sources(mixture: Mixture, current: Point, trial: Point) -> None:
    before, state, terms = current.state, trial.state, trial.terms
    for source in range(len(state.size)):
        if _differs(before, state, source):
            if before.size[source] > 0:
                mix_in(mixture, source, -before.size[source], before.drift[source], terms)
            if state.size[source] > 0:
                mix_in(mixture, source, state.size[source], state.drift[source], terms)
            update_lacking(mixture, state, source, terms)


@step
def _differs(one: State, other: State, source: int) -> bool:
    return one.size[source] != other.size[source] or one.drift[source] != other.drift[source]


@step
def _copy(origin: np.ndarray, target: np.ndarray) -> None:
    for place in range(len(origin)):
        target[place] = origin[place]
