import pytest
from qiime2 import Artifact, Visualization

from q2_quikr.registration import example_data
from tests.reports.artifacts import Report

pytestmark = pytest.mark.debian_lane


def test_every_action_runs_from_the_command_line(quikr, qiime, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        qiime("quikr", *command.split())

    def report(command):
        run(f"{command} --o-visualization report.qzv")
        Visualization.load("report.qzv").export_data(command.split()[0])
        return Report(tmp_path / command.split()[0])

    example_data.reference_reads().save("genes.qza")
    example_data.reference_taxonomy().save("lineages.qza")
    primers = f"--p-f-primer {example_data.F_PRIMER} --p-r-primer {example_data.R_PRIMER}"
    genes = f"--i-reference-reads genes.qza {primers}"
    run(f"simulate {genes} --o-reads reads.qza --o-expected truth.qza")
    results = quikr.reconstruct(Artifact.load("reads.qza"), example_data.kmer_matrix())
    for name in ("table", "taxonomy", "stats"):
        getattr(results, name).save(f"{name}.qza")
    quikr.gibbs(example_data.feature_table(), example_data.sample_metadata()).uncertainty.save(
        "u.qza"
    )

    accuracy = report(
        "evaluate --i-expected truth.qza --i-expected-taxonomy lineages.qza --i-observed table.qza "
        "--i-observed-taxonomy taxonomy.qza --i-other-observed truth.qza "
        "--i-other-taxonomies lineages.qza --p-names quikr itself"
    )
    l1 = accuracy.tsv("metrics").set_index(["rank", "table"])["l1"]["genus"]
    assert l1["quikr"] < 0.01 and l1["itself"] == 0
    summary = report("summarize --i-table table.qza --i-taxonomy taxonomy.qza --i-stats stats.qza")
    assert summary.finding.endswith("The verdict is “fits”.")
    assert "from skin" in report("plot-sources --i-uncertainty u.qza").finding
    validation = report(f"cross-validate {genes} --i-reference-taxonomy lineages.qza")
    assert validation.finding.startswith("At genus level, expect an L1 error of 0.0")
