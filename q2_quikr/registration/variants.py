"""Denoising, with its usage examples."""

from typing import Any

from q2_types.feature_data import FeatureData, Sequence
from q2_types.feature_table import FeatureTable, Frequency
from qiime2.plugin import Int, List, Plugin, Range, Str
from qiime2.sdk.usage import Usage

from ..actions import denoise
from ..types import denoising_stats
from ..types.denoising_stats import DenoisingStats
from ..types.kmer_matrix import KmerMatrix
from ..types.sample_parts import PartialVariants
from . import example_data
from .common import CITATIONS, JOBS, PARTITION, Described, signature
from .composition import READS
from .composition_examples import artifacts, run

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
    denoising_stats.register(plugin)
    plugin.methods.register_function(
        function=denoise.denoise,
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
        function=denoise.denoise_partition,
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
        function=denoise.collate_variants,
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
