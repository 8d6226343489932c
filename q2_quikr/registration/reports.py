"""The reports on results."""

from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency, RelativeFrequency
from qiime2.plugin import Float, List, Plugin, Range, Str

from ..actions.evaluate import evaluate
from ..actions.summarize import summarize
from ..types.denoising_stats import DenoisingStats
from ..types.stats import ReconstructionStats
from . import evaluation_examples as examples
from .common import CITATIONS, signature

_AnyTable = FeatureTable[Frequency | RelativeFrequency]


def register(plugin: Plugin) -> None:
    plugin.visualizers.register_function(
        function=evaluate,
        name="Compare results with the truth",
        description=(
            "Scores a table against what should be in it: a mock community, the output of "
            "`simulate`, or known source proportions. Reports the right, unresolved and wrong "
            "shares, and L1 error, precision, sensitivity, "
            "specificity and accuracy for each sample and rank, and names the taxa that are "
            "wrong. Tables from several tools or settings can be compared side by side."
        ),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"evaluate": examples.evaluate},
        **signature(
            inputs={
                "expected": (_AnyTable, "The truth, as counts or proportions."),
                "observed": (_AnyTable, "The result to score, with the same sample ids."),
                "expected_taxonomy": (
                    FeatureData[Taxonomy],
                    "Lineages of the expected features; after `simulate`, the reference's "
                    "taxonomy. Not needed if their ids are lineages or bare names.",
                ),
                "observed_taxonomy": (
                    FeatureData[Taxonomy],
                    "Lineages of the observed features. Without it, the expected taxonomy is used.",
                ),
                "other_observed": (List[_AnyTable], "More results to score beside `observed`."),
                "other_taxonomies": (
                    List[FeatureData[Taxonomy]],
                    "A taxonomy for each of `other_observed`, in the same order. Without them, "
                    "they are labelled as `observed` is.",
                ),
            },
            parameters={
                "names": (List[Str], "What to call `observed` and each of `other_observed`."),
                "threshold": (
                    Float % Range(0, 1),
                    "A taxon counts as present if its share of a sample is above this. L1 error "
                    "does not depend on it.",
                ),
            },
        ),
    )
    plugin.visualizers.register_function(
        function=summarize,
        name="Summarize what the samples hold",
        description=(
            "Shows what each sample holds at the rank you pick and where its reads went, and "
            "offers the table at every rank. Look at it before using the table: it names the "
            "samples with too few reads, off-target reads, poor quality or novel organisms."
        ),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"summarize": examples.summarize},
        **signature(
            inputs={
                "table": (FeatureTable[Frequency], "The table made by `reconstruct` or `denoise`."),
                "taxonomy": (FeatureData[Taxonomy], "The taxonomy made with it, or by `classify`."),
                "stats": (ReconstructionStats | DenoisingStats, "The stats made with it."),
            },
            parameters={},
        ),
    )
