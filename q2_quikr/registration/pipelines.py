"""The pipelines, which take their parameters and help from the actions that they run."""

from qiime2.plugin import Int, Plugin, Range, Visualization
from qiime2.sdk.usage import Usage

from ..actions import pipelines
from . import composition, example_data, sources
from .common import CITATIONS, Described, signature
from .composition_examples import artifacts, expect_genera, run

_PARTITIONS: Described = {
    "num_partitions": (
        Int % Range(1, None),
        "How many parts to split the samples into. With --parallel, give one or two for each "
        "worker. On one computer, leave this alone and raise jobs. The result does not depend on "
        "it.",
    )
}
_PROFILE: Described = {
    **composition.OUTPUTS,
    "summary": (Visualization, "A report of where each sample's reads went, and of its taxa."),
}
_TRACKING: Described = {
    **_PROFILE,
    **sources.OUTPUTS,
    "sources_report": (Visualization, "A report of each sink's sources, and their intervals."),
}


def register(plugin: Plugin) -> None:
    plugin.pipelines.register_function(
        function=pipelines.profile,
        name="Profile a study from raw reads",
        description=(
            "Runs `reconstruct` and `summarize`: raw reads in; a table, its taxonomy and a report "
            "out. Open the summary first, to see whether the reference suits the reads."
        ),
        **signature(composition.INPUTS, composition.PARAMETERS | _PARTITIONS, _PROFILE),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"profile": _profile_example},
    )
    plugin.pipelines.register_function(
        function=pipelines.track_sources,
        name="Track sources from raw reads",
        description=(
            "Runs `profile`, `gibbs` and `plot-sources`: the raw reads of sources and sinks in; "
            "each sample's taxa and each sink's sources out. If you have a table of ASVs already, "
            "give it to `gibbs`, since ASVs can tell close sources apart better than taxa can."
        ),
        **signature(
            composition.INPUTS, composition.PARAMETERS | sources.PARAMETERS | _PARTITIONS, _TRACKING
        ),
        citations=[CITATIONS["koslicki2013quikr"], CITATIONS["knights2011bayesian"]],
        examples={"track_sources": _track_sources_example},
    )


def _profile_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    expect_genera(run(use, "profile", tuple(_PROFILE), **inputs))


def _track_sources_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    metadata = use.init_metadata("sample_metadata", example_data.sample_metadata)
    results = run(use, "track_sources", tuple(_TRACKING), sample_metadata=metadata, **inputs)
    expect_genera(results)
    results.mixing_proportions.assert_output_type("FeatureTable[RelativeFrequency]")
