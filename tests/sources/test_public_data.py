"""Accuracy on real samples. `make accuracy` measures the same on more of them."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy import source_truths
from benchmarks.accuracy.source_mixtures import score
from benchmarks.accuracy.source_studies import gibbs, karstens_blank, salter_blanks, uncertainty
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
    """A sink that is all stranger is the model's limit, which the benchmark reports."""
    sums = pd.DataFrame(
        scores
        for design in kinds.designs(np.random.default_rng(200))
        if (design.kind, design.sources) == (kind, 3)
        for trial in islice(design.trials, 2 if kind == kinds.SAMPLED else 1)
        for scores in score(trial)
        if scores["unknown"] < 1
    ).sum()
    assert sums["default"] <= error * sums["classic"]
    assert sums["held"] >= 0.85 * sums["contributors"]
    assert sums["width"] <= width * sums["contributors"]
    assert sums["none present"] <= 0.1 * sums["none"]


@pytest.mark.parametrize("name", ["st-coalescence-goldman", "st-calculus"])
def test_true_sources_get_nearly_all_of_a_real_sink(name):
    rows = source_truths.run(name, restarts=2)
    true, false = source_truths.true_and_false(rows)
    (found, of_true), (wrongly, of_false), *_ = source_truths.verdict_counts(rows)
    assert true >= 0.9
    assert false <= 0.05
    assert found >= 0.7 * of_true
    assert wrongly <= 0.03 * of_false


@pytest.mark.parametrize("sources", [["faeces"], ["faeces", "ocean", "sediment", "soil"]])
def test_faeces_as_a_hundredth_of_sea_water_are_present(sources):
    counts, metadata = data.load("st-beach-mixtures")
    kept = metadata["Env"].isin(sources) | metadata["design"].isin(["faeces0", "faeces0.01"])
    rows = uncertainty(counts[kept], metadata[kept], restarts=2).query("source == 'faeces'")
    assert list(rows["verdict"]) == ["absent", "absent", "present", "present"]
    assert rows["proportion"].max() < 0.03


def test_a_blank_is_found_in_dilute_samples():
    rows = karstens_blank()
    assert set(rows.loc[rows["truth"] > 0.01, "verdict"]) == {"present"}
    assert set(rows.loc[rows["truth"] < 0.005, "verdict"]) == {"absent"}
    assert list(rows["proportion"]) == pytest.approx(list(rows["truth"]), abs=0.1)


def test_blanks_that_are_left_out_in_turn_come_back_as_blanks():
    counts, wells = data.load("blanks-placenta")
    kinds = wells["design"].replace({"Extraction": "blank"})
    roles = pd.DataFrame({"SourceSink": "source", "Env": kinds[kinds.isin(["blank", "Saliva"])]})
    shares = gibbs(counts, roles, loo=True, restarts=1).mixing_proportions.view(pd.DataFrame)
    right = shares.idxmax(axis=1) == roles["Env"][shares.index]
    assert right.groupby(roles["Env"]).mean().min() >= 0.75


def test_a_blank_is_not_given_the_culture_that_leaked_into_it():
    rows = salter_blanks(data.load("st-blanks-salter")[1], group_column="lab", restarts=2)
    assert rows["taken"].max() < 0.05
    assert rows.loc[rows["dilution"] == 0, "proportion"].max() < 0.01
    assert "absent" not in set(rows.loc[rows["truth"] > 0.1, "verdict"])
