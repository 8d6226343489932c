"""Primers in IUPAC letters, as the bases that each of their places accepts."""

import numpy as np

from .codes import COMPLEMENT

MIN_PRIMER_LENGTH = 10
MAX_PRIMER_LENGTH = 60

_IUPAC = {
    "A": "A", "C": "C", "G": "G", "T": "T", "U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT",
    "K": "GT", "M": "AC", "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT", "I": "ACGT",
}  # fmt: skip
_ACCEPTED = np.array([[base in _IUPAC.get(chr(n), "") for base in "ACGTN"] for n in range(128)])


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
    return _ACCEPTED.take(np.frombuffer(letters.encode(), np.uint8), axis=0)


def letters_of(allowed: np.ndarray) -> str:
    """Spell the bases that each place accepts in IUPAC letters.

    >>> letters_of(allowed_bases("acgurykmswbdhvi"))
    'ACGTRYKMSWBDHVN'
    """
    return "".join("NACMGRSVTWYHKDBN"[bases] for bases in (allowed[:, :4] @ [1, 2, 4, 8]).tolist())


def other_strand(allowed: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(allowed[::-1, COMPLEMENT])
