"""Gzipped FASTQ files to batches of base codes, with no Python object for each read."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from isal import igzip, isal_zlib

from ..defaults import MAX_SEQUENCE_LENGTH
from ..runtime.bits import WORD, bytes_between, count_ones, low_bits, mix, trailing_zeros, word_at
from ..runtime.jit import as_int, kernel_in_place, step
from ..runtime.threads import map_in_threads, read_ahead
from ..sequences.codes import AMBIGUOUS, ScoredSequences

_BLOCK_BYTES = 1 << 22
# A survey reads only the first block or two of most files.
_FIRST_BLOCKS_BYTES = 1 << 16, 1 << 19
_LONGEST_RECORD = 4 * MAX_SEQUENCE_LENGTH
_NEWLINE, _RETURN, _AT, _PLUS, _SPACE, _SLASH, _DOT, _ONE, _TWO = b"\n\r@+ /.12"
_A, _C, _G, _T, _U = b"ACGTU"
_PHRED_OFFSET = 33


class UnreadableSampleError(ValueError):
    """One sample's files cannot be used."""


class _Parsed(ScoredSequences):
    def check(self) -> None:
        """The parser makes nothing that a kernel could not take."""


class _Records(NamedTuple):
    """Reads, and for mates a hash of each one's name."""

    codes: np.ndarray
    offsets: np.ndarray
    qualities: np.ndarray
    names: np.ndarray

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def part(self, start: int, stop: int) -> "_Records":
        offsets = self.offsets[start : stop + 1]
        bases = slice(offsets[0], offsets[-1])
        return _Records(
            self.codes[bases], offsets - offsets[0], self.qualities[bases], self.names[start:stop]
        )


def read_batches(
    sample: str, paths: tuple[Path, ...], jobs: int = 1
) -> Iterator[tuple[ScoredSequences, ...]]:
    """Stream one file, or two files of mates in step. With `jobs`, other threads do the work.

    Raises
    ------
    UnreadableSampleError
        Naming the sample and the file, if one is damaged, or the mates differ in number or order.
    """
    with ExitStack() as stack:
        files = (_read_file(sample, path, jobs, named=len(paths) > 1) for path in paths)
        streams = [stack.enter_context(closing(file)) for file in files]
        held = [_room_for(0, False).part(0, 0)] * len(paths)
        done, names_tell, astray = 0, False, None
        while astray is None:
            held = [
                records if records.size else next(stream, records)
                for records, stream in zip(held, streams, strict=True)
            ]
            common = min(records.size for records in held)
            if not common:
                break
            batch = [records.part(0, common) for records in held]
            differ = batch[0].names != batch[-1].names
            # Some files name mates apart. Names tell only once the two files have shared one.
            if differ.size and not names_tell:
                names_tell = not differ.all() or bool(np.isin(batch[0].names, batch[1].names).any())
            if names_tell and differ.any():
                astray = done + int(differ.argmax()) + 1
            else:
                yield tuple(_Parsed(*records[:3]) for records in batch)
                held, done = [records.part(common, records.size) for records in held], done + common
        totals = [
            done + records.size + sum(rest.size for rest in stream)
            for records, stream in zip(held, streams, strict=True)
        ]
    if totals[0] != totals[-1]:
        raise UnreadableSampleError(
            f"Sample {sample!r} has {totals[0]:,} reads in {paths[0].name} but {totals[1]:,} in "
            f"{paths[1].name}. Import the files as they were before either was filtered or cut off."
        )
    if astray:
        raise UnreadableSampleError(
            f"The mates of sample {sample!r} are out of step: read {astray:,} is "
            f"{_name_of(paths[0], astray)!r} in {paths[0].name} but {_name_of(paths[1], astray)!r} "
            f"in {paths[1].name}. Import the files as they were before any filtering or sorting."
        )


def _name_of(path: Path, read: int) -> str:
    with igzip.open(path, "rt", errors="replace") as lines:
        return next(islice(lines, 4 * (read - 1), None)).split()[0][1:]


