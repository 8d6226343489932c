"""The actions that use blanks to remove contamination."""

from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency
from qiime2.plugin import Metadata, Plugin, Str

from ..actions.decontaminate import decontaminate
from ..actions.plot_contaminants import plot_contaminants
from ..types import decontamination_stats
from . import sources_examples as examples
from .common import CITATIONS, Described, signature

_OUTPUTS: Described = {
    "table": (FeatureTable[Frequency], "The samples' own reads. The controls are left out."),
    "removed": (FeatureTable[Frequency], "The reads that were taken out of each sample."),
    "stats": (
        decontamination_stats.DecontaminationStats,
        "What became of every read of each sample and control, and which samples could not be "
        "cleaned. View it with plot-contaminants.",
    ),
}


def register(plugin: Plugin) -> None:
    decontamination_stats.register(plugin)
    # The method is our own. That blanks hold some of the samples is these authors' point.
    citations = [CITATIONS["austin2023scrub"]]
    plugin.methods.register_function(
        function=decontaminate,
        name="Remove the reads that blanks explain",
        description=(
            "Learns each batch's contaminants from its negative controls, after allowing for what "
            "leaked into them from the samples, and takes those reads out of each sample. A "
            "feature that is both a contaminant and a resident loses only part of its reads."
        ),
        citations=citations,
        examples={"remove_what_a_blank_explains": examples.remove_what_a_blank_explains},
        **signature(
            {
                "feature_table": (
                    FeatureTable[Frequency],
                    "Read counts of the samples and controls together. Do not rarefy or normalise "
                    "them first.",
                )
            },
            {
                "sample_metadata": (Metadata, "Has a row for each sample and control."),
                "control_column": (Str, "The metadata column that marks the negative controls."),
                "control_value": (Str, "What that column says of one, in any letter case."),
                "batch_column": (
                    Str,
                    "A metadata column, such as extraction kit or plate. Each sample is cleaned by "
                    "the controls of its batch, and by those whose cell is empty or NA.",
                ),
            },
            _OUTPUTS,
        ),
    )
    plugin.visualizers.register_function(
        function=plot_contaminants,
        name="Plot what decontaminate removed",
        description=(
            "Shows how much each sample lost, which taxa were removed, how much leaked into each "
            "control, and which samples could not be cleaned."
        ),
        citations=citations,
        examples={"plot_contaminants": examples.plot_contaminants},
        **signature(
            inputs={
                name: (qiime_type, f"The output of `decontaminate` that is called {name}.")
                for name, (qiime_type, _) in _OUTPUTS.items()
            }
            | {"taxonomy": (FeatureData[Taxonomy], "Lineages of the features.")},
            parameters={},
        ),
    )
