"""Types, parameters and citations that several actions share."""

from q2_types.feature_data import (
    AlignedRNASequence,
    AlignedSequence,
    FeatureData,
    RNASequence,
    Sequence,
)
from q2_types.per_sample_sequences import (
    JoinedSequencesWithQuality,
    PairedEndSequencesWithQuality,
    Sequences,
    SequencesWithQuality,
)
from q2_types.sample_data import SampleData
from qiime2.plugin import Bool, Choices, Citations, Float, Int, Range, Str

from ..defaults import composition as defaults
from .types.kmer_matrix import KmerMatrix

CITATIONS = Citations.load("citations.bib", package="q2_quikr")

AnySequences = FeatureData[Sequence | RNASequence | AlignedSequence | AlignedRNASequence]

# Each table maps a name to its type and its help.
Described = dict[str, tuple[object, str]]

JOBS: Described = {
    "jobs": (
        Int % Range(0, None),
        "How many cores to use; 0 uses all that are available. The result does not depend on it.",
    )
}
RANDOM_SEED: Described = {
    "random_seed": (
        Int % Range(0, None),
        "Seed of the random draws. The same seed gives the same result.",
    )
}
PARTITION: Described = {
    "partition": (Int % Range(0, None), "Which partition this is, counted from 0."),
    "num_partitions": (Int % Range(1, None), "How many parts the work is split into."),
}
PRIMERS: Described = {
    "f_primer": (
        Str,
        "Forward primer, 5' to 3', without adapter or barcode, such as GTGYCAGCMGCCGCGGTAA.",
    ),
    "r_primer": (
        Str,
        "Reverse primer, 5' to 3', without adapter or barcode, such as GGACTACNVGGGTWTCTAAT.",
    ),
}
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
CONFIDENCE: Described = {
    "confidence": (
        Float % Range(0, 1, inclusive_end=True),
        "Name a rank only if the chance that the name is right is at least this. 0 gives every "
        "name of the nearest relative, which for a novel organism is wrong.",
    )
}
FITTING: Described = {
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


def signature(
    inputs: Described, parameters: Described, outputs: Described | None = None
) -> dict[str, object]:
    """Turn tables of types and help into the keyword arguments of `register_function`."""
    arguments: dict[str, object] = {}
    for kind, table in (("input", inputs), ("parameter", parameters), ("output", outputs)):
        if table is not None:
            types = {name: qiime_type for name, (qiime_type, _) in table.items()}
            arguments[f"{kind}s"] = list(types.items()) if kind == "output" else types
            arguments[f"{kind}_descriptions"] = {name: text for name, (_, text) in table.items()}
    return arguments
