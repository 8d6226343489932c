"""The source tracking actions."""

from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency, RelativeFrequency
from qiime2.plugin import Bool, Choices, Float, Int, List, Metadata, Plugin, Range, Str

from ..actions.gibbs import collate_gibbs, gibbs, gibbs_partition
from ..actions.plot_sources import plot_sources
from ..defaults import sources as defaults
from ..types import tracking_part, uncertainty
from . import sources_blanks
from . import sources_examples as examples
from .common import CITATIONS, JOBS, RANDOM_SEED, Described, signature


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
        Metadata,
        "Marks each sample as a source or a sink, and names the source of each source sample. "
        "Other samples are left out and named in the uncertainty output.",
    ),
    "preset": (
        Str % Choices(*defaults.PRESETS),
        "'tuned' allows for sources that have changed since they were sampled, uses every read, "
        "and gives calibrated intervals and verdicts. 'sourcetracker2' uses that tool's model and "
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
        "sources then show what share an unrelated one gets.",
    ),
    "source_sink_column": (Str, "The metadata column that marks sources and sinks."),
    "source_column_value": (Str, "What that column says of a source, in any letter case."),
    "sink_column_value": (Str, "What that column says of a sink, in any letter case."),
    "source_category_column": (
        Str,
        "The metadata column that names each source, such as gut or soil. Samples with the same "
        "name are pooled as replicates of one source. Call a source of negative controls 'blank', "
        "so that what leaked into it is not taken for contamination.",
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
    uncertainty.register(plugin)
    tracking_part.register(plugin)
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
            "track_two_sinks": examples.track_two_sinks,
            "reproduce_sourcetracker2": examples.reproduce_sourcetracker2,
            "leave_each_source_out": examples.leave_each_source_out,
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
        examples={"first_half_of_the_sinks": examples.first_half_of_the_sinks},
        **signature(
            INPUTS, PARAMETERS | _PARTITION, {"part": (_Part, "This partition's results.")}
        ),
    )
    plugin.methods.register_function(
        function=collate_gibbs,
        name="Join the parts of a gibbs run",
        description="Joins the results of gibbs-partition into exactly what gibbs would give.",
        citations=citations,
        examples={"join_two_halves": examples.join_two_halves},
        **signature({"parts": (List[_Part], "Every partition of one run.")}, {}, OUTPUTS),
    )
    plugin.visualizers.register_function(
        function=plot_sources,
        name="Plot where each sink came from",
        description=(
            "Shows the result of `gibbs`: each source's verdicts, shares and intervals, groups of "
            "sinks, and the sinks that need care. After a leave-one-out run it opens with the "
            "samples that look mislabelled."
        ),
        citations=citations,
        examples={"plot_sources": examples.plot_sources},
        **signature(
            inputs={
                "uncertainty": (uncertainty.SourceUncertainty, "The uncertainty made by `gibbs`."),
                "per_sink_assignments": (
                    FeatureTable[Frequency],
                    "The assignments made with it, to show what each source brought to a sink.",
                ),
                "taxonomy": (FeatureData[Taxonomy], "Lineages of the assignments' features."),
            },
            parameters={
                "sample_metadata": (Metadata, "Columns to group and sort the sinks by."),
                "subject_column": (
                    Str,
                    "The column that says whose sample each sink is. It adds tests between groups, "
                    "in which a subject counts once. If every sink is independent, name the "
                    "column of ids.",
                ),
                "time_column": (Str, "A column of numbers, to follow each subject over time."),
            },
        ),
    )
    sources_blanks.register(plugin)
