"""Training and reconstruction."""

from q2_types.feature_data import FeatureData, Sequence, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency
from q2_types.per_sample_sequences import (
    JoinedSequencesWithQuality,
    PairedEndSequencesWithQuality,
    Sequences,
    SequencesWithQuality,
)
from q2_types.sample_data import SampleData
from qiime2.plugin import Bool, Choices, Float, Int, List, Plugin, Range, Str

from ..actions import classify, reconstruct, train
from ..defaults import composition as defaults
from ..types import kmer_matrix, sample_parts, stats
from ..types.kmer_matrix import KmerMatrix
from ..types.sample_parts import PartialComposition
from ..types.stats import ReconstructionStats
from . import composition_examples as examples
from .common import CITATIONS, JOBS, PARTITION, PRIMERS, AnySequences, Described, signature

MATRIX: Described = {"kmer_matrix": (KmerMatrix, "The reference, as made by `train`.")}
READS: Described = {
    "reads": (
        SampleData[
            SequencesWithQuality
            | PairedEndSequencesWithQuality
            | JoinedSequencesWithQuality
            | Sequences
        ],
        "Demultiplexed amplicon reads. They need no trimming, joining or denoising.",
    ),
}
INPUTS: Described = READS | MATRIX
CONFIDENCE: Described = {
    "confidence": (
        Float % Range(0, 1, inclusive_end=True),
        "Name a rank only if the chance that the name is right is at least this. 0 gives every "
        "name of the nearest relative, which for a novel organism is wrong.",
    )
}
PARAMETERS: Described = {
    "method": (
        Str % Choices(*defaults.METHODS),
        "`clustered` solves for each group of like reads, and is the more accurate. "
        "`whole-sample` solves once for each sample, as the Quikr paper does.",
    ),
    "regularization": (
        Float % Range(*defaults.REGULARIZATION_RANGE, inclusive_end=True),
        "The paper's lambda. Lower values favour fewer taxa over a close fit. Rarely changed.",
    ),
    "fit_window": (
        Bool,
        "Compare reads with just the part of each reference that they cover. Switch it off, with "
        "`whole-sample`, only to repeat the paper: on short reads the result is then wrong.",
    ),
    "min_similarity": (
        Float % Range(0, 1, inclusive_end=True),
        "A read is unassigned if no reference holds this share of its 8-mers. The default rejects "
        "PhiX and other genes; 0.8 keeps reads within about 3% of a reference.",
    ),
    **JOBS,
}
OUTPUTS: Described = {
    "table": (FeatureTable[Frequency], "Reads of each reference in each sample."),
    "taxonomy": (
        FeatureData[Taxonomy],
        "Each feature's lineage as far as the evidence goes, with its confidence and identity.",
    ),
    "stats": (ReconstructionStats, "Where each sample's reads went, and how well they fit."),
}


def register(plugin: Plugin) -> None:
    for module in (kmer_matrix, stats, sample_parts):
        module.register(plugin)
    citations = [CITATIONS["koslicki2013quikr"]]

    plugin.methods.register_function(
        function=train.train,
        name="Train on a reference",
        description=(
            "Prepare reference sequences, such as SILVA, GTDB, Greengenes or UNITE, for "
            "`reconstruct` and `classify`, and calibrate the confidence of its names. Primers are "
            "not needed: a matrix of whole genes serves every region. View the result with "
            "`metadata tabulate` to see how many references were kept."
        ),
        **signature(
            {
                "reference_reads": (AnySequences, "Marker gene sequences, on either strand."),
                "reference_taxonomy": (
                    FeatureData[Taxonomy],
                    "The lineage of every reference. Without it, features are labelled by id.",
                ),
            },
            {
                "k": (
                    Int % Range(1, defaults.MAX_K, inclusive_end=True),
                    "Length of the k-mers that are fitted. Below 5, accuracy suffers.",
                ),
                **PRIMERS,
                **JOBS,
            },
            {"kmer_matrix": (KmerMatrix, "The trained reference.")},
        ),
        citations=citations,
        examples={"train": examples.train},
    )
    plugin.methods.register_function(
        function=reconstruct.reconstruct,
        name="Find the taxa in raw reads",
        description=(
            "Count the reads of each reference in each sample, by k-mers and non-negative least "
            "squares. Keep the method `clustered` unless you are repeating the Quikr paper, which "
            "is `whole-sample`. Check the result with `summarize`."
        ),
        **signature(INPUTS, PARAMETERS | CONFIDENCE, OUTPUTS),
        citations=citations,
        examples={"reconstruct": examples.reconstruct},
    )
    plugin.methods.register_function(
        function=reconstruct.reconstruct_features,
        name="Find the taxa in a table of ASVs or OTUs",
        description=(
            "As `reconstruct`, for reads that DADA2, Deblur or a clustering tool has made into a "
            "table. The new table is keyed by reference, not by the old features."
        ),
        **signature(
            {
                "feature_table": (FeatureTable[Frequency], "Reads of each feature in each sample."),
                "sequences": (FeatureData[Sequence], "The sequence of every feature."),
                **MATRIX,
            },
            PARAMETERS | CONFIDENCE,
            OUTPUTS,
        ),
        citations=citations,
        examples={"reconstruct_features": examples.reconstruct_features},
    )
    plugin.methods.register_function(
        function=classify.classify,
        name="Name ASVs or OTUs",
        description=(
            "Give each sequence a lineage, as far as the evidence goes. It takes the place of "
            "`feature-classifier classify-sklearn`, and needs no training for your region."
        ),
        **signature(
            {"reads": (FeatureData[Sequence], "Sequences to name, on either strand."), **MATRIX},
            CONFIDENCE | JOBS,
            {
                "classification": (
                    FeatureData[Taxonomy],
                    "Each sequence's lineage, its confidence, and its nearest reference.",
                )
            },
        ),
        citations=[*citations, CITATIONS["edgar2018accuracy"]],
        examples={"classify": examples.classify},
    )
    plugin.methods.register_function(
        function=reconstruct.reconstruct_partition,
        name="Reconstruct one partition of the samples",
        description=(
            "One worker's part of `profile`, which is the action to use. Run it yourself only to "
            "spread a study over jobs of your own, then join them with `collate-compositions`."
        ),
        **signature(
            INPUTS,
            PARTITION | PARAMETERS | CONFIDENCE,
            {"calls": (PartialComposition, "The results of this partition's samples.")},
        ),
        citations=citations,
        examples={"reconstruct_partition": examples.reconstruct_partition},
    )
    plugin.methods.register_function(
        function=reconstruct.collate_compositions,
        name="Join reconstructed partitions",
        description="Join every `reconstruct-partition` result into the outputs of `reconstruct`.",
        **signature(
            {"partitions": (List[PartialComposition], "Each partition's results."), **MATRIX},
            {},
            OUTPUTS,
        ),
        citations=citations,
        examples={"collate_compositions": examples.collate_compositions},
    )
