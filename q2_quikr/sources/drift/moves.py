"""The sampler's proposals. Each changes a state, and returns the log of its Hastings ratio."""

import math

import numpy as np
from numpy.random import Generator

from ...runtime.jit import step
from .mixture import Components
from .state import (
    ALIEN_DRIFT,
    CHANGED_DRIFT,
    STRANGER_DRIFT,
    UNCHANGED_DRIFT,
    Normal,
    State,
    is_alien,
    is_source,
    log_density,
    log_drift_prior,
    log_trait_prior,
    richness_prior,
    turnover_prior,
)

JUMP, TRANSFER, RESIZE, RICHNESS, TURNOVER, DRIFT, NEW_DRIFT = range(7)
MOVES = 7
NO_MOVE = -np.inf

# The log of a newcomer's size over what is left to the component that it splits from.
_SPLIT = Normal(-1.0, 2.0)


@step
def propose(
    rng: Generator, components: Components, state: State, component: int, move: int
) -> float:
    """Make one kind of move on a component, or return `NO_MOVE` and change nothing."""
    if move == JUMP:
        return _jump(rng, components, state, component)
    if state.size[component] == 0:
        return NO_MOVE
    # Strides of many lengths serve posteriors of any width, with nothing to adapt.
    stride = rng.standard_normal() * math.exp(0.7 - 3 * rng.random())
    if move == TRANSFER:
        return _transfer(state, component, _partner(rng, state, component), stride)
    if move == RESIZE:
        state.size[component] *= math.exp(stride / 2)
        return stride / 2
    if move == RICHNESS:
        state.richness[component] += stride
    elif move == TURNOVER:
        state.turnover[component] += stride
    elif move == DRIFT:
        _set_drift(components, state, component, state.drift[component] + stride)
    else:
        before = log_drift_prior(components, state, component)
        _set_drift(components, state, component, _draw_drift(rng, components, state, component))
        return before - log_drift_prior(components, state, component)
    return 0.0


@step
def _jump(rng: Generator, components: Components, state: State, component: int) -> float:
    """Split a component off another, or merge it back (Green's reversible jump)."""
    size, partner = state.size, _partner(rng, state, component)
    if partner < 0 or components.log_odds[component] == -np.inf:
        return NO_MOVE
    both, born = size[component] + size[partner], size[component] == 0
    if born:
        state.drift[component] = _draw_drift(rng, components, state, component)
        state.turnover[component] = _draw(rng, turnover_prior(components, state, component))
        state.richness[component] = _draw(rng, richness_prior(state, component))
        _share_out(state, component, partner, _draw(rng, _SPLIT))
    birth = (
        math.log(size[component] * size[partner] / both)
        - log_density(math.log(size[component] / size[partner]), _SPLIT)
        - log_trait_prior(components, state, component)
    )
    if born:
        return birth
    size[component], size[partner] = 0.0, both
    return -birth


@step
def _transfer(state: State, component: int, partner: int, stride: float) -> float:
    if partner < 0:
        return NO_MOVE
    size = state.size
    before = size[component] * size[partner]
    _share_out(state, component, partner, math.log(size[component] / size[partner]) + stride)
    return math.log(size[component] * size[partner] / before)


@step
def _share_out(state: State, component: int, partner: int, log_ratio: float) -> None:
    both = state.size[component] + state.size[partner]
    state.size[component] = both / (1 + math.exp(-log_ratio))
    state.size[partner] = both / (1 + math.exp(log_ratio))


@step
def _partner(rng: Generator, state: State, component: int) -> int:
    """Choose another component that is in the sink, or return -1."""
    partner, seen = -1, 0
    for other in range(len(state.size)):
        if state.size[other] > 0 and other != component:
            seen += 1
            if rng.random() * seen < 1:
                partner = other
    return partner


@step
def _set_drift(components: Components, state: State, component: int, drift: float) -> None:
    """Turnover goes along, keeping its distance from what the drift leads one to expect."""
    before = turnover_prior(components, state, component).mean
    state.drift[component] = drift
    state.turnover[component] += turnover_prior(components, state, component).mean - before


@step
def _draw_drift(rng: Generator, components: Components, state: State, component: int) -> float:
    if not is_source(state, component):
        return _draw(rng, ALIEN_DRIFT if is_alien(state, component) else STRANGER_DRIFT)
    changed = rng.random() < components.changed_chance
    return _draw(rng, CHANGED_DRIFT if changed else UNCHANGED_DRIFT)


@step
def _draw(rng: Generator, normal: Normal) -> float:
    return normal.mean + normal.sd * rng.standard_normal()
