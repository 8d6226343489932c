"""Types, parameters and citations that several actions share."""

from q2_types.feature_data import (
    AlignedRNASequence,
    AlignedSequence,
    FeatureData,
    RNASequence,
    Sequence,
)
from qiime2.plugin import Citations, Int, Range, Str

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
