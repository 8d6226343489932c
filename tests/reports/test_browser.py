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
    tab.marks(scatter).last.dispatch_event("click")
    assert "Taxon: Gtaxon" in tab.page.inner_text(f"#{scatter} .picked")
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
    assert tab.charts() == ["composition", "naming", "commonest", "reads"]
    assert tab.marks("reads").count() == 3 * min(size, 40)
    tab.choose("composition", "rank", "phylum")
    assert {"Ptaxon0", "Ptaxon3", "s0"} <= set(tab.texts("composition"))
    assert tab.texts("sample-taxa")[0].startswith("Ptaxon")
    if size > 1:
        tab.choose("samples", "order", "misfit")
        assert tab.texts("samples")[:5] == ["s4999", "off-target reads", "no", "5,637", "5,000"]
        tab.choose("reads", "page", "4,961 to 5,000 of 5,000")
        assert "s0" in tab.texts("composition")


def test_cross_validate(quikr, export, show):
    reference = example_data.reference_reads(), example_data.reference_taxonomy()
    tab = show(export(quikr.cross_validate(*reference, folds=3, reads_per_sample=300)))
    assert tab.charts() == ["known-and-novel", "too-specific", "calibration", "folds"]
    assert "novel" in ElementTree.fromstring(tab.download_svg("folds")).itertext()


def test_names_are_shown_as_typed(quikr, export, show):
    names = [*AWKWARD, "constructor"]
    counts = table({sample: dict.fromkeys(names, 10) for sample in names})
    labels = taxonomy({name: f"Crème;{name}" for name in names})
    fits = stats({name: {"assigned": 80} for name in names})
    tab = show(export(quikr.summarize(counts, labels, fits)))
    assert set(names) <= set(tab.texts("reads")) & set(tab.texts("samples"))
    assert f"Crème; {names[0]}" in tab.tooltip(
        tab.page.locator("#commonest path[aria-label*='script']")
    )

    report = export(quikr.evaluate(counts, counts, other_observed=[counts], names=names[:2]))
    tab = show(report)
    tab.choose("expected-against-observed", "table", names[1])
    assert set(names) <= set(tab.texts("metrics"))
    assert names[0] in tab.page.inner_text("#finding")
    assert {"'=1+1", "001", "1e5", "NA"} <= set(report.tsv("metrics")["sample"])
    assert tab.page.locator("b").count() == 0


LONG = [f"longitudinal-cohort-2024-plate-seven-of-many-subject-{n:03}" for n in range(300)]


@pytest.fixture
def crowded(quikr, export):
    counts = table({name: {"=a": 100 + row, "b": 100} for row, name in enumerate(LONG)})
    fits = stats({name: {"assigned": 200 + row} for row, name in enumerate(LONG)})
    return export(quikr.summarize(counts, taxonomy({"=a": "B;=a", "b": "B;Second"}), fits))


def test_after_back_a_menu_names_what_is_drawn(crowded, show):
    tab = show(crowded)
    tab.choose("sample-taxa", "listed", LONG[7])
    tab.page.goto("about:blank")
    tab.page.go_back()
    tab.settle()
    named = tab.page.input_value("#sample-taxa select[name=listed]")
    assert tab.texts("sample-taxa")[1] == str(100 + LONG.index(named))


def test_a_sample_is_found_by_typing_or_clicking_and_saved_as_shown(crowded, show):
    tab = show(crowded)
    entries = tab.page.locator("#sample-taxa select[name=listed] option").all_text_contents()
    assert len({entry[:32] for entry in entries}) == 300
    tab.page.fill("#sample-taxa input", "SUBJECT-217")
    tab.settle()
    assert LONG[217] in tab.page.inner_text("#sample-taxa .choice")
    assert tab.texts("sample-taxa")[1] == "317"

    tab.page.fill("#composition input", "t-288")
    tab.settle()
    assert tab.marks("composition").count() == 2 and tab.texts("samples")[0] == LONG[288]
    tab.marks("composition").first.click()
    tab.settle()
    assert LONG[288] in tab.page.inner_text("#composition .picked")
    with tab.page.expect_download() as download:
        tab.page.click("#sample-taxa .shown")
    assert "subject-288" in download.value.suggested_filename
    lines = download.value.path().read_text().splitlines()
    assert [line.split("\t")[:2] for line in lines[1:]] == [["'=a", "388"], ["Second", "100"]]


def test_a_tap_prints_what_a_hover_would_show(crowded, show):
    tab = show(crowded, 420, has_touch=True)
    tab.marks("naming").first.tap()
    assert "Reads named: 100.0%" in tab.page.inner_text("#naming .picked")
    tab.marks("reads").first.tap()
    tab.settle()
    picked = tab.page.inner_text("#reads .picked")
    assert f"Sample: {LONG[0]}; Fate: In the table; Reads: 200" in picked and "One sample" in picked


def test_nothing_is_cut_off_after_a_resize_or_on_paper(crowded, show):
    tab = show(crowded)
    overflowing = """selector => [...document.querySelectorAll(selector)]
        .filter(each => each.getBoundingClientRect().right > innerWidth + 1).length"""
    tab.page.set_viewport_size({"width": 680, "height": 800})
    tab.page.emulate_media(media="print")
    assert tab.page.evaluate(overflowing, ".figure :is(svg, table)") == 0
    tab.page.emulate_media(media="screen")
    tab.page.set_viewport_size({"width": 420, "height": 800})
    tab.page.wait_for_function(f"({overflowing})('.figure svg') === 0")
    tab.page.wait_for_selector("#samples .more:has-text('sideways and down')")
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 420
