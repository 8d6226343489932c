"""Simulated runs whose errors follow their qualities, which `simulate` does not make."""

from collections.abc import Sequence
from pathlib import Path

import dnaio
import numpy as np

from q2_quikr.sequences.codes import LETTERS
from q2_quikr.sequences.iupac import allowed_bases

Rng = np.random.Generator


def text_of(codes: np.ndarray) -> str:
    return LETTERS[codes].tobytes().decode()


def other_strand(codes: np.ndarray) -> np.ndarray:
    return 3 - codes[::-1]


def substituted(rng: Rng, codes: np.ndarray, rates: np.ndarray | float) -> np.ndarray:
    wrong = np.flatnonzero(rng.random(len(codes)) < rates)
    changed = codes.copy()
    changed[wrong] = (changed[wrong] + rng.integers(1, 4, len(wrong))) % 4
    return changed


def with_gaps(rng: Rng, codes: np.ndarray, rate: float) -> np.ndarray:
    """Drop some bases and double others, which in a homopolymer comes to the same error."""
    return np.repeat(codes, rng.choice(3, len(codes), p=[rate / 2, 1 - rate, rate / 2]))


def one_molecule_of(rng: Rng, primer: str) -> np.ndarray:
    allowed = allowed_bases(primer)[:, :4]
    return (allowed * rng.random(allowed.shape)).argmax(axis=1).astype(np.uint8)


def chimera(rng: Rng, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Switch templates at a word that both hold, as an unfinished strand does."""
    other = second.tobytes()
    for place in rng.integers(20, len(first) - 30, 50):
        found = other.find(first[place : place + 10].tobytes(), max(place - 40, 0), place + 50)
        if found >= 0:
            return np.concatenate([first[:place], second[found:]])
    return first


def real_qualities(path: Path, cycles: int) -> np.ndarray:
    """Return a row for each whole read. A failed cycle gets the quality before it."""
    with dnaio.open(path) as records:
        texts = [record.qualities[:cycles] for record in records if len(record) >= cycles]
    qualities = np.array([np.frombuffer(text.encode(), np.uint8) - 33 for text in texts])
    read = np.maximum.accumulate(np.arange(cycles) * (qualities > 2), axis=1)
    return np.maximum(np.take_along_axis(qualities, read, axis=1), 7)


def write_reads(path: Path, reads: Sequence[np.ndarray], qualities: Sequence[np.ndarray]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with dnaio.open(path, mode="w", compression_level=1) as fastq:
        for number, (codes, scores) in enumerate(zip(reads, qualities, strict=True)):
            letters = (np.resize(scores, len(codes)) + 33).astype(np.uint8).tobytes().decode()
            fastq.write(dnaio.SequenceRecord(str(number), text_of(codes), letters))
    return path
