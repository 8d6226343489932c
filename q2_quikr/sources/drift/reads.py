"""Which source gave which reads, in one draw."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...runtime.jit import step
from .chances import rough_exp
from .likelihood import Sourced, Terms, locate, sourced_part
from .mixture import Mixture
from .state import State

_SPARE_NORMALS = 2000


class Tally(NamedTuple):
    """The draws' summed `reads` and one draw's `parts`, by source and feature.

    Drawing a factor for each of those would take longer than the sweep. So each source takes a
    stretch of `normals`, from a random place.
    """

    reads: np.ndarray
    parts: np.ndarray
    normals: np.ndarray


def empty_tally(rng: Generator, sources: int, features: int) -> Tally:
    normals = rng.standard_normal(features + _SPARE_NORMALS, np.float32)
    return Tally(np.zeros((sources, features)), np.zeros((sources, features), np.float32), normals)


@step
def draw_reads(
    rng: Generator,
    mixture: Mixture,
    state: State,
    terms: Terms,
    sourced: Sourced,
    tally: Tally,
    shares: np.ndarray,
) -> None:
    """Add each source's reads to the tally, and write its share of the sink."""
    locate(mixture, state, terms, sourced)
    scales, counts = sourced.room, mixture.counts
    for feature in range(len(scales)):
        scales[feature] = 1e-25
    for source in range(len(shares)):
        if state.size[source] > 0:
            normals = tally.normals[int(rng.random() * _SPARE_NORMALS) :]
            _draw_parts(mixture, state, source, normals, tally.parts[source])
            for feature in range(len(scales)):
                scales[feature] += tally.parts[source, feature]
    for feature in range(len(scales)):
        part = sourced_part(mixture, terms, sourced, feature, rng.random())
        scales[feature] = part * counts.reads[feature] / counts.total / scales[feature]
    for source in range(len(shares)):
        if state.size[source] > 0:
            share = 0.0
            for feature in range(len(scales)):
                given = np.float64(scales[feature]) * tally.parts[source, feature]
                tally.reads[source, feature] += given * counts.total
                share += given
            shares[source] = share


@step
def _draw_parts(
    mixture: Mixture, state: State, source: int, normals: np.ndarray, parts: np.ndarray
) -> None:
    """A source's part of each feature has changed by a factor of its own."""
    sources, size, change = mixture.sources, state.size[source], math.exp(state.drift[source])
    typical, noise = sources.typical[source], sources.noise[source]
    fickleness = sources.fickleness[source]
    for feature in range(len(parts)):
        spread = np.sqrt(noise[feature] + np.float32(change) * fickleness[feature])
        parts[feature] = np.float32(size) * typical[feature] * rough_exp(spread * normals[feature])
