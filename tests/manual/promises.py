"""What the manual's commands must have made, judged against the truth of the demo's two studies.

`check_outputs` knows each kind of result, whichever page made it. `OF_PAGE` adds one page's own.
"""

import numpy as np
import pandas as pd
import pytest
from qiime2 import Artifact, Visualization
from qiime2.sdk import Result

from tests.reports.artifacts import Report

MIXTURES = {
    "A70-B30": {"A": 0.7, "B": 0.3},
    "B50-C50": {"B": 0.5, "C": 0.5},
    "A20-B20-C60": {"A": 0.2, "B": 0.2, "C": 0.6},
    "A60-other40": {"A": 0.6, "Unknown": 0.4},
    "baby-1": {"gut": 0.8, "skin": 0.2},
    "baby-2": {"gut": 0.3, "skin": 0.7},
}
# The error allowed in a source's share, and in L1 by genus, where a page shows a published method.
ERRORS_OF_PAGE = {"from-sourcetracker2.md": (0.2, 0.02), "from-quikr.md": (0.05, 0.7)}


def frame(path):
    return Artifact.load(path).view(pd.DataFrame)


def report(path):
    Visualization.load(path).export_data(str(path.with_suffix("")))
    return Report(path.with_suffix(""))


def genera_of(taxonomy):
    return frame(taxonomy)["Taxon"].str.extract("g__([^;]+)")[0].fillna("")


def by_genus(table, taxonomy):
    counts = frame(table)
    return counts.T.groupby(genera_of(taxonomy)[counts.columns]).sum().T


def members(folder):
    return pd.read_csv(folder / "study" / "members.tsv", sep="\t", index_col=0, dtype=str)


def check_outputs(page, folder, paths):
    """Return how many of these archives were held to the truth. All must be valid."""
    checked = 0
    share_error, l1 = ERRORS_OF_PAGE.get(page, (0.05, 0.02))
    for path in paths:
        result = Result.load(path)
        result.validate()
        kind = str(result.type)
        if kind == "FeatureTable[RelativeFrequency]":
            checked += _shares_are_true(result.view(pd.DataFrame), share_error)
        elif kind == "FeatureData[Taxonomy]":
            checked += _taxa_are_true(folder, path, l1)
    return checked


def _shares_are_true(shares, error):
    truth = pd.DataFrame(MIXTURES).T.fillna(0)
    sinks = shares.index.intersection(truth.index)
    expected = truth.reindex(index=sinks, columns=shares.columns, fill_value=0)
    np.testing.assert_allclose(shares.loc[sinks], expected, atol=error)
    return len(sinks) > 0


def _taxa_are_true(folder, taxonomy, l1):
    table = taxonomy.with_name("table.qza")
    found = genera_of(taxonomy)
    if found.index.str.fullmatch("[0-9a-f]{32}").all() and len(found) < 50:
        assert sorted(found) == sorted(members(folder).index)
        return True
    if taxonomy.name != "taxonomy.qza" or "sample-1" not in frame(table).index:
        return False
    expected = by_genus(folder / "expected.qza", folder / "reference-taxonomy.qza")
    gaps = by_genus(table, taxonomy).loc[expected.index].sub(expected, fill_value=0)
    assert (gaps.abs().sum(axis=1) / expected.sum(axis=1)).mean() < l1
    return True


def _tutorial(folder, printed):
    summary = report(folder / "variants" / "summary.qzv")
    assert summary.finding.startswith("No sample needs to be dropped") and "515F" in summary.finding
    assert len(summary.tsv("samples")) == 6
    assert (report(folder / "variants" / "bars.qzv").folder / "level-6.csv").is_file()
    assert printed.count("515F") == 6

    names = folder / "variants" / "taxonomy.qza"
    kept, removed = (by_genus(folder / "clean" / f"{n}.qza", names) for n in ("table", "removed"))
    kit = members(folder).query("community == 'kit'").index
    assert list(kept.index.sort_values()) == ["baby-1", "baby-2", "mother-gut", "mother-skin"]
    babies = removed.loc[["baby-1", "baby-2"]]
    np.testing.assert_allclose([babies[kit].sum(axis=1), babies.sum(axis=1)], 600, rtol=0.05)
    page = (report(folder / "clean" / "report.qzv").folder / "index.html").read_text()
    assert all(genus in page for genus in kit)


def _cluster(folder, printed):
    whole, joined = (frame(folder / name) for name in ("table.qza", "joined/table.qza"))
    pd.testing.assert_series_equal(joined.sum(axis=1), whole.sum(axis=1), rtol=0.001)


def _evaluation(folder, printed):
    assert set(report(folder / "summary.qzv").tsv("samples")["verdict"]) == {"fits"}
    assert frame(folder / "simulated-truth.qza").sum(axis=1).tolist() == [10_000] * 3
    scores = report(folder / "accuracy.qzv").tsv("means").set_index("rank")
    assert scores["wrong"]["genus"] < 0.03 and scores["l1"]["family"] < 0.07
    design = frame(folder / "design.qza").loc["sample-1"].to_dict()
    assert design == pytest.approx({"Bacteroides": 0.6, "Escherichia coli": 0.4})
    assert "so falls short. At genus level, over 1 sample" in report(folder / "mock.qzv").finding
    assert "for organisms that it holds" in report(folder / "cross-validation.qzv").finding


def _from_quikr(folder, printed):
    found = genera_of(folder / "as-published" / "taxonomy.qza")
    assert found.equals(genera_of(folder / "reference-taxonomy.qza")[found.index])


def _layout(folder, printed):
    assert frame(folder / "layout.qza")["marker"].to_dict() == {"515F-806R": "16S"}
    assert frame(folder / "by-layout" / "table.qza").shape[1] == len(members(folder))


def _formats(folder, printed):
    kept = len(frame(folder / "reference-taxonomy.qza"))
    assert "kept" in printed and f" {kept}.0" in printed


OF_PAGE = {
    "cluster.md": _cluster,
    "evaluation.md": _evaluation,
    "formats.md": _formats,
    "from-quikr.md": _from_quikr,
    "layout.md": _layout,
    "tutorial.md": _tutorial,
}
