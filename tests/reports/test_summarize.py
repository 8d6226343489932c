import pytest

from tests.reports.artifacts import stats, table, taxonomy

LABELS = {"a": "B;P;C;O;F1;Same", "b": "B;P;C;O;F2;Same", "c": "B;P;C;O;F2"}


def test_each_sample_gets_a_verdict_and_a_cause(quikr, export):
    samples = {
        "clean": (100, 0, 0, 0.099, 0.0),
        "adapters": (100, 0, 0, 0.1, 0.12),
        "host": (10, 90, 0, 0.9, 0.0),
        "stubs": (0, 0, 100, 0.0, 0.0),
        "blank": (0, 0, 0, 0.0, 0.0),
        "soil": (100, 0, 0, 0.3, 0.0),
    }
    counts = table({name: {"a": row[0]} for name, row in samples.items()})
    report = export(quikr.summarize(counts, taxonomy(LABELS), stats(samples)))
    judged = report.tsv("samples").set_index("sample")
    assert judged["verdict"].tolist() == [
        "fits",
        "novel or noisy",
        "wrong reference",
        "no usable reads",
        "no usable reads",
        "novel or noisy",
    ]
    assert judged["note"].dropna().str[:26].to_dict() == {
        "adapters": "12% of bases hang over the",
        "host": "90% of reads match nothing",
        "stubs": "100% of reads are too shor",
        "soil": "Would a larger reference, ",
    }
    assert report.finding.startswith("Of 500 reads in 6 samples, 62% were assigned")
    assert "'host'" in report.notices[0] and "'stubs', 'blank'" in report.notices[1]
    assert "2 samples: 'adapters', 'soil'" in report.notices[2]


def test_composition_is_by_whole_lineage(quikr, export):
    counts = table({"s": {"a": 50, "b": 30, "c": 20}})
    report = export(quikr.summarize(counts, taxonomy(LABELS), stats({"s": (100, 0, 0, 0, 0)})))
    shares = report.tsv("composition").set_index(["rank", "taxon"])["share"]
    assert shares["family"].to_dict() == {"F1": 0.5, "F2": 0.5}
    assert shares["genus"].to_dict() == {
        "Same in F1": 0.5,
        "Same in F2": 0.3,
        "F2 (unresolved)": 0.2,
    }
    assert "species" not in shares


def test_rare_taxa_are_gathered_and_nothing_is_lost(quikr, export):
    counts = {f"f{number}": 91 if number < 10 else 1 for number in range(100)}
    labels = taxonomy({name: name for name in counts})
    report = export(quikr.summarize(table({"s": counts}), labels, stats({"s": (1000, 0, 0, 0, 0)})))
    shares = report.tsv("composition").set_index(["rank", "taxon"])["share"]["feature"]
    assert len(shares) == 11 and shares["Other taxa"] == pytest.approx(0.09)
    assert shares.sum() == pytest.approx(1)
    assert len(report.tsv("taxa")) == 100


def test_outputs_of_different_runs_are_refused(quikr):
    one = stats({"s": (1, 0, 0, 0, 0)})
    with pytest.raises(ValueError, match="stats lack samples 't'"):
        quikr.summarize(table({"t": {"a": 1}}), taxonomy(LABELS), one)
    with pytest.raises(ValueError, match="missing from the taxonomy: 'z'"):
        quikr.summarize(table({"s": {"z": 1}}), taxonomy(LABELS), one)


def test_one_good_sample_is_said_to_fit(quikr, export):
    counts = table({"s": {"a": 100}})
    report = export(quikr.summarize(counts, taxonomy(LABELS), stats({"s": (100, 0, 0, 0, 0)})))
    assert report.finding.endswith("The verdict is “fits”.")
