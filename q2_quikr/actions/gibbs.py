"""`gibbs`, and the two halves of it that a pipeline runs apart."""

from dataclasses import fields

import biom
import numpy as np
from qiime2 import Metadata
from scipy import sparse

from ..defaults import JOBS, RANDOM_SEED
from ..defaults import sources as defaults
from ..runtime.messages import first_few
from ..types.tracking_part import TrackingPart
from ..types.uncertainty import Tracking
from .counts import read_counts
from .gibbs_tables import join_parts, tabulate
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
    return join_parts([gibbs_partition(partition=0, num_partitions=1, **locals())])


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
    given = dict(locals())
    from ..sources import Settings
    from ..sources.cases import plan_cases
    from ..sources.tracking import explain_cases

    if not 0 <= partition < num_partitions:
        raise ValueError(f"partition is {partition}. Give 0 to {num_partitions - 1}.")
    settings = Settings.of(**{field.name: given[field.name] for field in fields(Settings)})
    counts, samples, features = _in_order_of_id(feature_table)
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

    # A group's sinks stay together, since they share their sources' cross-validation.
    sinks = sorted(roles.sinks, key=lambda sink: roles.groups.get(sink, ""))
    first, last = (len(sinks) * end // num_partitions for end in (partition, partition + 1))
    row_of = {sample: row for row, sample in enumerate(samples)}
    cases = plan_cases(
        {row_of[sink]: sink for sink in sinks[first:last]},
        {row_of[sample]: source for sample, source in roles.environments.items()},
        {row_of[sample]: group for sample, group in roles.groups.items()},
    )
    estimates = explain_cases(counts, cases, settings, random_seed, jobs)
    assignments = sparse.vstack([counts[:0], *(each.assignments for each in estimates)], "csr")
    tracking = tabulate(cases, estimates, roles.left_out)
    return TrackingPart(tracking, assignments, features, partition, num_partitions)


def collate_gibbs(parts: TrackingPart) -> (biom.Table, Tracking, biom.Table):  # type: ignore[syntax]
    # The framework annotates a list of artifacts with the view of one.
    given: list[TrackingPart] = parts  # type: ignore[assignment]
    found = sorted((part.partition, part.num_partitions) for part in given)
    if not given or found != [(number, len(given)) for number in range(len(given))]:
        raise ValueError(
            f"The parts are {first_few(f'{number} of {total}' for number, total in found)}. "
            "Give each partition of one run exactly once."
        )
    if any(part.features != given[0].features for part in given):
        raise ValueError("The parts come from different feature tables. Give those of one run.")
    return join_parts(given)


def _in_order_of_id(table: biom.Table) -> tuple[sparse.csr_matrix, list[str], list[str]]:
    """Sort samples and features, so that the order of the table cannot change the draws."""
    samples, features = table.ids("sample"), table.ids("observation")
    rows, columns = np.argsort(samples), np.argsort(features)
    counts = read_counts(table)[rows][:, columns].sorted_indices()
    return counts, samples[rows].tolist(), features[columns].tolist()
