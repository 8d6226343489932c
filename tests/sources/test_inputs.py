"""Tables and metadata as users bring them."""

import numpy as np
import pytest
from qiime2 import Metadata
from scipy import sparse

from q2_quikr.defaults import sources as defaults
from q2_quikr.sources import Settings, track_sources
from tests.sources.studies import COUNTS, ROLES, metadata_of, track

PRESETS = pytest.mark.parametrize("preset", defaults.PRESETS)


@pytest.fixture(scope="module")
def clean():
    return track()


def test_the_clean_study_gives_its_true_shares(clean):
    assert list(clean.shares.columns) == ["gut", "soil", "Unknown"]
    truth = np.array([[0.7, 0.3, 0], [0, 0.5, 0.5]])
    assert clean.shares.to_numpy() == pytest.approx(truth, abs=0.03)
    rows = clean.uncertainty
    assert np.all((rows["low"] <= truth.ravel()) & (truth.ravel() <= rows["high"]))
    door = rows[rows["sink"] == "door"]
    assert list(door["verdict"]) == ["present", "present", "absent"]
    assert {*door["flag"], *door["flag-codes"]} == {"ok"}
    assert rows[["unrelated", "p-value"]].isna().all(axis=None)


def test_letter_case_and_spaces_change_nothing(clean, tmp_path):
    path = tmp_path / "metadata.tsv"
    path.write_bytes(
        b"id\tsourcesink\tENV\r\ng1\tSource\tgut \r\ng2\t SOURCE\tgut\r\n\t\t\r\n"
        b's1\tsource\t"soil"\r\ndoor\tSINK\t\r\nfloor\tSink\r\n'
    )
    track(roles=Metadata.load(str(path))).assert_equals(clean)


def test_spellings_of_a_source_are_one_source(clean):
    shares = track(roles=ROLES | {"g2": ("source", "Gut")}).shares
    assert [name.lower() for name in shares] == ["gut", "soil", "unknown"]
    assert np.array_equal(shares, clean.shares)


def test_numeric_source_names_are_text(clean):
    numbers = {"gut": 1, "soil": 2, None: None}
    shares = track(roles={key: (role, numbers[env]) for key, (role, env) in ROLES.items()}).shares
    assert list(shares.columns) == ["1", "2", "Unknown"]
    assert np.array_equal(shares, clean.shares)


def test_other_columns_and_values_can_be_named(clean):
    words = {"source": "donor", "sink": "patient"}
    roles = {sample: (words[role], name) for sample, (role, name) in ROLES.items()}
    track(
        roles=metadata_of(roles, ["role", "site"]),
        source_sink_column="role",
        source_column_value="donor",
        sink_column_value="patient",
        source_category_column="site",
    ).assert_equals(clean)


def recast(old, new):
    return {key: (new if role == old else role, name) for key, (role, name) in ROLES.items()}


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (metadata_of(ROLES, ["role", "Env"]), "no column 'SourceSink'.*'role', 'Env'"),
        (metadata_of(ROLES, ["SourceSink", "site"]), "no column 'Env'.*'SourceSink', 'site'"),
        (recast("source", "donor"), r"marked 'source'.*'donor' \(3\), 'sink' \(2\)"),
        (recast("sink", None), r"marked 'sink'.*'source' \(3\), nothing \(2\)"),
        ({f"x{key}": role for key, role in ROLES.items()}, "share no sample id.*'door'.*'xg1'"),
        (ROLES | {"g2": ("source", None)}, "'g2' have nothing in the column 'Env'"),
        (ROLES | {"g2": ("source", "n/a")}, "'g2' have nothing in the column 'Env'.*'n/a'"),
        (ROLES | {"s1": ("source", "unknown")}, "source of 's1' is called 'unknown'"),
    ],
)
def test_mistakes_in_the_metadata_are_named(roles, message):
    with pytest.raises(ValueError, match=message):
        track(roles=roles)


def test_unused_samples_are_left_out_and_named(clean):
    extra = dict.fromkeys(["blank", "roleless", "undescribed"], (1, 2, 3, 4, 5, 6, 7))
    roles = {"blank": ("control", None), "roleless": (None, "gut"), "lost": ("sink", None)}
    outputs = track(COUNTS | extra, ROLES | roles)
    assert outputs.shares.equals(clean.shares)
    assert set(outputs.uncertainty["notes"].iloc[0].split("; ")) == {
        "left out: it has no role ('roleless')",
        "left out: its role is 'control' ('blank')",
        "left out: not in the metadata ('undescribed')",
        "left out: not in the table ('lost')",
    }


