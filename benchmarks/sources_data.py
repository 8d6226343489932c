"""Public data for source tracking, and mixtures of it whose shares are known."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata

from .common import DATA

UNKNOWN_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8)
_FILES = {
    "st-knights": ("otus.txt.gz", "metadata.txt", 1),
    "st-titration-olson": ("table.tsv.gz", "sample-metadata.tsv", 0),
    "study-moving-pictures": ("table.tsv", "sample-metadata.tsv", 0),
}


def load(name: str, folder: Path = DATA) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a study's counts and metadata, each with a row per sample."""
    table, metadata, title_rows = _FILES[name]
    counts = pd.read_csv(folder / name / table, sep="\t", index_col=0, skiprows=title_rows).T
    counts.columns = counts.columns.astype(str)
    described = Metadata.load(folder / name / metadata).to_dataframe()
    shared = counts.index.intersection(described.index)
    return counts.loc[shared].fillna(0).astype(np.int64), described.loc[shared]


def as_inputs(counts: pd.DataFrame, metadata: pd.DataFrame) -> tuple[Artifact, Metadata]:
    table = biom.Table(counts.to_numpy().T, list(counts.columns), list(counts.index))
    artifact = Artifact.import_data("FeatureTable[Frequency]", table)
    return artifact, Metadata(metadata.rename_axis("id"))


@dataclass(frozen=True)
class Trial:
    """Sources and sinks. `truth` has a column per source in sorted order, then the Unknown."""

    sources: np.ndarray
    environments: list[str]
    sinks: np.ndarray
    truth: np.ndarray


def _mix(
    rng: np.random.Generator, parts: list[np.ndarray], unknown_share: float, depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """Mix up to five of the parts with the last one, drawing no read twice where that can be."""
    sources = len(parts) - 1
    chosen = rng.choice(sources, rng.integers(min(sources, 5)) + 1, replace=False)
    shares = np.zeros(sources + 1)
    shares[chosen] = (1 - unknown_share) * rng.dirichlet(np.ones(len(chosen)))
    shares[-1] = unknown_share
    reads = np.rint(shares * depth).astype(int)
    sink = sum(
        rng.multivariate_hypergeometric(part, wanted)
        if wanted <= part.sum()
        else rng.multinomial(wanted, part / part.sum())
        for part, wanted in zip(parts, reads, strict=True)
    )
    return sink, reads / reads.sum()


def _names(count: int) -> list[str]:
    return [f"s{number:03}" for number in range(count)]


def _trial(sources: np.ndarray, environments: list[str], mixtures: list[tuple]) -> Trial:
    sinks, truth = map(np.array, zip(*mixtures, strict=True))
    return Trial(sources, environments, sinks, truth)


def sampled_sources(
    rng: np.random.Generator, samples: np.ndarray, count: int, depth: int = 1000
) -> Iterator[Trial]:
    """Half of a sample's reads are a source; the other half and a further sample make sinks."""
    while True:
        order = rng.permutation(len(samples))
        sources = rng.binomial(samples[order[:count]], 0.5)
        rest = list(samples[order[:count]] - sources)
        mixtures = [
            _mix(rng, [*rest, samples[rng.choice(order[count:])]], share, depth)
            for share in UNKNOWN_SHARES
        ]
        yield _trial(sources, _names(count), mixtures)


def held_out_people(
    rng: np.random.Generator,
    samples: np.ndarray,
    environments: np.ndarray,
    people: np.ndarray,
    count: int,
    depth: int = 1000,
) -> Iterator[Trial]:
    """Sinks are made from people who gave no source sample. The Unknown is another environment."""
    while True:
        names = rng.permutation(np.unique(environments))
        known = sorted(names[:count])
        everyone = np.unique(people)
        held = np.isin(people, rng.choice(everyone, max(1, len(everyone) // 3), replace=False))
        donors = [np.flatnonzero(held & (environments == name)) for name in [*known, names[count]]]
        rows = ~held & np.isin(environments, known)
        if all(map(len, donors)) and set(environments[rows]) == set(known):
            mixtures = [
                _mix(rng, [samples[rng.choice(each)] for each in donors], share, depth)
                for share in UNKNOWN_SHARES
            ]
            yield _trial(samples[rows], list(environments[rows]), mixtures)


def second_samples(
    rng: np.random.Generator, samples: np.ndarray, origins: np.ndarray, count: int, depth: int
) -> Iterator[Trial]:
    """Each source is one sample. Sinks are made from another sample of the same origin."""
    while True:
        chosen = rng.permutation(np.unique(origins))[: count + 1]
        pairs = samples[
            [rng.choice(np.flatnonzero(origins == each), 2, False) for each in chosen], :
        ]
        mixtures = [_mix(rng, list(pairs[:, 1]), share, depth) for share in UNKNOWN_SHARES]
        yield _trial(pairs[:-1, 0], _names(count), mixtures)
