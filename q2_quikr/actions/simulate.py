"""The `simulate` action."""

import biom
import numpy as np
from q2_types.per_sample_sequences import CasavaOneEightSingleLanePerSampleDirFmt
from scipy import sparse

from ..defaults import JOBS, RANDOM_SEED
from ..defaults import evaluation as defaults
from ..defaults.composition import K
from ..evaluation.design import Design
from ..io.fasta import Fasta
from ..sequences.reference import Reference


def simulate(
    reference_reads: Fasta,
    f_primer: str | None = None,
    r_primer: str | None = None,
    samples: int = defaults.SAMPLES,
    reads_per_sample: int = defaults.READS_PER_SAMPLE,
    diversity: int = defaults.DIVERSITY,
    abundance_model: str = defaults.ABUNDANCE_MODEL,
    abundance_parameter: float | None = None,
    read_length: int = defaults.READ_LENGTH,
    read_length_sd: float = defaults.READ_LENGTH_SD,
    substitution_rate: float = defaults.SUBSTITUTION_RATE,
    homopolymer_errors: bool = defaults.HOMOPOLYMER_ERRORS,
    chimera_rate: float = defaults.CHIMERA_RATE,
    random_seed: int = RANDOM_SEED,
    jobs: int = JOBS,
) -> (CasavaOneEightSingleLanePerSampleDirFmt, biom.Table):  # type: ignore[syntax]
    from ..evaluation.simulation import simulate_sample
    from ..io.fastq_writer import write_fastq
    from ..runtime.threads import with_progress

    design = Design(
        reads_per_sample=reads_per_sample,
        diversity=diversity,
        abundance_model=abundance_model,
        abundance_parameter=abundance_parameter,
        read_length=read_length,
        read_length_sd=read_length_sd,
        substitution_rate=substitution_rate,
        homopolymer_errors=homopolymer_errors,
        chimera_rate=chimera_rate,
    )
    templates = read_templates(reference_reads, K, f_primer, r_primer, jobs)
    print(f"Drawing from {len(templates.ids):,} of {templates.summary.given:,} references.")

    reads = CasavaOneEightSingleLanePerSampleDirFmt()
    names = [f"sample-{number}" for number in range(1, samples + 1)]
    counts = sparse.lil_matrix((samples, len(templates.ids)))
    for row, name in enumerate(with_progress(names, samples, "sample")):
        sample = simulate_sample(templates.sequences, design, name, random_seed)
        path = reads.path / f"{name}_S{row + 1}_L001_R1_001.fastq.gz"
        write_fastq(path, name, sample.batches(jobs), substitution_rate)
        counts[row, sample.members] = sample.counts
    expected = biom.Table(counts.T.tocsr(), templates.ids, names)
    return reads, expected.remove_empty("observation")


def read_templates(
    reference_reads: Fasta, k: int, f_primer: str | None, r_primer: str | None, jobs: int
) -> Reference:
    """Return the amplicons that `train` would keep, all on one strand."""
    from ..composition.training import select

    ids, sequences = reference_reads.read()
    # Sorted, so that the order of the file decides neither who is drawn nor the folds.
    by_id = np.argsort(ids)
    return select(sorted(ids), sequences.take(by_id), None, k, (f_primer, r_primer), jobs)
