"""Stored results: those in the form that 0.1.0 wrote, and damaged ones."""

import json

import numpy as np
import pandas as pd
import pytest
from qiime2 import Artifact, Metadata
from qiime2.plugin import ValidationError
from scipy import sparse

HEADER = (
    "id sink source proportion sd low high rhat flag similar-to own-source reads alpha1 alpha2 "
    "beta drift priors notes"
).replace(" ", "\t")
FLAGS = {"001": "ok", "002": "the Unknown resembles a source: gut; chains disagree by 0.20"}


def write_part(folder, number):
    """Write one sink of two as 0.1.0 did. Without its last two files, it is an uncertainty."""
    sink = list(FLAGS)[number]
    rows = [
        f"{sink}:{source}\t{sink}\t{source}\t{share}\t0.01\t{share - 0.125}\t{share + 0.125}\t"
        f"1.01\t{FLAGS[sink]}\t\t\t200\t0.5\t1e-05\t0.05\t0.001\talpha1 as given\t"
        for source, share in (("gut", 0.75), ("Unknown", 0.25))
    ]
    folder.mkdir()
    (folder / "uncertainty.tsv").write_text("\n".join([HEADER, *rows, ""]))
    (folder / "notes.tsv").write_text("name\tnote\nx\tleft out: it has no role\n")
    sparse.save_npz(folder / "assignments.npz", sparse.csr_matrix([[150, 0], [10, 40]]))
    described = {"features": ["a", "b"], "partition": number, "num_partitions": 2}
    (folder / "partition.json").write_text(json.dumps(described))
    return folder


def test_parts_of_the_last_release_collate_and_plot(quikr, export, tmp_path):
    folders = [write_part(tmp_path / str(number), number) for number in (1, 0)]
    parts = [Artifact.import_data("SourceTrackingPart", str(folder)) for folder in folders]
    shares, uncertainty, assignments = quikr.collate_gibbs(parts)
    assert shares.view(pd.DataFrame).to_dict("list") == {"gut": [0.75] * 2, "Unknown": [0.25] * 2}
    assert list(uncertainty.view(pd.DataFrame)["flag"].unique()) == list(FLAGS.values())
    report = export(quikr.plot_sources(uncertainty, assignments))
    assert "75% from gut" in report.finding
    assert "did not test" in report.finding


def test_an_uncertainty_of_the_last_release_opens_whole_and_plots(quikr, export, tmp_path):
    folder = write_part(tmp_path / "stored", 1)
    for name in ("assignments.npz", "partition.json"):
        (folder / name).unlink()
    stored = Artifact.import_data("SourceUncertainty", str(folder))
    row = stored.view(pd.DataFrame).loc["002:gut"]
    assert list(row[["sink", "low", "alpha2", "flag"]]) == ["002", 0.625, 1e-5, FLAGS["002"]]
    assert list(row[["verdict", "flag-codes"]]) == ["undetermined", "unsettled;resembles"]
    assert np.isnan(row["evidence"])
    assert stored.view(Metadata).id_count == 2
    assert "the Unknown resembles a source (1)" in export(quikr.plot_sources(stored)).notices[0]


def test_an_uncertainty_of_0_2_keeps_its_verdicts_and_its_limit(quikr, export, tmp_path):
    folder = write_part(tmp_path / "stored", 0)
    for name in ("assignments.npz", "partition.json"):
        (folder / name).unlink()
    header, *rows = (folder / "uncertainty.tsv").read_text().splitlines()
    lines = [f"{header}\tevidence\tverdict\tunrelated\tp-value\tflag-codes"]
    lines += [f"{row}\t7.5\tpresent\t0.1\t0.05\tok" for row in rows]
    (folder / "uncertainty.tsv").write_text("\n".join(lines))
    stored = Artifact.import_data("SourceUncertainty", str(folder))
    row = stored.view(pd.DataFrame).loc["001:gut"]
    assert list(row[["evidence", "verdict", "group", "detection-limit"]]) == [
        7.5,
        "present",
        "",
        0.05,
    ]
    assert "below 5%" in export(quikr.plot_sources(stored)).methods


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "uncertainty.tsv",
            "\t0.75\t",
            "\t0.95\t",
            "'001:gut' is of a sink whose shares do not add",
        ),
        ("uncertainty.tsv", "\t0.75\t", "\tmost\t", "uncertainty.tsv is damaged: .*'most'"),
        ("uncertainty.tsv", "\t0.75\t", "\tinf\t", "not finite"),
        ("uncertainty.tsv", "\t0.625\t", "\t0.9\t", "`low` above `high`"),
        ("uncertainty.tsv", "\t0.625\t", "\t-0.1\t", "a negative number"),
        ("uncertainty.tsv", "Unknown", "soil", "no row for the Unknown"),
        ("uncertainty.tsv", "001:Unknown", "001:gut", "is repeated"),
        ("uncertainty.tsv", "\trhat", "\tr", "lacks the columns rhat"),
        ("uncertainty.tsv", "\t200\t", "\t300\t", "assignments.npz is damaged: it does not add up"),
        ("notes.tsv", "\tnote", "\tnotes", "notes.tsv is damaged: it lacks the columns note"),
        ("partition.json", ', "b"', "", "assignments.npz is damaged: it does not have"),
        ("partition.json", '"b"', '"a"', "not distinct"),
        ("partition.json", '"partition": 0', '"partition": 2', "2 of 2 is not a part"),
        ("partition.json", "}", "", "partition.json is damaged"),
        ("assignments.npz", "PK", "KP", "assignments.npz is damaged"),
    ],
)
def test_damage_is_named_with_its_file(tmp_path, name, old, new, message):
    path = write_part(tmp_path / "part", 0) / name
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(ValidationError, match=message):
        Artifact.import_data("SourceTrackingPart", str(path.parent))
