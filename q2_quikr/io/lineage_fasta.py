"""A reference as it is downloaded: a FASTA file, gzipped or not, whose headers hold lineages."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .fasta import Entry, entries
from .headers import parse_header

_BASES = "ACGTRYKMSWBDHVN"
_TO_DNA = str.maketrans(f"{_BASES.lower()}uU", f"{_BASES}TT", "-. \t\n")
_WITHOUT_BASES = str.maketrans("", "", _BASES)


class Record(NamedTuple):
    id: str
    label: str
    dna: str


def read_lineage_fasta(path: Path) -> Iterator[Record]:
    """Yield each record in upper-case DNA without gaps, or raise a ValueError that names a line.

    A record without an id is called `ref` and its number. A repeated id gains `_2`, `_3` and so on.
    """
    last_copy: dict[str, int] = {}
    for count, entry in enumerate(entries(path), 1):
        line, text, dna = entry.line, entry.header, _dna_of(entry)
        try:
            given, levels = parse_header(text)
        except ValueError as error:
            raise ValueError(
                f"The header on line {line:,} {error}: {text[:200]!r}. Give a file whose headers "
                "look like '>id Bacteria;Bacillota;Bacilli', or import the sequences and their "
                "taxonomy from two files."
            ) from error
        if not dna:
            raise ValueError(f"The header on line {line:,} has no sequence. Is the file whole?")
        # QIIME 2 takes a taxonomy's row that starts with # for a comment.
        name = stem = given.lstrip("#") or f"ref{count}"
        while name in last_copy:
            last_copy[stem] += 1
            name = f"{stem}_{last_copy[stem]}"
        last_copy[name] = 1
        yield Record(name, "; ".join(levels), dna)
    if not last_copy:
        raise ValueError("There is no '>' header on line 1 or after it: the file is empty.")


def _dna_of(entry: Entry) -> str:
    dna = "".join(entry.lines).translate(_TO_DNA)
    if strays := dna.translate(_WITHOUT_BASES):
        line = next(n for n, text in enumerate(entry.lines, entry.line + 1) if strays[0] in text)
        raise ValueError(f"Line {line:,} holds {strays[0]!r}, which is no base. Give DNA or RNA.")
    return dna
