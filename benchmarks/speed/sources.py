"""Source tracking and `decontaminate`. Times are of whole calls, with compiled code cached."""

import argparse
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from qiime2.plugins import quikr

from q2_quikr.defaults.sources import CLASSIC_PRESET, PRESET, PRESETS

from ..common import BUILD, DATA, ROOT
from ..data import source_studies as data
from ..data.source_loads import Inputs, made_up_study, soils, stools, ten_real_sources
from .actions import Calls
from .measure import Row, compared, grown, in_seconds, print_rows, timed, with_peak_memory

TITLE = "Source tracking and blanks, on one thread unless it says otherwise"
STUDY = "feature_table", "sample_metadata"
_BY_BATCH = {"control_column": "kind", "control_value": "blank", "batch_column": "plate"}
_SAMPLER_PARAMETERS = ("alpha1", "alpha2", "beta", "restarts", "draws_per_restart", "burnin")
_FIRST_RUN = """
import time
from q2_quikr.sources import track_sources
for _ in range(2):
    start = time.perf_counter()
    track_sources([[90, 10, 0], [0, 10, 90]], ["a", "b"], [[5, 1, 4]])
    print(time.perf_counter() - start)
"""


def run(inputs: Inputs, repeats: int, **parameters: object) -> tuple[float, pd.DataFrame]:
    """Return the seconds that `gibbs` took, and its shares."""
    seconds, results = timed(partial(quikr.actions.gibbs, *inputs, **parameters), repeats)
    return seconds, results.mixing_proportions.view(pd.DataFrame)


def run_sourcetracker2(sources: pd.DataFrame, sinks: pd.DataFrame) -> tuple[float, pd.DataFrame]:
    subprocess.run([ROOT / "tools" / "install-sourcetracker2"], check=True)
    parameters = {name: PRESETS[CLASSIC_PRESET][name] for name in _SAMPLER_PARAMETERS}
    # This release records no draw at a delay of 1. With one draw a chain, a delay adds no sweep.
    parameters["delay"] = 2
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("sources", "sinks", "shares")]
        sources.to_csv(paths[0])
        sinks.to_csv(paths[1])
        python = BUILD / "sourcetracker2" / "bin" / "python"
        command = [
            python,
            "-I",
            ROOT / "benchmarks" / "peers" / "sourcetracker2.py",
            *paths,
            json.dumps(parameters),
        ]
        return float(subprocess.check_output(command)), pd.read_csv(paths[2], index_col=0)


def against_sourcetracker2():
    """It is given one sink, rarefied, and pooled sources, which spares it work that we do."""
    counts, metadata = data.load("st-knights")
    path = DATA / "st-knights" / "sourcetracker2-proportions.tsv"
    expected = pd.read_csv(path, sep="\t", index_col=0)
    is_source = metadata["SourceSink"] == "source"
    depth = PRESETS[CLASSIC_PRESET]["sink_rarefaction_depth"]

    def gap(shares: pd.DataFrame) -> float:
        return (shares - expected).dropna().abs().to_numpy().mean()

    pooled = counts[is_source].groupby(metadata["Env"]).mean().astype(int)
    sink = counts.loc[expected.index[:1]]
    sink.iloc[0] = np.random.default_rng(0).multivariate_hypergeometric(sink.iloc[0], depth)
    peer, theirs = run_sourcetracker2(pooled, sink)
    kept = is_source | (counts.sum(axis=1) >= depth)
    inputs = data.as_inputs(counts[kept], metadata[kept])
    for preset in (CLASSIC_PRESET, PRESET):
        seconds, shares = run(inputs, 1, preset=preset, source_rarefaction_depth=0)
        note = f"Shares {gap(shares):.3f} from its reference run; its own {gap(theirs):.3f}"
        work, each = f"`gibbs`, preset `{preset}`, a sink of Knights", seconds / len(shares)
        yield compared(work, each, "SourceTracker2", peer, note * (preset == CLASSIC_PRESET))


def time_study(size: dict[str, int], **parameters: object) -> tuple[float, float]:
    """Return the seconds and the mean L1 of a run on a made-up study."""
    inputs, truth = made_up_study(**size)
    seconds, shares = run(inputs, 1, **parameters)
    return seconds, np.abs(shares.to_numpy() - truth).sum(axis=1).mean()


def growth():
    usual, error = time_study({})
    for work, size in (
        ("ten times the sinks", {"sinks": 60}),
        ("ten times the sources", {"sources": 50}),
        ("ten times a sink's features", {"richness": 3000, "depth": 1_000_000}),
        ("1,000 times the reads", {"depth": 100_000_000}),
    ):
        seconds, other = time_study(size)
        yield grown(f"`gibbs`, {work}", usual, seconds, f"L1 {other:.2f} against {error:.2f}")
    one, two = (time_study({"sinks": 24}, jobs=jobs)[0] for jobs in (1, 2))
    yield compared("`gibbs`, two jobs", two, "One", one, "The same result")
    calls = (partial(quikr.actions.decontaminate, *soils(n), **_BY_BATCH) for n in (336, 3360))
    work = "`decontaminate` by batch, 3,360 wells against 336"
    yield grown(work, *(timed(call, 1)[0] for call in calls))


def largest() -> None:
    """Chains run one after another in the same memory, so more would only add time."""
    size = {"sinks": 50, "sources": 100, "features": 100_000, "depth": 2000}
    time_study(size, restarts=1, burnin=20, draws_per_restart=10)


def tracking_rows(calls: Calls):
    row = calls.run("gibbs", *STUDY, jobs=2)
    yield row._replace(work=f"{row.work}, two jobs")
    calls.keep(**calls.results._asdict())
    yield calls.run("plot-sources", "uncertainty", "per_sink_assignments", "sample_metadata")


def blank_rows(calls: Calls):
    yield calls.run("decontaminate", *STUDY, **_BY_BATCH)
    calls.keep(**calls.results._asdict())
    yield calls.run("plot-contaminants", "table", "removed", "stats")


def whole_calls(size: int):
    with TemporaryDirectory() as folder:
        calls = Calls(f"{size} samples", folder, 1)
        for study, rows_of in ((stools, tracking_rows), (soils, blank_rows)):
            calls.keep(**dict(zip(STUDY, study(size), strict=True)))
            yield from rows_of(calls)


def compiling() -> Row:
    with TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        output = subprocess.check_output([sys.executable, "-c", _FIRST_RUN], env=environment)
    first, second = map(float, output.split())
    return Row("Compiling, once, on a first `gibbs`", in_seconds(first - second))


def rows(with_peer: bool = True):
    for preset in PRESETS:
        time_study({"sinks": 1}, preset=preset)  # Loads the compiled code.
    if with_peer:
        yield from against_sourcetracker2()
    for label, inputs, parameters in ten_real_sources():
        seconds, shares = run(inputs, 2, **parameters)
        yield Row(
            f"`gibbs`, a sink with ten real sources{label}", in_seconds(seconds / len(shares))
        )
    yield from growth()
    _, peak = with_peak_memory(largest)
    yield Row("`gibbs`, 50 sinks, 100 sources and 100,000 features", "", note=f"{peak:.2f} GB")
    for size in (24, 384):
        yield from whole_calls(size)
    yield compiling()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true", help="leave out SourceTracker2")
    print_rows(rows(not parser.parse_args().no_peer))
