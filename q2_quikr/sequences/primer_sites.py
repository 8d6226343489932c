"""Finding where primers match sequences, with and without gaps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..runtime.bits import (
    WORD,
    bytes_between,
    count_ones,
    low_bits,
    trailing_zeros,
    without_lowest_one,
)
from ..runtime.jit import as_int, hot_step, kernel_in_place, step
from .codes import AMBIGUOUS, Sequences, offsets_of
from .tuning import BASES_PER_MISMATCH

NO_SITE = -1
SITE = np.dtype([("end", np.int64), ("misses", np.int64)])


_MOST_MISSES = 3
_PLACES_AT_ONCE = 4
_CODE_BITS = 1 << np.arange(AMBIGUOUS + 1, dtype=np.uint8)


class PrimerTable(NamedTuple):
    """Primers end to end. `accepts` has, for each place, a bit for each base code that it takes."""

    accepts: np.ndarray
    offsets: np.ndarray
    most_misses: np.ndarray


# `accepts` has, for each base code, a bit for each place of the primer that accepts it, and
# `lacking_costs` a bit for each of its first places that costs an edit to lack.
GAPPED_SEARCH = np.dtype(
    [("accepts", np.int64, (AMBIGUOUS + 1,))]
    + [(name, np.int64) for name in ("length", "most_edits", "lacking_costs")]
)


def find_sites(
    sequences: Sequences,
    allowed: np.ndarray,
    starts: np.ndarray | int,
    ends: np.ndarray | int,
    misses: int | None = None,
) -> np.ndarray:
    """Return the `SITE` of a primer's best match within `starts:ends` of each sequence.

    Of equal matches the first is taken. Where there is none, its end is `NO_SITE`. At most
    three `misses` can be allowed.
    """
    misses = most_misses(allowed) if misses is None else misses
    return _sites(sequences, table_of([allowed], [misses]), starts, ends, len(sequences.codes))[0]


def find_sites_of_each(
    sequences: Sequences, primers: Sequence[np.ndarray], latest_start: int
) -> np.ndarray:
    """Return a row of `find_sites` for each of many primers, near the sequences' starts."""
    ends, misses = latest_start + max(map(len, primers)), list(map(most_misses, primers))
    return _sites(sequences, table_of(primers, misses), 0, ends, latest_start)


def find_sites_with_gaps(
    sequences: Sequences,
    allowed: np.ndarray,
    ends: np.ndarray | int,
    most_edits: int,
    least_overlap: int,
) -> np.ndarray:
    """As `find_sites`, from each sequence's start, which may lie inside the primer.

    A match that lacks the primer's first bases is allowed fewer edits, down to none when
    `least_overlap` bases are left.

    >>> from q2_quikr.sequences.iupac import allowed_bases
    >>> reads = Sequences.from_text(["TTGATTACAGCTCAAA", "TTGATACAGCTCAAA", "CAGCTCAAA", "CTCAAA"])
    >>> find_sites_with_gaps(reads, allowed_bases("GATTACAGCTC"), 99, 2, 6).tolist()
    [(13, 0), (12, 1), (6, 2), (-1, 3)]
    """
    search = np.array([gapped_search(allowed, most_edits, least_overlap)], GAPPED_SEARCH)
    sites: np.ndarray = np.empty(len(sequences), SITE)
    ends = np.minimum(ends, sequences.lengths)
    _find_gapped_sites(sequences.codes, sequences.offsets, ends, search, sites)
    return sites


