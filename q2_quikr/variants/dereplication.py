"""A stream of inserts to the distinct ones, each with its count."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from ..library.preparation import QUALITIES, TALLY, Inserts
from ..library.trimming import SET_ASIDE
from ..runtime.bits import prefetch
from ..runtime.jit import kernel_in_place, step
from ..runtime.threads import map_in_threads
from ..sequences.packed import BLOCK, SPARE_BLOCKS, START, Packed, blocks_in, pack, start_of, unpack

_LOOKAHEAD = 8
_MOVED_BYTES = 1 << 25
# Where qualities are flat, many reads have the same grades, which are half of a read.
_KEPT_GRADES = np.dtype([("hash", np.int64), ("start", np.int64)])
_REMEMBERED_GRADES = 1 << 10


@dataclass(frozen=True)
class DistinctReads:
    """One amplicon's reads in a sample. Two are the same if their bases and grades are.

    Attributes
    ----------
    tallies
        The `TALLY` of each, with `flipped` and `primed` counted over its copies.
    qualities
        A histogram of the reads' qualities.
    """

    packed: Packed
    copies: np.ndarray
    tallies: np.ndarray
    qualities: np.ndarray

    def thinned(self, count: int) -> "DistinctReads":
        """Return some of them, chosen by their content."""
        if len(self.copies) <= count:
            return self
        rows = np.argpartition(self.tallies["hash"], count)[:count]
        packed = pack(unpack(self.packed, rows))
        return DistinctReads(packed, self.copies[rows], self.tallies[rows], self.qualities)


class _Store(NamedTuple):
    """Arrays with room to spare, a table from hashes to rows, counted from 1, and recent grades."""

    packed: Packed
    copies: np.ndarray
    tallies: np.ndarray
    table: np.ndarray
    grades: np.ndarray


class _Filled(NamedTuple):
    reads: int
    blocks: int


@dataclass(frozen=True)
class SampleReads:
    """The distinct reads of each group, and how many reads were set aside for each reason."""

    groups: dict[int, DistinctReads]
    set_aside: Counter[int]


def dereplicate(batches: Iterable[Inserts], jobs: int = 1) -> SampleReads:
    """Memory follows the distinct reads, whatever the number of batches.

    Reads are told apart by a 64-bit hash: ten million collide in one sample of 370,000. One
    thread looks those up, and the others copy the new reads, which takes longer.
    """
    shelves: dict[int, _Shelf] = defaultdict(_Shelf)
    set_aside: Counter[int] = Counter()
    qualities = np.zeros(QUALITIES, np.int64)

    def copyings() -> Iterator[Callable[[], None]]:
        for batch in batches:
            qualities[:] += batch.qualities
            lowest = min(SET_ASIDE)
            for group in (np.flatnonzero(np.bincount(batch.groups - lowest)) + lowest).tolist():
                rows = np.flatnonzero(batch.groups == group)
                if group in SET_ASIDE:
                    set_aside[group] += len(rows)
                else:
                    yield shelves[group].add(batch, rows)

    list(map_in_threads(lambda copy: copy(), copyings(), jobs))
    return SampleReads(
        {group: shelves[group].close(qualities) for group in sorted(shelves)}, set_aside
    )


class _Shelf:
    """One group's distinct reads so far."""

    def __init__(self) -> None:
        packed = Packed(np.zeros(0, BLOCK), np.zeros(0, START), np.zeros(0, np.int64))
        table, grades = np.zeros(0, np.int32), np.zeros(_REMEMBERED_GRADES, _KEPT_GRADES)
        self._store = _Store(packed, np.zeros(0, np.int64), np.zeros(0, TALLY), table, grades)
        self._filled = _Filled(0, 0)
        self._copied: list[Event] = []

    def add(self, batch: Inserts, rows: np.ndarray) -> Callable[[], None]:
        """Count some reads. Return what copies the new ones: start it before adding more."""
        (packed, copies, tallies, table, grades), (size, used) = self._store, self._filled
        most, entered = size + len(rows), size
        if 2 * most >= len(table):
            table, entered = np.full(4 << most.bit_length(), 0, np.int32), 0
        needed = used + len(batch.packed.blocks)
        # An array cannot move while it is being filled.
        while needed > len(packed.blocks) and self._copied:
            self._copied.pop().wait()
        blocks, starts = _with_room(packed.blocks, needed), _with_room(packed.starts, most)
        packed = Packed(blocks, starts, _with_room(packed.lengths, most))
        copies, tallies = _with_room(copies, most), _with_room(tallies, most)
        self._store = _Store(packed, copies, tallies, table, grades)
        self._filled = _add(self._store, entered, self._filled, batch, rows)
        places, copied = starts[size : self._filled.reads].view(np.int64).copy(), Event()
        self._copied.append(copied)

        def copy() -> None:
            try:
                _copy(batch.packed, rows, places.view(START), blocks)
            finally:
                copied.set()

        return copy

    def close(self, qualities: np.ndarray) -> DistinctReads:
        (packed, copies, tallies, _, _), (size, used) = self._store, self._filled
        packed.blocks.resize(used + SPARE_BLOCKS, refcheck=False)
        kept = Packed(packed.blocks, packed.starts[:size], packed.lengths[:size])
        return DistinctReads(kept, copies[:size], tallies[:size], qualities)


