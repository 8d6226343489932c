"""The pipelines, which take their parameters and help from the actions that they run."""

from qiime2.plugin import Int, Plugin, Range, Visualization
from qiime2.sdk.usage import Usage

from ..actions import pipelines
from . import composition, example_data, sources, variants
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
_RECONSTRUCTION = composition.PARAMETERS | composition.CONFIDENCE
_PROFILE: Described = {
    **composition.OUTPUTS,
    "summary": (Visualization, "A report of where each sample's reads went, and of its taxa."),
}
_VARIANTS: Described = {
    "table": variants.OUTPUTS["table"],
    "representative_sequences": variants.OUTPUTS["representative_sequences"],
    "taxonomy": composition.OUTPUTS["taxonomy"],
    "stats": variants.OUTPUTS["stats"],
    "summary": _PROFILE["summary"],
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
        **signature(composition.INPUTS, _RECONSTRUCTION | _PARTITIONS, _PROFILE),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"profile": _profile_example},
    )
    plugin.pipelines.register_function(
        function=pipelines.profile_variants,
        name="Find and name a study's exact variants from raw reads",
        description=(
            "Runs `denoise`, `classify` and `summarize`: raw reads in; a table of ASVs, their "
            "sequences and names, and a report out. Open the summary first."
        ),
        **signature(
            composition.INPUTS,
            variants.PARAMETERS | composition.CONFIDENCE | _PARTITIONS,
            _VARIANTS,
        ),
        citations=[CITATIONS["koslicki2013quikr"], *variants.SOURCES_OF_IDEAS],
        examples={"profile_variants": _profile_variants_example},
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
            composition.INPUTS, _RECONSTRUCTION | sources.PARAMETERS | _PARTITIONS, _TRACKING
        ),
        citations=[CITATIONS["koslicki2013quikr"], CITATIONS["knights2011bayesian"]],
        examples={"track_sources": _track_sources_example},
    )


def _profile_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    expect_genera(run(use, "profile", tuple(_PROFILE), **inputs))


def _profile_variants_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    results = run(use, "profile_variants", tuple(_VARIANTS), **inputs)
    results.taxonomy.assert_has_line_matching("taxonomy.tsv", ".*g__Genus0.*")


def _track_sources_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    metadata = use.init_metadata("sample_metadata", example_data.sample_metadata)
    results = run(use, "track_sources", tuple(_TRACKING), sample_metadata=metadata, **inputs)
    expect_genera(results)
    results.mixing_proportions.assert_output_type("FeatureTable[RelativeFrequency]")
