"""Gathering reads around a few of their own number, so that little else needs comparing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runtime.bits import (
    WORD,
    bytes_between,
    count_ones,
    low_bits,
    prefetch,
    trailing_zeros,
    without_lowest_one,
    wrapping_product,
)
from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices, stop_if_abandoned
from ..sequences.alignment import (
    NOT_ALIGNED,
    Aligner,
    align_with_gaps,
    align_without_gaps,
    new_aligner,
    pair_of,
)
from ..sequences.codes import ScoredSequences
from ..sequences.packed import Packed, concatenated, pack, start_of, stretch_at
from .comparison import blind_bases, cost_of_runs, most_edits
from .errors import ErrorModel, Tolerance, tolerance_of
from .tuning import (
    CLOSE_VOTE,
    CONSERVED_SEED,
    CONTENDERS,
    FIRST_FOUNDERS,
    LEAST_VOTES,
    MAX_OVERHANG,
    MIN_COVER,
    MOST_BLIND,
    RADIUS,
    UNREWARDING_ROUND,
)

UNCLUSTERED = -1

_SEED = 20
_SEED_MASK = (1 << _SEED) - 1
_SEED_STARTS = WORD - _SEED + 1
# A bucket is a cache line of eight `_ENTRY`s. These bits of a test of its bytes are their tags'.
_BUCKET = 8
_TAGS = 0x0101010101010101
_MAX_BUCKETS = 1 << 23
_BASES_PER_TASK = 2_000_000

# Tags run from 1, so that 0 marks an empty entry.
_ENTRY = np.dtype(
    [("tag", np.uint8), ("spare", np.uint8), ("start", np.uint16), ("cluster", np.int32)]
)
_SEED_AT = np.dtype([(name, np.int64) for name in ("bucket", "tag", "start")])
_BALLOT = np.dtype([("votes", np.int32), ("diagonal", np.int32), ("tried", np.bool_)], align=True)


@dataclass(frozen=True)
class Clusters:
    """Each read's cluster and its start on that cluster's founder, and each founder's read."""

    of_read: np.ndarray
    shifts: np.ndarray
    founders: np.ndarray


class _State(NamedTuple):
    """`entries` files each founder under its seeds, and `octets` is the same memory as bytes."""

    reads: Packed
    copies: np.ndarray
    of_read: np.ndarray
    shifts: np.ndarray
    founders: np.ndarray
    entries: np.ndarray
    octets: np.ndarray


class _Poll(NamedTuple):
    """A read's seeds, its votes by cluster, which are zero between reads, and those voted for."""

    seeds: np.ndarray
    ballots: np.ndarray
    voted: np.ndarray


class _Turn(NamedTuple):
    """How many clusters there are, how many of them are filed, and whether to found more.

    If `thorough`, founders may lie close together, so a near one does not end the search.
    """

    clusters: int
    filed: int
    founding: bool
    thorough: bool = False


class _Attempt(NamedTuple):
    read: int
    cluster: int
    diagonal: int
    gaps: bool


def cluster(
    reads: Packed,
    copies: np.ndarray,
    priorities: np.ndarray,
    model: ErrorModel,
    jobs: int = 1,
    lone_reads_gather: bool = True,
) -> Clusters:
    """Cluster greedily, the highest priority first, so that input order does not matter.

    Rounds alternate between founding clusters from the next few reads, and letting all other
    reads join, which threads can share. Unless `lone_reads_gather`, a read with one copy that
    joins no other cluster stays alone.
    """
    count, longest = len(copies), int(reads.lengths.max(initial=1))
    state = _new_state(reads, copies)

    def assign(some: np.ndarray, turn: _Turn) -> int:
        return _take_turn(state, model, some, turn, longest)

    def join(part: slice) -> None:
        assign(waiting[part], _Turn(clusters, clusters, False))

    per_task = 1 + _BASES_PER_TASK // longest
    waiting, clusters = np.arange(count), 0
    quota = FIRST_FOUNDERS * lone_reads_gather + np.count_nonzero(copies > 1)
    while len(waiting) and quota:
        founders = waiting[np.argpartition(-priorities[waiting], min(quota, len(waiting)) - 1)]
        founders = founders[:quota][np.argsort(-priorities[founders[:quota]])]
        for part in slices(len(founders), per_task):
            stop_if_abandoned()
            roomy = _with_room_for(state, (clusters + len(founders[part])) * longest)
            state, filed = roomy, clusters * (roomy is state)
            clusters = assign(founders[part], _Turn(clusters, filed, True))
        waiting = waiting[state.of_read[waiting] == UNCLUSTERED]
        list(map_in_threads(join, slices(len(waiting), per_task), jobs))
        left = waiting[state.of_read[waiting] == UNCLUSTERED]
        quota = count if len(left) > (1 - UNREWARDING_ROUND) * len(waiting) else 4 * quota
        waiting, quota = left, quota * lone_reads_gather
    alone = waiting[np.argsort(-priorities[waiting])]
    state.of_read[alone] = clusters + np.arange(len(alone))
    return Clusters(state.of_read, state.shifts, np.append(state.founders[:clusters], alone))


