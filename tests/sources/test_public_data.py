"""Accuracy on real samples. `make accuracy` measures the same on more of them."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy.source_mixtures import score
from benchmarks.accuracy.source_studies import gibbs, salter_blanks
from benchmarks.data import source_designs as kinds
from benchmarks.data import source_studies as data

# These take a while, so one lane runs them.
pytestmark = [pytest.mark.usefixtures("shared_data"), pytest.mark.current_lane]


def test_the_classic_preset_reproduces_sourcetracker2(shared_data):
    path = shared_data / "st-knights" / "sourcetracker2-proportions.tsv"
    expected = pd.read_csv(path, sep="\t", index_col=0)
    counts, metadata = data.load("st-knights")
    metadata = metadata[(metadata["SourceSink"] == "source") | metadata.index.isin(expected.index)]
    results = gibbs(counts, metadata, preset="sourcetracker2", source_rarefaction_depth=0)
    shares = results.mixing_proportions.view(pd.DataFrame)
    errors = (shares - expected).abs().to_numpy()
    assert errors.max() < 0.06
    assert errors.mean() < 0.01


@pytest.mark.parametrize(
    ("kind", "error", "width"), [(kinds.SAMPLED, 0.5, 0.4), (kinds.DAY, 0.9, 0.7)]
)
def test_the_default_beats_the_classic_preset_and_its_intervals_hold(kind, error, width):
    sums = pd.DataFrame(
        scores
        for design in kinds.designs(np.random.default_rng(200))
        if (design.kind, design.sources) == (kind, 3)
        for trial in islice(design.trials, 2 if kind == kinds.SAMPLED else 1)
        for scores in score(trial)
    ).sum()
    assert sums["Default"] <= error * sums["Classic"]
    assert sums["held"] >= 0.85 * sums["contributors"]
    assert sums["width"] <= width * sums["contributors"]
    assert sums["none present"] <= 0.1 * sums["none"]


def test_a_blank_is_not_given_the_culture_that_leaked_into_it():
    rows = salter_blanks(data.load("st-blanks-salter")[1], group_column="lab", restarts=2)
    assert rows["taken"].max() < 0.05
    assert rows.loc[rows["dilution"] == 0, "proportion"].max() < 0.01
    assert "absent" not in set(rows.loc[rows["truth"] > 0.1, "verdict"])