def gapped_search(allowed: np.ndarray, most_edits: int, least_overlap: int) -> tuple[Any, ...]:
    """Return the fields of a `GAPPED_SEARCH`."""
    spare = max(len(allowed) - least_overlap, 0)
    places = np.arange(len(allowed) + 1)
    lacking = np.where(places <= spare, -(-places * most_edits // max(spare, 1)), 0)
    steps = np.where(places[1:] <= spare, np.minimum(np.diff(lacking), 1), 1)
    bits = 1 << np.arange(len(allowed), dtype=np.int64)
    return bits @ allowed, len(allowed), most_edits, steps @ bits


def table_of(primers: Sequence[np.ndarray], misses: Sequence[int]) -> PrimerTable:
    offsets = offsets_of(np.array([*map(len, primers)]))
    return PrimerTable(np.concatenate(primers) @ _CODE_BITS, offsets, np.array(misses))


def most_misses(allowed: np.ndarray) -> int:
    return min(_MOST_MISSES, len(allowed) // BASES_PER_MISMATCH)


def _sites(
    sequences: Sequences,
    primers: PrimerTable,
    starts: np.ndarray | int,
    ends: np.ndarray | int,
    latest_start: int,
) -> np.ndarray:
    ends = np.minimum(ends, sequences.lengths)
    sites: np.ndarray = np.empty((len(primers.most_misses), len(sequences)), SITE)
    bounds, window = (
        (0 * ends + starts, ends, latest_start),
        np.empty(ends.max(initial=0) + WORD, np.uint8),
    )
    _find_sites(sequences.codes, sequences.offsets, bounds, primers, window, sites)
    return sites


@kernel_in_place
def _find_sites(
    codes: np.ndarray,
    offsets: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray, int],
    primers: PrimerTable,
    window: np.ndarray,
    sites: np.ndarray,
) -> None:
    starts, ends, latest_start = bounds
    for row in range(sites.shape[1]):
        size = show(codes[offsets[row] + starts[row] : offsets[row] + max(ends[row], 0)], window)
        for number in range(len(sites)):
            end, misses = best_site(window, size, primers, number, latest_start)
            sites[number, row]["end"] = NO_SITE if end == NO_SITE else starts[row] + end
            sites[number, row]["misses"] = misses


@hot_step
def show(bases: np.ndarray, window: np.ndarray) -> int:
    """Put bases in the window that `best_site` searches, which has a word to spare."""
    for i in range(len(bases)):
        window[i] = 1 << bases[i]
    return len(bases)


@hot_step
def best_site(
    window: np.ndarray, size: int, primers: PrimerTable, number: int, latest_start: int
) -> tuple[int, int]:
    """Return the end and the misses of a primer's first best match. It tries 64 starts at once.

    A bit of `two` says that its start could still miss two more of the primer's places.
    """
    accepts = primers.accepts[primers.offsets[number] : primers.offsets[number + 1]]
    count = min(size - len(accepts), latest_start) + 1
    best, fewest = as_int(NO_SITE), primers.most_misses[number] + 1
    for first in range(0, count, WORD):
        spare, starts = fewest - 1, low_bits(count - first)
        none, one, two, three = (
            starts * (spare >= 0),
            starts * (spare >= 1),
            starts * (spare >= 2),
            starts * (spare >= 3),
        )
        for place in range(len(accepts)):
            hits = ~bytes_between(window, first + place, accepts[place], 0, 0)
            none, one, two, three = (
                none & hits | one,
                one & hits | two,
                two & hits | three,
                three & hits,
            )
            # Asking seldom makes the answer easy to guess.
            if not (none or (place + 1) % _PLACES_AT_ONCE):
                break
        for left in range(_MOST_MISSES if none else -1, -1, -1):
            starts = (none, one, two, three)[left]
            while starts and spare - left < fewest:
                start, starts = first + trailing_zeros(starts), without_lowest_one(starts)
                unread = 0
                for code in (
                    window[: start + len(accepts)] if accepts[0] >> AMBIGUOUS else window[:0]
                ):
                    unread += code >> AMBIGUOUS
                if _mostly_read(len(accepts), unread):
                    best, fewest = start + len(accepts), spare - left
    return best, fewest


@kernel_in_place
def _find_gapped_sites(
    codes: np.ndarray, offsets: np.ndarray, ends: np.ndarray, search: np.ndarray, sites: np.ndarray
) -> None:
    for row in range(len(sites)):
        bases = codes[offsets[row] : offsets[row] + max(ends[row], 0)]
        sites[row]["end"], sites[row]["misses"] = best_gapped_site(bases, search[0])


@step
def best_gapped_site(bases: np.ndarray, search: np.void) -> tuple[int, int]:
    """Myers (1999): a column of edit distances is held as where it goes `up` and `down` by one."""
    length, up = search["length"], search["lacking_costs"]
    top, within, places = length - 1, (1 << length) - 1, search["accepts"]
    end, fewest, lengthened = as_int(NO_SITE), search["most_edits"] + 1, False
    down, edits, unread = 0, count_ones(up), 0
    for position in range(len(bases)):
        accepts = places[bases[position]]
        unread += bases[position] == AMBIGUOUS and accepts != 0
        level = ((accepts & up) + up ^ up) | accepts
        rises, falls = down | ~(level | up) & within, up & level
        edits += (rises >> top & 1) - (falls >> top & 1)
        rises, level = rises << 1, accepts | down
        up, down = (falls << 1 | ~(level | rises)) & within, rises & level
        if edits < fewest and _mostly_read(length, unread):
            end, fewest, lengthened = position + 1, edits, False
        elif edits == fewest and position == end and not lengthened:
            # A wrong last base is likelier than a missing one.
            end, lengthened = position + 1, True
    return end, fewest


@step
def _mostly_read(length: int, unread: int) -> bool:
    """Where a primer accepts unread bases, a run of them must not pass for it."""
    return 3 * unread <= length
