"""Reads in groups, each around a centre."""

from dataclasses import dataclass

import numpy as np

from ..runtime.jit import kernel_in_place
from ..sequences.codes import ScoredSequences, offsets_of
from ..sequences.cutting import cut
from .clustering import Clusters

MEMBER = np.dtype([("read", np.int32), ("group", np.int32), ("shift", np.int32)])


@dataclass(frozen=True)
class Groups:
    """Centres, and their `MEMBER`s in order of group. A shift is a read's start on its centre."""

    centres: ScoredSequences
    members: np.ndarray


def priorities_of(copies: np.ndarray, tallies: np.ndarray) -> np.ndarray:
    """Rank by copies, then by how many good bases there are, and then by content."""
    coarse = np.minimum(tallies["worth"].astype(np.int64) >> 4, 0xFFF)
    return np.minimum(copies, 0x7FFF) << 48 | coarse << 36 | tallies["hash"] >> 16 & (1 << 36) - 1


def members_of(clusters: Clusters) -> np.ndarray:
    members = np.empty(len(clusters.of_read), MEMBER)
    members["read"] = np.arange(len(members))
    members["group"], members["shift"] = clusters.of_read, clusters.shifts
    return members


def by_group(members: np.ndarray) -> np.ndarray:
    ordered = np.empty_like(members)
    _deal(members, offsets_of(np.bincount(members["group"])), ordered)
    return ordered


@kernel_in_place
def _deal(members: np.ndarray, places: np.ndarray, ordered: np.ndarray) -> None:
    for member in members:
        ordered[places[member["group"]]] = member
        places[member["group"]] += 1


def select(groups: Groups, chosen: np.ndarray) -> Groups:
    if chosen.all():
        return groups
    members = groups.members.compress(chosen[groups.members["group"]])
    members["group"] = (np.cumsum(chosen) - 1)[members["group"]]
    return Groups(cut(groups.centres, np.flatnonzero(chosen)), members)