def test_empty_samples_are_named_and_the_rest_finish(clean):
    empty = dict.fromkeys(["dry", "void"], (0,) * 7)
    outputs = track(COUNTS | empty, ROLES | {"dry": ("source", "air"), "void": ("sink", None)})
    assert outputs.shares.equals(clean.shares)
    row = outputs.uncertainty.loc["void:Unknown"]
    assert list(row[["flag", "proportion", "low", "high"]]) == ["empty: 0 reads", 0, 0, 1]
    assert list(row[["flag-codes", "verdict"]]) == ["empty", "undetermined"]
    assert row["notes"] == "left out: a source with 0 reads ('dry')"
    assert outputs.assignments.loc["void:Unknown"].sum() == 0


@pytest.mark.parametrize(("role", "samples"), [("source", "g1 g2 s1"), ("sink", "door floor")])
def test_a_study_with_no_reads_on_one_side_is_refused(role, samples):
    with pytest.raises(ValueError, match=f"Every {role} has 0 reads"):
        track(COUNTS | dict.fromkeys(samples.split(), (0,) * 7))


@PRESETS
def test_samples_too_shallow_to_rarefy_are_used_whole_and_named(preset):
    counts = COUNTS | {"s1": [0, 0, 0, 51, 49, 0, 0], "door": [84, 42, 14, 30, 30, 0, 0]}
    depths = {"source_rarefaction_depth": 1000, "sink_rarefaction_depth": 1000}
    rows = track(counts, preset=preset, **depths).uncertainty
    door = rows.loc["door:gut"]
    assert door["flag"].startswith("too shallow to rarefy to 1000: all 200 reads used")
    assert "100 reads after pooling ('soil')" in door["notes"]
    assert door["proportion"] == pytest.approx(0.7, abs=0.2)
    assert (door["reads"], rows.at["floor:gut", "reads"]) == (200, 1000)


def test_one_source_and_one_sink_say_how_the_priors_were_chosen():
    rows = track(roles={sample: ROLES[sample] for sample in ("s1", "floor")}).uncertainty
    assert list(rows["proportion"]) == pytest.approx([0.5, 0.5], abs=0.05)
    assert "drift fitted to this sink" in rows["priors"].iloc[0]


@pytest.mark.parametrize("prior", [{"alpha1": 0.01}, {"alpha2": 0.002}, {"beta": 3.0}])
def test_giving_a_prior_selects_sourcetrackers_model(prior):
    outputs = track(**prior)
    outputs.assert_equals(track(preset="sourcetracker2", **prior))
    row = outputs.uncertainty.loc["door:gut"]
    assert (
        dict(row[["alpha1", "alpha2", "beta"]])
        == {"alpha1": 0.001, "alpha2": 0.1, "beta": 10} | prior
    )
    assert row["verdict"] == "undetermined"


def test_a_source_of_a_few_reads_is_named_and_given_nothing():
    outputs = track(COUNTS | {"s1": [0, 0, 0, 6, 5, 0, 0]})
    row = outputs.uncertainty.loc["door:soil"]
    assert (row["proportion"], row["verdict"]) == (0, "undetermined")
    assert row["high"] >= 0.3
    assert "sources too shallow to use: soil" in row["flag"]
    assert row["notes"] == "a source too shallow to use: 11 reads ('soil')"


def test_sinks_of_another_region_are_said_to_share_almost_nothing():
    source, sink = np.zeros((2, 100), int)
    source[:50], sink[49:] = 100, 100
    (estimate,) = track_sources([source], ["gut"], [sink])
    assert estimate.flag_codes[0] == "little-overlap"
    assert "1 of 51 features" in estimate.flags[0]
    assert "another region" in estimate.flags[0]
    assert estimate.verdict == ["undetermined"] * 2


def test_a_sources_own_sample_comes_back_as_that_source():
    shares = track(COUNTS | {"door": COUNTS["g1"], "floor": COUNTS["s1"]}).shares
    assert shares.at["door", "gut"] > 0.98
    assert shares.at["floor", "soil"] > 0.98


def test_sources_too_alike_to_separate_are_flagged():
    rows = track(roles=ROLES | {"g2": ("source", "twin")}).uncertainty
    assert "sources too alike to separate" in rows.at["door:gut", "flag"]
    assert list(rows.loc[rows["sink"] == "door", "similar-to"]) == ["twin", "", "gut", ""]
    assert rows.loc[["door:gut", "door:twin"], "proportion"].sum() == pytest.approx(0.7, abs=0.03)


def test_chains_that_disagree_are_flagged():
    roles = ROLES | {"g2": ("source", "twin")}
    unburnt = {"restarts": 8, "burnin": 0, "draws_per_restart": 4}
    row = track(roles=roles, **unburnt).uncertainty.loc["door:gut"]
    assert "chains disagree by" in row["flag"]
    assert row["rhat"] > 1.1


