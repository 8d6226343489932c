import gzip

import numpy as np
import pandas as pd
import pytest
from qiime2 import Metadata

from q2_quikr.io import fastq as fastq_reader
from tests.synthetic import (
    COMMUNITY,
    GENES,
    LABELS,
    WINDOW,
    amplicons,
    counts_of,
    fasta,
    fastq,
    import_text,
    labels_of,
    other_strand,
    random_dna,
    reads_artifact,
    sequences_artifact,
    table_artifact,
    taxonomy_artifact,
)

PAIRED = "PairedEndSequencesWithQuality"
ODD_IDS = ["001", "1", "1.10", "1e5", "NA", "a_b_1", "café"]
SECOND_MATES = [other_strand(read) for read in amplicons(window=slice(450, 700))]


def qiime_1(samples):
    """Samples take turns, as they do in `seqs.fna`."""
    turns = sorted((i, name, read) for name in samples for i, read in enumerate(samples[name]))
    text = fasta({f"{name}_{i} HWI:{i} orig_bc=ACGT": read for i, name, read in turns})
    return import_text("SampleData[Sequences]", text, "QIIME1DemuxFormat")


@pytest.mark.parametrize(
    "make",
    [
        reads_artifact,
        lambda samples: reads_artifact(samples, "JoinedSequencesWithQuality"),
        lambda samples: reads_artifact({n: (r, SECOND_MATES) for n, r in samples.items()}, PAIRED),
        qiime_1,
    ],
    ids=["single", "joined", "paired", "QIIME 1"],
)
def test_every_read_type_gives_the_table_with_sample_ids_as_typed(quikr, matrix, make):
    table, taxonomy, stats = quikr.reconstruct(make(dict.fromkeys(ODD_IDS, amplicons())), matrix)
    assert counts_of(table) == dict.fromkeys(ODD_IDS, COMMUNITY)
    assert labels_of(taxonomy) == {name: LABELS[name] for name in COMMUNITY}
    assert stats.view(Metadata).to_dataframe()["reads"].to_dict() == dict.fromkeys(ODD_IDS, 600)


@pytest.mark.parametrize("method", ["clustered", "whole-sample"])
def test_a_table_of_features_keeps_every_id_as_typed(quikr, method):
    renamed = dict(zip(ODD_IDS, GENES, strict=False))
    (matrix,) = quikr.train(
        sequences_artifact({new: GENES[old] for new, old in renamed.items()}),
        taxonomy_artifact({new: LABELS[old] for new, old in renamed.items()}),
    )
    counts = {sample: {name: 1 + i for i, name in enumerate(ODD_IDS)} for sample in ODD_IDS}
    features = sequences_artifact({new: GENES[old][WINDOW] for new, old in renamed.items()})
    result = quikr.reconstruct_features(table_artifact(counts), features, matrix, method)
    assert counts_of(result.table) == counts
    assert labels_of(result.taxonomy) == {new: LABELS[old] for new, old in renamed.items()}


def test_huge_and_fractional_feature_counts_keep_their_totals(quikr, matrix):
    features = sequences_artifact({"x": GENES["r0"][WINDOW], "y": GENES["r9"][WINDOW]})
    table = table_artifact({"huge": {"x": 1e9, "y": 1}, "halves": {"x": 2.6, "y": 3.4}})
    assert counts_of(quikr.reconstruct_features(table, features, matrix).table) == {
        "huge": {"r0": 1e9, "r9": 1},
        "halves": {"r0": 3, "r9": 3},
    }


def test_a_feature_with_no_sequence_is_named(quikr, matrix):
    table = table_artifact({"s": {"r0": 5, "lost": 1}})
    with pytest.raises(ValueError, match="have no sequence: 'lost'"):
        quikr.reconstruct_features(table, sequences_artifact(), matrix)


@pytest.mark.parametrize("method", ["clustered", "whole-sample"])
def test_empty_samples_and_blanks_are_kept_as_zeros(quikr, matrix, method, capsys):
    blank = [random_dna(np.random.default_rng(seed), 250) for seed in range(10, 19)]
    reads = reads_artifact({"full": amplicons(), "empty": [], "blank": blank, "dimers": ["ACGT"]})
    table, _, stats = quikr.reconstruct(reads, matrix, method)
    assert counts_of(table) == {"full": COMMUNITY, "empty": {}, "blank": {}, "dimers": {}}
    stats = stats.view(pd.DataFrame)
    assert (stats.at["blank", "unassigned"], stats.at["dimers", "too-short"]) == (9, 1)
    assert "'blank', 'dimers', 'empty'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reads", "cause"),
    [
        ([random_dna(np.random.default_rng(0), 250)], "another gene"),
        (["ACCTG" * 50] * 500 + amplicons({"r0": 2}), "Only 2 of 502 reads match"),
        (["ACGT"], "too short"),
        ([], "None of the 1 samples holds a read"),
    ],
)
def test_a_study_that_matches_nothing_says_so(quikr, matrix, reads, cause):
    with pytest.raises(ValueError, match=cause):
        quikr.reconstruct(reads_artifact({"s": reads}), matrix)


