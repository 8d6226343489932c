"""The `train` action."""

from q2_types.feature_data import FeatureData, Taxonomy
from qiime2.plugin import Int, Plugin, Range
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...defaults import composition as defaults
from ...io.fasta import Fasta
from ...io.taxonomy import TaxonomyTable
from ...sequences.reference import Reference
from .. import example_data
from ..described import CITATIONS, JOBS, PRIMERS, AnySequences, signature
from ..examples import artifacts, run
from ..types.kmer_matrix import KmerMatrix


def train(
    reference_reads: Fasta,
    reference_taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
    k: int = defaults.K,
    f_primer: str | None = None,
    r_primer: str | None = None,
    jobs: int = common.JOBS,
) -> Reference:
    from ... import composition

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


def register(plugin: Plugin) -> None:
    citations = [CITATIONS["koslicki2013quikr"]]
    plugin.methods.register_function(
        function=train,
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
        examples={"train": _train_example},
    )


def _train_example(use: Usage) -> None:
    inputs = artifacts(
        use,
        reference_reads=example_data.reference_reads,
        reference_taxonomy=example_data.reference_taxonomy,
    )
    run(use, "train", ("kmer_matrix",), **inputs).kmer_matrix.assert_output_type("KmerMatrix")
