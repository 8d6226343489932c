"""Speed of source tracking: `python -m benchmarks.speed.sources [table ...]`.

Times are of whole API calls, from the artifact to the result, with compiled code cached.
"""

import argparse
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata
from qiime2.plugins import quikr
from scipy import sparse

from q2_quikr.defaults.sources import CLASSIC_PRESET, PRESETS

from ..common import BUILD, DATA, ROOT, print_table
from ..data import source_studies as data
from .measure import timed, with_peak_memory

_PEER_SINKS = 1
_SAMPLER_PARAMETERS = ("alpha1", "alpha2", "beta", "restarts", "draws_per_restart", "burnin")
_FIRST_RUN = """
import time
from q2_quikr.sources import track_sources
for _ in range(2):
    start = time.perf_counter()
    track_sources([[90, 10, 0], [0, 10, 90]], ["a", "b"], [[5, 1, 4]])
    print(time.perf_counter() - start)
"""


def run(
    inputs: tuple[Artifact, Metadata], repeats: int, **parameters: object
) -> tuple[float, pd.DataFrame]:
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


def against_sourcetracker2() -> None:
    counts, metadata = data.load("st-knights")
    expected = pd.read_csv(
        DATA / "st-knights" / "sourcetracker2-proportions.tsv", sep="\t", index_col=0
    )
    is_source = metadata["SourceSink"] == "source"
    depth = PRESETS[CLASSIC_PRESET]["sink_rarefaction_depth"]
    deep = counts.index[~is_source & (counts.sum(axis=1) >= depth)]

    def row(tool: str, seconds: float, shares: pd.DataFrame, peer: float) -> list[object]:
        each = seconds / len(shares)
        error = (shares - expected).dropna().abs().to_numpy().mean()
        return [tool, len(shares), f"{each:.3g}", f"{peer / each:,.0f}x", error]

    # It is given pooled sources and rarefied sinks, which spares it work that we are timed on.
    rng = np.random.default_rng(0)
    pooled = counts[is_source].groupby(metadata["Env"]).mean().astype(int)
    few = counts.loc[expected.index[:_PEER_SINKS]]
    few.loc[:] = [rng.multivariate_hypergeometric(sink, depth) for sink in few.to_numpy()]
    seconds, shares = run_sourcetracker2(pooled, few)
    peer = seconds / _PEER_SINKS
    rows = [row("SourceTracker2 2.0.1", seconds, shares, peer)]
    for sinks in (expected.index, deep):
        kept = is_source | metadata.index.isin(sinks)
        inputs = data.as_inputs(counts[kept], metadata[kept])
        ours = run(inputs, 3, preset=CLASSIC_PRESET, source_rarefaction_depth=0)
        rows.append(row("Classic preset", *ours, peer))
    seconds, shares = run(inputs, 1)
    rows.append([*row("Default preset, every read", seconds, shares, peer)[:-1], "another model"])
    print("Knights sinks, one thread\n")
    print_table(
        ["Tool", "Sinks", "Seconds a sink", "Speed", "Mean gap to SourceTracker2's reference run"],
        rows,
    )


def made_up_study(
    sinks: int, sources: int, features: int = 10_000, depth: int = 10_000
) -> tuple[tuple[Artifact, Metadata], np.ndarray]:
    """Return inputs and true shares. A sink mixes three sources and a stranger."""
    rng = np.random.default_rng(0)
    commonness = 1 / (np.arange(features) + 100)

    def community() -> sparse.csr_matrix:
        held = rng.choice(features, 300, replace=False, p=commonness / commonness.sum())
        abundance = rng.lognormal(0, 2, len(held))
        return sparse.csr_matrix((abundance / abundance.sum(), held, [0, len(held)]), (1, features))

    profiles = sparse.vstack([community() for _ in range(sources + 20)], "csr")
    shares = np.zeros((sinks, profiles.shape[0]))
    for sink in shares:
        chosen = [*rng.choice(sources, 3, replace=False), rng.integers(sources, len(sink))]
        sink[chosen] = rng.dirichlet(np.ones(4))
    counts = sparse.vstack(
        [profiles[:sources] * 20_000, sparse.csr_matrix(shares) @ profiles * depth], "csr"
    )
    counts.data = rng.poisson(counts.data).astype(float)
    counts.eliminate_zeros()

    ids = pd.Index([f"s{number:05}" for number in range(sources + sinks)], name="id")
    table = biom.Table(counts.T, [f"f{number}" for number in range(features)], list(ids))
    roles = pd.DataFrame({"SourceSink": ["source"] * sources + ["sink"] * sinks, "Env": ids}, ids)
    truth = np.column_stack([shares[:, :sources], shares[:, sources:].sum(axis=1)])
    return (Artifact.import_data("FeatureTable[Frequency]", table), Metadata(roles)), truth


