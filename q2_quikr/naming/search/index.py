"""Which references hold each of a sample of the 8-mers, and which 16-mers any of them holds."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...runtime.bits import WORD, bit, prefetch, set_bits, wrapping_product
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
_ROOMY_BITS = 1 << 27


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
        A Bloom filter of the 16-mers that start with a sampled 8-mer: two bits in one word.
    """

    references: np.ndarray
    row_of: np.ndarray
    bits: np.ndarray
    seen: np.ndarray


class Sampler(NamedTuple):
    """One thread's space for a sequence's 8-mers, and for those that are sampled.

    Each of these has its start, its row, and the word and bits of `Index.seen` for its 16-mer.
    """

    octamers: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    words: np.ndarray
    bits: np.ndarray


def build_index(sequences: Sequences, order: np.ndarray, jobs: int = 1) -> Index:
    """Index the references so that `order` gives the one in each slot."""
    row_of, blocks = sampled_rows(), -(-len(order) // _BLOCK)
    # The more sequences a reference has, the more of their 16-mers they share.
    seen_bits = max(min(4 * len(sequences.codes), _ROOMY_BITS), len(sequences.codes), WORD)
    # Unlike `zeros`, `full` asks for large pages, which makes scattered reads far quicker.
    index = Index(
        references=order,
        row_of=row_of,
        bits=np.empty((int(row_of.max()) + 1, blocks * _BLOCK // WORD), np.int64),
        seen=np.full((1 << seen_bits.bit_length() - 1) // WORD, 0),
    )
    longest = sequences.lengths.max()

    def fill(part: slice) -> None:
        block = np.full((len(index.bits), _BLOCK // WORD), 0)
        numbers = np.arange(part.start, part.stop)
        _fill(sequences.codes, sequences.offsets, numbers, new_sampler(longest), block, index)

    list(map_in_threads(fill, slices(blocks, _BLOCKS_PER_TASK), jobs))
    return index


def new_sampler(longest: int) -> Sampler:
    return Sampler(*np.empty((2, longest + OCTAMER), np.int32), *np.empty((3, longest), np.int64))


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
    for beyond in range(OCTAMER):
        octamers[count + beyond] = NO_KMER
    for place in range(found):
        first, second = as_int(octamers[starts[place]]), octamers[starts[place] + OCTAMER]
        # The high bits of a product depend on all the bits of its factor.
        hashed = wrapping_product(first << 2 * OCTAMER | second, 0x2545F4914F6CDD1D) >> 26
        sampler.rows[place], sampler.words[place] = (
            row_of[first],
            hashed >> 12 & len(index.seen) - 1,
        )
        sampler.bits[place] = 0 if second == NO_KMER else bit(hashed) | bit(hashed >> 6)
        prefetch(index.seen, sampler.words[place])
    return found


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
            for place in range(
                sample(codes[offsets[reference] : offsets[reference + 1]], index, sampler)
            ):
                block[sampler.rows[place], slot >> 6 & words - 1] |= bit(slot)
                if sampler.bits[place] & ~index.seen[sampler.words[place]]:
                    set_bits(index.seen, sampler.words[place], sampler.bits[place])
        for row in range(len(block)):
            for word in range(words):
                index.bits[row, number * words + word], block[row, word] = block[row, word], 0
