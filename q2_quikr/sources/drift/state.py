"""The parameters of a mixture, and their prior."""

import math
from typing import NamedTuple

import numpy as np

from ...runtime.jit import step
from .. import tuning

DRIFT, LOSS, MASS, RICHNESS = range(4)
TRAITS = 4


class State(NamedTuple):
    """Where a chain is.

    Attributes
    ----------
    size
        How much of each source went into the sink. 0 for one that did not.
    drift
        For each source, the log of the variance by which its log abundances have changed.
    traits
        The logs of the drift that the sources have in common, of the odds that a feature is lost,
        and of the newcomers' share and number among the background's features.
    """

    size: np.ndarray
    drift: np.ndarray
    traits: np.ndarray


class Normal(NamedTuple):
    mean: float
    sd: float


class Priors(NamedTuple):
    """The values of `tuning` that kernels use, which says what each does."""

    source_log_odds: float
    size_shape: float
    changed_chance: float
    unchanged: Normal
    changed: Normal
    scatter: float
    own_drift_chance: float
    loss: Normal
    least_loss: float
    mass: Normal
    richness: Normal
    newcomer_variance: float


def priors_for(novel: float, features: int, holders: float, sources: int) -> Priors:
    """The sink has a `novel` share, and so many of the `features` of a `Background`."""
    overlap = tuning.OVERLAP * holders**tuning.OVERLAP_GROWTH * (novel + tuning.LEAST_NOVEL)
    return Priors(
        source_log_odds=math.log(tuning.SOURCE_ODDS / math.sqrt(sources)),
        size_shape=float(tuning.SIZE_SHAPE),
        changed_chance=float(tuning.CHANGED_CHANCE),
        unchanged=_about(tuning.UNCHANGED_DRIFT, tuning.UNCHANGED_SD),
        changed=_about(tuning.CHANGED_DRIFT, tuning.CHANGED_SD),
        scatter=float(tuning.DRIFT_SCATTER),
        own_drift_chance=float(tuning.OWN_DRIFT_CHANCE),
        loss=_about(tuning.LOSS, tuning.LOSS_SD),
        least_loss=float(tuning.LEAST_LOSS),
        mass=_about(min(overlap, tuning.MOST_OVERLAP * (1 - novel)), tuning.OVERLAP_SD),
        richness=_about(
            tuning.RICHNESS * features * holders**tuning.RICHNESS_GROWTH, tuning.RICHNESS_SD
        ),
        newcomer_variance=float(tuning.NEWCOMER_VARIANCE),
    )


def _about(median: float, sd: float) -> Normal:
    return Normal(math.log(median), float(sd))


@step
def _density(value: float, normal: Normal) -> float:
    """Leaves out the root of two pi, as every use does alike."""
    return math.exp(-(((value - normal.mean) / normal.sd) ** 2) / 2) / normal.sd


@step
def drift_density(priors: Priors, drift: float) -> float:
    changed = priors.changed_chance * _density(drift, priors.changed)
    return changed + (1 - priors.changed_chance) * _density(drift, priors.unchanged)


@step
def log_source_prior(priors: Priors, state: State, source: int) -> float:
    """Return the log density of a source's log size and its drift, given that it is in the sink."""
    size, drift, own = state.size[source], state.drift[source], priors.own_drift_chance
    shared = _density(drift, Normal(state.traits[DRIFT], priors.scatter))
    either = (1 - own) * shared + own * drift_density(priors, drift)
    return priors.size_shape * math.log(size) - size + math.log(either)


@step
def log_newcomer_prior(priors: Priors, state: State) -> float:
    """Ties the newcomers to what the sink holds. It counts in a fit, as the likelihood does."""
    mass = (state.traits[MASS] - priors.mass.mean) / priors.mass.sd
    richness = (state.traits[RICHNESS] - priors.richness.mean) / priors.richness.sd
    return -(mass**2 + richness**2) / 2


@step
def log_trait_prior(priors: Priors, state: State) -> float:
    """Return the log density of the other two traits."""
    loss = _density(state.traits[LOSS], priors.loss)
    return math.log(drift_density(priors, state.traits[DRIFT]) * loss)
