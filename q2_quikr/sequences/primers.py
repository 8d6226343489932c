"""Finding primers in sequences, and the region that a pair of them amplifies."""

from collections.abc import Sequence
from typing import NamedTuple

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
from ..runtime.threads import map_in_threads, slices
from .codes import AMBIGUOUS, Sequences, offsets_of
from .cutting import cut
from .iupac import MAX_PRIMER_LENGTH, allowed_bases, other_strand
from .tuning import BASES_PER_MISMATCH

# Below this share of matching references, the primers are wrong rather than selective.
MIN_MATCHED_SHARE = 0.05
_SEQUENCES_PER_TASK = 2048

NO_SITE = -1
SITE = np.dtype([("end", np.int64), ("misses", np.int64)])


_MOST_MISSES = 3
_CODE_BITS = 1 << np.arange(AMBIGUOUS + 1, dtype=np.uint8)


class _Primers(NamedTuple):
    """Primers end to end. `accepts` has, for each place, a bit for each base code that it takes."""

    accepts: np.ndarray
    offsets: np.ndarray
    most_misses: np.ndarray
    latest_start: int


class _GappedSearch(NamedTuple):
    """`accepts` has, for each base code, a bit for each place of the primer that accepts it.

    `lacking_costs` has a bit for each of its first places that costs an edit to lack.
    """

    accepts: np.ndarray
    length: int
    most_edits: int
    lacking_costs: int


def cut_amplicons(
    sequences: Sequences, f_primer: str | None, r_primer: str | None, jobs: int = 1
) -> tuple[Sequences, np.ndarray]:
    """Cut each sequence to what lies between the primers, on whichever strand holds them.

    Parameters
    ----------
    f_primer, r_primer
        Both 5' to 3', as ordered from a supplier. Without one, that end is left as it is.
        One mismatch is allowed for every eight bases.

    Returns
    -------
    amplicons
        Without the primers, and starting at the forward one.
    matched
        The index in `sequences` of each amplicon.

    Raises
    ------
    ValueError
        If a primer is not DNA, or almost no sequence holds the primers.
    """
    forward, reverse = allowed_bases(f_primer), allowed_bases(r_primer)
    starts, ends, backward = _find_amplicons(sequences, forward, other_strand(reverse), jobs)
    matched = np.flatnonzero(ends > starts)
    if len(matched) < MIN_MATCHED_SHARE * len(sequences):
        raise ValueError(
            f"The primers match only {len(matched):,} of {len(sequences):,} references. "
            + _likely_cause(sequences, f_primer, r_primer)
        )
    if f_primer and r_primer and backward[matched].mean() > 0.9:
        raise ValueError(
            f"The primers look swapped: {f_primer!r} and {r_primer!r} match almost only the "
            "references' other strand. Exchange f_primer and r_primer."
        )
    return cut(sequences, matched, starts[matched], ends[matched], backward[matched]), matched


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
    return _sites(sequences, [allowed], starts, ends, [misses], len(sequences.codes))[0]


