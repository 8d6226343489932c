"""FASTA files of references or features."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from .. import defaults
from ..runtime.messages import first_few
from ..sequences.codes import Sequences, encode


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


def records(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield each id and its base codes. dnaio would refuse a header with an accent."""
    name, codes = None, b""
    with path.open(encoding="utf-8-sig") as lines:
        for line in chain(lines, [">"]):
            if line.startswith(">"):
                if name is not None:
                    yield name, codes
                name, codes = "".join(line[1:].split()[:1]), b""
                continue
            codes += encode(line)
            if len(codes) > defaults.MAX_SEQUENCE_LENGTH:
                raise ValueError(
                    f"The sequence {name!r} has over {defaults.MAX_SEQUENCE_LENGTH:,} bases, which "
                    "is the limit. Give marker genes or amplicons, not whole genomes."
                )
