"""Gathering reads around the sequences that they are erroneous copies of."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runtime.jit import kernel, step
from ..runtime.threads import map_in_threads, slices, stop_if_abandoned
from ..runtime.words import trailing_zeros, word_at
from .packing import PackedReads

UNCLUSTERED = -1

# A lone read joins a centroid within this share of its length, and a little further for each
# doubling of the centroid's copies: the more reads there are, the worse the worst of them is.
_RADIUS = 0.012
_RADIUS_PER_DOUBLING = 0.003
_MAX_RADIUS = 0.035
# The share of a centroid's copies that may repeat one error, and the factor for each further one.
_REPEATED_ERROR = 0.03
_FURTHER_ERROR = 0.1
# A centroid speaks for its members, so they must cover much the same bases.
_MAX_OVERHANG = 12
_MIN_COVER = 0.5

_TILE = 24
_BUCKET = 8
_MAX_BUCKETS = 1 << 22
_MAX_EDITS = 127
_BASES_PER_TASK = 4_000_000


@dataclass(frozen=True)
class Clusters:
    """Each read's cluster and its start on that cluster's centroid, and each centroid's read."""

    of_read: np.ndarray
    shifts: np.ndarray
    centroids: np.ndarray


class _State(NamedTuple):
    """`tiles` files each centroid under all its 24-mers, as `tag << 48 | number + 1 << 16 | start`.

    A full bucket keeps its earliest centroids, which are the most abundant.
    """

    octets: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    copies: np.ndarray
    of_read: np.ndarray
    shifts: np.ndarray
    centroids: np.ndarray
    tiles: np.ndarray


def each_alone(reads: PackedReads) -> Clusters:
    """Make every read its own cluster, as suits sequences that are denoised already."""
    every = np.arange(len(reads.lengths))
    return Clusters(every, np.zeros(len(every), np.int32), every)


def cluster(reads: PackedReads, copies: np.ndarray, jobs: int = 1) -> Clusters:
    """Cluster greedily: by copies, then length, then hash, so that input order does not matter.

    Rounds alternate between founding clusters from the next few reads, and letting all other
    reads join, which threads can share.
    """
    count = len(copies)
    state = _State(
        octets=reads.words.view(np.uint8),
        starts=reads.starts,
        lengths=reads.lengths,
        copies=copies,
        of_read=np.full(count, UNCLUSTERED, np.int64),
        shifts=np.zeros(count, np.int32),
        centroids=np.empty(count, np.int64),
        tiles=np.zeros((1 << 15, _BUCKET), np.int64),
    )
    waiting = np.flatnonzero(reads.lengths)
    per_task = _BASES_PER_TASK // int(reads.lengths.max(initial=1) + 1)
    founders = waiting[copies[waiting] > 1]
    clusters, quota = 0, 128
    while len(waiting):
        keys = reads.hashes[founders], -reads.lengths[founders], -copies[founders]
        founders = founders[np.lexsort(keys)][: quota if quota > 128 else None]
        state, clusters = _found_clusters(state, clusters, founders, per_task)
        waiting = waiting[state.of_read[waiting] == UNCLUSTERED]
        _join_clusters(state, clusters, waiting, per_task, jobs)
        founders = waiting = waiting[state.of_read[waiting] == UNCLUSTERED]
        quota *= 4
    return Clusters(state.of_read, state.shifts, state.centroids[:clusters])


def _found_clusters(
    state: _State, clusters: int, founders: np.ndarray, per_task: int
) -> tuple[_State, int]:
    filed = clusters
    while len(founders):
        stop_if_abandoned()
        buckets = len(state.tiles)
        room = 2 * buckets - state.lengths[state.centroids[:clusters]].sum()
        if room <= 0 and buckets < _MAX_BUCKETS:
            state, filed = state._replace(tiles=np.zeros((4 * buckets, _BUCKET), np.int64)), 0
            continue
        room = room if room > 0 else _BASES_PER_TASK
        done, clusters = _assign(state, filed, clusters, founders[:per_task], room)
        founders, filed = founders[done:], clusters
    return state, clusters


def _join_clusters(
    state: _State, clusters: int, reads: np.ndarray, per_task: int, jobs: int
) -> None:
    def join(part: slice) -> None:
        _assign(state, clusters, clusters, reads[part], 0)

    if clusters:
        list(map_in_threads(join, slices(len(reads), per_task), jobs))


@kernel
def _assign(state: _State, filed: int, clusters: int, reads: np.ndarray, room: int) -> tuple:
    """Put reads in their nearest cluster, and return how many reads and clusters are done.

    While there is `room` for bases in the tiles, a read that fits no cluster founds one.
    """
    for number in range(filed, clusters):
        _file(state, number)
    most = clusters + len(reads) + 1
    votes, shifts = np.zeros(most, np.int64), np.empty(most, np.int64)
    voted, fronts = np.empty(most, np.int64), np.empty(2 * _MAX_EDITS + 3, np.int64)
    for done in range(len(reads)):
        read = reads[done]
        _join_nearest(state, read, votes, shifts, voted, fronts)
        if room > 0 and state.of_read[read] == UNCLUSTERED:
            state.of_read[read], state.centroids[clusters] = clusters, read
            _file(state, clusters)
            clusters += 1
            room -= state.lengths[read]
            if room <= 0:
                return done + 1, clusters
    return len(reads), clusters


