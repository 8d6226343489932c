"""Studies on which source tracking and `decontaminate` are timed."""

from collections.abc import Iterator

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata
from scipy import sparse

from . import source_studies as data

Inputs = tuple[Artifact, Metadata]


def made_up_study(
    sinks: int = 6,
    sources: int = 5,
    richness: int = 300,
    features: int = 30_000,
    depth: int = 100_000,
) -> tuple[Inputs, np.ndarray]:
    """Return inputs and true shares. A sink mixes three sources and a stranger."""
    rng = np.random.default_rng(0)
    commonness = 1 / (np.arange(features) + 100)

    def community() -> sparse.csr_matrix:
        held = rng.choice(features, richness, replace=False, p=commonness / commonness.sum())
        abundance = rng.lognormal(0, 2, len(held))
        return sparse.csr_matrix((abundance / abundance.sum(), held, [0, len(held)]), (1, features))

    profiles = sparse.vstack([community() for _ in range(sources + 20)], "csr")
    shares = np.zeros((sinks, profiles.shape[0]))
    for sink in shares:
        chosen = [*rng.choice(sources, 3, replace=False), rng.integers(sources, len(sink))]
        sink[chosen] = rng.dirichlet(np.ones(4))
    counts = sparse.vstack(
        [profiles[:sources] * 200 * richness, sparse.csr_matrix(shares) @ profiles * depth], "csr"
    )
    counts.data = rng.poisson(counts.data).astype(float)
    counts.eliminate_zeros()

    ids = pd.Index([f"s{number:05}" for number in range(sources + sinks)], name="id")
    table = biom.Table(counts.T, [f"f{number}" for number in range(features)], list(ids))
    roles = pd.DataFrame({"SourceSink": ["source"] * sources + ["sink"] * sinks, "Env": ids}, ids)
    truth = np.column_stack([shares[:, :sources], shares[:, sources:].sum(axis=1)])
    return (Artifact.import_data("FeatureTable[Frequency]", table), Metadata(roles)), truth


def ten_real_sources() -> Iterator[tuple[str, Inputs, dict[str, object]]]:
    """Yield ten of Bäckhed's mothers as the sources of twenty samples, in three ways."""
    counts, metadata = data.load("st-mothers-backhed")
    is_mother = metadata["SourceSink"] == "source"
    mothers, infants = metadata.index[is_mother], metadata.index[~is_mother][:20]
    sinks = pd.DataFrame({"SourceSink": "sink", "family": metadata["family"]}).loc[infants]
    names = [f"mother {number % 10}" for number in range(len(mothers))]
    sources = pd.DataFrame({"SourceSink": "source", "Env": names}, mothers)
    grouped = sources.assign(Env=[*names[:9], *["mother"] * 11])
    grouped["family"] = [np.nan] * 9 + list(range(1, 12))
    for label, roles, parameters in (
        ("", pd.concat([sources[:10], sinks]), {}),
        (", under `loo`", sources, {"loo": True}),
        (", one in 11 groups", pd.concat([grouped, sinks]), {"group_column": "family"}),
    ):
        yield label, data.as_inputs(counts.loc[roles.index], roles), parameters


def stools(samples: int) -> Inputs:
    """Return so many stools of people with Crohn's disease. Ten people's first are the sources."""
    counts, metadata = data.load("series-crohns")
    people = metadata.loc[counts.sum(axis=1) >= 1000, "person"]
    sources = people.drop_duplicates()[:10]
    ids = [*sources.index, *people.drop(sources.index).index[: samples - len(sources)]]
    roles = np.where(np.isin(ids, sources.index), "source", "sink")
    return data.as_inputs(counts.loc[ids], pd.DataFrame({"SourceSink": roles, "Env": people[ids]}))


def soils(wells: int) -> Inputs:
    """Return so many wells of Zinger's soils, over again with new plates if there are too few."""
    counts, metadata = data.load("blanks-soil")
    turns, rows = np.divmod(np.arange(wells), len(counts))
    rows = np.random.default_rng(0).permutation(len(counts))[rows]
    ids = pd.Index([f"well-{number}" for number in range(wells)], name="id")
    chosen = metadata.iloc[rows].set_index(ids)
    table = biom.Table(sparse.csr_matrix(counts)[rows].T, list(counts.columns), list(ids))
    chosen["plate"] = chosen["plate"].astype(str) + "-" + turns.astype(str)
    return Artifact.import_data("FeatureTable[Frequency]", table), Metadata(chosen)
