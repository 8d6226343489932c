import json
import textwrap

import biom
import numpy as np
import pytest
from qiime2 import Artifact, Metadata
from qiime2.plugin import ValidationError
from scipy import sparse

from q2_quikr.sequences.reference import Reference
from tests.synthetic import (
    COMMUNITY,
    GENES,
    LABELS,
    amplicons,
    counts_of,
    fasta,
    import_text,
    labels_of,
    other_strand,
    reads_artifact,
    sequences_artifact,
    taxonomy_artifact,
)

FORWARD, REVERSE = "GTGCCAGCAGCCGCGGTAA", "GGACTACCAGGGTATCTAAT"


def each_gene(change):
    return fasta({name: change(gene) for name, gene in GENES.items()})


def dense(matrix):
    return matrix.view(sparse.csc_matrix).toarray()


@pytest.mark.parametrize(
    ("kind", "view", "text"),
    [
        ("RNASequence", None, each_gene(lambda gene: gene.replace("T", "U"))),
        ("Sequence", "MixedCaseDNAFASTAFormat", each_gene(str.lower)),
        ("AlignedSequence", None, each_gene(lambda gene: f"..{gene[:9]}--{gene[9:]}.")),
        ("AlignedRNASequence", None, each_gene(lambda gene: "-".join(gene.replace("T", "U")))),
        ("Sequence", None, each_gene(textwrap.fill)),
        ("Sequence", None, each_gene(textwrap.fill).replace("\n", "\r\n")),
        ("Sequence", None, each_gene(lambda gene: f"NNR{gene}YN")),
        ("Sequence", None, fasta({f"{name} Coli é\tK-12": gene for name, gene in GENES.items()})),
    ],
    ids=["RNA", "lower", "gaps", "aligned RNA", "wrapped", "CRLF", "IUPAC", "descriptions"],
)
def test_any_spelling_of_the_sequences_gives_the_clean_matrix(quikr, matrix, kind, view, text):
    (trained,) = quikr.train(import_text(f"FeatureData[{kind}]", text, view), taxonomy_artifact())
    np.testing.assert_array_equal(dense(trained), dense(matrix))
    assert list(trained.view(biom.Table).ids()) == list(GENES)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda label: f" {label} ", LABELS["r0"]),
        (lambda label: label.replace("; ", ";") + ";", LABELS["r0"]),
        (lambda label: label.split("g__")[0] + "g__; s__", "d__D; p__P; c__C; o__O; f__F0"),
        (lambda label: label.replace("c__C", "c__"), LABELS["r0"].replace("c__C", "c__")),
        (lambda label: "D_0__D;D_1__P" if "S0" in label else label, "D_0__D; D_1__P"),
    ],
)
def test_labels_are_tidied_and_may_be_of_uneven_depth(quikr, change, expected):
    labels = {name: change(label) for name, label in LABELS.items()} | {"extra": "d__Spare"}
    (trained,) = quikr.train(sequences_artifact(), taxonomy_artifact(labels))
    result = quikr.reconstruct(reads_artifact({"s": amplicons({"r0": 5})}), trained)
    assert labels_of(result.taxonomy) == {"r0": expected}


def test_without_a_taxonomy_a_feature_is_labelled_by_its_id(quikr):
    (trained,) = quikr.train(sequences_artifact())
    result = quikr.reconstruct(reads_artifact({"s": amplicons()}), trained)
    assert labels_of(result.taxonomy) == {name: name for name in COMMUNITY}


def test_ids_missing_from_the_taxonomy_are_counted_and_named(quikr):
    labels = {name: label for name, label in LABELS.items() if name not in ("r3", "r9")}
    with pytest.raises(ValueError, match="2 of 36 ids are missing from the taxonomy: 'r3', 'r9'"):
        quikr.train(sequences_artifact(), taxonomy_artifact(labels))


def test_ids_repeated_in_the_taxonomy_are_counted_and_named(quikr):
    with pytest.raises(ValueError, match="1 ids are repeated in the taxonomy: 'r3'"):
        quikr.train(sequences_artifact(), taxonomy_artifact(LABELS | {"r3 ": "d__Other"}))


def test_a_taxonomy_with_no_labels_is_refused(quikr):
    with pytest.raises(ValueError, match="Taxon column is empty"):
        quikr.train(sequences_artifact(), taxonomy_artifact(dict.fromkeys(GENES, "")))


def test_sequences_shorter_than_k_are_left_out_and_counted(quikr):
    (trained,) = quikr.train(sequences_artifact(GENES | {"short": "ACGTA", "blank": "N" * 99}))
    summary = trained.view(Metadata).to_dataframe().iloc[0]
    assert summary[["given", "kept", "too-short"]].tolist() == [38, 36, 2]


def test_lineages_that_start_with_an_id_are_refused(quikr):
    labels = {name: f"AB{name}; {label}" for name, label in LABELS.items()}
    with pytest.raises(ValueError, match="36 different top levels, such as 'ABr0'"):
        quikr.train(sequences_artifact(), taxonomy_artifact(labels))


