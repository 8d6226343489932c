"""What the manual's commands, which run every report, leave out: lists of inputs."""

import pytest
from qiime2 import Visualization

from q2_quikr.plugin import example_data
from tests.reports.artifacts import Report

pytestmark = pytest.mark.debian_lane


def test_evaluate_compares_several_tables(quikr, qiime, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    primers = {"f_primer": example_data.F_PRIMER, "r_primer": example_data.R_PRIMER}
    reads, truth = quikr.simulate(example_data.reference_reads(), **primers)
    table, taxonomy, _ = quikr.reconstruct(reads, example_data.kmer_matrix())
    truth.save("truth.qza")
    table.save("table.qza")
    taxonomy.save("taxonomy.qza")
    example_data.reference_taxonomy().save("lineages.qza")

    command = (
        "evaluate --i-expected truth.qza --i-expected-taxonomy lineages.qza --i-observed table.qza "
        "--i-observed-taxonomy taxonomy.qza --i-other-observed truth.qza "
        "--i-other-taxonomies lineages.qza --p-names quikr itself --o-visualization report.qzv"
    )
    qiime("quikr", *command.split())
    Visualization.load("report.qzv").export_data("report")
    l1 = Report(tmp_path / "report").tsv("metrics").set_index(["rank", "table"])["l1"]["genus"]
    assert l1["quikr"] < 0.01 and l1["itself"] == 0
