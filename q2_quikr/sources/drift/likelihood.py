"""The chance of a sink's counts, each of which is a sum of negative binomials.

Panjer's recursion gives that sum's distribution exactly, with no convolution. For components of
shape a and ratio q, let P(k) be the chance of k reads over the chance of none. Then

    carried(k) = q * (carried(k - 1) + P(k - 1)),    P(k) = sum(a * carried(k)) / k.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...runtime.jit import step
from .mixture import Mixture
from .state import State

# Beyond this, a ratio would round to 1.
_LARGEST_ODDS = 1e14
_TINY = 1e-200


class Terms(NamedTuple):
    """Each component's negative binomial for each feature, and its log chance of giving no read."""

    shape: np.ndarray
    ratio: np.ndarray
    log_none: np.ndarray


class Recursion(NamedTuple):
    """P(k) for each k and feature, and `carried` at the feature's own count for each component."""

    chance: np.ndarray
    carried: np.ndarray


@step
def tabulate(mixture: Mixture, state: State, component: int, terms: Terms) -> None:
    """Bring one component's terms up to date with its parameters."""
    counts, held, lacked = mixture.counts, mixture.held, mixture.lacked
    size, drift = state.size[component], math.exp(state.drift[component])
    kept = size / (1 + math.exp(state.turnover[component]))
    richness = mixture.components.richness[component] * math.exp(state.richness[component])
    new_scale = (size - kept) / richness
    for feature in range(len(counts.reads)):
        mean = held.mean[component, feature]
        spread = held.noise[component, feature] + drift * held.sensitivity[component, feature]
        scale = kept * mean * spread if mean > 0 else new_scale
        odds = min(counts.exposure[feature] * scale, _LARGEST_ODDS)
        shape = 1 / spread if mean > 0 else richness * held.landing[component, feature]
        terms.shape[component, feature], terms.ratio[component, feature] = shape, odds / (1 + odds)

    log_none = -richness * lacked.landing[component] * math.log1p(counts.total * new_scale)
    ratio, log_rest = 0.0, 0.0
    for feature in range(len(counts.reads)):
        # Runs of rare features that the component lacks share a ratio, and so a logarithm.
        if terms.ratio[component, feature] != ratio:
            ratio = terms.ratio[component, feature]
            log_rest = math.log(1 - ratio)
        log_none += terms.shape[component, feature] * log_rest
    for each in range(lacked.starts[component], lacked.starts[component + 1]):
        spread = lacked.noise[each] + drift * lacked.sensitivity[each]
        none = math.exp(-math.log(1 + counts.total * kept * lacked.mean[each] * spread) / spread)
        log_none += lacked.features[each] * math.log(lacked.dropout + (1 - lacked.dropout) * none)
    terms.log_none[component] = log_none


@step
def log_likelihood(mixture: Mixture, state: State, terms: Terms, recursion: Recursion) -> float:
    """Run the recursion one count at a time, across the features, so that it is vectorised."""
    counts, log = mixture.counts, 0.0
    for count in range(1, len(counts.reaching)):
        features, part = counts.reaching[count], 1 / count
        below, chance = recursion.chance[count - 1], recursion.chance[count]
        for feature in range(features):
            chance[feature] = 0.0
        for component in range(len(state.size)):
            if state.size[component] == 0:
                continue
            shape, ratio = terms.shape[component], terms.ratio[component]
            carried = recursion.carried[component]
            if count == 1:
                log += terms.log_none[component]
                for feature in range(features):
                    carried[feature] = 0.0
            for feature in range(features):
                carried[feature] = ratio[feature] * (carried[feature] + below[feature])
                chance[feature] += part * shape[feature] * carried[feature]
    # A logarithm is taken only when the product nears the end of floating point.
    product = 1.0
    for feature in range(len(counts.capped)):
        product *= recursion.chance[counts.capped[feature], feature] + _TINY
        if not 1e-100 < product < 1e100:
            log, product = log + math.log(product), 1.0
    return log + math.log(product)


@step
def add_expected_reads(
    mixture: Mixture, state: State, terms: Terms, recursion: Recursion, reads: np.ndarray
) -> None:
    """Add each component's mean part of each feature's reads. `recursion` must be up to date."""
    counts = mixture.counts
    for component in range(len(state.size)):
        if state.size[component] == 0:
            continue
        for feature in range(len(counts.capped)):
            count = counts.capped[feature]
            part = terms.shape[component, feature] * recursion.carried[component, feature]
            whole = count * recursion.chance[count, feature] + _TINY
            reads[component, feature] += counts.reads[feature] * part / whole


@step
def draw_shares(
    rng: Generator,
    mixture: Mixture,
    state: State,
    terms: Terms,
    recursion: Recursion,
    shares: np.ndarray,
) -> None:
    """Draw each component's share of the reads, by running the recursion backwards.

    A negative binomial is a Poisson number of clumps. Each step takes one clump off a count.
    """
    counts = mixture.counts
    for feature in range(len(counts.capped)):
        left = counts.capped[feature]
        share_of_a_read = counts.reads[feature] / (left * counts.total)
        while left:
            point = rng.random() * left * recursion.chance[left, feature]
            chosen, clump = len(shares) - 1, left
            for component in range(len(shares)):
                if state.size[component] == 0 or point < 0:
                    continue
                term, chosen, clump = terms.shape[component, feature], component, 0
                while clump < left and point >= 0:
                    term, clump = term * terms.ratio[component, feature], clump + 1
                    point -= term * recursion.chance[left - clump, feature]
            shares[chosen] += clump * share_of_a_read
            left -= clump
