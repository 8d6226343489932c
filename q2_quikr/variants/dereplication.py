"""A stream of inserts to the distinct ones, each with its count."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..library.preparation import QUALITIES, TALLY, Inserts
from ..runtime.bits import prefetch
from ..runtime.jit import kernel_in_place, step
from ..sequences.packed import BLOCK, Packed

_LOOKAHEAD = 8
_COPIED_BYTES = 1 << 28


@dataclass(frozen=True)
class DistinctReads:
    """A sample's usable reads. Two are the same if their bases and grades are.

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
    too_short: int


class _Store(NamedTuple):
    """Arrays with room to spare, and a table from hashes to rows, counted from 1."""

    packed: Packed
    copies: np.ndarray
    tallies: np.ndarray
    table: np.ndarray


def dereplicate(batches: Iterable[Inserts]) -> DistinctReads:
    """Memory follows the distinct reads, whatever the number of batches.

    Reads are told apart by a 64-bit hash: ten million collide in one sample of 370,000.
    """
    packed = Packed(np.zeros(1, BLOCK), np.zeros(1, np.int64), np.zeros(0, np.int64))
    store = _Store(packed, np.zeros(0, np.int64), np.zeros(0, TALLY), np.zeros(0, np.int32))
    size, too_short, qualities = 0, 0, np.zeros(QUALITIES, np.int64)
    for batch in batches:
        most, entered, table = size + len(batch.usable), size, store.table
        if 2 * most >= len(table):
            table, entered = np.full(4 << most.bit_length(), 0, np.int32), 0
        blocks = _with_room(packed.blocks, packed.starts[size] + len(batch.packed.blocks))
        packed = Packed(
            blocks, _with_room(packed.starts, most + 1), _with_room(packed.lengths, most)
        )
        store = _Store(
            packed, _with_room(store.copies, most), _with_room(store.tallies, most), table
        )
        size = _add(store, entered, size, batch.packed, batch.tallies, batch.usable)
        too_short += len(batch.tallies) - len(batch.usable)
        qualities += batch.qualities
    packed.blocks.resize(packed.starts[size] + 2, refcheck=False)
    kept = Packed(packed.blocks, packed.starts[: size + 1], packed.lengths[:size])
    return DistinctReads(kept, store.copies[:size], store.tallies[:size], qualities, too_short)


def _with_room(array: np.ndarray, length: int) -> np.ndarray:
    if length <= len(array):
        return array
    if array.nbytes >= _COPIED_BYTES:
        # Growing in place is slower, but never holds the array twice.
        array.resize(length + length // 8, refcheck=False)
        return array
    # Pages that stay untouched take no memory.
    grown = np.empty(
        max(min(16 * length, _COPIED_BYTES // array.itemsize + 1), length), array.dtype
    )
    grown.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return grown


@kernel_in_place
def _add(
    store: _Store, entered: int, size: int, batch: Packed, tallies: np.ndarray, usable: np.ndarray
) -> int:
    """Count the usable reads, keep the new ones, and return how many are kept in all."""
    kept = store.packed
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
            first, blocks = kept.starts[size], batch.starts[read + 1] - batch.starts[read]
            for block in range(blocks):
                kept.blocks[first + block] = batch.blocks[batch.starts[read] + block]
            kept.starts[size + 1], kept.lengths[size] = first + blocks, batch.lengths[read]
            store.tallies[size], store.copies[size] = tallies[read], 0
            size += 1
            store.table[slot] = size
        store.copies[store.table[slot] - 1] += 1
    return size


@step
def _slot_of(table: np.ndarray, tallies: np.ndarray, key: int) -> int:
    """Return the slot that holds a hash, or else the empty one where it belongs."""
    slot = key & len(table) - 1
    while table[slot] and tallies[table[slot] - 1]["hash"] != key:
        slot = slot + 1 & len(table) - 1
    return slot