def test_a_truncated_file_is_named(quikr, matrix):
    reads = reads_artifact({"fine": amplicons(), "cut": amplicons(errors=0.05)})
    # Import reads the whole file, but actions that make reads and damaged disks do not.
    path = next(reads._archiver.data_dir.glob("cut_*"))
    path.chmod(0o600)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(
        ValueError, match=r"cut_S1_L001_R1_001\.fastq\.gz of sample 'cut' is cut off"
    ):
        quikr.reconstruct(reads, matrix, jobs=2)


def test_mates_of_unequal_number_are_named(quikr, matrix):
    reads = reads_artifact({"odd": (amplicons(), SECOND_MATES[:-1])}, PAIRED)
    with pytest.raises(ValueError, match=r"'odd' has 600 reads in odd_.*R1.* but 599 in odd_.*R2"):
        quikr.reconstruct(reads, matrix)


def pairs_named(first, second):
    def file(names, reads):
        records = (
            f"@{name}\n{read}\n+\n{'I' * 250}\n" for name, read in zip(names, reads, strict=False)
        )
        return gzip.compress("".join(records).encode())

    return reads_artifact({"s": (file(first, amplicons()), file(second, SECOND_MATES))}, PAIRED)


@pytest.mark.parametrize("form", ["M:1:{} {}:N:0", "read{}/{}", "SRR1.{}.{}", "{}_mate{}"])
def test_mates_may_be_named_in_any_usual_way(quikr, matrix, form):
    reads = pairs_named(*([form.format(read, mate) for read in range(20)] for mate in (1, 2)))
    assert counts_of(quikr.reconstruct(reads, matrix).table) == {"s": {"r0": 20}}


@pytest.mark.parametrize("lacking", [0, 7])
def test_mates_out_of_step_are_refused_with_the_first_record(quikr, matrix, lacking):
    second = [f"x{read}/2" for read in range(21) if read != lacking]
    reads = pairs_named([f"x{read}/1" for read in range(20)], second)
    told = (
        f"'s' are out of step: read {lacking + 1} is 'x{lacking}/1' in s_.* but 'x{lacking + 1}/2'"
    )
    with pytest.raises(ValueError, match=told):
        quikr.reconstruct(reads, matrix)


def test_a_read_past_the_limit_is_refused(quikr, matrix):
    with pytest.raises(ValueError, match="'long' has a read of over 50,000 bases"):
        quikr.reconstruct(reads_artifact({"long": ["ACGT" * 12_501]}), matrix)


def test_a_read_at_the_limit_is_classified(quikr, matrix):
    read = GENES["r0"] + random_dna(np.random.default_rng(0), 50_000 - len(GENES["r0"]))
    table = quikr.reconstruct(reads_artifact({"long": [read]}), matrix).table
    assert counts_of(table) == {"long": {"r0": 1}}


def parsed(tmp_path, text, jobs=1):
    path = tmp_path / "reads.gz"
    # Tools that compress in parallel, and `cat`, write several members.
    path.write_bytes(gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode()))
    batches = fastq_reader.read_batches("s", (path,), jobs)
    return [read for (batch,) in batches for read in batch.to_text()]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.lower,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.removesuffix("\n"),
        lambda text: text + "\n\n",
        lambda text: text.replace("I", "@").replace("+\n", "+name\n"),
    ],
    ids=["clean", "lower", "CRLF", "no last newline", "blank lines", "@ qualities"],
)
def test_records_are_read_wherever_a_block_ends(tmp_path, monkeypatch, saved, jobs):
    monkeypatch.setattr(fastq_reader, "_BLOCK_BYTES", 101)
    rng = np.random.default_rng(0)
    reads = [random_dna(rng, length % 31) for length in range(900)] + ["ACNGT"]
    assert parsed(tmp_path, saved(fastq(reads)), jobs) == reads


@pytest.mark.parametrize("bad", ["@1\nACGT\n+\nIII\n", "@1\nACGT\nIIII\n", ">1\nACGT\n", "@1\nAC"])
@pytest.mark.parametrize("after", [0, 5])
def test_a_malformed_record_is_located(tmp_path, bad, after):
    with pytest.raises(ValueError, match="read 3 is not FASTQ"):
        parsed(tmp_path, fastq(["ACGT"] * 2) + bad + fastq(["ACGT"] * after).replace("@0", "\n@0"))