def find_sites_of_each(
    sequences: Sequences, primers: Sequence[np.ndarray], latest_start: int
) -> np.ndarray:
    """Return a row of `find_sites` for each of many primers, near the sequences' starts."""
    ends, misses = latest_start + max(map(len, primers)), list(map(most_misses, primers))
    return _sites(sequences, primers, 0, ends, misses, latest_start)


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

    >>> reads = Sequences.from_text(["TTGATTACAGCTCAAA", "TTGATACAGCTCAAA", "CAGCTCAAA", "CTCAAA"])
    >>> find_sites_with_gaps(reads, allowed_bases("GATTACAGCTC"), 99, 2, 6).tolist()
    [(13, 0), (12, 1), (6, 2), (-1, 3)]
    """
    spare = max(len(allowed) - least_overlap, 0)
    places = np.arange(len(allowed) + 1)
    lacking = np.where(places <= spare, -(-places * most_edits // max(spare, 1)), 0)
    steps = np.where(places[1:] <= spare, np.minimum(np.diff(lacking), 1), 1)
    costs = int(steps @ (1 << np.arange(len(allowed), dtype=np.int64)))
    accepts = (1 << np.arange(len(allowed), dtype=np.int64)) @ allowed
    search = _GappedSearch(accepts, len(allowed), most_edits, costs)
    sites: np.ndarray = np.empty(len(sequences), SITE)
    ends = np.minimum(ends, sequences.lengths)
    _find_gapped_sites(sequences.codes, sequences.offsets, ends, search, sites)
    return sites


def most_misses(allowed: np.ndarray) -> int:
    return min(_MOST_MISSES, len(allowed) // BASES_PER_MISMATCH)


def _sites(
    sequences: Sequences,
    primers: Sequence[np.ndarray],
    starts: np.ndarray | int,
    ends: np.ndarray | int,
    misses: list[int],
    latest_start: int,
) -> np.ndarray:
    ends, places = np.minimum(ends, sequences.lengths), offsets_of(np.array([*map(len, primers)]))
    table = _Primers(np.concatenate(primers) @ _CODE_BITS, places, np.array(misses), latest_start)
    sites: np.ndarray = np.empty((len(primers), len(sequences)), SITE)
    window = np.empty(ends.max(initial=0) + WORD, np.uint8)
    _find_sites(sequences.codes, sequences.offsets, (0 * ends + starts, ends), table, window, sites)
    return sites


def _find_amplicons(
    sequences: Sequences, left: np.ndarray, right: np.ndarray, jobs: int
) -> np.ndarray:
    """Return rows of each amplicon's start, end and strand; zeros where there is none."""

    def between(some: Sequences, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        starts, ends, misses = 0 * some.lengths, some.lengths, 0 * some.lengths
        if len(left):
            sites = find_sites(some, left, 0, ends)
            starts, misses = sites["end"], sites["misses"]
        if len(right):
            sites = find_sites(some, right, np.where(starts < 0, ends, starts), ends)
            ends, misses = sites["end"] - len(right), misses + sites["misses"]
        found = (starts >= 0) & (ends > starts)
        return np.array([starts * found, ends * found, np.where(found, misses, MAX_PRIMER_LENGTH)])

    def find(part: slice) -> np.ndarray:
        some = Sequences(sequences.codes, sequences.offsets[part.start : part.stop + 1])
        ahead, behind = between(some, left, right), between(some, *map(other_strand, (right, left)))
        backward = behind[2] < ahead[2]
        return np.vstack([np.where(backward, behind, ahead)[:2], backward])

    tasks = slices(len(sequences), _SEQUENCES_PER_TASK)
    return np.hstack(list(map_in_threads(find, tasks, jobs)))


def _likely_cause(sequences: Sequences, f_primer: str | None, r_primer: str | None) -> str:
    sample = sequences.take(range(0, len(sequences), max(1, len(sequences) // 500)))

    def binds(left: np.ndarray, right: np.ndarray) -> bool:
        starts, ends, _ = _find_amplicons(sample, left, right, jobs=1)
        return bool(np.mean(ends > starts) >= MIN_MATCHED_SHARE)

    if binds(allowed_bases(f_primer), allowed_bases(r_primer)):
        return f"The r_primer {r_primer!r} looks reverse-complemented. Give both 5' to 3'."
    for name, primer in (("f_primer", f_primer), ("r_primer", r_primer)):
        if primer and not binds(allowed_bases(primer), allowed_bases(None)):
            return (
                f"The {name} {primer!r} is not found. It may target another gene or carry an "
                "adapter, or the references may be cut to the region already: then give no primers."
            )
    return "Each primer is found, but they do not face each other. Give both 5' to 3'."


@kernel_in_place
def _find_sites(
    codes: np.ndarray,
    offsets: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    primers: _Primers,
    window: np.ndarray,
    sites: np.ndarray,
) -> None:
    for row in range(sites.shape[1]):
        start, end = bounds[0][row], max(bounds[1][row], 0)
        bases = codes[offsets[row] + start : offsets[row] + end]
        for i in range(len(bases)):
            window[i] = 1 << bases[i]
        for number in range(len(sites)):
            accepts = primers.accepts[primers.offsets[number] : primers.offsets[number + 1]]
            count = min(len(bases) - len(accepts), primers.latest_start) + 1
            found, misses = _best_start(window, count, accepts, primers.most_misses[number])
            site = sites[number, row]
            site["end"] = NO_SITE if found == NO_SITE else start + found + len(accepts)
            site["misses"] = misses


@hot_step
def _best_start(window: np.ndarray, count: int, accepts: np.ndarray, most: int) -> tuple[int, int]:
    """Return the first of `count` starts that has fewest misses, and those. It tries 64 at once.

    A bit of `two` says that its start could still miss two more of the primer's places.
    """
    best, fewest = as_int(NO_SITE), most + 1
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
            if not none:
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
                    best, fewest = start, spare - left
    return best, fewest


@kernel_in_place
def _find_gapped_sites(
    codes: np.ndarray,
    offsets: np.ndarray,
    ends: np.ndarray,
    search: _GappedSearch,
    sites: np.ndarray,
) -> None:
    """Myers (1999): a column of edit distances is held as where it goes `up` and `down` by one."""
    top, within = search.length - 1, (1 << search.length) - 1
    for row in range(len(sites)):
        end, fewest, lengthened = NO_SITE, search.most_edits + 1, False
        up, down, edits, unread = search.lacking_costs, 0, count_ones(search.lacking_costs), 0
        bases = codes[offsets[row] : offsets[row + 1]]
        for position in range(ends[row]):
            accepts = search.accepts[bases[position]]
            unread += bases[position] == AMBIGUOUS and accepts != 0
            level = ((accepts & up) + up ^ up) | accepts
            rises, falls = down | ~(level | up) & within, up & level
            edits += (rises >> top & 1) - (falls >> top & 1)
            rises, level = rises << 1, accepts | down
            up, down = (falls << 1 | ~(level | rises)) & within, rises & level
            if edits < fewest and _mostly_read(search.length, unread):
                end, fewest, lengthened = position + 1, edits, False
            elif edits == fewest and position == end and not lengthened:
                # A wrong last base is likelier than a missing one.
                end, lengthened = position + 1, True
        sites[row]["end"], sites[row]["misses"] = end, fewest


@step
def _mostly_read(length: int, unread: int) -> bool:
    """Where a primer accepts unread bases, a run of them must not pass for it."""
    return 3 * unread <= length
