from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from qiime2 import Metadata
from scipy import stats

from tests.reports.artifacts import AWKWARD, matrix, table, taxonomy
from tests.sources.results import uncertainty

SINKS = {
    "001": {"gut": 0.6, "skin": 0.3, "Unknown": 0.1},
    "002": {"gut": 0.2, "skin": 0.7, "Unknown": 0.1},
    "003": {"gut": 0.1, "skin": 0.2, "Unknown": 0.7},
}


def metadata(**columns):
    return Metadata(pd.DataFrame(columns).rename_axis("id"))


def test_means_skip_shallow_sinks_and_show_their_spread(quikr, export):
    sinks = SINKS | {
        "dry": dict.fromkeys(SINKS["001"], 0),
        "few": {"gut": 1, "skin": 0, "Unknown": 0},
    }
    columns = {"reads": {"dry": 0, "few": 5}, "flag-codes": {"dry": "empty", "few": "shallow;wide"}}
    days = metadata(day={"001": 10, "002": 10, "003": 9, "few": 10})
    report = export(quikr.plot_sources(uncertainty(sinks, columns), sample_metadata=days))
    assert "3 sinks draw 40% from skin, 30% from gut and 30% from no known source" in report.finding
    means = report.tsv("group-means").query("grouping == 'day' and source == 'gut'")
    assert means[["group", "sinks"]].to_numpy().tolist() == [["9", 1], ["10", 2]]
    assert list(means.iloc[1][["share", "sd"]]) == pytest.approx([0.4, np.std([0.6, 0.2], ddof=1)])
    assert "2 of 5 sinks ('dry', 'few')" in report.notices[0]
    assert "wide interval (1)" in report.notices[0]
    assert "no row for 'dry'" in report.notices[1]


def test_the_finding_accounts_for_the_whole_sink_and_says_what_is_shown(quikr, export):
    shares = {"a": 0.3, "b": 0.25, "c": 0.2, "d": 0.1, "e": 0.05, "Unknown": 0.1}
    columns = {
        "verdict": {"a": "present", "e": "absent"},
        "unrelated": {"a": 0.04},
        "p-value": {"a": 0.05},
    }
    report = export(quikr.plot_sources(uncertainty({"s": shares}, {"group": {"s": "g"}}, columns)))
    assert report.finding == (
        "The sink draws 30% from a, 25% from b, 20% from c, 15% from other sources and 10% from "
        "no known source. Shown to be present: a. 3 of 5 verdicts cannot be decided. Sinks "
        "draw on their own group's a and on others' by 30% against 4%, but a test needs more "
        "than 1 subject."
    )
    assert "95% interval for the true share" in report.methods
    assert "other groups' samples" in report.methods
    assert report.references[0].startswith("Knights et al. 2011")


def mixes(gut):
    return uncertainty(
        {f"s{row}": {"gut": share, "Unknown": 1 - share} for row, share in enumerate(gut)}
    )


def test_a_test_between_groups_counts_each_subject_once(quikr, export):
    gut = np.random.default_rng(0).uniform(size=(6, 2, 3))
    subject, visit, repeat = np.indices(gut.shape).reshape(3, -1)
    columns = {"who": subject, "visit": visit, "arm": subject % 2, "day": 3 * visit + repeat}
    described = Metadata(
        pd.DataFrame(columns, pd.Index([f"s{row}" for row in range(36)], name="id"))
    )
    report = export(
        quikr.plot_sources(
            mixes(gut.ravel()), sample_metadata=described, subject_column="who", time_column="day"
        )
    )
    tests = report.tsv("group-tests").query("source == 'gut'").set_index("compared")
    people = gut.mean(axis=(1, 2))
    assert tests["p-value"].to_dict() == pytest.approx(
        {
            "arm": stats.mannwhitneyu(people[::2], people[1::2]).pvalue,
            "visit": stats.wilcoxon(*gut.mean(axis=2).T).pvalue,
            "day": stats.friedmanchisquare(*gut.reshape(6, 6).T).pvalue,
        }
    )
    course = report.tsv("time-course").query("source == 'gut' and subject == 2").sort_values("time")
    assert list(course["share"]) == pytest.approx(gut[2].ravel())


