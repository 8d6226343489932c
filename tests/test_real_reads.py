"""Real reads against each read's best vsearch alignment."""

import gzip
from collections import Counter
from functools import cache, partial

import dnaio
import numpy as np
import pytest
from scipy import sparse

from benchmarks.common import l1, load_reference, tally
from benchmarks.data.loads import V4
from benchmarks.peers.vsearch import best_alignments
from q2_quikr.composition import Sequences, reconstruct, train
from q2_quikr.io.fastq import read_batches
from q2_quikr.naming import classify
from q2_quikr.sequences.primers import cut_amplicons
from q2_quikr.variants import denoise
from tests.synthetic import import_text, other_strand

MISEQ = [f"mock-hmp-v4-miseq/Mock_S280_L001_R{mate}_001.fastq.gz" for mate in (1, 2)]
PACBIO = ["mock-zymo-fl-pacbio/samPB.fastq.gz"]
ITS = "mock-fungal-its2-miseq"
TRAINSETS = ["ref-rdp-trainset7", "ref-rdp-trainset19"]

# vsearch and large references take minutes, so one lane runs these.
pytestmark = pytest.mark.current_lane


@cache
def trained(name):
    reference = load_reference(name)
    return reference, train(reference.ids, reference.sequences, reference.labels)


@cache
def aligned(name, fastq):
    reference, _ = trained(name)
    hits = best_alignments(reference.sequences.to_text(), fastq)
    return tally((reference.lineages[hit] for hit in hits), hits.values())


def texts(path):
    with dnaio.open(path) as records:
        return [record.sequence for record in records]


def run(reference, paths, **settings):
    return reconstruct(reference, {"s": partial(read_batches, "s", tuple(paths))}, **settings)


def by_lineage(result):
    return tally(result.lineages, result.counts.toarray()[0])


@pytest.mark.parametrize("name", TRAINSETS)
@pytest.mark.parametrize(
    ("files", "method", "most"),
    [
        (MISEQ[:1], "clustered", 0.015),
        (MISEQ, "clustered", 0.015),
        (PACBIO, "clustered", 0.005),
        (MISEQ[:1], "whole-sample", 0.07),
        (MISEQ, "whole-sample", 0.07),
    ],
)
def test_mock_communities(shared_data, name, files, method, most):
    paths = [shared_data / file for file in files]
    result = run(trained(name)[1], paths, method=method, confidence=0)
    assert l1(aligned(name, paths[0]), by_lineage(result)) <= most


@pytest.mark.parametrize("mock", ["mock1", "mock2"])
@pytest.mark.parametrize("mates", [1, 2])
def test_its_reads_with_primers_on_and_a_shorter_reference(shared_data, mock, mates):
    genes = texts(shared_data / ITS / "mock_ITS2.fasta")
    reference = train([str(number) for number in range(len(genes))], Sequences.from_text(genes))
    paths = [shared_data / ITS / f"{mock}_R{mate + 1}.fastq.gz" for mate in range(mates)]
    hits = best_alignments(genes, paths[0], identity=0.9)
    expected = Counter({(str(hit),): reads for hit, reads in hits.items()})
    assert l1(expected, by_lineage(run(reference, paths))) <= 0.05


@pytest.mark.parametrize("name", [*TRAINSETS, "ref-silva138.2-seed"])
@pytest.mark.parametrize("mates", [1, 2])
def test_its_reads_with_a_16s_reference_are_an_error(shared_data, name, mates):
    paths = [shared_data / ITS / f"mock1_R{mate + 1}.fastq.gz" for mate in range(mates)]
    with pytest.raises(ValueError, match="ITS reads with a 16S reference"):
        run(trained(name)[1], paths)


@pytest.mark.parametrize(
    ("files", "genes", "least"),
    [
        (MISEQ, "mock-hmp-v4-miseq/HMP_MOCK.v35.fasta", 22),
        (
            ["mock-zymo-fl-nanopore/reads.fastq.gz"],
            "mock-zymo-fl-nanopore/true-sequences.fasta.gz",
            25,
        ),
    ],
)
def test_the_variants_of_a_mock_are_its_true_genes(shared_data, files, genes, least):
    found = denoise({"s": partial(read_batches, "s", tuple(shared_data / file for file in files))})
    true = "|".join(texts(shared_data / genes)).upper()
    exact = np.array([each in true or other_strand(each) in true for each in found.sequences])
    assert exact.sum() >= least and (~exact).sum() <= 1
    assert found.counts.toarray()[0] @ exact > 0.85 * found.stats.at["s", "reads"]


