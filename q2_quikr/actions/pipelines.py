"""Whole studies, composed of the other actions so that the framework can spread them over workers.

Every worker is given the one `reads` artifact and opens only its own samples' files. Under Parsl
the actions return futures, so nothing here may look inside a result.
"""

from dataclasses import fields
from inspect import signature

from .. import defaults as common
from ..defaults import composition as composition_defaults
from ..defaults import sources as source_defaults
from ..io.reads import DemultiplexedReads
from .gibbs import gibbs
from .reconstruct import reconstruct
from .roles import assign_roles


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
):
    return _profile(ctx, locals(), reads.view(DemultiplexedReads).sample_ids())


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
):
    given = dict(locals())
    from ..sources import Settings

    # Mistakes in the metadata or the priors should not wait for the reads to be classified.
    samples = reads.view(DemultiplexedReads).sample_ids()
    Settings.of(**{field.name: given[field.name] for field in fields(Settings)})
    metadata, depths = sample_metadata.to_dataframe(), dict.fromkeys(samples, 1)
    sinks = assign_roles(metadata, depths, **_arguments_of(assign_roles, given)).sinks

    table, taxonomy, stats, summary = _profile(ctx, given, samples)
    arguments = _arguments_of(gibbs, given | {"feature_table": table})
    parts = _each_partition(ctx, "gibbs_partition", arguments, min(num_partitions, len(sinks)))
    proportions, uncertainty, assignments = ctx.get_action("quikr", "collate_gibbs")(parts)
    (report,) = ctx.get_action("quikr", "plot_sources")(
        uncertainty, assignments, taxonomy, sample_metadata
    )
    return table, taxonomy, stats, summary, proportions, uncertainty, assignments, report


def _profile(ctx, given, samples):
    count = max(1, min(given["num_partitions"], len(samples)))
    parts = _each_partition(ctx, "reconstruct_partition", _arguments_of(reconstruct, given), count)
    table, taxonomy, stats = ctx.get_action("quikr", "collate_compositions")(
        parts, given["kmer_matrix"]
    )
    (summary,) = ctx.get_action("quikr", "summarize")(table, taxonomy, stats)
    return table, taxonomy, stats, summary


def _each_partition(ctx, name, arguments, count):
    action = ctx.get_action("quikr", name)
    runs = [action(partition=part, num_partitions=count, **arguments) for part in range(count)]
    return [output for (output,) in runs]


def _arguments_of(function, given):
    return {name: given[name] for name in signature(function).parameters if name in given}
