import pandas as pd
import pytest
from qiime2 import Metadata

from tests.reports.artifacts import table, taxonomy, uncertainty

SINKS = {
    "001": {"gut": 0.6, "skin": 0.3, "Unknown": 0.1},
    "002": {"gut": 0.2, "skin": 0.7, "Unknown": 0.1},
    "003": {"gut": 0.1, "skin": 0.2, "Unknown": 0.7},
}


def metadata(**columns):
    return Metadata(pd.DataFrame(columns).rename_axis("id"))


def test_means_skip_empty_sinks_and_follow_the_metadata(quikr, export):
    sinks = SINKS | {"dry": dict.fromkeys(SINKS["001"], 0)}
    result = uncertainty(sinks, {"reads": {"dry": 0}, "flag": {"dry": "empty: 0 reads"}})
    days = metadata(day={"001": 10, "002": 10, "003": 9})
    report = export(quikr.plot_sources(result, sample_metadata=days))
    assert "40% from skin, 30% from gut and 30% from no known source" in report.finding
    means = report.tsv("group-means").query("grouping == 'day' and source == 'gut'")
    assert means["group"].tolist() == ["9", "10"]
    assert means["share"].tolist() == pytest.approx([0.1, 0.4])
    assert "1 of 4 sinks ('dry'). Why: empty (1)" in report.notices[0]
    assert "no row for 'dry'" in report.notices[1]


def test_the_finding_accounts_for_the_whole_sink(quikr, export):
    shares = {"a": 0.3, "b": 0.25, "c": 0.2, "d": 0.1, "e": 0.05, "Unknown": 0.1}
    assert export(quikr.plot_sources(uncertainty({"s": shares}))).finding == (
        "The sink draws 30% from a, 25% from b, 20% from c, 15% from other sources and 10% from "
        "no known source."
    )


def test_look_alikes_and_left_out_samples_are_named(quikr, export):
    alike = {"similar-to": {"gut": "skin", "skin": "gut"}}
    report = export(quikr.plot_sources(uncertainty(SINKS, (), alike, [("x", "it has no role")])))
    assert "too alike to separate: 'gut', 'skin'" in report.notices[0]
    assert report.tsv("left-out").values.tolist() == [["x", "it has no role"]]


def test_leave_one_out_gives_the_confusion_matrix(quikr, export):
    own = {"own-source": {"001": "gut", "002": "gut", "003": "skin"}}
    report = export(quikr.plot_sources(uncertainty(SINKS, own)))
    matrix = report.tsv("leave-one-out")
    assert matrix["source"].tolist() == ["gut", "skin", "Unknown"] * 2
    assert matrix["samples"].tolist() == [1, 1, 0, 0, 0, 1]
    assert matrix["share"].tolist() == pytest.approx([0.4, 0.5, 0.1, 0.1, 0.2, 0.7])
    assert "1 of 3 source samples (33%)" in report.finding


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
    result = uncertainty(SINKS)
    for arguments, message in (
        ({"sample_metadata": metadata(day={"1": 1})}, "none of the sinks.*'1'.*'001'"),
        ({"per_sink_assignments": table({"001": {"a": 1}})}, "lacks '001:gut'"),
        ({"taxonomy": taxonomy({"a": "B"})}, "Give that too"),
    ):
        with pytest.raises(ValueError, match=message):
            quikr.plot_sources(result, **arguments)
