"""`survey` as an action, its artifact, and the actions that take one."""

import json
from hashlib import md5

import pytest
from qiime2 import Artifact, Metadata
from qiime2.plugin import ValidationError

from tests.library.made_runs import members_of, molecules_of
from tests.synthetic import counts_of, reads_artifact

V4 = "GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT"
ITS1 = "CTTGGTCATTTAGAGGAAGTAA", "GCTGCGTTCTTCATCGATGC"
BACTERIA, FUNGI = members_of(253, 9), members_of(200, 3, start=400)


def by_id(members):
    return {md5(sequence.encode()).hexdigest(): reads for sequence, reads in members.items()}


@pytest.fixture(scope="module")
def pooled():
    both = molecules_of(BACTERIA, V4) + molecules_of(FUNGI, ITS1)
    return reads_artifact({"both": both, "fungi": molecules_of(FUNGI, ITS1), "empty": []})


@pytest.fixture(scope="module")
def layout(quikr, pooled):
    return quikr.survey(pooled).layout


def test_a_layout_has_a_row_for_each_amplicon(layout):
    rows = layout.view(Metadata).to_dataframe()
    assert rows[["marker", "f-primer", "r-primer", "strand", "share"]].to_dict("split") == {
        "index": ["515F-806R", "ITS1F-ITS2"],
        "columns": ["marker", "f-primer", "r-primer", "strand", "share"],
        "data": [["16S", *V4, "forward", 0.6], ["ITS", *ITS1, "forward", 0.4]],
    }


def test_a_saved_layout_and_an_amplicon_go_through_a_pipeline(
    quikr, matrix, pooled, layout, tmp_path
):
    saved = Artifact.load(layout.save(str(tmp_path / "layout.qza")))
    options = {"layout": saved, "amplicon": "ITS1F-ITS2"}
    expected = {"both": by_id(FUNGI), "fungi": by_id(FUNGI), "empty": {}}
    assert counts_of(quikr.denoise(pooled, **options).table) == expected
    piped = quikr.profile_variants(pooled, matrix, num_partitions=2, **options)
    assert counts_of(piped.table) == expected
    stats = quikr.profile(pooled, matrix, num_partitions=3, **options).stats.view(Metadata)
    assert stats.to_dataframe().loc["both", ["assigned", "unassigned"]].tolist() == [30, 90]


def test_a_layout_that_does_not_fit_stops_every_action(quikr, matrix, layout):
    other = reads_artifact({"late": molecules_of(BACTERIA)})
    for action in (quikr.denoise, quikr.reconstruct, quikr.profile, quikr.profile_variants):
        with pytest.raises(ValueError, match=r"do not fit the layout.*'late'"):
            action(other, matrix, layout=layout)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda stored: stored.update(format_version=2), "version 2. Update q2-quikr"),
        (lambda stored: stored.update(amplicons=[]), "amplicons"),
        (lambda stored: stored.update(lead=-1), "lead"),
        (lambda stored: stored["amplicons"][0]["forward"].update(sequence="ACGT!"), "sequence"),
        (lambda stored: stored["amplicons"].append(stored["amplicons"][0]), "have one name"),
    ],
)
def test_a_damaged_layout_is_refused(layout, tmp_path, damage, fault):
    layout.export_data(str(tmp_path))
    stored = json.loads((tmp_path / "layout.json").read_text())
    damage(stored)
    (tmp_path / "layout.json").write_text(json.dumps(stored))
    with pytest.raises(ValidationError, match=fault):
        Artifact.import_data("AmpliconLayout", tmp_path)
