"""Which references hold each of a sample of the 8-mers, and which 16-mers any of them holds."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...runtime.bits import WORD, set_bits, wrapping_product
from ...runtime.jit import as_int, kernel_in_place, step
from ...runtime.threads import map_in_threads, slices
from ...sequences.codes import Sequences
from ...sequences.kmers import NO_KMER, OCTAMER, OCTAMERS, walk

# An 8-mer is sampled if the least of its words of this length, by hash, is its second: an open
# syncmer (Edgar 2021). That is one in four, and they lie more evenly than chance would put them.
_SYNCMER_WORD = 5
# References whose bits fill a cache line of a row.
_BLOCK = 512
_BLOCKS_PER_TASK = 16
_SEEN_BITS_PER_BASE = 2
_MOST_SEEN_BITS = 1 << 30


class Index(NamedTuple):
    """The references by 8-mer. A reference's place in the index is its slot.

    Attributes
    ----------
    references
        The reference in each slot.
    row_of, bits
        Each sampled 8-mer's row of `bits`, which has a bit for each slot. Row 0 is empty, and is
        the row of every other 8-mer and of `NO_KMER`.
    seen
        A bit for the hash of every 16-mer that starts with a sampled 8-mer.
    """

    references: np.ndarray
    row_of: np.ndarray
    bits: np.ndarray
    seen: np.ndarray


class Sampler(NamedTuple):
    """One thread's space for a sequence's 8-mers, and for the starts of those that are sampled."""

    octamers: np.ndarray
    starts: np.ndarray


def build_index(sequences: Sequences, order: np.ndarray, jobs: int = 1) -> Index:
    """Index the references so that `order` gives the one in each slot."""
    row_of, blocks = sampled_rows(), -(-len(order) // _BLOCK)
    seen_bits = min(1 << (_SEEN_BITS_PER_BASE * len(sequences.codes)).bit_length(), _MOST_SEEN_BITS)
    index = Index(
        references=order,
        row_of=row_of,
        bits=np.empty((int(row_of.max()) + 1, blocks * _BLOCK // WORD), np.int64),
        seen=np.zeros(max(seen_bits // 2 // WORD, 1), np.int64),
    )
    longest = sequences.lengths.max()

    def fill(part: slice) -> None:
        block = np.zeros((len(index.bits), _BLOCK // WORD), np.int64)
        numbers = np.arange(part.start, part.stop)
        _fill(sequences.codes, sequences.offsets, numbers, new_sampler(longest), block, index)

    list(map_in_threads(fill, slices(blocks, _BLOCKS_PER_TASK), jobs))
    return index


def new_sampler(longest: int) -> Sampler:
    return Sampler(*np.empty((2, longest + 1), np.int32))


@cache
def sampled_rows() -> np.ndarray:
    shifts = 2 * np.arange(OCTAMER - _SYNCMER_WORD + 1)[::-1]
    words = np.arange(OCTAMERS)[:, None] >> shifts & 4**_SYNCMER_WORD - 1
    hashes = (words + 1) * 0x9E3779B1 & 0xFFFFFFFF
    sampled = hashes.argmin(axis=1) == 1
    return np.append(np.cumsum(sampled) * sampled, 0).astype(np.uint16)


@step
def sample(sequence: np.ndarray, row_of: np.ndarray, sampler: Sampler) -> tuple[int, int]:
    """Fill in a `Sampler`. Return how many 8-mers there are, and how many are sampled."""
    octamers, found = walk(sequence, as_int(OCTAMER), sampler.octamers), 0
    for start in range(octamers):
        sampler.starts[np.uint64(found)] = start
        found += row_of[sampler.octamers[start]] > 0
    return octamers, found


@step
def seen_bit(seen: np.ndarray, octamers: np.ndarray, start: int, count: int) -> tuple[int, int]:
    """Return the word and the bit of `seen` for the 16-mer at `start`; no bit if there is none."""
    if start + OCTAMER >= count or octamers[start + OCTAMER] == NO_KMER:
        return 0, 0
    sixteen = as_int(octamers[start]) << 2 * OCTAMER | octamers[start + OCTAMER]
    # The high bits of a product depend on all the bits of its factor.
    hashed = wrapping_product(sixteen, 0x2545F4914F6CDD1D) >> 32
    return hashed >> 6 & len(seen) - 1, 1 << (hashed & 63)


@kernel_in_place
def _fill(
    codes: np.ndarray,
    offsets: np.ndarray,
    numbers: np.ndarray,
    sampler: Sampler,
    block: np.ndarray,
    index: Index,
) -> None:
    """A block is gathered where it fits in the cache, and then copied to its place in each row."""
    words = _BLOCK // WORD
    for number in numbers:
        for slot in range(number * _BLOCK, min((number + 1) * _BLOCK, len(index.references))):
            reference = index.references[slot]
            count, found = sample(
                codes[offsets[reference] : offsets[reference + 1]], index.row_of, sampler
            )
            for start in sampler.starts[:found]:
                block[index.row_of[sampler.octamers[start]], slot >> 6 & words - 1] |= 1 << (
                    slot & 63
                )
                word, bit = seen_bit(index.seen, sampler.octamers, as_int(start), count)
                if bit & ~index.seen[word]:
                    set_bits(index.seen, word, bit)
        for row in range(len(block)):
            for word in range(words):
                index.bits[row, number * words + word], block[row, word] = block[row, word], 0
