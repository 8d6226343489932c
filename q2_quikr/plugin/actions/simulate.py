"""The `simulate` action."""

import biom
import numpy as np
from q2_types.feature_table import FeatureTable, Frequency
from q2_types.per_sample_sequences import (
    CasavaOneEightSingleLanePerSampleDirFmt,
    SequencesWithQuality,
)
from q2_types.sample_data import SampleData
from qiime2.plugin import Bool, Choices, Float, Int, Plugin, Range, Str
from qiime2.sdk.usage import Usage
from scipy import sparse

from ... import defaults as common
from ...defaults import MAX_SEQUENCE_LENGTH
from ...defaults import evaluation as defaults
from ...defaults.composition import K
from ...evaluation.simulation_plan import SimulationPlan
from ...io.fasta import Fasta
from ...sequences.reference import Reference
from .. import example_data
from ..described import CITATIONS, JOBS, PRIMERS, RANDOM_SEED, AnySequences, Described, signature
from ..examples import artifacts, run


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
    random_seed: int = common.RANDOM_SEED,
    jobs: int = common.JOBS,
) -> (CasavaOneEightSingleLanePerSampleDirFmt, biom.Table):  # type: ignore[syntax]
    from ...evaluation.simulation import simulate_sample
    from ...io.fastq_writer import write_fastq
    from ...runtime.threads import map_samples

    design = SimulationPlan(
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
    numbers = {f"sample-{number}": number for number in range(1, samples + 1)}

    def sequence(name: str, jobs: int) -> sparse.coo_matrix:
        sample = simulate_sample(templates.sequences, design, name, random_seed)
        path = reads.path / f"{name}_S{numbers[name]}_L001_R1_001.fastq.gz"
        write_fastq(path, name, sample.batches(jobs), substitution_rate)
        cells = np.zeros_like(sample.members), sample.members
        return sparse.coo_matrix((sample.counts, cells), (1, len(templates.ids)), float)

    names = list(numbers)
    counts = sparse.vstack(list(map_samples(sequence, names, jobs).values()))
    expected = biom.Table(counts.T.tocsr(), templates.ids, names)
    return reads, expected.remove_empty("observation")


def read_templates(
    reference_reads: Fasta, k: int, f_primer: str | None, r_primer: str | None, jobs: int
) -> Reference:
    """Return the amplicons that `train` would keep, all on one strand."""
    from ...composition.training import select
    from ...sequences.cutting import cut

    ids, sequences = reference_reads.read()
    # Sorted, so that the order of the file decides neither who is drawn nor the folds.
    by_id = np.argsort(ids)
    return select(sorted(ids), cut(sequences, by_id), None, k, (f_primer, r_primer), jobs)


_SHARE = Float % Range(0, 1, inclusive_end=True)


def depth_up_to(limit: int) -> Described:
    depth = Int % Range(1, limit, inclusive_end=True)
    return {"reads_per_sample": (depth, "How many reads each simulated sample has.")}


DESIGN: Described = {
    **depth_up_to(defaults.MAX_READS_PER_SAMPLE),
    "diversity": (
        Int % Range(1, None),
        "How many references each sample is made of, drawn at random; all, if there are fewer.",
    ),
    "abundance_model": (
        Str % Choices(list(defaults.ABUNDANCE_PARAMETERS)),
        "How abundance falls from the commonest member to the rarest. The member of rank r has "
        "weight r^-p under power-law, exp(-p r) under exponential, and 1 under even.",
    ),
    "abundance_parameter": (
        Float % Range(0, None),
        "The p of the abundance model; a larger one gives a less even community. Without it, "
        "p is the Quikr paper's: {power-law} for power-law, {exponential} for "
        "exponential.".format_map(defaults.ABUNDANCE_PARAMETERS),
    ),
    "read_length": (
        Int % Range(0, MAX_SEQUENCE_LENGTH, inclusive_end=True),
        "Mean read length. A read starts after the forward primer, or without one at the "
        "reference's first base, and stops early where the amplicon ends. 0 reads all of it.",
    ),
    "read_length_sd": (Float % Range(0, None), "Standard deviation of the read length."),
    "substitution_rate": (_SHARE, "Share of bases that are misread: 0.005 is 0.5%."),
    "homopolymer_errors": (
        Bool,
        "Misread the length of runs of one base, as 454 sequencing does (Balzer et al. 2010).",
    ),
    "chimera_rate": (
        _SHARE,
        "Share of reads that switch to a second template part of the way along: 0.1 is 10%. "
        "The second is drawn by abundance, so it can be the same organism.",
    ),
}


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=simulate,
        name="Simulate amplicon reads of known composition",
        description=(
            "Draws communities from a reference and sequences them, with errors and chimeras "
            "if wanted. Reconstruct the reads and give both tables to `evaluate` to see how "
            "well a reference, a region or a method does where the truth is known."
        ),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"simulate": _simulate_example},
        **signature(
            inputs={"reference_reads": (AnySequences, "The marker genes to draw members from.")},
            parameters=PRIMERS
            | {
                "samples": (
                    Int % Range(1, defaults.MAX_SAMPLES, inclusive_end=True),
                    "How many samples to make, each with its own community.",
                )
            }
            | DESIGN
            | RANDOM_SEED
            | JOBS,
            outputs={
                "reads": (SampleData[SequencesWithQuality], "Forward reads, without primers."),
                "expected": (
                    FeatureTable[Frequency],
                    "The truth: how many reads came from each reference. A chimera counts for "
                    "the parent it starts in.",
                ),
            },
        ),
    )


def _simulate_example(use: Usage) -> None:
    inputs = artifacts(use, reference_reads=example_data.reference_reads)
    design = {"samples": 2, "reads_per_sample": 500, "diversity": 10}
    reads, expected = run(
        use, "simulate", ("reads", "expected"), **inputs, **example_data.PRIMERS, **design
    )
    reads.assert_has_line_matching("MANIFEST", "sample-2,.*")
    expected.assert_output_type("FeatureTable[Frequency]")
