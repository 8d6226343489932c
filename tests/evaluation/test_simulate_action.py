from collections import Counter

import biom
import dnaio
import numpy as np
import pandas as pd
import pytest
from q2_types.per_sample_sequences import SingleLanePerSampleSingleEndFastqDirFmt
from qiime2 import Artifact

from q2_quikr.plugin import example_data
from q2_quikr.plugin.example_data import F_PRIMER, R_PRIMER

IDS = ["001", "1e5", "NA", "x_1.10"]
REGIONS = {
    name: "".join(np.random.default_rng(seed).choice(list("ACGT"), 120))
    for seed, name in enumerate(IDS)
}


@pytest.fixture
def reference(tmp_path):
    def imported(ids=IDS):
        genes = (f">{i}\nAAGTGCCAGCAGCCGCGGTAA{REGIONS[i]}ATTAGATACCCTGGTAGTCCGG\n" for i in ids)
        (tmp_path / "genes.fasta").write_text("".join(genes) + ">primerless\nACGT\n", "utf-8")
        return Artifact.import_data("FeatureData[Sequence]", str(tmp_path / "genes.fasta"))

    return imported


def records(reads):
    found = {}
    folder = reads.view(SingleLanePerSampleSingleEndFastqDirFmt)
    for path in folder.path.glob("*.gz"):
        with dnaio.open(path) as reader:
            found[path.name.split("_")[0]] = list(reader)
    return found


def test_expected_counts_the_reads_of_each_amplicon(quikr, reference):
    reads, expected = quikr.simulate(
        reference(), F_PRIMER, R_PRIMER, samples=3, reads_per_sample=200, substitution_rate=0
    )
    reads.validate()
    truth = expected.view(biom.Table)
    assert len(records(reads)) == 3
    for sample, found in records(reads).items():
        counts = {REGIONS[name]: truth.get_value_by_ids(name, sample) for name in IDS}
        assert Counter(record.sequence for record in found) == counts


def test_a_sample_depends_only_on_the_reference_and_the_seed(quikr, reference):
    def first(genes, **options):
        reads, _ = quikr.simulate(genes, F_PRIMER, reads_per_sample=50, chimera_rate=0.2, **options)
        return records(reads)["sample-1"]

    usual = first(reference())
    assert set(usual[0].qualities) == {chr(33 + 23)}
    assert first(reference(IDS[::-1]), samples=2, jobs=2) == usual
    assert first(reference(), random_seed=1) != usual


def test_references_on_the_other_strand_or_too_short_change_nothing(quikr, tmp_path):
    def simulated(genes):
        path = tmp_path / "genes.fasta"
        path.write_text("".join(f">{name}\n{gene}\n" for name, gene in genes.items()), "utf-8")
        artifact = Artifact.import_data("FeatureData[Sequence]", str(path))
        return records(quikr.simulate(artifact, reads_per_sample=100).reads)

    genes = example_data.reference_reads().view(pd.Series)
    untidy = {**genes, "stub": "ACGT"}
    untidy |= {name: genes[name].reverse_complement() for name in genes.index[::6]}
    assert simulated(untidy) == simulated(genes)


def test_wrong_primers_and_too_many_reads_are_refused(quikr, reference):
    with pytest.raises(ValueError, match="primers match only 0 of 5"):
        quikr.simulate(reference(), "CCCCCCCCCCGGGGGGGGGG")
    with pytest.raises(TypeError, match="reads_per_sample"):
        quikr.simulate(reference(), reads_per_sample=10**9)
