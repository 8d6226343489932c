"""The references that hold most of a query's sampled 8-mers.

Groups of neighbouring references are counted first. None holds more than its group does, so only
the blocks with the best groups are then counted reference by reference.
"""

from typing import NamedTuple

import numpy as np

from ...runtime.bits import WORD, count_ones, prefetch, trailing_zeros, without_lowest_one
from ...runtime.jit import as_int, hot_step, kernel_in_place, step
from ...sequences.codes import Sequences
from ..tuning import BEST_BLOCKS, FAINT, POOL, SHORTLIST, VERY_BEST
from .counting import DIGITS, MOST_ROWS, ROWS_AT_ONCE, count_holders, largest_counts, outside
from .index import BLOCK_WORDS, GROUP, Index, Sampler, new_sampler, sample

CANDIDATE = np.dtype([(name, np.int32) for name in ("query", "slot", "stands_for")])
MAX_SHORTLIST = 256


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
    """`bounds` has the count of each block's best group.

    The rows of some `blocks` start at `lines` of the index's `words`, and are `gathered` side by
    side, in the rows that `numbers` lists. `pool` and `ranked` hold slots.
    """

    rows: np.ndarray
    taken: np.ndarray
    bounds: np.ndarray
    blocks: np.ndarray
    words: np.ndarray
    lines: np.ndarray
    gathered: np.ndarray
    numbers: np.ndarray
    planes: np.ndarray
    pool: np.ndarray
    ranked: np.ndarray
    histogram: np.ndarray


_SCORED = np.dtype([("slot", np.int32), ("score", np.int32)])


