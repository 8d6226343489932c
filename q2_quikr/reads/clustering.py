"""Gathering reads around a few of their own number, so that little else needs comparing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runtime.bits import WORD, low_bits, mix, splice, trailing_zeros, without_lowest_one
from ..runtime.jit import as_int, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices, stop_if_abandoned
from ..sequences.alignment import (
    NOT_ALIGNED,
    Aligner,
    align_with_gaps,
    align_without_gaps,
    new_aligner,
    pair_of,
)
from ..sequences.packed import Packed, Stretch, stretch_at
from .comparison import cost_of_runs, most_edits
from .errors import RADIUS, ErrorModel, Tolerance, tolerance_of

UNCLUSTERED = -1
# A founder speaks for its members, so they must cover much the same bases.
MAX_OVERHANG = 12
_MIN_COVER = 0.5

_SEED = 20
_SEED_STARTS = WORD - _SEED + 1
_BUCKET = 8
# A seed that so many founders hold is conserved. It files no more, and singles none out.
_CONSERVED = 4
_MAX_BUCKETS = 1 << 23
# How many of the founders that share most seeds with a read are aligned with gaps.
_CONTENDERS = 2
_FIRST_FOUNDERS = 128
_BASES_PER_TASK = 2_000_000

_ENTRY = np.dtype([("cluster", np.int32), ("tag", np.int16), ("start", np.uint16)])
_BALLOT = np.dtype([("votes", np.int32), ("diagonal", np.int32)])


@dataclass(frozen=True)
class Clusters:
    """Each read's cluster and its start on that cluster's founder, and each founder's read."""

    of_read: np.ndarray
    shifts: np.ndarray
    founders: np.ndarray


class _State(NamedTuple):
    """`seeds` files each founder under its seeds. Its clusters are counted from 1."""

    reads: Packed
    copies: np.ndarray
    of_read: np.ndarray
    shifts: np.ndarray
    founders: np.ndarray
    seeds: np.ndarray


class _Poll(NamedTuple):
    """One thread's votes by cluster, which are zero between reads, and the clusters voted for."""

    ballots: np.ndarray
    voted: np.ndarray


class _Turn(NamedTuple):
    """How many clusters there are, how many of them are filed, and whether to found more."""

    clusters: int
    filed: int
    founding: bool


class _Attempt(NamedTuple):
    read: int
    cluster: int
    diagonal: int
    gaps: bool


