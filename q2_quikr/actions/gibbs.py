"""`gibbs`, and the two halves of it that a pipeline runs apart."""

import biom
import numpy as np
from qiime2 import Metadata
from scipy import sparse

from ..defaults import JOBS, RANDOM_SEED
from ..defaults import sources as defaults
from ..types.part import Part
from ..types.tracking_part import TrackingPart
from ..types.uncertainty import Tracking
from .counts import in_order_of_id
from .gibbs_tables import join_parts, tabulate
from .partitions import check_parts, fingerprint, share_of
from .roles import assign_roles


def gibbs(
    feature_table: biom.Table,
    sample_metadata: Metadata,
    preset: str = defaults.PRESET,
    loo: bool = defaults.LOO,
    group_column: str | None = None,
    source_sink_column: str = defaults.SOURCE_SINK_COLUMN,
    source_column_value: str = defaults.SOURCE_COLUMN_VALUE,
    sink_column_value: str = defaults.SINK_COLUMN_VALUE,
    source_category_column: str = defaults.SOURCE_CATEGORY_COLUMN,
    alpha1: float | None = None,
    alpha2: float | None = None,
    beta: float | None = None,
    restarts: int | None = None,
    draws_per_restart: int | None = None,
    burnin: int | None = None,
    delay: int | None = None,
    source_rarefaction_depth: int | None = None,
    sink_rarefaction_depth: int | None = None,
    sample_with_replacement: bool = defaults.SAMPLE_WITH_REPLACEMENT,
    random_seed: int = RANDOM_SEED,
    jobs: int = JOBS,
) -> (biom.Table, Tracking, biom.Table):  # type: ignore[syntax]
    whole = gibbs_partition(
        feature_table,
        sample_metadata,
        partition=0,
        num_partitions=1,
        preset=preset,
        loo=loo,
        group_column=group_column,
        source_sink_column=source_sink_column,
        source_column_value=source_column_value,
        sink_column_value=sink_column_value,
        source_category_column=source_category_column,
        alpha1=alpha1,
        alpha2=alpha2,
        beta=beta,
        restarts=restarts,
        draws_per_restart=draws_per_restart,
        burnin=burnin,
        delay=delay,
        source_rarefaction_depth=source_rarefaction_depth,
        sink_rarefaction_depth=sink_rarefaction_depth,
        sample_with_replacement=sample_with_replacement,
        random_seed=random_seed,
        jobs=jobs,
    )
    return join_parts([whole])


def gibbs_partition(
    feature_table: biom.Table,
    sample_metadata: Metadata,
    partition: int,
    num_partitions: int,
    preset: str = defaults.PRESET,
    loo: bool = defaults.LOO,
    group_column: str | None = None,
    source_sink_column: str = defaults.SOURCE_SINK_COLUMN,
    source_column_value: str = defaults.SOURCE_COLUMN_VALUE,
    sink_column_value: str = defaults.SINK_COLUMN_VALUE,
    source_category_column: str = defaults.SOURCE_CATEGORY_COLUMN,
    alpha1: float | None = None,
    alpha2: float | None = None,
    beta: float | None = None,
    restarts: int | None = None,
    draws_per_restart: int | None = None,
    burnin: int | None = None,
    delay: int | None = None,
    source_rarefaction_depth: int | None = None,
    sink_rarefaction_depth: int | None = None,
    sample_with_replacement: bool = defaults.SAMPLE_WITH_REPLACEMENT,
    random_seed: int = RANDOM_SEED,
    jobs: int = JOBS,
) -> TrackingPart:
    from ..sources import Settings
    from ..sources.cases import plan_cases
    from ..sources.tracking import explain_cases

    settings = Settings.of(
        preset,
        alpha1=alpha1,
        alpha2=alpha2,
        beta=beta,
        restarts=restarts,
        draws_per_restart=draws_per_restart,
        burnin=burnin,
        delay=delay,
        source_rarefaction_depth=source_rarefaction_depth,
        sink_rarefaction_depth=sink_rarefaction_depth,
        sample_with_replacement=sample_with_replacement,
    )
    counts, samples, features = in_order_of_id(feature_table)
    roles = assign_roles(
        sample_metadata.to_dataframe(),
        dict(zip(samples, counts.sum(axis=1).flat, strict=True)),
        loo=loo,
        source_sink_column=source_sink_column,
        source_column_value=source_column_value,
        sink_column_value=sink_column_value,
        source_category_column=source_category_column,
        group_column=group_column,
    )

    sinks = share_of(roles.sinks, partition, num_partitions)
    row_of = {sample: row for row, sample in enumerate(samples)}
    cases = plan_cases(
        {row_of[sink]: sink for sink in sinks},
        {row_of[sample]: source for sample, source in roles.environments.items()},
        {row_of[sample]: group for sample, group in roles.groups.items()},
    )
    estimates = explain_cases(counts, cases, settings, random_seed, jobs)
    assignments = sparse.vstack([counts[:0], *(each.assignments for each in estimates)], "csr")
    tracking = tabulate(cases, estimates, roles.left_out)
    table = counts.data, counts.indices.astype(np.int64), counts.indptr.astype(np.int64)
    run = fingerprint(
        *table, samples, roles.sinks, roles.environments, roles.groups, settings, random_seed
    )
    return TrackingPart(tracking, assignments, features, Part(partition, num_partitions, run))


def collate_gibbs(parts: TrackingPart) -> (biom.Table, Tracking, biom.Table):  # type: ignore[syntax]
    # The framework annotates a list of artifacts with the view of one.
    given: list[TrackingPart] = parts  # type: ignore[assignment]
    check_parts([part.part for part in given])
    if any(part.features != given[0].features for part in given):
        raise ValueError("The parts come from different feature tables. Give those of one run.")
    return join_parts(given)
