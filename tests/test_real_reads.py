"""Real reads against each read's best vsearch alignment."""

import gzip
from collections import Counter
from functools import cache, partial

import dnaio
import numpy as np
import pytest
from scipy import sparse

from benchmarks.common import l1, load_reference, tally
from benchmarks.vsearch import best_alignments
from q2_quikr.composition import Sequences, reconstruct, train
from q2_quikr.io.fastq import read_batches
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
        (MISEQ[:1], "clustered", 0.08),
        (MISEQ, "clustered", 0.08),
        (PACBIO, "clustered", 0.08),
        (MISEQ[:1], "whole-sample", 0.25),
        (MISEQ, "whole-sample", 0.25),
    ],
)
def test_mock_communities(shared_data, name, files, method, most):
    paths = [shared_data / file for file in files]
    result = run(trained(name)[1], paths, method=method)
    assert l1(aligned(name, paths[0]), by_lineage(result)) <= most


@pytest.mark.parametrize("mock", ["mock1", "mock2"])
@pytest.mark.parametrize("mates", [1, 2])
def test_its_reads_with_primers_on_and_a_shorter_reference(shared_data, mock, mates):
    genes = texts(shared_data / ITS / "mock_ITS2.fasta")
    reference = train([str(number) for number in range(len(genes))], Sequences.from_text(genes))
    paths = [shared_data / ITS / f"{mock}_R{mate + 1}.fastq.gz" for mate in range(mates)]
    hits = best_alignments(genes, paths[0], identity=0.9)
    expected = Counter({(str(hit),): reads for hit, reads in hits.items()})
    assert l1(expected, by_lineage(run(reference, paths))) <= 0.10


@pytest.mark.parametrize("name", [*TRAINSETS, "ref-silva138.2-seed"])
@pytest.mark.parametrize("mates", [1, 2])
def test_its_reads_with_a_16s_reference_are_an_error(shared_data, name, mates):
    paths = [shared_data / ITS / f"mock1_R{mate + 1}.fastq.gz" for mate in range(mates)]
    with pytest.raises(ValueError, match="ITS reads with a 16S reference"):
        run(trained(name)[1], paths)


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
