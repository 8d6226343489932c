"""The `track-sources` pipeline: raw reads to taxa, sources and their reports."""

from qiime2.plugin import Plugin, Visualization
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...defaults import composition as composition_defaults
from ...defaults import sources as source_defaults
from .. import example_data
from ..described import CITATIONS, CONFIDENCE, FITTING, Described, signature
from ..examples import artifacts, expect_genera, run
from ..pipelines import NUM_PARTITIONS, each_partition, samples_of
from ..roles import assign_roles
from . import gibbs, profile, reconstruct


def track_sources(
    ctx,
    reads,
    kmer_matrix,
    sample_metadata,
    method=composition_defaults.METHOD,
    regularization=composition_defaults.REGULARIZATION,
    fit_window=composition_defaults.FIT_WINDOW,
    min_similarity=composition_defaults.MIN_SIMILARITY,
    preset=source_defaults.PRESET,
    loo=source_defaults.LOO,
    group_column=None,
    source_sink_column=source_defaults.SOURCE_SINK_COLUMN,
    source_column_value=source_defaults.SOURCE_COLUMN_VALUE,
    sink_column_value=source_defaults.SINK_COLUMN_VALUE,
    source_category_column=source_defaults.SOURCE_CATEGORY_COLUMN,
    alpha1=None,
    alpha2=None,
    beta=None,
    restarts=None,
    draws_per_restart=None,
    burnin=None,
    delay=None,
    source_rarefaction_depth=None,
    sink_rarefaction_depth=None,
    sample_with_replacement=source_defaults.SAMPLE_WITH_REPLACEMENT,
    random_seed=common.RANDOM_SEED,
    jobs=common.JOBS,
    num_partitions=common.NUM_PARTITIONS,
    confidence=composition_defaults.CONFIDENCE,
    blank_sources=None,
    detection_limit=source_defaults.DETECTION_LIMIT,
    layout=None,
    f_primer=None,
    r_primer=None,
    amplicon=None,
):
    from ...sources import Settings

    sampler = {
        "preset": preset,
        "alpha1": alpha1,
        "alpha2": alpha2,
        "beta": beta,
        "restarts": restarts,
        "draws_per_restart": draws_per_restart,
        "burnin": burnin,
        "delay": delay,
        "source_rarefaction_depth": source_rarefaction_depth,
        "sink_rarefaction_depth": sink_rarefaction_depth,
        "sample_with_replacement": sample_with_replacement,
        "detection_limit": detection_limit,
    }
    roles = {
        "loo": loo,
        "group_column": group_column,
        "source_sink_column": source_sink_column,
        "source_column_value": source_column_value,
        "sink_column_value": sink_column_value,
        "source_category_column": source_category_column,
        "blank_sources": blank_sources,
    }
    # Mistakes in the metadata or the priors should not wait for the reads to be classified.
    Settings.of(**sampler)
    depths = dict.fromkeys(samples_of(reads), 1)
    sinks = assign_roles(sample_metadata.to_dataframe(), depths, **roles).sinks

    table, taxonomy, stats, summary = profile.profile(
        ctx,
        reads,
        kmer_matrix,
        num_partitions=num_partitions,
        method=method,
        regularization=regularization,
        fit_window=fit_window,
        min_similarity=min_similarity,
        confidence=confidence,
        layout=layout,
        f_primer=f_primer,
        r_primer=r_primer,
        amplicon=amplicon,
        jobs=jobs,
    )
    parts = each_partition(
        ctx,
        "gibbs_partition",
        min(num_partitions, len(sinks)),
        feature_table=table,
        sample_metadata=sample_metadata,
        random_seed=random_seed,
        jobs=jobs,
        **sampler,
        **roles,
    )
    proportions, uncertainty, assignments = ctx.get_action("quikr", "collate_gibbs")(parts)
    (report,) = ctx.get_action("quikr", "plot_sources")(
        uncertainty, assignments, taxonomy, sample_metadata
    )
    return table, taxonomy, stats, summary, proportions, uncertainty, assignments, report


OUTPUTS: Described = {
    **profile.OUTPUTS,
    **gibbs.OUTPUTS,
    "sources_report": (Visualization, "A report of each sink's sources, and their intervals."),
}


def register(plugin: Plugin) -> None:
    plugin.pipelines.register_function(
        function=track_sources,
        name="Track sources from raw reads",
        description=(
            "Runs `profile`, `gibbs` and `plot-sources`: the raw reads of sources and sinks in; "
            "each sample's taxa and each sink's sources out. If you have a table of ASVs already, "
            "give it to `gibbs`, since ASVs can tell close sources apart better than taxa can."
        ),
        **signature(
            reconstruct.INPUTS,
            FITTING | CONFIDENCE | gibbs.PARAMETERS | NUM_PARTITIONS | reconstruct.CUTTING,
            OUTPUTS,
        ),
        citations=[CITATIONS["koslicki2013quikr"], CITATIONS["knights2011bayesian"]],
        examples={"track_sources": _track_sources_example},
    )


def _track_sources_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    metadata = use.init_metadata("sample_metadata", example_data.sample_metadata)
    results = run(use, "track_sources", tuple(OUTPUTS), sample_metadata=metadata, **inputs)
    expect_genera(results)
    results.mixing_proportions.assert_output_type("FeatureTable[RelativeFrequency]")
