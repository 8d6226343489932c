"""A reference as it is downloaded: a FASTA file, gzipped or not, whose headers hold lineages."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from isal import isal_zlib
from xopen import xopen

from .headers import parse_header

_BASES = "ACGTRYKMSWBDHVN"
_TO_DNA = str.maketrans(f"{_BASES.lower()}uU", f"{_BASES}TT", "-. \t\n")
_WITHOUT_BASES = str.maketrans("", "", _BASES)
_UNDECODED = "\N{REPLACEMENT CHARACTER}"


class Record(NamedTuple):
    id: str
    label: str
    dna: str


def read_lineage_fasta(path: Path) -> Iterator[Record]:
    """Yield each record in upper-case DNA without gaps, or raise a ValueError that names a line.

    A record without an id is called `ref` and its number. A repeated id gains `_2`, `_3` and so on.
    """
    last_copy: dict[str, int] = {}
    for count, (line, text, dna) in enumerate(_entries(path), 1):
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


def _entries(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield each header's line number and text, and the bases under it."""
    header = None
    pieces: list[str] = []
    for number, line in _lines(path):
        if line.startswith(">"):
            if _UNDECODED in line or "\0" in line:
                raise ValueError(f"The header on line {number:,} is not UTF-8. Save it as that.")
            if header:
                yield (*header, "".join(pieces))
            header, pieces = (number, line[1:].strip()), []
        elif bases := line.translate(_TO_DNA):
            if header is None:
                raise ValueError(
                    f"Line {number:,} comes before any '>' header: {line[:40]!r}. Give the FASTA "
                    "file itself, as UTF-8 text or gzipped. Unpack a .tgz or .zip file first."
                )
            if strays := bases.translate(_WITHOUT_BASES):
                raise ValueError(
                    f"Line {number:,} holds {strays[0]!r}, which is no base. Give DNA or RNA."
                )
            pieces.append(bases)
    if header is None:
        raise ValueError("There is no '>' header on line 1 or after it: the file is empty.")
    yield (*header, "".join(pieces))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    number = 0
    try:
        with xopen(path, encoding="utf-8-sig", errors="replace", threads=0) as lines:
            for number, line in enumerate(lines, 1):
                yield number, line
    except (EOFError, OSError, zlib.error, isal_zlib.error) as error:  # type: ignore[misc]
        raise ValueError(
            f"The file cannot be read past line {number:,}: {error}. Download it again."
        ) from error