@PRESETS
def test_a_sink_that_shares_no_feature_is_all_unknown(preset):
    outputs = track(COUNTS | {"floor": [0, 0, 0, 0, 0, 700, 300]}, preset=preset)
    assert list(outputs.shares.loc["floor"]) == [0, 0, 1]
    assert outputs.uncertainty.at["floor:gut", "flag-codes"] == "no-overlap"


def test_fractional_counts_are_rounded_with_the_total_kept():
    outputs = track(COUNTS | {"door": [840.4, 420.4, 140.4, 300.4, 300.4, 0, 0]})
    assert outputs.assignments.filter(like="door:", axis=0).to_numpy().sum() == 2002
    assert outputs.shares.at["door", "gut"] == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize(
    ("door", "message"),
    [
        ([0.5, 0.2, 0.3, 0, 0, 0, 0], "'door'.*not proportions"),
        ([5, -2, 3, 0, 0, 0, 0], "-2.0, in samples 'door'"),
        ([10**13, 0, 0, 0, 0, 0, 0], "'door' of the table hold more than"),
    ],
)
def test_values_that_are_not_counts_are_refused(door, message):
    with pytest.raises(ValueError, match=message):
        track(COUNTS | {"door": door})


@pytest.mark.parametrize(
    ("total", "digits", "message"),
    [
        (100, 9, "about 100. Give read counts, not percentages"),
        (100, 1, "not percentages"),
        (80, 2, "about 80. Give read counts, not scaled ones"),
        (1e6, 3, "not counts per million"),
        (1000, 2, "about 1,000. Give read counts, not scaled ones"),
        (8421, 9, "about 8,421. Give read counts, not scaled ones"),
    ],
)
def test_a_table_scaled_to_one_total_is_refused(total, digits, message):
    shares = {name: np.add(row, 1) / (sum(row) + 7) for name, row in COUNTS.items()}
    with pytest.raises(ValueError, match=message):
        track({name: (total * row).round(digits) for name, row in shares.items()})


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"restarts": 10**6}, "sweeps for each sink; the limit is 2,000,000"),
        ({"burnin": 10**18}, "burnin is 10+. Give a whole number from 0 to 2,000,000"),
        ({"sink_rarefaction_depth": 10**12}, "sink_rarefaction_depth is"),
        ({"beta": float("nan")}, "beta is nan"),
        ({"alpha2": float("inf")}, "alpha2 is inf"),
        ({"sink_column_value": "Source"}, "are both 'Source'"),
    ],
)
def test_parameters_past_a_limit_are_refused(parameters, message):
    with pytest.raises(ValueError, match=message):
        track(**parameters)


@pytest.mark.parametrize(
    ("sources", "features", "message"),
    [(1001, 2, "1,001 sources; the limit is 1,000"), (1000, 50_001, "50,001 features and 1,000")],
)
def test_a_sink_past_a_limit_is_refused(sources, features, message):
    counts = sparse.eye(sources, features)
    with pytest.raises(ValueError, match=message):
        track_sources(counts, list(map(str, range(sources))), np.ones((1, features)))


@pytest.mark.parametrize(
    ("sources", "names", "sinks", "message"),
    [
        ([[1, 2]], ["a", "b"], [[1, 2]], "1 source rows but 2 environments"),
        ([[1, 2]], ["a"], [[1, 2, 3]], "2 features and the sinks 3"),
        ([[1, 2]], ["a"], [[1, np.nan]], "sinks holds nan"),
        ([[1, 0.5]], ["a"], [[1, 2]], "sources holds 0.5"),
        ([[1, 2]], ["Unknown"], [[1, 2]], "Rename that source"),
    ],
)
def test_arrays_are_checked_before_they_reach_a_kernel(sources, names, sinks, message):
    with pytest.raises(ValueError, match=message):
        track_sources(sources, names, sinks)


@pytest.mark.parametrize("alpha1", [0.0, defaults.MAX_PRIOR])
@pytest.mark.parametrize("others", [defaults.MIN_PRIOR, defaults.MAX_PRIOR])
def test_priors_at_their_limits_give_proportions(alpha1, others):
    settings = Settings.of(alpha1=alpha1, alpha2=others, beta=others, burnin=5)
    (estimate,) = track_sources([[9, 1, 0, 0], [0, 1, 0, 0]], ["a", "b"], [[5, 2, 0, 3]], settings)
    assert estimate.proportion.sum() == pytest.approx(1)
    assert np.isfinite([estimate.sd, estimate.low, estimate.high, estimate.rhat]).all()
    if alpha1 == 0:
        assert estimate.assignments[-1, 3] == 3
