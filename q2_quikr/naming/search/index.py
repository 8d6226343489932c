"""Which references hold each of a sample of the 8-mers, and which long words any of them holds."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...runtime.bits import WORD, bit, bytes_between, prefetch, set_bits, wrapping_product
from ...runtime.jit import as_int, kernel_in_place, step
from ...runtime.threads import map_in_threads, slices
from ...sequences.codes import Sequences
from ...sequences.kmers import NO_KMER, OCTAMER, OCTAMERS, walk

# An 8-mer is sampled if the least of its words of this length, by hash, is its second: an open
# syncmer (Edgar 2021). That is one in four, and they lie more evenly than chance would put them.
_SYNCMER_WORD = 5
# References whose bits fill a cache line of a row.
BLOCK = 512
BLOCK_WORDS = BLOCK // WORD
# References whose bits fill a byte. A block has as many groups as a word has bits.
GROUP = BLOCK // WORD
_BLOCKS_PER_TASK = 16
_FILTER_BITS_PER_BASE = 2
# A reference of so many bases holds about one in a hundred 16-mers, which junk finds by chance.
_BASES_FOR_16_MERS = 1 << 28


class Index(NamedTuple):
    """The references by 8-mer. A reference's place in the index is its slot.

    Attributes
    ----------
    references
        The reference in each slot.
    row_of
        Each sampled 8-mer's row. Row 0 is empty, and is that of every other 8-mer and `NO_KMER`.
    bits, groups
        `bits[block, row]` has a bit for each slot of a block, and `groups[row, block]` one for
        each group of slots, which is set if any of them holds the 8-mer.
    seen, longer
        A Bloom filter of the words that start with a sampled 8-mer, with three bits in one word
        for each; and how many bases more than 16 those have.
    """

    references: np.ndarray
    row_of: np.ndarray
    bits: np.ndarray
    groups: np.ndarray
    seen: np.ndarray
    longer: int


class Sampler(NamedTuple):
    """One thread's space for a sequence's 8-mers, and for those that are sampled.

    Each of these has its start, its row, and the word and bits of `Index.seen` for its long word.
    """

    octamers: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    words: np.ndarray
    bits: np.ndarray


def build_index(sequences: Sequences, order: np.ndarray, jobs: int = 1) -> Index:
    """Index the references so that `order` gives the one in each slot."""
    row_of, blocks = sampled_rows(), -(-len(order) // BLOCK)
    rows, bases = int(row_of.max()) + 1, len(sequences.codes)
    seen_bits = max(_FILTER_BITS_PER_BASE * bases, WORD)
    # Unlike `zeros`, `full` and `empty` ask for large pages, which makes scattered reads quicker.
    index = Index(
        references=order,
        row_of=row_of,
        bits=_cache_lines(blocks * rows).reshape(blocks, rows, BLOCK_WORDS),
        groups=np.empty((rows, blocks), np.int64),
        seen=np.full((1 << seen_bits.bit_length() - 1) // WORD, 0),
        longer=min((bases // _BASES_FOR_16_MERS).bit_length(), OCTAMER),
    )
    longest, octets = sequences.lengths.max(), index.bits.view(np.uint8).reshape(blocks, -1)

    def fill(part: slice) -> None:
        numbers = np.arange(part.start, part.stop)
        _fill(sequences.codes, sequences.offsets, numbers, new_sampler(longest), octets, index)

    list(map_in_threads(fill, slices(blocks, _BLOCKS_PER_TASK), jobs))
    return index


def _cache_lines(count: int) -> np.ndarray:
    """NumPy's own arrays start within a line, and so each row would lie across two."""
    words = np.empty((count + 1) * BLOCK_WORDS, np.int64)
    return words[-words.ctypes.data // words.itemsize % BLOCK_WORDS :][: count * BLOCK_WORDS]


def new_sampler(longest: int) -> Sampler:
    return Sampler(
        *np.empty((2, longest + 2 * OCTAMER), np.int32), *np.empty((3, longest), np.int64)
    )


@cache
def sampled_rows() -> np.ndarray:
    shifts = 2 * np.arange(OCTAMER - _SYNCMER_WORD + 1)[::-1]
    words = np.arange(OCTAMERS)[:, None] >> shifts & 4**_SYNCMER_WORD - 1
    hashes = (words + 1) * 0x9E3779B1 & 0xFFFFFFFF
    sampled = hashes.argmin(axis=1) == 1
    return np.append(np.cumsum(sampled) * sampled, 0).astype(np.uint16)


@step
def sample(sequence: np.ndarray, index: Index, sampler: Sampler) -> int:
    """Fill in a `Sampler`, and return how many 8-mers are sampled."""
    octamers, starts, row_of = sampler.octamers, sampler.starts, index.row_of
    count, found = walk(sequence, as_int(OCTAMER), octamers), 0
    for start in range(count):
        starts[np.uint64(found)] = start
        found += row_of[octamers[start]] > 0
    for beyond in range(2 * OCTAMER):
        octamers[count + beyond] = NO_KMER
    for place in range(found):
        at = np.uint64(starts[place])
        first, second = as_int(octamers[at]), octamers[at + np.uint64(OCTAMER)]
        last = as_int(octamers[at + np.uint64(OCTAMER + index.longer)])
        word = (last << 2 * OCTAMER | first) << 2 * OCTAMER | second
        # The high bits of a product depend on all the bits of its factor.
        hashed = wrapping_product(word, 0x2545F4914F6CDD1D) >> 18
        sampler.rows[place] = row_of[first]
        sampler.words[place] = hashed >> 18 & len(index.seen) - 1
        sampler.bits[place] = 0 if word < 0 else bit(hashed) | bit(hashed >> 6) | bit(hashed >> 12)
        prefetch(index.seen, sampler.words[place])
    return found


@kernel_in_place
def _fill(
    codes: np.ndarray,
    offsets: np.ndarray,
    numbers: np.ndarray,
    sampler: Sampler,
    octets: np.ndarray,
    index: Index,
) -> None:
    """`octets` has each block's bits as bytes."""
    for number in numbers:
        block, own = index.bits[number], octets[number]
        for i in range(len(own)):
            own[i] = 0
        for slot in range(number * BLOCK, min((number + 1) * BLOCK, len(index.references))):
            reference = index.references[slot]
            for place in range(
                sample(codes[offsets[reference] : offsets[reference + 1]], index, sampler)
            ):
                block[np.uint64(sampler.rows[place]), np.uint64(slot % BLOCK // WORD)] |= bit(slot)
                if sampler.bits[place] & ~index.seen[np.uint64(sampler.words[place])]:
                    set_bits(index.seen, sampler.words[place], sampler.bits[place])
        for row in range(len(block)):
            index.groups[row, number] = bytes_between(own, row * WORD, 255, 1, 255)
