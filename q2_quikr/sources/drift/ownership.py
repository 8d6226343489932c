"""Whose the reads are: which newcomers a source brought, and which is a look-alike."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from .. import tuning
from .mixture import Sources
from .sampler import Draws


class Ownership(NamedTuple):
    """Shares of the sink, with a row for each draw and a column for each source.

    Attributes
    ----------
    held, gained
        The source's own, in features that its samples hold and in newcomers.
    look_alike
        What only resembles it, and so is Unknown.
    """

    held: np.ndarray
    gained: np.ndarray
    look_alike: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        return self.held + self.gained


def draw_ownership(
    rng: np.random.Generator, draws: Draws, sources: Sources, holders: float
) -> Ownership:
    drift = np.exp(draws.drift)
    # A source holds more than its samples showed, and gains features as it changes.
    odds = sources.missed / (1 - sources.missed) + tuning.TURNOVER * drift
    gained = _gained(rng, draws.shares, draws.shares * odds)
    # Where some sources are unchanged, the rest were likely sampled as closely.
    unchanged = (draws.shares * (drift + sources.variety < tuning.UNCHANGED_BELOW)).sum(axis=1)
    chance = tuning.LOOK_ALIKE_CHANCE * unchanged / (unchanged + tuning.HALF_SURE_SHARE)
    changed = drift > tuning.UNCHANGED_BELOW + sources.variety
    # The clearer it is over all the draws that a source has changed, the likelier.
    clearly = (changed * draws.shares).sum(axis=0) / (draws.shares.sum(axis=0) + 1e-300)
    own = ~(changed & (_evenly(rng, len(chance))[:, None] < chance[:, None] * clearly))
    shares = draws.shares + gained
    part = own * (1 - changed * clearly * _hidden(rng, shares, holders)[:, None])
    return Ownership(draws.shares * part, gained * part, shares * ~own)


def _hidden(rng: np.random.Generator, shares: np.ndarray, holders: float) -> np.ndarray:
    """Draw the part of a changed source's reads in which the Unknown hides.

    The more Unknown shows, the more may hide. But one that dwarfs the sources is of another kind.
    Many `holders` leave it less room, since the background then shows what such a community holds.
    """
    known = shares.sum(axis=1).clip(0, 1)
    balance = np.minimum(known, 1 - known) / np.maximum(known, 1 - known)
    factor = np.exp(tuning.HIDDEN_SD * ndtri(_evenly(rng, len(known))))
    odds = tuning.HIDDEN / holders * balance * factor
    return odds / (1 + odds)


def _gained(rng: np.random.Generator, held: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Draw the sources' gains: all the newcomers if there is no Unknown, and otherwise less."""
    known, median = held.sum(axis=1).clip(1e-12, 1 - 1e-12), expected.sum(axis=1) + 1e-12
    newcomers, sd = 1 - known, tuning.TURNOVER_SD
    score = np.log(newcomers / median) / sd
    # The density of so many newcomers, without an Unknown and with one of any share.
    alone = np.exp(-(score**2) / 2) / (np.sqrt(2 * np.pi) * sd * newcomers * known)
    alone *= 1 - tuning.UNKNOWN_CHANCE
    beside = tuning.UNKNOWN_CHANCE * ndtr(score)
    less = np.exp(sd * ndtri(_evenly(rng, len(known)) * ndtr(score)))
    is_alone = _evenly(rng, len(known)) * (alone + beside) <= alone
    return expected * np.where(is_alone, newcomers / median, less)[:, None]


def _evenly(rng: np.random.Generator, count: int) -> np.ndarray:
    """Evenly spread values in a random order add less noise than random ones."""
    return (rng.permutation(count) + 0.5) / count
