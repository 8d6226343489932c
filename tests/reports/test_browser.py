"""Each report as a reader meets it. The `show` fixture fails on any log line or outside request."""

from xml.etree import ElementTree

import numpy as np
import pytest

from q2_quikr.plugin import example_data
from tests.reports.artifacts import AWKWARD, matrix, stats, study, table, taxonomy

pytestmark = pytest.mark.debian_lane
sizes = pytest.mark.parametrize("size", [1, 5000])


@sizes
def test_evaluate(quikr, export, show, size):
    samples, counts, labels = study(size)
    noisy = np.random.default_rng(1).poisson(counts + 0.02)
    tables = (matrix(values, samples, labels) for values in (counts, noisy))
    tab = show(export(quikr.evaluate(*tables, taxonomy(labels))))
    scatter = "expected-against-observed"
    assert tab.charts() == [
        "outcomes",
        "error-by-rank",
        scatter,
        "metrics",
        "thresholds",
        "mistakes",
    ]
    assert tab.marks("metrics").count() == 5 * min(size, 40)
    assert any(text.startswith("Gtaxon") for text in tab.texts(scatter))
    assert "L1 error" in tab.tooltip(tab.marks("error-by-rank").nth(7))
    tab.choose(scatter, "rank", "phylum")
    assert any(text.startswith("Ptaxon") for text in tab.texts(scatter))
    assert tab.page.input_value("#mistakes select") == "phylum"
    assert "Observed share" in ElementTree.fromstring(tab.download_svg(scatter)).itertext()


@sizes
def test_summarize(quikr, export, show, size):
    samples, counts, labels = study(size)
    fits = {
        name: {"assigned": 5000, "unassigned": 3 * row % 900, "too-short": 40, "misfit": row / 5000}
        for row, name in enumerate(samples)
    }
    tab = show(
        export(quikr.summarize(matrix(counts, samples, labels), taxonomy(labels), stats(fits)))
    )
    assert tab.charts() == ["composition", "naming", "taxa", "reads"]
    assert tab.marks("reads").count() == 3 * min(size, 40)
    tab.choose("composition", "rank", "phylum")
    assert {"Ptaxon0", "Ptaxon3", "s0"} <= set(tab.texts("composition"))
    assert tab.texts("sample-taxa")[0].startswith("Ptaxon")
    if size > 1:
        tab.choose("samples", "order", "misfit")
        assert tab.texts("samples")[:4] == ["s4999", "off-target reads", "5,637", "5,000"]
        tab.choose("reads", "page", "4,961 to 5,000 of 5,000")
        assert "s0" in tab.texts("composition")


def test_cross_validate(quikr, export, show):
    reference = example_data.reference_reads(), example_data.reference_taxonomy()
    tab = show(export(quikr.cross_validate(*reference, folds=3, reads_per_sample=300)))
    assert tab.charts() == ["outcomes", "too-specific", "calibration", "metrics"]
    assert "novel" in ElementTree.fromstring(tab.download_svg("metrics")).itertext()


def test_names_are_shown_as_typed(quikr, export, show):
    names = [*AWKWARD, "constructor"]
    counts = table({sample: dict.fromkeys(names, 10) for sample in names})
    labels = taxonomy({name: f"Crème;{name}" for name in names})
    fits = stats({name: {"assigned": 80} for name in names})
    tab = show(export(quikr.summarize(counts, labels, fits)))
    assert set(names) <= set(tab.texts("reads")) & set(tab.texts("samples"))
    assert f"Crème; {names[0]}" in tab.tooltip(tab.page.locator("#taxa path[aria-label*='script']"))

    report = export(quikr.evaluate(counts, counts, other_observed=[counts], names=names[:2]))
    tab = show(report)
    tab.choose("expected-against-observed", "table", names[1])
    assert set(names) <= set(tab.texts("metrics"))
    assert names[0] in tab.page.inner_text("#finding")
    assert {"'=1+1", "001", "1e5", "NA"} <= set(report.tsv("metrics")["sample"])
    assert tab.page.locator("b").count() == 0
