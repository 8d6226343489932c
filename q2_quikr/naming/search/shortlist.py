"""The references that hold most of a query's sampled 8-mers.

Every reference is counted at once. A count's binary digits lie in separate planes of bits, so one
machine word adds for 64 references, and a vector instruction for up to 512.
"""

from typing import NamedTuple

import numpy as np

from ...runtime.bits import WORD, count_ones, low_bits, trailing_zeros, without_lowest_one
from ...runtime.jit import as_int, kernel_in_place, step
from ...sequences.codes import Sequences
from ..tuning import POOL, SHORTLIST, VERY_BEST
from .index import Index, Sampler, new_sampler, sample

CANDIDATE = np.dtype([(name, np.int32) for name in ("query", "slot", "stands_for")])
MAX_SHORTLIST = 256

_DIGITS = 8
_MOST_ROWS = 2**_DIGITS - 1
_ROWS_AT_ONCE = 8
# So many words of each plane stay in the nearest cache.
_TILE = 512


class Kinship(NamedTuple):
    """For each slot, numbers for its lineage and for that without its species."""

    lineages: np.ndarray
    genera: np.ndarray


class _Queries(NamedTuple):
    """`hidden` has for each query a range of slots that it may not find."""

    codes: np.ndarray
    offsets: np.ndarray
    hidden: np.ndarray


class _Workspace(NamedTuple):
    """`planes` has the counts' digits and two spare rows. `pool` and `ranked` hold slots."""

    rows: np.ndarray
    taken: np.ndarray
    planes: np.ndarray
    pool: np.ndarray
    ranked: np.ndarray
    histogram: np.ndarray


_SCORED = np.dtype([("slot", np.int32), ("score", np.int32)])


def shortlist(index: Index, kinship: Kinship, queries: Sequences, hidden: np.ndarray) -> np.ndarray:
    """Return the `CANDIDATE`s of every query, each one's best first.

    All that tie with the best are kept, since any may be the right one. Past the very best, one
    candidate `stands_for` all with its lineage and count.
    """
    slots, longest = len(index.references), queries.lengths.max(initial=0)
    space = _Workspace(
        rows=np.empty(longest + _ROWS_AT_ONCE, np.int64),
        taken=np.zeros(len(index.bits), bool),
        planes=np.empty((_DIGITS + 2, index.bits.shape[1]), np.int64),
        pool=np.empty(slots, _SCORED),
        ranked=np.empty(slots, _SCORED),
        histogram=np.empty(_MOST_ROWS + 1, np.int64),
    )
    asked = _Queries(queries.codes, queries.offsets, hidden)
    candidates = np.empty(len(queries) * MAX_SHORTLIST, CANDIDATE)
    return candidates[: _shortlist(index, kinship, asked, new_sampler(longest), space, candidates)]


