"""A mock community's design, as people type it, against one observed table."""

import biom
import numpy as np
import pandas as pd
import pytest
from qiime2 import Artifact
from qiime2.plugin import ValidationError

from tests.reports.artifacts import table, taxonomy
from tests.synthetic import import_text

LABELS = {
    "a": "k__B; p__P; c__C; o__O; f__F1; g__Escherichia/Shigella",
    "b": "k__B; p__P; c__C; o__O; f__F2; g__Bacillus_A; s__cereus",
    "c": "k__B; p__P; c__C; o__O; f__F2; g__Bacillus_B",
    "d": "k__B; p__P; c__C; o__O; f__F3; g__Listeria; s__monocytogenes",
    "e": "k__B; p__P; c__C; o__O; f__F1",
}
COUNTS = {"a": 20, "b": 15, "c": 15, "d": 40, "e": 10}
CLEAN = ["Escherichia/Shigella", "Bacillus", "Listeria"]
PARENTS = [f"k__B;p__P;c__C;o__O;f__F{number};g__" for number in (1, 2, 3)]


@pytest.fixture
def score(quikr, export):
    def scored(names, **more):
        design = table({"mock": dict(zip(names, (40, 30, 30), strict=True)) | more})
        observed = table({"mock": COUNTS})
        return export(quikr.evaluate(design, observed, observed_taxonomy=taxonomy(LABELS)))

    return scored


def at(rank, report):
    row = report.tsv("metrics").set_index("rank").loc[rank]
    return pytest.approx(row[["right", "unresolved", "wrong", "l1"]].tolist())


@pytest.mark.parametrize(
    "names",
    [
        CLEAN,
        ["ESCHERICHIA", "bacillus", " Listeria "],
        ["G__SHIGELLA", "g__Bacillus", "[Listeria]"],
        ["Escherichia coli K-12", "Bacillus_cereus", "Listeria sp."],
        [(parents + name).upper() for parents, name in zip(PARENTS, CLEAN, strict=True)],
    ],
    ids=["clean", "case", "prefixes", "species", "lineages"],
)
def test_any_spelling_scores_as_the_clean_design(score, names):
    assert at("genus", score(names)) == [0.8, 0.1, 0.1, 0.4]


def test_what_was_made_of_a_design_is_said(score):
    report = score(["Escherichia", "Bacillus", "Listeria"], Total=100)
    assert at("genus", report) == [0.8, 0.1, 0.1, 0.4]
    assert (
        "'Escherichia' as 'Escherichia/Shigella', 'Bacillus' as 'Bacillus_A'" in report.notices[0]
    )
    assert "row 'Total' is no taxon" in report.notices[1]
    assert "F1 (unresolved)" in set(report.tsv("mistakes")["taxon"])


def test_a_design_of_species_is_scored_at_species_too(score):
    report = score(["Escherichia coli", "Bacillus subtilis", "listeria monocytogenes"])
    assert at("species", report) == [0.3, 0.45, 0.25, 1.4]


def test_a_misspelt_name_is_named_with_the_likely_one(score):
    report = score(["Escherichia/Shigella", "Bacillus", "Lysteria"])
    assert "Taxa that should not be there hold 40%, led by Listeria." in report.finding
    assert "Is 'Lysteria' meant to be 'Listeria'?" in report.notices[-1]


@pytest.mark.parametrize("with_taxonomy", [False, True])
def test_a_collapsed_table_scores_as_the_table_did(quikr, export, with_taxonomy):
    """`qiime taxa collapse` drops the spaces, and pads a short lineage with `__`."""
    ids = [";".join([*label.split("; "), "__"][:6]) for label in LABELS.values()]
    collapsed = table({"mock": dict(zip(ids, COUNTS.values(), strict=True))})
    design = table({"mock": dict(zip(CLEAN, (40, 30, 30), strict=True))})
    labels = taxonomy(LABELS) if with_taxonomy else None
    report = export(quikr.evaluate(design, collapsed, observed_taxonomy=labels))
    assert at("genus", report) == [0.8, 0.1, 0.1, 0.4]


def test_a_design_that_is_only_a_header_is_refused(quikr):
    empty = Artifact.import_data(
        "FeatureTable[Frequency]", biom.Table(np.zeros((0, 1)), [], ["mock"])
    )
    with pytest.raises(ValueError, match="only a header"):
        quikr.evaluate(empty, table({"mock": COUNTS}), observed_taxonomy=taxonomy(LABELS))


def imported(text):
    return import_text("FeatureTable[RelativeFrequency]", text, "DesignSheetFormat")


@pytest.mark.parametrize(
    "text",
    [
        "genus\t001\nBacillus\t0.125\nNA\t0.875\n",
        '\ufeffGenus,001,\r\n"Bacillus", 12.5 %,\r\n,,\r\nNA,87.5%,\r\nTotal,100%,\r\n',
        "Genus;001\nBacillus;12,5\nNA;80\nNA;7,5",
        "Our mock, as ordered\n\ngenus,001\nBacillus,1\nNA,7\n",
        "Our mock,\ngenus,001\nBacillus,1\nNA,7\n",
        "sep=,\ngenus,001\nBacillus,1\nNA,7\n",
        "genus,source,001,Notes,\nBacillus,ATCC 1,1,,\nNA,DSM 2,7,2,low; check\n",
        'genus,001\nBacillus,500\nNA,"3,500"\n',
        "genus;001\nBacillus;500\nNA;3.500\n",
        "genus\t001\nBacillus\t250\u202f000\nNA\t1\u202f750\u202f000\n",
        "genus\t001\nBacillus\t12,500\nNA\t80\nNA\t7,500\n",
    ],
    ids=[
        "tabs",
        "CSV with percentages",
        "decimal commas and a repeated name",
        "a title",
        "a padded title",
        "sep=",
        "notes",
        "thousands",
        "thousands by dots",
        "thousands by spaces",
        "three decimals",
    ],
)
def test_a_spreadsheet_imports_as_shares(text):
    assert imported(text).view(pd.DataFrame).to_dict("index") == {
        "001": {"Bacillus": 0.125, "NA": 0.875}
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("genus,mock\n", "has no taxa"),
        ("genus\nBacillus\n", "names no samples"),
        ("a,b\n12.5,50\n", "Line 2 starts with '12.5'"),
        ("Bacillus,0.5\nListeria,0.5\n", "first row holds shares"),
        ("genus,mock\nBacillus,5\nListeria,some\n", "Line 3 holds 'some'"),
        ("genus,mock\nBacillus,12,5\n", "Line 2 has more cells"),
        ("genus,mock\nBacillus,some\n", "No column under"),
        ("genus,mock\nBacillus,-1\n", "holds '-1'"),
        ("genus,a,b\nBacillus,1,\n", "sample 'b' holds nothing"),
        ("genus,a,a\nBacillus,1,1\n", "sample is repeated"),
    ],
)
def test_a_faulty_spreadsheet_is_refused_with_its_cause(text, message):
    with pytest.raises(ValidationError, match=message):
        imported(text)
