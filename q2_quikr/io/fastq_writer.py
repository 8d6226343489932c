"""Writing reads as gzipped FASTQ."""

import math
from collections.abc import Iterable
from itertools import count, pairwise
from pathlib import Path

import dnaio

from ..sequences.codes import LETTERS, Sequences

_BEST_QUALITY = 40


def write_fastq(path: Path, name: str, batches: Iterable[Sequences], error_rate: float) -> None:
    """Write reads called `name_1`, `name_2`, ..., every base at the quality of `error_rate`."""
    phred = min(_BEST_QUALITY, round(-10 * math.log10(error_rate))) if error_rate else _BEST_QUALITY
    quality, numbers = chr(33 + phred), count(1)
    with dnaio.open(path, mode="w", fileformat="fastq", compression_level=1) as writer:
        for batch in batches:
            letters = LETTERS[batch.codes].tobytes().decode()
            for start, end in pairwise(batch.offsets.tolist()):
                writer.write(
                    dnaio.SequenceRecord(
                        f"{name}_{next(numbers)}", letters[start:end], quality * (end - start)
                    )
                )