@kernel_in_place
def _shortlist(
    index: Index,
    kinship: Kinship,
    queries: _Queries,
    sampler: Sampler,
    space: _Workspace,
    candidates: np.ndarray,
) -> int:
    used = 0
    for query in range(len(queries.offsets) - 1):
        sequence = queries.codes[queries.offsets[query] : queries.offsets[query + 1]]
        found = sample(sequence, index, sampler)
        rows = as_int(0)
        for place in range(min(found, _MOST_ROWS)):
            row = space.rows[rows] = sampler.rows[place * found // min(found, _MOST_ROWS)]
            rows += not space.taken[row]
            space.taken[row] = True
        for place in range(rows):
            space.taken[space.rows[place]] = False
        digits = count_holders(index.bits, space.rows, rows, space.planes)
        pooled = _pool_the_best(space, digits, queries.hidden[query, 0], queries.hidden[query, 1])
        chosen = _choose(kinship, space.ranked[:pooled], candidates[used:])
        for place in range(used, used + chosen):
            candidates[place]["query"] = query
        used += chosen
    return used


@step
def count_holders(bits: np.ndarray, rows: np.ndarray, count: int, planes: np.ndarray) -> int:
    """Add up `count` rows of bits into the first planes, and return how many those are."""
    digits = 3
    while count >> digits:
        digits += 1
    for padding in range(_ROWS_AT_ONCE):
        rows[count + padding] = 0
    for start in range(0, bits.shape[1], _TILE):
        tile = slice(start, start + _TILE)
        for digit in range(digits):
            plane = planes[digit][tile]
            for i in range(len(plane)):
                plane[i] = 0
        ones, twos, fours = planes[0][tile], planes[1][tile], planes[2][tile]
        carries, others = planes[_DIGITS][tile], planes[_DIGITS + 1][tile]
        for first in range(0, count, _ROWS_AT_ONCE):
            # Carry-save addition: four rows go into the ones and twos, and leave one carry of 4.
            for half in range(2):
                some = rows[first + 4 * half :]
                a, b = bits[some[0]][tile], bits[some[1]][tile]
                c, d = bits[some[2]][tile], bits[some[3]][tile]
                out = others if half else carries
                for i in range(len(ones)):
                    low, first_carry = _full_adder(ones[i], a[i], b[i])
                    ones[i], second_carry = _full_adder(low, c[i], d[i])
                    twos[i], out[i] = _full_adder(twos[i], first_carry, second_carry)
            for i in range(len(ones)):
                fours[i], carries[i] = _full_adder(fours[i], carries[i], others[i])
            for digit in range(3, digits):
                plane = planes[digit][tile]
                for i in range(len(plane)):
                    plane[i], carries[i] = plane[i] ^ carries[i], plane[i] & carries[i]
    return digits


@step
def _full_adder(a: int, b: int, c: int) -> tuple[int, int]:
    """Add three bits in each of 64 places: their sum is odd, and at least two of them are set."""
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


@step
def _pool_the_best(space: _Workspace, digits: int, hide_from: int, hide_to: int) -> int:
    """Sort the best slots, with all that tie with the last, into `ranked`. Return how many.

    The least count of the pool is found a digit at a time, from the highest. `above` marks the
    slots known to be over it, and `level` those that equal it so far.
    """
    planes, histogram = space.planes, space.histogram
    above, level = planes[_DIGITS], planes[_DIGITS + 1]
    for i in range(len(level)):
        above[i], level[i] = 0, -1
    for i in range(hide_from // WORD, -(-hide_to // WORD)):
        level[i] = low_bits(hide_from - i * WORD) | ~low_bits(hide_to - i * WORD)
    least = 0
    for digit in range(digits - 1, -1, -1):
        plane, enough = planes[digit], 0
        for i in range(len(plane)):
            enough += count_ones(above[i] | level[i] & plane[i])
        # All ones if too few have this digit set: those are then above, and the rest level.
        short = -as_int(enough < POOL)
        least |= ~short & 1 << digit
        for i in range(len(plane)):
            above[i], level[i] = (
                above[i] | level[i] & plane[i] & short,
                level[i] & (plane[i] ^ short),
            )

    for score in range(len(histogram)):
        histogram[score] = 0
    pooled = 0
    for i in range(len(level)):
        slots = above[i] | level[i] if least else above[i]
        while slots:
            place, slots, score = trailing_zeros(slots), without_lowest_one(slots), 0
            for digit in range(digits):
                score |= (planes[digit, i] >> place & 1) << digit
            space.pool[pooled]["slot"], space.pool[pooled]["score"] = i * WORD + place, score
            histogram[score] += 1
            pooled += 1
    better = 0
    for score in range(len(histogram) - 1, -1, -1):
        histogram[score], better = better, better + histogram[score]
    for place in range(pooled):
        score = space.pool[place]["score"]
        space.ranked[histogram[score]] = space.pool[place]
        histogram[score] += 1
    return pooled


@step
def _choose(kinship: Kinship, ranked: np.ndarray, chosen: np.ndarray) -> int:
    """Slots are in order of lineage, so those that one candidate stands for come just after it."""
    count = last_score = 0
    for place in range(len(ranked)):
        slot, score = ranked[place]["slot"], ranked[place]["score"]
        wanted = count < VERY_BEST
        if not wanted:
            kin = kinship.lineages if count < MAX_SHORTLIST // 2 else kinship.genera
            if score == last_score and kin[chosen[count - 1]["slot"]] == kin[slot]:
                chosen[count - 1]["stands_for"] += 1
                continue
            wanted = count < (MAX_SHORTLIST if score == ranked[0]["score"] else SHORTLIST)
            for earlier in range(count if wanted and score < ranked[0]["score"] else 0):
                wanted &= kin[chosen[earlier]["slot"]] != kin[slot]
        if wanted:
            chosen[count]["slot"], chosen[count]["stands_for"], last_score = slot, 1, score
            count += 1
    return count
