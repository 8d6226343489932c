"""Time and memory of `reconstruct` and `denoise` at a usual size and at ten times it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from isal import igzip
from qiime2 import Artifact
from qiime2.plugins import quikr

from q2_quikr.io.fastq import read_batches
from q2_quikr.sequences.codes import LETTERS
from q2_quikr.variants import denoise

from ..accuracy import variants as variant_accuracy
from ..common import DATA
from ..data import workloads
from ..data.sequencing import chimera, other_strand, real_qualities, substituted
from .measure import grown, timed, with_peak_memory

TITLE = "Ten times the input, on one thread"
PAIRS_AT_ONCE, CYCLES, MEMBERS = 20_000, 300, 100


def reconstruct_saved(reads: str, matrix: str, truth: dict) -> tuple[float, float]:
    inputs = Artifact.load(reads), Artifact.load(matrix)
    quikr.actions.reconstruct(workloads.mouse(), inputs[1])
    seconds, result = timed(partial(quikr.actions.reconstruct, *inputs), 1)
    return seconds, workloads.mean_error(truth, workloads.by_lineage(result.table, result.taxonomy))


def write_pairs(folder: Path, pairs: int) -> list[Path]:
    """Write 2 x 300 pairs with real qualities and 5% chimeras."""
    rng, amplicons = np.random.default_rng(0), variant_accuracy.amplicons()
    members = [amplicons[row] for row in rng.choice(len(amplicons), MEMBERS, replace=False)]
    shares = np.arange(1, MEMBERS + 1) ** -0.9
    parents = rng.choice(MEMBERS, (PAIRS_AT_ONCE, 2), p=shares / shares.sum())
    molecules = [
        chimera(rng, members[a], members[b]) if rng.random() < 0.05 else members[a]
        for a, b in parents
    ]
    files = [folder / f"{pairs}-{mate}.fastq.gz" for mate in (1, 2)]
    for mate, path in enumerate(files):
        bases = np.array([(other_strand(each) if mate else each)[:CYCLES] for each in molecules])
        qualities = real_qualities(
            DATA / variant_accuracy.DESIGNS["Good run"][0].format(mate + 1), CYCLES
        )
        chances = (10 ** (-qualities.astype(float) / 10)).astype(np.float32)
        records = np.tile(
            np.frombuffer(b"@r\n" + bytes(CYCLES) + b"\n+\n" + bytes(CYCLES) + b"\n", np.uint8),
            (PAIRS_AT_ONCE, 1),
        )
        with igzip.open(path, "wb", compresslevel=1) as file:
            for _ in range(pairs // PAIRS_AT_ONCE):
                drawn = rng.integers(len(qualities), size=PAIRS_AT_ONCE)
                reads = substituted(rng, bases.ravel(), chances[drawn].ravel())
                records[:, 3 : 3 + CYCLES] = LETTERS.take(reads).reshape(-1, CYCLES)
                records[:, -1 - CYCLES : -1] = qualities[drawn] + 33
                file.write(records.tobytes())
    return files


def denoise_files(files: list[Path]) -> tuple[float, int]:
    denoise({"warm": next(read_batches("warm", tuple(files)))})
    sample = {"sample": partial(read_batches, "sample", tuple(files))}
    seconds, found = timed(partial(denoise, sample), 1)
    return seconds, len(found.sequences)


def reconstruct_rows(folder: str):
    reference, taxonomy = workloads.trainset()
    matrix = quikr.actions.train(reference, taxonomy).kmer_matrix.save(f"{folder}/matrix.qza")
    for work, sizes in (
        ("10 million reads in one sample, against one million", [(1, 10**6), (1, 10**7)]),
        ("300 samples of 14,000 reads, against 30", [(30, 14_000), (300, 14_000)]),
    ):
        runs = []
        for size in sizes:
            reads, expected = workloads.simulated(reference, *size)
            saved, truth = (
                reads.save(f"{folder}/reads.qza"),
                workloads.by_lineage(expected, taxonomy),
            )
            runs.append(with_peak_memory(reconstruct_saved, saved, matrix, truth))
        ((usual, _), _), ((large, error), peak) = runs
        yield grown(f"`reconstruct`, {work}", usual, large, f"Genus L1 {error:.3f}; {peak:.2f} GB")


def rows():
    with TemporaryDirectory() as folder:
        yield from reconstruct_rows(folder)
        ((usual, _), _), ((large, variants), peak) = (
            with_peak_memory(denoise_files, write_pairs(Path(folder), pairs))
            for pairs in (500_000, 5_000_000)
        )
    note = f"{variants} variants of {MEMBERS} members; {peak:.2f} GB"
    yield grown("`denoise`, 5 million pairs, against half a million", usual, large, note)
