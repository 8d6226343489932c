"""Accuracy on real samples. `benchmarks.sources_accuracy` measures the same on more of them."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from benchmarks import sources_data as data
from benchmarks.sources_accuracy import PEOPLE, SAMPLED, designs, proportions, score
from q2_quikr.types.tracking_part import TrackingPart

pytestmark = pytest.mark.usefixtures("shared_data")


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