def test_the_page_says_whether_the_own_source_is_special_and_in_whom_it_was_found(quikr, export):
    gut = [0.1, 0.5, 0.6, 0.7, 0.4, 0.6, 0.0, 0.3]
    sinks = {f"s{row}": {"gut": share, "Unknown": 1 - share} for row, share in enumerate(gut)}
    verdicts = {sink: "present" for sink, shares in sinks.items() if shares["gut"] > 0.35}
    result = uncertainty(sinks, {"verdict": verdicts}, {"unrelated": {"gut": 0.05}})
    people = metadata(
        who=dict(zip(sinks, "aabbccdd", strict=True)), day=dict(zip(sinks, [1, 7] * 4, strict=True))
    )
    report = export(
        quikr.plot_sources(result, sample_metadata=people, subject_column="who", time_column="day")
    )
    low, high = 100 * np.array(stats.ttest_1samp([0.25, 0.6, 0.45, 0.1], 0).confidence_interval())
    assert report.finding.endswith(
        "Sinks draw more on their own group's gut than on other groups': 40% against 5%, a "
        f"difference of +35 points (95% interval {low:+.0f} to {high:+.0f}; p = 0.05, over 4 "
        "subjects). Found gut in 3 of 4 subjects: a (first at day 7), b (first at day 1) and c "
        "(first at day 1)."
    )
    assert list(report.tsv("subjects").query("subject == 'a'")["verdict"]) == [
        "undetermined",
        "present",
    ]
    assert "below 1%" in report.methods


def test_look_alikes_and_left_out_samples_are_named(quikr, export):
    alike = {"similar-to": {"gut": "skin", "skin": "gut"}}
    report = export(quikr.plot_sources(uncertainty(SINKS, (), alike, [("x", "it has no role")])))
    assert "too alike to separate: 'gut', 'skin'" in report.notices[0]
    assert report.tsv("left-out").values.tolist() == [["x", "it has no role"]]


def test_leave_one_out_opens_with_mislabelled_samples_then_confused_sources(quikr, export):
    sites = ["gut", "left", "right", "tongue", "Unknown"]
    labels = ["gut"] * 4 + ["left"] * 2 + ["right"] * 2 + ["tongue"] * 2
    calls = ["gut"] * 3 + ["tongue"] + ["right"] * 4 + ["tongue"] * 2
    sinks = {
        f"s{row}": {site: float(site == call) for site in sites} for row, call in enumerate(calls)
    }
    report = export(
        quikr.plot_sources(
            uncertainty(sinks, {"own-source": dict(zip(sinks, labels, strict=True))})
        )
    )
    assert report.finding.startswith(
        "1 sample looks mislabelled: s3 (gut) resembles tongue. Sources that are confused: "
        "left with right."
    )
    page = (report.folder / "index.html").read_text()
    assert "\\u25c6 s3" in page
    assert "\\u25c6 s4" not in page
    assert report.tsv("confused").to_numpy().tolist() == [["left", "right", 2, 2]]


def test_leave_one_out_gives_the_confusion_matrix(quikr, export):
    own = {"own-source": {"001": "gut", "002": "gut", "003": "skin"}}
    report = export(quikr.plot_sources(uncertainty(SINKS, own)))
    matrix = report.tsv("leave-one-out")
    assert matrix["source"].tolist() == ["gut", "skin", "Unknown"] * 2
    assert matrix["samples"].tolist() == [1, 1, 0, 0, 0, 1]
    assert matrix["share"].tolist() == pytest.approx([0.4, 0.5, 0.1, 0.1, 0.2, 0.7])
    assert "1 of 3 source samples (33%)" in report.finding
    assert "No sources are confused" in report.finding


def test_each_source_s_taxa_are_shares_of_the_sink(quikr, export):
    assigned = table(
        {"001:Unknown": {"c": 10}, "001:skin": {"c": 30}, "001:gut": {"a": 20, "b": 25, "c": 15}}
    )
    labels = taxonomy({"a": "B;P1", "b": "B;P1", "c": "B;P2"})
    report = export(quikr.plot_sources(uncertainty({"001": SINKS["001"]}), assigned, labels))
    shares = report.tsv("taxa").query("rank == 'phylum'").set_index(["source", "taxon"])["share"]
    assert shares.to_dict() == {
        ("gut", "P1"): 0.45,
        ("skin", "P2"): 0.3,
        ("gut", "P2"): 0.15,
        ("Unknown", "P2"): 0.1,
    }


