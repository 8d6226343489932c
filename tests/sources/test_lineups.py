"""Which sources explain which sink: `loo` and `group_column`."""

import pytest

from tests.sources.studies import COUNTS, ROLES, metadata_of, track

FAMILY_COUNTS = {
    "mother-a": [700, 300, 0, 0, 0, 0],
    "mother-b": [0, 0, 600, 400, 0, 0],
    "ward": [0, 0, 0, 0, 500, 500],
    "baby-a": [560, 240, 0, 0, 100, 100],
    "baby-b": [280, 120, 240, 160, 100, 100],
}
FAMILIES = {
    "mother-a": ("source", "mother", "a"),
    "mother-b": ("source", "mother", "b"),
    "ward": ("source", "ward", None),
    "baby-a": ("sink", None, "A"),
    "baby-b": ("sink", None, "b"),
}


def track_families(roles):
    metadata = metadata_of(roles, ["SourceSink", "Env", "family"])
    return track(FAMILY_COUNTS, metadata, group_column="family")


def test_a_sink_is_explained_by_its_own_group_and_the_ungrouped():
    shares = track_families(FAMILIES).shares
    assert list(shares.columns) == ["mother", "ward", "Unknown"]
    assert list(shares.loc["baby-a"]) == pytest.approx([0.8, 0.2, 0], abs=0.04)
    # What this baby has of the other mother is not from any of its own sources.
    assert list(shares.loc["baby-b"]) == pytest.approx([0.4, 0.2, 0.4], abs=0.04)


def test_other_groups_show_what_an_unrelated_source_gets():
    rows = track_families(FAMILIES).uncertainty
    # Each baby's one stranger is the other mother, of whom only baby b holds anything.
    assert list(rows.loc[["baby-a:mother", "baby-b:mother"], "unrelated"]) == pytest.approx(
        [0, 0.4], abs=0.15
    )
    assert rows.at["baby-a:mother", "p-value"] == 1 / 2
    assert rows.loc[rows["source"] != "mother", "p-value"].isna().all()


@pytest.mark.parametrize("typed", ["NA", "n/a", "None", "-", "not applicable", "#N/A"])
def test_a_source_whose_group_says_none_serves_every_group(typed):
    outputs = track_families(FAMILIES | {"ward": ("source", "ward", typed)})
    assert outputs.shares.equals(track_families(FAMILIES).shares)
    assert f"its group is {typed!r} ('ward')" in outputs.uncertainty["notes"].iloc[0]


def test_a_source_whose_group_has_no_sink_is_named():
    rows = track_families(FAMILIES | {"mother-a": ("source", "mother", "a.")}).uncertainty
    assert list(rows.loc[rows["sink"] == "baby-a", "source"]) == ["ward", "Unknown"]
    assert rows["notes"].iloc[0] == "explains no sink: none is in its group 'a.' ('mother-a')"


def test_a_sink_with_no_source_in_its_group_is_named():
    roles = FAMILIES | {"ward": ("source", "ward", "a"), "baby-b": ("sink", None, "c")}
    with pytest.raises(ValueError, match=r"No source serves the sinks 'baby-b'.*'c' \(1\)"):
        track_families(roles)


@pytest.mark.parametrize("preset", ["tuned", "sourcetracker2"])
def test_loo_equals_making_that_sample_a_sink(preset):
    left_out = track(loo=True, preset=preset).uncertainty.query("sink == 'g1'")
    as_sink = track(roles=ROLES | {"g1": ("sink", None)}, preset=preset).uncertainty
    columns = ["proportion", "sd", "low", "high", "alpha1", "alpha2", "drift"]
    assert left_out[columns].equals(as_sink.loc[left_out.index, columns])
    assert set(left_out["own-source"]) == {"gut"}


def test_loo_finds_a_mislabelled_sample():
    outputs = track(COUNTS | {"g3": COUNTS["s1"]}, ROLES | {"g3": ("source", "gut")}, loo=True)
    assert list(outputs.shares.index) == ["g1", "g2", "g3", "s1"]
    assert outputs.shares.at["g3", "soil"] > 0.95
    assert outputs.shares.at["s1", "soil"] == 0
    assert "its own source has no other sample" in outputs.uncertainty.at["s1:soil", "flag"]


def test_loo_needs_two_samples():
    with pytest.raises(ValueError, match="'g1' is the only one"):
        track(roles={"g1": ROLES["g1"]}, loo=True)
