"""Time and memory of `reconstruct` at a usual size and at ten times it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from qiime2 import Artifact
from qiime2.plugins import quikr

from q2_quikr.sequences.codes import LETTERS
from q2_quikr.sequences.reference import Reference

from . import workloads
from .common import print_table
from .measure import timed, with_peak_memory

# The Quikr paper's run on the Human Microbiome Project.
HMP_SAMPLES, HMP_READS = 5034, 72_000_000
MUTATION_RATE = 0.03


def mutated_greengenes(count: int, folder: Path) -> tuple[Artifact, Artifact]:
    """Return `count` references: Greengenes in a random order, then mutated copies of it."""
    genes = quikr.actions.train(*workloads.greengenes()).kmer_matrix.view(Reference)
    rng = np.random.default_rng(0)
    parents = np.resize(rng.permutation(len(genes.ids)), count)
    with (folder / "fasta").open("w") as fasta, (folder / "taxonomy").open("w") as taxonomy:
        taxonomy.write("Feature ID\tTaxon\n")
        for number, parent in enumerate(parents):
            codes = genes.sequences[parent].copy()
            if number >= len(genes.ids):
                places = rng.integers(len(codes), size=int(MUTATION_RATE * len(codes)))
                codes[places] = (codes[places] + rng.integers(1, 4, len(places))) % 4
            fasta.write(f">{number}\n{LETTERS[codes].tobytes().decode()}\n")
            taxonomy.write(f"{number}\t{genes.labels[parent]}\n")
    return (
        Artifact.import_data("FeatureData[Sequence]", folder / "fasta"),
        Artifact.import_data("FeatureData[Taxonomy]", folder / "taxonomy"),
    )


def measure(references: int | None, samples: int, size: int) -> tuple[float, float, float]:
    """Simulate, train and reconstruct. Return the seconds of the last two, and the genus L1."""
    with TemporaryDirectory() as folder:
        reference, taxonomy = (
            mutated_greengenes(references, Path(folder)) if references else workloads.trainset()
        )
    reads, expected = workloads.simulated(reference, samples, size)
    training, (matrix,) = timed(partial(quikr.actions.train, reference, taxonomy), 1)
    seconds, result = timed(partial(quikr.actions.reconstruct, reads, matrix), 1)
    truth = workloads.by_lineage(expected, taxonomy)
    error = workloads.mean_error(truth, workloads.by_lineage(result.table, result.taxonomy))
    return training, seconds, error


def main() -> None:
    per_sample, tenth = HMP_READS // HMP_SAMPLES, HMP_SAMPLES // 10
    sizes = [
        *((None, 1, reads) for reads in (1_000_000, 10_000_000)),
        *((None, samples, per_sample) for samples in (tenth // 10, tenth)),
        *((references, 4, 25_000) for references in (27_500, 275_000, 500_000)),
    ]
    rows = []
    for references, samples, size in sizes:
        (training, seconds, error), peak = with_peak_memory(measure, references, samples, size)
        sizes_shown = f"{references or 10_046:,}", samples, f"{size:,}"
        rows.append((*sizes_shown, training, seconds, peak, f"{error:.3f}"))
    header = ["References", "Samples", "Reads in each", "`train`, s", "`reconstruct`, s"]
    print_table([*header, "Peak GB", "Genus L1"], rows, digits=2)


if __name__ == "__main__":
    main()
