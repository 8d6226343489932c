"""The actions that make reads of known composition."""

from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency
from q2_types.per_sample_sequences import SequencesWithQuality
from q2_types.sample_data import SampleData
from qiime2.plugin import Bool, Choices, Float, Int, Plugin, Range, Str

from ..actions.cross_validate import cross_validate
from ..actions.simulate import simulate
from ..defaults import MAX_SEQUENCE_LENGTH
from ..defaults import evaluation as defaults
from ..defaults.composition import MAX_K
from . import composition
from . import evaluation_examples as examples
from .common import CITATIONS, JOBS, PRIMERS, RANDOM_SEED, AnySequences, Described, signature

_SHARE = Float % Range(0, 1, inclusive_end=True)


def _depth(limit: int) -> Described:
    depth = Int % Range(1, limit, inclusive_end=True)
    return {"reads_per_sample": (depth, "How many reads each simulated sample has.")}


_DESIGN: Described = {
    **_depth(defaults.MAX_READS_PER_SAMPLE),
    "diversity": (
        Int % Range(1, None),
        "How many references each sample is made of, drawn at random; all, if there are fewer.",
    ),
    "abundance_model": (
        Str % Choices(list(defaults.ABUNDANCE_PARAMETERS)),
        "How abundance falls from the commonest member to the rarest. The member of rank r has "
        "weight r^-p under power-law, exp(-p r) under exponential, and 1 under even.",
    ),
    "abundance_parameter": (
        Float % Range(0, None),
        "The p of the abundance model; a larger one gives a less even community. Without it, "
        "p is the Quikr paper's: {power-law} for power-law, {exponential} for "
        "exponential.".format_map(defaults.ABUNDANCE_PARAMETERS),
    ),
    "read_length": (
        Int % Range(0, MAX_SEQUENCE_LENGTH, inclusive_end=True),
        "Mean read length. A read starts after the forward primer, or without one at the "
        "reference's first base, and stops early where the amplicon ends. 0 reads all of it.",
    ),
    "read_length_sd": (Float % Range(0, None), "Standard deviation of the read length."),
    "substitution_rate": (_SHARE, "Share of bases that are misread: 0.005 is 0.5%."),
    "homopolymer_errors": (
        Bool,
        "Misread the length of runs of one base, as 454 sequencing does (Balzer et al. 2010).",
    ),
    "chimera_rate": (
        _SHARE,
        "Share of reads that switch to a second template part of the way along: 0.1 is 10%. "
        "The second is drawn by abundance, so it can be the same organism.",
    ),
}


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=simulate,
        name="Simulate amplicon reads of known composition",
        description=(
            "Draws communities from a reference and sequences them, with errors and chimeras "
            "if wanted. Reconstruct the reads and give both tables to `evaluate` to see how "
            "well a reference, a region or a method does where the truth is known."
        ),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"simulate": examples.simulate},
        **signature(
            inputs={"reference_reads": (AnySequences, "The marker genes to draw members from.")},
            parameters=PRIMERS
            | {
                "samples": (
                    Int % Range(1, defaults.MAX_SAMPLES, inclusive_end=True),
                    "How many samples to make, each with its own community.",
                )
            }
            | _DESIGN
            | RANDOM_SEED
            | JOBS,
            outputs={
                "reads": (SampleData[SequencesWithQuality], "Forward reads, without primers."),
                "expected": (
                    FeatureTable[Frequency],
                    "The truth: how many reads came from each reference. A chimera counts for "
                    "the parent it starts in.",
                ),
            },
        ),
    )
    plugin.visualizers.register_function(
        function=cross_validate,
        name="Estimate the error to expect from a reference",
        description=(
            "Holds out part of a reference, simulates reads of your region from both parts, and "
            "reconstructs them with the rest. The report says to which rank names can be "
            "trusted, for known and for novel organisms, how often a name is too specific, and "
            "whether `confidence` is calibrated for this reference and region."
        ),
        citations=[CITATIONS["koslicki2013quikr"], CITATIONS["edgar2018accuracy"]],
        examples={"cross_validate": examples.cross_validate},
        **signature(
            inputs={
                "reference_reads": (AnySequences, "The marker genes that you would train on."),
                "reference_taxonomy": (FeatureData[Taxonomy], "The lineage of every reference."),
            },
            parameters={
                **PRIMERS,
                "folds": (
                    Int % Range(2, defaults.MAX_FOLDS, inclusive_end=True),
                    "How many parts the reference is split into. Each is held out once.",
                ),
                "repeats": (
                    Int % Range(1, defaults.MAX_REPEATS, inclusive_end=True),
                    "How many different splits to average over. The Quikr paper used 10.",
                ),
                **_DESIGN,
                **_depth(defaults.MAX_READS_PER_FOLD_SAMPLE),
                "k": (Int % Range(1, MAX_K, inclusive_end=True), "The k to train with."),
                **composition.PARAMETERS,
                **composition.CONFIDENCE,
                **RANDOM_SEED,
            },
        ),
    )
