"""The chance of a sink's counts. Each is the larger of the sources' part and a newcomer's.

Loops over features are short and do one thing, so that the compiler takes several at a time.
"""

import math
from typing import NamedTuple

import numpy as np

from ...runtime.jit import hot_step, step
from .chances import BELOW, EQUAL, READS_BELOW, cell_of, place_of, rough_log
from .mixture import Mixture
from .state import LOSS, MASS, RICHNESS, Priors, State

# Less than this is what rounding leaves when a source is taken out of a sum.
_NOTHING = np.float32(1e-14)
_TINY = 1e-30
# Logarithms are added as whole numbers, this many to 1, so that their order does not matter.
_WHOLE_LOG = 2**16
_LOG_UNITS = np.float32(_WHOLE_LOG)


class Terms(NamedTuple):
    """What follows from a state. A move brings only those terms up to date that it changes.

    Attributes
    ----------
    mixed, variance
        Each feature's abundance in the mixed sources, and that times the variance of its log.
    new
        The columns of `chances` for each feature's newcomer, as rows.
    lacking
        For each source, then the newcomers: the weighted log chance of all that the sink lacks.
    """

    mixed: np.ndarray
    variance: np.ndarray
    new: np.ndarray
    lacking: np.ndarray


class Sourced(NamedTuple):
    """By feature: the sources' part's cell of `chances`, its chance of being `kept`, and room."""

    cells: np.ndarray
    kept: np.ndarray
    room: np.ndarray


@hot_step
def mix_in(mixture: Mixture, source: int, size: float, drift: float, terms: Terms) -> None:
    """Add a source to the mix, or with a negative size take it out."""
    sources, change = mixture.sources, math.exp(drift)
    typical, noise = sources.typical[source], sources.noise[source]
    fickleness = sources.fickleness[source]
    for feature in range(len(terms.mixed)):
        part = size * typical[feature]
        terms.mixed[feature] += part
        terms.variance[feature] += part * (noise[feature] + change * fickleness[feature])


@hot_step
def _kept(priors: Priors, loss: float, abundance: float, variance: float) -> float:
    """Return the chance that a feature of the sources is not lost."""
    hardiness = np.sqrt(np.sqrt(np.float32(abundance)))
    odds = np.float32(loss) * np.float32(variance)
    return np.float32(1 - priors.least_loss) * hardiness / (hardiness + odds)


@hot_step
def update_lacking(mixture: Mixture, state: State, source: int, terms: Terms) -> None:
    sources, size, log = mixture.sources, state.size[source], 0.0
    if size > 0:
        loss, change = math.exp(state.traits[LOSS]), math.exp(state.drift[source])
        bins = sources.bins
        for each in range(sources.starts[source], sources.starts[source + 1]):
            abundance, variance = size * bins[each, 1], bins[each, 2] + change * bins[each, 3]
            cell = cell_of(abundance * mixture.counts.total, variance)
            seen = 1 - mixture.chances[0, cell, EQUAL]
            seen *= _kept(mixture.priors, loss, abundance, variance)
            log += bins[each, 0] * rough_log(1 - seen)
    terms.lacking[source] = log


@step
def update_newcomers(mixture: Mixture, state: State, terms: Terms) -> None:
    counts, newcomers, chances = mixture.counts, mixture.newcomers, mixture.newcomers.chances
    variance, known = mixture.priors.newcomer_variance, len(counts.capped)
    richness, total, log = math.exp(state.traits[RICHNESS]), 0.0, 0.0
    for each in range(len(newcomers.level)):
        odds = richness * newcomers.commonness[each]
        total += newcomers.features[each] * newcomers.level[each] * odds / (1 + odds)
    # A lognormal's mean is this much above its median.
    scale = math.exp(state.traits[MASS] - variance / 2) / total
    new, stray, usual = terms.new, newcomers.stray, 1 - newcomers.stray_chance
    for each in range(known):
        odds, count = richness * newcomers.commonness[each], counts.capped[each]
        cell = place_of(scale * newcomers.level[each] * counts.exposure[each])
        there = usual * odds / (1 + odds)
        for column in range(3):
            new[column, each] = there * chances[count, cell, column] + stray[each, column]
        new[BELOW, each] += usual - there
    for each in range(known, len(newcomers.level)):
        odds = richness * newcomers.commonness[each]
        none = chances[0, place_of(scale * newcomers.level[each] * counts.total), EQUAL]
        log += newcomers.weight[each] * math.log((1 + odds * none) / (1 + odds))
    terms.lacking[-1] = log


@hot_step
def locate(mixture: Mixture, state: State, terms: Terms, sourced: Sourced) -> None:
    """Find the cell of the sources' part of each feature, and its chance of being kept."""
    loss, exposure = math.exp(state.traits[LOSS]), mixture.counts.exposure
    for feature in range(len(exposure)):
        mixed = np.maximum(np.float32(terms.mixed[feature]), _NOTHING)
        variance = np.maximum(np.float32(terms.variance[feature]), _NOTHING) / mixed
        kept = _kept(mixture.priors, loss, mixed, variance)
        sourced.kept[feature] = kept if mixed > _NOTHING else np.float32(0)
        sourced.cells[feature] = cell_of(mixed * exposure[feature], variance)


@hot_step
def log_likelihood(mixture: Mixture, state: State, terms: Terms, sourced: Sourced) -> float:
    locate(mixture, state, terms, sourced)
    counts, table, new, chances = mixture.counts, mixture.chances, terms.new, sourced.room
    for feature in range(len(chances)):
        count, cell, kept = counts.capped[feature], sourced.cells[feature], sourced.kept[feature]
        equal, below = kept * table[count, cell, EQUAL], kept * table[count, cell, BELOW]
        at_most = np.float64(equal + below) + (1 - np.float64(kept))
        chances[feature] = equal * new[BELOW, feature] + at_most * new[EQUAL, feature] + _TINY
    units = 0
    for feature in range(len(chances)):
        units += int(np.int32(_LOG_UNITS * counts.weight[feature] * rough_log(chances[feature])))
    log = units / _WHOLE_LOG
    for each in terms.lacking:
        log += each
    return log


@hot_step
def sourced_part(
    mixture: Mixture, terms: Terms, sourced: Sourced, feature: int, chance: float
) -> float:
    """Return the sources' part of a count. `chance`, from 0 to 1, says which part is the larger.

    The other then has its mean, being less. But a count that is just what steady sources give
    leaves a newcomer little room: two of their standard deviations.
    """
    count, cell = mixture.counts.capped[feature], sourced.cells[feature]
    table, kept, new = mixture.chances, np.float64(sourced.kept[feature]), terms.new
    equal, below = kept * table[count, cell, EQUAL], kept * table[count, cell, BELOW] + (1 - kept)
    ours, theirs = equal * new[BELOW, feature], below * new[EQUAL, feature]
    point = chance * (ours + theirs + equal * new[EQUAL, feature])
    if point < ours:
        room = min(2 * np.sqrt(terms.variance[feature] / terms.mixed[feature] + 1 / count), 1.0)
        return 1 - room * new[READS_BELOW, feature] / (new[BELOW, feature] * count)
    if point <= ours + theirs:
        return kept * table[count, cell, READS_BELOW] / (below * count)
    return 0.5
