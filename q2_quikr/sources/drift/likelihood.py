"""The chance of a sink's counts. Each is the larger of the sources' part and a newcomer's."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...runtime.jit import hot_step, step
from .chances import BELOW, EQUAL, READS_BELOW, place_of, row_of
from .mixture import Mixture
from .state import LOSS, MASS, RICHNESS, State

# Less than this is what rounding leaves when a source is taken out of a sum.
_NOTHING = 1e-14
_TINY = 1e-30


class Terms(NamedTuple):
    """What follows from a state. A move brings only those terms up to date that it changes.

    Attributes
    ----------
    mixed, variance
        Each feature's abundance in the mixed sources, and that times the variance of its log.
    sourced, new
        For each feature, the columns of `chances` for the sources' part and for a newcomer's.
    lacking
        For each source, then the newcomers: the weighted log chance of all that the sink lacks.
    """

    mixed: np.ndarray
    variance: np.ndarray
    sourced: np.ndarray
    new: np.ndarray
    lacking: np.ndarray


@hot_step
def mix_in(mixture: Mixture, source: int, size: float, drift: float, terms: Terms) -> None:
    """Add a source to the mix, or with a negative size take it out."""
    typical, noise, change = mixture.sources.typical, mixture.sources.noise, math.exp(drift)
    for feature in range(len(terms.mixed)):
        part = size * typical[source, feature]
        terms.mixed[feature] += part
        terms.variance[feature] += part * (noise[source, feature] + change)


@hot_step
def _kept(mixture: Mixture, loss: float, abundance: float, variance: float) -> float:
    """Return the chance that a feature of the sources is not lost."""
    odds = loss * variance * mixture.frailty[place_of(abundance)]
    return (1 - mixture.priors.least_loss) / (1 + odds)


@hot_step
def _fill(
    mixture: Mixture, feature: int, abundance: float, row: int, chance: float, columns: np.ndarray
) -> None:
    """Write a feature's columns, for a part that has this chance of being there at all."""
    count, place = (
        mixture.counts.capped[feature],
        place_of(abundance * mixture.counts.exposure[feature]),
    )
    columns[feature, EQUAL] = chance * mixture.chances[count, row, place, EQUAL]
    columns[feature, BELOW] = chance * mixture.chances[count, row, place, BELOW] + (1 - chance)
    columns[feature, READS_BELOW] = chance * mixture.chances[count, row, place, READS_BELOW]


@hot_step
def update_feature(mixture: Mixture, loss: float, feature: int, terms: Terms) -> None:
    mixed = max(terms.mixed[feature], _NOTHING)
    variance = max(terms.variance[feature], 0.0) / mixed
    kept = _kept(mixture, loss, mixed, variance) if mixed > _NOTHING else 0.0
    _fill(mixture, feature, mixed, row_of(variance), kept, terms.sourced)


@hot_step
def update_lacking(mixture: Mixture, state: State, source: int, terms: Terms) -> None:
    sources, size, log = mixture.sources, state.size[source], 0.0
    if size > 0:
        loss, change = math.exp(state.traits[LOSS]), math.exp(state.drift[source])
        for each in range(sources.starts[source], sources.starts[source + 1]):
            abundance, variance = size * sources.bins[each, 2], change + sources.bins[each, 3]
            place = place_of(abundance * mixture.counts.total)
            seen = 1 - mixture.chances[0, row_of(variance), place, EQUAL]
            seen *= _kept(mixture, loss, abundance, variance)
            log += sources.bins[each, 1] * math.log(1 - seen)
    terms.lacking[source] = log


@step
def update_newcomers(mixture: Mixture, state: State, terms: Terms) -> None:
    counts, newcomers, variance = (
        mixture.counts,
        mixture.newcomers,
        mixture.priors.newcomer_variance,
    )
    richness, total, log = math.exp(state.traits[RICHNESS]), 0.0, 0.0
    for each in range(len(newcomers.level)):
        odds = richness * newcomers.commonness[each]
        total += newcomers.features[each] * newcomers.level[each] * odds / (1 + odds)
    # A lognormal's mean is this much above its median.
    scale, row = math.exp(state.traits[MASS] - variance / 2) / total, row_of(variance)
    for each in range(len(newcomers.level)):
        odds, abundance = richness * newcomers.commonness[each], scale * newcomers.level[each]
        if each < len(counts.capped):
            _fill(mixture, each, abundance, row, odds / (1 + odds), terms.new)
            for column in range(3):
                gap = newcomers.stray[each, column] - terms.new[each, column]
                terms.new[each, column] += newcomers.stray_chance * gap
        else:
            none = mixture.chances[0, row, place_of(abundance * counts.total), EQUAL]
            log += newcomers.weight[each] * math.log((1 + odds * none) / (1 + odds))
    terms.lacking[-1] = log


@hot_step
def log_likelihood(mixture: Mixture, terms: Terms) -> float:
    sourced, new, log, product = terms.sourced, terms.new, 0.0, 1.0
    weight = mixture.counts.weight
    for each in terms.lacking:
        log += each
    for feature in range(len(sourced)):
        at_most = new[feature, BELOW] + new[feature, EQUAL]
        chance = sourced[feature, EQUAL] * at_most + sourced[feature, BELOW] * new[feature, EQUAL]
        product *= chance + _TINY
        # A logarithm is taken only when the weight changes, or the product nears underflow.
        if product < 1e-250 or feature == len(weight) - 1 or weight[feature + 1] != weight[feature]:
            log, product = log + weight[feature] * math.log(product), 1.0
    return log


@step
def draw_sourced_reads(rng: Generator, mixture: Mixture, terms: Terms, reads: np.ndarray) -> None:
    """Draw which part of each count is the larger. The other then has its mean, being less."""
    counts = mixture.counts
    for feature in range(len(reads)):
        sourced, new, count = terms.sourced[feature], terms.new[feature], counts.capped[feature]
        ours, theirs = sourced[EQUAL] * new[BELOW], sourced[BELOW] * new[EQUAL]
        point = rng.random() * (ours + theirs + sourced[EQUAL] * new[EQUAL])
        part = 0.5
        if point < ours:
            part = 1 - new[READS_BELOW] / (new[BELOW] * count)
        elif point <= ours + theirs:
            part = sourced[READS_BELOW] / (sourced[BELOW] * count)
        reads[feature] = part * counts.reads[feature]
