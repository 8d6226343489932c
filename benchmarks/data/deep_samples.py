"""Deep samples whose errors no quality shows: those that follow a motif, and those of a PCR."""

from collections import Counter
from pathlib import Path

import numpy as np
from isal import igzip

from q2_quikr.sequences.codes import LETTERS

from .sequencing import Rng, other_strand, substituted

CYCLES, PCR_CYCLES, PCR_ERRORS, PCR_EFFICIENCY = 250, 30, 5e-5, 0.9
# After these, Illumina's reads tend to repeat the base before (Meacham et al. 2011).
MOTIFS = ((2, 2, 1), (2, 2, 3))
_AT_ONCE = 20_000


def amplified(rng: Rng, template: np.ndarray, reads: int) -> np.ndarray:
    """Return `reads` of one template's copies. Those that share an early copying share its errors.

    The drawn molecules are followed forward: each cycle, those of one ancestor part at random
    between it and its new copy.
    """
    molecules = np.tile(template, (reads, 1))
    ancestors = np.zeros(reads, np.int64)
    for _ in range(PCR_CYCLES):
        _, ancestors = np.unique(ancestors, return_inverse=True)
        copied = rng.random(reads) < PCR_EFFICIENCY
        of_copy = copied[ancestors] & (rng.random(reads) < 0.5)
        wrong = np.flatnonzero(rng.random(ancestors.max() + 1) < PCR_ERRORS * len(template))
        places, steps = np.zeros((2, reads), np.int64)
        places[wrong] = rng.integers(len(template), size=len(wrong))
        steps[wrong] = rng.integers(1, 4, len(wrong))
        rows = np.flatnonzero(of_copy & (steps[ancestors] > 0))
        cells = rows, places[ancestors[rows]]
        molecules[cells] = (molecules[cells] + steps[ancestors[rows]]) % 4
        ancestors = 2 * ancestors + of_copy
    return molecules


def molecules_of(
    rng: Rng, members: list[np.ndarray], shares: np.ndarray, reads: int, templates: int
) -> tuple[list[np.ndarray], Counter[int]]:
    """Return blocks of molecules, and each member's reads. With no `templates`, there is no PCR."""
    if templates:
        drawn = rng.choice(len(members), templates, p=shares)
        counts = rng.multinomial(reads, np.full(templates, 1 / templates))
    else:
        drawn, counts = np.arange(len(members)), rng.multinomial(reads, shares)
    blocks, truth = [], Counter()
    for member, count in zip(drawn[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True):
        truth[member] += count
        gene = members[member]
        blocks.append(amplified(rng, gene, count) if templates else np.tile(gene, (count, 1)))
    return blocks, truth


def with_motif_errors(rng: Rng, reads: np.ndarray, rate: float) -> np.ndarray:
    after = np.zeros(reads.shape, bool)
    for first, second, third in MOTIFS:
        after[:, 3:] |= (
            (reads[:, :-3] == first) & (reads[:, 1:-2] == second) & (reads[:, 2:-1] == third)
        )
    wrong = after & (rng.random(reads.shape, np.float32) < rate)
    return np.where(wrong, np.where(reads == 2, 1, 2), reads).astype(np.uint8)


def write_mate(
    rng: Rng, path: Path, blocks: list[np.ndarray], mate: int, qualities: np.ndarray, motif: float
) -> Path:
    """Write the first `CYCLES` bases of each molecule, or of its other strand."""
    strands = (other_strand(block.T).T if mate else block for block in blocks)
    bases = np.concatenate([block[:, :CYCLES] for block in strands])
    bases = bases[np.random.default_rng(0).permutation(len(bases))]
    chances = (10 ** (-qualities.astype(float) / 10)).astype(np.float32)
    record = np.frombuffer(b"@r\n" + bytes(CYCLES) + b"\n+\n" + bytes(CYCLES) + b"\n", np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with igzip.open(path, "wb", compresslevel=1) as file:
        for start in range(0, len(bases), _AT_ONCE):
            reads = with_motif_errors(rng, bases[start : start + _AT_ONCE], motif)
            drawn = rng.integers(len(qualities), size=len(reads))
            reads = substituted(rng, reads.ravel(), chances[drawn].ravel())
            records = np.tile(record, (len(drawn), 1))
            records[:, 3 : 3 + CYCLES] = LETTERS.take(reads).reshape(-1, CYCLES)
            records[:, -1 - CYCLES : -1] = qualities[drawn] + 33
            file.write(records.tobytes())
    return path
