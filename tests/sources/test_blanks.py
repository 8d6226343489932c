"""Blanks as sources."""

import numpy as np
import pytest

from q2_quikr.contamination.kit import kit_of
from q2_quikr.plugin.actions.gibbs import collate_gibbs, gibbs_partition
from q2_quikr.sources import Settings, track_sources
from tests.sources.studies import BRIEF, metadata_of, outputs_of, person, table_of, track

rng = np.random.default_rng(5)
KIT, CULTURE = (
    np.r_[person(rng, 100), np.zeros(10)],
    np.r_[np.zeros(100), rng.dirichlet(np.ones(10))],
)
COUNTS = {
    "control": rng.multinomial(5000, 0.97 * KIT + 0.03 * CULTURE),
    "stock": rng.multinomial(5000, CULTURE),
    "dilute": rng.multinomial(20_000, 0.4 * KIT + 0.6 * CULTURE),
    "pure": rng.multinomial(20_000, CULTURE),
}


def track_with(name, **parameters):
    roles = {"control": ("source", name), "stock": ("source", "another")}
    return track(COUNTS, roles | dict.fromkeys(["dilute", "pure"], ("sink", None)), **parameters)


def test_a_blank_gets_what_decontaminate_would_take_and_not_what_leaked_into_it():
    shares, rows, assignments = track_with("blank")
    expected = kit_of([COUNTS["control"]], [COUNTS["dilute"], COUNTS["pure"]]).in_samples[0]
    given = assignments.loc["dilute:blank"].reindex(
        [f"f{each:03}" for each in range(110)], fill_value=0
    )
    assert given.to_numpy() == pytest.approx(expected, abs=0.51)
    assert list(shares.loc["dilute"]) == pytest.approx([0.6, 0.4, 0], abs=0.04)
    assert list(rows.loc[["dilute:blank", "pure:blank"], "verdict"]) == ["present", "absent"]
    assert assignments.loc[rows["sink"] == "dilute"].sum(axis=None).sum() == 20_000


@pytest.mark.parametrize(
    ("name", "listed", "is_blank"),
    [
        ("BLANK", None, True),
        ("ExtractionBlank", None, False),
        ("HIV-negative controls", None, False),
        ("ExtractionBlank", " extractionblank,", True),
        ("kit, lot 2", "Kit, lot 2", True),
    ],
)
def test_only_a_source_called_blank_or_listed_is_one(name, listed, is_blank):
    outputs, blank = track_with(name, blank_sources=listed), track_with("blank")
    assert np.array_equal(outputs.shares, blank.shares) == is_blank
    assert ("taken for blanks" in outputs.uncertainty["priors"].iloc[0]) == is_blank


def test_two_kinds_of_blank_never_take_a_read_twice():
    sources, sink = [COUNTS["control"]] * 2, rng.multinomial(5000, 0.7 * KIT + 0.3 * CULTURE)
    estimate, *_ = track_sources(
        sources,
        ["pcr", "kit"],
        [sink, COUNTS["dilute"], COUNTS["pure"]],
        Settings.of(blank_sources=["pcr", "kit"]),
    )
    assert np.array_equal(estimate.assignments.sum(axis=0).A1, sink)
    assert estimate.proportion == pytest.approx([0.35, 0.35, 0.3], abs=0.05)


def test_a_blank_is_never_absent_from_a_sink_that_is_just_like_it():
    (estimate,) = track_sources([COUNTS["control"]], ["blank"], [rng.multinomial(5000, KIT)])
    assert estimate.high[0] > 0.95


def test_partitions_jobs_and_order_change_nothing_although_sinks_share_a_blank():
    roles = {"control": ("source", "blank"), "stock": ("sink", None)}
    roles |= dict.fromkeys(["dilute", "pure"], ("sink", None))
    parts = [
        gibbs_partition(table_of(COUNTS), metadata_of(roles), each, 3, **BRIEF) for each in range(3)
    ]
    expected = track(COUNTS, roles)
    outputs_of(*collate_gibbs(parts)).assert_equals(expected)
    counts, roles = (dict(reversed(each.items())) for each in (COUNTS, roles))
    track(counts, roles, jobs=3).assert_equals(expected)


def test_a_listed_blank_that_is_no_source_is_named():
    with pytest.raises(ValueError, match=r"names 'control', but the sources are 'kit' \(1\)"):
        track_with("kit", blank_sources="kit, control")
    with pytest.raises(ValueError, match="names 'ntc', but the environments are 'kit'"):
        track_sources([[60, 40]], ["kit"], [[5, 5]], Settings.of(blank_sources=["ntc"]))


@pytest.mark.parametrize("depth", [0, 30])
def test_an_empty_sink_or_a_nearly_empty_blank_stops_nothing(depth):
    counts = COUNTS | {
        "dry": 0 * COUNTS["pure"],
        "weak": np.random.default_rng(7).multinomial(depth, KIT),
    }
    roles = {"control": ("source", "blank"), "weak": ("source", "ntc")}
    roles |= dict.fromkeys(["dilute", "pure", "dry"], ("sink", None))
    shares, rows, _ = track(counts, roles, blank_sources="ntc", sink_rarefaction_depth=5000)
    assert shares.at["dilute", "blank"] == pytest.approx(0.4, abs=0.04)
    assert rows.at["dry:blank", "verdict"] == "undetermined"
