"""The `profile-variants` pipeline: raw reads to named variants and a report."""

from qiime2.plugin import Plugin
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...defaults import composition as composition_defaults
from .. import example_data
from ..described import CITATIONS, CONFIDENCE, Described, signature
from ..examples import artifacts, run
from ..pipelines import NUM_PARTITIONS, each_partition, samples_of, surveyed
from . import denoise, profile, reconstruct


def profile_variants(
    ctx,
    reads,
    kmer_matrix,
    f_primer=None,
    r_primer=None,
    trunc_len=None,
    confidence=composition_defaults.CONFIDENCE,
    jobs=common.JOBS,
    num_partitions=common.NUM_PARTITIONS,
    layout=None,
    amplicon=None,
    pooling=composition_defaults.POOLINGS[0],
):
    cutting = {"f_primer": f_primer, "r_primer": r_primer, "trunc_len": trunc_len}
    parts = each_partition(
        ctx,
        "denoise_surveyed",
        min(num_partitions, len(samples_of(reads))),
        reads=reads,
        kmer_matrix=kmer_matrix,
        layout=surveyed(ctx, reads, layout, kmer_matrix, jobs, **cutting),
        amplicon=amplicon,
        jobs=jobs,
        pooling=pooling,
    )
    table, sequences, stats = ctx.get_action("quikr", "collate_variants")(parts, jobs)
    (taxonomy,) = ctx.get_action("quikr", "classify")(sequences, kmer_matrix, confidence, jobs)
    (summary,) = ctx.get_action("quikr", "summarize")(table, taxonomy, stats)
    return table, sequences, taxonomy, stats, summary


OUTPUTS: Described = {
    "table": denoise.OUTPUTS["table"],
    "representative_sequences": denoise.OUTPUTS["representative_sequences"],
    "taxonomy": reconstruct.OUTPUTS["taxonomy"],
    "stats": denoise.OUTPUTS["stats"],
    "summary": profile.OUTPUTS["summary"],
}


def register(plugin: Plugin) -> None:
    plugin.pipelines.register_function(
        function=profile_variants,
        name="Find and name a study's exact variants from raw reads",
        description=(
            "Runs `denoise`, `classify` and `summarize`: raw reads in; a table of ASVs, their "
            "sequences and names, and a report out. Open the summary first."
        ),
        **signature(
            reconstruct.INPUTS,
            denoise.PARAMETERS | CONFIDENCE | NUM_PARTITIONS,
            OUTPUTS,
        ),
        citations=[CITATIONS["koslicki2013quikr"], *denoise.SOURCES_OF_IDEAS],
        examples={"profile_variants": _profile_variants_example},
    )


def _profile_variants_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    results = run(use, "profile_variants", tuple(OUTPUTS), **inputs)
    results.taxonomy.assert_has_line_matching("taxonomy.tsv", ".*g__Genus0.*")
