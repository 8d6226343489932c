"""The `profile` pipeline: raw reads to taxa and a report."""

from qiime2.plugin import Plugin, Visualization
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...defaults import composition as composition_defaults
from .. import example_data
from ..described import CITATIONS, CONFIDENCE, FITTING, Described, signature
from ..examples import artifacts, expect_genera, run
from ..pipelines import NUM_PARTITIONS, each_partition, samples_of, surveyed
from . import reconstruct


def profile(
    ctx,
    reads,
    kmer_matrix,
    method=composition_defaults.METHOD,
    regularization=composition_defaults.REGULARIZATION,
    fit_window=composition_defaults.FIT_WINDOW,
    min_similarity=composition_defaults.MIN_SIMILARITY,
    jobs=common.JOBS,
    num_partitions=common.NUM_PARTITIONS,
    confidence=composition_defaults.CONFIDENCE,
    layout=None,
    f_primer=None,
    r_primer=None,
    amplicon=None,
):
    parts = each_partition(
        ctx,
        "reconstruct_surveyed",
        min(num_partitions, len(samples_of(reads))),
        reads=reads,
        layout=surveyed(
            ctx, reads, layout, kmer_matrix, jobs, f_primer=f_primer, r_primer=r_primer
        ),
        amplicon=amplicon,
        kmer_matrix=kmer_matrix,
        method=method,
        regularization=regularization,
        fit_window=fit_window,
        min_similarity=min_similarity,
        confidence=confidence,
        jobs=jobs,
    )
    table, taxonomy, stats = ctx.get_action("quikr", "collate_compositions")(parts, kmer_matrix)
    (summary,) = ctx.get_action("quikr", "summarize")(table, taxonomy, stats)
    return table, taxonomy, stats, summary


OUTPUTS: Described = {
    **reconstruct.OUTPUTS,
    "summary": (Visualization, "A report of where each sample's reads went, and of its taxa."),
}


def register(plugin: Plugin) -> None:
    plugin.pipelines.register_function(
        function=profile,
        name="Profile a study from raw reads",
        description=(
            "Runs `reconstruct` and `summarize`: raw reads in; a table, its taxonomy and a report "
            "out. Open the summary first, to see whether the reference suits the reads."
        ),
        **signature(
            reconstruct.INPUTS, FITTING | CONFIDENCE | NUM_PARTITIONS | reconstruct.CUTTING, OUTPUTS
        ),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"profile": _profile_example},
    )


def _profile_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    expect_genera(run(use, "profile", tuple(OUTPUTS), **inputs))
