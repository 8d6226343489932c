"""The parameters of a mixture, and their prior."""

import math
from typing import NamedTuple

import numpy as np

from ...runtime.jit import step
from .mixture import Components


class State(NamedTuple):
    """An entry for each component. One that is not in the sink has a `size` of 0.

    Attributes
    ----------
    size
        Its expected share of the sink. The sizes add up to about 1.
    drift
        The log of how far its features' abundances have changed.
    turnover
        The log odds of a read being of a feature that its samples lacked.
    richness
        The log of how many such features there are, for each that a sample holds.
    """

    size: np.ndarray
    drift: np.ndarray
    turnover: np.ndarray
    richness: np.ndarray


class Normal(NamedTuple):
    mean: float
    sd: float


UNCHANGED_DRIFT = Normal(-5.0, 1.0)
CHANGED_DRIFT = Normal(1.0, 1.3)
STRANGER_DRIFT = Normal(2.5, 0.9)
RICHNESS = Normal(-2.2, 1.0)
ALIEN_DRIFT, ALIEN_TURNOVER, ALIEN_RICHNESS = Normal(3.5, 2.5), Normal(1.0, 3.0), Normal(-2.5, 1.5)
# Turnover follows drift: this is the line through pairs of real samples, and the scatter about it.
TURNOVER_INTERCEPT, TURNOVER_SLOPE, TURNOVER_SD = -3.0, 1.2, 0.7
LOG_TOTAL_SD = 0.3

_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@step
def log_density(value: float, normal: Normal) -> float:
    score = (value - normal.mean) / normal.sd
    return -score * score / 2 - math.log(normal.sd * _ROOT_TWO_PI)


@step
def is_source(state: State, component: int) -> bool:
    return component < len(state.size) - 2


@step
def is_alien(state: State, component: int) -> bool:
    return component == len(state.size) - 1


@step
def log_drift_prior(components: Components, state: State, component: int) -> float:
    drift = state.drift[component]
    if not is_source(state, component):
        return log_density(drift, ALIEN_DRIFT if is_alien(state, component) else STRANGER_DRIFT)
    unchanged = (1 - components.changed_chance) * math.exp(log_density(drift, UNCHANGED_DRIFT))
    changed = components.changed_chance * math.exp(log_density(drift, CHANGED_DRIFT))
    return math.log(unchanged + changed)


@step
def turnover_prior(components: Components, state: State, component: int) -> Normal:
    if is_alien(state, component):
        return ALIEN_TURNOVER
    gained = math.exp(TURNOVER_INTERCEPT + TURNOVER_SLOPE * state.drift[component])
    return Normal(math.log(components.missed[component] + gained), TURNOVER_SD)


@step
def richness_prior(state: State, component: int) -> Normal:
    return ALIEN_RICHNESS if is_alien(state, component) else RICHNESS


@step
def log_trait_prior(components: Components, state: State, component: int) -> float:
    """Return the log density of all of a component's parameters but its size."""
    return (
        log_drift_prior(components, state, component)
        + log_density(state.turnover[component], turnover_prior(components, state, component))
        + log_density(state.richness[component], richness_prior(state, component))
    )


@step
def log_prior(components: Components, state: State) -> float:
    """Return the log prior, up to a constant. Any split of the total size is as likely as any."""
    sources = len(state.size) - 2
    log, total, present = 0.0, 0.0, 0
    for component in range(len(state.size)):
        if state.size[component] == 0:
            continue
        log += components.log_odds[component] + log_trait_prior(components, state, component)
        if component < sources:
            # These multiply to 1 / (sources choose present): a long list makes no more present.
            log += math.log((present + 1) / (sources - present))
        total, present = total + state.size[component], present + 1
    log_total = math.log(total)
    return log + math.lgamma(present) - present * log_total - (log_total / LOG_TOTAL_SD) ** 2 / 2
