import pytest
from qiime2 import Artifact, Metadata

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


def test_the_page_says_what_was_removed_and_what_is_left(report):
    assert report.finding.startswith("10% of the reads of 3 samples were removed")
    assert (
        f"at most 20% ({AWKWARD[0]}). The commonest contaminants were Kit and Tap" in report.finding
    )
    assert report.notices == ["1 sample ('lone'): cleaned without a control of its own batch."]
    removed = report.tsv("contaminants").query("rank == 'genus'").set_index("taxon")["removed"]
    assert removed.to_dict() == pytest.approx({"Kit": 1400, "Tap": 600}, abs=3)
    assert "from 3 samples" in report.methods
    assert "1 negative control" in report.methods
    assert "that is left is put at 0% of the reads, and at most" in report.finding.replace(
        "under 0.1", "0"
    )
    estimates = report.tsv("contamination").set_index("sample")
    assert estimates.at[AWKWARD[0], "contamination"] == pytest.approx(0.2, abs=0.01)


def test_each_batch_and_sample_has_its_own_list(quikr, export):
    counts = COUNTS | {"lone": [40, 30, 20, 10, 500]}
    report = export(quikr.plot_contaminants(*cleaned(quikr, counts), taxonomy(LABELS)))
    for name, column, group in (("kits", "batch", "b"), ("sample-contaminants", "sample", "lone")):
        rows = report.tsv(name).query(f"rank == 'genus' and {column} == '{group}'")
        assert dict(zip(rows["taxon"], rows["removed"], strict=True)) == {"Kit": 70, "Tap": 30}


def test_stats_of_the_last_release_open_whole_and_plot(quikr, export, tmp_path):
    (tmp_path / "stats.tsv").write_text(
        "id\trole\tbatch\treads\tkept\tremoved\tset-aside\tcontrols\tcontamination\tleakage\tnote\n"
        "001\tsample\ta\t100\t40\t60\t0\t1\t0.6\t0.0\tmostly-contamination\n"
        "lone\tsample\tb\t50\t50\t0\t0\t0\t0.0\t0.0\tno-control\n"
        "water\tcontrol\ta\t80\t0\t0\t80\t0\t0.0\t0.25\tnone\n"
    )
    stats = Artifact.import_data("DecontaminationStats", str(tmp_path))
    assert stats.view(Metadata).to_dataframe().shape == (3, 10)
    kept, removed = ({"001": first, "lone": [0, n]} for first, n in (([0, 40], 50), ([60, 0], 0)))
    report = export(quikr.plot_contaminants(artifact_of(kept), artifact_of(removed), stats))
    assert report.finding.startswith("60% of the reads of 1 sample were removed")
    assert "Run decontaminate again" in report.finding
    assert "over half was removed" in report.notices[0] and "left as it was" in report.notices[1]


@pytest.mark.debian_lane
def test_the_page_draws_on_a_phone(report, show):
    tab = show(report, width=420)
    assert tab.charts() == ["removed-by-sample", "depth"]
    assert {AWKWARD[0], "clean", "Removed"} <= set(tab.texts("removed-by-sample"))


def test_nothing_removed_is_said(quikr, export):
    report = export(quikr.plot_contaminants(*cleaned(quikr, COUNTS | {"blank": [0] * 5})))
    assert report.finding.startswith("Nothing was removed")


def test_outputs_of_different_runs_or_in_the_wrong_place_are_refused(quikr):
    table, removed, stats = cleaned(quikr)
    other = cleaned(quikr, COUNTS | {"clean": [0, 0, 0, 0, 9000]}).table
    for tables in ((other, removed), (removed, table)):
        with pytest.raises(ValueError, match=r"'clean'.* are not those in stats"):
            quikr.plot_contaminants(*tables, stats)
