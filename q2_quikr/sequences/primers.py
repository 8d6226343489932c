"""Cutting sequences to the region that a pair of primers amplifies."""

import numpy as np

from ..runtime.jit import kernel
from ..runtime.threads import map_in_threads
from .codes import COMPLEMENT, Sequences

MIN_PRIMER_LENGTH = 10
MAX_PRIMER_LENGTH = 60
# Below this share of matching references, the primers are wrong rather than selective.
MIN_MATCHED_SHARE = 0.05
_BASES_PER_MISMATCH = 8
_SEQUENCES_PER_TASK = 2048

_IUPAC = {
    "A": "A", "C": "C", "G": "G", "T": "T", "U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT",
    "K": "GT", "M": "AC", "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT", "I": "ACGT",
}  # fmt: skip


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
    forward, reverse = _allowed_bases(f_primer), _allowed_bases(r_primer)
    spans = _find_spans(sequences, forward, _other_strand(reverse), jobs)
    matched = np.flatnonzero(spans[:, 1] > spans[:, 0])
    if len(matched) < MIN_MATCHED_SHARE * len(sequences):
        raise ValueError(
            f"The primers match only {len(matched):,} of {len(sequences):,} references. "
            + _likely_cause(sequences, f_primer, r_primer)
        )
    if f_primer and r_primer and spans[matched, 2].mean() > 0.9:
        raise ValueError(
            f"The primers look swapped: {f_primer!r} and {r_primer!r} match almost only the "
            "references' other strand. Exchange f_primer and r_primer."
        )
    pieces = (sequences[index][spans[index, 0] : spans[index, 1]] for index in matched)
    return Sequences.from_codes(pieces).flipped(spans[matched, 2] == 1), matched


def _allowed_bases(primer: str | None) -> np.ndarray:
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


def _other_strand(allowed: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(allowed[::-1, COMPLEMENT])


def _position_masks(allowed: np.ndarray) -> np.ndarray:
    """Return for each base code the primer positions that accept it, as bits; then the length."""
    bits = 1 << np.arange(len(allowed), dtype=np.int64)
    return np.append(bits @ allowed, len(allowed))


def _find_spans(sequences: Sequences, left: np.ndarray, right: np.ndarray, jobs: int) -> np.ndarray:
    sites = (left, right, _other_strand(right), _other_strand(left))
    masks = np.array([_position_masks(site) for site in sites])

    def find(first: int) -> np.ndarray:
        offsets = sequences.offsets[first : first + _SEQUENCES_PER_TASK + 1]
        return _spans(sequences.codes, offsets, masks)

    tasks = range(0, max(len(sequences), 1), _SEQUENCES_PER_TASK)
    return np.concatenate(list(map_in_threads(find, tasks, jobs)))


def _likely_cause(sequences: Sequences, f_primer: str | None, r_primer: str | None) -> str:
    sample = sequences.take(range(0, len(sequences), max(1, len(sequences) // 500)))

    def binds(left: np.ndarray, right: np.ndarray) -> bool:
        spans = _find_spans(sample, left, right, jobs=1)
        return bool(np.mean(spans[:, 1] > spans[:, 0]) >= MIN_MATCHED_SHARE)

    if binds(_allowed_bases(f_primer), _allowed_bases(r_primer)):
        return f"The r_primer {r_primer!r} looks reverse-complemented. Give both 5' to 3'."
    for name, primer in (("f_primer", f_primer), ("r_primer", r_primer)):
        if primer and not binds(_allowed_bases(primer), _allowed_bases(None)):
            return (
                f"The {name} {primer!r} is not found. It may target another gene or carry an "
                "adapter, or the references may be cut to the region already: then give no primers."
            )
    return "Each primer is found, but they do not face each other. Give both 5' to 3'."


@kernel
def _spans(codes: np.ndarray, offsets: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Return each sequence's amplicon as start, end and strand, or zeros where it has none."""
    spans = np.zeros((len(offsets) - 1, 3), np.int64)
    for index in range(len(spans)):
        sequence = codes[offsets[index] : offsets[index + 1]]
        fewest = 1 << 30
        for strand in range(2):
            left, right = masks[2 * strand], masks[2 * strand + 1]
            start, left_misses = _best_site(sequence, left)
            if start < 0:
                continue
            site_end, right_misses = _best_site(sequence[start:], right)
            end = start + site_end - right[5] if right[5] else len(sequence)
            if site_end >= 0 and end > start and left_misses + right_misses < fewest:
                fewest = left_misses + right_misses
                spans[index, 0], spans[index, 1], spans[index, 2] = start, end, strand
            if fewest == 0:
                break
    return spans


@kernel
def _best_site(sequence: np.ndarray, masks: np.ndarray) -> tuple[int, int]:
    """Return the end of the best match and its mismatches, by Shift-And; -1 for no match."""
    length = masks[5]
    if length == 0:
        return 0, 0
    allowed = min(3, length // _BASES_PER_MISMATCH)
    last = 1 << (length - 1)
    best_end, fewest = -1, allowed + 1
    exact = one = two = three = 0
    for position in range(len(sequence)):
        accepts = masks[sequence[position]]
        three = ((three << 1) & accepts) | (two << 1) | 1
        two = ((two << 1) & accepts) | (one << 1) | 1
        one = ((one << 1) & accepts) | (exact << 1) | 1
        exact = ((exact << 1) | 1) & accepts
        if three & last:
            misses = 0 if exact & last else 1 if one & last else 2 if two & last else 3
            if misses < fewest:
                best_end, fewest = position + 1, misses
                if misses == 0:
                    break
    return best_end, fewest
