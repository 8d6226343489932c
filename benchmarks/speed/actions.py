"""The actions that take reads, through the API and the CLI, on a small study and a large one.

What the CLI adds is the framework's own: starting, unpacking the inputs, and saving the outputs.
"""

import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from qiime2 import Artifact, Metadata
from qiime2.plugins import quikr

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


def both_ways(work: str, action: str, inputs: dict, saved: dict, repeats: int = 1, **parameters):
    """Return a row of the table, and the action's results. `saved` has each input's file."""
    call = getattr(quikr.actions, action.replace("-", "_"))
    api, results = timed(partial(call, **inputs, **parameters), repeats)
    options = [f"--p-{name.replace('_', '-')}={value}" for name, value in parameters.items()]
    described = [name for name, each in inputs.items() if isinstance(each, Metadata)]
    options += [f"--m-{name.replace('_', '-')}-file={saved[name]}" for name in described]
    artifacts = {name: saved[name] for name in inputs if name not in described}
    cli, _ = timed(partial(command, action, artifacts, *options), 1)
    share = f"{1 - api / cli:.0%} is the CLI's own"
    return Row(
        f"`{action}`, {work}", in_seconds(api), f"The CLI, {in_seconds(cli)}", share
    ), results


def study_rows(size: str, matrix: Artifact, folder: Path):
    reads = Artifact.import_data(
        "SampleData[PairedEndSequencesWithQuality]",
        novaseq_study(*STUDIES[size]),
        "CasavaOneEightSingleLanePerSampleDirFmt",
    )
    known, saved, small = {}, {}, size == next(iter(STUDIES))

    def keep(**artifacts: Artifact) -> None:
        known.update(artifacts)
        saved.update({name: each.save(str(folder / name)) for name, each in artifacts.items()})

    def run(action: str, *names: str, **parameters: int):
        inputs = {name: known[name] for name in names}
        return both_ways(size, action, inputs, saved, 1 + small, **parameters)

    keep(reads=reads, kmer_matrix=matrix)
    yield run("survey", "reads", jobs=2)[0]
    yield run("denoise", "reads", jobs=2)[0]
    row, results = run("reconstruct", "reads", "kmer_matrix", jobs=2)
    yield row
    keep(**results._asdict())
    yield run("summarize", "table", "taxonomy", "stats")[0]
    if small:
        inputs = {name: saved[name] for name in ("reads", "kmer_matrix")}
        fresh = partial(command, "profile-variants", inputs, NUMBA_CACHE_DIR=str(folder / "numba"))
        first, second = (timed(fresh, 1)[0] for _ in range(2))
        yield Row("Compiling, once, on a first `profile-variants`", in_seconds(first - second))


def rows():
    (matrix,) = quikr.actions.train(*workloads.trainset())
    for size in STUDIES:
        with TemporaryDirectory() as folder:
            yield from study_rows(size, matrix, Path(folder))
