"""The plugin as a process: loading, Ctrl-C, and limits under a cap."""

import gzip
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.synthetic import (
    amplicons,
    fastq,
    reads_artifact,
    sequences_artifact,
)


def python(code, *launcher, **options):
    command = [*launcher, sys.executable, "-c", code]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def test_loading_the_plugin_imports_nothing_slow():
    code = """
import sys, q2_types.feature_data, q2_types.feature_table, q2_types.per_sample_sequences
before = set(sys.modules)
import q2_quikr.plugin_setup
print(*set(sys.modules) - before)
"""
    imported = set(python(code).communicate()[0].split())
    assert "q2_quikr.plugin_setup" in imported
    assert not imported & {"numba", "altair", "vl_convert"}


@pytest.mark.current_lane
@pytest.mark.parametrize(
    ("endless", "refusal"),
    [
        ("echo '>chr1'; exec yes ACGTACGTACGTACGTACGT", "'chr1' on line 1 has over 50,000 bases"),
        ("exec yes '>id\nACGTACGT'", "limits are 2,000,000 sequences"),
    ],
)
def test_a_reference_past_a_limit_is_refused_before_it_is_read_whole(endless, refusal):
    """The file has no end, and the process has little memory and time."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    code = """
from pathlib import Path
from q2_quikr.plugin.actions.train import train
from q2_quikr.io.fasta import Fasta
train(Fasta(Path("/dev/stdin")))
"""
    with subprocess.Popen(endless, shell=True, stdout=subprocess.PIPE) as genome:
        _, errors = python(code, stdin=genome.stdout, preexec_fn=cap).communicate()
    assert refusal in errors


def is_reading(pid, name):
    process = Path(f"/proc/{pid}")
    for link in (process / "fd").iterdir():
        try:
            if name in link.readlink().name:
                return int((process / "fdinfo" / link.name).read_text().split()[1]) > 1 << 20
        except FileNotFoundError:
            continue
    return False


@pytest.mark.debian_lane
@pytest.mark.skipif(sys.platform != "linux", reason="watches the run through /proc")
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stops_a_run_and_leaves_no_output(quikr, cli_environment, tmp_path, jobs):
    (matrix,) = quikr.train(sequences_artifact())
    reads = reads_artifact({"endless": amplicons()})
    # Ten million reads in a few megabytes, put in after the import so as not to wait for it.
    path = next(reads._archiver.data_dir.glob("endless*"))
    path.chmod(0o600)
    path.write_bytes(gzip.compress(fastq(amplicons({"r0": 10_000})).encode()) * 1000)
    command = [
        *("qiime", "quikr", "reconstruct", "--p-jobs", str(jobs)),
        *("--i-reads", reads.save(str(tmp_path / "reads.qza"))),
        *("--i-kmer-matrix", matrix.save(str(tmp_path / "matrix.qza"))),
        *("--output-dir", tmp_path / "out"),
    ]
    # An interrupted run may leave the framework's cache locked.
    environment = cli_environment | {"TMPDIR": str(tmp_path)}
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, env=environment, preexec_fn=restore) as run:
        while not is_reading(run.pid, "endless"):
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
    assert run.returncode != 0
    assert not (tmp_path / "out").exists()
