"""Finding primers in sequences, and the region that a pair of them amplifies."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..runtime.bits import count_ones
from ..runtime.jit import kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from .codes import AMBIGUOUS, Sequences
from .cutting import cut
from .iupac import MAX_PRIMER_LENGTH, allowed_bases, other_strand
from .tuning import BASES_PER_MISMATCH

# Below this share of matching references, the primers are wrong rather than selective.
MIN_MATCHED_SHARE = 0.05
_SEQUENCES_PER_TASK = 2048

NO_SITE = -1
SITE = np.dtype([("end", np.int64), ("misses", np.int64)])


class _Search(NamedTuple):
    """`accepts` has, for each base code, a bit for each place of the primer that accepts it."""

    accepts: np.ndarray
    length: int
    most_misses: int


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
    return _sites(_find_sites, sequences, allowed, starts, ends, misses)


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
    return _sites(_find_gapped_sites, sequences, allowed, 0, ends, most_edits, costs)


def most_misses(allowed: np.ndarray) -> int:
    return min(3, len(allowed) // BASES_PER_MISMATCH)


def _sites(
    find: Callable[..., None],
    sequences: Sequences,
    allowed: np.ndarray,
    starts: np.ndarray | int,
    ends: np.ndarray | int,
    most: int,
    *more: int,
) -> np.ndarray:
    offsets = sequences.offsets
    firsts, lasts = offsets[:-1] + starts, np.minimum(offsets[:-1] + ends, offsets[1:])
    accepts = (1 << np.arange(len(allowed), dtype=np.int64)) @ allowed
    sites: np.ndarray = np.empty(len(sequences), SITE)
    find(sequences.codes, firsts, lasts, _Search(accepts, len(allowed), most), sites, *more)
    sites["end"] -= offsets[:-1] * (sites["end"] != NO_SITE)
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
    codes: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, search: _Search, sites: np.ndarray
) -> None:
    """Shift-And (Wu and Manber 1992): bit `j` of `two` says that the primer's first `j + 1` bases
    match those just read with at most two misses. Each new base shifts every such match along.
    """
    whole = 1 << search.length - 1
    within = 2 * whole - 1
    for row in range(len(sites)):
        end, fewest = NO_SITE, search.most_misses + 1
        exact = one = two = three = unread = 0
        for position in range(firsts[row], lasts[row]):
            accepts = search.accepts[codes[position]]
            unread += codes[position] == AMBIGUOUS
            three = (three << 1 & accepts | two << 1 | 1) & within
            two = (two << 1 & accepts | one << 1 | 1) & within
            one = (one << 1 & accepts | exact << 1 | 1) & within
            exact = (exact << 1 | 1) & accepts
            if three & whole:
                misses = 0 if exact & whole else 1 if one & whole else 2 if two & whole else 3
                if misses < fewest and _mostly_read(search, unread):
                    end, fewest = position + 1, misses
                    if misses == 0:
                        break
        sites[row]["end"], sites[row]["misses"] = end, fewest


@kernel_in_place
def _find_gapped_sites(
    codes: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    search: _Search,
    sites: np.ndarray,
    lacking_costs: int,
) -> None:
    """Myers (1999): a column of edit distances is held as where it goes `up` and `down` by one."""
    top, within = search.length - 1, (1 << search.length) - 1
    for row in range(len(sites)):
        end, fewest, lengthened = NO_SITE, search.most_misses + 1, False
        up, down, edits, unread = lacking_costs, 0, count_ones(lacking_costs), 0
        for position in range(firsts[row], lasts[row]):
            accepts = search.accepts[codes[position]]
            unread += codes[position] == AMBIGUOUS
            level = ((accepts & up) + up ^ up) | accepts
            rises, falls = down | ~(level | up) & within, up & level
            edits += (rises >> top & 1) - (falls >> top & 1)
            rises, level = rises << 1, accepts | down
            up, down = (falls << 1 | ~(level | rises)) & within, rises & level
            if edits < fewest and _mostly_read(search, unread):
                end, fewest, lengthened = position + 1, edits, False
            elif edits == fewest and position == end and not lengthened:
                # A wrong last base is likelier than a missing one.
                end, lengthened = position + 1, True
        sites[row]["end"], sites[row]["misses"] = end, fewest


@step
def _mostly_read(search: _Search, unread: int) -> bool:
    """Where a primer accepts unread bases, a run of them must not pass for it."""
    return 3 * unread <= search.length or not search.accepts[AMBIGUOUS]
