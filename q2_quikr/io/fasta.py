"""FASTA files of references or features."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isal import isal_zlib
from xopen import xopen

from .. import defaults
from ..runtime.messages import first_few
from ..sequences.codes import SPACER, Sequences, encode

_UNDECODED = "\N{REPLACEMENT CHARACTER}"


@dataclass(frozen=True)
class Fasta:
    """The view that the DNA, RNA and aligned sequence types all convert to."""

    path: Path

    def read(self) -> tuple[list[str], Sequences]:
        """Return the first word of each header, and the sequences without gaps."""
        ids: list[str] = []
        sequences = Sequences.from_codes(self._encoded(ids))
        if not ids:
            raise ValueError("The sequences artifact is empty. Check the file that was imported.")
        repeated = [name for name, count in Counter(ids).items() if count > 1]
        if repeated:
            raise ValueError(
                f"{len(repeated):,} sequence ids are repeated: {first_few(repeated)}. "
                "An id is the first word of a header, and each must be different."
            )
        return ids, sequences

    def _encoded(self, ids: list[str]) -> Iterator[bytes]:
        bases = 0
        for name, codes in records(self.path):
            ids.append(name)
            bases += len(codes)
            if len(ids) > defaults.MAX_SEQUENCES or bases > defaults.MAX_BASES:
                raise ValueError(
                    f"The first {len(ids):,} sequences have {bases:,} bases. The limits are "
                    f"{defaults.MAX_SEQUENCES:,} sequences and {defaults.MAX_BASES:,} bases. "
                    "Dereplicate or filter them first."
                )
            yield codes


class Entry(NamedTuple):
    """A header without its `>`, the line that it is on, and the lines under it as they are."""

    line: int
    header: str
    lines: list[str]


def records(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield each id and its base codes. A space within a line parts two mates, as q2-dada2's do."""
    for entry in entries(path):
        text = "".join(map(str.strip, entry.lines)).replace(" ", "N" * SPACER)
        yield "".join(entry.header.split()[:1]), encode(text)


def entries(path: Path) -> Iterator[Entry]:
    """Walk a FASTA file, gzipped or not. dnaio would refuse a header with an accent.

    A sequence past the limit is refused as soon as that shows, so no genome is read whole.
    """
    entry, letters, bases, counted = None, 0, 0, 0
    for number, line in _lines(path):
        if line.startswith(">"):
            if _UNDECODED in line or "\0" in line:
                raise ValueError(f"The header on line {number:,} is not UTF-8. Save it as that.")
            if entry:
                yield entry
            entry, letters, bases, counted = Entry(number, line[1:].strip(), []), 0, 0, 0
        elif entry:
            entry.lines.append(line)
            letters += len(line)
            # Only an alignment or a genome has so many letters that its bases need counting.
            if letters > defaults.MAX_SEQUENCE_LENGTH:
                bases += len(encode("".join(entry.lines[counted:])))
                counted = len(entry.lines)
            if bases > defaults.MAX_SEQUENCE_LENGTH:
                raise ValueError(
                    f"The sequence {entry.header[:200]!r} on line {entry.line:,} has over "
                    f"{defaults.MAX_SEQUENCE_LENGTH:,} bases, which is the limit. Give marker "
                    "genes or amplicons, not whole genomes."
                )
        elif line.strip():
            raise ValueError(
                f"Line {number:,} comes before any '>' header: {line[:40]!r}. Give the FASTA "
                "file itself, as UTF-8 text or gzipped. Unpack a .tgz or .zip file first."
            )
    if entry:
        yield entry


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
