"""FASTA files of references or features."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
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
        import dnaio

        with self.path.open(encoding="utf-8-sig") as text:
            for record in dnaio.FastaReader(text.buffer):
                ids.append(record.id)
                codes = encode(record.sequence)
                if len(codes) > defaults.MAX_SEQUENCE_LENGTH:
                    raise ValueError(
                        f"The sequence {record.id!r} has {len(codes):,} bases; the limit is "
                        f"{defaults.MAX_SEQUENCE_LENGTH:,}. Give marker genes, not whole genomes."
                    )
                if len(ids) > defaults.MAX_SEQUENCES:
                    raise ValueError(
                        f"There are more than {defaults.MAX_SEQUENCES:,} sequences, which is the "
                        "limit. Dereplicate or filter them first."
                    )
                yield codes
