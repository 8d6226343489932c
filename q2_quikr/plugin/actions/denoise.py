"""`denoise`, and the two halves of it that a pipeline runs apart."""

from pathlib import Path
from typing import Any

import biom
import pandas as pd
from q2_types.feature_data import DNAFASTAFormat, FeatureData, Sequence
from q2_types.feature_table import FeatureTable, Frequency
from qiime2.plugin import Int, List, Plugin, Range, Str
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...io.reads import DemultiplexedReads
from ...runtime.messages import first_few
from ...sequences.reference import Reference
from .. import example_data
from ..described import CITATIONS, JOBS, PARTITION, READS, Described, signature
from ..examples import artifacts, run
from ..partitions import fingerprint, reference_fingerprint, samples_of_parts, share_of
from ..types.denoising_stats import DenoisingStats
from ..types.kmer_matrix import KmerMatrix
from ..types.part import Part
from ..types.sample_parts import PartialVariants, SamplePart

Outputs = (biom.Table, DNAFASTAFormat, pd.DataFrame)


def denoise(
    reads: DemultiplexedReads,
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
) -> Outputs:  # type: ignore[valid-type]
    whole = denoise_partition(reads, kmer_matrix, 0, 1, f_primer, r_primer, trunc_len, jobs)
    return collate_variants([whole])  # type: ignore[arg-type]


def denoise_partition(
    reads: DemultiplexedReads,
    # Inputs come before parameters, or the framework cannot match a finished part when it resumes.
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    partition: int = 0,
    num_partitions: int = common.NUM_PARTITIONS,
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
) -> SamplePart:
    from ...naming.classification import Classifier
    from ...naming.on_target import denoise_on_target
    from ...naming.settings import FitSettings
    from ...variants.denoising import TrimSettings

    settings = TrimSettings(f_primer, r_primer, trunc_len or 0)
    with reads.streams(share_of(reads.sample_ids(), partition, num_partitions), jobs) as streams:
        classifier = Classifier(kmer_matrix, FitSettings(), jobs) if kmer_matrix else None
        found = denoise_on_target(streams, classifier, settings, jobs)
    run = fingerprint(reads.outline(), kmer_matrix and reference_fingerprint(kmer_matrix), settings)
    samples = {
        name: {"features": sample.sequences, "reads": sample.reads, "stats": sample.stats}
        for name, sample in found.items()
    }
    return SamplePart(Part(partition, num_partitions, run), {}, samples)


def collate_variants(partitions: SamplePart) -> Outputs:  # type: ignore[valid-type]
    from ...variants.table import SampleVariants, join_samples

    # The framework annotates a list of artifacts with the view of one.
    samples = samples_of_parts(partitions)  # type: ignore[arg-type]
    result = join_samples(
        {
            name: SampleVariants(sample["features"], sample["reads"], sample["stats"])
            for name, sample in samples.items()
        }
    )
    stats = result.stats
    for note, rows in stats[stats["note"] != "none"].groupby("note"):
        print(f"{first_few(rows.index)}: {note}")
    fasta = DNAFASTAFormat()
    records = zip(result.feature_ids, result.sequences, strict=True)
    Path(fasta.path).write_text("".join(f">{name}\n{text}\n" for name, text in records))
    return biom.Table(result.counts.T, result.feature_ids, list(stats.index)), fasta, stats


SOURCES_OF_IDEAS = [CITATIONS["callahan2016dada2"], CITATIONS["edgar2016unoise2"]]


_INPUTS: Described = {
    **READS,
    "kmer_matrix": (
        KmerMatrix,
        "If given, variants are turned to its strand, and off-target reads are set aside.",
    ),
}


PARAMETERS: Described = {
    "f_primer": (Str, "Forward primer, 5' to 3', if it is not a published one. Those are found."),
    "r_primer": (Str, "Reverse primer, 5' to 3', if it is not a published one. Those are found."),
    "trunc_len": (
        Int % Range(0, None),
        "Bases to keep after the primer, of single reads that do not reach the other primer and of "
        "mates that do not overlap. Merged pairs are kept whole. You are told if it is needed.",
    ),
    **JOBS,
}


OUTPUTS: Described = {
    "table": (FeatureTable[Frequency], "Reads of each variant in each sample."),
    "representative_sequences": (FeatureData[Sequence], "Each variant, with its MD5 as its id."),
    "stats": (DenoisingStats, "Where each sample's reads went, and which primers were found."),
}


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=denoise,
        name="Find exact sequence variants in raw reads",
        description=(
            "Remove primers and adapters, merge mates, correct errors, and drop chimeras and PhiX. "
            "It takes Illumina, PacBio and Nanopore reads, and usually needs no parameter."
        ),
        **signature(_INPUTS, PARAMETERS, OUTPUTS),
        citations=SOURCES_OF_IDEAS,
        examples={"denoise": _denoise_example},
    )
    plugin.methods.register_function(
        function=denoise_partition,
        name="Denoise one partition of the samples",
        description=(
            "One worker's part of `profile-variants`, which is the action to use. Run it yourself "
            "only to spread a study over jobs of your own, then join them with `collate-variants`."
        ),
        **signature(
            _INPUTS,
            PARTITION | PARAMETERS,
            {"variants": (PartialVariants, "The results of this partition's samples.")},
        ),
        citations=SOURCES_OF_IDEAS,
        examples={"denoise_partition": _partition_example},
    )
    plugin.methods.register_function(
        function=collate_variants,
        name="Join denoised partitions",
        description="Join every `denoise-partition` result into the outputs of `denoise`.",
        **signature(
            {"partitions": (List[PartialVariants], "Each partition's results.")}, {}, OUTPUTS
        ),
        citations=SOURCES_OF_IDEAS,
        examples={"collate_variants": _collate_example},
    )


def _denoise_example(use: Usage) -> None:
    _expect_variants(
        run(use, "denoise", tuple(OUTPUTS), **artifacts(use, reads=example_data.reads))
    )


def _partition_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads)
    (variants,) = run(
        use, "denoise_partition", ("variants",), partition=0, num_partitions=2, **inputs
    )
    variants.assert_has_line_matching("variants.json", '.*"gut".*')


def _collate_example(use: Usage) -> None:
    parts = [use.init_artifact("variants", example_data.variants)]
    _expect_variants(run(use, "collate_variants", tuple(OUTPUTS), partitions=parts))


def _expect_variants(results: Any) -> None:
    results.stats.assert_has_line_matching("stats.tsv", r"gut\t300\t300\t.*")
