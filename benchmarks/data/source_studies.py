"""Public data for source tracking, and mixtures of it whose shares are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata

from ..common import DATA

UNKNOWN_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
_MOST_CONTRIBUTORS = 5
_FILES = {
    "st-knights": ("otus.txt.gz", "metadata.txt", 1),
    "study-moving-pictures": ("table.tsv", "sample-metadata.tsv", 0),
}


@cache
def load(name: str, folder: Path = DATA) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a study's counts and metadata, each with a row per sample. Do not change them."""
    table, metadata, title_rows = _FILES.get(name, ("table.tsv.gz", "sample-metadata.tsv", 0))
    counts = pd.read_csv(folder / name / table, sep="\t", index_col=0, skiprows=title_rows).T
    counts.columns = counts.columns.astype(str)
    described = Metadata.load(folder / name / metadata).to_dataframe()
    shared = counts.index.intersection(described.index)
    return counts.loc[shared].fillna(0).astype(np.int64), described.loc[shared]


def salmonella() -> list[str]:
    """Return the features of the culture that Salter et al. diluted."""
    return (DATA / "st-blanks-salter" / "salmonella-features.txt").read_text().split()


def as_inputs(counts: pd.DataFrame, metadata: pd.DataFrame) -> tuple[Artifact, Metadata]:
    table = biom.Table(counts.to_numpy().T, list(counts.columns), list(counts.index))
    artifact = Artifact.import_data("FeatureTable[Frequency]", table)
    return artifact, Metadata(metadata.rename_axis("id"))


def transplant_series() -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return q2-fmt's study, each recipient beside their first sample and both donors, as below."""
    counts, metadata = load("st-fmt")
    is_donor, is_first = metadata["time-point"].isna(), metadata["time-point"] == 1
    metadata = metadata.assign(
        SourceSink=np.where(is_donor | is_first, "source", "sink"),
        Env=np.where(is_donor, "donor " + metadata["person"], "before"),
        group=metadata["person"].mask(is_donor),
    )
    truth = [
        (sink, source, int(source == f"donor {donor}"), np.nan)
        for sink, donor in metadata.loc[~is_donor & ~is_first, "donor"].items()
        for source in metadata.loc[is_donor, "Env"].unique()
    ]
    return counts, metadata, pd.DataFrame(truth, columns=["sink", "source", "in-sink", "share"])


