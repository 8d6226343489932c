"""Finding primers in sequences, and the region that a pair of them amplifies."""

from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, kernel_in_place
from ..runtime.threads import map_in_threads, slices
from .codes import AMBIGUOUS, COMPLEMENT, Sequences
from .cutting import cut
from .tuning import BASES_PER_MISMATCH

MIN_PRIMER_LENGTH = 10
MAX_PRIMER_LENGTH = 60
# Below this share of matching references, the primers are wrong rather than selective.
MIN_MATCHED_SHARE = 0.05
_SEQUENCES_PER_TASK = 2048

_IUPAC = {
    "A": "A", "C": "C", "G": "G", "T": "T", "U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT",
    "K": "GT", "M": "AC", "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT", "I": "ACGT",
}  # fmt: skip


NO_SITE = -1
SITE = np.dtype([("end", np.int64), ("misses", np.int64)])


class _Search(NamedTuple):
    """`accepts` has, for each base code, a bit for each place of the primer that accepts it."""

    accepts: np.ndarray
    length: int
    most_misses: int
    gaps: bool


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
    gaps: bool = False,
) -> np.ndarray:
    """Return the `SITE` of a primer's best match within `starts:ends` of each sequence.

    Of equal matches the first is taken. Where there is none, its end is `NO_SITE`.
    """
    offsets = sequences.offsets
    firsts, lasts = offsets[:-1] + starts, np.minimum(offsets[:-1] + ends, offsets[1:])
    accepts = (1 << np.arange(len(allowed), dtype=np.int64)) @ allowed
    search = _Search(accepts, len(allowed), min(3, len(allowed) // BASES_PER_MISMATCH), gaps)
    sites: np.ndarray = np.empty(len(sequences), SITE)
    _find_sites(sequences.codes, firsts, lasts, search, sites)
    sites["end"] -= offsets[:-1] * (sites["end"] != NO_SITE)
    return sites


def allowed_bases(primer: str | None) -> np.ndarray:
    """Return a row per primer position, marking the base codes that it accepts."""
    letters = "".join((primer or "").upper().split())
    unknown = sorted(set(letters) - set(_IUPAC))
    if unknown:
        raise ValueError(
            f"The primer {primer!r} holds {', '.join(map(repr, unknown))}. "
            "Give its sequence alone, in IUPAC letters, such as GTGYCAGCMGCCGCGGTAA."
        )
    if letters and not MIN_PRIMER_LENGTH <= len(letters) <= MAX_PRIMER_LENGTH:
        raise ValueError(
            f"The primer {primer!r} has {len(letters)} bases. Give {MIN_PRIMER_LENGTH} to "
            f"{MAX_PRIMER_LENGTH}: the part that binds the gene, without adapter or barcode."
        )
    rows = [[base in _IUPAC[letter] for base in "ACGTN"] for letter in letters]
    return np.array(rows, bool).reshape(-1, 5)


def other_strand(allowed: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(allowed[::-1, COMPLEMENT])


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
    whole, gaps = 1 << search.length - 1, -as_int(search.gaps)
    within = 2 * whole - 1
    for row in range(len(sites)):
        end, fewest = NO_SITE, search.most_misses + 1
        exact = one = two = three = unread = 0
        for position in range(firsts[row], lasts[row]):
            accepts = search.accepts[codes[position]]
            unread += codes[position] == AMBIGUOUS
            was_exact, was_one, was_two = exact, one, two
            exact = (exact << 1 | 1) & accepts
            # A miss is a substitution; or with gaps, a base that only one of the two has.
            one = one << 1 & accepts | was_exact << 1 | 1 | gaps & (was_exact | exact << 1)
            two = two << 1 & accepts | was_one << 1 | 1 | gaps & (was_one | one << 1)
            three = three << 1 & accepts | was_two << 1 | 1 | gaps & (was_two | two << 1)
            one, two, three = one & within, two & within, three & within
            if three & whole:
                misses = 0 if exact & whole else 1 if one & whole else 2 if two & whole else 3
                # Where a primer accepts unread bases, a run of them must not pass for it.
                if misses < fewest and (
                    3 * unread <= search.length or not search.accepts[AMBIGUOUS]
                ):
                    end, fewest = position + 1, misses
                    if misses == 0:
                        break
        sites[row]["end"], sites[row]["misses"] = end, fewest
