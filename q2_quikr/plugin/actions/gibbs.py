"""`gibbs`, and the two halves of it that a pipeline runs apart."""

from typing import Any

import biom
import numpy as np
from q2_types.feature_table import FeatureTable, Frequency, RelativeFrequency
from qiime2 import Artifact, Metadata
from qiime2.plugin import Bool, Choices, Float, Int, List, Plugin, Range, Str
from qiime2.plugin import Metadata as MetadataType
from scipy import sparse

from ... import defaults as common
from ...defaults import sources as defaults
from .. import example_study
from ..counts import in_order_of_id
from ..described import CITATIONS, JOBS, RANDOM_SEED, Described, signature
from ..examples import run
from ..gibbs_tables import join_parts, uncertainty_rows
from ..partitions import check_parts, fingerprint, share_of
from ..roles import assign_roles
from ..types import tracking_part, uncertainty
from ..types.part import Part
from ..types.tracking_part import TrackingPart
from ..types.uncertainty import Tracking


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
    random_seed: int = common.RANDOM_SEED,
    jobs: int = common.JOBS,
    blank_sources: str | None = None,
    detection_limit: float = defaults.DETECTION_LIMIT,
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
        blank_sources=blank_sources,
        detection_limit=detection_limit,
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
    random_seed: int = common.RANDOM_SEED,
    jobs: int = common.JOBS,
    blank_sources: str | None = None,
    detection_limit: float = defaults.DETECTION_LIMIT,
) -> TrackingPart:
    from ...sources import Settings
    from ...sources.cases import plan_cases
    from ...sources.tracking import explain_cases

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
        blank_sources=blank_sources,
    )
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
        blank_sources=roles.blanks,
        detection_limit=detection_limit,
    )

    row_of = {sample: row for row, sample in enumerate(samples)}
    every_case = plan_cases(
        {row_of[sink]: sink for sink in roles.sinks},
        {row_of[sample]: source for sample, source in roles.environments.items()},
        {row_of[sample]: group for sample, group in roles.groups.items()},
    )
    cases = share_of(every_case, partition, num_partitions)
    estimates = explain_cases(counts, every_case, settings, random_seed, jobs, only=cases)
    assignments = sparse.vstack([counts[:0], *(each.assignments for each in estimates)], "csr")
    tracking = uncertainty_rows(cases, estimates, roles, detection_limit)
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


def _of_preset(name: str, qiime_type: object, text: str) -> Described:
    """Describe a parameter whose default depends on the preset."""
    values = ", ".join(
        f"{preset[name]} ({preset_name})"
        for preset_name, preset in defaults.PRESETS.items()
        if name in preset
    )
    if name not in defaults.PRESETS[defaults.PRESET]:
        text += f" Giving a value selects the {defaults.CLASSIC_PRESET} preset."
    return {name: (qiime_type, f"{text} If not given: {values}.")}


_Count = Int % Range(1, None)


_Whole = Int % Range(0, None)


_Prior = Float % Range(0, None, inclusive_start=False)


INPUTS: Described = {
    "feature_table": (
        FeatureTable[Frequency],
        "Read counts of the sources and the sinks together, from DADA2, reconstruct or any other "
        "method. Do not rarefy or normalise them first.",
    )
}


PARAMETERS: Described = {
    "sample_metadata": (
        MetadataType,
        "Marks each sample as a source or a sink, and names the source of each source sample. "
        "Other samples are left out and named in the uncertainty output.",
    ),
    "preset": (
        Str % Choices(*defaults.PRESETS),
        "'tuned' allows for sources that have changed since they were sampled, uses every read, "
        "and gives intervals and verdicts. 'sourcetracker2' uses that tool's model and "
        "settings, to reproduce an analysis. Any value that you give overrides the preset's.",
    ),
    "loo": (
        Bool,
        "Ignore the sinks. Instead, leave out each source sample in turn and explain it by the "
        "others, to see whether the sources can be told apart or a sample is mislabelled.",
    ),
    "group_column": (
        Str,
        "A metadata column, such as family or patient. Each sink is explained by the sources of "
        "its own group, and by the sources whose cell in this column is empty or NA. Other groups' "
        "sources then show what a look-alike holds, and what share one gets.",
    ),
    "source_sink_column": (Str, "The metadata column that marks sources and sinks."),
    "source_column_value": (Str, "What that column says of a source, in any letter case."),
    "sink_column_value": (Str, "What that column says of a sink, in any letter case."),
    "source_category_column": (
        Str,
        "The metadata column that names each source, such as gut or soil. Samples with the same "
        "name are pooled as replicates of one source. Call a source of negative controls 'blank', "
        "or list it in blank_sources.",
    ),
    **_of_preset(
        "alpha1",
        Float % Range(0, None),
        "Reads added to every feature of every source. Higher values let a source explain features "
        "that were not seen in it.",
    ),
    **_of_preset(
        "alpha2",
        _Prior,
        "Reads added to every feature of the Unknown, as a fraction of the sink's reads. Higher "
        "values make the Unknown smoother, and less able to fit the sink's abundant features.",
    ),
    **_of_preset(
        "beta",
        _Prior,
        "Reads added to every source's part of the sink. Higher values pull the shares towards "
        "being equal.",
    ),
    **_of_preset("restarts", _Count, "Independent Markov chains for each sink."),
    **_of_preset("draws_per_restart", _Count, "Draws kept from each chain."),
    **_of_preset(
        "burnin",
        _Whole,
        "Sweeps discarded at the start of each chain. Raise it if the chains disagree.",
    ),
    **_of_preset("delay", _Count, "Sweeps from one draw to the next."),
    **_of_preset(
        "source_rarefaction_depth",
        _Whole,
        "Reads drawn from each pooled source; 0 keeps all. A shallower source is used whole.",
    ),
    **_of_preset(
        "sink_rarefaction_depth",
        _Whole,
        "Reads drawn from each sink; 0 keeps all. A shallower sink is used whole, and flagged.",
    ),
    "sample_with_replacement": (Bool, "When rarefying, allow a read to be drawn more than once."),
    **RANDOM_SEED,
    **JOBS,
    "blank_sources": (
        Str,
        "Sources that are negative controls, with commas between them. Each gets the reads that "
        "decontaminate would take for it, and not what leaked into it. A source called 'blank' "
        "always is one. The sourcetracker2 preset treats them as any other source.",
    ),
    "detection_limit": (
        Float % Range(defaults.MIN_DETECTION_LIMIT, 1, inclusive_end=True),
        "A source is called absent if its share is shown to be under this.",
    ),
}


