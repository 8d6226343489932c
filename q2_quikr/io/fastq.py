"""Gzipped FASTQ files to batches of base codes, with no Python object for each read."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

import numpy as np
from isal import igzip, isal_zlib

from ..defaults import MAX_SEQUENCE_LENGTH
from ..runtime.jit import kernel, step
from ..runtime.threads import read_ahead
from ..runtime.words import EVERY_BYTE, trailing_zeros, word_at
from ..sequences.codes import AMBIGUOUS, Sequences

_BLOCK_BYTES = 1 << 21
_NEWLINE, _RETURN, _AT, _PLUS = b"\n\r@+"
_A, _C, _G, _T, _U = b"ACGTU"
_LOW_BITS = 127 * EVERY_BYTE


def read_batches(
    sample: str, paths: tuple[Path, ...], ahead: bool = False
) -> Iterator[tuple[Sequences, ...]]:
    """Stream one file, or two files of mates in step. With `ahead`, other threads unzip them.

    Raises
    ------
    ValueError
        Naming the sample and the file, if one is damaged or the mates differ in number.
    """
    with ExitStack() as stack:
        streams = [stack.enter_context(closing(_read_file(sample, path, ahead))) for path in paths]
        held, totals = [Sequences.from_codes([])] * len(paths), [0] * len(paths)
        while True:
            for mate, stream in enumerate(streams):
                if not len(held[mate]):
                    held[mate] = next(stream, held[mate])
                    totals[mate] += len(held[mate])
            common = min(map(len, held))
            if not common:
                break
            yield tuple(_part(batch, 0, common) for batch in held)
            held = [_part(batch, common, len(batch)) for batch in held]
        totals = [total + sum(map(len, rest)) for total, rest in zip(totals, streams, strict=True)]
    if totals[0] != totals[-1]:
        raise ValueError(
            f"Sample {sample!r} has {totals[0]:,} reads in {paths[0].name} but {totals[1]:,} in "
            f"{paths[1].name}. Import the files as they were before either was filtered or cut off."
        )


def _part(batch: Sequences, start: int, stop: int) -> Sequences:
    offsets = batch.offsets[start : stop + 1]
    return Sequences(batch.codes[offsets[0] : offsets[-1]], offsets - offsets[0])


def _read_file(sample: str, path: Path, ahead: bool) -> Generator[Sequences, None, None]:
    """dnaio's chunks would do, but finding their ends takes it longer than parsing takes here."""
    blocks = _blocks(sample, path)
    done, rest = 0, b""
    # An empty block ends the file, whose last line may lack its end.
    for block in chain(read_ahead(blocks) if ahead else blocks, [b""]):
        text = rest + (block or b"\n")
        codes, offsets = np.empty(len(text), np.uint8), np.empty(len(text) // 6 + 2, np.int64)
        count, stopped_at = _parse(np.frombuffer(text, np.uint8), codes, offsets)
        done, rest = done + count, text[stopped_at:]
        if rest.strip() and (not block or rest.count(b"\n") >= 4):
            raise _damaged(sample, path, f"read {done + 1:,} is not FASTQ")
        batch = Sequences(codes[: offsets[count]], offsets[: count + 1])
        if len(rest) > _BLOCK_BYTES or batch.lengths.max(initial=0) > MAX_SEQUENCE_LENGTH:
            raise ValueError(
                f"Sample {sample!r} has a read of over {MAX_SEQUENCE_LENGTH:,} bases, which is the "
                f"limit, in {path.name}. Give amplicon reads."
            )
        if count:
            yield batch


def _blocks(sample: str, path: Path) -> Iterator[bytes]:
    try:
        with igzip.open(path) as file:
            while block := file.read(_BLOCK_BYTES):
                yield block
    except (EOFError, OSError, isal_zlib.error) as error:  # type: ignore[misc]
        raise _damaged(sample, path, error) from error


def _damaged(sample: str, path: Path, reason: object) -> ValueError:
    return ValueError(
        f"The file {path.name} of sample {sample!r} is cut off or damaged ({reason}). "
        "Fetch it again and import it anew."
    )


@kernel
def _parse(text: np.ndarray, codes: np.ndarray, offsets: np.ndarray) -> tuple[int, int]:
    """Return how many whole records `text` starts with, and where they end."""
    count = start = offsets[0] = 0
    while start < len(text) and text[start] == _AT:
        first = _line_end(text, start) + 1
        end = _line_end(text, first)
        if end + 1 >= len(text) or text[end + 1] != _PLUS:
            break
        qualities = _line_end(text, end + 1) + 1
        length = end - first - (text[end - 1] == _RETURN)
        last = _line_end(text, qualities + length - 1 if length else qualities)
        if last == len(text) or last - (text[last - 1] == _RETURN) != qualities + length:
            break
        _encode(text[first : first + length], codes[offsets[count] :])
        count += 1
        offsets[count] = offsets[count - 1] + length
        start = last + 1
    return count, start


@step
def _line_end(text: np.ndarray, position: int) -> int:
    while position + 8 <= len(text):
        word = word_at(text, position) ^ _NEWLINE * EVERY_BYTE
        zero_bytes = ~(
            np.int64(np.uint64(word & _LOW_BITS) + np.uint64(_LOW_BITS)) | word | _LOW_BITS
        )
        if zero_bytes:
            return position + (trailing_zeros(zero_bytes) >> 3)
        position += 8
    while position < len(text) and text[position] != _NEWLINE:
        position += 1
    return min(position, len(text))


@step
def _encode(letters: np.ndarray, codes: np.ndarray) -> None:
    # Arithmetic, unlike a table, lets the compiler convert many letters at once.
    for i in range(len(letters)):
        upper = np.uint8(letters[i] & 0xDF)
        known = (upper == _A) | (upper == _C) | (upper == _G) | (upper == _T) | (upper == _U)
        codes[i] = (upper >> 1 ^ upper >> 2) & 3 if known else AMBIGUOUS
