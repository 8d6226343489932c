import numpy as np
import pytest

from tests.reports.artifacts import table, taxonomy

MEASURES = ["l1", "precision", "sensitivity", "specificity", "accuracy"]
LABELS = {
    "a": "k__Bacteria; p__P; c__C; o__O; f__F1; g__Alpha",
    "b": "k__Bacteria; p__P; c__C; o__O; f__F1; g__Alpha",
    "c": "k__Bacteria; p__P; c__C; o__O; f__F1; g__Beta",
    "d": "k__Bacteria; p__P; c__C; o__O; f__F2; g__Gamma",
    "e": "k__Bacteria; p__P; c__C; o__O; f__F3; g__Delta; s__",
}


def scores(report, *index):
    return report.tsv("metrics").set_index(list(index) or "rank")[MEASURES]


def test_metrics_match_values_worked_by_hand(quikr, export):
    expected = table({"s": {"a": 50, "c": 30, "d": 20}})
    observed = table({"s": {"b": 0.6, "c": 0.4}}, "RelativeFrequency")
    report = export(quikr.evaluate(expected, observed, taxonomy(LABELS)))
    assert list(report.tsv("metrics"))[:7] == ["sample", "rank", *MEASURES]
    found = scores(report)
    assert list(found.index) == [
        "kingdom",
        "phylum",
        "class",
        "order",
        "family",
        "genus",
        "feature",
    ]
    # Delta, F3 and e are in the taxonomy alone: each is the one true negative of its rank.
    np.testing.assert_allclose(found.loc["family"], [0.4, 1, 1 / 2, 1, 2 / 3])
    np.testing.assert_allclose(found.loc["genus"], [0.4, 1, 2 / 3, 1, 3 / 4])
    np.testing.assert_allclose(found.loc["feature"], [1.4, 1 / 2, 1 / 3, 1 / 2, 2 / 5])
    np.testing.assert_allclose(found.loc["phylum"], [0, 1, 1, np.nan, 1])
    assert report.finding == (
        "The run is past the limit for missed taxa (20%, against 10%), and so falls short. "
        "At genus level, over 1 sample, 80% of the reads are right, 0% unresolved, 0% under a "
        "wrong name and 20% in expected taxa beyond their share. "
        "The mean L1 error is 0.400, precision 1.00 and sensitivity 0.67."
    )
    assert "above a share of 0.0001" in report.methods and "Koslicki" in report.references[0]
    assert report.notices == []
    missed = report.tsv("mistakes").query("rank == 'genus'")
    assert missed[["kind", "taxon", "share"]].values.tolist() == [["False negatives", "Gamma", 0.2]]
    sweep = report.tsv("thresholds").query("rank == 'genus'")
    assert sweep["sensitivity"].tolist() == pytest.approx([2 / 3] * 16)


def test_several_tables_are_scored_with_their_own_taxonomies(quikr, export):
    report = export(
        quikr.evaluate(
            table({"s": {"a": 1, "c": 1}, "t": {"d": 1}}),
            table({"t": {"x": 1}, "s": {"x": 1, "y": 1}}),
            expected_taxonomy=taxonomy(LABELS),
            observed_taxonomy=taxonomy({"x": LABELS["d"], "y": LABELS["a"]}),
            other_observed=[table({"s": {"x": 1, "y": 1}, "t": {"z": 1}})],
            other_taxonomies=[taxonomy({"x": LABELS["a"], "y": LABELS["c"], "z": LABELS["d"]})],
            names=["rough", "exact"],
        )
    )
    l1 = scores(report, "rank", "table", "sample")["l1"]["genus"]
    assert l1.to_dict() == {
        ("rough", "s"): 1,
        ("rough", "t"): 0,
        ("exact", "s"): 0,
        ("exact", "t"): 0,
    }
    assert "0.000 for exact and 0.500 for rough" in report.finding


def test_source_proportions_need_no_taxonomy(quikr, export):
    expected = table({"door": {"skin": 0.8, "soil": 0.2}}, "RelativeFrequency")
    observed = table({"door": {"skin": 0.7, "soil": 0.2, "Unknown": 0.1}}, "RelativeFrequency")
    found = scores(export(quikr.evaluate(expected, observed, threshold=0.15)))
    assert list(found.index) == ["feature"]
    np.testing.assert_allclose(found.loc["feature"], [0.2, 1, 1, 1, 1])


