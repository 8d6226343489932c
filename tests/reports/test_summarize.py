from types import SimpleNamespace

import pandas as pd
import pytest
from qiime2 import Artifact

from q2_quikr import __version__
from tests.library.made_runs import V4, members_of, molecules_of, other_strand
from tests.reports.artifacts import stats, table, taxonomy, variant_stats
from tests.synthetic import GENES, reads_artifact, sequences_artifact, taxonomy_artifact
from tests.synthetic import LABELS as GENE_LABELS

LABELS = {"a": "B;P;C;O;F1;Same", "b": "B;P;C;O;F2;Same", "c": "B;P;C;O;F2", "d": "Unassigned"}
GOOD = {"assigned": 100}


def test_each_sample_gets_a_verdict_and_a_cause(quikr, export):
    samples = {
        "clean": {"assigned": 910, "unassigned": 90, "novel": 180, "error-rate": 0.019},
        "adapters": {"assigned": 100, "overhang": 0.12},
        "three": {"assigned": 3, "novel": 3},
        "host": {"assigned": 700, "unassigned": 300, "misfit": 0.3},
        "other gene": {"unassigned": 900},
        "noisy soil": {"assigned": 500, "novel": 100, "error-rate": 0.02},
        "dimers": {"assigned": 70, "too-short": 30},
        "stubs": {"too-short": 50},
        "blank": {},
    }
    counts = table({name: {"a": row.get("assigned", 0)} for name, row in samples.items()})
    report = export(quikr.summarize(counts, taxonomy(LABELS), stats(samples)))
    judged = report.tsv("samples").fillna({"note": ""})
    assert judged[["verdict", "note"]].values.tolist() == [
        ["fits", ""],
        ["fits", "12% of bases hang over the references' ends: primers, adapters or poly-G?"],
        ["too few reads", ""],
        ["off-target reads", "Host DNA, PhiX or another gene?"],
        ["off-target reads", "Host DNA, PhiX or another gene?"],
        ["poor quality", ""],
        ["many reads lost", "Too short: 30%."],
        ["no usable reads", "Too short: 100%."],
        ["no usable reads", ""],
    ]
    assert report.finding.startswith(
        "Drop 5 of 9 samples, with under 100 reads in the table: 'three', 'other gene', 'dimers', "
        "'stubs', 'blank'. 2 samples can be used with care (off-target reads and poor quality). "
        "The table holds 62% of 3,653 reads."
    )
    assert judged["drop"].tolist().count("yes") == 5
    assert report.tsv("steps")["reads"].tolist() == [3653, 80, 1290, 2283]
    assert "left out were 80 too short and 1,290 off-target." in report.methods
    assert report.notices[2].startswith("Off-target reads in 2 samples: 'host', 'other gene'.")
    assert "2,283 were kept, with a median of 70 a sample (range 0 to 910)" in report.methods


def test_stats_stored_by_the_first_release_are_judged_as_far_as_they_go(quikr, export, tmp_path):
    (tmp_path / "stats.tsv").write_text(
        "id\treads\tassigned\tunassigned\ttoo-short\tflipped\tmisfit\toverhang\n"
        "host\t1000\t700\t300\t0\t0\t0.3\t0.0\nsoil\t500\t500\t0\t0\t0\t0.3\t0.0\n"
    )
    stored = Artifact.import_data("ReconstructionStats", str(tmp_path))
    counts = table({"host": {"a": 700}, "soil": {"a": 500}})
    report = export(quikr.summarize(counts, taxonomy(LABELS), stored))
    assert report.tsv("samples")["verdict"].tolist() == ["off-target reads", "novel or noisy"]