def _with_room(array: np.ndarray, length: int) -> np.ndarray:
    if length <= len(array):
        return array
    # Pages that stay untouched take no memory, though a cluster may count them against its limit.
    grown = np.empty(length * (16 if array.nbytes < _MOVED_BYTES else 3), array.dtype)
    # The old array shrinks as it is copied, so that the two are never both held.
    while len(array):
        start = max(len(array) - _MOVED_BYTES // array.itemsize, 0)
        grown[start : len(array)].view(np.uint8)[:] = array[start:].view(np.uint8)
        array.resize(start, refcheck=False)
    return grown


@kernel_in_place
def _add(
    store: _Store, entered: int, before: _Filled, batch: Inserts, usable: np.ndarray
) -> _Filled:
    """Count the usable reads, put the new ones first, and find room for those."""
    kept, tallies, (size, used) = store.packed, batch.tallies, before
    for row in range(entered, size):
        store.table[_slot_of(store.table, store.tallies, store.tallies[row]["hash"])] = row + 1
    for place in range(len(usable)):
        coming = tallies[usable[min(place + _LOOKAHEAD, len(usable) - 1)]]
        prefetch(store.table, coming["hash"] & len(store.table) - 1)
        read = usable[place]
        slot = _slot_of(store.table, store.tallies, tallies[read]["hash"])
        if store.table[slot]:
            tally = store.tallies[store.table[slot] - 1]
            tally["flipped"] += tallies[read]["flipped"]
            tally["primed"] += tallies[read]["primed"]
        else:
            kept.lengths[size], usable[size - before.reads] = batch.packed.lengths[read], read
            blocks, key = blocks_in(kept.lengths[size]), batch.grade_hashes[read]
            kept.starts[size]["codes"], used = used, used + blocks
            grades = store.grades[key >> 32 & _REMEMBERED_GRADES - 1]
            if grades["hash"] != key:
                grades["hash"], grades["start"], used = key, used, used + blocks
            kept.starts[size]["grades"] = grades["start"]
            store.tallies[size], store.copies[size] = tallies[read], 0
            size += 1
            store.table[slot] = size
        store.copies[store.table[slot] - 1] += 1
    return _Filled(size, used)


@kernel_in_place
def _copy(batch: Packed, rows: np.ndarray, places: np.ndarray, blocks: np.ndarray) -> None:
    """A read's own grades follow its codes, and those that it shares came earlier."""
    for new in range(len(places)):
        codes, grades = places[new]["codes"], places[new]["grades"]
        size = blocks_in(batch.lengths[rows[new]]) * (1 + (grades > codes))
        source, target = batch.blocks[start_of(batch, rows[new]).codes :], blocks[codes:]
        for block in range(size):
            target[block] = source[block]


@step
def _slot_of(table: np.ndarray, tallies: np.ndarray, key: int) -> int:
    """Return the slot that holds a hash, or else the empty one where it belongs."""
    slot = key & len(table) - 1
    while table[slot] and tallies[table[slot] - 1]["hash"] != key:
        slot = slot + 1 & len(table) - 1
    return slot
