"""Findings, with no page drawn."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from q2_quikr.sources.findings import SinkMetadata, findings_of
from tests.sources.results import rows_of


def left_out_in_turn(labels, calls, **of_source):
    sites = [*sorted({*labels}), "Unknown"]
    sinks = {
        f"s{row}": {site: float(site == call) for site in sites} for row, call in enumerate(calls)
    }
    rows = rows_of(sinks, {"own-source": dict(zip(sinks, labels, strict=True))}, of_source)
    return findings_of(rows, SinkMetadata({})).labels


def test_a_lone_stray_is_mislabelled_and_many_mean_that_sources_are_confused():
    labels = ["gut"] * 4 + ["left"] * 2 + ["right"] * 2 + ["tongue"] * 2
    calls = ["gut"] * 3 + ["tongue"] + ["right"] * 4 + ["tongue", "Unknown"]
    checked = left_out_in_turn(labels, calls)
    assert list(checked.mislabelled.index) == ["s3"]
    assert checked.confused_pairs == {frozenset(["left", "right"])}
    assert checked.right == 6
    assert left_out_in_turn(labels, calls, verdict={"tongue": "absent"}).mislabelled.empty


def test_groups_are_tested_over_subjects_and_without_shallow_sinks():
    gut = np.random.default_rng(0).uniform(size=13)
    sinks = {f"s{row:02}": {"gut": share, "Unknown": 1 - share} for row, share in enumerate(gut)}
    subjects = pd.Series(np.arange(13) // 2, list(sinks), name="who")
    metadata = SinkMetadata({"arm": (subjects % 2).astype(str), "who": subjects}, subjects)
    tests = findings_of(rows_of(sinks, {"reads": {"s12": 5}}), metadata).group_tests
    people = gut[:12].reshape(6, 2).mean(axis=1)
    expected = stats.mannwhitneyu(people[::2], people[1::2]).pvalue
    assert list(tests["compared"]) == ["arm", "arm"]
    assert list(tests.iloc[0][["subjects", "p-value", "adjusted"]]) == pytest.approx(
        [6, expected, min(2 * expected, 1)]
    )


def test_own_and_other_groups_are_compared_by_a_paired_t_test_over_groups():
    own, others = np.random.default_rng(1).uniform(size=(2, 12))
    sinks = {f"s{row:02}": {"gut": share, "Unknown": 1 - share} for row, share in enumerate(own)}
    rows = rows_of(sinks, {"group": dict(zip(sinks, "aabbccddeeff", strict=True))})
    rows.loc[rows["source"] == "gut", "unrelated"] = others / 2
    (test,) = findings_of(rows, SinkMetadata({})).own_group_tests.to_dict("records")
    expected = stats.ttest_rel(
        own.reshape(6, 2).mean(axis=1), others.reshape(6, 2).mean(axis=1) / 2
    )
    assert test["subjects"] == 6
    assert [test[name] for name in ("difference", "low", "high", "p-value")] == pytest.approx(
        [np.mean(own - others / 2), *expected.confidence_interval(), expected.pvalue]
    )
    subjects = pd.Series(list("pppqqqrrrsss"), list(sinks))
    assert list(findings_of(rows, SinkMetadata({}, subjects)).own_group_tests["subjects"]) == [4]
