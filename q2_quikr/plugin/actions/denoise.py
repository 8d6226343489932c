"""`denoise`, and the two halves of it that a pipeline runs apart."""

from pathlib import Path
from typing import Any

import biom
import pandas as pd
from q2_types.feature_data import DNAFASTAFormat, FeatureData, Sequence
from q2_types.feature_table import FeatureTable, Frequency
from qiime2.plugin import Choices, List, Plugin, Str
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...defaults.composition import POOLINGS
from ...io.reads import DemultiplexedReads
from ...library.layout import Layout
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
from . import survey

Outputs = (biom.Table, DNAFASTAFormat, pd.DataFrame)


def denoise(
    reads: DemultiplexedReads,
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
    layout: Layout = None,  # type: ignore[assignment]
    amplicon: str | None = None,
    pooling: str = POOLINGS[0],
) -> Outputs:  # type: ignore[valid-type]
    cutting = f_primer, r_primer, trunc_len, jobs, layout, amplicon, pooling
    return collate_variants([denoise_partition(reads, kmer_matrix, 0, 1, *cutting)], jobs)  # type: ignore[arg-type]


def denoise_partition(
    reads: DemultiplexedReads,
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    partition: int = 0,
    num_partitions: int = common.NUM_PARTITIONS,
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
    layout: Layout = None,  # type: ignore[assignment]
    amplicon: str | None = None,
    pooling: str = POOLINGS[0],
) -> SamplePart:
    def work(reads: DemultiplexedReads, layout: Layout) -> SamplePart:
        return denoise_surveyed(
            reads, layout, kmer_matrix, partition, num_partitions, amplicon, jobs, pooling
        )

    return survey.with_layout(work, reads, layout, kmer_matrix, f_primer, r_primer, trunc_len, jobs)


def denoise_surveyed(
    reads: DemultiplexedReads,
    # Inputs come before parameters, or the framework cannot match a finished part when it resumes.
    layout: Layout,
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    partition: int = 0,
    num_partitions: int = common.NUM_PARTITIONS,
    amplicon: str | None = None,
    jobs: int = common.JOBS,
    pooling: str = POOLINGS[0],
) -> SamplePart:
    from ...naming.classification import Classifier
    from ...naming.on_target import denoise_on_target
    from ...naming.settings import FitSettings
    from ...variants.denoising import exact_recipe

    recipe, pooled = exact_recipe(layout, amplicon), pooling == "study"
    with reads.streams(share_of(reads.sample_ids(), partition, num_partitions), jobs) as streams:
        classifier = Classifier(kmer_matrix, FitSettings(), jobs) if kmer_matrix else None
        found = denoise_on_target(streams, recipe, classifier, jobs, pooled)
    run = fingerprint(
        reads.outline(), kmer_matrix and reference_fingerprint(kmer_matrix), recipe, pooled
    )
    samples = {
        name: {"features": sample.sequences, "reads": sample.reads, "stats": sample.stats}
        | ({"sightings": sample.sightings} if pooled else {})
        for name, sample in found.items()
    }
    return SamplePart(Part(partition, num_partitions, run), {}, samples)


def collate_variants(partitions: SamplePart, jobs: int = common.JOBS) -> Outputs:  # type: ignore[valid-type]
    from ...variants.pooling import pool
    from ...variants.sightings import Sighting
    from ...variants.table import SampleVariants, join_samples

    # The framework annotates a list of artifacts with the view of one.
    samples = samples_of_parts(partitions)  # type: ignore[arg-type]
    found = {
        name: SampleVariants(
            sample["features"],
            sample["reads"],
            sample["stats"],
            [Sighting(*each) for each in sample.get("sightings", ())],
        )
        for name, sample in samples.items()
    }
    pooled = any("sightings" in sample for sample in samples.values())
    result = join_samples(pool(found, jobs) if pooled else found)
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


_POOLING: Described = {
    "pooling": (
        Str % Choices(POOLINGS),
        "With 'study', a variant that any sample shows, or several together, is counted wherever "
        "it has one good read, and chimeras are judged across samples. A sample's counts then "
        "depend on the others.",
    )
}
PARAMETERS: Described = survey.PRIMERS | survey.TRUNC_LEN | JOBS | survey.AMPLICON | _POOLING
_PART: Described = {"variants": (PartialVariants, "The results of this partition's samples.")}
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
        **signature(_INPUTS | survey.LAYOUT, PARAMETERS, OUTPUTS),
        citations=SOURCES_OF_IDEAS,
        examples={"denoise": _denoise_example, "denoise_by_a_saved_layout": _saved_layout_example},
    )
    plugin.methods.register_function(
        function=denoise_partition,
        name="Denoise one partition of the samples",
        description=(
            "One part of `denoise`. Run it only to spread a study over jobs of your own, then join "
            "them with `collate-variants`. `profile-variants` does both for you."
        ),
        **signature(_INPUTS | survey.LAYOUT, PARTITION | PARAMETERS, _PART),
        citations=SOURCES_OF_IDEAS,
        examples={"denoise_partition": _partition_example},
    )
    plugin.methods.register_function(
        function=denoise_surveyed,
        name="Denoise one partition of a surveyed run",
        description=(
            "The step that `profile-variants` gives each worker. It is `denoise-partition` without "
            "the survey, so it opens only its own samples' files, and trusts the layout."
        ),
        **signature(
            _INPUTS | survey.SURVEYED, PARTITION | survey.AMPLICON | JOBS | _POOLING, _PART
        ),
        citations=SOURCES_OF_IDEAS,
        examples={"denoise_surveyed": _surveyed_example},
    )
    plugin.methods.register_function(
        function=collate_variants,
        name="Join denoised partitions",
        description="Join every `denoise-partition` result into the outputs of `denoise`.",
        **signature(
            {"partitions": (List[PartialVariants], "Each partition's results.")}, JOBS, OUTPUTS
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


def _saved_layout_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, layout=example_data.layout)
    _expect_variants(run(use, "denoise", tuple(OUTPUTS), **inputs))


def _surveyed_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, layout=example_data.layout)
    (variants,) = run(use, "denoise_surveyed", ("variants",), num_partitions=2, **inputs)
    variants.assert_has_line_matching("variants.json", '.*"gut".*')


def _collate_example(use: Usage) -> None:
    parts = [use.init_artifact("variants", example_data.variants)]
    _expect_variants(run(use, "collate_variants", tuple(OUTPUTS), partitions=parts))


def _expect_variants(results: Any) -> None:
    results.stats.assert_has_line_matching("stats.tsv", r"gut\t300\t300\t.*")