def test_a_whole_genome_is_refused(quikr):
    with pytest.raises(ValueError, match="'genome' on line 1 has over 50,000 bases"):
        quikr.train(sequences_artifact({"genome": "ACGT" * 20_000}))


@pytest.fixture(scope="module")
def primed():
    """Three quarters of the genes have the two primers' sites."""
    sites = {n: g[:300] + FORWARD + g[300:550] + other_strand(REVERSE) for n, g in GENES.items()}
    return sequences_artifact(GENES | dict(list(sites.items())[:27]))


def test_primers_cut_the_references_and_their_share_is_reported(quikr, primed):
    (trained,) = quikr.train(primed, f_primer="gtg ycagcmgccgcggtaa", r_primer=REVERSE)
    assert trained.view(Reference).sequences.to_text()[0] == GENES["r0"][300:550]
    assert trained.view(Metadata).to_dataframe()["share-matching-primers"].item() == 0.75


@pytest.mark.parametrize(
    ("forward", "reverse", "cause"),
    [
        (REVERSE, FORWARD, "look swapped"),
        (FORWARD, other_strand(REVERSE), "looks reverse-complemented"),
        ("CTTGGTCATTTAGAGGAAGTAA", REVERSE, "f_primer 'CTTGGTCATTTAGAGGAAGTAA' is not found"),
        ("515F", REVERSE, "'515F' holds '1', '5', 'F'"),
    ],
)
def test_wrong_primers_get_their_likely_cause(quikr, primed, forward, reverse, cause):
    with pytest.raises(ValueError, match=cause):
        quikr.train(primed, f_primer=forward, r_primer=reverse)


def test_a_saved_matrix_gives_the_same_table(quikr, matrix, tmp_path):
    loaded = Artifact.load(matrix.save(str(tmp_path / "matrix.qza")))
    loaded.validate()
    table = quikr.reconstruct(reads_artifact({"s": amplicons()}), loaded).table
    assert counts_of(table) == {"s": COMMUNITY}


def edit_json(name, **changes):
    def edit(folder):
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | changes))

    return edit


def edit_array(name, change):
    def edit(folder):
        with np.load(folder / "sequences.npz") as archive:
            arrays = dict(archive)
        np.savez(folder / "sequences.npz", **arrays | {name: change(arrays[name])})

    return edit


def cut_off(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-30])


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (edit_json("matrix.json", format_version=4), "format version 4.*Update q2-quikr"),
        (edit_json("matrix.json", k=12), "k, 12 is greater than"),
        (edit_json("references.json", ids=["same"] * 36), "lacks 36 distinct ids"),
        (edit_json("references.json", labels=["few"]), "lacks 36 labels"),
        (edit_array("lengths", lambda lengths: lengths * 2), "should hold 64,800 bases"),
        (edit_array("lengths", lambda lengths: -lengths), "lengths run from -900"),
        (edit_array("ambiguous", lambda _: np.array([10**9])), "out of range"),
        (edit_array("bases", lambda bases: bases.astype(object)), "cannot be read"),
        (cut_off("sequences.npz"), "sequences.npz cannot be read"),
        (cut_off("references.json"), "references.json is not JSON"),
    ],
)
def test_a_damaged_or_newer_matrix_is_refused_with_the_reason(matrix, tmp_path, damage, reason):
    matrix.export_data(str(tmp_path))
    damage(tmp_path)
    with pytest.raises(ValidationError, match=reason):
        Artifact.import_data("KmerMatrix", str(tmp_path)).validate()


def test_format_version_2_keeps_its_calibration_and_gives_the_newer_terms_no_say(matrix, tmp_path):
    matrix.export_data(str(tmp_path))
    calibration = {"coefficients": [list(range(1, 11))] * 6, "fitted": True}
    edit_json("matrix.json", format_version=2, calibration=calibration)(tmp_path)
    opened = Artifact.import_data("KmerMatrix", str(tmp_path)).view(Reference)
    assert opened.calibration.coefficients == [[*range(1, 11), 0, 0]] * 6


def test_format_version_1_as_documented_opens(tmp_path):
    """Written by hand, so that it outlives any change to the writer."""
    header = {"format_version": 1, "k": 2, "f_primer": None, "r_primer": None}
    header |= {"given": 2, "without_primers": 0, "too_short": 0}
    (tmp_path / "matrix.json").write_text(json.dumps(header))
    (tmp_path / "references.json").write_text('{"ids": ["x", "y"], "labels": ["A; B", "A; C"]}')
    np.savez(
        tmp_path / "sequences.npz",
        lengths=np.array([4, 3], np.int64),
        bases=np.array([0b11100100, 0b00001010], np.uint8),
        ambiguous=np.array([6], np.int64),
        turned=np.array([False, True]),
    )
    matrix = Artifact.import_data("KmerMatrix", str(tmp_path))
    assert matrix.view(Reference).sequences.to_text() == ["ACGT", "GGN"]
    assert counts_of(matrix) == {"x": dict.fromkeys(["AC", "CG", "GT"], 1 / 3), "y": {"CC": 1}}
