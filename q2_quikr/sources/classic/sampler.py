"""The blocked Gibbs sweep: draw the shares and the Unknown, then split each count anew."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...runtime.jit import kernel
from .draws import split_rows

# A gamma draw below exp(-this) is lost in the sum of a profile whose concentration is 1 or more.
_NEGLIGIBLE_EXPONENT = 36.0


class Model(NamedTuple):
    """A sink, and what is believed of its sources. The Unknown is the last column.

    Attributes
    ----------
    profiles
        The share of each of the sink's features (rows) in each source. The Unknown's is the mean
        of a Dirichlet distribution of the given `concentration`.
    elsewhere
        The part of that mean which lies on features that the sink lacks.
    """

    counts: np.ndarray
    profiles: np.ndarray
    concentration: float
    elsewhere: float
    beta: float


class Chain(NamedTuple):
    """`split` is the state: each feature's reads in each source. `assigned` sums it over draws."""

    split: np.ndarray
    assigned: np.ndarray


@kernel
def run_sweeps(
    rng: Generator, model: Model, chain: Chain, kept: np.ndarray, trace: np.ndarray
) -> None:
    """Run one sweep for each row of `trace`, and write there the reads that each source holds."""
    features, columns = model.profiles.shape
    weights, totals = np.empty((features, columns)), np.empty(columns)
    _add_up(chain.split, totals)
    for sweep in range(len(trace)):
        for source in range(columns - 1):
            share = rng.standard_gamma(totals[source] + model.beta)
            for feature in range(features):
                weights[feature, source] = share * model.profiles[feature, source]
        _draw_unknown(rng, model, chain.split, totals[-1], weights)
        split_rows(rng, model.counts, weights, chain.split)
        _add_up(chain.split, totals)
        for source in range(columns):
            trace[sweep, source] = totals[source]
        if kept[sweep]:
            for feature in range(features):
                for source in range(columns):
                    chain.assigned[feature, source] += chain.split[feature, source]


@kernel
def _draw_unknown(
    rng: Generator, model: Model, split: np.ndarray, reads: float, weights: np.ndarray
) -> None:
    """Fill the last column of `weights` with the Unknown's share times its profile."""
    share = rng.standard_gamma(reads + model.beta)
    cutoff = _NEGLIGIBLE_EXPONENT if model.concentration >= 1.0 else np.inf
    total = rng.standard_gamma(model.concentration * model.elsewhere)
    for feature in range(len(split)):
        shape = model.concentration * model.profiles[feature, -1] + split[feature, -1]
        # Gamma(a) is Gamma(a + 1) * exp(-E / a), which for most small shapes is nothing.
        exponent = rng.standard_exponential() / shape if shape < 1.0 else 0.0
        weight = 0.0
        if shape >= 1.0:
            weight = rng.standard_gamma(shape)
        elif exponent < cutoff:
            weight = rng.standard_gamma(shape + 1.0) * math.exp(-exponent)
        weights[feature, -1] = weight
        total += weight
    # With a tiny alpha2 and no reads, every draw of the Unknown can underflow.
    share /= max(total, 1e-280)
    for feature in range(len(split)):
        weights[feature, -1] *= share


@kernel
def _add_up(split: np.ndarray, totals: np.ndarray) -> None:
    totals[:] = 0.0
    for feature in range(split.shape[0]):
        for source in range(split.shape[1]):
            totals[source] += split[feature, source]
