import pytest

from tests.reports.artifacts import AWKWARD, taxonomy
from tests.sources.studies import artifact_of, metadata_of

COUNTS = {
    AWKWARD[0]: [800, 600, 400, 200, 8000],
    "clean": [0, 0, 0, 0, 10_000],
    "lone": [0, 0, 0, 0, 500],
    "blank": [4000, 3000, 2000, 1000, 0],
}
KINDS = {
    name: ("blank" if name == "blank" else "sample", "b" if name == "lone" else "a")
    for name in COUNTS
}
LABELS = {
    f"f00{number}": f"d__B; g__{name}"
    for number, name in enumerate(["Kit", "Kit", "Tap", "Tap", "Gut"])
}


def cleaned(quikr, counts=COUNTS):
    metadata = metadata_of(KINDS, ["kind", "plate"])
    return quikr.decontaminate(artifact_of(counts), metadata, "kind", "blank", "plate")


@pytest.fixture
def report(quikr, export):
    return export(quikr.plot_contaminants(*cleaned(quikr), taxonomy(LABELS)))


def test_the_page_says_what_was_removed_and_what_could_not_be_cleaned(report):
    assert report.finding.startswith("10% of the reads of 2 samples were removed")
    assert (
        f"at most 20% ({AWKWARD[0]}). The commonest contaminants were Kit and Tap" in report.finding
    )
    assert report.notices == ["1 sample ('lone'): left as it was: its batch has no control."]
    removed = report.tsv("contaminants").query("rank == 'genus'").set_index("taxon")["removed"]
    assert removed.to_dict() == pytest.approx({"Kit": 1400, "Tap": 600}, abs=3)
    assert "from 2 samples" in report.methods
    assert "1 negative control" in report.methods


@pytest.mark.debian_lane
def test_the_page_draws_on_a_phone(report, show):
    tab = show(report, width=420)
    assert tab.charts() == ["samples", "depth"]
    assert {AWKWARD[0], "clean", "Removed"} <= set(tab.texts("samples"))


def test_nothing_removed_is_said(quikr, export):
    report = export(quikr.plot_contaminants(*cleaned(quikr, COUNTS | {"blank": [0] * 5})))
    assert report.finding.startswith("Nothing was removed")


def test_outputs_of_different_runs_or_in_the_wrong_place_are_refused(quikr):
    table, removed, stats = cleaned(quikr)
    other = cleaned(quikr, COUNTS | {"clean": [0, 0, 0, 0, 9000]}).table
    for tables in ((other, removed), (removed, table)):
        with pytest.raises(ValueError, match=r"'clean'.* are not those in stats"):
            quikr.plot_contaminants(*tables, stats)