@pytest.mark.parametrize(
    "truth",
    [
        {"Bacteria;P;C;O;F1;Alpha": 1, "Bacteria;P;C;O;F2;Gamma": 3},
        {"Root;D_0__Bacteria;P;C;O;F1;Alpha;__": 1, "Root;D_0__Bacteria;P;C;O;F2;Gamma;__": 3},
        {"Alpha": 1, "g__Gamma": 3},
    ],
    ids=["lineages", "collapsed", "bare genera"],
)
def test_the_truth_may_be_keyed_by_taxon(quikr, export, truth):
    observed = table({"s": {"a": 1, "b": 1, "d": 2}})
    report = export(
        quikr.evaluate(table({"s": truth}), observed, observed_taxonomy=taxonomy(LABELS))
    )
    assert scores(report)["l1"].to_dict().popitem() == ("genus", 0.5)
    assert report.notices == []


def test_unresolved_reads_are_neither_right_nor_wrong(quikr, export):
    labels = taxonomy(LABELS | {"vague": "k__Bacteria; p__P; c__C; o__O; f__F1; g__uncultured"})
    expected = table({"s": {"a": 4, "vague": 2, "d": 4}})
    observed = table({"s": {"a": 3, "vague": 2, "c": 1, "d": 4}})
    report = export(quikr.evaluate(expected, observed, labels))
    assert "20% unresolved, 10% under a wrong name and 0% in expected taxa" in report.finding
    assert "The truth itself has no genus for 20%." in report.finding
    assert report.tsv("verdict")["result"].tolist() == ["fail", "pass", "pass", "pass"]
    found = report.tsv("metrics").set_index("rank")
    columns = ["right", "unresolved", "wrong", "unnamed-truth", "l1"]
    np.testing.assert_allclose(found.loc["genus", columns].tolist(), [0.7, 0.2, 0.1, 0.2, 0.2])
    np.testing.assert_allclose(found.loc["family", columns].tolist(), [1, 0, 0, 0, 0], atol=1e-12)


def test_no_share_reads_as_minus_zero(quikr, export):
    expected, observed = ({f"{side}{n}": n for n in range(1, 8)} for side in "ab")
    report = export(quikr.evaluate(table({"s": expected}), table({"s": observed})))
    assert "sample, 0% of the reads are right, 0% unresolved, 100% under a wrong" in report.finding


def test_ranks_that_one_taxonomy_skips_are_left_out(quikr, export):
    one = table({"s": {"a": 1}})
    newer = taxonomy({"a": "Bacteria;Bacillati;P;C;O;F1;Alpha"})
    found = scores(export(quikr.evaluate(one, one, taxonomy(LABELS), newer)))["l1"]
    assert found.to_dict() == dict.fromkeys(
        ["kingdom", "phylum", "class", "order", "family", "genus", "feature"], 0
    )


def test_genera_of_one_name_stay_apart(quikr, export):
    labels = taxonomy({"a": "B;P;C;O;F1;Same", "b": "B;P;C;O;F2;Same", "c": "B;P"})
    report = export(
        quikr.evaluate(table({"s": {"a": 1, "c": 1}}), table({"s": {"b": 1, "c": 1}}), labels)
    )
    assert scores(report)["l1"][["order", "genus"]].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("label", "notice"),
    [
        ("Archaea;Q;D;N;G;Omega", "the tables share no label (expected 'Bacteria'"),
        ("Bacteria;P;C;O;Renamed;Alpha", "'Alpha' under different parents"),
        ("Bacteria;P;C;O;F1", "At genus level, no observed taxon has a name"),
    ],
)
def test_labels_that_do_not_meet_are_explained(quikr, export, label, notice):
    one = table({"s": {"a": 1}})
    report = export(quikr.evaluate(one, one, taxonomy({"a": LABELS["a"]}), taxonomy({"a": label})))
    assert scores(report)["l1"]["genus"] == 2
    assert notice in " ".join(report.notices)


def test_ids_that_do_not_meet_are_explained(quikr, export):
    report = export(quikr.evaluate(table({"s": {"a": 1}}), table({"s": {"b": 1}})))
    assert "share no label (expected 'a'; observed 'b')" in report.notices[0]


