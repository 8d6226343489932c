"""Accuracy on real samples. `benchmarks.sources_accuracy` measures the same on more of them."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from benchmarks import sources_data as data
from benchmarks.sources_accuracy import PEOPLE, SAMPLED, designs, proportions, score
from q2_quikr.sources import track_sources
from q2_quikr.types.tracking_part import TrackingPart

# These take a minute, so one lane runs them.
pytestmark = [pytest.mark.usefixtures("shared_data"), pytest.mark.current_lane]


def test_the_classic_preset_reproduces_sourcetracker2(shared_data):
    path = shared_data / "st-knights" / "sourcetracker2-proportions.tsv"
    expected = pd.read_csv(path, sep="\t", index_col=0)
    counts, metadata = data.load("st-knights")
    metadata = metadata[(metadata["SourceSink"] == "source") | metadata.index.isin(expected.index)]
    shares = proportions(counts, metadata, preset="sourcetracker2", source_rarefaction_depth=0)
    errors = (shares - expected).abs().to_numpy()
    assert errors.max() < 0.06
    assert errors.mean() < 0.01


def totals(kind, trials):
    return pd.DataFrame(
        scores
        for found, _, _, made in designs(np.random.default_rng(200))
        if found == kind
        for trial in islice(made, trials)
        for scores in score(trial, jobs=1)
    ).sum()


def test_sampled_sources_halve_the_classic_error():
    sums = totals(SAMPLED, 2)
    assert sums["Default"] <= sums["Classic"] / 2
    assert sums["held"] >= 0.9 * sums["contributors"]
    assert sums["width"] < 0.42 * sums["contributors"]


def test_held_out_people_are_no_worse_than_classic():
    sums = totals(PEOPLE, 12)
    assert sums["Default"] <= sums["Classic"] + 0.02 * 60
    assert sums["held"] >= 0.9 * sums["contributors"]


@pytest.mark.parametrize(("quarter", "site", "samples"), [(0, "gut", 8), (3, "tongue", 9)])
def test_loo_puts_gut_and_tongue_in_their_own_site(quikr, quarter, site, samples):
    counts, metadata = data.load("study-moving-pictures")
    inputs = data.as_inputs(counts, metadata.assign(SourceSink="source", Env=metadata["body-site"]))
    # In order of id, the palms are the middle two quarters. They still serve as sources.
    (part,) = quikr.gibbs_partition(*inputs, quarter, 4, loo=True)
    rows = part.view(TrackingPart).tracking.uncertainty
    calls = rows.loc[rows.groupby("sink")["proportion"].idxmax()]
    assert list(calls["source"]) == list(calls["own-source"]) == [site] * samples


def test_one_sample_of_a_changed_source_does_not_rule_that_source_out():
    """Palms change most from day to day. Gut is no source of them."""
    counts, metadata = data.load("study-moving-pictures")
    own = metadata[metadata["subject"] == "subject-1"].groupby("body-site").groups
    gut, (palm, *later) = own["gut"][0], own["left palm"]
    estimates = track_sources(
        counts.loc[[gut, palm]].to_numpy(), ["gut", "palm"], counts.loc[later].to_numpy()
    )
    from_gut, from_palm, _ = np.median([estimate.high for estimate in estimates], axis=0)
    assert from_gut < 0.2
    assert from_palm > 0.8
