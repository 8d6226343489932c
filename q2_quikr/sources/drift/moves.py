"""The sampler's proposals. Each changes a state, and returns its log prior and Hastings ratio."""

import math

import numpy as np
from numpy.random import Generator

from ...runtime.jit import step
from .state import DRIFT, MASS, TRAITS, Priors, State, log_source_prior, log_trait_prior

JUMP, RESIZE, TRADE, REDRIFT = range(4)
SOURCE_MOVES = 4
# The first moves of the sink are those of its traits.
RESCALE, YIELD = TRAITS, TRAITS + 1
SINK_MOVES = TRAITS + 2
NO_MOVE = -np.inf
_OFFERS = 3


@step
def move_source(rng: Generator, priors: Priors, state: State, source: int, move: int) -> float:
    """Make one kind of move on a source, or return `NO_MOVE` and change nothing."""
    if move == JUMP:
        return _jump(rng, priors, state, source)
    if state.size[source] == 0:
        return NO_MOVE
    if move == TRADE:
        return _trade(rng, priors, state, source)
    before = log_source_prior(priors, state, source)
    if move == RESIZE:
        state.size[source] *= math.exp(_stride(rng))
    elif rng.random() < 0.5:
        state.drift[source] += _stride(rng)
    else:
        state.drift[source] = _draw_drift(rng, priors, state)
        return 0.0
    return log_source_prior(priors, state, source) - before


@step
def move_sink(rng: Generator, priors: Priors, state: State, move: int) -> float:
    """Move one trait, or all the sizes: alone, or against the newcomers."""
    before, stride = (
        log_trait_prior(priors, state) + _log_source_priors(priors, state),
        _stride(rng),
    )
    if move < TRAITS:
        state.traits[move] += stride
    if move == YIELD:
        state.traits[MASS] -= stride
    for source in range(len(state.size)):
        if move == DRIFT:
            state.drift[source] += stride
        elif move >= TRAITS:
            state.size[source] *= math.exp(stride / 2)
    return log_trait_prior(priors, state) + _log_source_priors(priors, state) - before


@step
def redraw_common_drift(rng: Generator, priors: Priors, state: State) -> None:
    """Offer it values from its prior. The counts have no say, so these steps are cheap."""
    current = _log_source_priors(priors, state)
    for _ in range(_OFFERS):
        before, state.traits[DRIFT] = state.traits[DRIFT], _draw_any_drift(rng, priors)
        proposed = _log_source_priors(priors, state)
        if proposed - current > -rng.standard_exponential():
            current = proposed
        else:
            state.traits[DRIFT] = before


@step
def _jump(rng: Generator, priors: Priors, state: State, source: int) -> float:
    """Take a source out, or put it in with a size and drift from their prior."""
    if state.size[source] > 0:
        state.size[source] = 0.0
        return -priors.source_log_odds
    state.size[source] = rng.standard_gamma(priors.size_shape)
    state.drift[source] = _draw_drift(rng, priors, state)
    return priors.source_log_odds


@step
def _trade(rng: Generator, priors: Priors, state: State, source: int) -> float:
    """Share out this source's size and another's anew."""
    size, other, seen = state.size, -1, 0
    for each in range(len(size)):
        if size[each] > 0 and each != source:
            seen += 1
            other = each if rng.random() * seen < 1 else other
    if other < 0:
        return NO_MOVE
    before, both = size[source] * size[other], size[source] + size[other]
    ratio = size[source] / size[other] * math.exp(2 * _stride(rng))
    size[source], size[other] = both * ratio / (1 + ratio), both / (1 + ratio)
    return priors.size_shape * math.log(size[source] * size[other] / before)


@step
def _log_source_priors(priors: Priors, state: State) -> float:
    log = 0.0
    for source in range(len(state.size)):
        if state.size[source] > 0:
            log += log_source_prior(priors, state, source)
    return log


@step
def _stride(rng: Generator) -> float:
    """Strides of many lengths serve posteriors of any width, with nothing to adapt."""
    return rng.standard_normal() * math.exp(1.0 - 2.3 * rng.random())


@step
def _draw_drift(rng: Generator, priors: Priors, state: State) -> float:
    if rng.random() >= priors.own_drift_chance:
        return state.traits[DRIFT] + priors.scatter * rng.standard_normal()
    return _draw_any_drift(rng, priors)


@step
def _draw_any_drift(rng: Generator, priors: Priors) -> float:
    normal = priors.changed if rng.random() < priors.changed_chance else priors.unchanged
    return normal.mean + normal.sd * rng.standard_normal()
