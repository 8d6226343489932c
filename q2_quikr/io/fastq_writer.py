"""Writing reads as gzipped FASTQ."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from xopen import xopen

from ..runtime.jit import kernel_in_place
from ..sequences.codes import LETTERS, Sequences

_BEST_QUALITY = 40
_NEWLINE, _PLUS, _ZERO = b"\n+0"


def write_fastq(path: Path, name: str, batches: Iterable[Sequences], error_rate: float) -> None:
    """Write reads called `name_1`, `name_2`, ..., every base at the quality of `error_rate`."""
    phred = min(_BEST_QUALITY, round(-10 * math.log10(error_rate))) if error_rate else _BEST_QUALITY
    head, written = np.frombuffer(f"@{name}_".encode(), np.uint8), 0
    with xopen(path, "wb", compresslevel=1, threads=0) as file:
        for batch in batches:
            longest_frame = len(head) + len(f"{written + len(batch)}\n\n+\n\n")
            text = np.empty(2 * len(batch.codes) + longest_frame * len(batch), np.uint8)
            used = _spell(batch.codes, batch.offsets, head, written, 33 + phred, text)
            file.write(text[:used].data)
            written += len(batch)


@kernel_in_place
def _spell(
    codes: np.ndarray,
    offsets: np.ndarray,
    head: np.ndarray,
    written: int,
    quality: int,
    text: np.ndarray,
) -> int:
    used = 0
    for row in range(len(offsets) - 1):
        for letter in head:
            text[used], used = letter, used + 1
        number, unit = written + row + 1, 1
        while 10 * unit <= number:
            unit *= 10
        while unit:
            text[used], used, unit = _ZERO + number // unit % 10, used + 1, unit // 10
        read = codes[offsets[row] : offsets[row + 1]]
        bases, scores = text[used + 1 :], text[used + len(read) + 4 :]
        for i in range(len(read)):
            bases[i], scores[i] = LETTERS[read[i]], quality
        text[used] = bases[len(read)] = bases[len(read) + 2] = scores[len(read)] = _NEWLINE
        bases[len(read) + 1] = _PLUS
        used += 2 * len(read) + 5
    return used