def time_study(
    size: dict[str, int], parameters: dict[str, object], repeats: int = 1
) -> tuple[float, float]:
    """Return the seconds and the mean L1 of a run on a made-up study."""
    run(made_up_study(1, 3, 300)[0], 1, **parameters)  # Loads the compiled code.
    inputs, truth = made_up_study(**size)
    seconds, shares = run(inputs, repeats, **parameters)
    return seconds, np.abs(shares.to_numpy() - truth).sum(axis=1).mean()


def compare(
    title: str,
    labels: list[str],
    runs: list[tuple[dict, dict]],
    ratio: str,
    counts: tuple[int, int],
) -> None:
    """Time two runs on `counts` sinks for each preset. `ratio` heads second over first."""
    rows = []
    for preset, sinks in zip(PRESETS, counts, strict=True):
        (first, first_l1), (second, second_l1) = (
            time_study({"sinks": sinks, "sources": 5} | size, {"preset": preset} | parameters, 2)
            for size, parameters in runs
        )
        rows.append([preset, sinks, first, first_l1, second, second_l1, f"{second / first:.2f}x"])
    print(f"{title}\n")
    columns = [f"{label}: {unit}" for label in labels for unit in ("seconds", "L1")]
    print_table(["Preset", "Sinks", *columns, ratio], rows, digits=2)


def depth() -> None:
    runs = [({"depth": reads}, {"sink_rarefaction_depth": 0}) for reads in (1_000, 1_000_000)]
    compare("Depth, with no rarefying", ["1,000 reads", "1,000,000"], runs, "Time", (6, 60))


def jobs() -> None:
    runs = [({}, {"jobs": count}) for count in (2, 1)]
    compare("Two jobs against one", ["Two jobs", "One"], runs, "Speed-up", (10, 200))


def ten_sources() -> None:
    """Time ten of Bäckhed's mothers as the sources of twenty samples, in three ways."""
    counts, metadata = data.load("st-mothers-backhed")
    is_mother = metadata["SourceSink"] == "source"
    mothers, infants = metadata.index[is_mother], metadata.index[~is_mother][:20]
    sinks = pd.DataFrame({"SourceSink": "sink", "family": metadata["family"]}).loc[infants]
    names = [f"mother {number % 10}" for number in range(len(mothers))]
    sources = pd.DataFrame({"SourceSink": "source", "Env": names}, mothers)
    grouped = sources.assign(Env=[*names[:9], *["mother"] * 11])
    grouped["family"] = [np.nan] * 9 + list(range(1, 12))
    run(made_up_study(1, 3, 300)[0], 1)  # Loads the compiled code.
    rows = []
    for label, roles, parameters in (
        ("Plain", pd.concat([sources[:10], sinks]), {}),
        ("`loo`", sources, {"loo": True}),
        ("One source by group, 11 groups", pd.concat([grouped, sinks]), {"group_column": "family"}),
    ):
        inputs = data.as_inputs(counts.loc[roles.index], roles)
        seconds, shares = run(inputs, 1, **parameters)
        rows.append([label, len(shares), seconds / len(shares)])
    print("Ten real sources, one thread\n")
    print_table(["Run", "Sinks", "Seconds a sink"], rows, digits=2)


def first_run() -> None:
    with TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        output = subprocess.check_output([sys.executable, "-c", _FIRST_RUN], env=environment)
    first, second = map(float, output.split())
    print_table(["First run", "Seconds"], [["Compiling source tracking", first - second]], digits=1)


def measure_sizes(title: str, runs: list[tuple[dict, dict]]) -> None:
    rows = []
    for size, parameters in runs:
        (seconds, l1), peak = with_peak_memory(time_study, size, parameters)
        rows.append([parameters["preset"], *map("{:,}".format, size.values()), seconds, peak, l1])
    print(f"{title}\n")
    print_table(["Preset", *map(str.title, runs[0][0]), "Seconds", "Peak GB", "L1"], rows, 2)


def growth() -> None:
    sizes = [{"sinks": sinks, "sources": count} for sinks, count in ((4, 5), (40, 5), (4, 50))]
    runs = [(size | {"features": 10_000, "depth": 5_000}, {"preset": "tuned"}) for size in sizes]
    measure_sizes("Growth", runs)


def largest() -> None:
    size = {"sinks": 50, "sources": 100, "features": 100_000, "depth": 2_000}
    # Chains run one after another in the same memory, so more would only add time.
    short = {"restarts": 1, "burnin": 20, "draws_per_restart": 10}
    runs = [(size, {"preset": preset} | short) for preset in PRESETS]
    measure_sizes("Memory in a large study, with one short chain for each sink", runs)


TABLES = {
    table.__name__: table
    for table in (against_sourcetracker2, ten_sources, depth, jobs, first_run, growth, largest)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="table", help=f"any of {', '.join(TABLES)}")
    for name in parser.parse_args().tables or TABLES:
        TABLES[name]()