def test_empty_and_unshared_samples_are_named(quikr, export):
    expected = table({"001": {"a": 1}, "lost": {"a": 1}, "blank": {"a": 0}, "extra": {"a": 1}})
    observed = table({"001": {"a": 1}, "lost": {"a": 0}, "blank": {"a": 1}})
    report = export(quikr.evaluate(expected, observed))
    found = scores(report, "sample")
    np.testing.assert_allclose(found.loc["lost"], [np.nan, np.nan, 0, np.nan, 0])
    np.testing.assert_allclose(found.loc["blank"], [np.nan, 0, np.nan, np.nan, 0])
    assert found.loc["001", "l1"] == 0
    assert [
        name in text for name, text in zip(("extra", "blank", "lost"), report.notices, strict=True)
    ] == [True] * 3


def test_tables_with_nothing_in_them_say_so(quikr, export):
    empty = table({"s": {"a": 0}})
    assert "no error to measure" in export(quikr.evaluate(empty, empty, taxonomy(LABELS))).finding


def test_bad_input_is_refused_with_its_cause(quikr):
    one, labels = table({"s": {"a": 1, "z": 1}}), taxonomy(LABELS)
    for arguments, message in (
        ({"observed": table({"S1": {"a": 1}})}, "share no sample.*'S1'.*'s'"),
        ({"observed": table({"s": {"a": -1}})}, "holds -1.0"),
        ({"observed_taxonomy": labels}, "“expected” needs a taxonomy of its own.*'z'"),
        ({"other_observed": [one], "names": ["same", "same"]}, "a different name"),
        ({"other_observed": [one] * 9}, "10 observed tables; the limit is 9"),
        ({"other_taxonomies": [labels]}, "1 other_taxonomies for 0"),
        ({"threshold": float("nan")}, "threshold"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            quikr.evaluate(**{"expected": one, "observed": one} | arguments)


# Debian's biom-format 2.1.12 cannot read back an id with an accent.
@pytest.mark.current_lane
def test_accented_ids_are_kept(quikr, export):
    counts = table({"crème": {"é": 1}})
    report = export(quikr.evaluate(counts, counts, taxonomy({"é": "Bactéries"})))
    assert scores(report, "sample", "rank")["l1"].to_dict() == {
        ("crème", "domain"): 0,
        ("crème", "feature"): 0,
    }


def genera(*names):
    return taxonomy({name: f"k__B; p__P; c__C; o__O; f__F; g__{name}" for name in names})


def test_a_missed_genus_is_paired_with_its_new_name(quikr, export):
    design = table({"s": {"Propionibacterium": 30, "Bacteroides": 30, "Listeria": 40}})
    found = {"Cutibacterium": 20, "Phocaeicola_A": 29, "Bacteroides": 1, "Listeria": 50}
    observed = table({"s": {f"k__B;p__P;c__C;o__O;f__F;g__{g}": n for g, n in found.items()}})
    report = export(quikr.evaluate(design, observed))
    row = report.tsv("metrics").set_index("rank").loc["genus"]
    assert row[["fp", "fn", "unexpected", "biased"]].tolist() == pytest.approx([0, 0, 0, 0.1])
    assert report.finding.startswith("The run is good") and report.notices == []
    pairs = "Phocaeicola_A as Bacteroides and Cutibacterium as Propionibacterium."
    assert report.finding.endswith(pairs) and report.methods.endswith(pairs)


@pytest.mark.parametrize(
    ("truth", "found", "known"),
    [
        ("Klebsiella", {"Enterobacter": 1}, []),
        ("Bacteroides", {"Bacteroides": 9, "Phocaeicola": 1}, []),
        ("Bacteroides", {"Phocaeicola": 1}, ["Phocaeicola"]),
    ],
    ids=["only related", "not missed", "told apart by the truth's taxonomy"],
)
def test_a_wrong_genus_is_not_excused_as_renamed(quikr, export, truth, found, known):
    tables = table({"s": {truth: 1}}), table({"s": found})
    report = export(quikr.evaluate(*tables, genera(truth, *known), genera(*found)))
    row = report.tsv("metrics").set_index("rank").loc["genus"]
    assert row["fp"] == 1 and row["tn"] == 0 and np.isnan(row["specificity"])
    assert "past the limit for wrong names" in report.finding and "renamed" not in report.finding
