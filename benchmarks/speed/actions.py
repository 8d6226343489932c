"""The actions, through the API and the CLI, on a small study and a large one.

`sources` has those that take a table and its metadata.
"""

import os
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata
from qiime2.plugins import quikr

from ..common import V4
from ..data import workloads
from ..data.studies import novaseq_study
from .measure import Row, in_seconds, timed

TITLE = "Whole calls with two jobs: the API, against the CLI"
STUDIES = {"4 × 5,000 pairs": (4, 5000), "384 × 50,000 pairs": (384, 50_000)}


def command(action: str, inputs: dict[str, str], *options: str, **environment: str) -> None:
    given = [f"--i-{name.replace('_', '-')}={path}" for name, path in inputs.items()]
    with TemporaryDirectory() as folder:
        words = ["qiime", "quikr", action, *given, *options, f"--output-dir={folder}/out"]
        subprocess.run(words, env=os.environ | environment, capture_output=True, check=True)


class Calls:
    """Times actions on inputs that it keeps by name, in memory and as files."""

    def __init__(self, work: str, folder: str, repeats: int) -> None:
        self.work, self.folder, self.repeats, self.known, self.saved = work, folder, repeats, {}, {}

    def keep(self, **inputs: Artifact | Metadata) -> None:
        self.known |= inputs
        self.saved |= {name: each.save(f"{self.folder}/{name}") for name, each in inputs.items()}

    def run(self, action: str, *names: str, **parameters: object) -> Row:
        """Call it through the API, whose `results` are kept, and then through the CLI."""
        inputs = {name: self.known[name] for name in names}
        call = getattr(quikr.actions, action.replace("-", "_"))
        lists = {name: [each] for name, each in inputs.items() if name in ("partitions", "parts")}
        api, self.results = timed(partial(call, **inputs | lists, **parameters), self.repeats)
        options = [f"--p-{name.replace('_', '-')}={value}" for name, value in parameters.items()]
        described = [name for name, each in inputs.items() if isinstance(each, Metadata)]
        options += [f"--m-{name.replace('_', '-')}-file={self.saved[name]}" for name in described]
        artifacts = {name: self.saved[name] for name in inputs if name not in described}
        cli, _ = timed(partial(command, action, artifacts, *options), 1)
        work, added = f"`{action}`, {self.work}", f"It adds {cli - api:.1f} s"
        return Row(work, in_seconds(api), f"The CLI, {in_seconds(cli)}", added)


def reference_rows(calls: Calls, reads: Artifact, taxonomy: Artifact):
    calls.keep(reference_reads=reads, reference_taxonomy=taxonomy)
    look = ["qiime", "tools", "validate", "--level=min", calls.saved["reference_taxonomy"]]
    seconds, _ = timed(partial(subprocess.run, look, capture_output=True, check=True))
    yield Row("The framework alone, by `qiime tools validate`", in_seconds(seconds))
    primers = dict(zip(("f_primer", "r_primer"), V4, strict=True))
    yield calls.run("train", *calls.known, jobs=2)
    yield calls.run("simulate", "reference_reads", **primers, jobs=2)
    yield calls.run("cross-validate", *calls.known, **primers, jobs=2)


@contextmanager
def study_calls(work: str, casava: Path, matrix: Artifact, is_first: bool):
    """The first study's calls are made twice, since the first loads their code."""
    kind = "PairedEnd" * any(casava.glob("*_R2_001.fastq.gz"))
    reads = Artifact.import_data(
        f"SampleData[{kind}SequencesWithQuality]", casava, "CasavaOneEightSingleLanePerSampleDirFmt"
    )
    with TemporaryDirectory() as folder:
        calls = Calls(work, folder, 2 if is_first else 1)
        calls.keep(reads=reads, kmer_matrix=matrix)
        yield calls


def study_rows(calls: Calls):
    """The first samples stand for sources, and each of the two ways of naming for a truth."""
    yield calls.run("survey", "reads", jobs=2)
    yield calls.run("reconstruct", "reads", "kmer_matrix", jobs=2)
    table, taxonomy, stats = calls.results
    calls.keep(table=table, taxonomy=taxonomy, stats=stats)
    yield calls.run("summarize", "table", "taxonomy", "stats")
    yield calls.run("profile", "reads", "kmer_matrix", jobs=2)
    ids = stats.view(pd.DataFrame).index
    roles = np.where(np.arange(len(ids)) < min(len(ids) // 2, 10), "source", "sink")
    calls.keep(sample_metadata=Metadata(pd.DataFrame({"SourceSink": roles, "Env": ids}, ids)))
    yield calls.run("track-sources", "reads", "kmer_matrix", "sample_metadata", jobs=2)
    yield calls.run("profile-variants", "reads", "kmer_matrix", pooling="study", jobs=2)
    yield calls.run("denoise", "reads", jobs=2)
    variants, sequences, _ = calls.results
    calls.keep(feature_table=variants, sequences=sequences, reads=sequences)
    yield calls.run("reconstruct-features", "feature_table", "sequences", "kmer_matrix", jobs=2)
    yield calls.run("classify", "reads", "kmer_matrix", jobs=2)
    compared = {
        "expected": table,
        "expected_taxonomy": taxonomy,
        "observed": variants,
        "observed_taxonomy": calls.results.classification,
    }
    calls.keep(**compared)
    yield calls.run("evaluate", *compared)


def compiling(matrix: Artifact) -> Row:
    with TemporaryDirectory() as folder:
        reads = workloads.mouse().save(f"{folder}/reads")
        inputs = {"reads": reads, "kmer_matrix": matrix.save(f"{folder}/matrix")}
        fresh = partial(command, "profile-variants", inputs, NUMBA_CACHE_DIR=f"{folder}/numba")
        first, second = (timed(fresh, 1)[0] for _ in range(2))
    return Row("Compiling, once, on a first `profile-variants`", in_seconds(first - second))


def rows():
    reference = workloads.trainset()
    with TemporaryDirectory() as folder:
        yield from reference_rows(Calls("10,046 references", folder, 2), *reference)
    (matrix,) = quikr.actions.train(*reference)
    for number, (work, size) in enumerate(STUDIES.items()):
        with study_calls(work, novaseq_study(*size), matrix, number == 0) as calls:
            yield from study_rows(calls)
    yield compiling(matrix)
