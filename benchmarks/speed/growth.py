"""Time and memory of `reconstruct` and `denoise` at a usual size and at ten times it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from isal import igzip
from qiime2 import Artifact
from qiime2.plugins import quikr

from q2_quikr import composition
from q2_quikr.io.fastq import read_batches
from q2_quikr.sequences.codes import LETTERS
from q2_quikr.variants import denoise

from ..accuracy import variants as variant_accuracy
from ..common import DATA, GREENGENES, load_reference, print_table
from ..data import workloads
from ..data.sequencing import chimera, other_strand, real_qualities, substituted
from .loads import multiplied
from .measure import timed, with_peak_memory

# The Quikr paper's run on the Human Microbiome Project.
HMP_SAMPLES, HMP_READS = 5034, 72_000_000
PAIRS_AT_ONCE, CYCLES, MEMBERS = 20_000, 300, 100


def reconstruct_simulated(copies: int, samples: int, size: int) -> tuple[int, float, float, float]:
    """Train on training set 7 or on `copies` of Greengenes, and time that and `reconstruct`."""
    reference, taxonomy = workloads.greengenes() if copies else workloads.trainset()
    reads, expected = workloads.simulated(reference, samples, size)
    known = (
        multiplied(load_reference(GREENGENES), copies)
        if copies
        else load_reference(workloads.TRAINSET)
    )
    training, trained = timed(
        partial(composition.train, known.ids, known.sequences, known.labels), 1
    )
    matrix = Artifact.import_data("KmerMatrix", trained)
    count, known, trained = len(known.ids), None, None
    seconds, result = timed(partial(quikr.actions.reconstruct, reads, matrix), 1)
    truth = workloads.by_lineage(expected, taxonomy)
    error = workloads.mean_error(truth, workloads.by_lineage(result.table, result.taxonomy))
    return count, training, seconds, error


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


def reconstruct_rows():
    per_sample, tenth = HMP_READS // HMP_SAMPLES, HMP_SAMPLES // 10
    sizes = [
        *((0, 1, reads) for reads in (1_000_000, 10_000_000)),
        *((0, samples, per_sample) for samples in (tenth // 10, tenth)),
        *((copies, 4, 25_000) for copies in (1, 5)),
    ]
    for copies, samples, size in sizes:
        (count, training, seconds, error), peak = with_peak_memory(
            reconstruct_simulated, copies, samples, size
        )
        yield f"{count:,}", samples, f"{size:,}", training, seconds, peak, f"{error:.3f}"


def denoise_rows():
    for pairs in (1_000_000, 10_000_000):
        with TemporaryDirectory() as folder:
            (seconds, variants), peak = with_peak_memory(
                denoise_files, write_pairs(Path(folder), pairs)
            )
        yield f"{pairs:,}", seconds, peak, variants


def main() -> None:
    header = ["References", "Samples", "Reads in each", "`train`, s", "`reconstruct`, s"]
    print_table([*header, "Peak GB", "Genus L1"], reconstruct_rows(), digits=2)
    print_table(["Pairs", "`denoise`, s", "Peak GB", "Variants, of 100"], denoise_rows(), digits=2)


if __name__ == "__main__":
    main()
