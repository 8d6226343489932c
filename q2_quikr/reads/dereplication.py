"""A stream of reads to its distinct sequences, each with its count."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..runtime.jit import kernel
from ..runtime.threads import stop_if_abandoned
from ..runtime.words import mix
from ..sequences.codes import Sequences
from .packing import PackedReads, pack

# The reads of a batch, or its first and second mates.
Batch = tuple[Sequences, ...]

NO_MATE = -1


@dataclass(frozen=True)
class Fragments:
    """The distinct reads, or distinct pairs, of a sample.

    Attributes
    ----------
    reads, copies
        The distinct sequences, and how often each was seen as either mate.
    mates
        Each fragment's two rows of `reads`; `NO_MATE` where one is absent or too short.
    counts, flipped
        How often each fragment was seen, and how often with its first mate backward.
    """

    reads: PackedReads
    copies: np.ndarray
    mates: np.ndarray
    counts: np.ndarray
    flipped: np.ndarray


def dereplicate(batches: Iterable[Batch], strand_votes: np.ndarray) -> Fragments:
    """Memory follows the distinct sequences, whatever the number of batches."""
    reads, pairs = _DistinctReads(), _Tally()
    for batch in batches:
        stop_if_abandoned()
        packed = [pack(mate, strand_votes) for mate in batch]
        rows = [reads.add(*mate) for mate in packed]
        if len(rows) == 2:
            pairs.add(rows[0] << 32 | rows[1], packed[0][1])
    distinct = reads.finish()
    if pairs.size:
        keys, tally = pairs.keys[: pairs.size], pairs
        mates = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
        mates[distinct.lengths[mates] == 0] = NO_MATE
    else:
        mates, tally = unpaired(distinct), reads.tally
    return Fragments(distinct, reads.tally.totals(), mates, tally.totals(), tally.flipped())


def unpaired(reads: PackedReads) -> np.ndarray:
    """Return the `mates` that make each read a fragment of its own."""
    mates = np.full((len(reads.lengths), 2), NO_MATE)
    mates[:, 0] = np.where(reads.lengths > 0, np.arange(len(mates)), NO_MATE)
    return mates


def _with_room(array: np.ndarray, length: int) -> np.ndarray:
    if length <= len(array):
        return array
    grown = np.zeros(3 * length, array.dtype)
    grown[: len(array)] = array
    return grown


class _Tally:
    """Numbers 64-bit keys in the order they first come, and counts them by strand."""

    def __init__(self) -> None:
        self.size = 0
        self.keys = np.zeros(0, np.int64)
        self._counts = np.zeros(0, np.int64)
        self._table = np.zeros(0, np.int32)

    def add(self, keys: np.ndarray, flipped: np.ndarray) -> np.ndarray:
        most = self.size + len(keys)
        self.keys = _with_room(self.keys, most)
        self._counts = _with_room(self._counts, 2 * most)
        known = 0
        if 2 * most >= len(self._table):
            self._table = np.zeros(4 << most.bit_length(), np.int32)
            known = self.size
        rows = np.empty(len(keys), np.int64)
        self.size = _number(
            self._table, self.keys, self._counts, self.size, known, keys, flipped, rows
        )
        return rows

    def totals(self) -> np.ndarray:
        return self._counts[0 : 2 * self.size : 2] + self.flipped()

    def flipped(self) -> np.ndarray:
        return self._counts[1 : 2 * self.size : 2]


class _DistinctReads:
    """Reads are told apart by a 64-bit hash: ten million collide in one sample of 370,000."""

    def __init__(self) -> None:
        self.tally = _Tally()
        self._words = np.zeros(1, np.int64)
        self._starts = np.zeros(1, np.int64)
        self._lengths = np.zeros(0, np.int32)

    def add(self, batch: PackedReads, flipped: np.ndarray) -> np.ndarray:
        before = self.tally.size
        rows = self.tally.add(batch.hashes, flipped)
        self._words = _with_room(self._words, self._starts[before] + batch.starts[-1] + 1)
        self._starts = _with_room(self._starts, self.tally.size + 1)
        self._lengths = _with_room(self._lengths, self.tally.size)
        _keep_new(batch, rows, before, self.finish())
        return rows

    def finish(self) -> PackedReads:
        size = self.tally.size
        starts = self._starts[: size + 1]
        return PackedReads(self._words, starts, self._lengths[:size], self.tally.keys[:size])


@kernel
def _number(
    table: np.ndarray,
    known_keys: np.ndarray,
    counts: np.ndarray,
    size: int,
    to_reenter: int,
    keys: np.ndarray,
    flipped: np.ndarray,
    rows: np.ndarray,
) -> int:
    mask = len(table) - 1
    for row in range(to_reenter):
        slot = mix(0, known_keys[row]) & mask
        while table[slot]:
            slot = (slot + 1) & mask
        table[slot] = row + 1
    for index in range(len(keys)):
        slot = mix(0, keys[index]) & mask
        while table[slot] and known_keys[table[slot] - 1] != keys[index]:
            slot = (slot + 1) & mask
        if not table[slot]:
            known_keys[size] = keys[index]
            size += 1
            table[slot] = size
        rows[index] = table[slot] - 1
        counts[2 * rows[index] + flipped[index]] += 1
    return size


@kernel
def _keep_new(batch: PackedReads, rows: np.ndarray, size: int, kept: PackedReads) -> None:
    for index in range(len(rows)):
        if rows[index] == size:
            source = batch.words[batch.starts[index] : batch.starts[index + 1]]
            target = kept.words[kept.starts[size] :]
            for i in range(len(source)):
                target[i] = source[i]
            kept.lengths[size] = batch.lengths[index]
            kept.starts[size + 1] = kept.starts[size] + len(source)
            size += 1