def _room_for(size: int, named: bool) -> _Records:
    # The shortest record has six bytes, and every base has two.
    codes, qualities = np.empty((2, size // 2), np.uint8)
    offsets = np.empty(size // 6 + 2, np.int64)
    offsets[0] = 0
    return _Records(codes, offsets, qualities, np.empty(len(offsets) * named, np.int64))


def _read_file(sample: str, path: Path, jobs: int, named: bool) -> Generator[_Records, None, None]:
    """dnaio's chunks would do, but finding their ends takes it longer than parsing takes here."""

    def parse(pieces: list[np.ndarray]) -> tuple[_Records, bytes]:
        text = np.concatenate([*pieces, np.zeros(WORD, np.uint8)])
        records = _room_for(len(text), named)
        count, stopped_at = _parse(text, records)
        return records.part(0, count), text[stopped_at:-WORD].tobytes()

    blocks, done, ended = _blocks(sample, path), 0, False
    texts = _at_records(read_ahead(blocks) if jobs > 1 else blocks)
    for records, rest in map_in_threads(parse, texts, jobs):
        done += records.size * (not ended)
        unended = len(rest) > _LONGEST_RECORD and rest.count(b"\n") < 4
        if unended or np.diff(records.offsets).max(initial=0) > MAX_SEQUENCE_LENGTH:
            raise UnreadableSampleError(
                f"Sample {sample!r} has a read of over {MAX_SEQUENCE_LENGTH:,} bases, which is the "
                f"limit, in {path.name}. Give amplicon reads."
            )
        # Blank lines may only end a file.
        if rest.strip() or (ended and records.size):
            raise _damaged(sample, path, f"read {done + 1:,} is not FASTQ")
        ended = ended or bool(rest)
        if records.size:
            yield records


def _at_records(blocks: Iterator[bytes]) -> Iterator[list[np.ndarray]]:
    """Yield pieces of text that together are whole records, so that any thread can parse them."""
    held: list[np.ndarray] = []
    for block in blocks:
        text = np.frombuffer(block, np.uint8)
        end = _start_of_last_record(text)
        if end or sum(map(len, held)) > 2 * _LONGEST_RECORD:
            yield [*held, text[:end]]
            held = []
        held.append(text[end:])
    # The last line may lack its end.
    yield [*held, np.array([_NEWLINE], np.uint8)]


def _blocks(sample: str, path: Path) -> Iterator[bytes]:
    try:
        with igzip.open(path) as file:
            sizes = chain(_FIRST_BLOCKS_BYTES, repeat(_BLOCK_BYTES))
            while block := file.read(min(next(sizes), _BLOCK_BYTES)):
                yield block
    except (EOFError, OSError, isal_zlib.error) as error:  # type: ignore[misc]
        raise _damaged(sample, path, error) from error


def _damaged(sample: str, path: Path, reason: object) -> UnreadableSampleError:
    return UnreadableSampleError(
        f"The file {path.name} of sample {sample!r} is cut off or damaged ({reason}). "
        "Fetch it again and import it anew."
    )


@kernel_in_place
def _start_of_last_record(text: np.ndarray) -> int:
    """Qualities can start with an @ too, but only a name has a + two lines below. Else return 0."""
    below = two_below = 0
    for position in range(len(text) - 1, 0, -1):
        if text[position - 1] == _NEWLINE:
            if text[position] == _AT and two_below == _PLUS:
                return position
            below, two_below = as_int(text[position]), below
    return 0


@kernel_in_place
def _parse(text: np.ndarray, records: _Records) -> tuple[int, int]:
    """Return how many whole records `text` starts with, and their end. Its last word is spare."""
    size, count, start = len(text) - WORD, 0, 0
    while start < size and text[start] == _AT:
        first = _line_end(text, start) + 1
        end = _line_end(text, first)
        if end + 1 >= size or text[end + 1] != _PLUS:
            break
        scores = _line_end(text, end + 1) + 1
        length = end - first - as_int(text[end - 1] == _RETURN)
        last = _line_end(text, scores + max(length - 1, 0))
        if last == size or last - as_int(text[last - 1] == _RETURN) != scores + length:
            break
        used = records.offsets[count]
        letters, codes = text[first : first + length], records.codes[used:]
        # Arithmetic, unlike a table, lets the compiler convert many letters at once: in either
        # case, bits 1 to 3 of A, C, G, T and U give their codes.
        for i in range(len(letters)):
            upper = np.uint8(letters[i] & 0xDF)
            known = (upper == _A) | (upper == _C) | (upper == _G) | (upper == _T) | (upper == _U)
            codes[i] = (upper >> 1 ^ upper >> 2) & 3 if known else AMBIGUOUS
        letters, qualities = text[scores : scores + length], records.qualities[used:]
        for i in range(len(letters)):
            qualities[i] = max(letters[i], np.uint8(_PHRED_OFFSET)) - np.uint8(_PHRED_OFFSET)
        if len(records.names):
            records.names[count] = _hash_name(text[start:])
        count += 1
        records.offsets[count] = used + length
        start = last + 1
    return count, start


@step
def _line_end(text: np.ndarray, position: int) -> int:
    size = len(text) - WORD
    while position < size:
        newlines = bytes_between(text, position, 255, _NEWLINE, _NEWLINE)
        position += trailing_zeros(newlines)
        if newlines:
            break
    return min(position, size)


@step
def _hash_name(line: np.ndarray) -> int:
    """Hash a header's first word, without the mate's number in `x/1`, or in the SRA's `x.7.1`."""
    end, length, dots = as_int(0), as_int(WORD), 0
    while length == WORD:
        length = trailing_zeros(bytes_between(line, end, 255, 0, _SPACE))
        dots += count_ones(bytes_between(line, end, 255, _DOT, _DOT) & low_bits(length))
        end += length
    numbered = end > 2 and (line[end - 1] == _ONE or line[end - 1] == _TWO)
    if numbered and (line[end - 2] == _SLASH or (line[end - 2] == _DOT and dots > 1)):
        end -= 2
    state = 0
    for start in range(0, end, 8):
        state = mix(state, word_at(line, start) & low_bits(8 * (end - start)))
    return state