OUTPUTS: Described = {
    "mixing_proportions": (
        FeatureTable[RelativeFrequency],
        "The share of each sink that came from each source, and from none of them (Unknown).",
    ),
    "uncertainty": (
        uncertainty.SourceUncertainty,
        "For each sink and source: the share, its interval, a verdict, and a flag where the sink "
        "needs care. It also names the samples left out. View it with plot-sources.",
    ),
    "per_sink_assignments": (
        FeatureTable[Frequency],
        "Which features came from which source, with a column for each sink and source. Give it "
        "to 'taxa barplot' with the uncertainty as metadata.",
    ),
}


_PARTITION: Described = {
    "partition": (_Whole, "Which part of the sinks to explain, counted from 0."),
    "num_partitions": (_Count, "How many parts the sinks are split into."),
}


_Part = tracking_part.SourceTrackingPart


def register(plugin: Plugin) -> None:
    citations = [CITATIONS["knights2011bayesian"]]
    plugin.methods.register_function(
        function=gibbs,
        name="Estimate where each community came from",
        description=(
            "Estimates the share of each sink sample that came from each source environment, and "
            "from unknown ones, and says how sure that is. The default preset, 'tuned', "
            "allows for sources that have changed; 'sourcetracker2' reproduces that tool. "
            "Shares are of reads, not of cells, and show resemblance rather than the direction of "
            "transfer."
        ),
        citations=citations,
        examples={
            "track_two_sinks": _track_two_sinks_example,
            "reproduce_sourcetracker2": _reproduce_sourcetracker2_example,
            "leave_each_source_out": _leave_each_source_out_example,
        },
        **signature(INPUTS, PARAMETERS, OUTPUTS),
    )
    plugin.methods.register_function(
        function=gibbs_partition,
        name="Run gibbs on one part of the sinks",
        description=(
            "Does one machine's share of gibbs. Run it once for each partition with the same "
            "inputs, then join the parts with collate-gibbs. track-sources does both for you."
        ),
        citations=citations,
        examples={"first_half_of_the_sinks": _first_half_of_the_sinks_example},
        **signature(
            INPUTS, PARAMETERS | _PARTITION, {"part": (_Part, "This partition's results.")}
        ),
    )
    plugin.methods.register_function(
        function=collate_gibbs,
        name="Join the parts of a gibbs run",
        description="Joins the results of gibbs-partition into exactly what gibbs would give.",
        citations=citations,
        examples={"join_two_halves": _join_two_halves_example},
        **signature({"parts": (List[_Part], "Every partition of one run.")}, {}, OUTPUTS),
    )


def _track_two_sinks_example(use: Any) -> None:
    _run(use, "gibbs", **_study(use))


def _reproduce_sourcetracker2_example(use: Any) -> None:
    _run(use, "gibbs", **_study(use), preset="sourcetracker2", source_rarefaction_depth=0)


def _leave_each_source_out_example(use: Any) -> None:
    _run(use, "gibbs", **_study(use), loo=True)


def _first_half_of_the_sinks_example(use: Any) -> None:
    (part,) = run(use, "gibbs_partition", ("part",), **_study(use), partition=0, num_partitions=2)
    part.assert_output_type("SourceTrackingPart")


def _join_two_halves_example(use: Any) -> None:
    def half(partition: int) -> Any:
        def make() -> Artifact:
            part = gibbs_partition(
                example_study.table().view(biom.Table), example_study.metadata(), partition, 2
            )
            return Artifact.import_data("SourceTrackingPart", part)

        return use.init_artifact(f"part{partition}", make)

    _run(use, "collate_gibbs", parts=[half(0), half(1)])


def _study(use: Any) -> dict[str, Any]:
    return {
        "feature_table": use.init_artifact("table", example_study.table),
        "sample_metadata": use.init_metadata("metadata", example_study.metadata),
    }


def _run(use: Any, action: str, **inputs: Any) -> None:
    proportions, uncertainty, assignments = run(use, action, tuple(OUTPUTS), **inputs)
    proportions.assert_output_type("FeatureTable[RelativeFrequency]")
    uncertainty.assert_output_type("SourceUncertainty")
    uncertainty.assert_has_line_matching("uncertainty.tsv", r".*:Unknown\t.*")
    assignments.assert_output_type("FeatureTable[Frequency]")