@step
def _bases_at(octets: np.ndarray, base: int) -> int:
    """Return the 28 bases from `base` on, counted from the start of all reads."""
    return word_at(octets, base >> 2) >> 2 * (base & 3) & (1 << 56) - 1


@step
def _bucket_and_tag(state: _State, base: int) -> tuple[int, int]:
    hashed = (_bases_at(state.octets, base) & (1 << 2 * _TILE) - 1) * 0x2545F4914F6CDD1D
    return hashed >> 41 & len(state.tiles) - 1, hashed >> 26 & 0x7FFF


@step
def _file(state: _State, number: int) -> None:
    read = state.centroids[number]
    for start in range(state.lengths[read] - _TILE + 1):
        bucket, tag = _bucket_and_tag(state, 32 * state.starts[read] + start)
        for place in range(_BUCKET):
            if not state.tiles[bucket, place]:
                state.tiles[bucket, place] = tag << 48 | (number + 1) << 16 | start
                break


@step
def _join_nearest(
    state: _State,
    read: int,
    votes: np.ndarray,
    shifts: np.ndarray,
    voted: np.ndarray,
    fronts: np.ndarray,
) -> None:
    length, first = state.lengths[read], 32 * state.starts[read]
    found = 0
    for tile in range(0, length, _TILE):
        start = min(tile, length - _TILE)
        bucket, tag = _bucket_and_tag(state, first + start)
        # A full bucket may lack the right centroid, so its votes are kept apart, in the low bits.
        vote = 1 if state.tiles[bucket, _BUCKET - 1] else 1 + (1 << 16)
        for place in range(_BUCKET):
            entry = state.tiles[bucket, place]
            if not entry:
                break
            if entry >> 48 == tag:
                number = (entry >> 16 & 0xFFFFFFFF) - 1
                if not votes[number]:
                    voted[found], shifts[number] = number, (entry & 0xFFFF) - start
                    found += 1
                votes[number] += vote

    # Keys rank by votes and then by age; the two best by sure votes and by all votes are aligned.
    sure = second_sure = most = second_most = 0
    for number in voted[:found]:
        shift, centroid_length = shifts[number], state.lengths[state.centroids[number]]
        overhang = max(-shift, shift + length - centroid_length)
        if overhang <= _MAX_OVERHANG and length >= _MIN_COVER * centroid_length:
            key = votes[number] << 32 | 0xFFFFFFFF - number
            sure, second_sure = max(sure, key), max(second_sure, min(sure, key))
            key &= (1 << 48) - 1
            most, second_most = max(most, key), max(second_most, min(most, key))
        votes[number] = 0

    fewest = _MAX_EDITS + 1
    contenders = (most, sure, second_most, second_sure)
    for rank in range(4):
        number, fresh = 0xFFFFFFFF - (contenders[rank] & 0xFFFFFFFF), contenders[rank] != 0
        for earlier in range(rank):
            fresh &= (contenders[earlier] ^ contenders[rank]) & 0xFFFFFFFF != 0
        if fresh:
            centroid = state.centroids[number]
            limit = min(fewest - 1, _radius(state.copies[read], state.copies[centroid], length))
            edits = _edits(state, read, centroid, shifts[number], limit, fronts)
            if edits <= limit:
                fewest, state.of_read[read], state.shifts[read] = edits, number, shifts[number]


@step
def _radius(copies: int, centroid_copies: int, length: int) -> int:
    """Return the most edits that sequencing error explains."""
    if copies == 1:
        share = _RADIUS + _RADIUS_PER_DOUBLING * np.log2(np.float64(centroid_copies))
        return int(min(share, _MAX_RADIUS) * length)
    edits, expected = 0, _REPEATED_ERROR * centroid_copies
    while copies <= 1 + expected:
        edits, expected = edits + 1, expected * _FURTHER_ERROR
    return edits


@step
def _edits(state: _State, read: int, other: int, shift: int, limit: int, fronts: np.ndarray) -> int:
    """Return the edit distance over the overlap, or more than `limit` if it is more.

    `fronts` holds how far along the read each diagonal gets with so many edits (Ukkonen's method).
    """
    a, a_length = 32 * state.starts[read] + max(-shift, 0), state.lengths[read] - max(-shift, 0)
    b, b_length = 32 * state.starts[other] + max(shift, 0), state.lengths[other] - max(shift, 0)
    middle = _MAX_EDITS + 1
    fronts[middle] = -1
    for edits in range(limit + 1):
        fronts[middle - edits - 1] = fronts[middle + edits + 1] = left = -2
        for diagonal in range(-edits, edits + 1):
            here = fronts[middle + diagonal]
            i = max(here + 1, left, fronts[middle + diagonal + 1] + 1)
            end = min(a_length, b_length - diagonal)
            while i < end:
                difference = _bases_at(state.octets, a + i)
                difference ^= _bases_at(state.octets, b + i + diagonal)
                if difference:
                    i += trailing_zeros(difference) >> 1
                    break
                i += 28
            if i >= end:
                return edits
            left, fronts[middle + diagonal] = here, i
    return limit + 1