def join_nearest(
    founders: ScoredSequences, reads: Packed, model: ErrorModel, jobs: int = 1
) -> Clusters:
    """Give each read the nearest of some exact sequences, or `UNCLUSTERED` if none is near."""
    both, count = concatenated([pack(founders), reads]), len(founders)
    longest = int(both.lengths.max(initial=1))
    # Any number of copies that leaves no error of a founder's own to allow for.
    copies = np.where(np.arange(len(both.lengths)) < count, 1000, 1)
    state = _with_room_for(_new_state(both, copies), count * longest)
    state.of_read[:count] = state.founders[:count] = np.arange(count)
    _take_turn(state, model, np.arange(0), _Turn(count, 0, False), longest)

    def join(part: slice) -> None:
        some = count + np.arange(part.start, part.stop)
        _take_turn(state, model, some, _Turn(count, count, False, True), longest)

    list(map_in_threads(join, slices(len(reads.lengths), 1 + _BASES_PER_TASK // longest), jobs))
    return Clusters(state.of_read[count:], state.shifts[count:], np.arange(count))


def _new_state(reads: Packed, copies: np.ndarray) -> _State:
    return _State(
        reads=reads,
        copies=copies,
        of_read=np.full(len(copies), UNCLUSTERED, np.int32),
        shifts=np.zeros(len(copies), np.int32),
        founders=np.empty(len(copies), np.int64),
        entries=np.zeros(0, _ENTRY),
        octets=np.zeros(0, np.uint8),
    )


def _with_room_for(state: _State, bases: int) -> _State:
    """Have a bucket for every four seeds that there could be. A new table starts empty."""
    buckets = min(bases // 32 + 1, _MAX_BUCKETS)
    if _BUCKET * buckets <= len(state.entries):
        return state
    entries = np.zeros(_BUCKET << buckets.bit_length(), _ENTRY)
    return state._replace(entries=entries, octets=entries.view(np.uint8))


def _take_turn(
    state: _State, model: ErrorModel, some: np.ndarray, turn: _Turn, longest: int
) -> int:
    most = turn.clusters + len(some) * turn.founding
    poll = _Poll(np.empty(longest, _SEED_AT), np.zeros(most, _BALLOT), np.empty(most, np.int64))
    return _assign(state, model, some, turn, poll, new_aligner(longest))


@kernel_in_place
def _assign(
    state: _State, model: ErrorModel, reads: np.ndarray, turn: _Turn, poll: _Poll, aligner: Aligner
) -> int:
    """Put each read in its nearest cluster, and return how many clusters there are then."""
    clusters, ballots = turn.clusters, poll.ballots
    for place in range(turn.filed - clusters, len(reads)):
        # Founders that are not filed yet come first.
        read = reads[place] if place >= 0 else state.founders[turn.clusters + place]
        seeds = poll.seeds[: _list_seeds(state.reads, read, state.octets, poll.seeds)]
        own = tolerance_of(model, state.reads, read)
        # Founders lie a radius apart, so one within about half of that is the nearest.
        certain = 0.0 if turn.thorough else (RADIUS * own.whole + own.explained) / 2
        # A founder within reach shares about the seeds that neither errors nor the radius spoil.
        spoiling = 2 * own.errors / state.reads.lengths[read] + RADIUS
        least_votes = CLOSE_VOTE * len(seeds) * np.exp(-_SEED * spoiling)
        lowest = np.inf if place >= 0 else 0.0
        voted = polled = contenders = as_int(0)
        while lowest > certain and contenders < CONTENDERS:
            # Each founder that a seed singles out is tried; then, with gaps, those with most votes.
            cluster, polled, voted = _next_founder(
                state.entries, state.octets, poll, (len(seeds), polled, voted)
            )
            gaps, most = cluster == UNCLUSTERED, as_int(0)
            if gaps:
                most = max(LEAST_VOTES, int(least_votes)) - 1
                for other in poll.voted[:voted]:
                    if ballots[other]["votes"] > most:
                        cluster, most = other, ballots[other]["votes"]
                if cluster == UNCLUSTERED:
                    break
                ballots[cluster]["votes"] = 0
            attempt = _Attempt(read, cluster, as_int(ballots[cluster]["diagonal"]), gaps)
            # A chain of molecules holds all their seeds, and must not use up their turns.
            if _lie_together(state, own, attempt):
                lowest = _try(state, model, own, attempt, lowest, aligner)
                least_votes, contenders = max(least_votes, CLOSE_VOTE * most), contenders + gaps
        for other in poll.voted[:voted]:
            ballots[other]["votes"], ballots[other]["tried"] = 0, False

        if place >= 0 and turn.founding and state.of_read[read] == UNCLUSTERED:
            state.of_read[read], state.founders[clusters] = clusters, read
            clusters += 1
        if state.of_read[read] != UNCLUSTERED and state.founders[state.of_read[read]] == read:
            _file(state.entries, state.octets, seeds, state.of_read[read])
    return clusters


@hot_step
def _list_seeds(reads: Packed, read: int, octets: np.ndarray, seeds: np.ndarray) -> int:
    """List a read's seeds, and start fetching their buckets. Return how many there are."""
    length, found = min(reads.lengths[read], 1 << 16), 0
    for base in range(0, length, _SEED_STARTS):
        stretch = stretch_at(reads.blocks, start_of(reads, read), base)
        # A seed starts at a purine with two pyrimidines after it, which is one base in eight. The
        # low bit of a code is set for C and T, so shifting its plane lines up the three tests.
        starts = ~stretch.low & stretch.low >> 1 & stretch.low >> 2 & stretch.known
        starts &= low_bits(min(length - base - _SEED + 1, _SEED_STARTS))
        while starts:
            place, starts = trailing_zeros(starts), without_lowest_one(starts)
            low, high = stretch.low >> place & _SEED_MASK, stretch.high >> place & _SEED_MASK
            hashed, seed = wrapping_product(high << _SEED | low, 0x2545F4914F6CDD1D), seeds[found]
            seed["bucket"] = hashed >> 40 & len(octets) // WORD - 1
            seed["tag"], seed["start"] = max(hashed >> 32 & 255, 1), base + place
            prefetch(octets, WORD * seed["bucket"])
            found += 1
    return found


@step
def _file(entries: np.ndarray, octets: np.ndarray, seeds: np.ndarray, cluster: int) -> None:
    for number in range(len(seeds)):
        bucket, tag = seeds[number]["bucket"], seeds[number]["tag"]
        free = bytes_between(octets, WORD * bucket, 255, 0, 0) & _TAGS
        holders = bytes_between(octets, WORD * bucket, 255, tag, tag) & _TAGS
        if free and count_ones(holders) < CONSERVED_SEED:
            entry = entries[_BUCKET * bucket + trailing_zeros(free) // 8]
            entry["tag"], entry["start"], entry["cluster"] = tag, seeds[number]["start"], cluster


@hot_step
def _next_founder(
    entries: np.ndarray, octets: np.ndarray, poll: _Poll, progress: tuple[int, int, int]
) -> tuple[int, int, int]:
    """Count the votes of more seeds, until one singles out a founder that has not been tried.

    `progress` is how many seeds there are, how many have been polled, and how many founders have
    votes. Returns the founder's cluster or `UNCLUSTERED`, and the last two anew.
    """
    seeds, polled, voted = progress
    chosen = UNCLUSTERED
    while polled < seeds and chosen == UNCLUSTERED:
        seed, polled = poll.seeds[polled], polled + 1
        holders = (
            bytes_between(octets, WORD * seed["bucket"], 255, seed["tag"], seed["tag"]) & _TAGS
        )
        telling = count_ones(holders) < CONSERVED_SEED
        while holders:
            entry = entries[_BUCKET * seed["bucket"] + trailing_zeros(holders) // 8]
            holders, cluster = without_lowest_one(holders), as_int(entry["cluster"])
            ballot = poll.ballots[cluster]
            if not ballot["votes"]:
                poll.voted[voted], ballot["diagonal"] = (
                    cluster,
                    as_int(entry["start"]) - seed["start"],
                )
                voted += 1
            ballot["votes"] += 1 + telling
            if (
                telling
                and chosen == UNCLUSTERED
                and not ballot["tried"]
                and ballot["votes"] >= LEAST_VOTES
            ):
                chosen, ballot["tried"] = cluster, True
    return chosen, polled, voted


@hot_step
def _lie_together(state: _State, own: Tolerance, attempt: _Attempt) -> bool:
    length = state.reads.lengths[attempt.read]
    other = state.reads.lengths[state.founders[attempt.cluster]]
    overhang = max(-attempt.diagonal, attempt.diagonal + length - other)
    return overhang <= MAX_OVERHANG + own.errors / 2 and length >= MIN_COVER * other


@hot_step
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
    gapless, runs = align_without_gaps(blocks, blocks, pair, attempt.diagonal, aligner.runs), 1
    if not (gapless or attempt.gaps):
        return lowest
    other = tolerance_of(model, state.reads, founder)
    if not gapless:
        most = most_edits(pair, own.errors + other.errors)
        edits, runs = align_with_gaps(blocks, blocks, pair, attempt.diagonal, most, aligner)
        if edits == NOT_ALIGNED:
            return lowest
    if other.unknown:
        # An unknown base matches anything, so a damaged founder would gather strangers.
        spare = MOST_BLIND if pair.other_length - pair.read_length <= MAX_OVERHANG else 0
        if blind_bases(blocks, blocks, pair, aligner.runs[:runs]) > spare + MAX_OVERHANG // 2:
            return lowest
    cost = cost_of_runs(model, blocks, blocks, pair, aligner.runs[:runs])
    # A sequence seen several times, like the consensus of several reads, has hardly an error.
    explained = own.explained / state.copies[read] + other.explained / state.copies[founder] ** 2
    # However short an insert is, one wrong base leaves it near.
    if cost >= lowest or cost > max(RADIUS * min(own.whole, other.whole), 1) + explained:
        return lowest
    state.of_read[read], state.shifts[read] = attempt.cluster, aligner.runs[runs - 1]["diagonal"]
    return cost