def with_truth(name: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the counts and metadata, and whether each `source` is `in-sink`, at what `share`."""
    if name == "st-fmt":
        return transplant_series()
    counts, metadata = load(name)
    truth = pd.read_csv(DATA / name / "truth.tsv", sep="\t")
    kept = (metadata["SourceSink"] == "source") | metadata.index.isin(truth["sink"])
    return counts[kept], metadata[kept], truth


@dataclass(frozen=True)
class Trial:
    """Sources and sinks. `truth` has a column per source in sorted order, then the Unknown.

    `groups` is of the source samples, if there are any. The sinks are in the first one's.
    """

    sources: np.ndarray
    environments: list[str]
    sinks: np.ndarray
    truth: np.ndarray
    groups: list[str] | None = None


def draw(rng: np.random.Generator, sample: np.ndarray, reads: int) -> np.ndarray:
    """Draw reads from a sample, none of them twice where that can be."""
    if reads <= sample.sum():
        return rng.multivariate_hypergeometric(sample, reads)
    return rng.multinomial(reads, sample / sample.sum())


def _mix(
    rng: np.random.Generator, parts: Sequence[np.ndarray], unknown_share: float, depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """Mix a few of the parts with the last one."""
    sources = len(parts) - 1
    chosen = rng.choice(sources, rng.integers(min(sources, _MOST_CONTRIBUTORS)) + 1, replace=False)
    shares = np.zeros(sources + 1)
    shares[chosen] = (1 - unknown_share) * rng.dirichlet(np.ones(len(chosen)))
    shares[-1] = unknown_share
    reads = np.rint(shares * depth).astype(int)
    sink = sum(draw(rng, part, wanted) for part, wanted in zip(parts, reads, strict=True))
    return sink, reads / reads.sum()


def _names(count: int, replicates: int = 1) -> list[str]:
    return [f"s{number:03}" for number in range(count) for _ in range(replicates)]


def _trial(
    sources: np.ndarray, names: list[str], mixtures: list[tuple], groups: list[str] | None = None
) -> Trial:
    sinks, truth = map(np.array, zip(*mixtures, strict=True))
    return Trial(sources, names, sinks, truth, groups)


def sampled_sources(
    rng: np.random.Generator, samples: np.ndarray, origins: np.ndarray, count: int, depth: int
) -> Iterator[Trial]:
    """Half of a sample's reads are a source; the other half and a stranger make sinks.

    No two of the sources and the stranger have the same origin.
    """
    while True:
        order = rng.permutation(np.unique(origins))
        halved = samples[[rng.choice(np.flatnonzero(origins == each)) for each in order[:count]]]
        sources = rng.binomial(halved, 0.5)
        strangers = np.flatnonzero(np.isin(origins, order[count:]))
        mixtures = [
            _mix(rng, [*(halved - sources), samples[rng.choice(strangers)]], share, depth)
            for share in UNKNOWN_SHARES
        ]
        yield _trial(sources, _names(count), mixtures)


def with_first_source_sampled(
    rng: np.random.Generator, samples: np.ndarray, origins: np.ndarray, count: int, depth: int
) -> Iterator[Trial]:
    """As `second_samples`, but the first source is the other half of the reads that are mixed."""
    while True:
        order = rng.permutation(np.unique(origins))[: count + 1]
        rows = [rng.choice(np.flatnonzero(origins == each), 2, replace=False) for each in order]
        sources, parts = samples[np.transpose(rows)]
        sources[0] = rng.binomial(parts[0], 0.5)
        parts[0] -= sources[0]
        mixtures = [_mix(rng, parts, share, depth) for share in UNKNOWN_SHARES]
        yield _trial(sources[:count], _names(count), mixtures)


def other_people(
    rng: np.random.Generator,
    samples: np.ndarray,
    environments: np.ndarray,
    people: np.ndarray,
    names: Sequence[str],
    depth: int = 1000,
) -> Iterator[Trial]:
    """Sinks are made from people who gave no source sample. The last name is the Unknown."""
    known, everyone = sorted(names[:-1]), np.unique(people)
    while True:
        held = np.isin(people, rng.choice(everyone, len(everyone) // 3, replace=False))
        donors = [np.flatnonzero(held & (environments == name)) for name in [*known, names[-1]]]
        rows = ~held & np.isin(environments, known)
        if all(map(len, donors)) and set(environments[rows]) == set(known):
            mixtures = [
                _mix(rng, [samples[rng.choice(each)] for each in donors], share, depth)
                for share in UNKNOWN_SHARES
            ]
            yield _trial(samples[rows], list(environments[rows]), mixtures)


def second_samples(
    rng: np.random.Generator,
    samples: np.ndarray,
    origins: np.ndarray,
    count: int,
    depth: int,
    replicates: int = 1,
    other_groups: int = 0,
) -> Iterator[Trial]:
    """Sinks are made from a further sample of each source's origin, and from a stranger.

    With `other_groups`, that many further origins each give a sample of the first source.
    """
    names, sizes = np.unique(origins, return_counts=True)
    while True:
        order = rng.permutation(names[sizes > replicates])
        rows = [rng.permutation(np.flatnonzero(origins == each)) for each in order]
        parts = samples[[each[0] for each in rows[: count + 1]]]
        mixtures = [_mix(rng, parts, share, depth) for share in UNKNOWN_SHARES]
        own = [row for each in rows[:count] for row in each[1 : 1 + replicates]]
        others = [each[0] for each in rows[count + 1 :][:other_groups]]
        environments = _names(count, replicates) + _names(1, len(others))
        groups = ["own"] * len(own) + _names(len(others)) if others else None
        yield _trial(samples[own + others], environments, mixtures, groups)
