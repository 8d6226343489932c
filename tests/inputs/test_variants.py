"""`denoise` and `classify` as actions, and the artifacts that they make."""

import json
from hashlib import md5

import pandas as pd
import pytest
from qiime2 import Artifact, Metadata
from qiime2.plugin import ValidationError

from q2_quikr.io.fasta import Fasta
from q2_quikr.plugin.types.sample_parts import PartialVariantsFormat, SamplePart
from tests.synthetic import (
    COMMUNITY,
    GENES,
    LABELS,
    WINDOW,
    amplicons,
    counts_of,
    other_strand,
    reads_artifact,
    sequences_artifact,
    substituted,
    taxonomy_artifact,
)

IDS = {name: md5(GENES[name][WINDOW].encode()).hexdigest() for name in COMMUNITY}


@pytest.fixture(scope="module")
def reads():
    return reads_artifact({"001": amplicons(errors=0.002), "NA": amplicons({"r0": 9}), "empty": []})


def test_ids_are_the_md5_of_the_sequences_and_samples_stay_as_typed(quikr, reads):
    table, sequences, stats = quikr.denoise(reads)
    expected = {IDS[name]: count for name, count in COMMUNITY.items()}
    assert counts_of(table) == {"001": expected, "NA": {IDS["r0"]: 9}, "empty": {}}
    assert sequences.view(pd.Series).map(str).to_dict() == {
        IDS[name]: GENES[name][WINDOW] for name in IDS
    }
    assert stats.view(Metadata).to_dataframe()["kept"].to_dict() == {
        "001": 600,
        "NA": 9,
        "empty": 0,
    }


def test_classify_returns_every_id_with_its_evidence(quikr, matrix, tmp_path):
    exact = GENES["r4"][WINDOW]
    queries = {
        "001": other_strand(exact),
        "NA": substituted(exact, *range(20, 240, 22)),
        "1e5": "ACGT",
    }
    quikr.classify(sequences_artifact(queries), matrix).classification.export_data(str(tmp_path))
    found = pd.read_csv(tmp_path / "taxonomy.tsv", sep="\t", dtype=str, na_filter=False)
    assert found.iloc[:, :6].drop(columns="Confidence").to_numpy().tolist() == [
        ["001", LABELS["r4"], "1.0", "r4", "none"],
        ["NA", "d__D; p__P; c__C; o__O; f__F0", "0.96", "r4", "G1"],
        ["1e5", "Unassigned", "0.0", "none", "none"],
    ]
    assert list(found) == [
        "Feature ID",
        "Taxon",
        "Confidence",
        "Identity",
        "Reference",
        "Candidates",
        "Reference size",
        "Least confidence",
    ]


def test_mates_with_a_space_between_them_are_a_joined_pair(tmp_path):
    """As in FeatureData[LinkedSequence]. Any type allows a space at the end of a line."""
    path = tmp_path / "linked.fasta"
    path.write_text(">pair of mates\nACG TT\n>merged\nAC \r\nGT \n")
    ids, sequences = Fasta(path).read()
    assert (ids, sequences.to_text()) == (["pair", "merged"], ["ACGNNNNNNNNNNTT", "ACGT"])


@pytest.mark.debian_lane
def test_variants_and_their_names_go_into_q2_taxa(quikr, matrix, reads):
    from qiime2.plugins import taxa

    table, _, taxonomy, *_ = quikr.profile_variants(reads, matrix)
    (kept,) = taxa.actions.filter_table(table, taxonomy, include="g__G1;")
    assert counts_of(kept)["001"] == {IDS["r4"]: 150}
    metadata = Metadata(
        pd.DataFrame({"x": list("abc")}, pd.Index(["001", "NA", "empty"], name="id"))
    )
    assert (
        str(taxa.actions.barplot(table, taxonomy, metadata).visualization.type) == "Visualization"
    )


def test_a_matrix_says_that_it_is_too_small_to_calibrate(matrix):
    assert matrix.view(Metadata).to_dataframe()["calibration"].item().startswith("cautious")


@pytest.mark.parametrize(
    ("action", "output", "file", "damage", "fault"),
    [
        (
            "denoise",
            "stats",
            "stats.tsv",
            ("NA\t9\t9", "NA\t9\t8"),
            "'NA' has reads that do not add up",
        ),
        ("denoise", "stats", "stats.tsv", ("chimeric", "other"), "lacks the columns chimeric"),
        ("reconstruct", "stats", "stats.tsv", ("NA\t", "001\t"), "'001' is repeated"),
        (
            "denoise_partition",
            "variants",
            "variants.json",
            ('"reads": [9]', '"reads": [8]'),
            "'NA' do not add up",
        ),
        (
            "denoise_partition",
            "variants",
            "variants.json",
            ('"number": 0', '"number": 4'),
            "4 of 1 is not a part",
        ),
        (
            "reconstruct_partition",
            "calls",
            "calls.json",
            ('"identities": [1.0]', '"identities": []'),
            "'NA' lacks valid identities",
        ),
    ],
)
def test_a_damaged_artifact_is_refused_with_the_file_and_the_fault(
    quikr, matrix, reads, tmp_path, action, output, file, damage, fault
):
    part = {"partition": 0, "num_partitions": 1} if action.endswith("partition") else {}
    artifact = getattr(getattr(quikr, action)(reads, kmer_matrix=matrix, **part), output)
    artifact.export_data(str(tmp_path))
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(*damage))
    with pytest.raises(ValidationError, match=f"{file} is damaged: .*{fault}"):
        Artifact.import_data(artifact.type, str(tmp_path)).validate()