def test_variants_are_judged_by_their_stats_and_their_identities(quikr, export):
    samples = {
        "clean": {"kept": 800, "chimeric": 200, "f-primer": "515F", "r-primer": "806R"},
        "soil": {"kept": 800},
        "worn": {"kept": 600, "low-quality": 400, "note": "Most mates are poor."},
        "spiked": {"kept": 800, "phix": 200},
    }
    counts = table(
        {name: {"b" if name == "soil" else "a": s["kept"]} for name, s in samples.items()}
    )
    labels = taxonomy(LABELS, Identity={"a": 0.97, "b": 0.96, "c": 1, "d": 0})
    report = export(quikr.summarize(counts, labels, variant_stats(samples)))
    judged = report.tsv("samples").set_index("sample")
    assert judged["verdict"].tolist() == [
        "fits",
        "fits",
        "poor quality",
        "off-target reads",
    ]
    assert "reference lacks close relatives for much of 1 sample: 100%" in report.notices[-2]
    assert judged["novel-share"].tolist() == [0, 1, 0, 0]
    assert judged["note"]["worn"] == "Most mates are poor."
    assert report.notices[-1] == "1 sample: Most mates are poor."
    assert (
        report.tsv("reads").groupby("sample")["reads"].sum().to_dict() == judged["reads"].to_dict()
    )
    assert "The primers found and removed were 515F and 806R." in report.methods


def test_reads_named_to_family_are_that_family_and_not_unassigned(quikr, export):
    counts = table({"s": {"a": 40, "b": 30, "c": 20, "d": 10}})
    report = export(quikr.summarize(counts, taxonomy(LABELS), stats({"s": GOOD})))
    shares = report.tsv("composition").set_index(["rank", "taxon"])["share"]
    assert shares["family"].to_dict() == {"F2": 0.5, "F1": 0.4, "Unassigned": 0.1}
    assert shares["genus"].to_dict() == {
        "Same in F1": 0.4,
        "Same in F2": 0.3,
        "F2 (unresolved)": 0.2,
        "Unassigned": 0.1,
    }
    assert "species" not in shares
    assert report.finding == (
        "No sample needs to be dropped. The table holds 100% of 100 reads. "
        "No primer was found in the reads. "
        "70% of the table's reads are named to genus and 90% to family. The commonest are Same in "
        "F1 (40%), Same in F2 (30%) and unresolved F2 (20%)."
    )


def test_each_rank_and_sample_can_be_listed_with_confidence(quikr, export):
    counts = table({"=s": {"a": 20, "b": 60, "c": 20}, "taxon": {"c": 100}})
    labels = taxonomy(LABELS, Confidence={"a": 0.9, "b": 0.6, "c": 1, "d": 0})
    report = export(quikr.summarize(counts, labels, stats({"=s": GOOD, "taxon": GOOD})))
    assert (report.folder / "table-family.tsv").read_text().splitlines() == [
        "taxon\tlineage\tconfidence\t'=s\ttaxon",
        f"F2\tB; P; C; O; F2\t{156 / 180}\t80\t100",
        "F1\tB; P; C; O; F1\t0.9\t20\t0",
    ]
    listed = report.tsv("sample-taxa").query("rank == 'family' and sample != 'taxon'")
    assert listed[["taxon", "reads", "share", "confidence"]].values.tolist() == [
        ["F2", 80, 0.8, 0.7],
        ["F1", 20, 0.2, 0.9],
    ]


def test_prefixless_pr2_ranks_are_named_rightly(quikr, export):
    labels = taxonomy({"a": "Eukaryota;TSAR;Alveolata;Ciliophora;C;O;F;Stentor;Stentor_sp."})
    report = export(quikr.summarize(table({"s": {"a": 100}}), labels, stats({"s": GOOD})))
    found = report.tsv("commonest").set_index("rank")["taxon"]
    assert found[["supergroup", "genus"]].tolist() == ["TSAR", "Stentor"]


