"""Through real artifacts, the real command and a real interrupt."""

import signal
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from qiime2 import Artifact, Metadata

from tests.sources.studies import (
    BRIEF,
    COUNTS,
    MAY_BE_EMPTY,
    ROLES,
    artifact_of,
    metadata_of,
    table_of,
    track,
)


def test_names_that_look_like_numbers_survive_the_artifacts(quikr, tmp_path):
    names = dict(zip(COUNTS, ["1e5", "é_1", "1.10", "001", "NA"], strict=True))
    table = artifact_of({names[sample]: counts for sample, counts in COUNTS.items()})
    roles = {
        names[key]: (role, env and env.replace("gut", "007")) for key, (role, env) in ROLES.items()
    }
    results = quikr.gibbs(table, metadata_of(roles), **BRIEF)
    uncertainty = Artifact.load(results.uncertainty.save(str(tmp_path / "uncertainty")))
    uncertainty.validate("max")
    for rows in (uncertainty.view(pd.DataFrame), uncertainty.view(Metadata).to_dataframe()):
        assert list(rows["sink"]) == ["001"] * 3 + ["NA"] * 3
        assert list(rows["source"]) == ["007", "soil", "Unknown"] * 2
        assert not rows.drop(columns=MAY_BE_EMPTY).isna().any(axis=None)
    assert list(results.mixing_proportions.view(pd.DataFrame).index) == ["001", "NA"]


def test_parts_saved_as_artifacts_collate_to_the_whole(quikr):
    study = artifact_of(COUNTS), metadata_of(ROLES)
    parts = [quikr.gibbs_partition(*study, number, 3, **BRIEF).part for number in range(3)]
    joined, whole = quikr.collate_gibbs(parts), quikr.gibbs(*study, **BRIEF)
    for ours, theirs in zip(joined, whole, strict=True):
        assert ours.view(pd.DataFrame).equals(theirs.view(pd.DataFrame))


@pytest.mark.debian_lane
def test_the_commands_outputs_go_into_taxa_barplot(qiime, tmp_path):
    features = pd.Index(table_of(COUNTS).ids("observation"), name="Feature ID")
    taxa = pd.DataFrame({"Taxon": [f"k__Bacteria; p__{name}" for name in features]}, features)
    metadata_of(ROLES).save(str(tmp_path / "metadata.tsv"))
    out = tmp_path / "out"
    qiime(
        *("quikr", "gibbs", "--output-dir", out),
        *("--i-feature-table", artifact_of(COUNTS).save(str(tmp_path / "table"))),
        *("--m-sample-metadata-file", tmp_path / "metadata.tsv"),
    )
    taxonomy = Artifact.import_data("FeatureData[Taxonomy]", taxa).save(str(tmp_path / "taxonomy"))
    qiime(
        *("taxa", "barplot", "--i-table", out / "per_sink_assignments.qza"),
        *("--i-taxonomy", taxonomy, "--m-metadata-file", out / "uncertainty.qza"),
        *("--o-visualization", out / "bars.qzv"),
    )
    with zipfile.ZipFile(out / "bars.qzv") as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("level-2.csv"))
        bars = pd.read_csv(archive.open(name), index_col=0)
    assigned = Artifact.load(out / "per_sink_assignments.qza").view(pd.DataFrame)
    assert bars.at["floor:Unknown", "k__Bacteria;p__f005"] == assigned.at["floor:Unknown", "f005"]
    assert assigned.at["floor:Unknown", "f005"] == pytest.approx(700, rel=0.03)
    assert bars.at["door:gut", "proportion"] == pytest.approx(0.7, abs=0.03)


# Uninterrupted, this would take hours. It says so once a chain's kernel is running.
_ENDLESS = """
import sys, threading, time
import numpy as np
from q2_quikr.sources import Settings, track_sources

def announce():
    while not any(frame.f_code.co_name == "fit" for frame in sys._current_frames().values()):
        time.sleep(0.05)
    print("sampling", flush=True)

counts = np.random.default_rng(0).integers(1, 50, (40, 5000))
threading.Thread(target=announce, daemon=True).start()
settings = Settings.of("sourcetracker2", burnin=100_000, sink_rarefaction_depth=0)
names = list("abcdefghijklmnopqrst")
track_sources(counts[:20], names, counts[20:], settings, jobs=int(sys.argv[1]))
"""


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_a_long_run(jobs):
    track(preset="sourcetracker2")  # Compiles the kernels for the other process to load.
    with subprocess.Popen(
        [sys.executable, "-c", _ENDLESS, jobs],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs with the signal ignored, which children would inherit.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "sampling\n"
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=10)[1]
        finally:
            process.kill()
