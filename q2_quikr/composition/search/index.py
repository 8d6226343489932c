"""Which references hold each 8-mer, and the shortlist that this gives a read."""

from typing import NamedTuple

import numpy as np

from ...runtime.jit import as_int, kernel, step
from ...runtime.threads import map_in_threads, slices
from ...runtime.words import EVERY_BYTE
from ...sequences.codes import Sequences, offsets_of
from ...sequences.octamers import LOW_COMPLEXITY, OCTAMERS, OTHER_STRAND, list_distinct_octamers

MAX_SHORTLIST = 256
_NEAR_BEST = 4
# An 8-mer that one reference in this many holds is quicker to add up as bits than as a list.
_COMMON = 64
_REFERENCES_PER_TASK = 2048
_ROWS_AT_ONCE = 8
_ROWS_PER_BYTE = 248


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
    planes: np.ndarray
    lane_words: np.ndarray
    lane_bytes: np.ndarray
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
        bits=np.zeros((common.sum() + 1, -(-len(sequences) // 1024) * 16), np.int64),
        starts=starts,
        slots=np.empty(starts[-1], np.uint32),
        strand_votes=worth - worth[OTHER_STRAND],
    )
    # Each task fills its own words of `bits` and its own stretch of every list.
    earlier = np.cumsum(counts, axis=0, dtype=np.int32) - counts

    def fill(task: int) -> None:
        cursors = starts[:-1] + earlier[task]
        _fill(sequences.codes, offsets[task], parts[task].start, cursors, index)

    list(map_in_threads(fill, range(len(parts)), jobs))
    return index


def shortlist_scratch(index: Index) -> Scratch:
    words = index.bits.shape[1]
    width, lane = 8 * words, np.empty(words, np.int64)
    return Scratch(
        scores=np.empty(8 * width, np.uint16),
        planes=np.empty((10, words), np.int64),
        lane_words=lane,
        lane_bytes=lane.view(np.uint8),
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
    for place in range(len(offsets) - 1):
        reference = first + place
        found = list_distinct_octamers(codes[offsets[place] : offsets[place + 1]], seen, octamers)
        rare_found = 0
        for octamer in octamers[:found]:
            row = row_of[octamer]
            words[row] |= 1 << reference % 64
            rare[np.uint64(rare_found)] = octamer
            rare_found += row == 0
        slot = reference % 8 * 8 * bits.shape[1] + reference // 8
        for octamer in rare[:rare_found]:
            slots[np.uint64(cursors[octamer])] = slot
            cursors[octamer] += 1
        if reference % 64 == 63 or place == len(offsets) - 2:
            for row in range(1, len(words)):
                bits[row, reference // 64] = words[row]
                words[row] = 0


@step
def shortlist(
    index: Index,
    lineage_of: np.ndarray,
    octamers: np.ndarray,
    length: int,
    scratch: Scratch,
    chosen: np.ndarray,
    stands_for: np.ndarray,
) -> int:
    """Write the references that hold most of `octamers` to `chosen`, and return how many.

    Any that score about as well as the best may tie with it, so all of those count, however many.
    Past `length`, one candidate `stands_for` all that have its lineage and score.
    """
    _score(index, octamers, scratch)
    ranked = scratch.ranked[: _rank(scratch, length)]
    found = first_of_score = last_score = 0
    for entry in ranked:
        score, reference = entry >> 32, entry & 0xFFFFFFFF
        if score != last_score:
            first_of_score, last_score = found, score
        place = found
        if found >= length:
            if score < (ranked[0] >> 32) - _NEAR_BEST:
                break
            place = first_of_score
            while place < found and lineage_of[chosen[place]] != lineage_of[reference]:
                place += 1
        if place < found:
            stands_for[place] += 1
        elif found < MAX_SHORTLIST:
            chosen[found], stands_for[found] = reference, 1
            found += 1
    return found


@step
def _score(index: Index, octamers: np.ndarray, scratch: Scratch) -> None:
    """Count each reference's hits, in loops that the compiler can vectorise."""
    scores, rows, planes = scratch.scores, scratch.rows, scratch.planes
    for slot in range(len(scores)):
        scores[slot] = 0
    common = 0
    for octamer in octamers:
        rows[common] = index.row_of[octamer]
        common += rows[common] > 0
        for slot in index.slots[index.starts[octamer] : index.starts[octamer + 1]]:
            scores[slot] += 1
    for padding in range(_ROWS_AT_ONCE):
        rows[common + padding] = 0

    width = 8 * planes.shape[1]
    for start in range(0, common, _ROWS_PER_BYTE):
        for place in range(len(planes)):
            for i in range(planes.shape[1]):
                planes[place, i] = 0
        for first in range(start, min(start + _ROWS_PER_BYTE, common), _ROWS_AT_ONCE):
            _add_rows(index.bits, rows[first:], planes)
        for bit in range(8):
            spread, lane = scratch.lane_words, scores[bit * width : (bit + 1) * width]
            for i in range(len(spread)):
                spread[i] = 0
            for place in range(8):
                plane = planes[place]
                for i in range(len(spread)):
                    spread[i] |= (plane[i] >> bit & EVERY_BYTE) << place
            for i in range(width):
                lane[i] += scratch.lane_bytes[i]


@step
def _add_rows(bits: np.ndarray, rows: np.ndarray, planes: np.ndarray) -> None:
    """Add eight rows to counters whose binary digits are the first eight `planes`."""
    ones, twos, fours, carries = planes[0], planes[1], planes[2], planes[8]
    for half in range(2):
        a, b = bits[rows[4 * half]], bits[rows[4 * half + 1]]
        c, d = bits[rows[4 * half + 2]], bits[rows[4 * half + 3]]
        out = planes[8 + half]
        for i in range(len(ones)):
            low, first = _full_adder(ones[i], a[i], b[i])
            ones[i], second = _full_adder(low, c[i], d[i])
            twos[i], out[i] = _full_adder(twos[i], first, second)
    others = planes[9]
    for i in range(len(ones)):
        fours[i], carries[i] = _full_adder(fours[i], carries[i], others[i])
    for place in range(3, 8):
        plane = planes[place]
        for i in range(len(ones)):
            plane[i], carries[i] = plane[i] ^ carries[i], plane[i] & carries[i]


@step
def _full_adder(a: int, b: int, c: int) -> tuple[int, int]:
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


@step
def _rank(scratch: Scratch, length: int) -> int:
    """Sort all that could be shortlisted into `ranked`, as `score << 32 | reference`."""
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
    while floor > 1 and (above < length or floor > best - _NEAR_BEST):
        floor -= 1
        above += histogram[floor]
        histogram[floor] = 0

    found = 0
    for i in range(width):
        if peaks[i] >= floor:
            for bit in range(8):
                score = as_int(scores[bit * width + i])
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