def cluster(
    reads: Packed, copies: np.ndarray, priorities: np.ndarray, model: ErrorModel, jobs: int = 1
) -> Clusters:
    """Cluster greedily, the highest priority first, so that input order does not matter.

    Rounds alternate between founding clusters from the next few reads, and letting all other
    reads join, which threads can share.
    """
    count, longest = len(copies), int(reads.lengths.max(initial=1))
    state = _State(
        reads=reads,
        copies=copies,
        of_read=np.full(count, UNCLUSTERED, np.int32),
        shifts=np.zeros(count, np.int32),
        founders=np.empty(count, np.int64),
        seeds=np.zeros((0, _BUCKET), _ENTRY),
    )

    def assign(some: np.ndarray, turn: _Turn) -> int:
        most = turn.clusters + len(some) * turn.founding
        poll = _Poll(np.zeros(most, _BALLOT), np.empty(most, np.int64))
        return _assign(state, model, some, turn, poll, new_aligner(longest))

    def join(part: slice) -> None:
        assign(waiting[part], _Turn(clusters, clusters, False))

    per_task = 1 + _BASES_PER_TASK // longest
    waiting, clusters = np.arange(count), 0
    quota = _FIRST_FOUNDERS + np.count_nonzero(copies > 1)
    while len(waiting):
        founders = waiting[np.argpartition(-priorities[waiting], min(quota, len(waiting)) - 1)]
        founders = founders[:quota][np.argsort(-priorities[founders[:quota]])]
        for part in slices(len(founders), per_task):
            stop_if_abandoned()
            buckets = min((clusters + len(founders[part])) * longest // 32 + 1, _MAX_BUCKETS)
            filed = clusters
            if buckets > len(state.seeds):
                seeds = np.zeros((1 << (buckets - 1).bit_length(), _BUCKET), _ENTRY)
                state, filed = state._replace(seeds=seeds), 0
            clusters = assign(founders[part], _Turn(clusters, filed, True))
        waiting = waiting[state.of_read[waiting] == UNCLUSTERED]
        list(map_in_threads(join, slices(len(waiting), per_task), jobs))
        waiting, quota = waiting[state.of_read[waiting] == UNCLUSTERED], 4 * quota
    return Clusters(state.of_read, state.shifts, state.founders[:clusters])


@kernel_in_place
def _assign(
    state: _State, model: ErrorModel, reads: np.ndarray, turn: _Turn, poll: _Poll, aligner: Aligner
) -> int:
    """Put each read in its nearest cluster, and return how many clusters there are then."""
    clusters = turn.clusters
    for cluster in range(turn.filed, clusters):
        _file(state, cluster)
    for read in reads:
        _join_nearest(state, model, read, poll, aligner)
        if turn.founding and state.of_read[read] == UNCLUSTERED:
            state.of_read[read], state.founders[clusters] = clusters, read
            _file(state, clusters)
            clusters += 1
    return clusters


@step
def _seed_starts(stretch: Stretch, bases: int) -> int:
    """Mark where seeds start: at a purine with two pyrimidines after it, which is one base in 8.

    The low bit of a code is set for C and T, so shifting its plane lines up the three tests.
    """
    starts = ~stretch.low & stretch.low >> 1 & stretch.low >> 2 & stretch.known
    return starts & low_bits(min(bases - _SEED + 1, _SEED_STARTS))


@step
def _hash_seed(stretch: Stretch, place: int) -> int:
    """Shifting each plane brings the seed to the lowest bits, and the two fit in one word."""
    low, high = splice(stretch.low, 0, place), splice(stretch.high, 0, place)
    return mix(low & (1 << _SEED) - 1, (high & (1 << _SEED) - 1) << _SEED) >> 8


@step
def _file(state: _State, cluster: int) -> None:
    read = state.founders[cluster]
    length, seeds = state.reads.lengths[read], state.seeds
    for base in range(0, length, _SEED_STARTS):
        stretch = stretch_at(state.reads.blocks, WORD * state.reads.starts[read] + base)
        starts = _seed_starts(stretch, length - base)
        while starts:
            place, starts = trailing_zeros(starts), without_lowest_one(starts)
            hashed = _hash_seed(stretch, place)
            bucket, tag, holders = seeds[hashed >> 15 & len(seeds) - 1], hashed & 0x7FFF, 0
            for slot in range(_BUCKET):
                entry = bucket[slot]
                if not entry["cluster"]:
                    if holders < _CONSERVED and base + place < 1 << 16:
                        entry["cluster"], entry["tag"], entry["start"] = (
                            cluster + 1,
                            tag,
                            base + place,
                        )
                    break
                holders += entry["tag"] == tag


@step
def _join_nearest(
    state: _State, model: ErrorModel, read: int, poll: _Poll, aligner: Aligner
) -> None:
    """Try each founder that a seed singles out; then, with gaps, those with most votes."""
    length, seeds, ballots = state.reads.lengths[read], state.seeds, poll.ballots
    own = tolerance_of(model, state.reads, read)
    # Founders lie a radius apart, so one within half of that is the nearest.
    certain = RADIUS * own.whole / 2 + own.explained / 2
    lowest, voted = np.inf, 0
    for base in range(0, length, _SEED_STARTS):
        stretch = stretch_at(state.reads.blocks, WORD * state.reads.starts[read] + base)
        starts = _seed_starts(stretch, length - base)
        while starts and lowest > certain:
            place, starts = trailing_zeros(starts), without_lowest_one(starts)
            hashed = _hash_seed(stretch, place)
            bucket, tag, holders = seeds[hashed >> 15 & len(seeds) - 1], hashed & 0x7FFF, 0
            for slot in range(_BUCKET):
                holders += (bucket[slot]["tag"] == tag) & (bucket[slot]["cluster"] > 0)
            for slot in range(_BUCKET if holders else 0):
                cluster = as_int(bucket[slot]["cluster"]) - 1
                if cluster < 0 or bucket[slot]["tag"] != tag:
                    continue
                ballot = ballots[cluster]
                if not ballot["votes"]:
                    poll.voted[voted] = cluster
                    ballot["diagonal"] = as_int(bucket[slot]["start"]) - base - place
                    voted += 1
                # The lowest bit of the votes says that the founder has been tried.
                if holders < _CONSERVED and not ballot["votes"] & 1:
                    ballot["votes"] += 1
                    attempt = _Attempt(read, cluster, as_int(ballot["diagonal"]), np.bool_(0))
                    lowest = _try(state, model, own, attempt, lowest, aligner)
                ballot["votes"] += 2 if holders >= _CONSERVED else 4
        if lowest <= certain:
            break
    for _ in range(min(voted, _CONTENDERS)):
        if lowest > certain:
            best = poll.voted[0]
            for cluster in poll.voted[:voted]:
                best = cluster if ballots[cluster]["votes"] > ballots[best]["votes"] else best
            attempt = _Attempt(read, best, as_int(ballots[best]["diagonal"]), np.bool_(1))
            lowest, ballots[best]["votes"] = _try(state, model, own, attempt, lowest, aligner), 0
    for cluster in poll.voted[:voted]:
        ballots[cluster]["votes"] = 0


@step
def _try(
    state: _State,
    model: ErrorModel,
    own: Tolerance,
    attempt: _Attempt,
    lowest: float,
    aligner: Aligner,
) -> float:
    """Put the read in the cluster if it fits, and for less than `lowest`. Return the new lowest."""
    read, founder, blocks = attempt.read, state.founders[attempt.cluster], state.reads.blocks
    pair = pair_of(state.reads, read, state.reads, founder)
    overhang = max(-attempt.diagonal, attempt.diagonal + pair.read_length - pair.other_length)
    if (
        overhang > MAX_OVERHANG + own.errors / 2
        or pair.read_length < _MIN_COVER * pair.other_length
    ):
        return lowest
    gapless, runs = align_without_gaps(blocks, blocks, pair, attempt.diagonal, aligner.runs), 1
    if not (gapless or attempt.gaps):
        return lowest
    other = tolerance_of(model, state.reads, founder)
    if not gapless:
        most = most_edits(pair, own.errors + other.errors)
        edits, runs = align_with_gaps(blocks, blocks, pair, attempt.diagonal, most, aligner)
        if edits == NOT_ALIGNED:
            return lowest
    cost = cost_of_runs(model, blocks, blocks, pair, aligner.runs[:runs])
    # A sequence seen several times, like the consensus of several reads, has hardly an error.
    explained = own.explained / state.copies[read] + other.explained / state.copies[founder] ** 2
    if cost >= lowest or cost > RADIUS * min(own.whole, other.whole) + explained:
        return lowest
    state.of_read[read], state.shifts[read] = attempt.cluster, aligner.runs[runs - 1]["diagonal"]
    return cost
