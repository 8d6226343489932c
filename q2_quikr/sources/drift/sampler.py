"""Metropolis sweeps over each component's few parameters, with the split of reads summed out."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...runtime.jit import as_int, kernel_in_place, step
from .likelihood import Recursion, Terms, add_expected_reads, draw_shares, log_likelihood, tabulate
from .mixture import Mixture
from .moves import MOVES, NO_MOVE, propose
from .state import State, log_prior


class Point(NamedTuple):
    """A state, with the terms of the likelihood that follow from it."""

    state: State
    terms: Terms


class Chain(NamedTuple):
    """Moves are made on `trial`. Then one point is made like the other again."""

    current: Point
    trial: Point
    recursion: Recursion


class Draws(NamedTuple):
    """A row for each draw and a column for each component. `fit` is the log-likelihood."""

    shares: np.ndarray
    size: np.ndarray
    drift: np.ndarray
    turnover: np.ndarray
    fit: np.ndarray


@kernel_in_place
def run_sweeps(
    rng: Generator,
    mixture: Mixture,
    chain: Chain,
    rows: np.ndarray,
    draws: Draws,
    reads: np.ndarray,
) -> None:
    """Run a sweep for each of `rows`, and record it in that row of `draws` unless that is -1.

    Each draw adds its mean reads, by component and feature, to `reads`.
    """
    current, trial = chain.current, chain.trial
    state = current.state
    score = _score_trial(mixture, chain)
    _copy(trial, current)
    for row in rows:
        for component in range(len(state.size)):
            for move in range(MOVES):
                hastings = propose(rng, mixture.components, trial.state, component, as_int(move))
                if hastings == NO_MOVE:
                    continue
                proposed = _score_trial(mixture, chain)
                if proposed - score + hastings > -rng.standard_exponential():
                    score = proposed
                    _copy(trial, current)
                else:
                    _copy(current, trial)
        if row < 0:
            continue
        draws.fit[row] = log_likelihood(mixture, state, current.terms, chain.recursion)
        add_expected_reads(mixture, state, current.terms, chain.recursion, reads)
        draw_shares(rng, mixture, state, current.terms, chain.recursion, draws.shares[row])
        for component in range(len(state.size)):
            draws.size[row, component] = state.size[component]
            draws.drift[row, component] = state.drift[component]
            draws.turnover[row, component] = state.turnover[component]


@step
def _score_trial(mixture: Mixture, chain: Chain) -> float:
    state, terms = chain.trial
    for component in range(len(state.size)):
        if state.size[component] > 0 and _differs(state, chain.current.state, component):
            tabulate(mixture, state, component, terms)
    fit = log_likelihood(mixture, state, terms, chain.recursion)
    return mixture.weight * fit + log_prior(mixture.components, state)


@step
def _differs(one: State, other: State, component: int) -> bool:
    return (
        one.size[component] != other.size[component]
        or one.drift[component] != other.drift[component]
        or one.turnover[component] != other.turnover[component]
        or one.richness[component] != other.richness[component]
    )


@step
def _copy(origin: Point, target: Point) -> None:
    (state, terms), (target_state, target_terms) = origin, target
    for component in range(len(state.size)):
        if not _differs(state, target_state, component):
            continue
        target_state.size[component] = state.size[component]
        target_state.drift[component] = state.drift[component]
        target_state.turnover[component] = state.turnover[component]
        target_state.richness[component] = state.richness[component]
        if state.size[component] > 0:
            target_terms.log_none[component] = terms.log_none[component]
            for feature in range(terms.shape.shape[1]):
                target_terms.shape[component, feature] = terms.shape[component, feature]
                target_terms.ratio[component, feature] = terms.ratio[component, feature]
