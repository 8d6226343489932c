"""The `train` action."""

from .. import defaults as common
from ..defaults import composition as defaults
from ..io.fasta import Fasta
from ..io.taxonomy import TaxonomyTable
from ..sequences.reference import Reference


def train(
    reference_reads: Fasta,
    reference_taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
    k: int = defaults.K,
    f_primer: str | None = None,
    r_primer: str | None = None,
    jobs: int = common.JOBS,
) -> Reference:
    from .. import composition

    ids, sequences = reference_reads.read()
    labels = reference_taxonomy.labels_of(ids) if reference_taxonomy else None
    if labels and not any(labels):
        raise ValueError("The taxonomy's Taxon column is empty. Fill it in, or give no taxonomy.")
    reference = composition.train(ids, sequences, labels, k, f_primer, r_primer, jobs)
    summary = reference.summary
    if f_primer or r_primer:
        print(f"The primers match {1 - summary.without_primers / summary.given:.1%} of references.")
    print(
        f"Kept {len(reference.ids):,} of {summary.given:,}; {summary.too_short:,} were too short."
    )
    return reference