def shortlist(
    index: Index, kinship: Kinship, queries: Sequences, hidden: np.ndarray | None = None
) -> np.ndarray:
    """Return the `CANDIDATE`s of every query, each one's best first.

    All that tie with the best are kept, since any may be the right one. Past the very best, one
    candidate `stands_for` all with its lineage and count.
    """
    hidden = np.zeros((len(queries), 2), np.int64) if hidden is None else hidden
    slots, longest = len(index.references), queries.lengths.max(initial=0)
    blocks, rows, _ = index.bits.shape
    space = _Workspace(
        rows=np.empty(MOST_ROWS + ROWS_AT_ONCE, np.int64),
        taken=np.zeros(rows, bool),
        bounds=np.empty(blocks, np.int64),
        blocks=np.empty(blocks + 1, np.int64),
        words=index.bits.ravel(),
        lines=np.empty((MOST_ROWS, BEST_BLOCKS), np.int64),
        gathered=np.zeros((MOST_ROWS + 1, BEST_BLOCKS * BLOCK_WORDS), np.int64),
        numbers=np.empty(MOST_ROWS + ROWS_AT_ONCE, np.int64),
        planes=np.empty((DIGITS + 2, blocks * BLOCK_WORDS), np.int64),
        pool=np.empty(slots, _SCORED),
        ranked=np.empty(slots, _SCORED),
        histogram=np.empty(MOST_ROWS + 1, np.int64),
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
        rows = _list_rows(sample(sequence, index, sampler), sampler, space)
        hidden = queries.hidden[query, 0], queries.hidden[query, 1]
        _bound_blocks(index, rows, hidden, space)
        blocks = _best_blocks(space)
        pooled = _pool_the_best(space, _count_blocks(index, rows, blocks, space), blocks, hidden)
        # Any other block that could match the best so far is counted too, so the best is exact.
        best = max(as_int(space.ranked[0]["score"] if pooled else 1), as_int(FAINT * rows))
        if _could_reach(best, space) > blocks:
            blocks = _list_blocks(best, as_int(len(space.bounds)), space)
            digits = _count_blocks(index, rows, blocks, space)
            pooled = _pool_the_best(space, digits, blocks, hidden)
        chosen = _choose(kinship, space.ranked[:pooled], candidates[used:])
        for place in range(used, used + chosen):
            candidates[place]["query"] = query
        used += chosen
    return used


@step
def _list_rows(found: int, sampler: Sampler, space: _Workspace) -> int:
    rows = 0
    for place in range(min(found, MOST_ROWS)):
        row = sampler.rows[place if found <= MOST_ROWS else place * found // MOST_ROWS]
        space.rows[rows] = row
        rows += not space.taken[row]
        space.taken[row] = True
    for place in range(rows):
        space.taken[space.rows[place]], space.numbers[place] = False, place + 1
    return rows


@step
def _bound_blocks(index: Index, rows: int, hidden: tuple[int, int], space: _Workspace) -> None:
    blocks, running = len(space.bounds), space.planes[DIGITS]
    digits = count_holders(index.groups, space.rows, rows, blocks, space.planes)
    first, last = -(-hidden[0] // GROUP), hidden[1] // GROUP
    for block in range(blocks):
        running[block] = outside(first, last, block)
    largest_counts(space.planes, digits, running, space.bounds)


@step
def _best_blocks(space: _Workspace) -> int:
    """List the `BEST_BLOCKS` with the highest bounds, or all that have any."""
    histogram = space.histogram
    for bound in range(len(histogram)):
        histogram[bound] = 0
    for bound in space.bounds:
        histogram[bound] += 1
    least, room = as_int(MOST_ROWS), as_int(BEST_BLOCKS)
    while least > 1 and histogram[least] < room:
        least, room = least - 1, room - histogram[least]
    return _list_blocks(least, room, space)


@step
def _list_blocks(least: int, most_ties: int, space: _Workspace) -> int:
    """List the blocks whose bound is over `least`, and so many of those that just reach it."""
    count = 0
    for block in range(len(space.bounds)):
        space.blocks[count], bound = block, space.bounds[block]
        most_ties -= bound == least
        count += (bound > least) | (bound == least) & (most_ties >= 0)
    return count


@step
def _could_reach(score: int, space: _Workspace) -> int:
    count = 0
    for block in range(len(space.bounds)):
        count += space.bounds[block] >= score
    return count


@step
def _count_blocks(index: Index, rows: int, blocks: int, space: _Workspace) -> int:
    """Leave the counts of the listed blocks side by side in the planes. Return their digits."""
    digits, total, words = 0, index.bits.shape[1], space.words
    for first in range((blocks - 1) // BEST_BLOCKS * BEST_BLOCKS, -1, -BEST_BLOCKS):
        some = space.blocks[first : min(first + BEST_BLOCKS, blocks)]
        # A row that no group of a block holds is not fetched: the empty row is at hand.
        for number in range(rows):
            held = index.groups[np.uint64(space.rows[number])]
            for place in range(len(some)):
                row = space.rows[number] * (held[np.uint64(some[place])] != 0)
                space.lines[number, place] = line = (some[place] * total + row) * BLOCK_WORDS
                prefetch(words, line)
        for number in range(rows):
            target = space.gathered[number + 1]
            for place in range(len(some)):
                line, start = np.uint64(space.lines[number, place]), np.uint64(place * BLOCK_WORDS)
                for word in range(BLOCK_WORDS):
                    target[start + np.uint64(word)] = words[line + np.uint64(word)]
        width = len(some) * BLOCK_WORDS
        digits = count_holders(space.gathered, space.numbers, rows, width, space.planes)
        # The last blocks went first, so each lot moves up to where no other will be counted.
        for digit in range(digits if first else 0):
            for word in range(width):
                space.planes[digit, first * BLOCK_WORDS + word] = space.planes[digit, word]
    return digits


@step
def _pool_the_best(space: _Workspace, digits: int, blocks: int, hidden: tuple[int, int]) -> int:
    """Sort the best slots, with all that tie with the last, into `ranked`. Return how many.

    The least count of the pool is found a digit at a time, from the highest. `above` marks the
    slots known to be over it, and `level` those that equal it so far.
    """
    planes, histogram = space.planes, space.histogram
    above, level = planes[DIGITS], planes[DIGITS + 1][: blocks * BLOCK_WORDS]
    for i in range(len(level)):
        above[i], level[i] = 0, outside(hidden[0], hidden[1], _word_of(i, space))
    least = 0
    for digit in range(digits - 1, -1, -1):
        plane, enough = planes[digit], 0
        for i in range(len(level)):
            enough += count_ones(above[i] | level[i] & plane[i])
        # All ones if too few have this digit set: those are then above, and the rest level.
        short = -as_int(enough < POOL)
        least |= ~short & 1 << digit
        for i in range(len(level)):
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
            space.pool[pooled]["slot"] = _word_of(i, space) * WORD + place
            space.pool[pooled]["score"] = score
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


@hot_step
def _word_of(counted: int, space: _Workspace) -> int:
    """Return which word of slots a word of the planes stands for."""
    return space.blocks[counted // BLOCK_WORDS] * BLOCK_WORDS + counted % BLOCK_WORDS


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