def test_a_run_of_empty_sinks_says_so(quikr, export):
    result = uncertainty({"dry": {"gut": 0, "Unknown": 0}}, {"reads": {"dry": 0}})
    assert "nothing to trace" in export(quikr.plot_sources(result)).finding


def test_inputs_of_another_run_are_refused(quikr):
    result, dated = uncertainty(SINKS), metadata(day={"001": "May", "002": "3"})
    pairs = result.view(pd.DataFrame).index
    for arguments, message in (
        ({"sample_metadata": metadata(day={"1": 1})}, "none of the sinks.*'1'.*'001'"),
        ({"per_sink_assignments": table({"001": {"a": 1}})}, "lacks '001:gut'"),
        (
            {"per_sink_assignments": table({pair: {"a": 60} for pair in pairs})},
            "'001'.*do not give",
        ),
        ({"subject_column": "who"}, "columns of sample_metadata"),
        ({"sample_metadata": dated, "time_column": "day"}, "Give subject_column too"),
        ({"sample_metadata": dated, "subject_column": "id", "time_column": "day"}, "holds 'May'"),
        ({"taxonomy": taxonomy({"a": "B"})}, "Give that too"),
    ):
        with pytest.raises(ValueError, match=message):
            quikr.plot_sources(result, **arguments)


@pytest.mark.debian_lane
@pytest.mark.parametrize("size", [1, 300])
def test_the_page_draws(quikr, export, show, size):
    sources = [*(f"Source {letter}" for letter in "ABCDEFGHIJK"), "Unknown"]
    counts = np.random.default_rng(0).multinomial(600, np.arange(12, 0, -1) / 78, size)
    sinks = {
        f"s{row}": dict(zip(sources, reads / 600, strict=True)) for row, reads in enumerate(counts)
    }
    ids = [f"{sink}:{source}" for sink in sinks for source in sources]
    rows = np.arange(size)
    rooms = pd.DataFrame(
        {"room": [f"room {row % 50}" for row in rows], "day": rows // 50},
        pd.Index(sinks, name="id"),
    )
    of_sink = {
        "flag": {"s0": "chains disagree by 0.2"},
        "flag-codes": {"s0": "unsettled"},
        "reads": dict.fromkeys(sinks, 600),
    }
    results = quikr.plot_sources(
        uncertainty(
            sinks, of_sink, {"unrelated": {"Source A": 0.5}, "p-value": {"Source A": 0.05}}
        ),
        matrix(counts.reshape(-1, 1), ids, ["f"]),
        taxonomy({"f": "d__B; p__P"}),
        Metadata(rooms),
        subject_column="room",
        time_column="day",
    )
    tab = show(export(results))
    assert {"proportions", "heat-map", "intervals", "taxa"} <= set(tab.charts())
    assert {"▲ s0", "Other sources", "Unknown"} <= set(tab.texts("proportions"))
    assert "chains disagree" in tab.tooltip(tab.marks("proportions").first)
    assert "Source A (undetermined)" in tab.texts("intervals")
    assert tab.marks("heat-map").count() == len(sources) * min(size, 40)
    if size > 1:
        assert {"time-course", "subjects"} <= set(tab.charts())
        tab.choose("group-means", "grouping", "room")
        assert {f"room {room} (n = 6)" for room in range(50)} <= set(tab.texts("group-means"))
        tab.choose("proportions", "order", "room (metadata)")
        assert "room 3: s253" in tab.texts("heat-map")


@pytest.mark.debian_lane
def test_names_are_shown_as_typed_and_a_few_pages_can_be_drawn_whole(quikr, export, show):
    names = [*AWKWARD, "constructor"]
    sinks = dict.fromkeys([*names, *map(str, range(37))], dict.fromkeys([*names, "Unknown"], 1 / 9))
    own = {"own-source": dict(zip(sinks, names * 6, strict=False))}
    groups = metadata(**{names[1]: dict(zip(names, names, strict=True))})
    tab = show(export(quikr.plot_sources(uncertainty(sinks, own), sample_metadata=groups)))
    assert set(names) <= set(tab.texts("leave-one-out")) & set(tab.texts("proportions"))
    tab.choose("proportions", "page", "1 to 45 of 45")
    assert set(sinks) <= set(ElementTree.fromstring(tab.download_svg("proportions")).itertext())
