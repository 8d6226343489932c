"""Whole studies, composed of the other actions so that the framework can spread them over workers.

Every worker is given the one `reads` artifact and opens only its own samples' files. Under Parsl
the actions return futures, so nothing here may look inside a result's data.
"""

from .. import defaults as common
from ..defaults import composition as composition_defaults
from ..defaults import sources as source_defaults
from ..io.reads import DemultiplexedReads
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
    confidence=composition_defaults.CONFIDENCE,
):
    parts = _each_partition(
        ctx,
        "reconstruct_partition",
        min(num_partitions, len(_samples_of(reads))),
        reads=reads,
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
):
    parts = _each_partition(
        ctx,
        "denoise_partition",
        min(num_partitions, len(_samples_of(reads))),
        reads=reads,
        kmer_matrix=kmer_matrix,
        f_primer=f_primer,
        r_primer=r_primer,
        trunc_len=trunc_len,
        jobs=jobs,
    )
    table, sequences, stats = ctx.get_action("quikr", "collate_variants")(parts)
    (taxonomy,) = ctx.get_action("quikr", "classify")(sequences, kmer_matrix, confidence, jobs)
    (summary,) = ctx.get_action("quikr", "summarize")(table, taxonomy, stats)
    return table, sequences, taxonomy, stats, summary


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
):
    from ..sources import Settings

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
    }
    roles = {
        "loo": loo,
        "group_column": group_column,
        "source_sink_column": source_sink_column,
        "source_column_value": source_column_value,
        "sink_column_value": sink_column_value,
        "source_category_column": source_category_column,
    }
    # Mistakes in the metadata or the priors should not wait for the reads to be classified.
    Settings.of(**sampler)
    depths = dict.fromkeys(_samples_of(reads), 1)
    sinks = assign_roles(sample_metadata.to_dataframe(), depths, **roles).sinks

    table, taxonomy, stats, summary = profile(
        ctx,
        reads,
        kmer_matrix,
        num_partitions=num_partitions,
        method=method,
        regularization=regularization,
        fit_window=fit_window,
        min_similarity=min_similarity,
        confidence=confidence,
        jobs=jobs,
    )
    parts = _each_partition(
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


def _samples_of(reads):
    return reads.view(DemultiplexedReads).sample_ids()


def _each_partition(ctx, name, count, **arguments):
    action, count = ctx.get_action("quikr", name), max(count, 1)
    runs = [action(partition=part, num_partitions=count, **arguments) for part in range(count)]
    parts = [output for (output,) in runs]
    # QIIME 2 2024.10.0 deadlocks on a list of unfinished results. Asking for an id waits for one.
    for part in parts:
        _ = part.uuid
    return parts
