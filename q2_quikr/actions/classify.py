"""The `classify` action."""

import pandas as pd

from .. import defaults as common
from ..defaults import composition as defaults
from ..io.fasta import Fasta
from ..sequences.reference import Reference
from .taxonomy_table import taxonomy_table


def classify(
    reads: Fasta,
    kmer_matrix: Reference,
    confidence: float = defaults.CONFIDENCE,
    jobs: int = common.JOBS,
) -> pd.DataFrame:
    from .. import composition

    ids, sequences = reads.read()
    found = composition.classify(kmer_matrix, sequences, confidence, jobs)
    table = taxonomy_table(ids, found.lineages, found.certainties, found.identities)
    table["Reference"] = [kmer_matrix.ids[row] if row >= 0 else "none" for row in found.references]
    return table