def test_its_variants_overhang_their_references_and_get_their_species(shared_data):
    with dnaio.open(shared_data / ITS / "mock_ITS2.fasta") as records:
        genes = {record.id: record.sequence for record in records}
    labels = [
        f"k__Fungi; g__{name.split('_')[0]}; s__kind {name.replace('_', '')}" for name in genes
    ]
    reference = train(list(genes), Sequences.from_text(genes.values()), labels)
    paths = tuple(shared_data / ITS / f"mock1_R{mate}.fastq.gz" for mate in (1, 2))
    found = denoise({"s": partial(read_batches, "s", paths)})
    named = classify(reference, Sequences.from_text(found.sequences)).lineages
    present = {
        label.split("; ")[-1]
        for label, gene in zip(labels, genes.values(), strict=True)
        if any(gene in variant for variant in found.sequences)
    }
    assert len(present) >= 13 and present <= {lineage[-1] for lineage in named if lineage}
    assert found.stats.at["s", "f-primer"].startswith("ITS3_KYO2")


def test_real_phix_barcodes_and_failed_cycles_are_handled(shared_data):
    files = tuple(sorted((shared_data / "study-v4-barcoded").glob("*.gz")))
    (genome,) = texts(shared_data / "ref-phix" / "phix.fasta")
    phix = [genome[start : start + 251] for start in range(0, 5000, 50)]
    samples = {
        "s": partial(read_batches, "s", files),
        "phix": (Sequences.from_text(map(other_strand, phix)), Sequences.from_text(phix)),
    }
    found = denoise(samples)
    assert {each[:2] + each[-2:] for each in found.sequences[:50]} <= {
        "TAGG",
        "GAGG",
        "CAGG",
        "AAGG",
    }
    assert set(map(len, found.sequences[:50])) <= {252, 253, 254}
    # One pair of the study has a word of 22 bases in common with the genome.
    assert found.stats["phix"].to_dict() == {"phix": 100, "s": 1}


def test_a_chloroplast_gets_no_genus_from_a_reference_without_any(shared_data):
    reference, _ = trained(TRAINSETS[0])
    plastid = np.array(
        ["Chloroplast" in label for label in (";".join(each[2:]) for each in reference.lineages)]
    )
    rest = reference.take(np.flatnonzero(~plastid))
    v4, _ = cut_amplicons(reference.sequences.take(np.flatnonzero(plastid)), *V4)
    named = classify(train(rest.ids, rest.sequences, rest.labels), v4).lineages
    assert len(named) > 50 and not [each for each in named if len(each) > 4]


def test_flipped_reads_and_phix_change_nothing_else(shared_data):
    _, reference = trained(TRAINSETS[0])
    reads = texts(shared_data / MISEQ[0])[:4000]
    (genome,) = texts(shared_data / "ref-phix" / "phix.fasta")
    starts = np.random.default_rng(0).integers(len(genome) - 250, size=1000)
    samples = {
        "as given": reads,
        "flipped": reads[::2] + [other_strand(read) for read in reads[1::2]],
        "spiked": reads + [genome[start : start + 250] for start in starts],
    }
    result = reconstruct(reference, {k: Sequences.from_text(v) for k, v in samples.items()})
    given, flipped, spiked = result.counts.toarray().tolist()
    assert given == flipped == spiked
    assert np.diff(result.stats["unassigned"]).tolist() == [0, 1000]
    assert result.stats.at["flipped", "flipped"] == pytest.approx(2000, abs=5)


@pytest.mark.parametrize(
    ("kind", "sequences", "taxonomy", "count"),
    [
        ("RNASequence", "ref-format-samples/derep-test-rna.fasta", None, 16),
        (
            "Sequence",
            "ref-format-samples/gtdb-seqs-bacteria.fasta",
            "ref-format-samples/gtdb-taxa-bacteria.tsv",
            2,
        ),
        (
            "Sequence",
            "ref-silva138.2-seed/sequences.fasta.gz",
            "ref-silva138.2-seed/taxonomy.tsv.gz",
            8696,
        ),
    ],
)
def test_references_that_need_no_recipe(quikr, shared_data, kind, sequences, taxonomy, count):
    def imported(kind, name):
        with (gzip.open if name.endswith(".gz") else open)(shared_data / name, "rt") as text:
            return import_text(f"FeatureData[{kind}]", text.read())

    (matrix,) = quikr.train(imported(kind, sequences), taxonomy and imported("Taxonomy", taxonomy))
    assert matrix.view(sparse.csc_matrix).shape == (4**6, count)
