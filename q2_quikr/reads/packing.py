"""Reads turned to the references' strand and packed four bases to a byte."""

from typing import NamedTuple

import numpy as np

from ..defaults import MAX_SEQUENCE_LENGTH
from ..defaults.composition import MIN_READ_LENGTH
from ..runtime.jit import as_int, kernel, step
from ..runtime.words import EVERY_BYTE, mix, squeeze, word_at
from ..sequences.codes import AMBIGUOUS, Sequences, offsets_of

_AMBIGUOUS_BITS = AMBIGUOUS * EVERY_BYTE
# Votes from a sample of a read's 8-mers that settle its strand without a look at the rest.
_LANDSLIDE = 300


class PackedReads(NamedTuple):
    """Read `i` fills `words[starts[i]:starts[i + 1]]`, 32 bases to a word.

    An ambiguous base is packed as A, and marked in as many words again after the bases. At least
    one spare word follows the last read. A read that is too short to use has length 0.
    """

    words: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    hashes: np.ndarray


def pack(reads: Sequences, strand_votes: np.ndarray) -> tuple[PackedReads, np.ndarray]:
    """Return the packed reads, and which of them were reverse-complemented."""
    reads.check()
    count = len(reads)
    packed = PackedReads(
        words=np.empty(len(reads.codes) // 16 + 2 * count + 1, np.int64),
        starts=np.zeros(count + 1, np.int64),
        lengths=np.zeros(count, np.int32),
        hashes=np.zeros(count, np.int64),
    )
    flipped = np.zeros(count, bool)
    scratch = np.empty(MAX_SEQUENCE_LENGTH + 32, np.uint8)
    _pack(reads.codes, reads.offsets, strand_votes, scratch, packed, flipped)
    return packed, flipped


def unpack(reads: PackedReads, which: np.ndarray) -> Sequences:
    offsets = offsets_of(reads.lengths[which])
    sequences = Sequences(np.empty(offsets[-1], np.uint8), offsets)
    _unpack(reads, which, sequences.codes, offsets)
    return sequences


@kernel
def _pack(
    codes: np.ndarray,
    offsets: np.ndarray,
    votes: np.ndarray,
    turned: np.ndarray,
    packed: PackedReads,
    flipped: np.ndarray,
) -> None:
    used = 0
    for index in range(len(flipped)):
        read = codes[offsets[index] : offsets[index + 1]]
        length, ambiguous = len(read), 0
        for i in range(length):
            ambiguous += read[i] >> 2
        if length - ambiguous >= MIN_READ_LENGTH:
            flipped[index] = _lies_backward(read, votes)
            if flipped[index]:
                for i in range(length):
                    code = read[np.uint64(length - 1 - i)]
                    turned[i] = code if code == AMBIGUOUS else code ^ 3
            else:
                for i in range(length):
                    turned[i] = read[i]
            for i in range(length, length + 32):
                turned[i] = 0
            state = length
            for plane in range(2 if ambiguous else 1):
                for start in range(0, length, 32):
                    word = 0
                    for part in range(4):
                        eight = word_at(turned, start + 8 * part)
                        word |= squeeze(eight >> 2 if plane else eight) << 16 * part
                    packed.words[used] = word
                    state = mix(state, word)
                    used += 1
            packed.lengths[index], packed.hashes[index] = length, state
        packed.starts[index + 1] = used


@step
def _lies_backward(read: np.ndarray, votes: np.ndarray) -> bool:
    """Whatever is asked of a read is asked of its mirror image, so both get the same strand."""
    last = len(read) - 8
    total = 0
    for stride in (16, 1):
        total = 0
        for start in range(0, last + 1, stride):
            for word in (word_at(read, start), word_at(read, last - start)):
                total += 0 if word & _AMBIGUOUS_BITS else votes[squeeze(word)]
        if abs(total) >= _LANDSLIDE:
            break
    for i in range(len(read)):
        if total:
            break
        mirror = read[len(read) - 1 - i]
        total = (mirror if mirror == AMBIGUOUS else mirror ^ 3) - as_int(read[i])
    return total < 0


@kernel
def _unpack(reads: PackedReads, which: np.ndarray, codes: np.ndarray, offsets: np.ndarray) -> None:
    for place in range(len(which)):
        unpack_one(reads, which[place], codes[offsets[place] :])


@step
def unpack_one(reads: PackedReads, index: int, codes: np.ndarray) -> None:
    length = reads.lengths[index]
    words = reads.words[reads.starts[index] : reads.starts[index + 1]]
    for i in range(length):
        codes[i] = words[i >> 5] >> 2 * (i & 31) & 3
    marks = words[(length + 31) // 32 :]
    for i in range(length if len(marks) else 0):
        if marks[i >> 5] >> 2 * (i & 31) & 1:
            codes[i] = AMBIGUOUS
