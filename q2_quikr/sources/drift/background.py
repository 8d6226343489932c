"""Which of the study's features a sink could hold without any of its own sources."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from .. import tuning
from ..samples import Sample, values_at
from .profiles import SourceProfile


class Background(NamedTuple):
    """The features of all the sources that are at all like a sink.

    Attributes
    ----------
    commonness
        How readily each turns up in a community of that kind. These add up to 1.
    level
        Its abundance where it does, up to a common factor.
    weight
        The power to which the chance of its count is raised. Features do not change independently,
        so it is the less, the more features the sink shares with the sources that hold this one.
    holders
        In effect, how many sources hold a feature: 1 if they are all of different kinds, and more
        where the study shows that look-alikes exist.
    """

    features: np.ndarray
    commonness: np.ndarray
    level: np.ndarray
    weight: np.ndarray
    holders: float


def likeness(sink: Sample, profile: SourceProfile) -> float:
    """Return the Bhattacharyya coefficient: 0 with no feature in common, and 1 for a copy."""
    return np.sqrt(profile.mean * values_at(profile.features, *sink) / sink.reads).sum()


def background_of(sink: Sample, study: Sequence[SourceProfile]) -> Background:
    """Blend the study's sources, but for those that are unlike the sink. One at least must be."""
    likenesses = np.array([likeness(sink, each) for each in study])
    alike, squares = list(compress(study, likenesses)), likenesses[likenesses > 0] ** 2
    owner = np.repeat(np.arange(len(alike)), [len(each.features) for each in alike])
    held = np.concatenate([each.features for each in alike])
    features, place = np.unique(held, return_inverse=True)
    abundance = np.concatenate([each.mean for each in alike])
    say = squares / (squares + tuning.HALF_LIKENESS**2 * squares.max())
    votes = say[owner] * abundance**tuning.VOTE_POWER
    total = np.bincount(place, votes)

    def by_vote(values: np.ndarray) -> np.ndarray:
        return np.bincount(place, votes * values) / total

    commonness = total / total.sum()
    shared = np.bincount(owner, values_at(held, *sink) > 0)
    return Background(
        features,
        commonness,
        level=by_vote(abundance**tuning.ABUNDANCE_POWER) * commonness**tuning.COMMONNESS_POWER,
        weight=1 / (1 + by_vote(shared[owner]) / tuning.HALF_WEIGHT_FEATURES),
        holders=float(commonness @ (total / by_vote(votes))),
    )