def test_parts_and_stats_in_their_first_form_still_serve(quikr, matrix, tmp_path):
    """Written by hand, so that they outlive any change to the writers."""
    stats = {
        "reads": 7,
        "assigned": 7,
        "unassigned": 0,
        "too-short": 0,
        "flipped": 0,
        "misfit": 0.0,
        "overhang": 0.0,
    }
    parts = []
    for name in ("format_version", "b"):
        sample = {"features": ["r0", "r4"], "reads": [5, 2], "depths": [7, 5], "stats": stats}
        (tmp_path / "calls.json").write_text(json.dumps({name: sample}))
        parts.append(Artifact.import_data("PartialComposition", str(tmp_path)))
    table, taxonomy, stored = quikr.collate_compositions(parts, matrix)
    assert counts_of(table) == dict.fromkeys(("format_version", "b"), {"r0": 5, "r4": 2})  # noqa: RUF024
    assert taxonomy.view(pd.DataFrame).to_dict() == {
        "Taxon": {"r0": LABELS["r0"], "r4": "d__D; p__P; c__C; o__O; f__F0"}
    }
    stored.validate()
    assert stored.view(pd.DataFrame).loc["b"].to_dict() == stats
    with pytest.raises(ValueError, match="'b' is in two partitions"):
        quikr.collate_compositions([*parts, parts[1]], matrix)


@pytest.mark.parametrize("method", ["clustered", "whole-sample"])
def test_candidates_come_through_parts_as_they_do_directly(quikr, tmp_path, method):
    twin = substituted(GENES["r0"], 20)
    labels = LABELS | {"twin": LABELS["r0"].replace("S0", "Twin")}
    (matrix,) = quikr.train(sequences_artifact(GENES | {"twin": twin}), taxonomy_artifact(labels))
    reads = reads_artifact({"a": amplicons({"r0": 30, "r10": 20}), "b": amplicons({"r10": 9})})
    direct = quikr.reconstruct(reads, matrix, method=method).taxonomy.view(pd.DataFrame)
    parts = [quikr.reconstruct_partition(reads, matrix, n, 2, method=method).calls for n in (0, 1)]
    assert quikr.collate_compositions(parts, matrix).taxonomy.view(pd.DataFrame).equals(direct)
    assert direct["Candidates"][["r0", "r10"]].tolist() == ["S0 | Twin", "none"]

    parts[0].export_data(str(tmp_path))
    stored = json.loads((tmp_path / "calls.json").read_text())
    stored["samples"]["a"]["ties"][0][2] = 4
    (tmp_path / "calls.json").write_text(json.dumps(stored))
    with pytest.raises(ValidationError, match="'a' has the malformed tie"):
        Artifact.import_data("PartialComposition", str(tmp_path)).validate()
    del stored["samples"]["a"]["ties"]
    (tmp_path / "calls.json").write_text(json.dumps(stored))
    earlier = Artifact.import_data("PartialComposition", str(tmp_path))
    joined = quikr.collate_compositions([earlier, parts[1]], matrix).taxonomy
    assert joined.view(pd.DataFrame).equals(direct.drop(columns="Candidates"))


def test_pooling_gives_one_result_however_the_study_is_split(quikr, matrix):
    study = {name: amplicons({"r0": 50, "r4": 1}) for name in "abc"} | {"empty": []}
    reads, expected = reads_artifact(study), {IDS["r0"]: 50, IDS["r4"]: 1}
    results = [
        quikr.denoise(reads, pooling="study"),
        quikr.profile_variants(reads, matrix, pooling="study", num_partitions=3),
    ]
    for result in results:
        assert counts_of(result.table) == dict.fromkeys("abc", expected) | {"empty": {}}
    parts = [
        quikr.denoise_partition(reads, partition=part, num_partitions=2, pooling=pooling).variants
        for part, pooling in enumerate(("study", "independent"))
    ]
    with pytest.raises(ValueError, match="other"):
        quikr.collate_variants(parts)


@pytest.mark.parametrize(
    ("field", "value"), [(1, "ACGU"), (1, "AÇGT"), (2, 0), (2, 1.0), (3, "phix"), (4, 0)]
)
def test_a_damaged_part_is_refused_as_it_is_loaded(quikr, tmp_path, field, value):
    reads = reads_artifact({"a": amplicons({"r0": 50})})
    quikr.denoise_partition(reads, pooling="study").variants.export_data(str(tmp_path))
    path = tmp_path / "variants.json"
    stored = json.loads(path.read_text())
    stored["samples"]["a"]["sightings"][0][field] = value
    path.write_text(json.dumps(stored))
    part = PartialVariantsFormat(str(path), "r")
    for use in (part.validate, lambda: part.view(SamplePart)):
        with pytest.raises(ValidationError, match="sighting 0 of sample 'a' is damaged"):
            use()
