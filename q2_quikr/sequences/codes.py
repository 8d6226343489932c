"""Many sequences in one array of base codes: A, C, G, T are 0 to 3 and anything else is 4."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ..defaults import MAX_SEQUENCE_LENGTH

AMBIGUOUS = 4
LETTERS = np.frombuffer(b"ACGTN", np.uint8)
COMPLEMENT = np.array([3, 2, 1, 0, AMBIGUOUS], np.uint8)

CODE_OF_LETTER = np.full(256, AMBIGUOUS, np.uint8)
CODE_OF_LETTER[list(b"ACGTUacgtu")] = [0, 1, 2, 3, 3] * 2

# Mates that do not overlap are joined by this many ambiguous bases, as DADA2 joins them.
SPACER = 10

Kind = TypeVar("Kind", bound="Sequences")

_GAPS_AND_SPACE = b"-. \t\r\n"


def encode(text: str | bytes) -> bytes:
    """Return the base codes of DNA or RNA in either case, without gaps or white space."""
    letters = text.encode() if isinstance(text, str) else text
    return letters.translate(CODE_OF_LETTER.data, _GAPS_AND_SPACE)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Return where each of several pieces starts when laid end to end, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def texts_of(values: np.ndarray, offsets: np.ndarray, letters: bytes) -> list[str]:
    """Spell bytes by their places in `letters`, and part the text at the offsets."""
    text = np.asarray(values, np.uint8).tobytes().translate(letters.ljust(256)).decode()
    return [text[start:end] for start, end in pairwise(offsets.tolist())]


@dataclass(frozen=True)
class Sequences:
    """Sequence `i` is `codes[offsets[i]:offsets[i + 1]]`.

    >>> Sequences.from_text(["ac-gu", "TRT"]).to_text()
    ['ACGT', 'TNT']
    """

    codes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_text(cls, texts: Iterable[str | bytes]) -> "Sequences":
        return cls.from_codes(map(encode, texts))

    @classmethod
    def from_codes(cls, pieces: Iterable[bytes | np.ndarray]) -> "Sequences":
        codes, offsets = bytearray(), [0]
        for piece in pieces:
            codes += memoryview(piece)  # type: ignore[arg-type]
            offsets.append(len(codes))
        return cls(np.frombuffer(codes, np.uint8), np.array(offsets, np.int64))

    @classmethod
    def concatenate(cls: type[Kind], parts: Sequence[Kind]) -> Kind:
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        names = [field.name for field in fields(cls) if field.name != "offsets"]
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(offsets=offsets, **arrays)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.codes[self.offsets[index] : self.offsets[index + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def check(self) -> None:
        """Refuse arrays that the kernels, which check no bounds, could not take."""
        codes, offsets = self.codes, self.offsets
        if not (
            (codes.dtype, offsets.dtype, codes.ndim, offsets.ndim) == (np.uint8, np.int64, 1, 1)
            and codes.flags.c_contiguous
            and len(offsets) > 0
            and (offsets[0], offsets[-1]) == (0, len(codes))
            and self.lengths.min(initial=0) >= 0
            and codes.max(initial=0) <= AMBIGUOUS
        ):
            raise ValueError("These are not base codes and their offsets. Use Sequences.from_text.")
        longest = self.lengths.max(initial=0)
        if longest > MAX_SEQUENCE_LENGTH:
            raise ValueError(
                f"A sequence has {longest:,} bases; the limit is {MAX_SEQUENCE_LENGTH:,}. "
                "Give amplicons or marker genes, not contigs or genomes."
            )

    def count(self, marked: np.ndarray) -> np.ndarray:
        """Return how many of each sequence's bases are marked."""
        before = marked.nonzero()[0].searchsorted(self.offsets)
        return before[1:] - before[:-1]

    def take(self, indices: Iterable[int]) -> "Sequences":
        return Sequences.from_codes(self[index] for index in indices)

    def to_text(self) -> list[str]:
        return texts_of(self.codes, self.offsets, LETTERS.tobytes())


@dataclass(frozen=True)
class ScoredSequences(Sequences):
    """Sequences with a Phred quality for each base."""

    qualities: np.ndarray

    def check(self) -> None:
        super().check()
        qualities = self.qualities
        if (qualities.dtype, qualities.shape) != (np.uint8, self.codes.shape):
            raise ValueError("Give one quality for each base, as unsigned bytes.")

    @classmethod
    def of(cls, sequences: Sequences) -> "ScoredSequences":
        """Take sequences that have no qualities to be good throughout."""
        if isinstance(sequences, cls):
            return sequences
        return cls(sequences.codes, sequences.offsets, np.full(len(sequences.codes), 30, np.uint8))
