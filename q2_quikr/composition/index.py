"""Which references hold each 8-mer, and the shortlist that this gives a read."""

from typing import NamedTuple

import numpy as np

from ..runtime.jit import kernel, step
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import Sequences, offsets_of
from .octamers import LOW_COMPLEXITY, OCTAMERS, OTHER_STRAND, list_distinct_octamers

SHORTLIST = 32
# Room for further lineages that score as well as the best, since any of them may tie with it.
MAX_SHORTLIST = 256
_NEAR_BEST = 4
# An 8-mer that one reference in this many holds is quicker to add up as bits than as a list.
_COMMON = 64
_REFERENCES_PER_TASK = 2048
_ROWS_AT_ONCE = 7


class Index(NamedTuple):
    """The references by 8-mer.

    Attributes
    ----------
    row_of, bits
        A common 8-mer's row of `bits` has a bit for each reference. Row 0 is empty, and is the
        row of every rare 8-mer.
    starts, slots
        A rare 8-mer's references are `slots[starts[octamer]:starts[octamer + 1]]`. A slot is a
        place among the scores, which are kept bit by bit: `reference % 8 * width + reference // 8`.
    strand_votes
        How strongly each 8-mer speaks for the references' strand.
    """

    row_of: np.ndarray
    bits: np.ndarray
    starts: np.ndarray
    slots: np.ndarray
    strand_votes: np.ndarray


class Scratch(NamedTuple):
    """One thread's working space for `shortlist`."""

    scores: np.ndarray
    lanes: np.ndarray
    sums: np.ndarray
    rows: np.ndarray
    peaks: np.ndarray
    histogram: np.ndarray
    contenders: np.ndarray
    ranked: np.ndarray


