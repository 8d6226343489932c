"""Public runs, given no parameter, against what their authors say of them."""

import pytest

from benchmarks.accuracy import layouts
from benchmarks.data.runs import samples_of, stated_primers
from q2_quikr.library.surveying import survey

pytestmark = pytest.mark.usefixtures("shared_data")

# Each run's commonest amplicons, and the least share of its reads that are kept.
RUNS = {
    "12s-mifish": (["MiFish-U-F-MiFish-U-R"], 0.9),
    "12s-wolf": (["12S-V5-F-12S-V5-R"], 0.85),
    "18s-v4": (["TAReuk454FWD1-TAReukREV3"], 0.75),
    "18s-v9": (["Euk1391F-EukBr"], 0.6),
    "coi-eif3l-mock": (["EIF3LminiF4-EIF3lminiR4", "fwhF2-fwhR2n"], 0.95),
    "coi-vtam-mock": (["MFZR-F-ZBJ-ArtR2c"], 0.95),
    "ion-16s": (["63F-534R"], 0.65),
    "ion-its2-amptk": (["gITS7-ITS4"], 0.5),
    "its-pooled": (["ITS1F-ITS2", "no-primers"], 0.95),
    "its1-clinical": (["ITS3-ITS4", "ITS1-ITS2"], 0.5),
    "its1-dadaist": (["ITS1F-ITS2"], 0.85),
    "multi-region": (["ACM_008-Klin0341_CR"], 0.7),
    "multilocus-trnl": (["cytb-F-Mini-cytb-R", "Mini-16S-F-Mini-16S-R"], 0.85),
    "novaseq-v34": (["341F-805R"], 0.9),
    "ont-porefile": (["27F-M-1492R"], 0.1),
    "ont-zymo-raw": (["27F-1492R"], 0.75),
    "pacbio-16s": (["27F-1492R"], 0.95),
    "pacbio-its": (["ITS9MUN-ITS4ngsUni"], 0.7),
    "sralite-28s": (["AGACCGATAG-LR3"], 0.75),
    "trimmed-v34": (["no-primers"], 0.4),
    "v12-clinical": (["no-primers"], 0.75),
}


@pytest.mark.parametrize("run", RUNS)
def test_a_run_is_cut_as_its_true_primers_would_cut_it(run):
    (layout, found), (names, least) = layouts.by_default(run), RUNS[run]
    assert [each.name for each in layout.amplicons[: len(names)]] == names
    assert found.counts.sum() >= least * found.stats["reads"].sum()
    assert layouts.artefacts(run) == 0
    if stated_primers(run):
        true = layouts.with_true_primers(run)
        assert layouts.share_found(true, layouts.totals(found), 0) >= 0.95


@pytest.mark.parametrize(
    "run", ["12s-mifish", "12s-wolf", "18s-v4", "coi-eif3l-mock", "coi-vtam-mock", "pacbio-its"]
)
def test_its_primers_are_found_with_no_list(run):
    _, blind = layouts.without_the_list(run)
    assert layouts.share_found(layouts.totals(layouts.by_default(run)[1]), blind, 8) >= 0.94


@pytest.mark.parametrize("run", ["multi-region", "its-pooled", "coi-eif3l-mock"])
def test_a_pooled_run_loses_few_reads_for_want_of_a_primer(run):
    stats = layouts.by_default(run)[1].stats
    assert stats["no-primer"].sum() < 0.03 * stats["reads"].sum()


@pytest.mark.parametrize("run", ["18s-v4", "coi-eif3l-mock"])
def test_each_sample_of_a_pooled_run_shows_the_runs_primers_by_itself(run):
    usual = layouts.by_default(run)[0].amplicons[0].name
    for name, reads in samples_of(run).items():
        assert usual in [each.name for each in survey({name: reads}).amplicons], name
