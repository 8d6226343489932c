"""The `classify` action."""

import pandas as pd
from q2_types.feature_data import FeatureData, Taxonomy
from qiime2.plugin import Plugin
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...defaults import composition as defaults
from ...io.fasta import Fasta
from ...sequences.reference import Reference
from .. import example_data
from ..described import (
    CITATIONS,
    CONFIDENCE,
    JOBS,
    MATRIX,
    signature,
)
from ..examples import artifacts, run
from ..taxonomy_table import taxonomy_table
from ..types.inputs import Variants


def classify(
    reads: Fasta,
    kmer_matrix: Reference,
    confidence: float = defaults.CONFIDENCE,
    jobs: int = common.JOBS,
) -> pd.DataFrame:
    from ... import naming

    ids, sequences = reads.read()
    found = naming.classify(kmer_matrix, sequences, confidence, jobs)
    table = taxonomy_table(
        ids,
        found.lineages,
        found.certainties,
        found.identities,
        found.candidates,
        (len(kmer_matrix.ids), confidence),
    )
    nearest = [kmer_matrix.ids[row] if row >= 0 else "none" for row in found.references]
    table.insert(3, "Reference", nearest)
    return table


def register(plugin: Plugin) -> None:
    citations = [CITATIONS["koslicki2013quikr"]]
    plugin.methods.register_function(
        function=classify,
        name="Name ASVs or OTUs",
        description=(
            "Give each sequence a lineage, as far as the evidence goes. It takes the place of "
            "`feature-classifier classify-sklearn`, and needs no training for your region."
        ),
        **signature(
            {"reads": (Variants, "Sequences to name, on either strand."), **MATRIX},
            CONFIDENCE | JOBS,
            {
                "classification": (
                    FeatureData[Taxonomy],
                    "Each sequence's lineage, its confidence, its nearest reference, and the "
                    "names that it cannot tell apart.",
                )
            },
        ),
        citations=[*citations, CITATIONS["edgar2018accuracy"]],
        examples={"classify": _classify_example},
    )


def _classify_example(use: Usage) -> None:
    inputs = artifacts(
        use, reads=example_data.feature_sequences, kmer_matrix=example_data.kmer_matrix
    )
    (classification,) = run(use, "classify", ("classification",), **inputs)
    classification.assert_has_line_matching("taxonomy.tsv", "asv-ref0.*g__Genus0.*")