def build_index(sequences: Sequences, jobs: int = 1) -> Index:
    parts = slices(len(sequences), _REFERENCES_PER_TASK)
    offsets = [sequences.offsets[part.start : part.stop + 1] for part in parts]
    counts = np.array(list(map_in_threads(lambda o: _holders(sequences.codes, o), offsets, jobs)))
    holders = counts.sum(axis=0, dtype=np.int64)
    common = holders * _COMMON > max(len(sequences), _COMMON)
    starts = offsets_of(holders * ~common)
    worth = np.rint(8 * np.log1p(holders)).astype(np.int8) * ~LOW_COMPLEXITY
    index = Index(
        row_of=(np.cumsum(common) * common).astype(np.uint32),
        bits=np.zeros((common.sum() + 1, -(-len(sequences) // 256) * 32), np.uint8),
        starts=starts,
        slots=np.empty(starts[-1], np.uint32),
        strand_votes=worth - worth[OTHER_STRAND],
    )
    # Each task fills its own bytes of `bits` and its own stretch of every list.
    earlier = np.cumsum(counts, axis=0, dtype=np.int32) - counts

    def fill(task: int) -> None:
        cursors = starts[:-1] + earlier[task]
        _fill(sequences.codes, offsets[task], parts[task].start, cursors, index)

    list(map_in_threads(fill, range(len(parts)), jobs))
    return index


def shortlist_scratch(index: Index) -> Scratch:
    width = index.bits.shape[1]
    return Scratch(
        scores=np.empty(8 * width, np.uint16),
        lanes=np.empty(8 * width, np.uint8),
        sums=np.empty((3, width), np.uint8),
        rows=np.empty(OCTAMERS + _ROWS_AT_ONCE, np.uint32),
        peaks=np.empty(width, np.uint16),
        histogram=np.empty(OCTAMERS + 1, np.int32),
        contenders=np.empty(8 * width, np.int64),
        ranked=np.empty(8 * width, np.int64),
    )


@kernel
def _holders(codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    seen, octamers = np.zeros(OCTAMERS, np.uint8), np.empty(OCTAMERS + 1, np.uint16)
    holders = np.zeros(OCTAMERS, np.uint16)
    for index in range(len(offsets) - 1):
        found = list_distinct_octamers(codes[offsets[index] : offsets[index + 1]], seen, octamers)
        for octamer in octamers[:found]:
            holders[octamer] += 1
    return holders


@kernel
def _fill(
    codes: np.ndarray, offsets: np.ndarray, first: int, cursors: np.ndarray, index: Index
) -> None:
    seen, octamers = np.zeros(OCTAMERS, np.uint8), np.empty(OCTAMERS + 1, np.uint16)
    rare = np.empty(OCTAMERS + 1, np.uint16)
    row_of, bits, slots = index.row_of, index.bits, index.slots
    # Gathering 64 references in a word per row spares most scattered writes to `bits`.
    words = np.zeros(len(bits), np.int64)
    bits_as_words = bits.view(np.int64)
    for place in range(len(offsets) - 1):
        reference = first + place
        found = list_distinct_octamers(codes[offsets[place] : offsets[place + 1]], seen, octamers)
        rare_found = 0
        for octamer in octamers[:found]:
            row = row_of[octamer]
            words[row] |= 1 << reference % 64
            rare[np.uint64(rare_found)] = octamer
            rare_found += row == 0
        slot = reference % 8 * bits.shape[1] + reference // 8
        for octamer in rare[:rare_found]:
            slots[np.uint64(cursors[octamer])] = slot
            cursors[octamer] += 1
        if reference % 64 == 63 or place == len(offsets) - 2:
            for row in range(1, len(words)):
                bits_as_words[row, reference // 64] = words[row]
                words[row] = 0


@step
def shortlist(
    index: Index, lineage_of: np.ndarray, octamers: np.ndarray, scratch: Scratch, chosen: np.ndarray
) -> int:
    """Write the references that hold most of `octamers` to `chosen`, and return how many."""
    _score(index, octamers, scratch)
    ranked = scratch.ranked[: _rank(scratch)]
    found = 0
    for entry in ranked:
        score, reference = entry >> 32, entry & 0xFFFFFFFF
        wanted = True
        if found >= SHORTLIST:
            if found == MAX_SHORTLIST or score < (ranked[0] >> 32) - _NEAR_BEST:
                break
            for earlier in chosen[:found]:
                wanted &= lineage_of[earlier] != lineage_of[reference]
        if wanted:
            chosen[found] = reference
            found += 1
    return found


@step
def _score(index: Index, octamers: np.ndarray, scratch: Scratch) -> None:
    scores, lanes, rows = scratch.scores, scratch.lanes, scratch.rows
    for slot in range(len(scores)):
        scores[slot] = 0
    common = 0
    for octamer in octamers:
        rows[common] = index.row_of[octamer]
        common += rows[common] > 0
        for slot in index.slots[index.starts[octamer] : index.starts[octamer + 1]]:
            scores[slot] += 1
    while common % _ROWS_AT_ONCE:
        rows[common] = 0
        common += 1
    # Byte counters are the quickest, and hold this many rows before they overflow.
    batch = 255 // _ROWS_AT_ONCE * _ROWS_AT_ONCE
    for start in range(0, common, batch):
        for slot in range(len(lanes)):
            lanes[slot] = 0
        for first in range(start, min(start + batch, common), _ROWS_AT_ONCE):
            _add_rows(index.bits, rows[first:], scratch.sums, lanes)
        for slot in range(len(scores)):
            scores[slot] += lanes[slot]


@step
def _add_rows(bits: np.ndarray, rows: np.ndarray, sums: np.ndarray, lanes: np.ndarray) -> None:
    """Add seven rows of bits to the byte counters, in loops that the compiler can vectorise."""
    width = bits.shape[1]
    a, b, c, d = bits[rows[0]], bits[rows[1]], bits[rows[2]], bits[rows[3]]
    e, f, g = bits[rows[4]], bits[rows[5]], bits[rows[6]]
    ones, twos, fours = sums[0], sums[1], sums[2]
    for i in range(width):
        low, low_carry = _full_adder(a[i], b[i], c[i])
        high, high_carry = _full_adder(d[i], e[i], f[i])
        ones[i], carry = _full_adder(low, high, g[i])
        twos[i], fours[i] = _full_adder(low_carry, high_carry, carry)
    for bit in range(8):
        lane, mask = lanes[bit * width : (bit + 1) * width], np.uint8(1 << bit)
        for i in range(width):
            lane[i] += (
                np.uint8(ones[i] & mask > 0)
                + np.uint8(twos[i] & mask > 0) * 2
                + np.uint8(fours[i] & mask > 0) * 4
            )


@step
def _full_adder(a: int, b: int, c: int) -> tuple[int, int]:
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


@step
def _rank(scratch: Scratch) -> int:
    """Sort every reference that could be shortlisted into `ranked`, as `score << 32 | reference`."""
    scores, peaks, histogram = scratch.scores, scratch.peaks, scratch.histogram
    width = len(peaks)
    # The best score in each group of eight gives a floor without a look at every score.
    for i in range(width):
        peaks[i] = 0
    for bit in range(8):
        lane = scores[bit * width : (bit + 1) * width]
        for i in range(width):
            peaks[i] = max(peaks[i], lane[i])
    best = 0
    for i in range(width):
        best = max(best, peaks[i])
    for score in range(best + 1):
        histogram[score] = 0
    for peak in peaks:
        histogram[peak] += 1
    floor, above = best + 1, 0
    while floor > 1 and (above < SHORTLIST or floor > best - _NEAR_BEST):
        floor -= 1
        above += histogram[floor]
        histogram[floor] = 0

    found = 0
    for i in range(width):
        if peaks[i] >= floor:
            for bit in range(8):
                score = np.int64(scores[bit * width + i])
                if score >= floor:
                    scratch.contenders[found] = score << 32 | 8 * i + bit
                    histogram[score] += 1
                    found += 1
    above = 0
    for score in range(best, floor - 1, -1):
        histogram[score], above = above, above + histogram[score]
    for entry in scratch.contenders[:found]:
        scratch.ranked[histogram[entry >> 32]] = entry
        histogram[entry >> 32] += 1
    return found