def test_rare_taxa_are_gathered_and_nothing_is_lost(quikr, export):
    counts = {f"f{number}": 91 if number < 10 else 1 for number in range(100)}
    labels = taxonomy({name: name for name in counts})
    report = export(quikr.summarize(table({"s": counts}), labels, stats({"s": {"assigned": 1000}})))
    shares = report.tsv("composition").set_index(["rank", "taxon"])["share"]["feature"]
    assert len(shares) == 11 and shares["Other taxa"] == pytest.approx(0.09)
    assert shares.sum() == pytest.approx(1)
    assert len(report.tsv("commonest")) == len(report.tsv("sample-taxa")) == 100


def test_a_table_with_no_reads_says_so(quikr, export):
    labels = taxonomy(LABELS, Confidence=pd.Series(1, list(LABELS)))
    report = export(quikr.summarize(table({"s": {"a": 0}}), labels, stats({"s": {}})))
    assert report.finding == (
        "Drop 1 of 1 sample, with under 100 reads in the table: 's'. The table holds 0% of 0 reads."
    )


def test_outputs_of_different_runs_are_refused(quikr):
    one = stats({"s": GOOD})
    with pytest.raises(ValueError, match="stats lack samples 't'"):
        quikr.summarize(table({"t": {"a": 1}}), taxonomy(LABELS), one)
    with pytest.raises(ValueError, match="missing from the taxonomy: 'z'"):
        quikr.summarize(table({"s": {"z": 1}}), taxonomy(LABELS), one)


def test_the_names_left_open_are_listed(quikr, export):
    tied = {"a": "x | y | 2 more", "b": "none", "c": "x | z", "d": "w"}
    counts = table({"one": {"a": 600, "b": 400}, "two": {"a": 100, "c": 900}})
    found = variant_stats({"one": {"kept": 1000}, "two": {"kept": 1000}})
    rows = export(quikr.summarize(counts, taxonomy(LABELS, Candidates=tied), found)).tsv(
        "candidates"
    )
    assert rows[["candidates", "share"]].to_numpy().tolist() == [
        ["x | z", 0.45],
        ["x | y | 2 more", 0.35],
    ]


def test_the_amplicons_and_primers_are_named_or_said_to_be_none(quikr, export):
    def opening(**columns):
        frame = variant_stats({"s": {"kept": 400}}).view(pd.DataFrame).assign(**columns)
        found = Artifact.import_data("DenoisingStats", frame)
        report = export(quikr.summarize(table({"s": {"a": 400}}), taxonomy(LABELS), found))
        assert f"q2-quikr {__version__}" in report.methods
        return report.finding

    assert "No primer was found in the reads." in opening()
    panel = {"f-primer": "A AC; B GT", "amplicon A-none": 100, "amplicon B-none": 300}
    assert (
        "amplicons were B-none (75%) and A-none (25%). The primers found and removed were A AC and "
        "B GT." in opening(**panel)
    )
    panel |= {"r-primer": "C AA; D CC; E GG", "amplicon A-C": 1, "amplicon A-D": 1}
    assert "and 2 more (0.5%). The methods below list the 5 primers" in opening(**panel)


@pytest.mark.parametrize(
    "pipeline, unit", [("profile", "read pairs"), ("profile_variants", "single reads")]
)
def test_the_methods_give_the_reads_the_primers_the_reference_and_the_confidence(
    quikr, export, pipeline, unit
):
    (matrix,) = quikr.train(sequences_artifact(GENES), taxonomy_artifact(GENE_LABELS))
    molecules = molecules_of(members_of(200), V4)
    mates = molecules, list(map(other_strand, molecules))
    if unit == "read pairs":
        reads = reads_artifact({"s": mates}, "PairedEndSequencesWithQuality")
    else:
        reads = reads_artifact({"s": molecules})
    summary = getattr(quikr, pipeline)(reads, matrix, confidence=0.8).summary
    methods = export(SimpleNamespace(visualization=summary)).methods
    assert methods.startswith(f"The 400 {unit} of 1 sample were")
    assert "The primers found and removed were 515F GTG" in methods and "and 806R GGAC" in methods
    assert "of 36 sequences, down to the lowest rank with a confidence of at least 0.8." in methods
